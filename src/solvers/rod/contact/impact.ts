/**
 * Makes impacts inelastic. BDF2 extrapolates from two steps, so a rope that has just been stopped would be thrown back
 * by its own history, to anything from a tenth of its drop to more than all of it. Here a contact that has just
 * closed loses the normal part of that history, by equal and opposite impulses.
 *
 * That is not enough for a stiff rod, which strikes with all of its nodes. For the two steps of a head-on impact it
 * forgets its history altogether, and goes on at the last step's mean velocity.
 */
import { dotAt } from "../../../math/flat.ts";
import { Property } from "../properties.ts";
import { Scalar } from "../state.ts";
import type { RodWorld } from "../world.ts";
import { Touch } from "./contact-set.ts";

const { ALLOWANCE, ALONG, AXES, DRIVEN, FRESH, GAP, LOAD, SIZE, START_DEPTH } = Touch;

/** A head-on impact is faster than this in m/s, and has this share of its squared speed along the normal. */
const SLOWEST_IMPACT = 0.03;
const HEAD_ON = 0.25;

/** The up to four nodes of a contact, their signed weights in it, and those weights over their masses. */
const nodes = new Int32Array(4);
const weights = new Float64Array(4);
const responses = new Float64Array(4);
/** A point and an impulse, for the border. */
const reaction = new Float64Array(6);

export function absorbImpacts(world: RodWorld): void {
  const { records, count } = world.contacts;
  for (let index = 0; index < count; index++) {
    const closed = records[SIZE * index + FRESH] !== 0 && records[SIZE * index + LOAD] > 0;
    if (closed && !isPinched(world, index)) absorb(world, index);
  }
  const { structure, state, work } = world;
  for (let rod = 0; rod < state.restarts.length; rod++) {
    if (state.restarts[rod] === 0) continue;
    state.restarts[rod]--;
    for (let i = 4 * structure.rodStart[rod]; i < 4 * structure.rodStart[rod + 1]; i++) {
      state.velocity[i] = state.lastVelocity[i] = (state.lastMove[i] = work.move[i]) / work.step;
    }
  }
}

/** Whether a contact's closing took more from its node's motion than sliding along a curve would. */
function isHeadOn({ state, work, contacts }: RodWorld, index: number): boolean {
  const at = 4 * contacts.capsules[index];
  const approach =
    contacts.records[SIZE * index + DRIVEN] / work.step -
    dotAt(contacts.records, SIZE * index + AXES, state.lastVelocity, at);
  return (
    approach > SLOWEST_IMPACT && approach * approach > HEAD_ON * dotAt(state.lastVelocity, at, state.lastVelocity, at)
  );
}

/** Between two things that close on it a segment cannot rebound, and taking on the speed of either would kick it. */
function isPinched({ contacts }: RodWorld, index: number): boolean {
  const { records } = contacts;
  for (let other = contacts.head[contacts.capsules[index]]; other >= 0; other = contacts.next[other]) {
    const opposed = dotAt(records, SIZE * index + AXES, records, SIZE * other + AXES) < -0.5;
    if (opposed && records[SIZE * other + LOAD] > 0) return true;
  }
  return false;
}

function absorb(world: RodWorld, index: number): void {
  const { structure, properties, state, work, contacts, border } = world;
  const { records } = contacts;
  const at = SIZE * index;
  const partner = contacts.partners[index];
  const count = partner < 0 ? 2 : 4;
  const frame = partner < 0 ? contacts.colliders[~partner].placement.frame : -1;
  const carried = border !== undefined && frame >= 0 && border.carries(frame);
  const rod = structure.rodOf[contacts.capsules[index]];
  if (partner < 0 && !carried && properties.stiff[rod] !== 0 && isHeadOn(world, index)) state.restarts[rod] = 2;
  let mobility = carried ? border.mobility(frame) : 0;
  let moved = 0;
  for (let i = 0; i < count; i++) {
    const capsule = i < 2 ? contacts.capsules[index] : partner;
    const along = records[at + ALONG + (i >> 1)];
    nodes[i] = i & 1 ? structure.endNode[capsule] : capsule;
    weights[i] = (i < 2 ? 1 : -1) * (i & 1 ? along : 1 - along);
    responses[i] = weights[i] / properties.values[Property.SIZE * nodes[i] + Property.MASS];
    mobility += weights[i] * responses[i];
    moved += weights[i] * dotAt(records, at + AXES, work.move, 4 * nodes[i]);
  }
  const opened = records[at + GAP] - records[at + ALLOWANCE] + records[at + START_DEPTH];
  const bodyMoved = carried ? moved - opened : records[at + DRIVEN];

  // BDF2 conserves the momentum m (3 v_n - v_n-1) / 2.
  let momentum = 0;
  for (let part = 0; part < 3; part++) {
    const history = part === 0 ? state.velocity : part === 1 ? state.lastVelocity : state.lastMove;
    const wanted = part === 2 ? bodyMoved : bodyMoved / work.step;
    let relative = -wanted;
    for (let i = 0; i < count; i++) relative += weights[i] * dotAt(records, at + AXES, history, 4 * nodes[i]);
    const impulse = -relative / mobility;
    for (let i = 0; i < count; i++) {
      for (let k = 0; k < 3; k++) history[4 * nodes[i] + k] += impulse * responses[i] * records[at + AXES + k];
    }
    momentum += impulse * (part === 0 ? 1.5 : part === 1 ? -0.5 : 0);
    if (part === 0 && !carried) state.scalars[Scalar.WORK] += impulse * wanted;
  }
  if (!carried) return;
  for (let k = 0; k < 3; k++) {
    reaction[k] = weights[0] * work.points[4 * nodes[0] + k] + weights[1] * work.points[4 * nodes[1] + k];
    reaction[3 + k] = momentum * records[at + AXES + k];
  }
  border.addImpulse(frame, reaction);
}
