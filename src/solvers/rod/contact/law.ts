/**
 * The contact law, linearised for Newton's method.
 *
 *   normal    N = k δ up to a knee δ₀, and k (δ + 2 (δ - δ₀)² / δ₀) beyond it          δ the overlap
 *   friction  f = y min(1, μ N / |y|)        y = f_old + k_f slip
 *
 * Friction is a stored force, so a stuck contact cannot creep. The knee lets the stiffness follow the load: light
 * loads solve in one iteration, and heavy ones still overlap little.
 *
 * Both parts are linearised about the forces of the last solve rather than those of the present positions
 * (a primal-dual method). With the exact derivative of sliding friction, Newton's method cycles.
 * A stuck contact gives by nanometres, far less than a guess errs. So one that was stuck, or whose slip has just turned
 * round, is first solved as stuck.
 */
import * as Layout from "../linear/layout.ts";
import { addEdgeSpring, edgeSpring } from "../segments.ts";
import type { RodWorld } from "../world.ts";
import { Touch } from "./contact-set.ts";

const { LINK_FORCE, LINK_MOTION, LINK_SIZE, LINK_STIFFNESS } = Layout;
const { ALONG, ANCHOR, DUAL, FRICTION_STIFFNESS, GAP, LIMIT_LOAD, LOAD, MU, ROCKING, SIZE, SLIP } = Touch;
const { STICKING, STIFFNESS, THINNER } = Touch;

/** δ₀ as a share of the thinner radius. */
export const KNEE = 0.02;
/** The solve's forces must match the law to this share of the friction limit, or else of the rods' weight. */
const FORCE_TOLERANCE = 0.05;
const WEIGHT_TOLERANCE = 1e-3 * 9.81;
const NODES_STOPPED = 3;
/** The friction limit follows the normal force at once, then half way each time, and finally not at all. */
const [AVERAGED_FROM, FROZEN_FROM] = [3, 7];

/** N / (k δ) at the contact's `LOAD`. */
export function secantRatio(records: Float64Array, at: number): number {
  const knee = KNEE * records[at + THINNER];
  const linear = records[at + LOAD] / records[at + STIFFNESS];
  return linear > knee ? linear / (knee + (2 * (linear - knee)) / (1 + Math.sqrt((8 * linear) / knee - 7))) : 1;
}

/** N at the contact's `GAP`. */
export function normalForce(records: Float64Array, at: number): number {
  const depth = -records[at + GAP];
  const knee = KNEE * records[at + THINNER];
  const beyond = depth > knee ? depth - knee : 0;
  return depth > 0 ? records[at + STIFFNESS] * (depth + (2 * beyond * beyond) / knee) : 0;
}

/** Switches on the contacts from index `from` that overlap or carried a load, and says whether there are any. */
export function activateContacts({ contacts, system }: RodWorld, from: number): boolean {
  const { records } = contacts;
  let any = false;
  for (let index = from; index < contacts.count; index++) {
    if (records[SIZE * index + GAP] >= 0 && records[SIZE * index + LOAD] === 0) continue;
    system.setActive(contacts.firstLink + index, true);
    any = true;
  }
  return any;
}

/** Writes each active contact's force and stiffness. */
// prettier-ignore
export function lineariseContacts(world: RodWorld): void {
  const { contacts, system } = world;
  const { records } = contacts;
  const { links } = system;
  for (let index = 0; index < contacts.count; index++) {
    if (!system.isActive(contacts.firstLink + index)) continue;
    const at = SIZE * index, link = LINK_SIZE * (contacts.firstLink + index);
    const knee = KNEE * records[at + THINNER], load = records[at + LOAD];
    let stiffness = records[at + STIFFNESS], force = -stiffness * records[at + GAP];
    if (load > stiffness * knee) {
      const depth = load / (stiffness * secantRatio(records, at));
      stiffness *= 1 + (4 * (depth - knee)) / knee;
      force = load - stiffness * (records[at + GAP] + depth);
    }

    const spring = records[at + FRICTION_STIFFNESS], limit = records[at + MU] * records[at + LIMIT_LOAD];
    const x = records[at + ANCHOR] + spring * records[at + SLIP], y = records[at + ANCHOR + 1] + spring * records[at + SLIP + 1];
    const size = Math.sqrt(x * x + y * y), sliding = size > limit && records[at + STICKING] === 0;
    const share = sliding ? limit / size : limit > 0 ? 1 : 0;
    const secant = spring * share, turned = sliding ? secant / size : 0;
    const dualX = records[at + DUAL], dualY = records[at + DUAL + 1];
    links[link + LINK_FORCE] = force;
    links[link + LINK_FORCE + 1] = -share * x;
    links[link + LINK_FORCE + 2] = -share * y;
    links[link + LINK_STIFFNESS] = stiffness;
    links[link + LINK_STIFFNESS + 1] = links[link + LINK_STIFFNESS + 3] = 0;
    links[link + LINK_STIFFNESS + 2] = secant - turned * dualX * x;
    links[link + LINK_STIFFNESS + 4] = -0.5 * turned * (dualX * y + dualY * x);
    links[link + LINK_STIFFNESS + 5] = secant - turned * dualY * y;
    if (load > 0) resistRocking(world, index);
  }
}

