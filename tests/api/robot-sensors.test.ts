/** Torque targets, what a robot measures, its parameters, and how its file's contact settings meet the scene. */
import { describe, expect, test } from "vitest";
import { SceneError } from "../../src/index.ts";
import { G, NO_GRAVITY, usb } from "../support/index.ts";
import { expectClose, openSim, refusal } from "../support/sims.ts";
import { lever, LEVER } from "./robots.ts";

async function withRobot(robot = {}, options = {}) {
  const sim = await openSim(options);
  sim.add_robot("arm", { mjcf: lever(), ...robot });
  await sim.ready();
  return sim;
}
const byWorld = (sim, key: string) => [...sim.array(key).data];
const actuated = (actuators: string, joint = "") => ({ mjcf: lever(joint, `<actuator>${actuators}</actuator>`) });
const SERVO = '<position name="p" joint="pivot" gear="2" kp="250" kv="10" forcerange="-2 2"/>';

describe("a torque target", () => {
  test.each([
    ["an added servo", {}, 6],
    ["an added servo with max_effort", { servos: { pivot: { max_effort: 4 } } }, 4],
    ["a geared servo of the file", actuated(SERVO), 4],
    ["a motor with a control range", actuated('<motor joint="pivot" gear="-5" ctrlrange="-1 1"/>'), 5],
    ["two actuators", actuated(`${SERVO}<velocity joint="pivot" kv="50"/>`), 4],
    ["no actuator", { mjcf: lever('actuatorfrcrange="-3 3"'), servos: false }, 3],
  ])("accelerates a joint with %s by τ / I, within its effort, and its work is booked", async (_, robot, torque) => {
    const sim = await withRobot(robot, NO_GRAVITY);
    sim.set_targets({ pivot: 6 }, { kind: "torque" });
    await sim.run(0.5);
    expectClose(sim.get("pivot.qd"), (0.5 * torque) / LEVER.inertia, 1e-9);
    expectClose(sim.get("work") / sim.get("energy"), 1, 0.01);
    expectClose(sim.get("arm/lever.wrench")[4], torque, 1e-6);
  });

  test("acts in its own world alone, survives a snapshot, and ends with the next target or control", async () => {
    const sim = await withRobot(actuated(SERVO), { ...NO_GRAVITY, worlds: 3 });
    sim.set_targets({ pivot: 1 }, { kind: "torque", worlds: [0, 2] });
    await sim.run(0.1);
    expectClose(byWorld(sim, "arm/p.effort"), [0.5, 0, 0.5]);
    const saved = await sim.snapshot();
    sim.reset();
    await sim.restore(saved);
    expectClose(byWorld(sim, "arm/p.effort"), [0.5, 0, 0.5]);
    await sim.run(0.1);
    expectClose(
      byWorld(sim, "pivot.qd"),
      [1, 0, 1].map((on) => (on * 0.2) / LEVER.inertia),
      1e-9,
    );
    sim.set_targets({ pivot: 0.05 }, { worlds: [0] });
    sim.set_controls({ p: 0.12 }, { worlds: [2] });
    await sim.run(2);
    expectClose(byWorld(sim, "pivot.q"), [0.05, 0, 0.06], 1e-6);
  });

  test("is refused for a kinematic robot", async () => {
    const sim = await withRobot({ kinematic: true });
    await refusal(() => sim.set_targets({ pivot: 1 }, { kind: "torque" }), SceneError);
  });
});

describe("measurements", () => {
  test("a servo's effort is what moves its joint along a path", async () => {
    const sim = await withRobot(
      actuated('<position name="p" joint="pivot" kp="1e4" kv="100"/>', 'damping="3"'),
      NO_GRAVITY,
    );
    sim.set_targets({ pivot: 2 }, { kind: "velocity" });
    await sim.run(1);
    expectClose(sim.get("arm/p.effort"), 6, 1e-6);
  });

  test.each(["chain", "rod_vbd"])("a scale's touch and force sensors weigh a cable on %s", async (route) => {
    const mjcf = `<mujoco><worldbody><body name="pan"><geom type="box" size=".2 .1 .01" pos="0 0 -.01" mass="1"/>
      <site name="top" type="box" size=".2 .1 .005"/><site name="corner" size=".005" pos=".19 .09 0"/></body></worldbody>
      <sensor><touch name="all" site="top"/><touch name="none" site="corner"/><force name="cell" site="top"/></sensor></mujoco>`;
    const sim = await withRobot({ mjcf });
    sim.add_rod("cable", { ...usb().options, length: 0.2, segments: 8, pos: [-0.1, 0, usb().radius], route });
    await sim.run(0.5);
    const weight = usb().lambda * 0.2 * G;
    expect(sim.names().sensors).toEqual(["arm/all", "arm/none", "arm/cell"]);
    expectClose(
      [sim.get("arm/all.value"), sim.get("none.value"), sim.get("cell.value")],
      [weight, 0, 0, 0, weight + G],
      1e-4,
    );
  });

  test("a wrench has the torque of a twisted cable", async () => {
    const sim = await withRobot({}, NO_GRAVITY);
    sim.add_rod("cable", { ...usb().options, length: 0.2, pos: [0.6, 0, 0], damping_ratio: 1 });
    sim.attach("hold", { rod: "cable", at: "start", to: "arm/lever", joint: "weld" });
    sim.apply_wrench("cable", { torque: [1e-4, 0, 0], at: "end" });
    await sim.run(1);
    expectClose(sim.get("arm/lever.wrench"), [0, 0, 0, -1e-4, 0, 0], 5e-7);
  });

  test("a delay lasts as long as its file says, whatever the step, and starts from the pose held", async () => {
    const sim = await withRobot(
      { ...actuated('<position name="p" joint="pivot" kp="100" delay=".05" nsample="5"/>'), q: [1] },
      NO_GRAVITY,
    );
    await sim.run(0.1);
    sim.set_controls({ p: 2 });
    await sim.run(0.05);
    expectClose(sim.get("pivot.q"), 1);
    await sim.run(0.01);
    expect(sim.get("pivot.q")).toBeGreaterThan(1.005);
  });
});

