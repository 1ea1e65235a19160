/** Whether points span a volume: the check of a mesh, and the start of its hull. */
import { cross, distance, dot, norm, normalize, subtract, type Vec3 } from "../../math/vec3.ts";

/** A point nearer to a face than this fraction of the mesh's size lies in it. Files hold about seven digits. */
const FLATNESS = 1e-6;

/** The candidate with the highest score. */
export function furthest(candidates: number[], score: (index: number) => number): number {
  let [best, most] = [candidates[0], -Infinity];
  for (const index of candidates) {
    const value = score(index);
    if (value > most) [best, most] = [index, value];
  }
  return best;
}

/**
 * Four points far apart, with the last below the face of the first three, and the tolerance for their size.
 * There are none if the points lie in one plane.
 */
export function firstTetrahedron(points: Vec3[]): { corners: number[]; tolerance: number } | undefined {
  if (points.length < 4) return undefined;
  const all = [...points.keys()];
  const a = furthest(all, (i) => distance(points[i], points[0]));
  const fromA = (i: number): Vec3 => subtract(points[i], points[a]);
  const b = furthest(all, (i) => norm(fromA(i)));
  const c = furthest(all, (i) => norm(cross(fromA(b), fromA(i))));
  const tolerance = FLATNESS * norm(fromA(b));
  const area = cross(fromA(b), fromA(c));
  if (!(norm(area) > tolerance * norm(fromA(b)))) return undefined;
  const height = (i: number): number => dot(normalize(area), fromA(i));
  const d = furthest(all, (i) => Math.abs(height(i)));
  if (!(Math.abs(height(d)) > tolerance)) return undefined;
  return { corners: height(d) < 0 ? [a, b, c, d] : [a, c, b, d], tolerance };
}
