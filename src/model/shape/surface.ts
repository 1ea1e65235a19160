/** Makes a surface of triangles as CAD programs export them: unwelded, open, repeated, flipped or degenerate. */
import { dot, norm, subtract, vec3At, type Vec3 } from "../../math/vec3.ts";
import type { Surface } from "../types.ts";
import { areaVector, castRay, cornersOf, triangleTree } from "./patch-tree.ts";
import type { Mesh } from "./shapes.ts";

/** Vertices this near each other are one, as a fraction of the largest coordinate. It is a few roundings of a 32-bit float. */
const WELD = 4e-7;

/** The index in `faces` of the corner after this one. */
export const nextCorner = (corner: number): number => (corner % 3 === 2 ? corner - 2 : corner + 1);

/** For each edge, the corners from which a triangle's side runs along it. */
export function edgesOf({ vertices, faces }: Mesh): number[][] {
  const edges = new Map<number, number[]>();
  faces.forEach((from, corner) => {
    const to = faces[nextCorner(corner)];
    const key = Math.min(from, to) * vertices.length + Math.max(from, to);
    if (!edges.get(key)?.push(corner)) edges.set(key, [corner]);
  });
  return [...edges.values()];
}

/** For each vertex, the first one within `tolerance` along every axis. */
function weld(vertices: Float64Array, tolerance: number): Int32Array {
  const cells = new Map<number, number[]>();
  const cellOf = (value: number): number => Math.floor(value / (64 * tolerance) + 0.37);
  const keyOf = (x: number, y: number, z: number): number =>
    (Math.imul(x, 73856093) ^ Math.imul(y, 19349663) ^ Math.imul(z, 83492791)) >> 1;
  return Int32Array.from({ length: vertices.length / 3 }, (_, vertex) => {
    const point = vec3At(vertices, 3 * vertex);
    const isSame = (other: number): boolean =>
      point.every((value, k) => Math.abs(vertices[3 * other + k] - value) <= tolerance);
    const [low, high] = [-tolerance, tolerance].map((shift) => point.map((value) => cellOf(value + shift)));
    for (let x = low[0]; x <= high[0]; x++)
      for (let y = low[1]; y <= high[1]; y++)
        for (let z = low[2]; z <= high[2]; z++) {
          const twin = cells.get(keyOf(x, y, z))?.find(isSame);
          if (twin !== undefined) return twin;
        }
    const key = keyOf(cellOf(point[0]), cellOf(point[1]), cellOf(point[2]));
    if (!cells.get(key)?.push(vertex)) cells.set(key, [vertex]);
    return vertex;
  });
}

function flip(faces: Int32Array, face: number): void {
  faces.subarray(3 * face, 3 * face + 3).reverse();
}

/** Turns each triangle to agree with its neighbours, and gives the connected shells. */
function orientShells({ faces }: Mesh, edges: number[][]): number[][] {
  const neighbours = Array.from({ length: faces.length / 3 }, (): [face: number, agrees: boolean][] => []);
  for (const [a, b] of edges.filter(({ length }) => length === 2)) {
    neighbours[Math.floor(a / 3)].push([Math.floor(b / 3), faces[a] !== faces[b]]);
    neighbours[Math.floor(b / 3)].push([Math.floor(a / 3), faces[a] !== faces[b]]);
  }
  const flipped: (boolean | undefined)[] = neighbours.map(() => undefined);
  const shells: number[][] = [];
  for (const seed of neighbours.keys()) {
    if (flipped[seed] !== undefined) continue;
    const shell = [seed];
    flipped[seed] = false;
    for (const face of shell) {
      for (const [other, agrees] of neighbours[face]) {
        if (flipped[other] !== undefined) continue;
        flipped[other] = agrees ? flipped[face] : !flipped[face];
        shell.push(other);
      }
    }
    shells.push(shell);
  }
  flipped.forEach((isFlipped, face) => isFlipped && flip(faces, face));
  return shells;
}

/** Makes every shell face out of the solid. One that lies wholly in another is a hollow, and so faces inwards. */
function faceOutwards(mesh: Mesh, shells: number[][]): void {
  const tree = shells.length > 1 ? triangleTree(mesh) : undefined;
  const shellOf = new Map(shells.flatMap((shell, index) => shell.map((face) => [face, index] as const)));
  const isInside = (face: number): boolean => {
    const [a, b, c] = cornersOf(mesh, face);
    const centre = a.map((value, k) => (value + b[k] + c[k]) / 3) as Vec3;
    const hits = tree ? castRay(mesh, tree, centre, [0.48, 0.6, 0.64]) : [];
    return hits.filter((hit) => shellOf.get(hit.face) !== shellOf.get(face)).length % 2 === 1;
  };
  const toFlip = shells.filter((shell) => {
    const [origin] = cornersOf(mesh, shell[0]);
    const volume = shell.reduce(
      (sum, face) => sum + dot(subtract(cornersOf(mesh, face)[0], origin), areaVector(cornersOf(mesh, face))),
      0,
    );
    const isHollow = shell.every((face, i) => i % Math.ceil(shell.length / 16) !== 0 || isInside(face));
    return volume < 0 !== isHollow;
  });
  for (const face of toFlip.flat()) flip(mesh.faces, face);
}

/** `wallOf` is as in `Surface`, for the triangles as given. The result may have no triangle left. */
export function cleanSurface({ vertices, faces }: Mesh, wallOf?: number[]): Surface {
  const tolerance = WELD * vertices.reduce((most, value) => Math.max(most, Math.abs(value)), 1e-30);
  const welded = weld(vertices, tolerance);
  const joined = { vertices, faces: faces.map((vertex) => welded[vertex]) };
  const seen = new Set<string>();
  const distinct = Array.from({ length: faces.length / 3 }, (_, face) => face).filter((face) => {
    const [a, b, c] = joined.faces.slice(3 * face, 3 * face + 3).sort();
    return a !== b && b !== c && seen.size < seen.add(`${a} ${b} ${c}`).size;
  });
  const select = (chosen: number[]): Mesh => ({
    vertices,
    faces: Int32Array.from(chosen.flatMap((face) => [...joined.faces.subarray(3 * face, 3 * face + 3)])),
  });
  // A triangle whose corners are in line has no side to touch, but it may be what closes the solid.
  const whole = select(distinct);
  const edges = edgesOf(whole);
  const closed = edges.every(({ length }) => length % 2 === 0);
  const shells = orientShells(whole, edges);
  if (closed) faceOutwards(whole, shells);
  const kept = [...distinct.keys()].filter((face) => {
    const corners = cornersOf(whole, face);
    return (
      norm(areaVector(corners)) >
      1e-9 * Math.max(...corners.map((corner, k) => norm(subtract(corner, corners[(k + 1) % 3])))) ** 2
    );
  });
  const used = new Map<number, number>();
  const renumbered = kept.flatMap((face) =>
    Array.from(
      whole.faces.subarray(3 * face, 3 * face + 3),
      (vertex) => used.get(vertex) ?? used.set(vertex, used.size).size - 1,
    ),
  );
  return {
    kind: "surface",
    vertices: Float64Array.from([...used.keys()].flatMap((vertex) => vec3At(vertices, 3 * vertex))),
    faces: Int32Array.from(renumbered),
    closed,
    wallOf: wallOf && Int32Array.from(kept, (face) => wallOf[distinct[face]]),
  };
}
