import { expect, test, vi } from "vitest";
import { Runtime } from "../../src/api/runtime.ts";
import { openSim } from "../support/sims.ts";

test("commands outlive set_params in their own worlds, in order, and a world's reset ends only its own", async () => {
  const sim = await openSim({ worlds: 3 });
  sim.add_box("cart", { size: [0.1, 0.1, 0.1], kinematic: true });
  sim.set_pose("cart", { pos: [9, 0, 0], worlds: [0] });
  sim.set_pose("cart", { pos: [1, 0, 0] });
  sim.set_pose("cart", { pos: [2, 0, 0], worlds: [1, 2] });
  sim.reset({ worlds: [2] });
  for (const world of [0, 1, 2]) sim.set_params("cart", { friction: 0.3 }, { worlds: [world] });
  await sim.step();
  expect(sim.state(["cart.pos"])["cart.pos"].map(([x]) => x)).toEqual([1, 2, 0]);
});

test("setting worlds up one by one does not look at the other worlds' commands again", async ({ onTestFinished }) => {
  const looks = vi.spyOn(Runtime.prototype, "resolve");
  onTestFinished(() => looks.mockRestore());
  const sim = await openSim({ worlds: 50 });
  sim.add_box("cart", { size: [0.1, 0.1, 0.1], kinematic: true });
  for (let world = 0; world < sim.worlds; world++) {
    sim.set_params("cart", { friction: 0.3 }, { worlds: [world] });
    sim.drive("cart", { velocity: [world, 0, 0], worlds: [world] });
  }
  expect(looks).toHaveBeenCalledTimes(50);
});
