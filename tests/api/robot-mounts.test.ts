/** Robots on robots and on shapes, their sites, and their keyframes. */
import { describe, expect, test } from "vitest";
import { Scene, SceneError, UnknownNameError } from "../../src/index.ts";
import { solve_ik, solve_ik_path } from "../../src/motion/index.ts";
import { add, G, NO_GRAVITY, sample, usb } from "../support/index.ts";
import { expectClose, openSim, refusal } from "../support/sims.ts";
import { lever, LEVER, warnings } from "./robots.ts";

/** The lever with a site at its end, whose z axis points along the lever, and another on its base. */
const BOOM = lever()
  .replace("</body>", '<site name="flange" pos="1 0 0" quat="1 0 1 0"/></body>')
  .replace("<worldbody>", '<worldbody><site name="foot" pos="0 0.2 0"/>');
/** 1 kg on a slide along z, with a site 0.1 m further. */
const PLUNGER = `<mujoco><worldbody><site name="root" pos="0 0 0.02"/><body name="rod"><joint name="push" type="slide" axis="0 0 1"/>
  <geom size="0.02" mass="1"/><site name="tip" pos="0 0 0.1"/></body></worldbody></mujoco>`;
const LOOSE = { push: { kp: 0, kv: 0 } };

async function boomWithTool(boom = {}, tool = {}, options = {}) {
  const sim = await openSim(options);
  sim.add_robot("arm", { mjcf: BOOM, ...boom });
  sim.add_robot("tool", { mjcf: PLUNGER, parent: "arm/flange", pos: [0, 0, 0.2], ...tool });
  await sim.ready();
  return sim;
}

describe("a mounted robot", () => {
  test("is where its parent's frame puts it, before and after a move, and weighs on it", async () => {
    const sim = await boomWithTool({ servos: { pivot: { kp: 1e5, kv: 1e3 } } });
    expectClose(sim.get("tool/tip.pos"), [1.3, 0, 0]);
    await sim.run(0.5);
    expectClose(sim.get("arm/pivot.effort"), -(LEVER.moment + 1.2 * G), 1e-3);
    expectClose(sim.kinematics("arm").torques([0], [0], [0]), [-(LEVER.moment + 1.2 * G)], 1e-3);
    expectClose(sim.kinematics("arm").mass_matrix([0]), [[LEVER.inertia + 1.44 + 0.4 * 0.02 ** 2]], 1e-4);
    sim.set_joints({ pivot: -Math.PI / 2, push: 0.05 });
    expectClose(sim.get("tool/tip.pos"), [0, 0, 1.35], 1e-9);
    await sim.run(0.5);
    expectClose(
      [sim.get("tool/tip.pos"), sim.get("tool/root.pos")],
      [
        [0, 0, 1.35],
        [0, 0, 1.22],
      ],
      2e-4,
    );
    expectClose(sim.kinematics("arm").pose([0], "tool/tip").pos, [1.35, 0, 0], 2e-4);
  });

  test("can carry a third, and each is shifted in its own parent's frame", async () => {
    const sim = await boomWithTool({}, {}, { ...NO_GRAVITY, worlds: 2 });
    sim.add_robot("third", { mjcf: PLUNGER, parent: "tool/tip" });
    await sim.ready();
    sim.set_params("tool", { z: [0.2, 0.5] });
    sim.reset();
    await sim.run(0.05);
    expectClose(
      [...sim.array("third/tip.pos").data],
      [
        [1.4, 0, 0],
        [1.7, 0, 0],
      ],
      1e-9,
    );
  });

  test("on a kinematic shape feels its acceleration, and raises no alarm", async () => {
    const sim = await openSim(NO_GRAVITY);
    sim.add_box("cart", { size: [0.1, 0.1, 0.1], kinematic: true, collide: false });
    sim.add_robot("tool", { mjcf: PLUNGER, parent: "cart", servos: { push: { kp: 1e4, kv: 200 } } });
    const times = sample(100, (s) => s);
    sim.follow("cart", { times, pos: times.map((t) => [0, 0, 10 * t * t]) });
    await sim.run(0.6);
    expectClose(sim.get("push.q"), -20 / 1e4, 2e-5);
    expectClose(sim.get("tool/rod.wrench"), [0, 0, 20, 0, 0, 0], 0.2);
    expectClose(sim.get("work") / sim.get("energy"), 1, 0.02);
    expect(sim.check().ok).toBe(true);
  });

  test("on a kinematic arm is flung outwards as cosh says", async () => {
    const sim = await boomWithTool({ kinematic: true }, { servos: LOOSE }, NO_GRAVITY);
    sim.set_targets({ pivot: 1 }, { kind: "velocity" });
    await sim.run(1);
    expectClose(1.2 + sim.get("push.q"), 1.2 * Math.cosh(1), 5e-3);
    expect(sim.check().ok).toBe(true);
  });

  test("on a free shape keeps their common centre of mass still", async () => {
    const sim = await openSim(NO_GRAVITY);
    sim.add_box("hull", { size: [0.1, 0.1, 0.1], mass: 3 });
    sim.add_robot("tool", { mjcf: PLUNGER, parent: "hull", pos: [0, 0, 0.1] });
    await sim.ready();
    await sim.run(0.6, { targets: { push: 0.2 } });
    expectClose(sim.get("hull.pos"), [0, 0, -0.05], 1e-4);
  });

  test("takes what its file ties to the world along", async () => {
    const mjcf = PLUNGER.replace("</mujoco>", '<equality><connect body1="rod" anchor="0 0 0"/></equality></mujoco>');
    const sim = await boomWithTool({}, { mjcf }, NO_GRAVITY);
    await sim.run(1, { targets: { pivot: { to: -1 } } });
    await sim.run(0.5);
    expectClose([sim.get("pivot.q"), sim.get("push.q")], [-1, 0], 1e-4);
  });

  test("is saved in a scene file, drawn, and stepped on threads", async () => {
    const sim = await boomWithTool({}, {}, { worlds: 2 });
    const copy = await openSim({ threads: 2 }, Scene.from_json(sim.to_json()));
    for (const each of [sim, copy]) await each.run(0.1, { targets: { pivot: 0.3 } });
    const keys = ["tool/tip.pos", "tool/rod.wrench", "tool/push.effort"];
    expect(copy.state(keys)).toEqual(sim.state(keys));
    expect((await sim.geometry()).shapes.map(({ body }) => body)).toEqual(["arm/lever", "tool/rod"]);
  });

  test("is refused where no mount could hold it", async () => {
    const floating = '<mujoco><worldbody><body><freejoint/><geom size="0.1"/></body></worldbody></mujoco>';
    expect((await refusal(() => boomWithTool({}, { mjcf: floating }), SceneError)).field).toBe("parent");
    expect((await refusal(() => boomWithTool({}, { kinematic: true }), SceneError)).field).toBe("kinematic");
    expect((await refusal(() => boomWithTool({}, { parent: "arm/flang" }), UnknownNameError)).fix).toContain(
      "arm/flange",
    );
  });
});

