import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import fc from "fast-check";
import { afterAll, afterEach, describe, expect, test, vi } from "vitest";
import { loadAssets } from "../../src/api/scene/assets.ts";
import { Scene, specOf } from "../../src/api/scene/scene.ts";
import { fromRpy, rotate } from "../../src/math/quat.ts";
import { cross, dot, normalize, subtract } from "../../src/math/vec3.ts";
import { compileModel } from "../../src/model/compile.ts";
import { convexHull } from "../../src/model/shape/hull.ts";
import { parseMesh } from "../../src/model/shape/mesh-files.ts";
import { meshVolume } from "../../src/model/shape/shapes.ts";
import { dataPath, NO_DATA } from "../support/data.ts";
import { inThrees } from "./scenes.ts";

/** A tetrahedron of volume 1. */
const CORNERS = [
  [0, 0, 0],
  [1, 0, 0],
  [0, 2, 0],
  [0, 0, 3],
];
const FACES = [
  [0, 2, 1],
  [0, 1, 3],
  [0, 3, 2],
  [1, 2, 3],
];
const OBJ = [
  ...CORNERS.map((corner) => `v ${corner.join(" ")}`),
  ...FACES.map((face) => `f ${face.map((i) => i + 1).join(" ")}`),
].join("\n");
const facet = (face) =>
  `facet normal 0 0 0\n outer loop\n${face.map((i) => `  vertex ${CORNERS[i].join(" ")}\n`).join("")} endloop\nendfacet\n`;
const ASCII_STL = `solid a tetrahedron\n${FACES.map(facet).join("")}endsolid`;

function binaryStl() {
  const bytes = Buffer.alloc(84 + 50 * FACES.length);
  bytes.write("solid, as some exporters start a binary file");
  bytes.writeUInt32LE(FACES.length, 80);
  FACES.forEach((face, f) =>
    face.flatMap((i) => CORNERS[i]).forEach((value, k) => bytes.writeFloatLE(value, 96 + 50 * f + 4 * k)),
  );
  return bytes;
}

describe("mesh files", () => {
  test.each([
    ["a.obj", OBJ],
    ["windows.OBJ", `\uFEFF${OBJ.replaceAll("\n", " # note\r\n")}\r\n`],
    ["textured.obj?v=2", `vt 0 0\nvn 0 0 1\n${OBJ.replace(/^f .*/gm, (line) => line.replace(/\d/g, "$&/1/1"))}`],
    ["relative.obj", OBJ.replace(/^f .*/gm, (line) => line.replace(/\d/g, (index) => String(Number(index) - 5)))],
    ["text.stl", ASCII_STL],
    ["shouted.STL", ASCII_STL.toUpperCase().replaceAll("\n", "\r\n")],
    ["binary.stl", binaryStl()],
  ])("%s has the tetrahedron's volume", (name, contents) => {
    expect(meshVolume(parseMesh(Buffer.from(contents), name))).toBeCloseTo(1, 12);
  });

  test("a polygon becomes a fan", () => {
    expect([...parseMesh(Buffer.from(`${OBJ.split("\nf")[0]}\nf 1 2 3 4`), "a.obj").faces]).toEqual([0, 1, 2, 0, 2, 3]);
  });

  test.each([
    ["a.obj", "", "no vertices"],
    ["a.obj", "v 0 0 0\nv 1 0", "line 2 must give three numbers"],
    ["a.obj", `${OBJ}\nf 1 2 9`, "vertex 9 of only 4"],
    ["a.obj", `${OBJ}\nf 0 1 2`, "line 9"],
    ["a.stl", binaryStl().subarray(0, 200), "cut short"],
    ["a.stl", ASCII_STL.slice(0, -20), "cut short"],
    ["a.stl", "version https://git-lfs.github.com/spec/v1", "Git LFS"],
    ["a.step", OBJ, "only .obj, .stl, .glb and .gltf"],
  ])("a bad %s is refused (%#)", (name, contents, why) => {
    const refusal = { name: "BuildError", message: expect.stringContaining(why) };
    expect(() => parseMesh(Buffer.from(contents), name)).toThrow(expect.objectContaining(refusal));
  });
});

/** Checks that the hull is closed, faces outwards and holds every point, and gives it. */
function checkedHull(points) {
  const hull = convexHull(Float64Array.from(points.flat()));
  const [corners, faces] = [inThrees(hull.vertices), inThrees(hull.faces)];
  const edges = faces.flatMap(([a, b, c]) => [
    [a, b],
    [b, c],
    [c, a],
  ]);
  expect(edges.map(([a, b]) => `${a} ${b}`).sort()).toEqual(edges.map(([a, b]) => `${b} ${a}`).sort());
  expect(faces.length).toBe(2 * corners.length - 4);
  let outside = 0;
  for (const [a, b, c] of faces.map((face) => face.map((i) => corners[i]))) {
    const normal = normalize(cross(subtract(b, a), subtract(c, a)));
    for (const point of points) outside = Math.max(outside, dot(normal, subtract(point, a)));
  }
  expect(outside).toBeLessThan(1e-5);
  return hull;
}

