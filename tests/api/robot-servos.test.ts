/** Servos, loads and `add_robot`'s options, against closed forms. */
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { SceneError, UnknownNameError } from "../../src/index.ts";
import { dataPath, G, NO_DATA, NO_GRAVITY, sample } from "../support/index.ts";
import { expectClose, openSim, refusal } from "../support/sims.ts";
import { lever, LEVER } from "./robots.ts";

async function withLever(robot = {}, options = {}) {
  const sim = await openSim(options);
  sim.add_robot("arm", { mjcf: lever(), ...robot });
  await sim.ready();
  return sim;
}

describe("a servo", () => {
  const GAINS = { servos: { "*": { kp: 1000, kv: 50 } } };
  const GEARED = lever("", '<actuator><position joint="pivot" gear="-2" kp="250" kv="10"/></actuator>');

  test.each([
    ["added, with gains given", GAINS, LEVER.moment / 1000],
    ["of the file, with a gear", { mjcf: GEARED }, LEVER.moment / 1000],
    ["of the file, with other gains", { mjcf: GEARED, servos: { pivot: { kp: 2000 } } }, LEVER.moment / 2000],
    ["with gravity compensation", { ...GAINS, gravity_compensation: true }, 0],
    ["added, by default", {}, 1e-3],
  ])("droops by the moment over kp: %s", async (_, robot, droop) => {
    const sim = await withLever(robot);
    await sim.run(1);
    expectClose(sim.get("pivot.q"), droop, 2e-6);
    await sim.run(1, { targets: { pivot: -Math.PI / 2 } });
    expectClose(sim.get("pivot.q"), -Math.PI / 2, 1e-5);
  });

  test("gives no more than max_effort, gravity compensation included", async () => {
    const sim = await withLever({ servos: { pivot: { max_effort: 4 } }, gravity_compensation: true });
    expect(sim.routes().arm.reasons.join()).toContain("too heavy for pivot");
    await sim.run(0.05, { targets: { pivot: -1 } });
    expectClose(sim.get("pivot.qd"), (0.05 * (LEVER.moment - 4)) / LEVER.inertia, 1e-4);
  });

  test("at its limit on a light joint does not chatter", async () => {
    const mjcf = '<mujoco><worldbody><body><joint name="j"/><geom size="0.02"/></body></worldbody></mujoco>';
    const sim = await withLever({ mjcf, servos: { j: { kp: 100, kv: 4, max_effort: 5 } } });
    const speeds = (await sim.run(0.5, { targets: { j: 0.8 }, record: ["j.qd"] })).array("j.qd").data;
    expect(Math.min(...speeds)).toBeGreaterThanOrEqual(0);
    expectClose(sim.get("j.q"), 0.8, 1e-4);
  });

  test("holds a velocity against a load", async () => {
    const sim = await withLever(GAINS);
    sim.set_targets({ pivot: -2 }, { kind: "velocity" });
    await sim.run(Math.PI);
    expectClose(sim.get("pivot.q"), -2 * sim.t + LEVER.moment / 1000, 1e-3);
  });

  test("does the work that lifts its link", async () => {
    const sim = await withLever(GAINS);
    await sim.run(1);
    const [energy, work, q] = [sim.get("energy"), sim.get("work"), sim.get("pivot.q")];
    sim.track("arm", {
      times: sample(20, (s) => 2 * s),
      q: { pivot: sample(20, (s) => (Math.cos(Math.PI * s) - 1) / 2) },
    });
    await sim.run(3);
    const lifted = LEVER.moment * (Math.sin(q) - Math.sin(sim.get("pivot.q")));
    expectClose([sim.get("energy") - energy, sim.get("work") - work], [lifted, lifted], 0.005 * lifted);
  });
});

describe("joints that get no servo", () => {
  test.each([
    ["one asked to be passive", { servos: { pivot: { kp: 0, kv: 0 } } }],
    ["one on a spring", { mjcf: lever('stiffness="1e-6"') }],
    ["one with a motor", { mjcf: lever("", '<actuator><motor joint="pivot"/></actuator>') }],
    ["one on a tendon", { mjcf: lever("", '<tendon><fixed><joint joint="pivot" coef="1"/></fixed></tendon>') }],
  ])("%s falls freely", async (_, robot) => {
    const sim = await withLever(robot);
    await sim.run(0.05);
    expectClose(sim.get("pivot.qd"), (0.05 * LEVER.moment) / LEVER.inertia, 1e-3);
  });

  test("a motor gives the torque of its control", async () => {
    const mjcf = lever("", '<actuator><motor name="drive" joint="pivot" gear="2"/></actuator>');
    const sim = await withLever({ mjcf }, NO_GRAVITY);
    sim.set_controls({ drive: 1.5 });
    await sim.run(0.5);
    expectClose(sim.get("pivot.qd"), (0.5 * 3) / LEVER.inertia, 1e-9);
  });
});

