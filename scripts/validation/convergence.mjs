// How the error against a closed form falls with the segments' length and with the step.
import { build } from "../../src/index.ts";
import { swingOf } from "../../src/laws/rigs/curves.ts";
import { nylon } from "../../src/laws/rigs/rods.ts";
import { elastica } from "../../src/laws/rigs/theory.ts";

/** A thin nylon cantilever, whose stretch is negligible, under λ g L³ / EI = `gamma` and P L² / EI = `load`. */
async function sagError(segments, { gamma = 0, load = 0 }) {
  const [length, { options, lambda, EI }] = [0.3, nylon(0.0002)];
  const sim = await build({ gravity: [0, 0, (-gamma * EI) / (lambda * length ** 3)] });
  sim.add_rod("rod", { ...options, length, segments, clamp: "start", damping_ratio: 0.7 });
  sim.apply_wrench("rod", { force: [0, 0, (-load * EI) / length ** 2], at: "end" });
  await sim.run(8);
  const drop = -sim.get("rod.points").at(-1)[2] / length;
  sim.close();
  return drop / elastica({ gamma, load }).drop - 1;
}

/** A weight that bounces at 30 rad/s on an undamped rope of negligible mass. */
async function periodError(step) {
  const omega = 30;
  const sim = await build({ dt: step, physics_step: step });
  const rope = {
    radius: 0.002,
    length: 1,
    direction: [0, 0, -1],
    segments: 4,
    mass: 1e-7,
    EA: omega ** 2,
    damping_ratio: 0,
  };
  sim.add_rod("rope", { ...rope, tip: { mass: 1, radius: 0.01 } });
  sim.attach("hook", { rod: "rope", at: "start", to: "world" });
  const speeds = [];
  sim.on("step", () => speeds.push(sim.get("rope/3.vel")[2]));
  await sim.run(2);
  sim.close();
  return (swingOf(speeds, step).period * omega) / (2 * Math.PI) - 1;
}

async function series(name, sizes, errorAt) {
  const y = [];
  for (const size of sizes) y.push(Math.log10(Math.abs(await errorAt(size))));
  const x = sizes.map(Math.log10);
  const order = (y.at(-1) - y[0]) / (x.at(-1) - x[0]);
  return { name: `${name} (order ${order.toFixed(2)})`, x, y };
}

export async function convergenceStudies() {
  const shares = [1 / 96, 1 / 48, 1 / 24, 1 / 12, 1 / 6];
  const bySegments = (loads) => (share) => sagError(Math.round(1 / share) + 1, loads);
  const y_label = "log₁₀ of the relative error";
  return [
    {
      file: "convergence-segments.svg",
      text: "The drop of a cantilever's tip, against the elastica, from 7 to 97 segments:",
      chart: {
        title: "Error against segment length",
        x_label: "log₁₀ of segment length over rod length",
        y_label,
        series: [
          await series("own weight, λgL³/EI = 10", shares, bySegments({ gamma: 10 })),
          await series("tip load, PL²/EI = 2", shares, bySegments({ load: 2 })),
        ],
      },
    },
    {
      file: "convergence-step.svg",
      text: "The period of a weight that bounces on a rope at 30 rad/s, against 2π √(M L / EA), for steps from 1/3200 to 1/200 s:",
      chart: {
        title: "Error against the physics step",
        x_label: "log₁₀ of the step in seconds",
        y_label,
        series: [await series("period", [1 / 3200, 1 / 1600, 1 / 800, 1 / 400, 1 / 200], periodError)],
      },
    },
  ];
}
