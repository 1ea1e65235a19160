/** What a world carries from step to step, and the scratch of one step. Vectors hold four numbers a node. */
import { POSE_SIZE } from "../../math/flat.ts";
import { Flow } from "./plasticity.ts";

/** Offsets into each node's four numbers of {@link RodState.strains}. */
export const Strain = {
  LENGTH: 0,
  LAST_LENGTH: 1,
  /** Near enough to the joint's twist to tell how many whole turns it holds. */
  TWIST: 2,
  TENSION: 3,
} as const;

/** Offsets into {@link RodState.scalars}. */
export const Scalar = {
  /** Outside work since the built state. */
  WORK: 0,
  /** How many times the last step was halved, which sets the spacing of the history. */
  LEVEL: 1,
  CONTACT_ENERGY: 2,
  SIZE: 3,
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

export function createState({ nodes, rods, poses, holds, plastic }: StateSizes): RodState {
  const all = new Float64Array(Scalar.SIZE + 24 * nodes + rods + POSE_SIZE * poses + holds + plastic);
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
  /** The tension that the present stretch gives, and the one that the last solve predicted. */
  readonly stretchTension: Float64Array;
  readonly tension: Float64Array;
  /** The step's length h, and the 2h/3 that takes its place in BDF2. */
  step = NaN;
  effectiveStep = NaN;
  /** The share of the last Newton correction that was applied, and its largest turn of a segment in radians. */
  scale = NaN;
  correction = NaN;
  /** Elastic energy in the joints, as last evaluated. */
  jointEnergy = NaN;
  iteration = 0;
  /** Where the rings' links and their terms start. */
  firstRingLink = 0;
  firstRingTerm = 0;
  /** Whether compression may lower the stiffness matrix. It is dropped for a step whose matrix is not positive. */
  softens = true;

  constructor(nodes: number, poses: number) {
    this.move = new Float64Array(4 * nodes);
    this.guess = new Float64Array(4 * nodes);
    this.coast = new Float64Array(4 * nodes);
    this.points = new Float64Array(4 * nodes);
    this.frames = new Float64Array(4 * nodes);
    this.poses = new Float64Array(POSE_SIZE * poses);
    this.twist = new Float64Array(nodes);
    this.flows = new Float64Array(Flow.SIZE * nodes);
    this.stretchTension = new Float64Array(nodes);
    this.tension = new Float64Array(nodes);
  }
}
