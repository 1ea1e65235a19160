/** How rigid bodies with their own dynamics join the rods' solve: as a dense border after the rods' unknowns. */
import type { Collider } from "./contact/collider.ts";
import type { LinearSystem } from "./linear/system.ts";
import type { Workspace } from "./state.ts";

/** A row of a link as a rigid body sees it: a direction, then its moment about the world's origin. */
export const WRENCH_ROW = 6;

export interface Border {
  /** The most unknowns it may add. */
  readonly size: number;
  /** The most terms it may add to one link. */
  readonly termsPerLink: number;
  /** How many poses it needs after those of the model's bodies and the world's. */
  readonly extraPoses: number;
  /** Its bodies' shapes, beside the model's own. */
  readonly colliders: Collider[];
  /** Whether it moves the frame with this pose index. */
  carries(frame: number): boolean;
  /** For a frame that it moves, a number shared by the frames that cannot move against it. */
  groupOf(frame: number): number;
  /** Roughly the inverse of the mass that a frame puts up against a push, in 1/kg. */
  mobility(frame: number): number;
  /** Writes its frames' present poses. */
  writePoses(poses: Float64Array): void;
  /**
   * Steps its bodies as if the rods' force stayed the same, and writes where that leaves them.
   * The step starts at the inputs' clock.
   */
  predict(work: Workspace): void;
  /** Adds to the newest link the terms for minus the motion of `frame` along three {@link WRENCH_ROW}s. */
  addTerms(system: LinearSystem, frame: number, rows: Float64Array): void;
  /** Adds the stiffness of a steady force on the rod, given as point then force, whose point `frame` carries. */
  addLoad(frame: number, load: Float64Array): void;
  /** Gives `frame` minus an impulse on the rod, as point then impulse, within the next step. */
  addImpulse(frame: number, impulse: Float64Array): void;
  /** Writes its own matrix and right side. */
  assemble(system: LinearSystem, work: Workspace): void;
  /** Applies its share of the solution, and moves its poses to match. */
  correct(system: LinearSystem, work: Workspace): void;
  accept(): void;
  /** Returns to the start of the step. */
  reject(): void;
}
