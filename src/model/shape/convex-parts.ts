/**
 * A surface as convex parts, for MuJoCo, which collides with nothing else. Neighbouring triangles are merged into facets
 * that are flat and convex within a tolerance, and each facet is backed by a piece of the solid behind it.
 */
import { IDENTITY, quatAt } from "../../math/quat.ts";
import {
  add,
  cross,
  distance,
  dot,
  lerp,
  norm,
  normalize,
  scale,
  subtract,
  vec3At,
  type Vec3,
} from "../../math/vec3.ts";
import type { ConvexPart, Surface } from "../types.ts";
import { convexHull } from "./hull.ts";
import { areaVector, castRay, cornersOf, faceNormals, triangleTree } from "./patch-tree.ts";
import { edgesOf } from "./surface.ts";

/** A facet is flat within this many metres, or this fraction of the surface's size if that is less. */
const [TOLERANCE, RELATIVE_TOLERANCE] = [2.5e-5, 1e-3];
/** The tolerance is doubled until there are no more parts than this. */
const MOST_PARTS = 2000;
/** An edge with a lesser cosine between its faces is sharp. */
const SMOOTH_COSINE = 0.9;
/** Away from sharp edges a facet's outline may cover this much more than its triangles, since more of the surface lies there. */
const OVERLAP = 1.5;
/** A part reaches this fraction of the way through the solid, and of the surface's size at most. */
const [DEPTH_SHARE, MOST_DEPTH] = [0.5, 0.1];

interface Facet {
  /** The corners of its convex outline, its area vector, and whether a sharp edge bounds it. */
  outline: Vec3[];
  area: Vec3;
  sharp: boolean;
  /** How far its triangles may lie from its plane, in metres. */
  unevenness: number;
  mergedInto?: Facet;
}

/** The convex outline of points as seen along `normal`, by Andrew's monotone chain. */
function outlineOf(points: Vec3[], normal: Vec3): Vec3[] {
  const u = normalize(cross(normal, Math.abs(normal[0]) < 0.6 ? [1, 0.3, 0.2] : [0.2, 1, 0.3]));
  const sorted = points.toSorted((a, b) => dot(subtract(a, b), u));
  const half = (ordered: Vec3[]): Vec3[] => {
    const chain: Vec3[] = [];
    for (const point of ordered) {
      while (
        chain.length > 1 &&
        dot(areaVector([...chain.slice(-2), point]), normal) <= 1e-9 * distance(chain[chain.length - 2], point) ** 2
      )
        chain.pop();
      chain.push(point);
    }
    return chain.slice(0, -1);
  };
  return [...half(sorted), ...half(sorted.toReversed())];
}

function merged(a: Facet, b: Facet, tolerance: number): Facet | undefined {
  if (dot(a.area, b.area) < SMOOTH_COSINE * norm(a.area) * norm(b.area)) return undefined;
  const [area, points] = [add(a.area, b.area), [...a.outline, ...b.outline]];
  const normal = normalize(area);
  const heights = points.map((point) => dot(normal, point));
  const unevenness = Math.max(Math.max(...heights) - Math.min(...heights), a.unevenness, b.unevenness);
  if (unevenness > tolerance) return undefined;
  const outline = outlineOf(points, normal);
  const [covered, perimeter] = outline.reduce(
    ([sum, length], point, i) => {
      const next = outline[(i + 1) % outline.length];
      return [sum + dot(normal, areaVector([outline[0], point, next])), length + distance(point, next)];
    },
    [0, 0],
  );
  const sharp = a.sharp || b.sharp;
  const allowed = sharp ? norm(area) + (tolerance * perimeter) / 4 : OVERLAP * norm(area);
  return outline.length > 2 && covered <= allowed ? { outline, area, sharp, unevenness } : undefined;
}

function facetsOf(surface: Surface, size: number): Facet[] {
  const normals = faceNormals(surface);
  const facets = Array.from({ length: surface.faces.length / 3 }, (_, face): Facet => {
    const outline = cornersOf(surface, face);
    return { outline, area: areaVector(outline), sharp: false, unevenness: 0 };
  });
  let pairs: Facet[][] = [];
  for (const corners of edgesOf(surface)) {
    const faces = corners.map((corner) => Math.floor(corner / 3));
    const smooth =
      faces.length === 2 && dot(vec3At(normals, 3 * faces[0]), vec3At(normals, 3 * faces[1])) > SMOOTH_COSINE;
    if (smooth) pairs.push(faces.map((face) => facets[face]));
    else for (const face of faces) facets[face].sharp = true;
  }
  const current = (facet: Facet): Facet => (facet.mergedInto ? (facet.mergedInto = current(facet.mergedInto)) : facet);
  let count = facets.length;
  for (let tolerance = Math.min(TOLERANCE, RELATIVE_TOLERANCE * size); ; tolerance *= 2) {
    for (let before = Infinity; count < before;) {
      before = count;
      const tried = new Map<Facet, Set<Facet>>();
      pairs = pairs.flatMap((pair) => {
        const [a, b] = pair.map(current);
        if (a === b || tried.get(a)?.has(b) || tried.get(b)?.has(a)) return [];
        tried.set(a, (tried.get(a) ?? new Set<Facet>()).add(b));
        const both = merged(a, b, tolerance);
        if (!both) return [[a, b]];
        a.mergedInto = b.mergedInto = both;
        count--;
        return [];
      });
    }
    if (count <= MOST_PARTS || tolerance > RELATIVE_TOLERANCE * size) return [...new Set(facets.map(current))];
  }
}

/** An open surface has no solid behind it, so its parts are thin sheets. */
export function convexParts(surface: Surface): ConvexPart[] {
  const tree = triangleTree(surface);
  const size = 2 * Math.hypot(tree.patches[0].radius, tree.patches[0].halfThickness);
  const sheet = Math.min(TOLERANCE, RELATIVE_TOLERANCE * size);
  const facets = facetsOf(surface, size);
  return facets.flatMap(({ outline, area, unevenness }): ConvexPart[] => {
    const [inward, centre] = [scale(normalize(area), -1), scale(outline.reduce(add), 1 / outline.length)];
    const start = 2 * unevenness + sheet / 100;
    const roomBehind = (point: Vec3): number =>
      castRay(surface, tree, add(point, scale(inward, start)), inward).at(0)?.distance ?? 0;
    const inset = outline.map((point) => lerp(centre, point, 0.8));
    const stride = Math.ceil(inset.length / 6);
    const room = surface.closed
      ? Math.min(...[centre, ...inset.filter((_, i) => i % stride === 0)].map(roomBehind))
      : 0;
    const depth = Math.max(sheet, Math.min(DEPTH_SHARE * room, MOST_DEPTH * size));
    // MuJoCo finds false contacts on a knife's edge, so a part tapers only where it would otherwise leave the solid.
    const back = outline.map((point, i) => {
      const upright = lerp(centre, point, 0.999);
      return add(!surface.closed || roomBehind(upright) > depth ? upright : inset[i], scale(inward, depth));
    });
    const hull = convexHull(Float64Array.from([...outline, ...back].flatMap((point) => subtract(point, centre))));
    return hull ? [{ geometry: { kind: "mesh", ...hull }, pos: centre, quat: quatAt(IDENTITY) }] : [];
  });
}
