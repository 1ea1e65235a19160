import { between, G, law, logBetween, usb } from "../support/index.ts";

const AIR = 1.204;

law(
  "a level rod falls through air at the terminal speed √(λ g / ρ Cd r), and one on end falls freely",
  { fixed: { radius: 0.0005, drag: 1.2 }, ranges: { radius: logBetween(0.0002, 0.002), drag: between(0.8, 2) } },
  async (trial, { radius, drag }) => {
    const { options, lambda } = usb(radius);
    const sim = await trial.build();
    const rod = { ...options, length: 0.2, segments: 8, air_drag: drag };
    sim.add_rod("level", rod);
    sim.add_rod("upright", { ...rod, pos: [0, 1, 0], direction: [0, 0, 1] });
    const terminal = Math.sqrt((lambda * G) / (AIR * drag * radius));
    const speed = (name) => -sim.get(`${name}/4.vel`)[2];
    await sim.run(terminal / G);
    trial.near("speed on the way", speed("level"), terminal * Math.tanh((G * sim.t) / terminal), {
      relative: 0.005,
      unit: "m/s",
    });
    trial.near("speed on end", speed("upright"), G * sim.t, { relative: 0.005, unit: "m/s" });
    await sim.run((4 * terminal) / G);
    trial.near("terminal speed", speed("level"), terminal, { relative: 0.001, unit: "m/s" });
  },
);
