/** Small robot files, and the meshes that they name. */
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished, vi } from "vitest";

const CORNERS = [0, 1, 2, 3, 4, 5, 6, 7].map((i) => [i & 1, (i >> 1) & 1, i >> 2].map((bit) => bit - 0.5));
const QUADS = ["0231", "4576", "0154", "2673", "0462", "1375"].map((quad) => [...quad].map(Number));
const TRIANGLES = QUADS.flatMap(([a, b, c, d]) => [
  [a, b, c],
  [a, c, d],
]);
const corner = (index: number, edge: number) => CORNERS[index].map((x) => x * edge);

/** A cube about the origin in each mesh format. */
export const cubeObj = (edge: number) =>
  [
    ...CORNERS.map((_, i) => `v ${corner(i, edge).join(" ")}`),
    ...TRIANGLES.map((triangle) => `f ${triangle.map((i) => i + 1).join(" ")}`),
  ].join("\n");

export function cubeTextStl(edge: number) {
  const vertices = (triangle) => triangle.map((i) => `vertex ${corner(i, edge).join(" ")}\n`).join("");
  const facets = TRIANGLES.map(
    (triangle) => `facet normal 0 0 0\nouter loop\n${vertices(triangle)}endloop\nendfacet\n`,
  );
  return `solid cube\n${facets.join("")}endsolid cube\n`;
}

export function cubeStl(edge: number) {
  const bytes = Buffer.alloc(84 + 50 * TRIANGLES.length);
  bytes.writeUInt32LE(TRIANGLES.length, 80);
  TRIANGLES.forEach((triangle, t) =>
    triangle.flatMap((i) => corner(i, edge)).forEach((x, k) => bytes.writeFloatLE(x, 84 + 50 * t + 12 + 4 * k)),
  );
  return bytes;
}

/** Its vertices are in millimetres, half the size and 1 m too low; its nodes put that right. */
export const cubeCollada = (edge: number) => `<?xml version="1.0"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema"><asset><unit meter="0.001"/></asset>
  <library_geometries><geometry id="g"><mesh>
    <source id="p"><float_array>${CORNERS.flatMap((_, i) => corner(i, 500 * edge).map((x, k) => x - (k === 2 ? 1000 : 0))).join(" ")}</float_array></source>
    <vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
  </mesh></geometry></library_geometries>
  <library_visual_scenes><visual_scene id="s"><node><rotate>1 0 0 90</rotate><scale>2 2 2</scale>
    <node><matrix>1 0 0 0 0 1 0 0 0 0 1 1000 0 0 0 1</matrix><instance_geometry url="#g"/></node>
  </node></visual_scene></library_visual_scenes>
  <scene><instance_visual_scene url="#s"/></scene>
</COLLADA>`;

/** Writes files into a folder that is removed when the test ends. */
export function folderWith(files: Record<string, string | Uint8Array>) {
  const folder = mkdtempSync(join(tmpdir(), "alloy-rods-robot-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), contents);
  }
  return folder;
}

/** Collects the test's warnings. */
export function warnings() {
  const lines: string[] = [];
  const spy = vi.spyOn(console, "warn").mockImplementation((line) => void lines.push(line));
  onTestFinished(() => spy.mockRestore());
  return lines;
}

export const urdf = (...parts: string[]) => `<?xml version="1.0"?>\n<robot name="test">${parts.join("\n")}</robot>`;
export const link = (name: string, ...parts: string[]) => `<link name="${name}">${parts.join("")}</link>`;
export const joint = (name: string, type: string, parent: string, child: string, ...parts: string[]) =>
  `<joint name="${name}" type="${type}"><parent link="${parent}"/><child link="${child}"/>${parts.join("")}</joint>`;
export const mesh = (role: "visual" | "collision", file: string, attributes = "") =>
  `<${role}><geometry><mesh filename="${file}" ${attributes}/></geometry></${role}>`;
export const inertial = (mass: number, xyz = "0 0 0", inertia = 1e-3) =>
  `<inertial><origin xyz="${xyz}"/><mass value="${mass}"/>
    <inertia ixx="${inertia}" iyy="${inertia}" izz="${inertia}" ixy="0" ixz="0" iyz="0"/></inertial>`;

/** A level lever on the hinge `pivot`, with 2 kg at 0.5 m: its inertia is 0.501 kg m². */
export const LEVER = { inertia: 0.501, moment: 2 * 9.81 * 0.5 };
export const lever = (joint = "", rest = "") => `<mujoco><worldbody><body name="lever">
  <joint name="pivot" axis="0 1 0" ${joint}/><inertial pos="0.5 0 0" mass="2" diaginertia="1e-3 1e-3 1e-3"/>
  <geom type="box" pos="0.5 0 0" size="0.05 0.05 0.05"/></body></worldbody>${rest}</mujoco>`;

/** The height of the robot `arm`'s top above its origin, found by resting a ball on it. */
export async function topOf(sim, robot) {
  sim.add_robot("arm", robot);
  sim.add_sphere("ball", { radius: 0.01, pos: [0, 0, 0.08] });
  await sim.run(0.3);
  return sim.get("ball.pos")[2] - 0.01;
}
