/**
 * A bounding volume hierarchy over a surface's triangles or edges. Each patch is bounded by a disc with a thickness, and
 * its normals by a cone about the disc's axis. On a smooth surface that is far tighter than a box, so a search costs the
 * logarithm of the triangle count, however many of them are near.
 */
import { cross, dot, norm, normalize, subtract, vec3At, type Vec3 } from "../../math/vec3.ts";
import type { Mesh } from "./shapes.ts";

/** A patch of no more items than this is not split. */
const LEAF = 4;
/** Below this depth patches are cut in equal halves, so that the tree is never deeper than the kernel's stack. */
const UNEVEN_DEPTH = 32;

/** What a tree is built over: each item's `corners` points, its normal up to the sign, and how far its normals spread from that. */
export interface Items {
  corners: number;
  points: Float64Array;
  normals: Float64Array;
  /** In radians. */
  spreads?: Float64Array;
}

export interface Patch {
  centre: Vec3;
  axis: Vec3;
  radius: number;
  halfThickness: number;
  /** The sine of the cone's half angle. */
  coneSine: number;
  /** Its run of `order`. */
  first: number;
  end: number;
  /** The index of its second half, or 0 for a leaf. The first half follows it. */
  second: number;
}

export interface PatchTree {
  patches: Patch[];
  /** The items, patch by patch. */
  order: Int32Array;
}

export function cornersOf({ vertices, faces }: Mesh, face: number): [Vec3, Vec3, Vec3] {
  return [
    vec3At(vertices, 3 * faces[3 * face]),
    vec3At(vertices, 3 * faces[3 * face + 1]),
    vec3At(vertices, 3 * faces[3 * face + 2]),
  ];
}

/** Twice a triangle's area, along its normal. */
export function areaVector([a, b, c]: Vec3[]): Vec3 {
  return cross(subtract(b, a), subtract(c, a));
}

function bound({ corners, points, normals, spreads }: Items, order: Int32Array, first: number, end: number): Patch {
  const [low, high, sum] = [Infinity, -Infinity, 0].map((value): Vec3 => [value, value, value]);
  for (let i = first; i < end; i++) {
    const [n, from] = [3 * order[i], 3 * corners * order[i]];
    const sign = sum[0] * normals[n] + sum[1] * normals[n + 1] + sum[2] * normals[n + 2] < 0 ? -1 : 1;
    for (let k = 0; k < 3; k++) sum[k] += sign * normals[n + k];
    for (let at = 0; at < 3 * corners; at++) {
      low[at % 3] = Math.min(low[at % 3], points[from + at]);
      high[at % 3] = Math.max(high[at % 3], points[from + at]);
    }
  }
  const [axis, middle] = [normalize(sum), low.map((value, k) => (value + high[k]) / 2)];
  let [below, above, squared, cone] = [Infinity, -Infinity, 0, 0];
  for (let i = first; i < end; i++) {
    const n = 3 * order[i];
    const cosine = Math.abs(axis[0] * normals[n] + axis[1] * normals[n + 1] + axis[2] * normals[n + 2]);
    cone = Math.max(cone, Math.acos(Math.min(cosine, 1)) + (spreads?.[order[i]] ?? 0));
    for (let at = corners * n; at < corners * (n + 3); at += 3) {
      const [x, y, z] = [points[at] - middle[0], points[at + 1] - middle[1], points[at + 2] - middle[2]];
      const height = x * axis[0] + y * axis[1] + z * axis[2];
      below = Math.min(below, height);
      above = Math.max(above, height);
      squared = Math.max(squared, x * x + y * y + z * z - height * height);
    }
  }
  const centre = middle.map((value, k) => value + (axis[k] * (below + above)) / 2) as Vec3;
  const bounds = {
    radius: Math.sqrt(squared),
    halfThickness: (above - below) / 2,
    coneSine: Math.sin(Math.min(cone, Math.PI / 2)),
  };
  return { centre, axis, ...bounds, first, end, second: 0 };
}

export function buildTree(items: Items): PatchTree {
  const { corners, points, normals } = items;
  const order = Int32Array.from({ length: normals.length / 3 }, (_, item) => item);
  const patches: Patch[] = [];
  const placeOf = (item: number, side: number): number => {
    let sum = 0;
    for (let corner = 0; corner < corners; corner++) sum += points[3 * (corners * item + corner) + side];
    return sum / corners;
  };
  function add(first: number, end: number, depth: number): void {
    const patch = bound(items, order, first, end);
    patches.push(patch);
    if (end - first <= LEAF) return;
    // Long, thin triangles side by side cannot be parted along their length, so the widest spread of their middles is cut.
    const spreads = [0, 1, 2].map((side) => {
      let [low, high] = [Infinity, -Infinity];
      for (let i = first; i < end; i++) {
        low = Math.min(low, placeOf(order[i], side));
        high = Math.max(high, placeOf(order[i], side));
      }
      return { side, width: high - low, middle: (low + high) / 2 };
    });
    const { side, middle } = spreads.reduce((widest, own) => (own.width > widest.width ? own : widest));
    let split = first;
    for (let i = first; i < end; i++)
      if (placeOf(order[i], side) < middle) [order[i], order[split++]] = [order[split], order[i]];
    if (split === first || split === end || depth >= UNEVEN_DEPTH) split = (first + end) >> 1;
    add(first, split, depth + 1);
    patch.second = patches.length;
    add(split, end, depth + 1);
  }
  if (order.length > 0) add(0, order.length, 0);
  return { patches, order };
}

/** Each triangle's unit normal, three numbers each. */
export function faceNormals(mesh: Mesh): Float64Array {
  const normals = new Float64Array(mesh.faces.length);
  for (let face = 0; 3 * face < normals.length; face++) {
    const area = areaVector(cornersOf(mesh, face));
    normals.set(norm(area) > 0 ? normalize(area) : [0, 0, 1], 3 * face);
  }
  return normals;
}

export function triangleTree(mesh: Mesh): PatchTree {
  const points = new Float64Array(3 * mesh.faces.length).map(
    (_, i) => mesh.vertices[3 * mesh.faces[Math.floor(i / 3)] + (i % 3)],
  );
  return buildTree({ corners: 3, points, normals: faceNormals(mesh) });
}

/** The triangles that a ray meets from either side, the nearest first. `direction` has unit length. */
export function castRay(
  mesh: Mesh,
  { patches, order }: PatchTree,
  origin: Vec3,
  direction: Vec3,
): { face: number; distance: number }[] {
  const hits = [];
  for (const waiting = [0]; waiting.length > 0;) {
    const index = waiting.pop() as number;
    const { centre, radius, halfThickness, first, end, second } = patches[index];
    if (norm(cross(subtract(centre, origin), direction)) > Math.hypot(radius, halfThickness) * (1 + 1e-9)) continue;
    if (second > 0) waiting.push(index + 1, second);
    for (const face of second > 0 ? [] : order.subarray(first, end)) {
      const corners = cornersOf(mesh, face).map((corner) => subtract(corner, origin));
      const sides = corners.map((corner, k) => dot(direction, cross(corner, corners[(k + 1) % 3])));
      const area = areaVector(corners);
      const distance = dot(area, corners[0]) / dot(area, direction);
      if (distance > 0 && (sides.every((side) => side >= 0) || sides.every((side) => side <= 0)))
        hits.push({ face, distance });
    }
  }
  return hits.sort((a, b) => a.distance - b.distance);
}
