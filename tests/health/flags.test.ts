/** Each flag, provoked through the public interface, and what a failure does to a sim. */
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { SimulationError } from "../../src/index.ts";
import { addHandle } from "../support/index.ts";
import { clampedCable, draggedRope, everything, openSim, refusal } from "../support/sims.ts";

const addCable = (sim, options = {}) =>
  sim.add_rod("cable", { length: 0.3, radius: 0.003, pos: [0, 0, 0.1], segments: 10, route: "rod_vbd", ...options });

/** A plate comes down until a cable on the ground is `depth` deep in both. */
const press = (depth: number) => (sim) => {
  sim.add_ground();
  addCable(sim, { pos: [0, 0, 0.003] });
  sim.add_box("plate", { size: [1, 0.1, 0.1], pos: [0, 0, 0.056], kinematic: true });
  sim.drive("plate", { velocity: [0, 0, (-2 * depth) / 0.2], duration: 0.2 });
};

const load =
  (wrench, route = "rod_vbd") =>
  (sim) =>
    sim.apply_wrench(addCable(sim, { clamp: "start", route }), wrench);

function lieAt(z: number) {
  return (sim) => {
    sim.add_ground();
    addCable(sim, { pos: [0, 0, z] });
  };
}

function tearApart(sim) {
  addCable(sim, { clamp: "start" });
  sim.attach("grip", { rod: "cable", at: "end", to: addHandle(sim, "hand", [0.3, 0, 0.1]) });
  sim.drive("hand", { velocity: [2, 0, 0] });
}

/** Two stacked bodies of many coincident boxes, each of which touches all of the other's. */
function crowd(sim) {
  const body = (z: number) =>
    `<body pos="0 0 ${z}"><freejoint/>${'<geom type="box" size="0.02 0.02 0.02"/>'.repeat(200)}</body>`;
  sim.add_ground();
  sim.add_robot("crowd", { mjcf: `<mujoco><worldbody>${body(0.02)}${body(0.0601)}</worldbody></mujoco>` });
}

test.each([
  ["START_PEN", "DEGRADED", lieAt(0.002)],
  ["PEN_WARN", "DEGRADED", press(0.002)],
  ["PEN_FAIL", "INVALID", press(0.004)],
  ["JOINT_FAIL", "INVALID", tearApart],
  ["SPEED_FAIL", "INVALID", (sim) => sim.apply_wrench(addCable(sim, { EA: 1e6 }), { force: [100, 0, 0] })],
  ["TUNNEL", "INVALID", load({ force: [0, 1e9, 0] })],
  ["UNCONVERGED", "INVALID", load({ force: [0, 1e9, 0] })],
  ["NONFINITE_Q", "INVALID", load({ force: [0, 1e30, 0] })],
  ["NONFINITE_QD", "INVALID", load({ force: [0, 1e20, 0] }, "chain")],
  ["ENERGY_JUMP", "INVALID", load({ force: [0, 50, 0] }, "chain")],
  ["CONTACT_OVERFLOW", "INVALID", crowd],
])("%s is raised and announced, and the world ends %s with finite numbers", async (flag, severity, provoke) => {
  const sim = await openSim();
  const events = [];
  sim.on("health", (event) => events.push(event));
  provoke(sim);
  await sim.run(0.3);
  const [world] = sim.health().worlds;
  expect([world.severity, world.flags.includes("LATCHED")]).toEqual([severity, severity === "INVALID"]);
  expect(world.flags).toContain(flag);
  expect(events.at(-1)).toMatchObject({ world: 0, severity, flags: world.flags });
  expect(sim.check().ok).toBe(severity === "DEGRADED");
  expect(sim.check().problems).toContainEqual({
    world: 0,
    what: expect.stringContaining(flag),
    objects: expect.arrayContaining([expect.stringMatching(/^(cable|crowd)$/)]),
    fix: expect.stringMatching(/\.$/),
    level: expect.any(String),
  });
  expect(Object.values(everything(sim)).flat(3).every(Number.isFinite)).toBe(true);
});