test("load is what contacts put on a joint, without the link's own weight", async () => {
  const sim = await openSim();
  sim.add_robot("arm", { mjcf: lever(), gravity_compensation: true });
  sim.add_box("weight", { size: [0.04, 0.04, 0.04], pos: [0.52, 0, 0.07], mass: 0.3 });
  await sim.run(1);
  expectClose(sim.get("pivot.load"), 0.3 * G * sim.get("weight.pos")[0], 1e-4);
});

test("a shape on a link moves with it and adds its weight", async () => {
  const sim = await openSim();
  const mjcf = lever("", '<default><geom margin="1" contype="0" conaffinity="0"/></default>');
  sim.add_robot("arm", { mjcf, servos: { pivot: { kp: 1e4, kv: 200 } } });
  sim.add_sphere("tool", { radius: 0.02, parent: "arm/lever", pos: [1, 0, 0], mass: 1 });
  await sim.run(1);
  expectClose(sim.get("tool.pos")[2], -(LEVER.moment + G) / 1e4, 1e-7);
});

test.each([
  [true, true],
  [false, false],
  [{ except: ["lever"] }, false],
])("collide: %j", async (collide, caught) => {
  const sim = await openSim();
  sim.add_robot("arm", { mjcf: lever(), collide });
  sim.add_box("box", { size: [0.02, 0.02, 0.02], pos: [0.5, 0, 0.07] });
  await sim.run(0.3);
  expect(sim.get("box.pos")[2] > 0.05).toBe(caught);
});

test("a kinematic robot is exactly at its targets, whatever it carries or hits", async () => {
  const sim = await openSim();
  sim.add_robot("arm", { mjcf: lever(), kinematic: true });
  sim.add_box("wall", { size: [0.1, 0.1, 0.1], pos: [0.5, 0, -0.08], static: true });
  sim.add_box("load", { size: [0.08, 0.08, 0.08], pos: [0.5, 0, 0.09], mass: 100 });
  await sim.run(0.2);
  const work = sim.get("work");
  sim.track("arm", { times: sample(10, (s) => s), q: { pivot: sample(10, (s) => 0.1 * (Math.cos(Math.PI * s) - 1)) } });
  await sim.run(0.5);
  expectClose(sim.get("pivot.q"), -0.1);
  await sim.run(1);
  const lifted = 100 * G * (sim.get("load.pos")[2] - 0.09);
  expectClose(
    [sim.get("load.pos")[2], (sim.get("work") - work) / lifted],
    [0.5 * Math.sin(0.2) + 0.09 * Math.cos(0.2), 1],
    0.005,
  );
  await sim.run(0.01, { targets: { pivot: -0.199 } });
  expectClose([sim.get("pivot.q"), sim.get("pivot.qd")], [-0.199, 0.1], 1e-9);
  expect(sim.check()).toEqual({ ok: true, problems: [] });
});

test.each([
  [{ q: { pivto: 1 } }, UnknownNameError, "q"],
  [{ q: [1, 2] }, SceneError, "q"],
  [{ q: [3], mjcf: lever('range="-90 90"') }, SceneError, "q"],
  [{ servos: { elbow: { kp: 1 } } }, UnknownNameError, "servos"],
  [{ collide: { except: ["hand"] } }, UnknownNameError, "collide.except"],
])("an option that does not fit the file is refused (%#)", async (robot, Class, field) => {
  expect((await refusal(() => withLever(robot), Class)).field).toBe(field);
});

describe("the built-in xArm7", () => {
  const Q = [0.3, -0.4, 0.2, 1.1, -0.5, 0.7, 0.1];
  async function arm(robot) {
    const sim = await openSim();
    sim.add_robot("arm", robot);
    await sim.ready();
    return sim;
  }

  test("holds its pose without droop, with its handle 0.15 m below the flange at zero", async () => {
    const sim = await arm({ model: "xarm7", pos: [0, 0, 1] });
    await sim.run(0.5);
    expectClose(sim.get("arm/handle_tip.pos"), [0.206, 0, 1.1205 - 0.15], 1e-9);
  });

  test("has the links and inertias of UFactory's description, which FLYING_KNOTS_XARM_DIR selects", async ({
    skip,
  }) => {
    if (NO_DATA) skip(NO_DATA);
    const fall = async () => {
      const sim = await arm({ model: "xarm7", q: Q, gravity_compensation: false, servos: { "*": { kp: 0, kv: 0 } } });
      await sim.run(0.1);
      return sim;
    };
    const simple = await fall();
    vi.stubEnv("FLYING_KNOTS_XARM_DIR", dataPath("xarm_description"));
    onTestFinished(() => void vi.unstubAllEnvs());
    const real = await fall();
    expect(real.routes().arm.reasons.join()).toContain("xarm7.urdf");
    expect(real.names()).toEqual(simple.names());
    expect(simple.get("arm/handle_tip.vel")[2]).toBeLessThan(-0.5);
    expectClose(real.get("arm/handle_tip.pos"), simple.get("arm/handle_tip.pos"), 2e-5);
  });
});
