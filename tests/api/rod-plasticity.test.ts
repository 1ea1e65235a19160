import { expect, test } from "vitest";
import { copperWire, LOADINGS, loadWire, strainAt } from "../../src/laws/rigs/wire.ts";
import { largest, law, shippedLaws } from "../support/index.ts";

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
