/**
 * Enforces holds within a step. Each held point and each held spin is a link with a very stiff spring, so one code
 * path serves the world, kinematic bodies and the border, and the spring's force is the reaction.
 */
import { WRENCH_ROW } from "./border.ts";
import { copyAt, crossInto, dotAt, normalizeAt, POSE_QUAT, POSE_SIZE, productInto, toWorld } from "../../math/flat.ts";
import { Grip, Held, type Hold } from "./hold.ts";
import { LINK_FORCE, LINK_MOTION, LINK_SIZE, LINK_STIFFNESS, SEGMENT_SIZE, TANGENT } from "./linear/layout.ts";
import { Property } from "./properties.ts";
import { Scalar } from "./state.ts";
import type { RodWorld } from "./world.ts";

/** A hold is at least this stiff in N/m, and at least this many times as stiff as the rod beside it. */
const LEAST_STIFFNESS = 1e9;
const STIFFNESS_RATIO = 1e4;
/** A grip that is out of place closes its distance within this time, and at this speed at least (m/s, rad/s). */
const REEL_TIME = 0.05;
const REEL_SPEED = 1;
const REEL_TURN_RATE = 20;

// One record for each of the holds' links, which are the system's first.
/** The rod's offset from where it is held, and its force; a spin uses the first number of each. */
const [GAP, FORCE] = [0, 3];
/** How far commands moved the held point in this step. */
const DRIVEN = 6;
/** Where the point's numbers are in `state.holds`, and whether this is its spin. */
const [HELD, IS_SPIN] = [9, 10];
const [STIFFNESS, MAX_FORCE, YIELDING] = [11, 12, 13];
/** The direction of a yielding point's force, and the distance at which that direction settles. */
const [PULL, SHORTEST_LAG] = [14, 17];
const RECORD_SIZE = 18;

const scratch = new Float64Array(3 * POSE_SIZE + 10);
const [START, END, REELED, TURN, LOAD] = [0, POSE_SIZE, 2 * POSE_SIZE, 3 * POSE_SIZE, 3 * POSE_SIZE + 4];
const rows = new Float64Array(3 * WRENCH_ROW);

/** The stiffness in N/m of a spring that holds a node still for all practical purposes. */
export function tieStiffness({ structure, properties, work }: RodWorld, node: number): number {
  const { values } = properties;
  const segment = structure.endNode[node] - 1;
  const joint = Math.max(segment, structure.rodStart[structure.rodOf[node]] + 1);
  const length = structure.restLength[segment];
  const local =
    values[Property.SIZE * segment + Property.STRETCH] +
    values[Property.SIZE * joint + Property.BEND_Y] / (length * length) +
    values[Property.SIZE * node + Property.MASS] / (work.effectiveStep * work.effectiveStep);
  return Math.max(LEAST_STIFFNESS, STIFFNESS_RATIO * local);
}

export class HoldLinks {
  count = 0;
  private readonly records: Float64Array;
  /** Each grip's pose in its body at the end of the step. */
  private readonly reeled: Float64Array;
  private readonly world: RodWorld;

  constructor(world: RodWorld) {
    this.world = world;
    this.records = new Float64Array(RECORD_SIZE * HoldLinks.capacity(world.holds));
    this.reeled = new Float64Array(POSE_SIZE * world.holds.length);
  }

  static capacity(holds: Hold[]): number {
    return holds.reduce((sum, hold) => sum + 2 * hold.capacity - 1, 0);
  }

  /** Moves the first guess of every welded or pinned node to its place. Call it before the segments are placed. */
  guide(): void {
    const { holds, state, work } = this.world;
    for (let index = 0; index < holds.length; index++) {
      const { base } = holds[index];
      if (state.holds[base + Grip.ACTIVE] === 0) continue;
      this.reel(index);
      const share = state.holds[base + Grip.SHARE];
      if (state.holds[base + Grip.MAX_FORCE] < Infinity || (share > 0 && share < 1)) continue;
      toWorld(scratch, END, work.poses, POSE_SIZE * holds[index].frame, this.reeled, POSE_SIZE * index);
      this.turnGrip(END, work.poses, index, this.reeled, POSE_SIZE * index);
      for (let point = 0; point < state.holds[base + Grip.POINTS]; point++) {
        const at = 4 * (((state.holds[base + Grip.FIRST] + share) | 0) + point);
        toWorld(scratch, LOAD, scratch, END, state.holds, base + Grip.SIZE + Held.SIZE * point + Held.POSE);
        for (let k = 0; k < 3; k++) work.move[at + k] = scratch[LOAD + k] - state.position[at + k];
      }
    }
  }

  private turnGrip(out: number, poses: Float64Array, index: number, grips: Float64Array, grip: number): void {
    const body = POSE_SIZE * this.world.holds[index].frame;
    productInto(scratch, out + POSE_QUAT, poses, body + POSE_QUAT, grips, grip + POSE_QUAT, 1);
  }

