/** A gripper twists a cable on the chain and holds it. The figures are those of alloy's report on the grip's creep. */
import fc from "fast-check";
import { grip_rig, read_grip, twist_grip } from "../../src/scenes/index.ts";
import { between, law, quickOrFull, usb } from "../support/index.ts";

/** The free span: from the clamp to the pads' edge. */
const SPAN = 0.378;
const UNANCHORED = { stick_anchor: false };

/** The rig at the ramp's end, and after each of `holds` seconds. */
async function hold(trial, rig, flags, holds: number[], roll = 0.3) {
  const sim = await trial.build(grip_rig(rig), { flags });
  await twist_grip(sim, { roll });
  const rampEnd = sim.t;
  const readings = [await read_grip(sim)];
  for (const seconds of holds) {
    await sim.run(rampEnd + seconds - sim.t);
    readings.push(await read_grip(sim));
  }
  return Object.assign(readings, { sim });
}

law(
  "G1 the anchored grip holds the cable at 1.0000",
  { fixed: [{ pads: "sliding" }, { pads: "welded" }] },
  async (trial, rig) => {
    for (const { follow, depth } of await hold(trial, rig, {}, quickOrFull([0.7, 2], [0.7, 5, 60]))) {
      trial.near("follow", follow, 1, { absolute: 1e-4 });
      trial.near("pad depth", 1e3 * depth, 0.1, { absolute: 0.005, unit: "mm" });
    }
  },
);

law("G2 without the anchor it creeps back to 0.9931 in 5 s", async (trial) => {
  const [rampEnd, early, late] = await hold(trial, {}, UNANCHORED, [0.7, 5]);
  trial.near("ramp's end", rampEnd.follow, 1, { absolute: 1e-4 });
  trial.near("0.7 s", early.follow, 0.9997, { absolute: 1e-4 });
  trial.near("5 s", late.follow, 0.9931, { absolute: 0.001 });
  trial.near("pad depth", 1e3 * late.depth, 0.1, { absolute: 0.005, unit: "mm" });
});

law("G3 without the anchor, at impratio 30, it creeps back to 0.8651", async (trial) => {
  const [rampEnd, early, late] = await hold(trial, {}, { ...UNANCHORED, impratio: 30 }, [0.7, 5]);
  trial.near("ramp's end", rampEnd.follow, 0.9976, { absolute: 0.001 });
  trial.near("0.7 s", early.follow, 0.9828, { absolute: 0.001 });
  trial.near("5 s", late.follow, 0.8651, { absolute: 0.01 });
  trial.near("pad depth", 1e3 * late.depth, 0.1, { absolute: 0.005, unit: "mm" });
});

law("G4 without the chain-grip rule it follows half the twist and loses it", { healthy: false }, async (trial) => {
  const [rampEnd, early] = await hold(trial, {}, { chain_grip: false }, [0.7]);
  trial.near("ramp's end", rampEnd.follow, 0.5, { absolute: 0.05 });
  trial.near("0.7 s", early.follow, 0.08, { absolute: 0.05 });
  trial.near("pad depth", 1e3 * early.depth, 1.54, { absolute: 0.005, unit: "mm" });
});

law("G5 unanchored creep falls faster than 1 / impratio", async (trial) => {
  let before;
  for (const [impratio, percent] of [
    [300, 0.69],
    [1000, 0.08],
    [3000, 0.01],
  ]) {
    const [, late] = await hold(trial, {}, { ...UNANCHORED, impratio }, [5]);
    const creep = 100 * (1 - late.follow);
    trial.near(`creep at ${impratio}`, creep, percent, { absolute: Math.max(0.005, 0.05 * percent), unit: "%" });
    if (before) trial.below("creep x impratio over the one before", (creep * impratio) / before, 1);
    before = creep * impratio;
  }
});

law(
  "G6 the anchored grip does not drift, whatever the squeeze, the roll and the links",
  {
    fixed: quickOrFull(
      [{ squeeze: 2, roll: 1, segments: 10 }],
      [2, 20].flatMap((squeeze) => [10, 30].map((segments) => ({ squeeze, roll: 1, segments }))),
    ),
    ranges: { squeeze: between(2, 20), roll: between(0.1, 1), segments: fc.integer({ min: 10, max: 30 }) },
    draws: [2, 30],
  },
  async (trial, { roll, ...rig }) => {
    const [rampEnd, held] = await hold(trial, rig, {}, [quickOrFull(1.5, 5)], roll);
    trial.below("drift", Math.abs(held.follow - rampEnd.follow), 1e-4);
    trial.near("follow", held.follow, 1, { absolute: 0.01 });
  },
);

law(
  "G7 the wrist's torque is GJ θ / L, and the anchor adds none",
  { fixed: [{ stick_anchor: true }, { stick_anchor: false }] },
  async (trial, flags) => {
    const readings = await hold(trial, { pads: "welded" }, flags, [0.7]);
    const { torque, roll } = readings[1];
    trial.near("torque", torque, (usb().GJ * roll) / SPAN, { relative: 0.03, unit: "N m" });
    // The last joint lies between the pads.
    const twist = readings.sim.get("cable.twist").slice(0, -1);
    const mean = twist.reduce((sum, angle) => sum + angle) / twist.length;
    for (const angle of twist) trial.near("a joint's twist", angle, mean, { relative: 0.01, unit: "rad" });
    if (!flags.stick_anchor) return;
    await readings.sim.run(quickOrFull(2, 60));
    trial.near("torque later", (await read_grip(readings.sim)).torque, torque, { relative: 1e-4, unit: "N m" });
  },
);
