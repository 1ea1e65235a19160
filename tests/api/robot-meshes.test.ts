/** GLB, glTF and COLLADA meshes collide and are drawn with their sizes, places and colours. */
import { join } from "node:path";
import { Document, NodeIO } from "@gltf-transform/core";
import { describe, expect, test } from "vitest";
import { AlloyError } from "../../src/index.ts";
import { cross, dataPath, dot, largest, NO_DATA, smallest } from "../support/index.ts";
import { expectClose, openSim, refusal } from "../support/sims.ts";
import { cubeCollada, cubeObj, folderWith, link, mesh, topOf, urdf, warnings } from "./robots.ts";

const rowsOf = (kind: string) =>
  cubeObj(1)
    .split("\n")
    .filter((line) => line.startsWith(kind))
    .flatMap((line) => line.split(" ").slice(1).map(Number));

/** A red block that its nodes make 0.2 m along x, 0.04 m along y and 0.4 m along z, and raise by 0.03 m along y. */
function block() {
  const document = new Document();
  const buffer = document.createBuffer();
  const accessor = (type, array) => document.createAccessor().setType(type).setArray(array).setBuffer(buffer);
  const primitive = document
    .createPrimitive()
    .setAttribute("POSITION", accessor("VEC3", Float32Array.from(rowsOf("v"))))
    .setIndices(accessor("SCALAR", Uint16Array.from(rowsOf("f").map((index) => index - 1))))
    .setMaterial(document.createMaterial().setBaseColorFactor([1, 0, 0, 1]));
  const inner = document.createNode().setMesh(document.createMesh().addPrimitive(primitive)).setScale([0.2, 0.04, 0.4]);
  document.createScene().addChild(document.createNode().setTranslation([0, 0.03, 0]).addChild(inner));
  return document;
}

const glb = await new NodeIO().writeBinary(block());
const { json, resources } = await new NodeIO().writeJSON(block(), { basename: "block" });
const FILES = { "block.glb": glb, "block.gltf": JSON.stringify(json), ...resources };

async function shapesOf(robot) {
  const sim = await openSim();
  sim.add_robot("r", robot);
  return (await sim.geometry()).shapes;
}

const boundsOf = ({ vertices }) =>
  [0, 1, 2].map((axis) => vertices.filter((_, i) => i % 3 === axis)).map((along) => [smallest(along), largest(along)]);

describe.each(["block.glb", "block.gltf"])("%s, with its y as z,", (name) => {
  test("is a URDF's collision mesh", async () => {
    const robot = { urdf: urdf(link("a", mesh("collision", name))), files: FILES };
    expectClose(await topOf(await openSim(), robot), 0.05, 1e-4);
  });

  test("is a shape", async () => {
    const sim = await openSim();
    sim.add_mesh("block", { path: join(folderWith(FILES), name), static: true });
    sim.add_sphere("ball", { radius: 0.01, pos: [0, 0.15, 0.08] });
    await sim.run(0.3);
    expectClose(sim.get("ball.pos")[2], 0.06, 1e-4);
  });

  test("is drawn in its colour", async () => {
    const [shape] = await shapesOf({ urdf: urdf(link("a", mesh("visual", name))), files: FILES });
    expectClose(boundsOf(shape), [-0.1, 0.1, -0.2, 0.2, 0.01, 0.05], 1e-6);
    expect(shape.color).toEqual([1, 0, 0]);
  });
});

test.each([
  ["cut.glb", glb.subarray(0, glb.length - 100), /cut\.glb.*cut short/],
  ["text.glb", "version 1\noid sha256:0", /text\.glb.*no glTF file/],
  ["packed.gltf", JSON.stringify({ ...json, extensionsRequired: ["KHR_draco_mesh_compression"] }), /needs.*draco/],
  ["alone.gltf", JSON.stringify(json), /block\.bin/],
])("%s is refused with the cause", async (name, contents, cause) => {
  const sim = await openSim();
  sim.add_robot("r", { urdf: urdf(link("a", mesh("collision", name))), files: { [name]: contents } });
  expect((await refusal(() => sim.ready(), AlloyError)).message).toMatch(cause);
});

