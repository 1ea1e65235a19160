/** Concave meshes and hollow shapes, against geometry and statics. The laws M1 to M4 have rods on triangles. */
import { expect, test, vi } from "vitest";
import { Scene } from "../../src/index.ts";
import { carelessly } from "../../src/laws/rigs/meshes.ts";
import { gridMesh } from "../../src/math/grid-mesh.ts";
import { guidewire, push_wire, read_wire } from "../../src/scenes/index.ts";
import { G, usb } from "../support/index.ts";
import { expectClose, openSim } from "../support/sims.ts";

const { options: CABLE, radius } = usb();
const gutter = gridMesh(3, 2, (u, v) => [0.4 * u - 0.2, 0.04 * v - 0.02, Math.abs(0.04 * v - 0.02)]);
const ring = gridMesh(48, 24, (u, v) => {
  const out = 0.03 + 0.01 * Math.cos(2 * Math.PI * v);
  return [out * Math.cos(2 * Math.PI * u), out * Math.sin(2 * Math.PI * u), 0.01 * Math.sin(2 * Math.PI * v)];
});
const height = (sim, name) => sim.get(`${name}.pos`)[2];

test.each([undefined, "chain"])("a cable and a ball lie r √2 up in an open gutter: route %s", async (route) => {
  const sim = await openSim();
  sim.add_mesh("gutter", { ...carelessly(gutter), collision: "mesh", static: true });
  sim.add_rod("cable", { ...CABLE, length: 0.1, segments: 6, pos: [-0.15, 0, 0.008], route });
  sim.add_sphere("ball", { radius: 0.005, pos: [0.1, 0, 0.01] });
  await sim.run(0.4);
  expectClose(height(sim, "cable/3"), radius * Math.SQRT2, 1e-4);
  expectClose(height(sim, "ball"), 0.005 * Math.SQRT2, 1e-4);
  expect(sim.routes().gutter.reasons.join()).toMatch(/open/);
});

test.each([
  ["a torus", (sim, at) => sim.add_torus("ring", { radius: 0.03, thickness: 0.02, ...at })],
  ["a careless mesh", (sim, at) => sim.add_mesh("ring", { ...carelessly(ring), collision: "mesh", ...at })],
])("a free ring hangs on a taut cord, with the weight of its volume: %s", async (_, addRing) => {
  const sim = await openSim();
  addRing(sim, { density: 500, rpy: [0, Math.PI / 2, 0], pos: [0, 0, -0.0165] });
  sim.add_rod("cord", { material: "steel_carbon", radius, length: 0.1, pos: [-0.05, 0, 0], clamp: "both" });
  await sim.run(0.5);
  expectClose(height(sim, "ring"), radius - 0.02, 2e-4);
  const borne = (await sim.contacts()).reduce((sum, { force }) => sum + Math.abs(force[2]), 0);
  expectClose(borne / (G * 500 * 2 * Math.PI ** 2 * 0.03 * 0.01 ** 2), 1, 0.03);
});

test("a gutter that a kinematic body carries lifts the cable in it", async () => {
  const sim = await openSim();
  sim.add_sphere("hand", { radius: 0.01, pos: [0, 0, -0.1], kinematic: true });
  sim.add_mesh("gutter", { ...gutter, collision: "sdf", parent: "hand", pos: [0, 0, 0.1] });
  sim.add_rod("cable", { ...CABLE, length: 0.1, pos: [-0.05, 0, 0.005] });
  sim.drive("hand", { velocity: [0, 0, 0.1] });
  await sim.run(0.5);
  expectClose(height(sim, "cable/3") - height(sim, "gutter"), radius * Math.SQRT2, 1e-4);
});

test.each([
  ["block_with_hole", { size: [0.03, 0.03, 0.03], hole: [0.0105, 0.0105], depth: 0.026 }, "box"],
  ["open_box", { inner: [0.0105, 0.0105, 0.026] }, "box"],
  ["open_cylinder", { inner_radius: 0.00525, depth: 0.026 }, "cylinder"],
])(
  "a plug with 0.25 mm of clearance falls to the floor of %s, and one as much too wide does not",
  async (kind, size, plug) => {
    const depthOf = async (width) => {
      const sim = await openSim();
      sim[`add_${kind}`]("socket", size);
      const shape = plug === "box" ? { size: [width, width, 0.02] } : { radius: width / 2, height: 0.02 };
      sim[`add_${plug}`]("plug", { ...shape, pos: [1e-4, 0, 0.041] });
      await sim.run(0.25);
      return height(sim, "plug") - 0.01;
    };
    expectClose(await depthOf(0.01), 0.004, 1e-4);
    expectClose(await depthOf(0.011), 0.03, 3e-4);
  },
);

