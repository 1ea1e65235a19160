/** Anchors are part of a world's state. */
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import fc from "fast-check";
import { expect, test } from "vitest";
import { grip_rig, twist_grip } from "../../src/scenes/index.ts";
import { between, law, quickOrFull } from "../support/index.ts";

const RIG = { segments: 8 };
const QUICK_TWIST = { ramp: 0.1 };
const everything = async (sim, world = 0) => [
  { ...sim.state(["cable", "hand", "energy", "work"], { world }), t: undefined },
  await sim.contacts({ world }),
];

law(
  "A8 reset, restore and settle take the anchors back, so a replay is the same bit for bit",
  { fixed: { roll: 0.3 }, ranges: { roll: between(0.1, 1) }, draws: [1, 8] },
  async (trial, { roll }) => {
    const sim = await trial.build(grip_rig(RIG));
    await twist_grip(sim, { roll, ...QUICK_TWIST });
    const [twisted, snapshot] = [await everything(sim), await sim.snapshot()];
    expect(twisted[1].some(({ stuck }) => stuck)).toBe(true);
    const untwist = async () => {
      await sim.run(0.1, { targets: { roll: { to: -roll } } });
      return everything(sim);
    };
    const untwisted = await untwist();

    await sim.restore(snapshot);
    expect(await everything(sim)).toEqual(twisted);
    expect(await untwist()).toEqual(untwisted);
    sim.reset();
    await twist_grip(sim, { roll, ...QUICK_TWIST });
    expect(await everything(sim)).toEqual(twisted);

    await sim.settle(0.05);
    const afterSettling = await untwist();
    sim.reset();
    expect(await untwist()).toEqual(afterSettling);
  },
);

law(
  "A8 U6 a masked reset takes one world's anchors back and leaves the others alone",
  { fixed: { world: 3 }, ranges: { world: fc.integer({ min: 0, max: 7 }) }, draws: [0, 4] },
  async (trial, { world }) => {
    const twisted = async () => {
      const sim = await trial.build(grip_rig(RIG), { worlds: 8 });
      sim.randomize("cable", "youngs", 5e6, 1e7);
      sim.randomize("cable", "density", 1000, 1400);
      await twist_grip(sim, QUICK_TWIST);
      return sim;
    };
    const [sim, untouched] = [await twisted(), await twisted()];
    const first = await everything(sim, world);
    for (const each of [sim, untouched]) await each.run(quickOrFull(0.05, 2));
    sim.reset({ worlds: [world] });
    sim.set_targets({ left: 0.02, right: 0.02 }, { worlds: [world] });
    await sim.run(0.2);
    await untouched.run(0.2);
    for (let other = 0; other < 8; other++) {
      if (other !== world) expect(await everything(sim, other)).toEqual(await everything(untouched, other));
    }
    await sim.run(QUICK_TWIST.ramp, { targets: { roll: { to: 0.3 } } });
    expect(await everything(sim, world)).toEqual(first);
  },
);

law(
  "A9 identical worlds grip identically, at any world count and thread count",
  {
    fixed: { worlds: 3, threads: 2 },
    ranges: { worlds: fc.integer({ min: 2, max: 9 }), threads: fc.integer({ min: 1, max: 3 }) },
    draws: [0, 6],
  },
  async (trial, options) => {
    const [alone, many] = [await trial.build(grip_rig(RIG)), await trial.build(grip_rig(RIG), options)];
    for (const sim of [alone, many]) await twist_grip(sim, QUICK_TWIST);
    for (let world = 0; world < options.worlds; world++) {
      expect(await everything(many, world)).toEqual(await everything(alone));
    }
  },
);

test("one script prints 1.0000 after a 5 s hold, and 0.993 with ALLOY_STICK_ANCHOR=0", async () => {
  const script = `
    import { build } from "alloy-rods";
    import { grip_rig, read_grip, twist_grip } from "alloy-rods/scenes";
    const sim = await build(grip_rig());
    await twist_grip(sim);
    await sim.run(5);
    console.log((await read_grip(sim)).follow.toFixed(4), sim.routes().cable.reasons.join());`;
  const printed = async (ALLOY_STICK_ANCHOR) => {
    const options = { env: { ...process.env, ALLOY_STICK_ANCHOR }, cwd: import.meta.dirname };
    return (await promisify(execFile)(process.execPath, ["--input-type=module", "--eval", script], options)).stdout;
  };
  expect(await printed("")).toMatch(/^1\.0000 .*stick anchor on/);
  expect(await printed("0")).toMatch(/^0\.993\d .*stick anchor off.*ALLOY_STICK_ANCHOR/);
});
