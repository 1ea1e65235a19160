/** A xacro file gives the robot that ROS's xacro would give, and one that cannot be expanded says where and why. */
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { BuildError } from "../../src/index.ts";
import { expectClose, openSim, refusal } from "../support/sims.ts";
import { cubeObj, folderWith, joint, lever, link, mesh, topOf, urdf, warnings } from "./robots.ts";

const property = (name: string, value: string, rest = "") =>
  `<xacro:property name="${name}" value="${value}" ${rest}/>`;
const macro = (name: string, params: string, ...body: string[]) =>
  `<xacro:macro name="${name}" params="${params}">${body.join("")}</xacro:macro>`;
const when = (value: string, body: string, kind = "if") => `<xacro:${kind} value="${value}">${body}</xacro:${kind}>`;

async function load(robot) {
  const sim = await openSim();
  sim.add_robot("r", robot);
  await sim.ready();
  return sim;
}

/** The name of the one link that these parts expand to. */
const nameFrom = async (parts: string[], options = {}) =>
  (await load({ urdf: urdf(...parts), ...options })).names().bodies[0].slice("r/".length);

/** An arm in the manner of the makers' packages: its figures are in YAML, and its macros pass properties up and down. */
const PACKAGE = {
  "two_link/urdf/arm.urdf.xacro": urdf(
    '<xacro:arg name="size" default="small"/><xacro:arg name="prefix" default=""/><xacro:arg name="tool" default="False"/>',
    '<xacro:include filename="$(find two_link)/urdf/parts/arm.xacro"/>',
    link("world"),
    `<xacro:arm prefix="$(arg prefix)" table="$(find two_link)/config/$(arg size).yaml"><origin xyz="0 0 1"/></xacro:arm>`,
    when("$(arg tool)", link("tool") + joint("flange", "fixed", "$(arg prefix)fore", "tool")),
  ),
  "two_link/urdf/parts/arm.xacro": urdf(
    '<xacro:include filename="inertia.xacro" ns="solids"/>',
    macro("read", "table:=^", property("figures", "${xacro.load_yaml(table)}", 'scope="parent"')),
    macro(
      "limb",
      "name parent prefix:=^ *place",
      property("own", "${figures['limbs'][name]}"),
      link("${prefix}${name}", '<xacro:solids.bar mass="${own.mass}" length="${own.length}"/>'),
      joint(
        "${prefix}${name}_joint",
        "revolute",
        "${parent}",
        "${prefix + name}",
        '<xacro:insert_block name="place"/><axis xyz="0 0 1"/><limit lower="${-figures.reach}" upper="${figures.reach}"/>',
      ),
    ),
    macro(
      "arm",
      "prefix table *origin",
      '<xacro:read/><xacro:limb name="upper" parent="world"><xacro:insert_block name="origin"/></xacro:limb>',
      '<xacro:limb name="fore" parent="${prefix}upper"><origin xyz="${figures.limbs.upper.length} 0 0"/></xacro:limb>',
    ),
  ),
  "two_link/urdf/parts/inertia.xacro": urdf(
    macro(
      "bar",
      "mass length",
      property("across", "${1./12 * mass * length**2}"),
      '<inertial><origin xyz="${length / 2} 0 0"/><mass value="${mass}"/>',
      '<inertia ixx="1e-4" iyy="${across}" izz="${across}"/></inertial>',
    ),
  ),
  "two_link/config/small.yaml":
    "reach: !degrees 90\nlimbs:\n  upper: &limb { mass: 2, length: 0.3 }\n  fore: { <<: *limb, mass: 1 }\n",
  "two_link/config/large.yaml":
    "reach: 3\nlimbs:\n  upper: { mass: 5, length: !millimeters 800 }\n  fore: { mass: 3, length: 0.5 }\n",
};
const MAIN = "two_link/urdf/arm.urdf.xacro";