describe("a site", () => {
  test("reads as a body, but is no part of the default state", async () => {
    const sim = await boomWithTool({ pos: [0, 0, 1] }, {}, NO_GRAVITY);
    expect(sim.names().sites).toEqual(["arm/foot", "arm/flange", "tool/root", "tool/tip"]);
    expect(Object.keys(sim.state()).filter((key) => /flange|wrench|effort/.test(key))).toEqual([]);
    sim.set_targets({ pivot: 0.5 }, { kind: "velocity" });
    await sim.run(1);
    const [q, qd] = [sim.get("pivot.q"), sim.get("pivot.qd")];
    expectClose(sim.get("arm/flange.pos"), [Math.cos(q), 0, 1 - Math.sin(q)]);
    expectClose(sim.get("arm/flange.vel"), [-qd * Math.sin(q), 0, -qd * Math.cos(q)]);
    expectClose(sim.get("arm/flange.quat_wxyz"), [Math.cos(q / 2 + Math.PI / 4), 0, Math.sin(q / 2 + Math.PI / 4), 0]);
    expectClose(sim.get("arm/foot.pos"), [0, 0.2, 1]);
  });

  test.each(["arm/flange", "arm/foot", "tool/root"])(
    "%s holds a rod at an offset, and carries a shape",
    async (site) => {
      const sim = await boomWithTool({ pos: [0, 0, 1] }, {}, NO_GRAVITY);
      sim.add_sphere("mark", { radius: 0.005, parent: site, pos: [0, 0.05, 0], collide: false });
      sim.add_rod("cable", {
        ...usb().options,
        length: 0.1,
        pos: add(sim.get(`${site}.pos`), [0, 0.05, 0]),
        direction: [0, 1, 0],
      });
      sim.attach("hold", { rod: "cable", at: "start", to: site, offset: [0, 0.05, 0], joint: "weld" });
      await sim.run(0.5, { targets: { pivot: { to: 0.3 } } });
      expectClose(sim.get("mark.pos"), add(sim.get(`${site}.pos`), [0, 0.05, 0]), 1e-9);
      expectClose(sim.get("cable.points")[0], sim.get("mark.pos"), 1e-5);
    },
  );

  test("fixed to the world carries a robot, and a shape that others touch", async () => {
    const sim = await boomWithTool({}, { parent: "arm/foot", pos: [0, 0.3, 0] });
    sim.add_box("shelf", { size: [0.1, 0.1, 0.02], parent: "arm/foot" });
    sim.add_sphere("ball", { radius: 0.01, pos: [0, 0.2, 0.03] });
    await sim.run(0.3);
    expectClose(
      [sim.get("tool/tip.pos"), sim.get("ball.pos")],
      [
        [0, 0.5, 0.1],
        [0, 0.2, 0.02],
      ],
      2e-4,
    );
  });
});

