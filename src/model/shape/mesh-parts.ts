/** What the readers of mesh files with nodes and colours share. */
import { cross, dot, subtract, vec3At, type Vec3 } from "../../math/vec3.ts";
import type { Mesh } from "./shapes.ts";

/** The triangles that have one colour: red, green and blue from 0 to 1, in sRGB. */
export interface MeshPart extends Mesh {
  color?: Vec3;
}

export type Transform = (point: Vec3) => Vec3;

/** Nodes can repeat a mesh, so a small file could ask for any amount. */
const MAX_VERTICES = 20_000_000;

export function checkVertexCount(count: number): void {
  if (!(count <= MAX_VERTICES)) throw new Error(`it has over ${MAX_VERTICES} vertices and corners`);
}

/** The triangles of a polygon or a fan. */
export const fanOf = (corners: number[]): number[] =>
  corners.slice(2).flatMap((corner, i) => [corners[0], corners[i + 1], corner]);

/** The triangles of a strip, every other one turned so that all face the same way. */
export const stripOf = (corners: number[]): number[] =>
  corners.slice(2).flatMap((corner, i) => [corners[i + (i % 2)], corners[i + 1 - (i % 2)], corner]);

function mirrors(place: Transform): boolean {
  const [x, y, z] = [0, 1, 2].map((axis) => subtract(place(vec3At([0, 0, 0].with(axis, 1))), place([0, 0, 0])));
  return dot(x, cross(y, z)) < 0;
}

/**
 * Surfaces that share `points`, moved by `place`. Each keeps only the vertices that it uses, and faces outwards even
 * in a mirror. Points without any triangle are one part, since they still have a hull.
 */
export function placed(
  points: ArrayLike<number>,
  surfaces: { faces: ArrayLike<number>; color?: Vec3 }[],
  place: Transform,
): MeshPart[] {
  const count = Math.floor(points.length / 3);
  function verticesOf(indices: number[]): Float64Array {
    const vertices = new Float64Array(3 * indices.length);
    indices.forEach((index, i) => vertices.set(place(vec3At(points, 3 * index)), 3 * i));
    if (!vertices.every(Number.isFinite)) throw new Error("a vertex is missing, or not a finite number");
    return vertices;
  }
  const parts = surfaces.flatMap(({ faces, color }) => {
    const used = new Map<number, number>();
    const own = Int32Array.from({ length: faces.length - (faces.length % 3) }, (_, i) => {
      if (!used.has(faces[i])) used.set(faces[i], used.size);
      return used.get(faces[i]) as number;
    });
    if (mirrors(place)) own.reverse();
    return own.length > 0 ? { vertices: verticesOf([...used.keys()]), faces: own, ...(color && { color }) } : [];
  });
  if (parts.length > 0 || count === 0) return parts;
  return [{ vertices: verticesOf([...Array(count).keys()]), faces: new Int32Array() }];
}

/** All the parts as one mesh. */
export function merged(parts: Mesh[]): Mesh {
  const total = (key: keyof Mesh): number => parts.reduce((sum, part) => sum + part[key].length, 0);
  const [vertices, faces] = [new Float64Array(total("vertices")), new Int32Array(total("faces"))];
  let [vertex, corner] = [0, 0];
  for (const part of parts) {
    vertices.set(part.vertices, 3 * vertex);
    for (const index of part.faces) faces[corner++] = vertex + index;
    vertex += part.vertices.length / 3;
  }
  return { vertices, faces };
}
