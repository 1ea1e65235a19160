/**
 * Convex hulls by Quickhull (Barber, Dobkin and Huhdanpaa, 1996). Which faces a point sees is decided in exact
 * arithmetic, so the flat sides and rounded coordinates of CAD files cannot leave the surface open or dented.
 */
import { orient3d } from "robust-predicates";
import { cross, dot, norm, normalize, subtract, vec3At, type Vec3 } from "../../math/vec3.ts";
import type { Mesh } from "./shapes.ts";
import { firstTetrahedron, furthest } from "./tetrahedron.ts";

interface Face {
  /** Anticlockwise from outside. */
  corners: [number, number, number];
  normal: Vec3;
  /** The points above this face that no other face has claimed. */
  outside: number[];
}

function edgesOf({ corners: [a, b, c] }: Face): [number, number][] {
  return [
    [a, b],
    [b, c],
    [c, a],
  ];
}

/** Grows a tetrahedron by the furthest point above each face, until no point is above any. */
function growHull(points: Vec3[], [a, b, c, d]: number[], tolerance: number): Face["corners"][] {
  const faces = new Set<Face>();
  const faceOfEdge = new Map<number, Face>();
  const edgeKey = (from: number, to: number): number => from * points.length + to;
  const height = ({ corners, normal }: Face, i: number): number => dot(normal, subtract(points[i], points[corners[0]]));
  const sees = ({ corners: [a, b, c] }: Face, i: number): boolean =>
    orient3d(...points[a], ...points[b], ...points[c], ...points[i]) < 0;

  function addFaces(triangles: Face["corners"][], unclaimed: number[]): void {
    const added = triangles.map((corners): Face => {
      const [a, b, c] = corners.map((corner) => points[corner]);
      return { corners, normal: normalize(cross(subtract(b, a), subtract(c, a))), outside: [] };
    });
    for (const face of added) {
      faces.add(face);
      for (const [from, to] of edgesOf(face)) faceOfEdge.set(edgeKey(from, to), face);
    }
    for (const i of unclaimed) added.find((face) => height(face, i) > tolerance && sees(face, i))?.outside.push(i);
  }

  addFaces(
    [
      [a, b, c],
      [a, d, b],
      [b, d, c],
      [c, d, a],
    ],
    [...points.keys()],
  );
  // Iterating a set reaches what is added meanwhile, and skips what is deleted.
  for (const face of faces) {
    if (face.outside.length === 0) continue;
    const apex = furthest(face.outside, (i) => height(face, i));
    const visible = new Set([face]);
    const cone: Face["corners"][] = [];
    for (const seen of visible) {
      faces.delete(seen);
      for (const [from, to] of edgesOf(seen)) {
        const neighbour = faceOfEdge.get(edgeKey(to, from)) as Face;
        if (sees(neighbour, apex)) visible.add(neighbour);
        else cone.push([from, to, apex]);
      }
    }
    addFaces(
      cone,
      [...visible].flatMap(({ outside }) => outside),
    );
  }
  return [...faces].map(({ corners }) => corners);
}

/** Corners that lie on the line between two others, and so make a triangle too thin to have a normal. */
function needlessCorners(points: Vec3[], triangles: Face["corners"][], tolerance: number): Set<number> {
  const needless = new Set<number>();
  const needed = new Set<number>();
  for (const corners of triangles) {
    const opposite = (k: number): Vec3 => subtract(points[corners[(k + 1) % 3]], points[corners[(k + 2) % 3]]);
    const middle = furthest([0, 1, 2], (k) => norm(opposite(k)));
    const thin = norm(cross(opposite(0), opposite(1))) < tolerance * norm(opposite(middle));
    if (!thin || needed.has(corners[middle]) || corners.some((corner) => needless.has(corner))) continue;
    corners.forEach((corner, k) => (k === middle ? needless : needed).add(corner));
  }
  return needless;
}

/** The hull's own vertices and its triangles, or nothing if the vertices are flat. */
export function convexHull(vertices: Float64Array): Mesh | undefined {
  const points = Array.from({ length: vertices.length / 3 }, (_, i) => vec3At(vertices, 3 * i));
  const start = firstTetrahedron(points);
  if (!start) return undefined;
  const triangles = growHull(points, start.corners, start.tolerance);
  const needless = needlessCorners(points, triangles, start.tolerance);
  const kept = [...new Set(triangles.flat())].filter((corner) => !needless.has(corner));
  const keptVertices = Float64Array.from(kept.flatMap((corner) => points[corner]));
  if (needless.size > 0) return convexHull(keptVertices);
  const renumbered = new Map(kept.map((corner, index) => [corner, index]));
  return {
    vertices: keptVertices,
    faces: Int32Array.from(triangles.flat(), (corner) => renumbered.get(corner) as number),
  };
}
