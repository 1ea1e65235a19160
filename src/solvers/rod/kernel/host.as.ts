// What the kernel asks of TypeScript within a step. coupling.ts answers, and says what each call means.
import { Local, Vec3 } from "./math.as";

/** A vector that acts at a point, in the world frame. */
@unmanaged
export class PointLoad {
  point: Vec3;
  vector: Vec3;

  @inline static of(point: Vec3, vector: Vec3): PointLoad {
    const load = Local.of<PointLoad>();
    load.point = point;
    load.vector = vector;
    return load;
  }
}

/** A constraint's row as a rigid body sees it: a direction, and its moment about the world's origin. */
@unmanaged
export class WrenchRow {
  direction: Vec3;
  moment: Vec3;

  @inline setForce(direction: Vec3, point: Vec3): void {
    this.direction = direction;
    this.moment = point.cross(direction);
  }
}

@unmanaged
export class WrenchRows {
  x: WrenchRow;
  y: WrenchRow;
  z: WrenchRow;

  @inline @operator("[]") get(k: i32): WrenchRow {
    return changetype<WrenchRow>(changetype<usize>(this) + offsetof<WrenchRow>() * <usize>k);
  }
}

export declare function moveBodies(tick: i32): void;
export declare function predictBodies(tick: i32): void;
export declare function bodyError(): f64;
export declare function addBodyJacobian(poseIndex: i32, rows: WrenchRows): void;
export declare function addBodyLoad(poseIndex: i32, load: PointLoad): void;
export declare function addBodyImpulse(poseIndex: i32, impulse: PointLoad): void;
export declare function restartBody(poseIndex: i32): void;
export declare function inverseMassOf(poseIndex: i32): f64;
export declare function assembleBodies(): i32;
export declare function correctBodies(): bool;
export declare function acceptBodies(): void;
export declare function rejectBodies(): void;
