/**
 * Turns a pair's spots into contacts, each a link with a normal row and two tangent rows.
 *
 * The rows are frozen for the step, so the gap and the slip are linear in the unknowns. A surface point at the arm ρ
 * from the axis moves by dx(s) + dω x ρ, where dω = t x de / L + t dθ. The spin dθ is what lets friction carry torque,
 * and the tilt de gives axial friction its moment.
 */
import { WRENCH_ROW } from "../border.ts";
import { copyAt, crossInto, dotAt, POSE_QUAT, POSE_SIZE, rotateInto, toLocal, toWorld } from "../../../math/flat.ts";
import * as Layout from "../linear/layout.ts";
import { Property } from "../properties.ts";
import type { RodWorld } from "../world.ts";
import { Memory, Touch } from "./contact-set.ts";
import { KNEE, secantRatio } from "./law.ts";
import { pair, Pair, Spot, spots } from "./pair.ts";

const { INVERSE_LENGTH, SEGMENT_SIZE, TANGENT } = Layout;
const { ALLOWANCE, ALONG, ALONG_PARTNER, ANCHOR, AXES, DRIVEN, DUAL, FRESH, FRICTION_STIFFNESS, GAP } = Touch;
const { LIMIT_LOAD, LOAD, MU, ROCKING, SIZE, SLIP, START_DEPTH, STICKING, STIFFNESS, THINNER } = Touch;

/** A pair that has contacts gets another when they miss its true overlap by this many radii. */
const MISSED_DEPTH = 0.1;
/** An allowance shrinks to nothing within about this time, and at this speed at least (m/s). */
const ALLOWANCE_TIME = 0.02;
const ALLOWANCE_SPEED = 0.1;

/** The capsule's displacement against its partner's along the three axes, and the point on its surface. */
const scratch = new Float64Array(9);
const [MOVED, POINT, BEFORE] = [0, 3, 6];
const rows = new Float64Array(3 * WRENCH_ROW);

export function addContacts(world: RodWorld, capsule: number, partner: number, count: number): void {
  const { contacts } = world;
  const { records } = contacts;
  let known = Infinity;
  for (let index = contacts.head[capsule]; index >= 0; index = contacts.next[index]) {
    if (contacts.partners[index] !== partner) continue;
    known = Math.min(known, records[SIZE * index + GAP] - records[SIZE * index + ALLOWANCE], 0);
  }
  const limit = known < Infinity ? pair[Pair.TOUCH] + known - MISSED_DEPTH * pair[Pair.THINNER] : pair[Pair.RANGE];
  const first = contacts.count;
  for (let spot = 0; spot < Spot.SIZE * count; spot += Spot.SIZE) {
    if (spots[spot + Spot.DISTANCE] < limit) createContact(world, capsule, partner, spot);
  }
  if (contacts.count === first) return;
  if (known === Infinity) recall(world, capsule, partner, first);
  for (let index = first; index < contacts.count; index++) settleAllowance(world, SIZE * index);
}