describe("a package with includes, macros and YAML", () => {
  test("gives the arm of its default arguments, from disk and from files", async () => {
    for (const robot of [{ path: join(folderWith(PACKAGE), MAIN) }, { path: MAIN, files: PACKAGE }]) {
      const sim = await load(robot);
      expect(sim.names().bodies).toEqual(["r/upper", "r/fore"]);
      expectClose(sim.get("r/fore.pos"), [0.3, 0, 1]);
      // About the shoulder: m l² / 3 for the upper arm, and m (l² / 12 + (3 l / 2)²) for the forearm.
      const inertia = (2 * 0.3 ** 2) / 3 + 0.3 ** 2 / 12 + 0.45 ** 2;
      expectClose(sim.kinematics("r").torques([0, 0], [0, 0], [1, 0])[0], inertia, 1e-9);
      await sim.run(0.5, { targets: { upper_joint: { to: 1.7 } } });
      await sim.run(0.2);
      expectClose(sim.get("upper_joint.q"), Math.PI / 2, 0.01);
    }
  });

  test("gives another for other args", async () => {
    const sim = await load({ path: MAIN, files: PACKAGE, args: { size: "large", prefix: "left_", tool: true } });
    expect(sim.names().bodies).toEqual(["r/left_upper", "r/left_fore", "r/tool"]);
    expectClose(sim.get("r/tool.pos"), [0.8, 0, 1]);
  });

  test("is drawn with the same args", async () => {
    const ball = link("a", '<visual><geometry><sphere radius="$(arg radius)"/></geometry></visual>');
    const { shapes } = await (await load({ urdf: urdf(ball), args: { radius: 0.25 } })).geometry();
    expect(shapes).toMatchObject([{ half_extents: [0.25, 0.25, 0.25] }]);
  });

  test("finds a mesh through $(find) and an expression", async () => {
    const text = urdf(property("part", "cube"), link("a", mesh("collision", "file://$(find pkg)/meshes/${part}.obj")));
    const folder = folderWith({ "pkg/urdf/a.xacro": text, "pkg/meshes/cube.obj": cubeObj(0.1) });
    expectClose(await topOf(await openSim(), { path: join(folder, "pkg/urdf/a.xacro") }), 0.05, 1e-4);
  });
});

// Each value is what Python's str() gives.
test.each([
  ["1 + 2 * 3", "7"],
  ["4 / 2", "2.0"],
  ["[7 // 2, -7 % 3, 2 ** -1, -2 ** 2]", "[3, 2, 0.5, -4]"],
  ["x ** 2", "9"],
  ["'é€' + str(2.0) + str(2)", "é€2.02"],
  ["[round(2.5), round(degrees(pi / 3), 3), int('4'), float(1)]", "[2, 60.0, 4, 1.0]"],
  ["'a' if x > 0 else 'b'", "b"],
  ["[0 > x > -5, x == -3.0, not x, x and 'y', '' or None]", "[True, True, False, 'y', None]"],
  ["'y' in 'xyz' and 3 not in [1, 2]", "True"],
  ["'1 2 3'.split(' ')[-1] + 'abc'[1:].upper()", "3BC"],
  ["'_'.join([str(i * i) for i in range(4) if i])", "1_4_9"],
  ["dict(a=1).get('b', max(2, math.floor(3.7)))", "3"],
])("${%s} is %s", async (expression, value) => {
  expect(await nameFrom([property("x", "-3"), link(`\${${expression}}`)])).toBe(value);
});

test.each([
  ["a property is computed at its first use", [property("a", "${b}"), property("b", "2"), link("${a}")], "2"],
  ["a default yields to an earlier value", [property("a", "1"), '<xacro:property name="a" default="2"/>', link("${a}")], "1"],
  ["a macro's property is its own", [property("a", "1"), macro("m", "", property("a", "2")), "<xacro:m/>", link("${a}")], "1"],
  ["unless it is global", [macro("m", "", property("a", "2", 'scope="global"')), "<xacro:m/>", link("${a}")], "2"],
  ["parameters have defaults", [macro("m", "a:='x y' b:=^|${1+1}", link("${a}${b}")), "<xacro:m/>"], "x y2"],
  ["** takes what an element holds", [macro("m", "**all", '<xacro:insert_block name="all"/>'), `<xacro:m><any>${link("a")}</any></xacro:m>`], "a"],
  ["a property can be a block", [`<xacro:property name="b">${link("a")}</xacro:property><xacro:insert_block name="b"/>`], "a"],
  ["a macro can call itself", [macro("m", "n", when("${n}", '<xacro:m n="${n - 1}"/>'), when("${n}", link("at${n}"), "unless")), '<xacro:m n="9"/>'], "at0"],
  ["names can be computed", [macro("m", "", `<xacro:element xacro:name="\${'link'}"><xacro:attribute name="name" value="a"/></xacro:element>`), `<xacro:call macro="\${'m'}"/>`], "a"],
  ["old files leave out the prefix", ['<property name="a" value="1"/><macro name="m" params="b"><link name="${a + b}"/></macro><m b="2"/>'], "3"],
  ["$$ is a dollar", [property("a", "1"), link("$${a}")], "${a}"],
  ["an optional include may be missing", ['<xacro:include filename="gone.xacro" optional="true"/>', link("a")], "a"],
  ["$(eval) sees the arguments", ['<xacro:arg name="n" default="2"/>', link("$(eval n * 3)")], "6"],
])("%s", async (_, parts, name) => expect(await nameFrom(parts)).toBe(name)); // prettier-ignore

