/** Whatever an MJCF file says of a cable is kept, given in the reasons, or refused with a fix that names add_rod. */
import { describe, expect, test } from "vitest";
import { CASES, composite, file, level } from "../../bench/mjcf-cables.mjs";
import { BuildError } from "../../src/index.ts";
import { findCables } from "../../src/solvers/mujoco/robot/cables/find.ts";
import { liftCables } from "../../src/solvers/mujoco/robot/cables/lift.ts";
import { Instance } from "../../src/solvers/mujoco/wasm/instance.ts";
import { loadMujoco } from "../../src/solvers/mujoco/wasm/module.ts";
import { parseXml, serialize } from "../../src/solvers/mujoco/xml.ts";
import { expectClose, openSim, refusal } from "../support/sims.ts";

const CABLE = composite(level(4, 0.2));
const POST =
  '<body name="post" pos="0.2 0 0"><joint name="rail" type="slide"/><geom size="0.01"/><site name="top"/></body>';
const changed = (from: string, to: string) => file(CABLE.replace(from, to));
const beside = (section: string, content: string) => file(CABLE + POST, `<${section}>${content}</${section}>`);

async function loaded(mjcf: string, robot = {}) {
  const sim = await openSim();
  sim.add_robot("file", { mjcf, ...robot });
  await sim.ready();
  return sim;
}

test("each cable is named by its prefix, also in an included file", async () => {
  const cable = (prefix: string, y: number) => composite(`${level(4, 0.2)} prefix="${prefix}" offset="0 ${y} 0"`);
  const files = { "more.xml": `<mujoco>${cable("data", 1)}</mujoco>` };
  const sim = await loaded(file(`${cable("power_", 0)}<include file="more.xml"/>${cable("", 2)}`), { files });
  expect(sim.names().rods).toEqual(["file_power", "file_data", "file_cable"]);
  expectClose(sim.get("file_data.points")[0], [0, 1, 0]);
});

test("a frame moves a composite, and the default classes do not reach it, as in MuJoCo", async () => {
  const defaults = `<default><geom density="3" friction="0.1"/><joint type="slide" stiffness="4"/>
    <default class="limb"><geom type="capsule" fromto="0 0 0 0 0 1"/></default></default>`;
  const world = `<body childclass="limb"><frame pos="0 0 1" euler="0 0 90">${CABLE}</frame></body>`;
  const [plain, framed] = [await loaded(file(CABLE)), await loaded(file(world, defaults))];
  expectClose(framed.get("file_cable.points").at(-1), [0, 0.2, 1]);
  for (const field of ["mass", "EI", "friction"]) {
    expectClose(framed.params("file_cable", field), plain.params("file_cable", field));
  }
});

test("a joint in a loop that the cable closes gets no servo, and one that only carries the cable does", async () => {
  expect((await loaded(CASES["pinned to a slider"])).routes().file.reasons.join()).not.toContain("servos");
  const arm = `<body name="arm"><joint name="turn"/><geom size="0.01"/>${CABLE}</body>`;
  const plug = '<body name="plug" pos="0.22 0 0"><freejoint/><geom size="0.01"/></body>';
  const sim = await loaded(file(arm + plug, '<equality><weld body1="B_last" body2="plug"/></equality>'));
  expect(sim.routes().file.reasons).toContain("servos are added to turn");
});

test.each([
  ["armature", changed("<joint", '<joint armature="0.01"')],
  ["frictionloss", changed("<joint", '<joint frictionloss="0.01"')],
  ["range", changed("<joint", '<joint range="0 30"')],
  ["solref, margin", changed("<geom", '<geom solref="0.01 1" margin="0.001"')],
  ["contype 2", changed("<geom", '<geom contype="2"')],
  ["condim 6", changed("<geom", '<geom condim="6"')],
  ['initial="fixed" means a ball joint', changed("none", "fixed")],
  ["first joint's damping", changed("none", "ball")],
  ["round rod of radius 0.002", CASES["a strip"]],
  ['<motor name="spin">', beside("actuator", '<motor name="spin" site="S_last" gear="0 0 0 1 0 0"/>')],
  ['<general name="spin">', beside("actuator", '<general name="spin" site="S_last" gear="0 0 0 1"/>')],
  ["<exclude>", beside("contact", '<exclude body1="B_last" body2="post"/>')],
  ['<framepos name="tip">', beside("sensor", '<framepos name="tip" objtype="site" objname="S_last"/>')],
  ['name="w"> is not active', beside("equality", '<weld name="w" body1="B_last" body2="post" active="false"/>')],
  ["0.01 m off its link's axis", beside("equality", '<connect body1="B_last" anchor="0.05 0.01 0"/>')],
])("a reason tells of %s", async (words, mjcf) => {
  expect((await loaded(mjcf)).routes().file_cable.reasons.join("\n")).toContain(words);
});