  private reel(index: number): void {
    const { state, work } = this.world;
    const { reeled } = this;
    const { base } = this.world.holds[index];
    const out = POSE_SIZE * index;
    copyAt(reeled, out, state.holds, base + Grip.POSE, POSE_SIZE);
    for (let k = 0; k < 3; k++) reeled[out + k] -= state.holds[base + Grip.OFFSET + k];
    for (let part = 0; part < 2; part++) {
      // The position's error comes first, then the quaternion's vector part, which is half of an angle.
      const error = out + POSE_QUAT * part;
      const size = Math.sqrt(dotAt(reeled, error, reeled, error));
      if (size === 0) continue;
      const speed = Math.max(part === 0 ? REEL_SPEED : REEL_TURN_RATE / 2, size / REEL_TIME);
      for (let k = 0; k < 3; k++) reeled[error + k] *= Math.max(0, 1 - (speed * work.step) / size);
      if (part === 1) {
        reeled[error + 3] += reeled[error + 3] < 0 ? -1e-9 : 1e-9;
        normalizeAt(reeled, error, 4);
      }
    }
    for (let k = 0; k < 3; k++) reeled[out + k] += state.holds[base + Grip.OFFSET + k];
  }

  /** Creates the step's links from the first guess. */
  create(): void {
    const { holds, state, work, system, border } = this.world;
    for (let index = 0; index < holds.length; index++) {
      const hold = holds[index];
      const { base } = hold;
      if (state.holds[base + Grip.ACTIVE] === 0) continue;
      // The border's own motion is no work from outside, so its grips start from their predicted pose.
      const carried = border !== undefined && border.carries(hold.frame);
      const startPoses = carried ? work.poses : state.poses;
      toWorld(scratch, START, startPoses, POSE_SIZE * hold.frame, state.holds, base + Grip.POSE);
      this.turnGrip(START, startPoses, index, state.holds, base + Grip.POSE);
      toWorld(scratch, END, work.poses, POSE_SIZE * hold.frame, this.reeled, POSE_SIZE * index);
      this.turnGrip(END, work.poses, index, this.reeled, POSE_SIZE * index);
      const points = state.holds[base + Grip.POINTS] | 0;
      for (let point = 0; point < points; point++) {
        this.createPoint(hold, point, carried);
        if (point + 1 < points) this.createSpin(hold, point, carried);
      }
    }
    this.count = system.linkCount;
  }

  private startLink(held: number, spin: boolean): number {
    const { system } = this.world;
    const link = system.addLink();
    const record = RECORD_SIZE * link;
    system.setActive(link, true);
    for (let k = 0; k < RECORD_SIZE; k++) this.records[record + k] = 0;
    this.records[record + HELD] = held;
    this.records[record + IS_SPIN] = spin ? 1 : 0;
    this.records[record + MAX_FORCE] = Infinity;
    return record;
  }

  private createPoint(hold: Hold, point: number, carried: boolean): void {
    const { structure, state, work, system, border } = this.world;
    const { records } = this;
    const held = hold.base + Grip.SIZE + Held.SIZE * point;
    const node = (state.holds[hold.base + Grip.FIRST] | 0) + point;
    const share = state.holds[hold.base + Grip.SHARE];
    const record = this.startLink(held, false);
    toWorld(scratch, LOAD, scratch, END, state.holds, held + Held.POSE);
    toWorld(records, record + DRIVEN, scratch, START, state.holds, held + Held.POSE);
    for (let k = 0; k < 3; k++) {
      records[record + DRIVEN + k] = scratch[LOAD + k] - records[record + DRIVEN + k];
      records[record + GAP + k] = -scratch[LOAD + k];
    }
    for (let end = 0; end < 2; end++) {
      const weight = end === 0 ? 1 - share : share;
      if (weight === 0) continue;
      const term = system.addEmptyTerm(node + end);
      for (let k = 0; k < 3; k++) {
        system.terms[term + 5 * k] = weight;
        records[record + GAP + k] += weight * work.points[4 * (node + end) + k];
      }
    }

    records[record + STIFFNESS] = tieStiffness(this.world, node);
    records[record + MAX_FORCE] = state.holds[hold.base + Grip.MAX_FORCE] / state.holds[hold.base + Grip.POINTS];
    records[record + SHORTEST_LAG] = 0.1 * structure.radius[structure.endNode[node] - 1];
    if (state.holds[held + Held.YIELDING] !== 0 && records[record + MAX_FORCE] < Infinity) {
      records[record + YIELDING] = 1;
      copyAt(records, record + PULL, state.holds, held + Held.FORCE, 3);
      normalizeAt(records, record + PULL, 3);
    }

    if (!carried || border === undefined) return;
    for (let row = 0; row < 3; row++) {
      for (let k = 0; k < 3; k++) rows[WRENCH_ROW * row + k] = k === row ? 1 : 0;
      crossInto(rows, WRENCH_ROW * row + 3, scratch, LOAD, rows, WRENCH_ROW * row);
    }
    border.addTerms(system, hold.frame, rows);
    copyAt(scratch, LOAD + 3, state.holds, held + Held.FORCE, 3);
    copyAt(rows, 0, scratch, LOAD, 6);
    border.addLoad(hold.frame, rows);
  }

