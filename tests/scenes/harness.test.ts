import { expect, test } from "vitest";
import { Scene } from "../../src/index.ts";
import { harness } from "../../src/scenes/index.ts";
import { add, distance, G, norm } from "../support/index.ts";
import { openSim } from "../support/sims.ts";

test("two arms carry the whole harness, take it along, and can drop an end", async () => {
  const sim = await openSim({}, Scene.from_json(harness().to_json()));
  await sim.run(3);
  expect(sim.health().worlds[0].seen_flags).toEqual([]);
  const gap = () => distance(sim.get("right_plug.pos"), sim.get("right/handle_tip.pos"));
  expect(gap()).toBeLessThan(0.015);
  const masses = ["trunk", "lamp", "sensor"].map((rod) => sim.params(rod, "mass"));
  const weight = G * masses.flat().reduce((sum, mass) => sum + Number(mass), 4 * 0.015);
  expect(add(sim.get("left_grip.force"), sim.get("right_grip.force"))[2] / weight).toBeCloseTo(1, 1);

  const [before, held] = [sim.get("right_plug.pos"), gap()];
  await sim.run(0.5, { targets: { "right/joint2": { to: -0.15 } } });
  expect(distance(sim.get("right_plug.pos"), before)).toBeGreaterThan(0.03);
  expect(gap()).toBeCloseTo(held, 5);

  sim.detach("right_grip");
  await sim.run(1);
  expect(sim.get("right_plug.pos")[2]).toBeLessThan(0.1);
  expect(norm(sim.get("right_grip.force"))).toBe(0);
  expect(sim.check().problems).toEqual([]);
});
