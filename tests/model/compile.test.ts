import { expect, test } from "vitest";
import { Scene, specOf } from "../../src/api/scene/scene.ts";
import { compileModel } from "../../src/model/compile.ts";
import { expectClose } from "./scenes.ts";

const QUARTER = Math.PI / 2;
const modelOf = (scene, assets?) => compileModel(specOf(scene), assets);

test.each([
  [{}, 8],
  [{ dt: 1 / 60 }, 16],
  [{ dt: 1 / 600 }, 1],
  [{ dt: 1 / 300 }, 2],
  [{ dt: 1e-4 }, 1],
  [{ dt: 1 / 60, physics_step: 1 / 480 }, 8],
  [{ dt: 0.03, physics_step: 0.01 }, 3],
])("%o takes %i physics steps a period", (options, substeps) => {
  expect(modelOf(new Scene(options)).substeps).toBe(substeps);
});

test("a shape's mass is its density times its volume", () => {
  const scene = new Scene();
  scene.add_box("cube", { size: [0.3, 0.3, 0.3], density: 1000 });
  scene.add_box("abs", { half_extents: [0.5, 1, 1.5] });
  scene.add_sphere("ball", { radius: 3, density: 1 });
  scene.add_cylinder("drum", { radius: 2, height: 5, density: 1 });
  scene.add_capsule("pill", { radius: 3, height: 2, density: 1 });
  scene.add_sphere("weighed", { radius: 1, mass: 0.2 });
  const masses = modelOf(scene).shapes.map(({ mass }) => mass);
  expectClose(masses, [27, 6240, 36 * Math.PI, 20 * Math.PI, 54 * Math.PI, 0.2], 9);
});

test("the three ways to give an orientation agree, and are normalised", () => {
  const scene = new Scene();
  scene.add_sphere("a", { radius: 1, rpy: [0, 0, QUARTER] });
  scene.add_sphere("b", { radius: 1, quat_xyzw: [0, 0, 3, 3] });
  scene.add_sphere("c", { radius: 1, quat_wxyz: [1, 0, 0, 1] });
  for (const { quat } of modelOf(scene).bodies) expectClose(quat, [0, 0, Math.SQRT1_2, Math.SQRT1_2]);
});

test("a child's pose is in its parent's frame, and its carrier is the root", () => {
  const scene = new Scene();
  scene.add_ground("floor", { z: -1 });
  scene.add_sphere("root", { radius: 1, pos: [1, 0, 0], rpy: [0, 0, QUARTER], kinematic: true });
  scene.add_sphere("child", { radius: 1, parent: "root", pos: [1, 0, 0], rpy: [0, 0, QUARTER] });
  scene.add_sphere("leaf", { radius: 1, parent: "child", pos: [2, 0, 0] });
  const { bodies } = modelOf(scene);
  expect(bodies.map(({ kind, carrier }) => [kind, carrier])).toEqual([
    ["static", 0],
    ["kinematic", 1],
    ["child", 1],
    ["child", 1],
  ]);
  expectClose([...bodies[0].pos, ...bodies[3].pos, ...bodies[3].localPos], [0, 0, -1, -1, 1, 0, 1, 2, 0]);
});

function armScene(link) {
  const scene = new Scene();
  scene.add_rod("cable", { length: 1, radius: 0.003 });
  scene.add_robot("arm", { path: "arm.xml", pos: [0, 0, 1] });
  scene.add_sphere("knob", { radius: 0.01, parent: "arm/hand", pos: [0.5, 0, 0] });
  scene.attach("grip", { rod: "cable", at: "end", to: link });
  scene.attach("pin", { rod: "cable", at: 0.25, active: false });
  return scene;
}

const ARM = {
  links: [
    { name: "upper", parent: -1, pos: [0, 0, 0], quat: [0, 0, 0, 1] },
    { name: "hand", parent: 0, pos: [1, 0, 0], quat: [0, 0, 0, 1] },
  ],
  joints: [{ name: "yaw", link: 0, kind: "hinge", axis: [0, 0, 1], pos: [0, 0, 0], reference: 0, start: QUARTER }],
  sites: [],
  sensors: [],
  actuators: ["yaw"],
  notes: [],
};
const ASSETS = { robots: new Map([["arm", ARM]]), meshes: new Map() };

test("links start at their joints' start values, and carry children and attachments", () => {
  const model = modelOf(armScene("arm/hand"), ASSETS);
  expect(model.bodies.map(({ name }) => name)).toEqual(["arm/upper", "arm/hand", "knob"]);
  expectClose(model.bodies[2].pos, [0, 1.5, 1]);
  expect(model.joints).toEqual(["arm/yaw"]);
  expect(model.attachments).toMatchObject([
    { rod: 0, at: 1, body: 1, joint: "pivot", active: true },
    { at: 0.25, body: -1, active: false },
  ]);
  expect(structuredClone(model)).toEqual(model);
});

test("a misspelt link passes in a draft, and is refused once the robot is known", () => {
  const scene = armScene("arm/hnad");
  expect(modelOf(scene).rods).toHaveLength(1);
  const refusal = { name: "UnknownNameError", field: "to", fix: 'did you mean "arm/hand"?' };
  expect(() => modelOf(scene, ASSETS)).toThrow(expect.objectContaining(refusal));
});

test("a material takes what it leaves out from `like`", () => {
  const scene = new Scene();
  scene.add_material("hard", { like: "copper_c110", plastic: { yield_stress: 3e8 } });
  scene.add_material("spring", { like: "hard", plastic: false, restitution: 0 });
  scene.add_material("cord", { like: "cotton_cord", youngs: (2 * 6111) / (Math.PI * 0.005 ** 2) });
  for (const material of ["copper_c110", "hard", "spring", "cord"])
    scene.add_rod(material, { length: 1, radius: 0.005, material });
  const [copper, hard, spring, cord] = modelOf(scene).rods;
  expect(copper.plastic.yieldStrain[0] * 115e9).toBeCloseTo(69e6, 0);
  expect(copper.plastic.hardening[0] * 115e9).toBeCloseTo(603e6, 0);
  expect(copper.plastic.shear[0]).toBeCloseTo(3 / (2 * 1.34), 12);
  expect(hard.plastic.yieldStrain[0] * 115e9).toBeCloseTo(3e8, 0);
  expect(hard.plastic.hardening[0]).toBe(0);
  expect([spring.plastic, spring.restitution, spring.EA[0]]).toEqual([undefined, 0, copper.EA[0]]);
  expect(cord.EIx[0]).toBeCloseTo(2 * 6.11e-5, 12);
});
