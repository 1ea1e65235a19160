/** What a scene looks like, as plain data for viewers and exporters. */
import type { Quat } from "../../math/quat.ts";
import type { Vec3 } from "../../math/vec3.ts";

/** A rod's outline. Its centre line is the state key `<name>.points`. */
export interface RodGeometry {
  /** The rod's name. */
  name: string;
  /** Its length at rest, in metres. */
  length: number;
  /** Each segment's radius, in metres. */
  radius: number[];
  /** The radius of the ball on its end in metres, or 0 without one. */
  tip_radius: number;
  /** Whether it is a ring. */
  closed: boolean;
}

/** One rigid shape. Cylinders and capsules lie along its z axis, and a plane is z = 0. */
export interface ShapeGeometry {
  /** The shape or robot link whose `pos` and `quat_xyzw` carry it, or `"world"`. */
  body: string;
  /** Which solid it is. A sphere is an ellipsoid. */
  kind: "plane" | "box" | "ellipsoid" | "cylinder" | "capsule" | "mesh";
  /** Half its size along x, y and z in metres, a capsule's caps included. For a mesh, how far its vertices reach. */
  half_extents: Vec3;
  /** Its origin in the body's frame, in metres. */
  pos: Vec3;
  /** Its orientation in the body's frame, with w last. */
  quat_xyzw: Quat;
  /** A mesh's vertices in metres, three numbers each. */
  vertices?: number[];
  /** A mesh's triangles, three vertex indices each, anticlockwise from outside. */
  faces?: number[];
  /** Red, green and blue from 0 to 1, if a robot's file gives them. */
  color?: Vec3;
}

/** All that there is to draw. */
export interface SceneGeometry {
  /** The rods. */
  rods: RodGeometry[];
  /** The shapes, and the parts of robots: their visual meshes where they have any. */
  shapes: ShapeGeometry[];
}

export type Solid = Pick<ShapeGeometry, "kind" | "half_extents" | "vertices" | "faces">;

/** A primitive from its size as MuJoCo gives it: a radius and half the straight length, or three half extents. */
export function primitiveSolid(kind: Exclude<Solid["kind"], "mesh"> | "sphere", [a, b, c]: readonly number[]): Solid {
  if (kind === "plane") return { kind, half_extents: [0, 0, 0] };
  if (kind === "sphere") return { kind: "ellipsoid", half_extents: [a, a, a] };
  if (kind === "cylinder" || kind === "capsule") return { kind, half_extents: [a, a, kind === "capsule" ? a + b : b] };
  return { kind, half_extents: [a, b, c] };
}

/** Vertices keep 7 digits, which is all that drawing uses, so that they are short as text. */
export function meshSolid(vertices: ArrayLike<number>, faces: ArrayLike<number>): Solid {
  const rounded = Array.from(vertices, (value) => Number(value.toPrecision(7)));
  const reach: Vec3 = [0, 0, 0];
  rounded.forEach((value, i) => (reach[i % 3] = Math.max(reach[i % 3], Math.abs(value))));
  return { kind: "mesh", half_extents: reach, vertices: rounded, faces: Array.from(faces) };
}
