/** Robot files load as people have them, and a bad one gets an error with the file and the cause. */
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { BuildError } from "../../src/index.ts";
import { dataPath, largest, law, NO_DATA } from "../support/index.ts";
import { expectClose, openSim, refusal } from "../support/sims.ts";
import { cubeCollada, cubeObj, cubeStl, cubeTextStl, folderWith, topOf, warnings } from "./robots.ts";
import { inertial, joint, lever, link, mesh, urdf } from "./robots.ts";

const block = (file: string, attributes = "") => urdf(link("base", mesh("collision", file, attributes)));
const expectBlock = async (robot) => expectClose(await topOf(await openSim(), robot), 0.05, 1e-4);
const Z_AXIS = '<axis xyz="0 0 1"/>';

law("U7 a URDF with spaces and capitals in its paths, and a missing or DAE visual mesh, loads", async (trial) => {
  const base = link(
    "Fixed base",
    mesh("collision", "package://My Arm/meshes/Fixed base.STL"),
    mesh("visual", "package://My Arm/meshes/skin.dae"),
  );
  const folder = folderWith({
    "My Arm/urdf/arm.urdf": urdf(
      base,
      link("tip", mesh("visual", "package://My Arm/meshes/gone.stl")),
      joint("j", "fixed", "Fixed base", "tip"),
    ),
    "My Arm/Meshes/fixed base.stl": cubeStl(0.1),
    "My Arm/Meshes/skin.dae": cubeCollada(1),
  });
  const [sim, warned] = [await trial.build(), warnings()];
  trial.near("top", await topOf(sim, { path: join(folder, "My Arm/urdf/arm.urdf") }), 0.05, {
    absolute: 1e-4,
    unit: "m",
  });
  expect(warned).toEqual([expect.stringMatching(/physics: "[^"]*gone\.stl" \(not found\)\.$/)]);
  expect(sim.names().bodies).toEqual(expect.arrayContaining(["arm/Fixed base", "arm/tip"]));
});

describe("a URDF's collision mesh is found", () => {
  test.each([
    ["beside it", "a/robot.urdf", "cube.obj", "a/cube.obj"],
    ["by a relative path with backslashes", "a/urdf/robot.urdf", "..\\meshes\\cube.obj", "a/meshes/cube.obj"],
    [
      "in its package under another name",
      "pkg-main/urdf/robot.urdf",
      "package://pkg/meshes/cube.obj",
      "pkg-main/meshes/cube.obj",
    ],
    ["in a sister package", "src/one/urdf/robot.urdf", "package://two/meshes/cube.obj", "src/two/meshes/cube.obj"],
    [
      "from another machine's file URL",
      "pkg/urdf/robot.urdf",
      "file:///home/ros/my%20pkg/meshes/cube.obj",
      "pkg/meshes/cube.obj",
    ],
    ["through $(find)", "pkg/urdf/robot.urdf", "file://$(find pkg)/meshes/cube.obj", "pkg/meshes/cube.obj"],
  ])("%s", async (_, path, reference, meshPath) => {
    await expectBlock({ path: join(folderWith({ [path]: block(reference), [meshPath]: cubeObj(0.1) }), path) });
  });

  test("through packages, which beats a folder nearby", async () => {
    const folder = folderWith({ "robot.urdf": block("package://pkg/cube.obj"), "pkg/cube.obj": cubeObj(0.02) });
    await expectBlock({
      path: join(folder, "robot.urdf"),
      packages: { pkg: folderWith({ "cube.obj": cubeObj(0.1) }) },
    });
  });

  test.each([
    ["cube.stl", cubeStl(0.1), ""],
    ["cube.stl", cubeTextStl(100), 'scale="0.001 -0.001 0.001"'],
    ["cube.dae", cubeCollada(0.1), ""],
  ])("in files, as %s (%#)", async (name, contents, scale) => {
    const files = { [`collision/${name}`]: contents, [`visual/${name}`]: "not this one" };
    await expectBlock({ urdf: block(`package://pkg/collision/${name}`, scale), files });
  });
});

test("mimic, continuous and fixed joints, and links without inertia", async () => {
  const sim = await openSim();
  const limit = '<limit lower="0.1" upper="1" effort="0"/>';
  sim.add_robot("arm", {
    urdf: urdf(
      ...["world", "wheel", "slider", "marker"].map((name) => link(name)),
      link("finger", inertial(0.1, "0 0 0", 0)),
      joint("spin", "continuous", "world", "wheel", Z_AXIS),
      joint("drive", "revolute", "wheel", "finger", Z_AXIS, limit),
      joint("follow", "prismatic", "wheel", "slider", Z_AXIS, '<mimic joint="drive" multiplier="-0.1" offset="0.2"/>'),
      joint("mark", "fixed", "slider", "marker", '<origin xyz="1 0 0"/>'),
      '<gazebo><sensor:camera name="undeclared prefix"/></gazebo><!-- ---- -->',
    ),
  });
  await sim.ready();
  expectClose([sim.get("drive.q"), sim.get("follow.q")], [0.1, 0.19]);
  expect(sim.names().actuators).toEqual(["arm/spin", "arm/drive"]);
  await sim.run(1, { targets: { spin: 2.5 * Math.PI, drive: 0.5 } });
  expectClose(sim.get("arm/marker.pos"), [0, 1, 0.15], 1e-3);
  sim.set_joints({ drive: 1 });
  expectClose(sim.get("follow.q"), 0.1);
  await sim.step();
  expectClose(sim.get("follow.q"), 0.1, 1e-3);
  expect(sim.check()).toEqual({ ok: true, problems: [] });
});

test("an inertia given in a turned frame is turned with it", async () => {
  const sim = await openSim();
  const turned = `<inertial><origin rpy="${Math.PI / 6} 0 0"/><mass value="1"/>
    <inertia ixx="3" iyy="2" izz="4" iyz="0.5" ixy="0" ixz="0"/></inertial>`;
  const text = urdf(link("base"), link("wheel", turned), joint("j", "continuous", "base", "wheel", Z_AXIS));
  sim.add_robot("arm", { urdf: text, servos: { j: { kp: 0, kv: 0 } } });
  sim.apply_wrench("arm/wheel", { torque: [0, 0, 1] });
  await sim.run(1);
  expectClose(1 / sim.get("j.qd"), 2 * 0.25 + 4 * 0.75 + Math.sqrt(3) / 4, 1e-6);
});

describe("an MJCF", () => {
  const FILES = {
    "scene.xml": '<mujoco><include file="parts/arm.xml"/><option integrator="RK4"/></mujoco>',
    "parts/arm.xml": `<mujoco><compiler meshdir="assets"/>
      <default><geom type="mesh"/><default class="visual"><geom contype="0" conaffinity="0"/></default></default>
      <asset><mesh file="cube.stl"/><mesh file="looks.obj"/><texture name="t" type="2d" file="gone.png"/>
        <material name="m" texture="t"/></asset>
      <worldbody><body><geom mesh="cube"/><geom class="visual" mesh="looks" material="m"/></body></worldbody></mujoco>`,
    "assets/cube.stl": cubeStl(0.1),
  };

  test("reads its includes and mesh folder, from disk or from files, and says what it did not get", async () => {
    const warned = warnings();
    const sim = await openSim();
    expectClose(await topOf(sim, { path: join(folderWith(FILES), "scene.xml") }), 0.05, 1e-4);
    expect(sim.routes().arm.reasons.join()).toMatch(/integrator="RK4".*discrete/);
    expect(warned).toEqual([expect.stringContaining("looks.obj")]);
    await expectBlock({ path: "scene.xml", files: { ...FILES, "assets/cube.stl": cubeTextStl(0.1) } });
  });

  test("attaches other models, and can float", async () => {
    const sim = await openSim();
    const mjcf = `<mujoco><asset><model name="part" file="part.xml"/></asset><worldbody><geom type="plane" size="1 1 1"/>
      <body name="trunk" pos="0 0 0.2"><freejoint/><geom type="box" size="1 1 0.1"/>
        <frame pos="0 0 0.5"><attach model="part" prefix="top_"/></frame></body></worldbody></mujoco>`;
    sim.add_robot("bot", { mjcf, files: { "part.xml": lever() }, pos: [1, 0, 1] });
    await sim.run(1);
    expectClose(sim.get("bot/top_lever.pos"), [1, 0, 1.6], 2e-3);
    expect((await sim.contacts({ world: 0 }))[0]).toMatchObject({ a: "bot", b: "bot/trunk" });
  });
});

const nested = (depth: number) =>
  `<mujoco><worldbody>${"<body>".repeat(depth)}${"</body>".repeat(depth)}</worldbody></mujoco>`;
const pair = (...parts: string[]) => urdf(link("a"), link("b"), ...parts);

test.each([
  [urdf('<xacro:include filename="arm.xacro"/>'), /included file "arm.xacro" cannot be found/],
  [urdf(link("${prefix}base")), /line 2.*"prefix" is not defined/],
  ["<robot>\n<link name='a'>\n</robot>", /not valid XML.*line \d/],
  ["", /not valid XML/],
  ["<sdf/>", /root element is <sdf>/],
  [block("package://pkg/gone.stl"), /collision mesh "package:\/\/pkg\/gone.stl" cannot be found/],
  [block("short.stl"), /short\.stl.*cut short/],
  [pair(joint("j", "fixed", "a", "c")), /joint "j" joins the link "c"/],
  [pair(), /no joint connects the links "a" and "b"/],
  [pair(joint("j", "fixed", "a", "b"), joint("k", "fixed", "b", "a")), /loop/],
  [pair(joint("j", "screw", "a", "b")), /joint "j" has the type "screw"/],
  [pair(joint("j", "revolute", "a", "b", '<origin xyz="0 0"/>')), /joint "j": xyz of <origin> must be 3 numbers/],
  [pair(joint("j", "revolute", "a", "b", '<mimic joint="k"/>')), /joint "j" mimics "k"/],
  [lever('stifness="1"'), /unrecognized attribute: 'stifness'/],
  [lever("", '<actuator><position joint="elbow"/></actuator>'), /elbow/],
  [lever("", '<include file="bad.xml"/>'), /"bad.xml" includes itself/],
  [lever("", '<include file="gone.xml"/>'), /included file "gone.xml" cannot be found/],
  [nested(400), /nested more than 128 deep/],
])("a bad file is refused with its name and the cause (%#)", async (text, cause) => {
  const path = join(folderWith({ "bad.xml": text, "short.stl": cubeStl(1).subarray(0, 100) }), "bad.xml");
  const sim = await openSim();
  sim.add_robot("arm", { path });
  const { message, field } = await refusal(() => sim.ready(), BuildError);
  expect([message, field]).toEqual([expect.stringContaining(path), "path"]);
  expect(message).toMatch(cause);
});

law("UFactory's xArm7 loads unedited, holds its pose, and closes its gripper", { skip: NO_DATA }, async (trial) => {
  const sim = await trial.build();
  sim.add_robot("arm", { path: dataPath("xarm_description", "xarm7.urdf") });
  await sim.run(2);
  const { joints, bodies } = sim.names();
  expect([joints.length, bodies.includes("arm/link_tcp")]).toEqual([13, true]);
  trial.below("droop", largest(joints.map((name) => Math.abs(sim.get(`${name}.q`)))), 0.002, "rad");
  await sim.run(1, { targets: { drive_joint: 0.85 } });
  for (const name of joints.slice(7))
    trial.near("gripper", sim.get(`${name}.q`), 0.85, { absolute: 0.005, unit: "rad" });
  expect(sim.health().worlds[0]).toMatchObject({ severity: "OK", seen_flags: [] });
});
