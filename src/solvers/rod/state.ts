/** What a world carries from step to step, and the scratch of one step. Vectors hold four numbers a node. */
import { POSE_SIZE } from "../../math/flat.ts";
import type { Model } from "../../model/types.ts";
import { EFFECTIVE_STEP, STEP } from "./kernel/figure.ts";
import type { KernelArrays } from "./kernel/memory.ts";
import { Flow } from "./plasticity.ts";

export * as Strain from "./kernel/strain.ts";

/** Offsets into {@link RodState.scalars}. */
export const Scalar = {
  /** Outside work since the built state. */
  WORK: 0,
  /** How many times the last step was halved, which sets the spacing of the history. */
  LEVEL: 1,
  CONTACT_ENERGY: 2,
  /** One is spare, which keeps the vectors after them aligned. */
  SIZE: 4,
} as const;

/** Views into one array, `all`, so that saving is a copy. A node's fourth number is its segment's spin. */
export interface RodState {
  all: Float64Array;
  scalars: Float64Array;
  position: Float64Array;
  velocity: Float64Array;
  lastVelocity: Float64Array;
  /** The displacement over the last step. */
  lastMove: Float64Array;
  /** Each segment's material frame as a quaternion. Signs stay continuous along the rod and in time. */
  frames: Float64Array;
  strains: Float64Array;
  /** The pose of everything that a rod can touch or hang on. */
  poses: Float64Array;
  holds: Float64Array;
  plastic: Float64Array;
  /** For each rod, how many more steps forget their history after an impact. */
  restarts: Float64Array;
}

/** How many of each thing a state holds; `holds` and `plastic` are counts of numbers. */
export type StateSizes = Record<"nodes" | "rods" | "poses" | "holds" | "plastic", number>;

export function stateLength({ nodes, rods, poses, holds, plastic }: StateSizes): number {
  return Scalar.SIZE + 24 * nodes + rods + POSE_SIZE * poses + holds + plastic;
}

/** Divides `all`, which has {@link stateLength} numbers. */
export function createState(all: Float64Array, { nodes, rods, poses, holds, plastic }: StateSizes): RodState {
  let used = 0;
  const take = (count: number): Float64Array => all.subarray(used, (used += count));
  return {
    all,
    scalars: take(Scalar.SIZE),
    position: take(4 * nodes),
    velocity: take(4 * nodes),
    lastVelocity: take(4 * nodes),
    lastMove: take(4 * nodes),
    frames: take(4 * nodes),
    strains: take(4 * nodes),
    poses: take(POSE_SIZE * poses),
    holds: take(holds),
    plastic: take(plastic),
    restarts: take(rods),
  };
}

/** A step works here alone until it is accepted, so a failed one needs no undoing. Fractions start as NaN to stay unboxed. */
export class Workspace {
  /** The unknowns: the displacement since the step began. */
  readonly move: Float64Array;
  /** `move` as first guessed. */
  readonly guess: Float64Array;
  /** The displacement that inertia and gravity alone would give. */
  readonly coast: Float64Array;
  /** Positions, frames and poses at the end of the step, for the present `move`. */
  readonly points: Float64Array;
  readonly frames: Float64Array;
  readonly poses: Float64Array;
  /** One number a node. */
  readonly twist: Float64Array;
  /** A block of `Flow` for each node, used by joints that work in the material frame. */
  readonly flows: Float64Array;
  /** The tension that the last solve predicted. */
  readonly tension: Float64Array;
  /** What the kernel's calls take and give: see `kernel/figure.ts`. */
  readonly figures: Float64Array;
  /** The step's length h, and the 2h/3 that takes its place in BDF2. */
  step = NaN;
  effectiveStep = NaN;
  /** The share of the last Newton correction that was applied, and its largest turn of a segment in radians. */
  scale = NaN;
  correction = NaN;
  /** The energy in the bend stops and in the springs of oriented joints, as last evaluated. */
  springEnergy = NaN;
  iteration = 0;
  /** Where the rings' links and their terms start. */
  firstRingLink = 0;
  firstRingTerm = 0;
  /** Whether compression may lower the stiffness matrix. It is dropped for a step whose matrix is not positive. */
  softens = true;

  constructor(arrays: KernelArrays, poses: number) {
    this.move = arrays.move;
    this.guess = new Float64Array(arrays.move.length);
    this.coast = arrays.coast;
    this.points = arrays.points;
    this.frames = arrays.frames;
    this.poses = new Float64Array(POSE_SIZE * poses);
    this.twist = arrays.twist;
    this.flows = new Float64Array(Flow.SIZE * arrays.twist.length);
    this.tension = arrays.tension;
    this.figures = arrays.figures;
  }

  /** Sets the step to the model's, halved `level` times. */
  setStep({ dt, substeps }: Model, level: number): void {
    this.figures[STEP] = this.step = dt / substeps / (1 << level);
    this.figures[EFFECTIVE_STEP] = this.effectiveStep = (2 / 3) * this.step;
  }
}
