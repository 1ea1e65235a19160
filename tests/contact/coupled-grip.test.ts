import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { describe, expect, test } from "vitest";
import { grip_rig, read_grip, twist_grip } from "../../src/scenes/index.ts";
import { between, law, mean, NO_GRAVITY, quickOrFull, usb } from "../support/index.ts";

describe.each(["rod_vbd", "coupled"])("on %s", (route) => {
  const variants = [{}, { pads: "welded" }, { pad_mass: 0.02 }, { squeeze: 21 }, { pad_mass: 0.02, squeeze: 21 }];

  law(
    "G8 a gripped cable follows the wrist, and does not drift",
    { fixed: quickOrFull(route === "coupled" ? [{}] : variants, variants) },
    async (trial, rig) => {
      const sim = await trial.build(grip_rig({ route, ...rig }));
      await twist_grip(sim);
      trial.near("follow at the ramp's end", (await read_grip(sim)).follow, 1, { relative: 5e-4 });
      await sim.run(0.2);
      const gripped = await read_grip(sim);
      await sim.run(quickOrFull(2, 60));
      const { follow } = await read_grip(sim);
      trial.near("follow", follow, 1, { relative: 5e-4 });
      trial.below("drift", Math.abs(follow - gripped.follow), 1e-5);
    },
  );

  law("G8 welded pads feel the torque of the free span's twist", async (trial) => {
    const sim = await trial.build(grip_rig({ route, pads: "welded" }));
    await twist_grip(sim);
    await sim.run(quickOrFull(2, 5));
    // The pads reach the last two segments, so the last joint is not free.
    const expected = (usb().GJ / (0.4 / 19)) * mean(sim.get("cable.twist").slice(0, -1));
    trial.near("torque", (await read_grip(sim)).torque, expected, { relative: 0.03, unit: "N m" });
  });
});

law(
  "G9 twisted past the limit, a cable slips at 2 μ N r",
  { fixed: [{ mu: 0.02 }, { mu: 0.4 }], ranges: { mu: between(0.02, 0.4) }, draws: [0, 8] },
  async (trial, { mu }) => {
    const scene = grip_rig({ route: "rod_vbd", pads: "welded" });
    scene.set_friction("cable", "hand", mu);
    const sim = await trial.build(scene, NO_GRAVITY);
    await sim.run(0.1);
    const limit = 2 * mu * (await read_grip(sim)).squeeze * usb().radius;
    const roll = (1.2 * limit * 0.4) / usb().GJ;
    await twist_grip(sim, { roll, ramp: 5 });
    const { torque, squeeze } = await read_grip(sim);
    trial.near("squeeze", squeeze, 4.2, { relative: 0.05, unit: "N" });
    trial.near("torque", torque, 2 * mu * squeeze * usb().radius, { relative: 0.01, unit: "N m" });
    trial.below("twist over the wrist's roll", (19 * mean(sim.get("cable.twist"))) / roll, 0.9);
  },
);

test.each(["chain", "rod_vbd", "coupled"])("one grip script holds the cable with ALLOY_ROUTE=%s", async (route) => {
  const script = fileURLToPath(new URL("../../examples/grip-a-cable.mjs", import.meta.url));
  const { stdout } = await promisify(execFile)(process.execPath, [script], {
    env: { ...process.env, ALLOY_ROUTE: route },
  });
  expect(stdout).toContain(`route: ${route}\n`);
  expect(Number(/follow: (\S+)/.exec(stdout)[1])).toBeCloseTo(1, 3);
});
