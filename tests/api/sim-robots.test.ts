import { describe, expect, test } from "vitest";
import { SceneError, SimulationError, UnknownNameError } from "../../src/index.ts";
import { everything, expectClose, openSim, refusal } from "../support/sims.ts";

const ARM = `<mujoco><compiler angle="radian"/><worldbody>
  <body name="upper"><joint name="yaw" axis="0 0 1" range="-2 2"/><geom size="0.02" pos="0.1 0 0" mass="0.1"/>
    <body name="lower" pos="0.3 0 0"><joint name="reach" type="slide" axis="1 0 0"/><joint name="pitch" axis="0 1 0" pos="0 0 0.05"/>
      <geom size="0.02" mass="0.1"/><body name="tip" pos="0.2 0 0"/></body></body></worldbody>
  <actuator><position name="yaw_servo" joint="yaw" kp="100" kv="3"/><position name="reach_servo" joint="reach" kp="500" kv="15"/>
    <position name="pitch_servo" joint="pitch" kp="5" kv="0.1"/></actuator></mujoco>`;

async function arm(options = {}, robot = {}) {
  const sim = await openSim({ gravity: [0, 0, 0], ...options });
  sim.add_robot("arm", { mjcf: ARM, pos: [0, 0, 1], ...robot });
  return sim;
}

/** A kinematic arm's joints are exactly at their targets. */
const puppet = (options = {}) => arm(options, { kinematic: true });
const values = (trajectory, key: string) => [...trajectory.array(key).data];

describe("before a robot is loaded", () => {
  test("reads say to await ready, and commands are queued", async () => {
    const sim = await arm();
    for (const read of [
      () => sim.get("arm/yaw.q"),
      () => sim.get("arm/tip.pos"),
      () => sim.state(),
      () => sim.kinematics("arm"),
    ]) {
      expect((await refusal(read, SimulationError)).message).toContain("await sim.ready()");
    }
    sim.set_targets({ yaw: 0.5 });
    await sim.run(1);
    expect(sim.get("yaw.q")).toBeCloseTo(0.5, 5);
    expect(sim.names()).toMatchObject({
      joints: ["arm/yaw", "arm/reach", "arm/pitch"],
      bodies: ["arm/upper", "arm/lower", "arm/tip"],
    });
  });

  test("a queued command with a wrong name fails the next call once, and the others hold", async () => {
    const sim = await puppet();
    sim.set_targets({ yaww: 1 });
    sim.set_targets({ reach: 0.1 });
    expect((await refusal(() => sim.step(), UnknownNameError)).fix).toContain("arm/yaw");
    await sim.step();
    expectClose([sim.t, sim.get("reach.q")], [0.01, 0.1]);
  });
});

describe("targets", () => {
  test("a run ramps once a period, from the present target unless told otherwise", async () => {
    const sim = await puppet({ worlds: 2 });
    sim.set_targets({ yaw: 0.2 });
    const targets = { yaw: { to: [0.6, -0.2] }, "arm/reach": { from: 0.1, to: 0.5 }, pitch: 0.3 };
    const trajectory = await sim.run(0.04, { record: ["arm"], targets });
    expectClose(values(trajectory, "yaw.q").slice(2), [0.3, 0.1, 0.4, 0, 0.5, -0.1, 0.6, -0.2]);
    expectClose(values(trajectory, "arm/reach.q").slice(2, 6), [0.2, 0.2, 0.3, 0.3]);
    await sim.run(0.05);
    expectClose(
      ["yaw", "reach", "pitch"].map((joint) => sim.get(`${joint}.q`)),
      [0.6, 0.5, 0.3],
    );
  });

  test("an aborted ramp holds where it was", async () => {
    const sim = await puppet();
    const stop = new AbortController();
    sim.on("step", ({ t }) => t > 0.025 && stop.abort());
    await expect(sim.run(1, { targets: { yaw: { to: 1 } }, signal: stop.signal })).rejects.toThrow();
    await sim.run(0.1);
    expect(sim.get("yaw.q")).toBeCloseTo(0.03, 12);
  });

  test("track follows a spline with feed-forward, holds at its end, and gives way to a later command", async () => {
    const sim = await arm();
    await sim.run(0.13);
    const wave = (t: number) => 0.5 * Math.sin(Math.PI * t) ** 2;
    const times = Array.from({ length: 31 }, (_, i) => i / 20);
    sim.track("arm", { times, q: { yaw: times.map(wave), "arm/reach": times.map((t) => 0.1 * wave(t)) } });
    const trajectory = await sim.run(1, { record: ["yaw.q"] });
    // Without feed-forward it would lag by kv/kp times the speed, 0.047 rad.
    expectClose(
      values(trajectory, "yaw.q"),
      trajectory.t.map((t) => wave(t - 0.13)),
      0.004,
    );
    sim.set_targets({ reach: -0.02 });
    await sim.run(1.5);
    expectClose([sim.get("yaw.q"), sim.get("reach.q")], [0.5, -0.02], 1e-5);
  });

  test("velocity targets, controls and position targets replace each other", async () => {
    const sim = await arm();
    sim.set_targets({ yaw: 0.4 }, { kind: "velocity" });
    await sim.run(1);
    expect(sim.get("yaw.qd")).toBeCloseTo(0.4, 4);
    sim.set_controls({ yaw_servo: -0.3 });
    await sim.run(1);
    expect(sim.get("yaw.q")).toBeCloseTo(-0.3, 5);
    sim.set_targets({ yaw: 0.1 });
    await sim.run(1);
    expect(sim.get("yaw.q")).toBeCloseTo(0.1, 5);
  });

  test("a reset restores the settled targets and drops a track", async () => {
    const sim = await puppet();
    sim.set_targets({ reach: 0.05 });
    sim.track("arm", { times: [1], q: { yaw: [1] } });
    await sim.settle(0.25);
    await sim.run(0.1, { targets: { reach: 0.2 } });
    sim.reset();
    await sim.run(0.1);
    expectClose([sim.get("yaw.q"), sim.get("reach.q")], [0.25, 0.05]);
  });

  test("a bare name works only while it is unique, and bad values are refused", async () => {
    const sim = await arm();
    sim.add_robot("twin", { mjcf: ARM, pos: [2, 0, 1] });
    await sim.ready();
    expect((await refusal(() => sim.set_targets({ yaw: 1 }), UnknownNameError)).fix).toContain('"twin/yaw"');
    await refusal(() => sim.get("yaw.q"), UnknownNameError);
    await refusal(() => sim.set_controls({ "arm/yaw_servo": NaN }), SceneError);
    await refusal(() => sim.track("arm", { times: [0, 1], q: { yaw: [0, 1, 2] } }), SceneError);
    await refusal(() => sim.run(1, { targets: { "arm/yaw": { from: 1 } } }), SceneError);
    sim.track("twin", { times: [0.1], q: { yaw: [0.2] } });
    await sim.run(1);
    expectClose([sim.get("arm/yaw.q"), sim.get("twin/yaw.q")], [0, 0.2], 1e-5);
  });
});

