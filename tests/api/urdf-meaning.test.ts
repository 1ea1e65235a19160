/** A URDF means what it means in ROS, and whatever is changed or left out is in the robot's reasons. */
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { BuildError } from "../../src/index.ts";
import { expectClose, openSim, refusal } from "../support/sims.ts";
import { cubeObj, folderWith, inertial, joint, link, mesh, topOf, urdf, warnings } from "./robots.ts";

async function load(text: string, options = {}) {
  const sim = await openSim({ gravity: [0, 0, 0] });
  sim.add_robot("r", { urdf: text, ...options });
  await sim.ready();
  return sim;
}

const reasonsOf = (sim): string => sim.routes().r.reasons.join("\n");
const limit = (lower: number, upper: number, effort = 10) =>
  `<limit lower="${lower}" upper="${upper}" effort="${effort}"/>`;
const shape = (role: string, solid: string, rest = "") => `<${role}><geometry>${solid}</geometry>${rest}</${role}>`;
/** The link `b` on the joint `j`. */
const hinged = ({ body = inertial(1), parts = limit(-1, 1), type = "revolute", rest = "" }) =>
  urdf(link("a"), link("b", body), joint("j", type, "a", "b", parts), rest);
const follower = (name: string, parts: string) => link(name, inertial(0.1)) + joint(name, "revolute", "a", name, parts);

describe("a mimic joint", () => {
  test("follows its leader past its own limits", async () => {
    const sim = await load(hinged({ rest: follower("k", `${limit(0, 1)}<mimic joint="j" multiplier="-1"/>`) }));
    await sim.run(0.5, { targets: { j: 0.6 } });
    expectClose([sim.get("j.q"), sim.get("k.q")], [0.6, -0.6], 1e-3);
    expect(reasonsOf(sim)).toMatch(/past its own limits: joint "k"/);
  });

  test("can follow another, with both multipliers and offsets", async () => {
    const rest =
      follower("k", `${limit(-9, 9)}<mimic joint="j" multiplier="2" offset="0.1"/>`) +
      follower("l", `${limit(-9, 9)}<mimic joint="k" multiplier="-0.5" offset="0.3"/>`);
    const sim = await load(hinged({ rest }));
    await sim.run(0.5, { targets: { j: 0.4 } });
    expectClose([sim.get("k.q"), sim.get("l.q")], [0.9, -0.15], 1e-3);
    expect(reasonsOf(sim)).not.toMatch(/past its own limits/);
  });
});

describe("an inertia", () => {
  const withTensor = (entries: string, axis: string) =>
    load(
      hinged({ body: `<inertial><mass value="1"/><inertia ${entries}/></inertial>`, parts: `<axis xyz="${axis}"/>` }),
    );
  const momentOf = (sim) => sim.kinematics("r").torques([0], [0], [1])[0];

  test("with products is kept: about the unit axis n it is n·I n", async () => {
    const sim = await withTensor('ixx="3" iyy="4" izz="5" ixy="0.5" ixz="-0.3" iyz="0.2"', "1 2 2");
    expectClose(momentOf(sim), (3 + 4 * 4 + 4 * 5 + 2 * (2 * 0.5 - 2 * 0.3 + 4 * 0.2)) / 9, 1e-9);
    expect(reasonsOf(sim)).not.toMatch(/inertia/);
  });

  test("that rounding has made impossible changes by no more than the rounding", async () => {
    const sim = await withTensor('ixx="0.0001" iyy="0.0833" izz="0.0835"', "1 0 0");
    expectClose(momentOf(sim), 1e-4, 2e-7);
    expect(reasonsOf(sim)).toMatch(/link "b".* 0.0001, 0.0833, 0.0835 become 0.0001001, 0.0834, 0.0835/);
  });

  test("with a negative moment keeps its largest", async () => {
    const sim = await withTensor('ixx="-1" iyy="1" izz="2"', "0 0 1");
    expectClose(momentOf(sim), 2, 1e-9);
    expect(reasonsOf(sim)).toMatch(/no body has the inertia of link "b"/);
  });
});

test("quat_xyzw turns an origin as rpy does", async () => {
  const sim = await load(hinged({ parts: '<origin quat_xyzw="0 0 3 4"/>', type: "fixed" }));
  expectClose(sim.get("r/b.quat_xyzw"), [0, 0, 0.6, 0.8]);
});

test("a file with nothing to remark on gets no remark", async () => {
  const warned = warnings();
  const sim = await load(hinged({ body: inertial(1) + shape("collision", '<box size="1 1 1"/>') }));
  expect([sim.routes().r.reasons.slice(1), warned]).toEqual([["servos are added to j"], []]);
});

