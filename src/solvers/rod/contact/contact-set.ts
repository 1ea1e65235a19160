/** The contacts of the step in progress, and those remembered from the last one. */
import type { KernelArrays } from "../kernel/memory.ts";
import type { Structure } from "../structure.ts";
import type { Collider } from "./collider.ts";

/** Offsets into a contact's record. Vectors of two are along the two tangents. */
export const Touch = {
  ALONG: 0,
  ALONG_PARTNER: 1,
  /** The unit normal from the partner to the capsule, then two tangents. */
  AXES: 2,
  /** Between the surfaces, less any allowance. Negative in overlap. */
  GAP: 11,
  /** How far the surfaces have moved past each other in this step. */
  SLIP: 12,
  /** The friction that the step began with. */
  ANCHOR: 14,
  /** The direction of the last solve's friction, shorter when that was inside the cone. */
  DUAL: 16,
  STIFFNESS: 18,
  FRICTION_STIFFNESS: 19,
  MU: 20,
  /** The thinner part's radius. */
  THINNER: 21,
  /** The normal force as last solved, and the one that sets the friction limit. */
  LOAD: 22,
  LIMIT_LOAD: 23,
  /** Overlap that the pair was built or put with. It carries no force, and shrinks with time. */
  ALLOWANCE: 24,
  /** How far commands and the shrinking allowance moved the partner's surface, along the three axes. */
  DRIVEN: 25,
  /** The distance from the rod's axis to what it would rock about. */
  ROCKING: 28,
  /** Whether it can be an impact: it carried nothing in the last step. */
  FRESH: 29,
  /** The overlap that the step began with. */
  START_DEPTH: 30,
  /** Whether the next solve takes it as stuck, whatever its present slip. */
  STICKING: 31,
  SIZE: 32,
} as const;

/** Offsets into a remembered contact. */
export const Memory = {
  CAPSULE: 0,
  PARTNER: 1,
  ALONG: 2,
  NORMAL: 3,
  /** The friction on the partner, in the world frame. */
  FRICTION: 6,
  LOAD: 9,
  DEPTH: 10,
  ALLOWANCE: 11,
  STUCK: 12,
  SIZE: 13,
} as const;

/** Room for contacts: enough for a tight knot in segments a third of the radius long. */
export function contactCapacity(nodes: number): number {
  return 256 + Math.min(48 * nodes, 8 * nodes + 50_000);
}

/** A partner is a capsule's index, or the bitwise complement of a collider's. */
export class ContactSet {
  readonly colliders: Collider[];
  /** Whether anything can touch at all. */
  readonly searches: boolean;
  /** Friction for each rod against every rod and then every collider. */
  readonly friction: Float64Array;

  count = 0;
  /** The link of contact 0. */
  firstLink = 0;
  readonly records: Float64Array;
  readonly capsules: Int32Array;
  readonly partners: Int32Array;
  /** Each capsule's contacts as a list that ends at -1. */
  readonly head: Int32Array;
  readonly next: Int32Array;

  remembered = 0;
  readonly memory: Float64Array;
  readonly memoryHead: Int32Array;
  readonly memoryNext: Int32Array;

  readonly balls: Float64Array;
  readonly extents: Float64Array;
  ballsPlaced = false;
  /** The displacement and the poses that the last search followed. */
  readonly searchedMove: Float64Array;
  readonly searchedPoses: Float64Array;
  /** Pairs that the last search saw come too close to trust a changed path, and those of them that cross. */
  narrowEscapes = 0;
  crossings = 0;
  overflowed = false;
  /** Set while taking stock after a jump, when an overlap is forgiven instead of pushed out at once. */
  forgiving = false;

  constructor(structure: Structure, colliders: Collider[], poseNumbers: number, arrays: KernelArrays) {
    const { nodes, rods } = structure;
    const capacity = contactCapacity(nodes);
    this.colliders = colliders;
    this.searches = colliders.length > 0 || rods.length > 1 || rods.some((rod) => rod.selfContact);
    this.friction = new Float64Array(rods.length * (rods.length + colliders.length));
    this.records = new Float64Array(Touch.SIZE * capacity);
    this.capsules = new Int32Array(capacity);
    this.partners = new Int32Array(capacity);
    this.head = new Int32Array(nodes).fill(-1);
    this.next = new Int32Array(capacity);
    this.memory = new Float64Array(Memory.SIZE * capacity);
    this.memoryHead = new Int32Array(nodes).fill(-1);
    this.memoryNext = new Int32Array(capacity);
    this.balls = arrays.balls;
    this.extents = arrays.extents;
    this.searchedMove = arrays.searchedMove;
    this.searchedPoses = new Float64Array(poseNumbers);
  }

  begin(): void {
    for (let index = 0; index < this.count; index++) this.head[this.capsules[index]] = -1;
    this.count = 0;
    this.overflowed = false;
  }

  /** Gives the new contact's index, or -1 when there is no room. */
  add(capsule: number, partner: number): number {
    if (this.count === this.capsules.length) {
      this.overflowed = true;
      return -1;
    }
    const index = this.count++;
    this.capsules[index] = capsule;
    this.partners[index] = partner;
    this.next[index] = this.head[capsule];
    this.head[capsule] = index;
    return index;
  }

  forget(): void {
    for (let i = 0; i < this.remembered; i++) this.memoryHead[this.memory[Memory.SIZE * i + Memory.CAPSULE] | 0] = -1;
    this.remembered = 0;
  }

  /** Takes the next block of `memory`, which the caller has filled, as a remembered contact. */
  remember(): void {
    const index = this.remembered++;
    const capsule = this.memory[Memory.SIZE * index + Memory.CAPSULE] | 0;
    this.memoryNext[index] = this.memoryHead[capsule];
    this.memoryHead[capsule] = index;
  }
}
