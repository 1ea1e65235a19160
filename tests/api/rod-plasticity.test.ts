import { expect, test } from "vitest";
import { copperWire, LOADINGS, loadWire, strainAt } from "../../src/laws/rigs/wire.ts";
import { largest, law, shippedLaws } from "../support/index.ts";
import { openSim } from "../support/sims.ts";

shippedLaws(["R10"]);

test("the reference section gives the tabulated curvature", () => expect(strainAt("bend", 1.5)).toBeCloseTo(1.2113, 2));

law("a snapshot keeps a wire's set, and a reset takes it away", async (trial) => {
  const sim = await copperWire(trial);
  await loadWire(sim, "bend", 0, 1.5, 0.5);
  const snapshot = await sim.snapshot();
  const [kept, strain] = [await loadWire(sim, "bend", 1.5, 0, 0.5), sim.get("wire.plastic_strain")];
  trial.above("plastic strain", largest(strain), 1e-4);
  sim.reset();
  expect(largest(sim.get("wire.plastic_strain"))).toBe(0);
  await sim.run(0.1);
  trial.below("curvature after the reset", Math.abs(LOADINGS.bend.read(sim)), 1e-9, "/m");
  await sim.restore(snapshot);
  expect(await loadWire(sim, "bend", 1.5, 0, 0.5)).toBe(kept);
  expect(sim.get("wire.plastic_strain")).toEqual(strain);
});

test.each([0, 0.4, 1.1])(
  "bent slowly about an axis at %f rad, it settles within 0.2 % of the theory",
  async (angle) => {
    const sim = await openSim({ gravity: [0, 0, 0] });
    const wire = { material: "copper_c110", radius: 0.001, length: 0.02, segments: 3, clamp: "start" };
    sim.add_rod("wire", { ...wire, damping_ratio: 20 });
    for (const load of [1.3, 1.5]) {
      const moment = load * LOADINGS.bend.moment;
      sim.apply_wrench("wire", { torque: [0, moment * Math.sin(angle), moment * Math.cos(angle)] });
      await sim.run(0.5);
      const [[x0, y0, z0], [x1, y1, z1]] = sim.get("wire.points").slice(-2);
      const curvature = Math.atan2(Math.hypot(y1 - y0, z1 - z0), x1 - x0) / wire.length;
      expect(Math.abs(curvature / strainAt("bend", load) - 1)).toBeLessThan(0.002);
    }
  },
);