describe("convex hulls", () => {
  const angle = fc.double({ min: -3, max: 3, noNaN: true });
  const grid = Array.from({ length: 125 }, (_, i) =>
    [i % 5, Math.floor(i / 5) % 5, Math.floor(i / 25)].map((k) => k / 4),
  );
  const prism = Array.from({ length: 96 }, (_, i) => [
    Math.cos((i * Math.PI) / 12),
    Math.sin((i * Math.PI) / 12),
    Math.floor(i / 24) / 3,
  ]);

  test.each([
    ["a grid's is its cube", grid, 1],
    ["a prism's is itself", prism, 12 * Math.sin(Math.PI / 12)],
  ])("%s, however it is turned and rounded", (_, points, volume) => {
    const holds = (rpy, rounded) => {
      const turned = points.map((point) => rotate(fromRpy(rpy), point).map(rounded ? Math.fround : Number));
      expect(meshVolume(checkedHull(turned))).toBeCloseTo(volume, 4);
    };
    fc.assert(fc.property(fc.tuple(angle, angle, angle), fc.boolean(), holds), { seed: 1, numRuns: 60 });
  });

  test("flat, straight and single points have none", () => {
    for (const points of [grid.slice(0, 25), grid.slice(0, 5), Array(4).fill([1, 1, 1]), []]) {
      expect(convexHull(Float64Array.from(points.flat()))).toBeUndefined();
    }
  });

  test("a real robot's link has one", ({ skip }) => {
    skip(Boolean(NO_DATA), NO_DATA);
    const mesh = parseMesh(readFileSync(dataPath("xarm_description/meshes/xarm7/visual/link2.obj")), "link2.obj");
    expect(meshVolume(checkedHull(inThrees(mesh.vertices)))).toBeGreaterThan(meshVolume(mesh));
  });
});

describe("add_mesh", () => {
  const root = mkdtempSync(join(tmpdir(), "alloy-rods-"));
  const folder = join(root, "my parts #1");
  mkdirSync(folder);
  writeFileSync(join(folder, "wedge 100%.stl"), binaryStl());
  afterAll(() => rmSync(root, { recursive: true }));
  afterEach(() => vi.restoreAllMocks());

  async function shapeOf(options, base?) {
    const data = { schema: "alloy-rods.scene/1", objects: [{ add: "mesh", name: "part", density: 1, ...options }] };
    const spec = specOf(Scene.from_json(data, { base }));
    return compileModel(spec, await loadAssets(spec)).shapes[0];
  }

  test("finds a file from a folder, a scene file or a URL, and by its whole path", async () => {
    const file = join(folder, "scene.json");
    for (const base of [folder, `${folder}/`, file, pathToFileURL(file), pathToFileURL(`${folder}/`).href]) {
      expect((await shapeOf({ path: "./wedge 100%.stl", scale: 2 }, base)).mass).toBeCloseTo(8, 12);
    }
    for (const path of [join(folder, "wedge 100%.stl"), pathToFileURL(join(folder, "wedge 100%.stl")).href]) {
      expect((await shapeOf({ path }, "elsewhere")).mass).toBeCloseTo(1, 12);
    }
  });

  test("a missing file or a folder is a BuildError that names the shape and the place", async () => {
    const missing = `mesh "part": cannot read ${folder}/gone.obj: there is no such file or folder.`;
    await expect(shapeOf({ path: "gone.obj" }, folder)).rejects.toMatchObject({ name: "BuildError", message: missing });
    await expect(shapeOf({ path: folder })).rejects.toThrow("it is a folder");
  });

  test("a convex mesh does not warn, even when mirrored", async () => {
    const warn = vi.spyOn(console, "warn");
    const { mass, geometry } = await shapeOf({
      vertices: Float32Array.from(CORNERS.flat()),
      faces: FACES,
      scale: [-1, 2, 3],
    });
    expect([mass, geometry.faces.length, Math.min(...geometry.vertices)]).toEqual([6, 12, -1]);
    expect(warn).not.toHaveBeenCalled();
  });

  test("a mesh that is much smaller than its hull warns", async () => {
    const warn = vi.spyOn(console, "warn").mockImplementation(() => undefined);
    const vertices = [...CORNERS, ...CORNERS.map(([x, y, z]) => [x + 5, y, z])];
    await shapeOf({ vertices, faces: [...FACES, ...FACES.map((face) => face.map((i) => i + 4))], scale: 1 });
    // The hull is the tetrahedron, and its shadow of area 3 swept over 5.
    expect(warn.mock.calls).toEqual([[expect.stringMatching(/mesh "part".* 8\.0 times/)]]);
  });
});
