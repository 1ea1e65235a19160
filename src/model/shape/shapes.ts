/** A shape's geometry and volume. */
import { cross, dot, scale, subtract, vec3At, type Vec3 } from "../../math/vec3.ts";
import type { GroundSpec, ShapeSpec } from "../spec/spec.ts";
import type { Geometry } from "../types.ts";

/** Triangles: 3 numbers a vertex and 3 indices a face. */
export interface Mesh {
  vertices: Float64Array;
  faces: Int32Array;
}

/** What a draft model has in place of a mesh that is not loaded yet. */
const PLACEHOLDER: Geometry = { kind: "sphere", radius: 1e-3 };

export function geometryOf(shape: ShapeSpec | GroundSpec, hull?: Mesh): Geometry {
  switch (shape.add) {
    case "ground":
      return { kind: "plane" };
    case "sphere":
      return { kind: "sphere", radius: shape.radius };
    case "box":
      return { kind: "box", halfExtents: shape.size ? scale(shape.size, 0.5) : vec3At(shape.half_extents as Vec3) };
    case "cylinder":
    case "capsule":
      return { kind: shape.add, radius: shape.radius, halfHeight: shape.height / 2 };
    case "mesh":
      return hull ? { kind: "mesh", ...hull } : PLACEHOLDER;
  }
}

/** The volume that the faces enclose, as the sum of the tetrahedra from the first vertex to each. */
export function meshVolume({ vertices, faces }: Mesh): number {
  const corner = (index: number): Vec3 => subtract(vec3At(vertices, 3 * faces[index]), vec3At(vertices));
  let sixfold = 0;
  for (let i = 0; i < faces.length; i += 3) sixfold += dot(corner(i), cross(corner(i + 1), corner(i + 2)));
  return Math.abs(sixfold) / 6;
}

/** In m³. A plane has none. */
export function volumeOf(geometry: Geometry): number {
  switch (geometry.kind) {
    case "plane":
      return 0;
    case "sphere":
      return (4 / 3) * Math.PI * geometry.radius ** 3;
    case "box":
      return 8 * geometry.halfExtents[0] * geometry.halfExtents[1] * geometry.halfExtents[2];
    case "cylinder":
      return 2 * Math.PI * geometry.radius ** 2 * geometry.halfHeight;
    case "capsule":
      return Math.PI * geometry.radius ** 2 * (2 * geometry.halfHeight + (4 / 3) * geometry.radius);
    case "mesh":
      return meshVolume(geometry);
  }
}
