/** alloy's spellings of calls, keys and errors. */
import { describe, expect, test } from "vitest";
import * as alloy from "../../src/index.ts";
import { clampedCable, draggedRope, everything, openSim, refusal } from "../support/sims.ts";
import { lever } from "./robots.ts";

const { AlloyAPIError, AlloyError, estimate, FeatureUnavailableError, routes, Scene, SceneError } = alloy;
const CABLE = { length: 0.3, radius: 0.003, segments: 8, clamp: "start" } as const;

async function leverSim(worlds: number) {
  const sim = await openSim({ worlds });
  sim.add_robot("arm", { mjcf: lever(), pos: [1, 2, 3] });
  await sim.ready();
  return { sim, joint: sim.names().joints[0] };
}

describe("null", () => {
  test("stands for a building option's default, at any depth", () => {
    const [plain, nulls] = [new Scene(), new Scene({ dt: null, gravity: null })];
    plain.add_ground();
    nulls.add_ground(null, { friction: null });
    plain.add_rod("cable", { ...CABLE, tip: { mass: 0.01 }, sections: [{ from: 0.5 }] });
    const nested = { tip: { mass: 0.01, radius: null }, sections: [{ from: 0.5, EI: null }] };
    nulls.add_rod("cable", { ...CABLE, ...nested, points: null, pos: null, route: null });
    plain.add_robot("arm", { model: "xarm7", servos: { "*": { kp: 9 } } });
    nulls.add_robot("arm", { model: "xarm7", servos: { "*": { kp: 9, kv: null } }, files: null });
    expect(nulls.to_json()).toBe(plain.to_json());
  });

  test("stands for a call's default", async () => {
    const [plain, nulls] = [await draggedRope(), await draggedRope({ seed: null, device: null, flags: null })];
    plain.drive("hand", { velocity: [0.1, 0, 0] });
    nulls.set_pose("hand", { pos: null, quat_wxyz: null, rpy: null, world: null });
    nulls.drive("hand", { velocity: [0.1, 0, 0], pivot: null, duration: null, worlds: null });
    await plain.step(3);
    await nulls.step(null);
    await nulls.run(0.01, null);
    await nulls.run(0.01, { record: null, every: null, targets: null, signal: null });
    expect(nulls.state(null, { world: null })).toEqual(plain.state());
    expect(nulls.array("t", { out: null })).toEqual(plain.array("t", null));
  });

  test("hides no misspelt option and no missing value", async () => {
    const { sim, joint } = await leverSim(1);
    expect(() => sim.add_rod("cable", { ...CABLE, masss: null })).toThrow('unknown option "masss"');
    expect(() => sim.set_targets({ [joint]: null })).toThrow("got null");
    expect(() => sim.set_params("arm", { x: null })).toThrow("got null");
  });
});

test("add_ground takes its options alone", () => {
  const scene = new Scene();
  expect(() => scene.add_ground({ z: 1 }, { z: 2 })).toThrow("given twice");
  expect(scene.add_ground({ friction: 0.7 })).toBe("ground");
  expect(scene.to_dict().objects).toEqual([{ add: "ground", name: "ground", friction: 0.7 }]);
});

test("state takes its options alone", async () => {
  const sim = await clampedCable({ worlds: 2 });
  sim.set_params("cable", { x: [0, 1] });
  expect(sim.state({ world: 1 })["cable.points"][0]).toEqual([1, 0, 0.5]);
  expect(sim.state({ world: 1 })).toEqual(sim.state(undefined, { world: 1 }));
  expect(() => sim.state({ wrld: 1 })).toThrow("wrld");
});

test.each([
  ["apply_wrench", "rope", { force: [0, 0.1, 0] }],
  ["drive", "hand", { velocity: [0.1, 0, 0] }],
  ["follow", "hand", { times: [0.1], pos: [[0.01, 0, 0.05]] }],
  ["set_pose", "hand", { pos: [0, 0, 0.051] }],
  ["set_attachment", "grip", { active: false }],
  ["detach", "grip", {}],
  ["set_params", "rope", { mass: 0.1, EI: 1e-3 }],
])("%s acts on one world", async (method, name, options) => {
  const [one, list] = [await draggedRope({ worlds: 2 }), await draggedRope({ worlds: 2 })];
  one[method](name, { ...options, world: 1 });
  list[method](name, { ...options, worlds: [1] });
  await Promise.all([one.step(3), list.step(3)]);
  expect(everything(one)).toEqual(everything(list));
  expect(everything(one, 1)).not.toEqual(everything(one, 0));
});

test("a robot's commands act on one world", async () => {
  const { sim, joint } = await leverSim(4);
  sim.set_joints({ [joint]: 0.2 }, { world: 1 });
  sim.set_targets({ [joint]: 0.4 }, { world: 2 });
  sim.track("arm", { times: [0.1], q: { [joint]: [-0.4] }, world: 3 });
  await sim.run(0.5);
  const q = sim.state([joint])[`${joint}.q`];
  expect([3, 0, 1, 2].map((world) => q[world])).toEqual([...new Set(q)].sort((a, b) => a - b));
});