describe("a robot's parameters", () => {
  test("mass_scale and kp_scale change a servo's droop, and kd_scale its rate", async () => {
    const sim = await withRobot({ servos: { pivot: { kp: 1e4, kv: 2e3 } } }, { worlds: 4 });
    sim.set_params("arm", { mass_scale: [1, 2, 1, 1], kp_scale: [1, 1, 4, 1], kd_scale: [1, 1, 1, 2] });
    sim.reset();
    const droop = LEVER.moment / 1e4;
    await sim.run(0.2);
    expectClose(
      byWorld(sim, "pivot.q").map((q) => q / droop),
      [1 - Math.exp(-1), 2 - 2 * Math.exp(-1), (1 - Math.exp(-4)) / 4, 1 - Math.exp(-0.5)],
      0.005,
    );
    expectClose(sim.kinematics("arm", { world: 1 }).mass_matrix([0]), [[2 * LEVER.inertia]]);
  });

  const TRAYS = (geom = "") =>
    `<mujoco><worldbody>${[0, 1]
      .map((y) => `<body name="tray${y}" pos="0 ${y} -.01"><geom type="box" size="3 .2 .01" ${geom}/></body>`)
      .join("")}</worldbody></mujoco>`;

  /** The friction that each tray shows against what slides on it. */
  async function slidingFriction(kind: string, geom: string, prepare?) {
    const sim = await withRobot({ mjcf: TRAYS(geom) }, { gravity: [G, 0, -G] });
    for (const y of [0, 1]) {
      if (kind === "box") sim.add_box(`part${y}`, { size: [0.1, 0.1, 0.01], pos: [0, y, 0.005], friction: 0.3 });
      else
        sim.add_rod(`part${y}`, {
          ...usb().options,
          length: 0.1,
          segments: 4,
          pos: [0, y, usb().radius],
          friction: 0.3,
          route: kind,
        });
    }
    prepare?.(sim);
    await sim.run(0.4);
    return [0, 1].map((y) => 1 - sim.get(`part${y}.vel`)[0] / (0.4 * G));
  }

  test.each(["box", "chain", "rod_vbd"])(
    "friction against a %s follows priorities, set_params and set_friction",
    async (kind) => {
      expectClose(await slidingFriction(kind, 'friction=".1"'), [0.3, 0.3], 0.02);
      expectClose(await slidingFriction(kind, 'friction=".1" priority="1"'), [0.1, 0.1], 0.02);
      expectClose(await slidingFriction(kind, 'friction=".9" priority="-1"'), [0.3, 0.3], 0.02);
      const given = (sim) => {
        sim.randomize("arm", "friction", 0.5, 0.5);
        for (const part of ["part0", "part1"]) sim.set_friction("arm/tray1", part, 0.2);
      };
      expectClose(await slidingFriction(kind, "", given), [0.5, 0.2], 0.02);
    },
  );

  test.each(["chain", "rod_vbd"])(
    "a cable on %s falls through geoms whose masks leave it out, and a reason says so",
    async (route) => {
      const sim = await withRobot({ mjcf: TRAYS('contype="2" conaffinity="4"') });
      sim.add_rod("cable", { ...usb().options, length: 0.1, segments: 4, pos: [0, 0, 0.004], route });
      await sim.run(0.2);
      expect(sim.get("cable.pos")[2]).toBeLessThan(-0.15);
      expect(sim.routes().arm.reasons.join()).toContain("pass through a geom of tray0");
    },
  );

  test.each(["chain", "rod_vbd"])("a turntable's surfacevel carries a cable on %s round", async (route) => {
    const sim = await withRobot({ mjcf: TRAYS('surfacevel="0 0 0 0 0 .5"') });
    sim.add_rod("cable", { ...usb().options, length: 0.1, segments: 4, pos: [0.05, 0, usb().radius], route });
    await sim.run(1);
    const [x, y] = sim.get("cable.points")[4];
    // A round cable that is dragged sideways rolls back a little, and so lags the surface.
    expect(Math.atan2(y, x)).toBeGreaterThan(0.15);
    expect(Math.atan2(y, x)).toBeLessThan(0.51);
  });
});

test("a chain and a box rest on a flex, and added servos leave it free", async () => {
  const mjcf = `<mujoco><worldbody><flexcomp name="f" type="grid" dim="2" count="3 3 1" spacing=".15 .15 .1" radius=".005" mass=".3" pos="0 0 .01">
    <edge equality="true"/></flexcomp></worldbody></mujoco>`;
  const sim = await withRobot({ mjcf });
  sim.add_ground();
  sim.add_rod("cable", { ...usb().options, length: 0.1, segments: 4, pos: [-0.05, 0.05, 0.02], route: "chain" });
  sim.add_box("box", { size: [0.03, 0.03, 0.02], pos: [0, -0.05, 0.03] });
  await sim.run(0.5);
  expect(sim.names().actuators).toEqual([]);
  expectClose([sim.get("arm/f_4.pos")[2], sim.get("cable.pos")[2], sim.get("box.pos")[2]], [0.005, 0.013, 0.02], 1e-3);
  expect(sim.check().ok).toBe(true);
});
