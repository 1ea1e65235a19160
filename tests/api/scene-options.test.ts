import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { AlloyError, materials, routes, Scene } from "../../src/index.ts";

const CABLE = { length: 0.4, radius: 0.003 };
const TETRAHEDRON = [
  [0, 0, 0],
  [1, 0, 0],
  [0, 1, 0],
  [0, 0, 1],
];

function furnished() {
  const scene = new Scene();
  scene.add_rod("cable", CABLE);
  scene.add_box("table", { size: [1, 1, 0.1], static: true });
  scene.add_robot("arm", { path: "arm.urdf" });
  scene.attach("pin", { rod: "cable", at: "start" });
  scene.randomize("cable", "mass", 0.01, 0.02);
  return scene;
}

/** The error of a call that must be refused and must change nothing. */
function refused(call) {
  const scene = furnished();
  const before = scene.to_json();
  try {
    call(scene);
  } catch (error) {
    expect(error).toBeInstanceOf(AlloyError);
    expect(scene.to_json()).toBe(before);
    return error;
  }
  return expect.unreachable("the call was accepted");
}

const rod = (options) => (scene) => scene.add_rod("rope", { ...CABLE, ...options });
const polyline = (points) => rod({ length: undefined, points });
const box = (options) => (scene) => scene.add_box("box", { size: [1, 1, 1], ...options });
const attach = (options) => (scene) => scene.attach("tie", { rod: "cable", at: "end", ...options });
const circular = [];
circular.push(circular, circular);

test("an error gives the object, the field, the value and the fix", () => {
  expect(String(refused(rod({ radius: -0.003 })))).toBe(
    'SceneError: rod "rope": radius must be above 0, got -0.003.\n  fix: give the radius in metres, for example 0.003.',
  );
});