test("a rod gets the segments that a tube's bend needs, and says so", async () => {
  const scene = await openSim();
  scene.add_rod("wire", { material: "steel_carbon", radius: 0.0004, length: 0.2 });
  const points = [0, 0.5, 1].map((angle) => [0.02 * Math.sin(angle), 0.02 * Math.cos(angle), 1]);
  scene.add_tube("bend", { points, inner_radius: 0.001, static: true });
  expect(scene.routes().wire.reasons.join()).toMatch(/10[12] segments, to pass the bend of radius 20 mm in bend/);
});

test("a block slides down two cables by Coulomb's law, whatever joints it crosses", async () => {
  const sim = await openSim({ gravity: [G / 2, 0, -G] });
  for (const [name, y] of Object.entries({ left: 0.005, right: -0.005 }))
    sim.add_rod(name, {
      length: 0.4,
      pos: [0, y, 0],
      radius: 0.002,
      EI: 1,
      EA: 1e5,
      clamp: "both",
      segments: 40,
      friction: 0.4,
    });
  sim.add_box("block", { size: [0.02, 0.02, 0.004], pos: [0.1, 0, 0.004], mass: 0.01, friction: 0.4 });
  await sim.run(0.5);
  expectClose(sim.get("block.vel")[0] / (0.1 * G * 0.5), 1, 0.02);
});

test("a thick cable lies in a thin-walled tube, and another on it", async () => {
  const sim = await openSim();
  sim.add_tube("pipe", {
    points: [
      [-0.2, 0, 0],
      [0.2, 0, 0],
    ],
    inner_radius: 0.02,
    wall: 0.001,
    static: true,
  });
  sim.add_rod("inside", { radius: 0.01, length: 0.1, pos: [0, 0, -0.009] });
  sim.add_rod("across", { radius: 0.01, length: 0.1, pos: [0.1, -0.05, 0.032], direction: [0, 1, 0] });
  await sim.run(0.1);
  expectClose([height(sim, "inside/5"), height(sim, "across/5")], [-0.01, 0.031], 4e-4);
});

test("a hull warns only of a hollow that a rod could enter, and a mesh in millimetres says so", async () => {
  const slot = [
    [-10, 0],
    [10, 0],
    [10, 15],
    [2, 15],
    [2, 10],
    [-2, 10],
    [-2, 15],
    [-10, 15],
    [-10, 0],
  ];
  const bar = gridMesh(8, 1, (u, v) => [slot[8 * u][0], 50 * v, slot[8 * u][1]]);
  const warningsOf = async (rodRadius, options) => {
    const warn = vi.spyOn(console, "warn").mockImplementation(() => undefined);
    const sim = await openSim();
    sim.add_mesh("clip", { ...bar, static: true, ...options });
    sim.add_rod("cable", { radius: rodRadius, length: 0.1, pos: [0, 0, -1] });
    await sim.ready();
    const said = warn.mock.calls.join();
    warn.mockRestore();
    return said;
  };
  expect(await warningsOf(0.001, { scale: 0.001 })).toMatch(/convex hull/);
  expect(await warningsOf(0.001, { scale: 0.001, collision: "convex" })).toBe("");
  expect(await warningsOf(0.001, { collision: "mesh" })).toMatch(/50 m across.*scale: 0.001/);
});

test.each([
  ["thickness", "add_torus", { radius: 0.01, thickness: 0.02 }],
  ["hole", "add_block_with_hole", { size: [1, 1, 1], hole: [1, 0.1], depth: 0.1 }],
  ["depth", "add_block_with_hole", { size: [1, 1, 1], hole: [0.1, 0.1], depth: 1 }],
  ["faces", "add_mesh", { vertices: gutter.vertices, collision: "mesh" }],
  [
    "points",
    "add_tube",
    {
      points: [
        [0, 0, 0],
        [0.01, 0, 0],
        [0, 0.002, 0],
      ],
      inner_radius: 0.005,
    },
  ],
])("a wrong %s is refused by name", async (field, method, options) => {
  const sim = await openSim();
  await expect((async () => (sim[method]("part", options), sim.ready()))()).rejects.toMatchObject({ field });
});

test("the guidewire arrives, from a stored scene too", async () => {
  const sim = await openSim({}, Scene.from_json(guidewire({ triangles: 1000 }).to_json()));
  expect((await read_wire(sim)).success).toBe(false);
  await push_wire(sim);
  expect([(await read_wire(sim)).success, sim.check().problems]).toEqual([true, []]);
});
