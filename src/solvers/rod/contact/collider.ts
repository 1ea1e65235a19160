/** A convex shape that rods can touch, and the distance from a point to it. */
import type { Vec3 } from "../../../math/vec3.ts";
import type { Geometry } from "../../../model/types.ts";
import { Hull } from "./hull.ts";
import { probe, Probe } from "./probe.ts";

const { DISTANCE, NORMAL, POINT, ROUNDING } = Probe;

export const Kind = { PLANE: 0, CAPSULE: 1, BOX: 2, CYLINDER: 3, HULL: 4 } as const;

/** Where a collider is and what it belongs to. */
export interface Placement {
  /** The body's name, for reports. */
  name: string;
  /** The index of its pose. */
  frame: number;
  /** Frames that cannot move against each other share a group. */
  group: number;
  /** Its friction against one of the model's rods, for one world's parameters. */
  friction(rod: number, params: Float64Array): number;
}

export class Collider {
  readonly kind: number;
  readonly placement: Placement;
  /** A box about the shape, in its frame: the centre, then the half extents. */
  readonly bounds = new Float64Array(6);
  /** The farthest point's distance from the frame's origin. */
  readonly reach: number = NaN;
  private readonly radius: number = NaN;
  private readonly halfHeight: number = NaN;
  private readonly hull: Hull | undefined;

  constructor(geometry: Geometry, placement: Placement) {
    this.placement = placement;
    let half: Vec3 = [0, 0, 0];
    if (geometry.kind === "plane") this.kind = Kind.PLANE;
    else if (geometry.kind === "box") [this.kind, half] = [Kind.BOX, geometry.halfExtents];
    else if (geometry.kind === "mesh") {
      this.kind = Kind.HULL;
      this.hull = new Hull(geometry.vertices, geometry.faces);
      this.bounds.set(this.hull.centre);
      half = this.hull.halfExtents;
    } else {
      this.kind = geometry.kind === "cylinder" ? Kind.CYLINDER : Kind.CAPSULE;
      this.radius = geometry.radius;
      this.halfHeight = geometry.kind === "sphere" ? 0 : geometry.halfHeight;
      half = [this.radius, this.radius, this.halfHeight + (this.kind === Kind.CAPSULE ? this.radius : 0)];
    }
    this.bounds.set(half, 3);
    this.reach = Math.hypot(...half.map((extent, k) => extent + Math.abs(this.bounds[k])));
  }

  /** Call before a run of nearby probes, whose results then do not depend on earlier runs. */
  restart(): void {
    this.hull?.restart();
  }

  /** Fills {@link probe} for its point, which is in the shape's frame. */
  measure(): void {
    probe[ROUNDING] = 0;
    if (this.kind === Kind.BOX) this.measureBounds();
    else if (this.kind === Kind.CAPSULE) this.measureCapsule();
    else if (this.kind === Kind.CYLINDER) this.measureCylinder();
    else if (this.hull) this.hull.measure();
    else {
      probe[NORMAL] = probe[NORMAL + 1] = 0;
      probe[NORMAL + 2] = 1;
      probe[DISTANCE] = probe[POINT + 2];
    }
  }

  /** As {@link measure}, for the bounding box. */
  // prettier-ignore
  measureBounds(): void {
    const { bounds } = this;
    const x = probe[POINT] - bounds[0], y = probe[POINT + 1] - bounds[1], z = probe[POINT + 2] - bounds[2];
    const beyondX = Math.abs(x) - bounds[3], beyondY = Math.abs(y) - bounds[4], beyondZ = Math.abs(z) - bounds[5];
    const outX = beyondX > 0 ? (x < 0 ? -beyondX : beyondX) : 0;
    const outY = beyondY > 0 ? (y < 0 ? -beyondY : beyondY) : 0;
    const outZ = beyondZ > 0 ? (z < 0 ? -beyondZ : beyondZ) : 0;
    const squared = outX * outX + outY * outY + outZ * outZ;
    if (squared > 0) {
      const distance = (probe[DISTANCE] = Math.sqrt(squared));
      probe[NORMAL] = outX / distance; probe[NORMAL + 1] = outY / distance; probe[NORMAL + 2] = outZ / distance;
      return;
    }
    const nearest = beyondX >= beyondY && beyondX >= beyondZ ? 0 : beyondY >= beyondZ ? 1 : 2;
    probe[DISTANCE] = Math.max(beyondX, beyondY, beyondZ);
    probe[NORMAL] = probe[NORMAL + 1] = probe[NORMAL + 2] = 0;
    probe[NORMAL + nearest] = probe[POINT + nearest] < bounds[nearest] ? -1 : 1;
  }

  private measureCapsule(): void {
    const x = probe[POINT];
    const y = probe[POINT + 1];
    const z = probe[POINT + 2] - Math.max(-this.halfHeight, Math.min(probe[POINT + 2], this.halfHeight));
    const fromAxis = Math.sqrt(x * x + y * y + z * z);
    probe[NORMAL] = fromAxis > 0 ? x / fromAxis : 1;
    probe[NORMAL + 1] = fromAxis > 0 ? y / fromAxis : 0;
    probe[NORMAL + 2] = fromAxis > 0 ? z / fromAxis : 0;
    probe[DISTANCE] = fromAxis - this.radius;
    probe[ROUNDING] = this.radius;
  }

  private measureCylinder(): void {
    const x = probe[POINT];
    const y = probe[POINT + 1];
    const fromAxis = Math.sqrt(x * x + y * y);
    const side = fromAxis - this.radius;
    const cap = Math.abs(probe[POINT + 2]) - this.halfHeight;
    const onRim = side > 0 && cap > 0;
    const distance = (probe[DISTANCE] = onRim ? Math.sqrt(side * side + cap * cap) : Math.max(side, cap));
    const outward = onRim ? side / distance : side > cap ? 1 : 0;
    const upward = onRim ? cap / distance : 1 - outward;
    probe[NORMAL] = fromAxis > 0 ? (outward * x) / fromAxis : outward;
    probe[NORMAL + 1] = fromAxis > 0 ? (outward * y) / fromAxis : 0;
    probe[NORMAL + 2] = probe[POINT + 2] < 0 ? -upward : upward;
    if (upward === 0) probe[ROUNDING] = this.radius;
  }
}
