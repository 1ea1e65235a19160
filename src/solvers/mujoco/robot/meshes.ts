/** A robot's mesh files as convex hulls, which is all that MuJoCo collides with. */
import { decode } from "../../../base/text.ts";
import { convexHull } from "../../../model/shape/hull.ts";
import { parseMesh } from "../../../model/shape/mesh-files.ts";
import type { Mesh } from "../../../model/shape/shapes.ts";
import { colladaVertices } from "./collada.ts";
import type { Found } from "./finder.ts";
import { FileProblem } from "./problem.ts";

/** The thickness that a flat mesh gets, as a fraction of its size. */
const SHEET_THICKNESS = 1e-3;

export const isCollada = (name: string): boolean => /\.dae$/i.test(name.trim());

export function missingMesh(reference: string): FileProblem {
  const fix = /^package:/i.test(reference)
    ? "give the package's folder in packages, or the mesh itself in files."
    : "correct the path, or give the mesh itself in files.";
  return new FileProblem(`the collision mesh "${reference}" cannot be found`, fix);
}

function verticesOf({ location, bytes }: Found): Float64Array {
  if (!isCollada(location)) return parseMesh(bytes, location).vertices;
  try {
    return colladaVertices(decode(bytes));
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

export function hullOf(file: Found, scale: readonly number[] = [1, 1, 1]): Mesh {
  const vertices = verticesOf(file).map((value, i) => value * scale[i % 3]);
  const hull = convexHull(vertices) ?? convexHull(thickened(vertices));
  if (!hull) throw new FileProblem(`the mesh ${file.location} has no size`, "check the mesh and its scale.");
  return hull;
}