describe("a DAE visual", () => {
  const BLUE = `<library_effects><effect id="e"><profile_COMMON><technique><phong><diffuse><color>0 0 1 1</color></diffuse>
    </phong></technique></profile_COMMON></effect></library_effects>
    <library_materials><material id="blue"><instance_effect url="#e"/></material></library_materials>`;
  // One face of the cube is a blue quad. Each corner of the others has a normal's index before its vertex's.
  const FACES = `<polylist material="paint"><input semantic="VERTEX" source="#v" offset="0"/><vcount>4</vcount><p>0 2 3 1</p></polylist>
    <triangles><input semantic="NORMAL" offset="0"/><input semantic="VERTEX" source="#v" offset="1"/>
    <p>${rowsOf("f").slice(6).map((index) => `0 ${index - 1}`).join(" ")}</p></triangles>`; // prettier-ignore
  const BOUND = '<bind_material><instance_material symbol="paint" target="#blue"/></bind_material>';
  const cube = cubeCollada(0.1)
    .replace("</asset>", `$&${BLUE}`)
    .replace("</mesh>", `${FACES}$&`)
    .replace('url="#g"/>', `url="#g">${BOUND}</instance_geometry>`);
  const GREEN = '<material name="green"><color rgba="0 1 0 1"/></material>';
  const dressed = (scale: string) =>
    urdf(
      GREEN,
      link("a", mesh("visual", "a.dae", `scale="${scale}"`).replace("</visual>", '<material name="green"/>$&')),
    );

  /** By the divergence theorem. It is negative if the triangles face inwards. */
  function volumeOf({ vertices, faces }) {
    let volume = 0;
    for (let i = 0; i < faces.length; i += 3) {
      const [a, b, c] = faces.slice(i, i + 3).map((corner) => vertices.slice(3 * corner, 3 * corner + 3));
      volume += dot(a, cross(b, c)) / 6;
    }
    return volume;
  }

  test.each(["1 2 3", "-1 2 3"])(
    "has its own colours before the URDF's, and faces outwards at the scale %s",
    async (scale) => {
      const shapes = await shapesOf({ urdf: dressed(scale), files: { "a.dae": cube } });
      expect(shapes.map(({ color, faces }) => [color, faces.length / 3])).toEqual([
        [[0, 0, 1], 2],
        [[0, 1, 0], 10],
      ]);
      expectClose(volumeOf(shapes[0]) + volumeOf(shapes[1]), 0.1 * 0.2 * 0.3, 1e-8);
    },
  );

  test("keeps its own vertices where another mesh in the file has the same ids", async () => {
    const other = /<geometry.*<\/geometry>/s.exec(cubeCollada(5))[0].replace('id="g"', 'id="unused"');
    const files = { "a.dae": cube.replace("</library_geometries>", `${other}$&`) };
    const shapes = await shapesOf({ urdf: dressed("1"), files });
    expectClose(volumeOf(shapes[0]) + volumeOf(shapes[1]), 0.1 ** 3, 1e-8);
  });

  test("that is damaged is left out, with a warning", async () => {
    const warned = warnings();
    expect(await shapesOf({ urdf: dressed("1"), files: { "a.dae": cube.slice(0, 500) } })).toEqual([]);
    expect(warned).toEqual([expect.stringMatching(/link "a" is not drawn.*a\.dae/)]);
  });

  test.skipIf(NO_DATA)("gives every link of ROS's Robotiq 2F-85 its shape", async () => {
    const warned = warnings();
    const path = dataPath("robots/robotiq_2f_85_gripper_visualization/urdf/robotiq_arg2f_85_model.urdf");
    const shapes = await shapesOf({ path });
    const base = shapes.filter(({ body }) => body.endsWith("base_link"));
    expect([new Set(shapes.map(({ body }) => body)).size, warned]).toEqual([11, []]);
    // Its base is 75 mm across.
    expectClose(2 * largest(base.map((shape) => boundsOf(shape)[0][1])), 0.075, 1e-3);
  });
});