test.each([
  ["radius", "radius is missing", rod({ radius: undefined })],
  ["radius", 'must be a finite number, got "3mm"', rod({ radius: "3mm" })],
  ["length", "got NaN", rod({ length: NaN })],
  ["EI", "got Infinity", rod({ EI: Infinity })],
  ["radius", "got null", rod({ radius: null })],
  ["length", "length or points is missing", rod({ length: undefined })],
  ["points", "length and points cannot both", rod({ points: TETRAHEDRON })],
  [
    "direction",
    "points and direction cannot both",
    rod({ length: undefined, points: TETRAHEDRON, direction: [1, 0, 0] }),
  ],
  ["direction", "not zero, got [0, 0, 0]", rod({ direction: [0, 0, 0] })],
  ["pos", "a list of 3, got [1, 2]", rod({ pos: [1, 2] })],
  ["pos", "pos[1] must be a finite number", rod({ pos: Float64Array.of(0, NaN, 0) })],
  ["pos", "holds itself", rod({ pos: circular })],
  ["points", "a list of at most", polyline({ 0: 0, length: 1e9 })],
  ["points", "at least 2", polyline([[0, 0, 0]])],
  [
    "points",
    "points[1] must be a list of 3",
    polyline([
      [0, 0, 0],
      [1, 0],
    ]),
  ],
  [
    "points",
    "points[2] repeats",
    polyline([
      [0, 0, 0],
      [1, 0, 0],
      [1, 0, 0],
    ]),
  ],
  [
    "points",
    "doubles back",
    polyline([
      [0, 0, 0],
      [1, 0, 0],
      [0, 0, 0],
    ]),
  ],
  ["rest", "rest[1] repeats", rod({ rest: [0, 0, 0, 0, 0, 0] })],
  ["rest", 'must be "built" or "straight", or a list', rod({ rest: "flat" })],
  ["segments", "at least 3, got 2", rod({ segments: 2 })],
  ["segments", "a whole number", rod({ segments: 7.5 })],
  ["segments", "at most 20000", rod({ segments: 1e9 })],
  ["segments", "segments[1] must be above 0", rod({ segments: [1, 0, 1] })],
  ["clamp", '"start", "end" or "both", got true', rod({ clamp: true })],
  ["tip.mass", "tip.mass is missing", rod({ tip: { radius: 0.01 } })],
  ["damping_ratio", "cannot both", rod({ damping_ratio: 1, bend_damping: 0, stretch_damping: 0 })],
  ["friction", "at least 0", rod({ friction: -0.1 })],
  ["name", "the name is taken", (scene) => scene.add_sphere("cable", { radius: 1 })],
  ["name", "the name is taken", (scene) => scene.add_ground("pin")],
  ["name", "reserved", (scene) => scene.add_rod("world", CABLE)],
  ["name", 'holds no "."', (scene) => scene.add_rod("a.b", CABLE)],
  ["name", 'holds no "."', (scene) => scene.add_rod("a/b", CABLE)],
  ["name", "must be text", (scene) => scene.add_rod(CABLE)],
  [undefined, "the options must be an object, got 0.4", (scene) => scene.add_rod("rope", 0.4)],
  ["half_extents", "cannot both", box({ half_extents: [1, 1, 1] })],
  ["size", "size[2] must be above 0", box({ size: [1, 1, 0] })],
  ["density", "mass and density", box({ mass: 1, density: 1 })],
  ["kinematic", "static and kinematic", box({ static: true, kinematic: true })],
  ["static", "parent and static", box({ static: true, parent: "table" })],
  ["rpy", "quat_wxyz and rpy", box({ quat_wxyz: [1, 0, 0, 0], rpy: [0, 0, 0] })],
  ["quat_xyzw", "not zero", box({ quat_xyzw: [0, 0, 0, 0] })],
  ["parent", "a robot's link", box({ parent: "arm" })],
  ["parent", "nothing can be fixed to a rod", box({ parent: "cable/3" })],
  ["height", "height is missing", (scene) => scene.add_capsule("pill", { radius: 1 })],
  ["faces", "only 4 vertices", (scene) => scene.add_mesh("part", { vertices: TETRAHEDRON, faces: [1, 2, 4] })],
  ["vertices", "one plane", (scene) => scene.add_mesh("part", { vertices: TETRAHEDRON.with(3, [1, 1, 0]) })],
  ["scale", "not zero", (scene) => scene.add_mesh("part", { path: "a.obj", scale: 0 })],
  ["path", "path, mjcf, urdf or model is missing", (scene) => scene.add_robot("hand", {})],
  ["urdf", "must be XML text", (scene) => scene.add_robot("hand", { urdf: "hand.urdf" })],
  ["servos.*.kp", "at least 0", (scene) => scene.add_robot("hand", { model: "xarm7", servos: { "*": { kp: -1 } } })],
  ["at", "at most 1, got 1.5", attach({ at: 1.5 })],
  ["rod", 'must name a rod, got box "table"', attach({ rod: "table" })],
  ["length", "is for a weld", attach({ length: 0.1 })],
  ["length", "at most the rod's 0.4 m", attach({ joint: "weld", length: 0.5 })],
  ["name", "the name is taken", (scene) => scene.add_material("abs", { density: 1 })],
  ["poisson", "at most 0.5", (scene) => scene.add_material("foam", { poisson: 0.6 })],
  ["plastic.yield_stress", "is missing", (scene) => scene.add_material("foam", { plastic: { model: "j2" } })],
  ["mu", "at least 0", (scene) => scene.set_friction("cable", "table", -1)],
  ["b", "only a rod can pair with itself", (scene) => scene.set_friction("table", "table", 1)],
  ["a", 'a part of rod "cable"', (scene) => scene.set_friction("cable/3", "table", 1)],
  ["hi", "must rise", (scene) => scene.randomize("cable", "x", 1, 0)],
  ["lo", "EI must be above 0", (scene) => scene.randomize("cable", "EI", 0, 1)],
  ["field", 'no field "EI"', (scene) => scene.randomize("table", "EI", 1, 2)],
  ["field", "mass is already randomized", (scene) => scene.randomize("cable", "density", 1, 2)],
  ["worlds", "at least 1", () => new Scene({ worlds: 0 })],
  ["worlds", "at most 262144", () => new Scene({ worlds: 1e9 })],
  ["worlds", "over the limit", () => rod({ segments: 1000 })(new Scene({ worlds: 100_000 }))],
  ["dt", "over the limit", () => new Scene({ dt: 1e6 })],
  ["physics_step", "must divide dt", () => new Scene({ physics_step: 0.003 })],
  ["physics_step", "must divide dt", () => new Scene({ physics_step: 1 })],
  ["gravity", "must be a list", () => new Scene({ gravity: -9.81 })],
])("bad %s: %s", (field, words, call) => {
  const error = refused(call);
  expect([error.field, error.message]).toEqual([field, expect.stringContaining(words)]);
});