function createContact(world: RodWorld, capsule: number, partner: number, spot: number): void {
  const { structure, properties, work, system, contacts } = world;
  const { records } = contacts;
  const index = contacts.add(capsule, partner);
  if (index < 0) return;
  const at = SIZE * index;
  const thinner = pair[Pair.THINNER];
  const collider = partner < 0 ? contacts.colliders[~partner] : undefined;
  records[at + ALONG] = spots[spot + Spot.ALONG];
  records[at + ALONG_PARTNER] = spots[spot + Spot.ALONG_PARTNER];
  if (collider) {
    const turn = POSE_SIZE * collider.placement.frame + POSE_QUAT;
    rotateInto(records, at + AXES, work.poses, turn, spots, spot + Spot.NORMAL, 1);
  } else copyAt(records, at + AXES, spots, spot + Spot.NORMAL, 3);
  completeAxes(records, at + AXES);
  records[at + GAP] = spots[spot + Spot.DISTANCE] - pair[Pair.TOUCH];
  records[at + THINNER] = thinner;
  records[at + ROCKING] = pair[Pair.TOUCH] + spots[spot + Spot.ROUNDING];

  // Stiffness is per length, so that depth and squeeze do not depend on the segment count. A point counts as a radius,
  // and at a node the two segments share that. Shorter segments divide it further, except at the cap on a rod's end.
  const span = spots[spot + Spot.SPAN];
  const place = capsule + records[at + ALONG];
  const rod = structure.rodOf[capsule];
  const onCap = place === structure.rodStart[rod] || place >= structure.rodStart[rod + 1] - 1;
  const point = onCap ? thinner : Math.min(thinner, structure.restLength[capsule]);
  const own = properties.values[Property.SIZE * capsule + Property.CONTACT];
  const modulus = collider ? own : Math.min(own, properties.values[Property.SIZE * partner + Property.CONTACT]);
  const share = span > 0 || records[at + ALONG] === 0 || records[at + ALONG] === 1 ? 0.5 : 1;
  records[at + STIFFNESS] = modulus * Math.max(span, share * point);
  const rods = structure.rods.length;
  const column = collider ? rods + ~partner : structure.rodOf[partner];
  records[at + MU] = contacts.friction[rod * (rods + contacts.colliders.length) + column];
  records[at + ANCHOR] = records[at + ANCHOR + 1] = records[at + LOAD] = records[at + ALLOWANCE] = 0;
  records[at + DRIVEN] = records[at + DRIVEN + 1] = records[at + DRIVEN + 2] = 0;
  records[at + FRESH] = 1;
  records[at + STICKING] = 0;

  system.addLink(partner >= 0);
  scratch[MOVED] = scratch[MOVED + 1] = scratch[MOVED + 2] = 0;
  addRodTerms(world, at, capsule, partner);
  if (collider) addBodyMotion(world, at, capsule, collider.placement.frame);
  records[at + SLIP] = scratch[MOVED + 1];
  records[at + SLIP + 1] = scratch[MOVED + 2];
  records[at + START_DEPTH] = scratch[MOVED] - records[at + GAP];
}

/** Writes two unit tangents after a unit normal, without branching on its direction (Duff et al. 2017). */
// prettier-ignore
function completeAxes(records: Float64Array, at: number): void {
  const x = records[at], y = records[at + 1], z = records[at + 2];
  const sign = z < 0 ? -1 : 1, a = -1 / (sign + z), b = x * y * a;
  records[at + 3] = 1 + sign * x * x * a; records[at + 4] = sign * b; records[at + 5] = -sign * x;
  records[at + 6] = b; records[at + 7] = sign + y * y * a; records[at + 8] = -y;
}

// prettier-ignore
function addRodTerms({ structure, work, system, contacts }: RodWorld, at: number, capsule: number, partner: number): void {
  const { endNode, radius } = structure;
  const { records } = contacts;
  const { segments, terms } = system;
  const { move } = work;
  const nx = records[at + AXES], ny = records[at + AXES + 1], nz = records[at + AXES + 2];
  for (let side = 0; side < (partner < 0 ? 1 : 2); side++) {
    const own = side === 0 ? capsule : partner, segment = endNode[own] - 1, sign = side === 0 ? 1 : -1;
    const along = segment === own ? records[at + ALONG + side] : 1;
    const headWeight = sign * (1 - along), tailWeight = sign * along;
    const arm = partner < 0 ? pair[Pair.TOUCH] : radius[own];
    const record = SEGMENT_SIZE * segment, inverse = segments[record + INVERSE_LENGTH];
    const tx = segments[record + TANGENT], ty = segments[record + TANGENT + 1], tz = segments[record + TANGENT + 2];
    let head = system.addTerm(segment), tail = system.addTerm(segment + 1);
    const node = 4 * segment;
    for (let row = 0; row < 3; row++, head += 4, tail += 4) {
      const axis = at + AXES + 3 * row;
      const x = records[axis], y = records[axis + 1], z = records[axis + 2];
      // The row's moment about the rod's axis. The arm and the row both change sign on the partner's side.
      const mx = arm * (y * nz - z * ny), my = arm * (z * nx - x * nz), mz = arm * (x * ny - y * nx);
      const tiltX = (my * tz - mz * ty) * inverse, tiltY = (mz * tx - mx * tz) * inverse, tiltZ = (mx * ty - my * tx) * inverse;
      scratch[MOVED + row] +=
        (terms[head] = headWeight * x - tiltX) * move[node] +
        (terms[head + 1] = headWeight * y - tiltY) * move[node + 1] +
        (terms[head + 2] = headWeight * z - tiltZ) * move[node + 2] +
        (terms[head + 3] = mx * tx + my * ty + mz * tz) * move[node + 3] +
        (terms[tail] = tailWeight * x + tiltX) * move[node + 4] +
        (terms[tail + 1] = tailWeight * y + tiltY) * move[node + 5] +
        (terms[tail + 2] = tailWeight * z + tiltZ) * move[node + 6];
      terms[tail + 3] = 0;
    }
  }
}

