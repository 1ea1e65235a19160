/** Reads the triangles of OBJ, STL, glTF and GLB files. */
import { BuildError } from "../../base/errors.ts";
import { readBytes } from "../../base/files.ts";
import { IN_NODE } from "../../base/platform.ts";
import { decode } from "../../base/text.ts";
import { merged, type MeshPart } from "./mesh-parts.ts";
import type { Mesh } from "./shapes.ts";

const STL_HEADER_BYTES = 84;
/** A normal and three corners as 32-bit floats, then two spare bytes. */
const STL_TRIANGLE_BYTES = 50;
const STL_NORMAL_BYTES = 12;

function unreadable(file: string, problem: string, fix = "export the mesh again as OBJ or STL."): BuildError {
  return new BuildError(`cannot read the mesh ${file}: ${problem}.`, { field: "path", fix });
}

function textOf(bytes: Uint8Array, file: string): string {
  const text = decode(bytes);
  if (!text.startsWith("version https://git-lfs")) return text;
  throw unreadable(file, "it is a Git LFS pointer", "fetch the real file with git lfs pull.");
}

/** Calls `visit` with the words of each line that has any, and the line's number. */
function eachLine(text: string, visit: (words: string[], line: number) => void): void {
  text.split(/\r\n?|\n/).forEach((line, index) => {
    const words = line.split("#")[0].trim().split(/\s+/);
    if (words[0] !== "") visit(words, index + 1);
  });
}

function vertexOf(words: string[], line: number, file: string): number[] {
  const vertex = [1, 2, 3].map((i) => Number(words[i]));
  if (vertex.every(Number.isFinite)) return vertex;
  throw unreadable(file, `line ${line} must give three numbers, got "${words.join(" ").slice(0, 60)}"`);
}

/** A face with more than three corners becomes a fan. Its indices count from 1, or back from the latest vertex. */
function parseObj(text: string, file: string): Mesh {
  const vertices: number[] = [];
  const faces: number[] = [];
  eachLine(text.replace(/\\\r?\n/g, " "), (words, line) => {
    if (words[0] === "v") vertices.push(...vertexOf(words, line, file));
    if (words[0] !== "f") return;
    const corners = words.slice(1).map((word) => Number(word.split("/")[0]));
    const indices = corners.map((corner) => (corner < 0 ? vertices.length / 3 + corner : corner - 1));
    if (!indices.every((index) => Number.isInteger(index) && index >= 0)) {
      throw unreadable(file, `the face on line ${line} names a vertex that does not exist`);
    }
    for (let i = 2; i < indices.length; i++) faces.push(indices[0], indices[i - 1], indices[i]);
  });
  const stray = faces.find((index) => 3 * index >= vertices.length);
  if (stray !== undefined) throw unreadable(file, `a face names vertex ${stray + 1} of only ${vertices.length / 3}`);
  return { vertices: Float64Array.from(vertices), faces: Int32Array.from(faces) };
}

/** An STL file repeats every corner, so its faces are its vertices in threes. */
function loose(vertices: Float64Array): Mesh {
  return { vertices, faces: Int32Array.from({ length: vertices.length / 3 }, (_, i) => i) };
}

function parseAsciiStl(text: string, file: string): Mesh {
  const vertices: number[] = [];
  eachLine(text.toLowerCase(), (words, line) => {
    if (words[0] === "vertex") vertices.push(...vertexOf(words, line, file));
  });
  if (vertices.length % 9 !== 0 || !/endsolid/i.test(text)) throw unreadable(file, "it is cut short");
  return loose(Float64Array.from(vertices));
}

const isAsciiStl = (text: string): boolean => /^\s*solid/i.test(text) && !text.includes("\0");

/** A binary file may start with "solid" too, so its size comes first in deciding which kind it is. */
function parseStl(bytes: Uint8Array, file: string): Mesh {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const count = bytes.length < STL_HEADER_BYTES ? Infinity : view.getUint32(STL_HEADER_BYTES - 4, true);
  const spare = bytes.length - STL_HEADER_BYTES - count * STL_TRIANGLE_BYTES;
  if (spare < 0 || (spare > 0 && isAsciiStl(decode(bytes.subarray(0, 2 * STL_HEADER_BYTES))))) {
    const text = textOf(bytes, file);
    if (isAsciiStl(text)) return parseAsciiStl(text, file);
    throw unreadable(file, "it is cut short, or no STL file");
  }
  const vertices = new Float64Array(9 * count);
  for (let i = 0; i < vertices.length; i++) {
    const triangle = STL_HEADER_BYTES + Math.floor(i / 9) * STL_TRIANGLE_BYTES;
    vertices[i] = view.getFloat32(triangle + STL_NORMAL_BYTES + 4 * (i % 9), true);
  }
  if (!vertices.every(Number.isFinite)) throw unreadable(file, "a vertex is not a finite number");
  return loose(vertices);
}

/** The extension of a file's name or URL, in lower case. */
export const formatOf = (file: string): string => /\.(\w+)([?#][^/]*)?$/.exec(file.trim())?.[1].toLowerCase() ?? "";

/** The mesh in an OBJ or STL file. The extension of `file`, a name or a URL, says the format. */
export function parseMesh(bytes: Uint8Array, file: string): Mesh {
  const format = formatOf(file);
  if (format !== "obj" && format !== "stl")
    throw unreadable(file, "only .obj, .stl, .glb and .gltf files are read", "convert the mesh to OBJ, STL or GLB.");
  const mesh = format === "stl" ? parseStl(bytes, file) : parseObj(textOf(bytes, file), file);
  if (mesh.vertices.length === 0) throw unreadable(file, "it has no vertices");
  return mesh;
}

/** The parts of an OBJ, STL, glTF or GLB file. `beside` reads a file that it names. */
export async function parseMeshParts(
  bytes: Uint8Array,
  file: string,
  beside: (uri: string) => Promise<Uint8Array>,
): Promise<MeshPart[]> {
  if (!["glb", "gltf"].includes(formatOf(file))) return [parseMesh(bytes, file)];
  const binary = String.fromCharCode(...bytes.subarray(0, 4)) === "glTF";
  const contents = binary ? bytes : textOf(bytes, file);
  if (typeof contents === "string" && !/^\s*\{/.test(contents)) throw unreadable(file, "it is no glTF file");
  const { gltfParts } = await import("./gltf-mesh.ts");
  const parts = await gltfParts(contents, beside).catch((error: Error) => {
    const damaged = error instanceof RangeError || error instanceof TypeError;
    const problem = damaged ? "it is damaged or cut short" : error.message.replace(/\.$/, "");
    throw unreadable(file, problem, "export the mesh again as GLB, without compression.");
  });
  if (parts.length === 0) throw unreadable(file, "its scene has no triangles");
  return parts;
}

/** The one mesh in the file at a location on disk, or at a URL. */
export async function readMeshFile(location: string): Promise<Mesh> {
  const beside = (uri: string): Promise<Uint8Array> =>
    readBytes(location.replace(/[^\\/]*$/, "") + (IN_NODE ? decodeURIComponent(uri) : uri));
  return merged(await parseMeshParts(await readBytes(location), location, beside));
}