test("START_PEN shows before the first step, follows a world's parameters, and goes with settling", async () => {
  const sim = await openSim({ worlds: 2 });
  lieAt(0.003)(sim);
  await sim.ready();
  sim.set_params("cable", { z: [0.003, 0.002] });
  await sim.ready();
  expect(sim.health()).toMatchObject({ ok: true, invalid_worlds: [], degraded_worlds: [1] });
  expect(sim.health().worlds[1].max_penetration_m).toBeCloseTo(0.001, 9);
  expect(sim.check().problems).toMatchObject([{ world: 1, level: "warn" }]);
  await sim.settle(0.2);
  sim.reset();
  await sim.step();
  expect(sim.check().problems).toEqual([]);
});

test("moving things at once, or hard, is no energy jump", async () => {
  const sim = await draggedRope({ gravity: [0, 0, 0] });
  await sim.step();
  sim.set_pose("hand", { pos: [0, 0.02, 0.06] });
  await sim.run(0.1);
  sim.drive("hand", { velocity: [0, 3, 1] });
  await sim.run(0.1);
  sim.apply_wrench("rope", { force: [2, 0, 0] });
  await sim.run(0.1);
  expect(sim.check().problems).toEqual([]);
  expect(sim.get("energy")).toBeGreaterThan(0.01);
});

describe("a world that fails", () => {
  const SHATTER = { force: [0, 1e30, 0], worlds: [1] };

  function muteWarnings() {
    const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
    onTestFinished(() => warn.mockRestore());
    return warn;
  }

  test("freezes at its last good state while the others go on, and a reset brings it back", async () => {
    const [sim, twin] = [await draggedRope({ worlds: 3 }), await draggedRope()];
    const events = [];
    sim.on("health", ({ world, t }) => events.push([world, t]));
    const warn = muteWarnings();
    for (const each of [sim, twin]) await each.run(0.2);
    const [good, contacts] = [everything(twin, 0), await twin.contacts()];
    sim.apply_wrench("rope", SHATTER);
    const trajectory = await sim.run(0.05, { record: ["rope.points"] });
    sim.set_pose("hand", { pos: [1, 1, 1], worlds: [1] });
    await sim.run(0.05);
    await twin.run(0.1);
    expect([everything(sim, 1), await sim.contacts({ world: 1 })]).toEqual([good, contacts]);
    expect(trajectory.frame(-1, { world: 1 })).toEqual({ t: 0.2, "rope.points": good["rope.points"] });
    expect(everything(sim, 2)).toEqual(everything(twin, 0));
    expect([events, sim.health().invalid_worlds, warn.mock.calls]).toEqual([[[1, 0.21]], [1], []]);

    sim.reset({ worlds: [1] });
    expect(sim.health().ok).toBe(true);
    await sim.run(0.2);
    expect(everything(sim, 1)).toEqual(good);
  });

  test("gives one warning if nobody listens", async () => {
    const sim = await clampedCable({ worlds: 3 });
    const warn = muteWarnings();
    for (const worlds of [[1], [2]]) {
      sim.apply_wrench("cable", { ...SHATTER, worlds });
      await sim.step(2);
    }
    expect(warn.mock.calls).toEqual([[expect.stringMatching(/world 1 is INVALID.*NONFINITE_Q.*\n {2}fix: /)]]);
  });

  test('throws under "precision", until it is reset', async () => {
    const sim = await clampedCable({ worlds: 2, profile: "precision" });
    sim.apply_wrench("cable", SHATTER);
    expect((await refusal(() => sim.step(), SimulationError)).message).toContain("world 1 is INVALID");
    await refusal(() => sim.step(), SimulationError);
    expect(sim.t).toBe(0.01);
    sim.reset({ worlds: [1] });
    await sim.step();
    expect(sim.check().ok).toBe(true);
  });
});
