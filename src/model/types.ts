/**
 * The compiled scene: constant, plain data that survives `structuredClone`, so that workers get it whole.
 * Everything is SI, in the world frame unless it says otherwise, and quaternions are x, y, z, w.
 * What differs between worlds is in `params.ts`.
 */
import type { Quat } from "../math/quat.ts";
import type { Vec3 } from "../math/vec3.ts";
import type { RobotModel, Sensor } from "./robot/robot.ts";

/** Stands for the world where a body's index is expected. */
export const WORLD = -1;

export interface Model {
  worlds: number;
  /** The control period. */
  dt: number;
  /** Nominal physics steps in one control period. */
  substeps: number;
  /** Whether the rod solver may join several of them into one, where its error allows: `physics_step: "auto"`. */
  errorControl: boolean;
  gravity: Vec3;
  /** The names of all rods, shapes and robots in the order added. Other parts refer to them by `object` index. */
  objects: string[];
  rods: RodModel[];
  /** One body for each shape, and for each link and site of a robot. A body comes after its `parent`. */
  bodies: BodyModel[];
  shapes: ShapeModel[];
  robots: RobotModel[];
  /** Every robot's hinge and slide joints as `<robot>/<joint>`, robot by robot. */
  joints: string[];
  /** Every robot's actuators as `<robot>/<actuator>`, robot by robot. */
  actuators: string[];
  /** Every robot's sensors, named `<robot>/<sensor>`, robot by robot. */
  sensors: Sensor[];
  attachments: AttachmentModel[];
  /** What `set_friction` fixed. */
  frictions: PairFriction[];
  /** What `set_collision` said, by name and in order. */
  collisions: { a: string; b: string; collide: boolean }[];
  /** In kg/m³ and m/s. Without it the air is still, and has no buoyancy. */
  fluid?: { density: number; velocity: Vec3 };
}

export interface PairFriction {
  /** Object indices; they are equal for a rod against itself. */
  a: number;
  b: number;
  /** Where the rule is for one link of the robot `a` or `b`, that link's body. */
  linkA?: number;
  linkB?: number;
  mu: number;
}

/** A rod of N segments, N + 1 nodes and N - 1 joints; a ring has one more, where node N meets node 0. Arrays hold one value a segment unless they say otherwise. */
export interface RodModel {
  name: string;
  object: number;
  segments: number;
  /** Whether `segments` was left to the default. */
  defaultCount: boolean;
  /** Whether its segments are the links of a MuJoCo cable: see `jointLengths`. */
  linked?: boolean;
  /** The sum of `restLength`. */
  length: number;
  /** The built centre line, 3 (N + 1). */
  nodes: Float64Array;
  /** The built material frames, 4 N: local +z runs along the segment, and each is carried from the last with its joint's `builtTwist`. */
  frames: Float64Array;
  restLength: Float64Array;
  /**
   * The stress-free bend of each joint, two numbers each: the x and y parts of the rotation vector that turns segment j's
   * tangent into segment j + 1's, in segment j's frame. All zero for a straight rest shape.
   */
  restBend: Float64Array;
  radius: Float64Array;
  massPerLength: Float64Array;
  EA: Float64Array;
  /** Bending stiffness about the material x and y axes. */
  EIx: Float64Array;
  EIy: Float64Array;
  GJ: Float64Array;
  /** N s. */
  stretchDamping: Float64Array;
  /** N m² s. */
  bendDamping: Float64Array;
  twistDamping: Float64Array;
  restitution: number;
  /** The tip ball's radius, or 0 without one. Its mass is a parameter. */
  tipRadius: number;
  clampStart: boolean;
  clampEnd: boolean;
  selfContact: boolean;
  closed: boolean;
  /** The total twist it starts with, and each joint's fraction of it. */
  twist: number;
  builtTwist: Float64Array;
  /** Frames carried round a ring come back turned by this much, which is no twist of the material. */
  seamTwist: number;
  airDrag: number;
  /** Present when some material yields: σy / E (infinite where it does not), H / E, and 3 G / E. */
  plastic?: { yieldStrain: Float64Array; hardening: Float64Array; shear: Float64Array };
}

/**
 * - `static` never moves, and `kinematic` moves as commanded.
 * - `free` and `link` (of a robot) are moved by MuJoCo.
 * - `child` is a shape or a site that is fixed to another body.
 */
export type BodyKind = "static" | "kinematic" | "free" | "link" | "child";

export interface BodyModel {
  name: string;
  object: number;
  kind: BodyKind;
  /** The built pose. */
  pos: Vec3;
  quat: Quat;
  /** The body that carries this one: itself, or for a `child` its nearest ancestor that is no child. */
  carrier: number;
  /** The pose in the carrier's frame. */
  localPos: Vec3;
  localQuat: Quat;
  /** The body that it hangs from, or {@link WORLD}: a child's carrier, a link's parent, or what carries a robot's mount. */
  parent: number;
  /** Set for a robot's site, which is a frame and nothing more. */
  site?: true;
}

/** In the body's frame. A plane is z = 0 and faces +z; cylinders and capsules lie along z. */
export type Geometry =
  | { kind: "plane" }
  | { kind: "sphere"; radius: number }
  | { kind: "box"; halfExtents: Vec3 }
  /** A capsule's `halfHeight` is that of its straight part. */
  | { kind: "cylinder" | "capsule"; radius: number; halfHeight: number }
  /** A convex hull: 3 numbers a vertex, and 3 indices a triangle, anticlockwise from outside. */
  | { kind: "mesh"; vertices: Float64Array; faces: Int32Array }
  | Surface;

/** The true surface of a part that need not be convex. Its vertices are welded, and no triangle is degenerate. */
export interface Surface {
  kind: "surface";
  vertices: Float64Array;
  faces: Int32Array;
  /** Whether it encloses a solid. Its triangles are then anticlockwise from outside. */
  closed: boolean;
  /** For each triangle, the index of the round wall that it stands in for, or -1. */
  wallOf?: Int32Array;
  walls?: Wall[];
  /** Convex solids that together are this one, where they are known. */
  parts?: ConvexPart[];
}

/** A short piece of the surface at a fixed distance from a curve. The curve is `point` + `tangent` s + `curvature` s² / 2. */
export interface Wall {
  point: Vec3;
  tangent: Vec3;
  curvature: Vec3;
  /** Negative for a bore, which faces the curve. */
  radius: number;
}

export interface ConvexPart {
  geometry: Exclude<Geometry, Surface>;
  pos: Vec3;
  quat: Quat;
}

export interface ShapeModel {
  name: string;
  object: number;
  body: number;
  geometry: Geometry;
  mass: number;
  restitution: number;
  collide: boolean;
  stickAnchor: boolean;
}

export interface AttachmentModel {
  name: string;
  /** The held rod, or -1 if it holds the free body `held`. */
  rod: number;
  held?: number;
  /** For a junction, the holding rod and the fraction of its arc length. `body` then means nothing. */
  toRod?: { rod: number; at: number };
  /** In newtons. */
  breakForce?: number;
  /** The fraction of the arc length, from 0 at the start to 1 at the end. */
  at: number;
  /** A body's index, or {@link WORLD}. */
  body: number;
  /** The held point in the body's frame. Without it, the rod is held where it is. */
  offset?: Vec3;
  joint: "pivot" | "weld";
  /** Metres of rod that a weld holds. Without it, one segment. */
  length?: number;
  active: boolean;
}