/**
 * A segment that tilts on a peg rolls its contact along, which a frozen contact does not know. Without that stiffness,
 * N (R + r) / l², a rope on a peg rocks further with every step.
 */
function resistRocking(world: RodWorld, index: number): void {
  const { structure, work, contacts } = world;
  const at = SIZE * index;
  for (let side = 0; side < 2; side++) {
    const along = contacts.records[at + ALONG + side];
    if (along <= 0 || along >= 1) continue;
    const segment = side === 0 ? contacts.capsules[index] : contacts.partners[index];
    const length = structure.restLength[segment];
    edgeSpring[0] = (contacts.records[at + LOAD] * contacts.records[at + ROCKING]) / (length * length);
    addEdgeSpring(world, segment, work.guess);
  }
}

/** Takes in a solve, and says whether the forces that it assumed are close enough to the law's. */
// prettier-ignore
export function updateContacts({ contacts, properties, system, work, tolerance }: RodWorld): boolean {
  const { records } = contacts;
  const { links } = system;
  const { scale, iteration } = work;
  const follow = iteration < AVERAGED_FROM ? 1 : iteration < FROZEN_FROM ? 0.5 : 0;
  let error = 0, allowed = WEIGHT_TOLERANCE * properties.totalMass;
  for (let index = 0; index < contacts.count; index++) {
    const at = SIZE * index, link = LINK_SIZE * (contacts.firstLink + index);
    const closing = -scale * links[link + LINK_MOTION];
    const slipX = scale * links[link + LINK_MOTION + 1], slipY = scale * links[link + LINK_MOTION + 2];
    records[at + GAP] -= closing;
    records[at + SLIP] += slipX;
    records[at + SLIP + 1] += slipY;
    const lawful = normalForce(records, at);
    const wasActive = system.isActive(contacts.firstLink + index);
    system.setActive(contacts.firstLink + index, lawful > 0);
    if (!wasActive) {
      // A slight overlap that the solve missed would only have had to stop a node, which takes far less than N.
      const slight = -records[at + GAP] < KNEE * records[at + THINNER];
      const stopping = -records[at + GAP] * NODES_STOPPED * system.diagonal[4 * contacts.capsules[index]];
      error += slight && lawful > 0 ? Math.min(lawful, stopping) : lawful;
      records[at + LIMIT_LOAD] *= 1 - follow;
      records[at + DUAL] = records[at + DUAL + 1] = 0;
      continue;
    }

    const stiffness = link + LINK_STIFFNESS;
    const solved = links[link + LINK_FORCE] + links[stiffness] * closing;
    const solvedX = links[stiffness + 2] * slipX + links[stiffness + 4] * slipY - links[link + LINK_FORCE + 1];
    const solvedY = links[stiffness + 4] * slipX + links[stiffness + 5] * slipY - links[link + LINK_FORCE + 2];
    const load = (records[at + LOAD] = solved > 0 ? solved : 0);
    const mu = records[at + MU], lagged = records[at + LIMIT_LOAD];
    const spring = records[at + FRICTION_STIFFNESS], limit = mu * (follow > 0 ? load : lagged);
    const x = records[at + ANCHOR] + spring * records[at + SLIP], y = records[at + ANCHOR + 1] + spring * records[at + SLIP + 1];
    const size = Math.sqrt(x * x + y * y), share = size > limit ? limit / size : 1;
    records[at + STICKING] = solvedX * x + solvedY * y < 0 && iteration < FROZEN_FROM ? 1 : 0;
    const missX = solvedX - share * x, missY = solvedY - share * y;
    error += Math.abs(lawful - solved) + Math.sqrt(missX * missX + missY * missY);
    allowed += FORCE_TOLERANCE * load * (mu > 0 && mu < 1 ? mu : 1);
    const inverse = 1 / Math.max(Math.sqrt(solvedX * solvedX + solvedY * solvedY), mu * lagged, 1e-300);
    records[at + DUAL] = solvedX * inverse;
    records[at + DUAL + 1] = solvedY * inverse;
    records[at + LIMIT_LOAD] = lagged + follow * (load - lagged);
  }
  return error <= tolerance * allowed;
}