test("a reason tells of the robot's options that do not reach the cable", async () => {
  const sim = await loaded(file(CABLE + POST), { collide: false, gravity_compensation: true });
  expect(sim.routes().file_cable.reasons.join()).toMatch(/collide: false does not.*gravity_compensation does not/);
});

describe("the fix names add_rod", () => {
  test.each([
    ['type="grid"', changed('type="cable"', 'type="grid"')],
    ["takes no spacing", changed("curve", 'spacing="1" curve')],
    ["has no <pin>", changed("<geom", "<pin/><geom")],
    ["from 4 to 2001 whole points, got 3", file(composite(level(2, 1)))],
    ["got 2002", file(composite(level(2001, 1)))],
    ["its curve must be", changed('curve="s"', 'curve="tan(s)"')],
    ["size of its <composite>", changed('size="0.2"', 'size="0,2"')],
    ["link 0 has no length", changed('size="0.2"', 'size="0"')],
    ["a capsule, a cylinder or a box", changed("capsule", "sphere")],
    ['no setting "bent"', changed('key="bend"', 'key="bent"')],
    ["bend must be a modulus", file(composite(level(4, 1), { bend: -1 }))],
    ["<replicate>", file(`<replicate count="2" offset="0 1 0">${CABLE}</replicate>`)],
    ["settotalmass", file(CABLE, '<compiler settotalmass="1"/>')],
    ['<spatial name="t">', beside("tendon", '<spatial name="t"><site site="S_last"/><site site="top"/></spatial>')],
    ["<position>", beside("actuator", '<position joint="J_1"/>')],
    ["joins it to itself", beside("equality", '<connect body1="B_first" body2="B_last" anchor="0 0 0"/>')],
    ["would turn its link", beside("equality", '<weld body1="B_last" relpose="0 0 0 0 1 0 0"/>')],
  ])("%s", async (words, mjcf) => {
    const { message, fix } = await refusal(() => loaded(mjcf), BuildError);
    expect(message).toContain(words);
    expect(fix).toContain("add_rod");
  });
});

test("the sensors and keyframes that remain have nothing of the cable, and MuJoCo compiles them", async () => {
  const slider = (name: string) => `<body><joint name="${name}" type="slide"/><geom size="0.01"/></body>`;
  const root = parseXml(
    file(
      slider("before") + composite(level(3, 0.2, "free")) + slider("after"),
      `<actuator><motor name="spin" site="S_last" gear="0 0 0 1 0 0"/><motor joint="after"/></actuator>
      <sensor>
        <ballquat joint="J_1"/><force site="S_first"/><subtreecom body="B_1"/><actuatorfrc actuator="spin"/>
        <distance geom1="G0" geom2="G2"/><framepos objtype="body" objname="world" reftype="xbody" refname="B_last"/>
        <jointpos name="kept" joint="after"/>
      </sensor>
      <keyframe>
        <key qpos="0.25  0 0 0 1 0 0 0  1 0 0 0  1 0 0 0  0.5" qvel="1 ${"0 ".repeat(12)} 2" ctrl="3 4"/>
      </keyframe>`,
    ),
  );
  const [{ notes }] = await liftCables(root, findCables(root, false), {});
  expect(notes.join("\n")).toMatch(/<ballquat>, <force>, <subtreecom>, <actuatorfrc>, <distance>, <framepos> on it/);
  expect(notes.join("\n")).toContain("keyframes");
  const rest = new Instance(await loadMujoco(), serialize(root), {});
  const { nsensor, key_qpos, key_qvel, key_ctrl } = rest.m;
  const kept = [nsensor, [...key_qpos], [...key_qvel], [...key_ctrl]];
  rest.close();
  expect(kept).toEqual([1, [0.25, 0.5], [1, 2], [4]]);
});
