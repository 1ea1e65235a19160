import {
  arc,
  between,
  bisect,
  comeToRest,
  G,
  law,
  limp,
  nodeShares,
  pairwise,
  smallest,
  usb,
} from "../support/index.ts";

law(
  "R4 a hanging rope's tension is the weight below, and it stretches by EA",
  { fixed: { segments: 20 }, ranges: { segments: between(5, 60).map(Math.round) } },
  async (trial, { segments }) => {
    const [mass, tip] = [0.05, { mass: 0.2, radius: 0.01 }];
    const sim = await trial.build();
    sim.add_rod("rope", {
      ...usb().options,
      length: 1,
      direction: [0, 0, -1],
      mass,
      tip,
      segments,
      stretch_damping: 10,
    });
    sim.attach("hook", { rod: "rope", at: "start", to: "world" });
    const stretch = -(await comeToRest(sim, "rope")).at(-1)[2] - 1;
    const weights = pairwise(nodeShares(segments), (a, b) => G * (tip.mass + mass * (1 - (a + b) / 2)));
    const tension = sim.get("rope.tension");
    weights.forEach((weight, i) => trial.near("tension", tension[i], weight, { relative: 0.001, unit: "N" }));
    trial.near("stretch", stretch, (G * (tip.mass + mass / 2)) / usb().EA, { relative: 0.001, unit: "m" });
  },
);

law(
  "R5 a limp rope hangs as a catenary, whatever its damping",
  {
    fixed: [
      [0.9, 0.19071],
      [0.8, 0.26544],
      [0.6, 0.36278],
    ].flatMap(([span, sag]) => [5e-5, 3e-4].map((damping) => ({ span, sag, damping }))),
  },
  async (trial, { span, sag, damping }) => {
    // It starts as a circular arc, turned so that both ends are level.
    const half = bisect((angle) => span - Math.sin(angle) / angle, 0.01, Math.PI);
    const [cos, sin] = [Math.cos(half), Math.sin(half)];
    const points = arc(1, 2 * half).map(([x, y]) => [x * cos + y * sin, 0, y * cos - x * sin]);
    const sim = await trial.build();
    sim.add_rod("rope", {
      ...limp(0.05, 1),
      radius: 0.003,
      points,
      segments: 50,
      bend_damping: damping,
      stretch_damping: 10,
    });
    for (const at of ["start", "end"]) sim.attach(at, { rod: "rope", at, to: "world" });
    const lowest = smallest((await comeToRest(sim, "rope", 3e-6)).map(([, , z]) => z));
    trial.near("sag", -lowest, sag, { relative: 0.003, unit: "m" });
  },
);
