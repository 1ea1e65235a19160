/**
 * Makes impacts inelastic. BDF2 extrapolates from two steps, so a rope that has just been stopped would be thrown back
 * by its own history, to anything from a tenth of its drop to more than all of it. Here a contact that has just
 * closed loses the normal part of that history, by equal and opposite impulses.
 */
import { Property } from "../properties.ts";
import { Scalar } from "../state.ts";
import type { RodWorld } from "../world.ts";
import { Touch } from "./contact-set.ts";

const { ALONG, AXES, DRIVEN, FRESH, LOAD, SIZE } = Touch;

/** The up to four nodes of a contact, their signed weights in it, and those weights over their masses. */
const nodes = new Int32Array(4);
const weights = new Float64Array(4);
const responses = new Float64Array(4);

export function absorbImpacts({ structure, properties, state, work, contacts }: RodWorld): void {
  const { records } = contacts;
  for (let index = 0; index < contacts.count; index++) {
    const at = SIZE * index;
    if (records[at + FRESH] === 0 || records[at + LOAD] === 0) continue;
    const count = contacts.partners[index] < 0 ? 2 : 4;
    let mobility = 0;
    for (let i = 0; i < count; i++) {
      const capsule = i < 2 ? contacts.capsules[index] : contacts.partners[index];
      const along = records[at + ALONG + (i >> 1)];
      nodes[i] = i & 1 ? structure.endNode[capsule] : capsule;
      weights[i] = (i < 2 ? 1 : -1) * (i & 1 ? along : 1 - along);
      responses[i] = weights[i] / properties.values[Property.SIZE * nodes[i] + Property.MASS];
      mobility += weights[i] * responses[i];
    }
    for (let part = 0; part < 3; part++) {
      const history = part === 0 ? state.velocity : part === 1 ? state.lastVelocity : state.lastMove;
      const partner = part === 2 ? records[at + DRIVEN] : records[at + DRIVEN] / work.step;
      let relative = -partner;
      for (let i = 0; i < count; i++) {
        for (let k = 0; k < 3; k++) relative += weights[i] * records[at + AXES + k] * history[4 * nodes[i] + k];
      }
      const impulse = -relative / mobility;
      for (let i = 0; i < count; i++) {
        for (let k = 0; k < 3; k++) history[4 * nodes[i] + k] += impulse * responses[i] * records[at + AXES + k];
      }
      if (part === 0) state.scalars[Scalar.WORK] += impulse * partner;
    }
  }
}