test("reset and stop_drives act on one world, and give the sim", async () => {
  const sim = await draggedRope({ worlds: 2 });
  sim.drive("hand", { velocity: [0.1, 0, 0] });
  await sim.stop_drives({ world: 0 }).step(2);
  expect(sim.state(["hand.vel"])["hand.vel"].map(([x]) => x)).toEqual([0, 0.1]);
  expect(sim.reset({ world: 0 })).toBe(sim);
  expect([sim.t, sim.state().t]).toEqual([0.02, [0, 0.02]]);
  expect(sim.reset().t).toBe(0);
});

test("a world out of range, or worlds chosen twice, are refused", async () => {
  const sim = await draggedRope({ worlds: 2 });
  expect((await refusal(() => sim.detach("grip", { world: 2 }), SceneError)).field).toBe("world");
  expect(() => sim.reset({ world: 0, worlds: [1] })).toThrow("cannot both");
  expect(() => sim.set_params("rope", { mass: 1, worlds: [0] }, { world: 1 })).toThrow("different worlds");
});

test("a ramp given as a pair is told its spelling, unless it is a target for each of two worlds", async () => {
  const [one, two] = [await leverSim(1), await leverSim(2)];
  const error = await refusal(() => one.sim.run(0.1, { targets: { [one.joint]: [0, 0.3] } }), SceneError);
  expect([error.message, error.fix]).toEqual([expect.stringContaining("{ from, to }"), "write { from: 0, to: 0.3 }."]);
  await two.sim.run(1, { targets: { [two.joint]: [0, 0.3] } });
  const [low, high] = two.sim.state([two.joint])[`${two.joint}.q`];
  expect(high - low).toBeCloseTo(0.3, 1);
});

test("a rod or a robot reads as its first body, only when asked by key", async () => {
  const { sim } = await leverSim(1);
  sim.add_rod("cable", { ...CABLE, pos: [0, 0, 1] });
  await sim.step(5);
  for (const suffix of ["pos", "vel", "quat_wxyz"]) {
    expect(sim.get(`cable.${suffix}`)).toEqual(sim.get(`cable/0.${suffix}`));
    expect(sim.get(`arm.${suffix}`)).toEqual(sim.get(`arm/lever.${suffix}`));
  }
  expect(Object.keys(sim.state(["cable.pos"]))).toEqual(["t", "cable.pos"]);
  const unasked = Object.keys({ ...sim.state(), ...sim.state(["cable", "arm"]) });
  expect(unasked.filter((key) => /^(cable|arm)\.pos|edge_body/.test(key))).toEqual([]);
});

test("a segment goes by alloy's name too", async () => {
  const [theirs, ours] = [await clampedCable(), await clampedCable()];
  theirs.apply_wrench("cable/cable_edge_body_7", { force: [0, 0.1, 0] });
  ours.apply_wrench("cable/7", { force: [0, 0.1, 0] });
  await Promise.all([theirs.step(3), ours.step(3)]);
  expect(theirs.state("cable/cable_edge_body_7", { world: 0 })["cable/cable_edge_body_7.pos"]).toEqual(
    ours.get("cable/7.pos"),
  );
  expect(() => ours.get("cable/cable_edge_body_8.pos")).toThrow("no state key");
  expect(() => ours.get("cable/rope_edge_body_1.pos")).toThrow("no state key");
});

test("errors have alloy's base class and data", async () => {
  expect(AlloyAPIError).toBe(AlloyError);
  const error = await refusal(() => new Scene().add_box("cube", { size: [1, 1] }), AlloyAPIError);
  expect(error.to_dict()).toEqual({ error: "SceneError", message: error.message, fix: error.fix, field: "size" });
  expect(new AlloyError("what", { fix: "how" }).to_dict().field).toBeNull();
});

test("estimate gives the routes, and costs that follow the worlds, seconds and threads", async () => {
  const scene = new Scene();
  scene.add_rod("cable", CABLE);
  const one = estimate(scene);
  const many = estimate(scene, { worlds: 1000, seconds: 2 });
  expect(one.routes).toEqual(routes(scene));
  expect(many.wall_time_s / one.wall_time_s).toBeCloseTo(2000);
  expect(estimate(scene, { worlds: 1000, seconds: 2, threads: 4 }).wall_time_s).toBeCloseTo(many.wall_time_s / 4);
  const sim = await openSim({ worlds: 1000 }, scene);
  expect(many.memory_bytes).toBeGreaterThan(1000 * 8 * Object.values(sim.state({ world: 0 })).flat(2).length);
  expect(many.physics_steps_per_world).toBe(Math.round(2 / sim.physics_step));
  expect((await refusal(() => estimate(scene, { seconds: -1 }), SceneError)).field).toBe("seconds");
  expect((await refusal(() => estimate(scene, { device: "gpu" }), FeatureUnavailableError)).field).toBe("device");
});