test.each(["\n", "\r\n", "\r"])("YAML's lines may end in %j", async (end) => {
  const files = { "a.yaml": ["base:", "  # in metres", "  height: 2", ""].join(end) };
  expect(await nameFrom([link("${load_yaml('a.yaml').base.height}")], { files })).toBe("2");
});

test("an argument's text stays text", async () => {
  const text = '"<&${1 + 1}';
  expect(await nameFrom([property("a", "$(arg name)"), link("${a}")], { args: { name: text } })).toBe(text);
});

test("the file's own warning is printed, and so is its use of the environment", async () => {
  vi.stubEnv("ARM_SIDE", "left");
  onTestFinished(() => void vi.unstubAllEnvs());
  const warned = warnings();
  const parts = ["${xacro.warning('no', 'tool')}", link("$(env ARM_SIDE)_$(optenv ARM_UNSET arm)")];
  expect(await nameFrom(parts)).toBe("left_arm");
  expect(warned).toEqual([expect.stringMatching(/says: no tool/), expect.stringMatching(/variable ARM_SIDE/)]);
});

async function expectRefused(robot, cause: RegExp) {
  const { message, fix } = await refusal(() => load(robot), BuildError);
  expect(`${message} ${fix}`).toMatch(cause);
  expect(message.length).toBeLessThan(1000);
}

test.each([
  [{ urdf: urdf(link("a")) }, /only a xacro file has arguments/],
  [{ mjcf: lever() }, /only a xacro file has arguments/],
  [{ model: "xarm7" }, /only a xacro file has arguments/],
  [{ path: MAIN, files: PACKAGE }, /"prefx", but the file has no such argument.*did you mean "prefix"/],
])("args that the file does not take are refused (%#)", (robot, cause) =>
  expectRefused({ ...robot, args: { prefx: "a" } }, cause),
);

const FILES = {
  "self.xacro": urdf('<xacro:include filename="self.xacro"/>'),
  "wrong.xacro": urdf("\n", link("${1 / 0}")),
  "cut.yaml": "a: [1,",
};

test.each([
  [[property("length", "1"), link("${lenght}")], /<link> on line 3.*"lenght" is not defined.*did you mean "length"/],
  [['<xacro:include filename="wrong.xacro"/>'], /line 4 of wrong.xacro.*divides by zero/],
  [[link("$(arg side)")], /argument "side" has no value.*args/],
  [[macro("m", "mass:=1"), '<xacro:m mas="2"/>'], /no parameter "mas".*did you mean "mass"/],
  [[macro("m", "mass"), "<xacro:m/>"], /parameter "mass" has no value/],
  [[macro("m", "*origin"), "<xacro:m/>"], /takes 1 blocks, got 0/],
  [[macro("wheel", ""), "<xacro:weel/>"], /no macro "weel".*did you mean "wheel"/],
  [[macro("wheel", "")], /defines macros such as "wheel", but makes no links/],
  [[when("yes", "")], /neither true nor false/],
  [[property("a", "${a}"), link("${a}")], /"a" is defined by itself/],
  [[link("${1 +}")], /not valid Python/],
  [[link("${a")], /never closed/],
  [[link("${load_yaml('cut.yaml')}")], /"cut.yaml" is not valid YAML/],
  [[link("${'%d' % 1}")], /with % is not supported.*xacro robot.urdf.xacro/],
  // An expression reaches nothing of JavaScript's.
  [[link("${globalThis}")], /"globalThis" is not defined/],
  [[link("${''.constructor}")], /attribute "constructor" is not supported/],
  [[link("${sin.constructor('return 1')()}")], /attribute "constructor" is not supported/],
  [[link("${dict()['__proto__']}")], /no entry '__proto__'/],
  // The limits.
  [[macro("m", "", "<xacro:m/>"), "<xacro:m/>"], /more than 256 deep/],
  [[macro("m", "", "<a><xacro:m/></a>"), "<xacro:m/>"], /nested more than 128 deep/],
  [['<xacro:include filename="self.xacro"/>'], /over 256 includes/],
  [[link("${'a' * 10 ** 9}")], /longer than 100000/],
  [[link("${['a' * 99999 for i in range(2000)]}")], /over 1000000 steps/],
  [[link("${1 + [0] * 9999}")], /is not a number/],
])("a file that cannot be expanded is refused with the cause (%#)", (parts, cause) =>
  expectRefused({ urdf: urdf(...parts), files: FILES }, cause),
);