/** The body's motion is taken at the rod's surface, not its own, so that a grip turns the rod one for one. */
function addBodyMotion(world: RodWorld, at: number, capsule: number, frame: number): void {
  const { structure, state, work, system, contacts, border, movable } = world;
  if (movable[frame] === 0) return;
  const { records } = contacts;
  const along = records[at + ALONG];
  for (let k = 0; k < 3; k++) {
    const onAxis = (1 - along) * work.points[4 * capsule + k] + along * work.points[4 * structure.endNode[capsule] + k];
    scratch[POINT + k] = onAxis - pair[Pair.TOUCH] * records[at + AXES + k];
  }
  toLocal(scratch, BEFORE, work.poses, POSE_SIZE * frame, scratch, POINT);
  toWorld(scratch, BEFORE, state.poses, POSE_SIZE * frame, scratch, BEFORE);
  for (let k = 0; k < 3; k++) scratch[BEFORE + k] = scratch[POINT + k] - scratch[BEFORE + k];
  const carried = border !== undefined && border.carries(frame);
  for (let row = 0; row < 3; row++) {
    const motion = dotAt(records, at + AXES + 3 * row, scratch, BEFORE);
    scratch[MOVED + row] -= motion;
    if (!carried) records[at + DRIVEN + row] = motion;
    else {
      copyAt(rows, WRENCH_ROW * row, records, at + AXES + 3 * row, 3);
      crossInto(rows, WRENCH_ROW * row + 3, scratch, POINT, rows, WRENCH_ROW * row);
    }
  }
  if (carried) border.addTerms(system, frame, rows);
}

/** Hands each of the pair's remembered forces to the new contact that lies nearest to it. */
function recall({ contacts }: RodWorld, capsule: number, partner: number, first: number): void {
  const { records, memory } = contacts;
  for (let old = contacts.memoryHead[capsule]; old >= 0; old = contacts.memoryNext[old]) {
    const from = Memory.SIZE * old;
    if (memory[from + Memory.PARTNER] !== partner) continue;
    let at = SIZE * first;
    if (
      contacts.count > first + 1 &&
      2 * memory[from + Memory.ALONG] > records[at + ALONG] + records[at + SIZE + ALONG]
    ) {
      at += SIZE;
    }
    records[at + ANCHOR] += dotAt(records, at + AXES + 3, memory, from + Memory.FRICTION);
    records[at + ANCHOR + 1] += dotAt(records, at + AXES + 6, memory, from + Memory.FRICTION);
    records[at + LOAD] += memory[from + Memory.LOAD];
    records[at + STICKING] = memory[from + Memory.STUCK];
    if (records[at + LOAD] > 0) records[at + FRESH] = 0;
    const allowance = memory[from + Memory.ALLOWANCE];
    // While taking stock, the depth that already carried a load is not forgiven.
    records[at + ALLOWANCE] = contacts.forgiving ? memory[from + Memory.DEPTH] - allowance : allowance;
  }
}

function settleAllowance({ contacts, work }: RodWorld, at: number): void {
  const { records } = contacts;
  const startDepth = records[at + START_DEPTH];
  let allowance = records[at + ALLOWANCE];
  if (contacts.forgiving) allowance = Math.max(0, startDepth - Math.max(allowance, KNEE * records[at + THINNER]));
  else if (allowance > 0) {
    const before = Math.max(0, Math.min(allowance, startDepth));
    allowance = Math.max(0, before - work.step * Math.max(ALLOWANCE_SPEED, before / ALLOWANCE_TIME));
    records[at + DRIVEN] += before - allowance;
  }
  records[at + ALLOWANCE] = allowance;
  records[at + GAP] += allowance;

  const load = (records[at + LIMIT_LOAD] = records[at + LOAD]);
  records[at + FRICTION_STIFFNESS] = records[at + STIFFNESS] * secantRatio(records, at);
  const limit = records[at + MU] * load;
  const x = records[at + ANCHOR];
  const y = records[at + ANCHOR + 1];
  const inverse = 1 / Math.max(limit, Math.sqrt(x * x + y * y), 1e-300);
  records[at + DUAL] = x * inverse;
  records[at + DUAL + 1] = y * inverse;
}
