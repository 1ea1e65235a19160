/** Whether a mesh has a hollow that its convex hull fills in, and that a rod would notice. */
import { add, dot, norm, scale, vec3At } from "../../math/vec3.ts";
import { areaVector, castRay, cornersOf, faceNormals, triangleTree } from "./patch-tree.ts";
import type { Mesh } from "./shapes.ts";
import { cleanSurface } from "./surface.ts";

/** A hollow shallower than this many radii is no more than a contact's own give. */
const NOTICED_DEPTH = 0.1;
/** This many of the largest triangles are tried, and as many of the rest. */
const SAMPLES = 500;

/** The depth in metres of the deepest hollow that is wide enough for a rod of this radius, or 0. */
export function hollowDepth(mesh: Mesh, hull: Mesh, radius: number): number {
  const surface = cleanSurface(mesh);
  const [tree, normals, hullNormals] = [triangleTree(surface), faceNormals(surface), faceNormals(hull)];
  const planes = Array.from({ length: hull.faces.length / 3 }, (_, face) => {
    const normal = vec3At(hullNormals, 3 * face);
    return { normal, offset: dot(normal, cornersOf(hull, face)[0]) };
  });
  const areas = Array.from(tree.order, (face) => ({ face, area: norm(areaVector(cornersOf(surface, face))) }));
  const spread = areas.filter((_, i) => i % Math.ceil(areas.length / SAMPLES) === 0);
  let deepest = 0;
  for (const { face } of [...spread, ...areas.sort((a, b) => b.area - a.area).slice(0, SAMPLES)]) {
    const centre = scale(cornersOf(surface, face).reduce(add), 1 / 3);
    const depth = planes.reduce((least, { normal, offset }) => Math.min(least, offset - dot(normal, centre)), Infinity);
    if (depth <= Math.max(deepest, NOTICED_DEPTH * radius)) continue;
    const hasRoom = (surface.closed ? [1] : [1, -1]).some((side) => {
      const outward = scale(vec3At(normals, 3 * face), side);
      return castRay(surface, tree, centre, outward).every(
        ({ distance }) => distance < 1e-3 * radius || distance > 2 * radius,
      );
    });
    if (hasRoom) deepest = depth;
  }
  return deepest;
}