test.each([
  ["radius", rod({ radius: undefined, raduis: 0.003 })],
  ["radius", rod({ diameter: 0.006 })],
  ["damping_ratio", rod({ dampingRatio: 1 })],
  ["EI", rod({ ei: 1 })],
  ["EI", rod({ bendStiffness: 1 })],
  ["segments", rod({ num_segments: 9 })],
  ["pos", rod({ position: [0, 0, 0] })],
  ["mass", rod({ tip: { mas: 1 } })],
  ["start", rod({ clamp: "Start" })],
  ["nylon_pa6", rod({ material: "nylon" })],
  ["aluminium_6061_t6", rod({ material: "aluminum_6061_t6" })],
  ["half_extents", box({ "half-extents": [1, 1, 1] })],
  ["static", box({ fixed: true })],
  ["table", attach({ to: "tabel" })],
  ["tip_mass", (scene) => scene.randomize("cable", "tipMass", 0, 1)],
  ["worlds", () => new Scene({ n_worlds: 2 })],
])("a slip for %s suggests it (%#)", (meant, call) => {
  expect(refused(call).fix).toBe(`did you mean "${meant}"?`);
});

test("a name that does not exist is an UnknownNameError that lists what does", () => {
  expect(refused(attach({ rod: "xyzzy" }))).toMatchObject({
    name: "UnknownNameError",
    fix: 'use "cable", "table" or "arm".',
  });
});

describe("inputs", () => {
  test("any ArrayLike works, flat or nested, and is copied", () => {
    const [plain, typed] = [new Scene(), new Scene()];
    plain.add_rod("rope", {
      radius: 0.5,
      pos: [1, 2, 3],
      points: [
        [0, 0, 0],
        [4, 0, 0],
      ],
      segments: [1, 2, 1],
    });
    const options = {
      radius: 0.5,
      pos: { 0: 1, 1: 2, 2: 3, length: 3 },
      points: Float32Array.of(0, 0, 0, 4, 0, 0),
      segments: [1, 2, 1],
    };
    typed.add_rod("rope", options);
    options.pos[0] = options.points[3] = options.segments[0] = typed.gravity[2] = 9;
    expect(typed.to_json()).toBe(plain.to_json());
  });

  test.each(["__proto__", "constructor", "toString", "0", "ein Seil 🪢"])("%s is a name like any other", (name) => {
    const scene = new Scene();
    expect(refused(rod({ material: name })).name).toBe("UnknownNameError");
    expect(refused(rod({ [name]: 1 })).field).toBe(name);
    scene.add_material(name, { like: "copper_c110" });
    expect(scene.add_rod(name, { ...CABLE, material: name })).toBe(name);
    const copy = Scene.from_json(scene.to_json());
    expect(copy.names()).toEqual([name]);
    expect(Object.entries(routes(copy, { route: "auto" }))).toMatchObject([[name, { route: "rod_vbd" }]]);
  });

  test("whatever stands in for an option, the call works or throws an AlloyError", () => {
    const calls = {
      add_rod: [
        CABLE,
        "radius length direction points pos material mass segments clamp route EI rest tip closed twist",
      ],
      add_mesh: [{ vertices: TETRAHEDRON }, "vertices faces scale path parent rpy quat_xyzw static"],
      add_robot: [{ model: "xarm7" }, "files packages servos q collide mjcf"],
      add_material: [{}, "like plastic youngs"],
      attach: [{ rod: "cable", at: 0 }, "rod at to offset length"],
    };
    const everything = {
      withBigInt: true,
      withTypedArray: true,
      withMap: true,
      withNullPrototype: true,
      withSparseArray: true,
    };
    const values = fc.oneof(
      fc.anything(everything),
      fc.double(),
      fc.array(fc.double(), { minLength: 3, maxLength: 6 }),
    );
    const slots = Object.entries(calls).flatMap(([method, [base, keys]]) =>
      keys.split(" ").map((key) => [method, base, key]),
    );
    const holds = ([method, base, key], value) => {
      const scene = furnished();
      try {
        scene[method]("new", { ...base, [key]: value });
      } catch (error) {
        return error instanceof AlloyError && error.fix.length > 0;
      }
      return Scene.from_json(scene.to_json()).to_json() === scene.to_json();
    };
    fc.assert(fc.property(fc.constantFrom(...slots), values, holds), { seed: 1, numRuns: 600 });
  });
});

test("materials() gives each figure a source, and a copy to each caller", () => {
  const cards = materials();
  expect(Object.keys(cards)).toHaveLength(21);
  expect(cards.cable_usb_composite.youngs).toMatchObject({ value: 7.7e6, estimate: true });
  expect(cards.steel_carbon.yield_stress).toMatchObject({ value: 235e6, estimate: false });
  for (const figure of Object.values(cards)
    .flatMap(Object.values)
    .filter((member) => typeof member === "object")) {
    expect(figure).toEqual({
      value: expect.any(Number),
      source: expect.stringMatching(/\w/),
      estimate: expect.any(Boolean),
    });
  }
  cards.abs.density.value = 0;
  expect(materials().abs.density.value).toBe(1040);
});
