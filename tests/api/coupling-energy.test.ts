/** The coupling adds no energy where MuJoCo's own contacts and limits change within a step. */
import { between, G, largest, law, logBetween, oneOf, watch } from "../support/index.ts";

law(
  "a block that lands on a thin wire and on the ground at once gains no energy",
  {
    fixed: [800, 6400].map((rate) => ({ rate, radius: 2e-4, mass: 4, height: 0.03, aside: 0.002 })),
    ranges: {
      rate: oneOf(800, 1600, 6400),
      radius: logBetween(1e-4, 1e-3),
      mass: logBetween(0.1, 4),
      height: logBetween(0.002, 0.03),
      aside: between(0, 0.02),
    },
    draws: [1, 30],
  },
  async (trial, { rate, radius, mass, height, aside }) => {
    const sim = await trial.build({ dt: 1 / 800, physics_step: 1 / rate });
    sim.add_ground();
    sim.add_rod("wire", { material: "copper_c110", length: 0.2, radius, pos: [-0.1, 0, radius] });
    sim.add_box("block", { size: [0.05, 0.05, 0.05], mass, pos: [0.02, aside, 0.025 + 2 * radius + height] });
    await sim.ready();
    const start = sim.get("energy");
    const gains = await watch(sim, 0.2, () => sim.get("energy") - start);
    trial.below("energy gained over the fall's", largest(gains) / (mass * G * height), 0.01);
  },
);

const pad = (
  name,
  side,
  mass,
) => `<body pos="0 ${side * 0.02} 0"><joint name="${name}" type="slide" axis="0 ${-side} 0"/>
  <geom type="box" size="0.01 0.004 0.01" mass="${mass}"/></body>`;

law(
  "servos at their limit squeeze a cable with just that force",
  {
    fixed: [{ rate: 800, effort: 40, kp: 2e4, mass: 0.03 }],
    ranges: { rate: oneOf(800, 3200), effort: between(5, 100), kp: logBetween(2e4, 1e6), mass: logBetween(0.01, 0.3) },
    draws: [2, 40],
  },
  async (trial, { rate, effort, kp, mass }) => {
    const sim = await trial.build({ gravity: [0, 0, 0], physics_step: 1 / rate });
    const mjcf = `<mujoco><worldbody>${pad("left", 1, mass)}${pad("right", -1, mass)}</worldbody>
      <equality><joint joint1="left" joint2="right"/></equality></mujoco>`;
    const servo = { kp, kv: 2 * Math.sqrt(kp * mass), max_effort: effort };
    sim.add_robot("hand", { mjcf, servos: { left: servo, right: servo } });
    sim.add_rod("cable", { length: 0.1, radius: 0.003, pos: [-0.05, 0, 0], segments: 8, route: "rod_vbd" });
    await sim.run(0.3, { targets: { left: { to: 0.02 }, right: { to: 0.02 } } });
    for (let i = 0; i < 7; i++) {
      await sim.step();
      const squeeze = (await sim.contacts()).reduce((sum, { force }) => sum + Math.abs(force[1]), 0) / 2;
      trial.near("squeeze", squeeze, effort, { relative: 0.01 });
    }
  },
);
