/** A robot's mesh files as triangles to draw, and as convex hulls, which is all that MuJoCo collides with. */
import type { Element } from "@xmldom/xmldom";
import { decode } from "../../../base/text.ts";
import { convexHull } from "../../../model/shape/hull.ts";
import { formatOf, parseMeshParts } from "../../../model/shape/mesh-files.ts";
import { merged, type MeshPart } from "../../../model/shape/mesh-parts.ts";
import type { Mesh } from "../../../model/shape/shapes.ts";
import { colladaParts } from "./collada.ts";
import { folderOf, type Finder, type Found } from "./finder.ts";
import { FileProblem } from "./problem.ts";
import type { Reading } from "./reading.ts";

/** The thickness that a flat mesh gets, as a fraction of its size. */
const SHEET_THICKNESS = 1e-3;

export const isMeshFormat = (name: string): boolean => ["stl", "obj", "dae", "glb", "gltf"].includes(formatOf(name));

export function missingMesh(reference: string): FileProblem {
  const fix = /^package:/i.test(reference)
    ? "give the package's folder in packages, or the mesh itself in files."
    : "correct the path, or give the mesh itself in files.";
  return new FileProblem(`the collision mesh "${reference}" cannot be found`, fix);
}

export async function partsOf({ location, bytes }: Found, finder: Finder): Promise<MeshPart[]> {
  const beside = async (uri: string): Promise<Uint8Array> =>
    (await finder.need("its buffer", uri, [folderOf(location)])).bytes;
  if (formatOf(location) !== "dae") return parseMeshParts(bytes, location, beside);
  try {
    return colladaParts(decode(bytes));
  } catch (error) {
    throw new FileProblem(
      `cannot read the mesh ${location}: ${(error as Error).message}`,
      "export it again, as STL or OBJ.",
    );
  }
}

/** Each vertex, and a copy of it moved a little along each axis. */
function thickened(vertices: Float64Array): Float64Array {
  const size = vertices.reduce((most, value, i) => Math.max(most, Math.abs(value - vertices[i % 3])), 0);
  return Float64Array.from({ length: 4 * vertices.length }, (_, i) => {
    const moved = Math.floor(i / vertices.length) === i % 3;
    return vertices[i % vertices.length] + (moved ? SHEET_THICKNESS * size : 0);
  });
}

export async function hullOf(file: Found, finder: Finder, scale: readonly number[] = [1, 1, 1]): Promise<Mesh> {
  const vertices = merged(await partsOf(file, finder)).vertices.map((value, i) => value * scale[i % 3]);
  const hull = convexHull(vertices) ?? convexHull(thickened(vertices));
  if (!hull) throw new FileProblem(`the mesh ${file.location} has no size`, "check the mesh and its scale.");
  return hull;
}

/** Writes a file that MuJoCo cannot read into an MJCF's `<mesh>`: as its hull, or whole if it is to be drawn. */
export async function inlineMesh(mesh: Element, file: Found, { finder, drawing }: Reading): Promise<void> {
  const whole = drawing ? merged(await partsOf(file, finder)) : undefined;
  const { vertices, faces } =
    whole && whole.faces.length > 0 && convexHull(whole.vertices) ? whole : await hullOf(file, finder);
  mesh.setAttribute("vertex", vertices.join(" "));
  mesh.setAttribute("face", faces.join(" "));
  // An open surface has no volume to weigh.
  if (drawing) mesh.setAttribute("inertia", "shell");
}