test.each([
  [{ rest: '<gazebo reference="b"><mu1>2</mu1></gazebo>' }, /<gazebo> has no effect.*: "b"/],
  [{ rest: "<transmission/>" }, /<transmission> has no effect/],
  [{ rest: "<ros2_control/>" }, /<ros2_control> has no effect/],
  [{ rest: "<sensor/>" }, /<sensor> has no effect/],
  [{ rest: '<mujoco><option impratio="9"/></mujoco>' }, /<option> in <mujoco> has no effect/],
  [{ parts: '<calibration rising="0"/>' }, /<calibration> has no effect: joint "j"/],
  [{ parts: '<safety_controller k_velocity="1"/>' }, /<safety_controller> has no effect.*joint "j"/],
  [{ parts: '<limit lower="0" upper="1" velocity="2"/>' }, /velocity of <limit> is not enforced.*joint "j"/],
  [{ parts: '<limit upper="1" effort="5" command_effort="2"/>' }, /command_effort of <limit> is not URDF/],
  [{ parts: limit(0, 0) }, /equal or missing limits are taken as none.*joint "j"/],
  [{ parts: limit(0, 1, 0) }, /effort that is not positive.*joint "j"/],
  [{ parts: limit(1, 2) }, /starts at its nearest limit.*joint "j"/],
  [{ type: "planar" }, /<limit> has no effect on a planar or floating joint/],
  [{ body: "" }, /given 1 g: link "b"/],
  [{ body: inertial(-1) }, /negative <mass>.*link "b"/],
  [{ body: inertial(1, "0 0 0", 0) }, /no usable inertia for "b"/],
  [{ body: "<contact/>" }, /<contact> in <link> is not URDF/],
  [{ body: shape("collision", '<sphere radius="0"/>') }, /shape of no size is left out: link "b"/],
  [{ body: shape("visual", '<sphere radius="1"/>', '<material name="red"/>') }, /material "red" has no <color>/],
  [{ rest: '<material name="m"><color rgba="1 1 1 0.5"/></material>' }, /drawn opaque/],
  [{ rest: '<material name="m"><texture filename="a.png"/></material>' }, /<texture> is not drawn/],
])("what is changed or left out is in the reasons, and is not printed (%#)", async (file, reason) => {
  const warned = warnings();
  expect(reasonsOf(await load(hinged(file)))).toMatch(reason);
  expect(warned).toEqual([]);
});

test.each([
  [{ parts: '<origin xzy="0 0 1"/>' }, /xzy of <origin>.*did you mean "xyz".*joint "j"/],
  [{ parts: '<Origin xyz="0 0 1"/>' }, /<Origin> in <joint>.*did you mean "origin"/],
  [{ parts: "<origin/><origin/>" }, /a second <origin> in <joint> is ignored/],
  [{ body: '<origin xyz="0 0 1"/>' }, /<origin> in <link> is not URDF.*link "b"/],
  [{ body: "<colision/>" }, /did you mean "collision"/],
  [{ body: "<collision/>" }, /<collision> has no shape/],
])("a likely slip is printed too (%#)", async (file, slip) => {
  const warned = warnings();
  expect(reasonsOf(await load(hinged(file)))).toMatch(slip);
  expect(warned).toEqual([expect.stringMatching(slip)]);
});

test.each([
  [hinged({ parts: '<dynamics damping="-1"/>' }), /joint "j" has a negative damping/],
  [hinged({ parts: limit(1, 0) }), /lower limit above its upper/],
  [hinged({}).replace("<parent", "<parnet"), /joins the link "".*did you mean "parent"/],
])("what cannot be meant is refused (%#)", async (text, cause) => {
  expect((await refusal(() => load(text), BuildError)).message).toMatch(cause);
});

describe("a package:// path that is wrong", () => {
  const text = urdf(link("base", mesh("collision", "package://pkg/meshes/cube.obj")));
  const files = { "pkg/urdf/a.urdf": text, "pkg/assets/coarse/cube.obj": cubeObj(0.1) };

  test("is found, with a warning, if its package has one file of that name", async () => {
    const warned = warnings();
    expectClose(await topOf(await openSim(), { path: join(folderWith(files), "pkg/urdf/a.urdf") }), 0.05, 1e-4);
    expectClose(await topOf(await openSim(), { path: "pkg/urdf/a.urdf", files }), 0.05, 1e-4);
    expect(warned).toEqual(Array(2).fill(expect.stringMatching(/meshes\/cube.obj" as .*assets\/coarse\/cube.obj/)));
  });

  test("is refused if it has two", async () => {
    const path = join(folderWith({ ...files, "pkg/assets/fine/cube.obj": cubeObj(0.2) }), "pkg/urdf/a.urdf");
    const sim = await openSim();
    sim.add_robot("r", { path });
    expect((await refusal(() => sim.ready(), BuildError)).fix).toMatch(/coarse\/cube.obj and .*fine\/cube.obj/);
  });
});
