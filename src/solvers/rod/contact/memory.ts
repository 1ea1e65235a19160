/** What a step's contacts leave behind: their forces for the next step, their energy and work, and their depth. */
import { Scalar } from "../state.ts";
import type { RodWorld } from "../world.ts";
import { Memory, Touch } from "./contact-set.ts";
import { KNEE, normalForce, secantRatio } from "./law.ts";

const { ALLOWANCE, ALONG, ANCHOR, AXES, DRIVEN, FRICTION_STIFFNESS, GAP, LIMIT_LOAD, LOAD, MU, SIZE, SLIP } = Touch;
const { STIFFNESS, THINNER } = Touch;

// prettier-ignore
export function rememberContacts({ contacts, state, troubles }: RodWorld): void {
  const { records, memory } = contacts;
  let energy = 0, work = 0;
  contacts.forget();
  for (let index = 0; index < contacts.count; index++) {
    const at = SIZE * index, out = Memory.SIZE * contacts.remembered;
    const depth = records[at + ALLOWANCE] - records[at + GAP];
    if (depth <= 0) continue;
    const load = contacts.forgiving ? normalForce(records, at) : records[at + LOAD];
    const spring = records[at + FRICTION_STIFFNESS], limit = records[at + MU] * records[at + LIMIT_LOAD];
    let x = records[at + ANCHOR] + spring * records[at + SLIP], y = records[at + ANCHOR + 1] + spring * records[at + SLIP + 1];
    const size = Math.sqrt(x * x + y * y), share = load === 0 ? 0 : size > limit ? limit / size : 1;
    x *= share; y *= share;

    memory[out + Memory.CAPSULE] = contacts.capsules[index];
    memory[out + Memory.PARTNER] = contacts.partners[index];
    memory[out + Memory.ALONG] = records[at + ALONG];
    for (let k = 0; k < 3; k++) {
      memory[out + Memory.NORMAL + k] = records[at + AXES + k];
      memory[out + Memory.FRICTION + k] = x * records[at + AXES + 3 + k] + y * records[at + AXES + 6 + k];
    }
    memory[out + Memory.LOAD] = load;
    memory[out + Memory.DEPTH] = depth;
    memory[out + Memory.ALLOWANCE] = records[at + ALLOWANCE];
    memory[out + Memory.STUCK] = share === 1 && records[at + MU] > 0 ? 1 : 0;
    contacts.remember();

    if (depth > troubles.peakDepth) troubles.peakDepth = depth;
    if (depth > troubles.peakDepthShare * records[at + THINNER]) troubles.peakDepthShare = depth / records[at + THINNER];
    work += load * records[at + DRIVEN] - x * records[at + DRIVEN + 1] - y * records[at + DRIVEN + 2];
    if (load === 0) continue;
    // The solved force gives the energy: in a stiff contact, the last error in the overlap would swamp it.
    records[at + LOAD] = load;
    const knee = KNEE * records[at + THINNER], pressed = load / (records[at + STIFFNESS] * secantRatio(records, at));
    const beyond = pressed > knee ? pressed - knee : 0;
    energy += records[at + STIFFNESS] * ((pressed * pressed) / 2 + (2 * beyond * beyond * beyond) / (3 * knee));
    energy += (x * x + y * y) / (2 * spring);
  }
  state.scalars[Scalar.CONTACT_ENERGY] = energy;
  state.scalars[Scalar.WORK] += work;
}