describe("kinematics", () => {
  const q = [0.7, 0.05, -0.4];

  test("set_joints shows at once what MuJoCo then finds, and the servos hold it", async () => {
    const sim = await arm({}, { rpy: [0.3, 0, 0.2] });
    sim.add_sphere("tool", { radius: 0.01, pos: [0, 0.1, 0], parent: "arm/tip" });
    await sim.ready();
    sim.set_joints({ yaw: q[0], reach: q[1], pitch: q[2] });
    const poses = () => ["arm/tip.pos", "arm/tip.quat_wxyz", "tool.pos", "pitch.q"].map((key) => sim.get(key));
    const shown = poses();
    const { pos, quat_wxyz } = sim.kinematics("arm").pose(q, "tip");
    expectClose(shown.slice(0, 2), [pos, quat_wxyz]);
    await sim.run(0.2);
    expectClose(poses(), shown, 1e-9);
  });

  test("the Jacobian is the derivative of the pose, and neither touches the state", async () => {
    const sim = await arm({}, { rpy: [0.3, 0, 0.2] });
    await sim.ready();
    const before = everything(sim);
    const { joints, limits, pose, jacobian } = sim.kinematics("arm");
    expect([joints, limits[0], limits[1]]).toEqual([sim.names().joints, [-2, 2], [-Infinity, Infinity]]);
    const rows = jacobian(q, "arm/tip");
    for (const joint of q.keys()) {
      const [low, high] = [-1e-6, 1e-6].map((step) => pose(q.with(joint, q[joint] + step), "tip"));
      const [[w, ...v], [dw, ...dv]] = [
        low.quat_wxyz,
        high.quat_wxyz.map((part, i) => (part - low.quat_wxyz[i]) / 2e-6),
      ];
      const spin = v.map(
        (_, i) => 2 * (w * dv[i] - dw * v[i] + v[(i + 1) % 3] * dv[(i + 2) % 3] - v[(i + 2) % 3] * dv[(i + 1) % 3]),
      );
      expectClose(
        rows.map((row) => row[joint]),
        [high.pos.map((x, i) => (x - low.pos[i]) / 2e-6), spin],
        1e-7,
      );
    }
    expect(jacobian(q, "upper").map((row) => row[2])).toEqual([0, 0, 0, 0, 0, 0]);
    expect(pose({ yaw: 0.7 }, "tip")).toEqual(pose([0.7, 0, 0], "tip"));
    await refusal(() => pose([0], "tip"), SceneError);
    await refusal(() => pose(q, "top"), UnknownNameError);
    expect(everything(sim)).toEqual(before);
  });
});

test("set_pose moves a free body at once, and a wrench accelerates it", async () => {
  const sim = await openSim({ gravity: [0, 0, 0] });
  sim.add_box("cube", { size: [0.1, 0.1, 0.1], mass: 2 });
  sim.apply_wrench("cube", { force: [4, 0, 0] });
  await sim.run(0.1);
  sim.set_pose("cube", { pos: [0, 0, 5] });
  expect([sim.get("cube.pos"), sim.get("cube.vel")]).toEqual([
    [0, 0, 5],
    [0, 0, 0],
  ]);
  await sim.run(0.5);
  expectClose([sim.get("cube.vel"), sim.get("cube.pos")[2]], [1, 0, 0, 5], 1e-9);
  expect(sim.health().worlds[0].seen_flags).toEqual([]);
});