describe("a keyframe", () => {
  const KEYED = lever(
    "",
    '<actuator><position joint="pivot" kp="1e4" kv="200"/></actuator><keyframe><key name="up" qpos="-1"/></keyframe>',
  );

  test("without controls is held, and is what a reset returns to", async () => {
    const sim = await openSim(NO_GRAVITY);
    sim.add_robot("arm", { mjcf: KEYED, q: "up" });
    await sim.run(0.2);
    expectClose(sim.get("pivot.q"), -1);
    await sim.run(0.2, { targets: { pivot: 0 } });
    sim.reset();
    expectClose(sim.get("pivot.q"), -1);
  });

  test("that is not there is named, and one that MuJoCo rejects does not stop the robot", async () => {
    const printed = warnings();
    const sim = await openSim();
    sim.add_robot("arm", { mjcf: KEYED.replace('qpos="-1"', 'qpos="1 2 3"') });
    await sim.ready();
    expect(printed.join()).toContain("<keyframe> is left out");
    sim.add_robot("other", { mjcf: KEYED, q: "upp" });
    expect((await refusal(() => sim.ready(), UnknownNameError)).fix).toContain('"up"');
  });
});

test("set_pose moves a robot with a free base, with its links", async () => {
  const sim = await openSim(NO_GRAVITY);
  const mjcf = PLUNGER.replace(
    '<body name="rod">',
    '<body name="hull"><freejoint/><geom size="0.01" pos="1 0 0"/>$&',
  ).replace("</body>", "$&$&");
  sim.add_robot("drone", { mjcf });
  await sim.ready();
  sim.set_pose("drone", { pos: [1, 2, 3], rpy: [0, Math.PI / 2, 0] });
  expectClose(sim.get("drone/tip.pos"), [1.1, 2, 3], 1e-9);
  await sim.run(0.1);
  expectClose(sim.get("drone/tip.pos"), [1.1, 2, 3], 1e-9);
});

test("inverse kinematics reaches whole poses with a mounted tool's site, alone and along a path", async () => {
  const sim = await openSim();
  sim.add_robot("arm", { model: "xarm7" });
  sim.add_robot("tool", { mjcf: PLUNGER, parent: "arm/link7", pos: [0.03, 0, 0], rpy: [0.4, 0, 0] });
  await sim.ready();
  const arm = sim.kinematics("arm");
  const poses = sample(8, (s) => arm.pose([s, -0.4, 0.5 - s, 1 + s, 0.7, 1 - s, 2 * s], "tool/tip"));
  const [positions, quats_wxyz] = [poses.map(({ pos }) => pos), poses.map(({ quat_wxyz }) => quat_wxyz)];
  const solutions = [
    ...poses.map((_, i) => solve_ik(arm, { link: "tool/tip", position: positions[i], quat_xyzw: poses[i].quat_xyzw })),
    ...solve_ik_path(arm, { link: "tool/tip", positions, quats_wxyz }),
  ];
  solutions.forEach(({ q }, i) => {
    const [reached, wanted] = [arm.pose(q, "tool/tip"), poses[i % poses.length]];
    const cosine = reached.quat_wxyz.reduce((sum, part, k) => sum + part * wanted.quat_wxyz[k], 0);
    expectClose(reached.pos, wanted.pos, 1e-3);
    expectClose(2 * Math.acos(Math.min(1, Math.abs(cosine))), 0, 3e-3);
  });
});

test("a newcomer's near misses are pointed to the right name", async () => {
  const sim = await boomWithTool({
    mjcf: BOOM.replace("</mujoco>", '<actuator><motor name="drive" joint="pivot"/></actuator>$&'),
  });
  const misses = [
    [() => sim.add_robot("more", { mjcf: PLUNGER, parent: "flange" }), '"arm/flange"'],
    [() => sim.add_robot("more", { mjcf: PLUNGER, parent: "arm.flange" }), '"arm/flange"'],
    [() => sim.get("arm/flange.wrench"), '"arm/lever.wrench"'],
    [() => sim.get("pivot.torque"), '"arm/pivot.load"'],
    [() => sim.set_targets({ drive: 1 }), "set_controls"],
    [() => sim.set_params("arm", { kv_scale: 2 }), '"kd_scale"'],
  ];
  for (const [call, fix] of misses) expect((await refusal(call, UnknownNameError)).fix).toContain(fix);
});