  private createSpin(hold: Hold, point: number, carried: boolean): void {
    const { structure, state, work, system, border } = this.world;
    const { records } = this;
    const held = hold.base + Grip.SIZE + Held.SIZE * point;
    const segment = (state.holds[hold.base + Grip.FIRST] | 0) + point;
    const record = this.startLink(held, true);
    system.terms[system.addEmptyTerm(segment) + 3] = 1;
    const length = structure.restLength[segment];
    records[record + STIFFNESS] = records[record - RECORD_SIZE + STIFFNESS] * length * length;

    // The turn about the segment's own axis: first from the wanted frame to the guessed one, then over the step.
    productInto(scratch, REELED, scratch, END + POSE_QUAT, state.holds, held + Held.POSE + POSE_QUAT, 1);
    productInto(scratch, TURN, scratch, REELED, work.frames, 4 * segment, -1);
    records[record + GAP] = 2 * Math.atan(scratch[TURN + 2] / scratch[TURN + 3]);
    productInto(scratch, TURN, scratch, START + POSE_QUAT, state.holds, held + Held.POSE + POSE_QUAT, 1);
    productInto(scratch, TURN, scratch, TURN, scratch, REELED, -1);
    records[record + DRIVEN] = (2 * scratch[TURN + 2]) / scratch[TURN + 3];

    if (!carried || border === undefined) return;
    for (let k = 0; k < rows.length; k++) rows[k] = 0;
    copyAt(rows, 3, system.segments, SEGMENT_SIZE * segment + TANGENT, 3);
    border.addTerms(system, hold.frame, rows);
  }

  /** Writes each link's force and stiffness. A yielding point pulls with its limit, and is stiff only sideways. */
  linearise(): void {
    const { records } = this;
    const { links } = this.world.system;
    for (let link = 0; link < this.count; link++) {
      const record = RECORD_SIZE * link;
      const out = LINK_SIZE * link;
      const yielding = records[record + YIELDING];
      const lag = Math.sqrt(dotAt(records, record + GAP, records, record + GAP));
      const limit = records[record + MAX_FORCE];
      const stiffness = yielding ? limit / Math.max(lag, records[record + SHORTEST_LAG]) : records[record + STIFFNESS];
      for (let row = 0, entry = out + LINK_STIFFNESS; row < 3; row++) {
        const pull = yielding * records[record + PULL + row];
        links[out + LINK_FORCE + row] = yielding ? limit * pull : -stiffness * records[record + GAP + row];
        for (let column = 0; column <= row; column++, entry++) {
          links[entry] = stiffness * ((row === column ? 1 : 0) - pull * records[record + PULL + column]);
        }
      }
    }
  }

  /** Takes in a solve, and says whether every link's force is within its limit and as the solve assumed. */
  update(): boolean {
    const { records } = this;
    const { system, work } = this.world;
    let settled = true;
    for (let link = 0; link < this.count; link++) {
      const record = RECORD_SIZE * link;
      for (let k = 0; k < 3; k++) {
        records[record + GAP + k] += work.scale * system.links[LINK_SIZE * link + LINK_MOTION + k];
        records[record + FORCE + k] = -records[record + STIFFNESS] * records[record + GAP + k];
      }
      const limit = records[record + MAX_FORCE];
      if (limit === Infinity) continue;
      const size = Math.sqrt(dotAt(records, record + FORCE, records, record + FORCE));
      const wasYielding = records[record + YIELDING] !== 0;
      const yielding = wasYielding ? dotAt(records, record + FORCE, records, record + PULL) > 0 : size > limit;
      if (yielding !== wasYielding) settled = false;
      records[record + YIELDING] = yielding ? 1 : 0;
      for (let k = 0; yielding && k < 3; k++) {
        records[record + PULL + k] = records[record + FORCE + k] / size;
        records[record + FORCE + k] *= limit / size;
      }
    }
    return settled;
  }

  /** Stores the forces and the grips' poses, and books the work of commanded motion. */
  commit(): void {
    const { records } = this;
    const { holds, state } = this.world;
    for (let link = 0; link < this.count; link++) {
      const record = RECORD_SIZE * link;
      const held = records[record + HELD] | 0;
      const spin = records[record + IS_SPIN] !== 0;
      const stored = held + (spin ? Held.TORQUE : Held.FORCE);
      for (let k = 0; k < (spin ? 1 : 3); k++) {
        const force = records[record + FORCE + k];
        state.scalars[Scalar.WORK] += 0.5 * (state.holds[stored + k] + force) * records[record + DRIVEN + k];
        state.holds[stored + k] = force;
      }
      if (!spin) state.holds[held + Held.YIELDING] = records[record + YIELDING];
    }
    for (let index = 0; index < holds.length; index++) {
      const { base } = holds[index];
      if (state.holds[base + Grip.ACTIVE] === 0) continue;
      copyAt(state.holds, base + Grip.POSE, this.reeled, POSE_SIZE * index, POSE_SIZE);
    }
  }
}
