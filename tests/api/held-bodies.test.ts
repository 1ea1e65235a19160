import { expect, test } from "vitest";
import { SceneError } from "../../src/index.ts";
import { distance, G, inFrameOf } from "../support/index.ts";
import { everything, expectClose, openSim, refusal } from "../support/sims.ts";

const HAND = `<mujoco><worldbody><body name="palm" pos="0 0 0.5"><joint name="lift" type="slide" axis="0 0 1"/>
  <geom size="0.02" mass="0.5"/><site name="grip" pos="0.05 0 0"/></body></worldbody></mujoco>`;

test.each([0, 0.02])("a link's wrench has the body that its site holds, with %d kg of cable on it", async (cable) => {
  const sim = await openSim();
  sim.add_robot("hand", { mjcf: HAND, servos: { lift: { kp: 5000, kv: 100 } } });
  sim.add_box("plug", { size: [0.02, 0.02, 0.02], pos: [0.1, 0, 0.5], mass: 0.1 });
  if (cable > 0) {
    const hanging = { pos: [0.1, 0, 0.5], direction: [0, 0, -1], damping_ratio: 0.7 };
    sim.add_rod("cable", { length: 0.2, radius: 0.002, mass: cable, ...hanging });
    sim.attach("crimp", { rod: "cable", at: "start", to: "plug" });
  }
  sim.attach("grip", { body: "plug", to: "hand/grip" });
  await sim.run(1);
  const weight = (0.1 + cable) * G;
  expectClose(sim.get("grip.force"), [0, 0, weight], 1e-3);
  expectClose(sim.get("hand/palm.wrench"), [0, 0, weight + 0.5 * G, 0, -0.1 * weight, 0], 1e-3);
  expectClose(inFrameOf(sim, "hand/palm", sim.get("plug.pos")), [0.1, 0, 0], 1e-5);
});

test.each([true, false])(
  "a hand (collide: %s) takes a body where it is, in one world, turns it, and drops it",
  async (collide) => {
    const sim = await openSim({ worlds: 2 });
    sim.add_ground();
    sim.add_box("plug", { size: [0.04, 0.02, 0.02], pos: [0, 0, 0.05] });
    sim.add_sphere("hand", { radius: 0.01, pos: [0.05, 0, 0.05], kinematic: true, collide });
    sim.attach("grip", { body: "plug", to: "hand", active: false });
    await sim.run(0.5);
    sim.set_attachment("grip", { active: true, worlds: [1] });
    const half = Math.SQRT1_2;
    sim.follow("hand", {
      times: [0, 0.5],
      pos: [
        [0.05, 0, 0.05],
        [0.05, 0, 0.25],
      ],
      quat_wxyz: [
        [1, 0, 0, 0],
        [half, 0, 0, half],
      ],
    });
    const snapshot = await sim.snapshot();
    await sim.run(0.7);
    const plug = (world) => sim.get("plug.pos", { world });
    expectClose(plug(0), [0, 0, 0.01], 3e-4);
    expectClose(plug(1), [0.05, -0.05, 0.21], 3e-4);
    expectClose(sim.get("plug.quat_wxyz", { world: 1 }), [half, 0, 0, half], 1e-3);
    const first = everything(sim, 1);
    sim.detach("grip");
    await sim.run(0.6);
    expect(plug(1)[2]).toBeLessThan(0.03);
    expect(sim.check().ok).toBe(true);
    await sim.restore(snapshot);
    await sim.run(0.7);
    expect(everything(sim, 1)).toEqual(first);
    expect((await refusal(() => sim.set_attachment("grip", { max_force: 1 }), SceneError)).field).toBe("max_force");
  },
);

test("a pivot lets the body turn, and without rods it breaks too", async () => {
  const sim = await openSim();
  sim.add_sphere("bob", { radius: 0.02, mass: 0.1 });
  sim.attach("pin", { body: "bob", joint: "pivot", break_force: 2 });
  const breaks = [];
  sim.on("break", (event) => breaks.push(event));
  sim.apply_wrench("bob", { torque: [0, 0, 1.6e-5] });
  await sim.run(0.5);
  expect(sim.get("bob.angvel")[2]).toBeCloseTo(0.5, 2);
  expect(distance(sim.get("bob.pos"), [0, 0, 0])).toBeLessThan(1e-6);
  sim.apply_wrench("bob", { force: [0, 0, -1.1] });
  await sim.run(0.2);
  expect(breaks).toEqual([{ world: 0, t: expect.closeTo(0.51, 9), name: "pin" }]);
  expect(sim.get("bob.pos")[2]).toBeLessThan(-0.3);
});

test("a holder that is moved at once takes its body along, and a body that is put somewhere is held there", async () => {
  const sim = await openSim();
  sim.add_robot("arm", { mjcf: HAND, kinematic: true });
  sim.add_sphere("hand", { radius: 0.01, pos: [1, 0, 0], kinematic: true });
  for (const [name, to, x] of [
    ["a", "arm/grip", 0.1],
    ["b", "hand", 1.1],
  ]) {
    sim.add_box(name, { size: [0.02, 0.02, 0.02], pos: [x, 0, 0] });
    sim.attach(`${name} grip`, { body: name, to, break_force: 1 });
  }
  await sim.run(0.1);
  sim.set_joints({ lift: 0.3 });
  sim.set_pose("hand", { pos: [2, 0, 0], rpy: [0, 0, Math.PI / 2] });
  await sim.run(0.1);
  expectClose(
    [sim.get("a.pos"), sim.get("b.pos")],
    [
      [0.1, 0, 0.3],
      [2, 0.1, 0],
    ],
    1e-5,
  );
  sim.set_pose("b", { pos: [2, 0, 0.2] });
  await sim.run(0.1);
  expectClose(sim.get("b.pos"), [2, 0, 0.2], 1e-5);
  expect(sim.health().worlds[0].seen_flags).toEqual([]);
});
