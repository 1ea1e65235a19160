/**
 * Gives each contact its pair's friction and softness, and measures its depth.
 *
 * MuJoCo mixes these from the two geoms by fixed rules (its documentation, Modeling, "Contact parameters"), which cannot
 * express ours in `model/params.ts`. Under the discrete integrator it builds a contact's reference acceleration and
 * regularisation in the second half of the step, so overwriting the contact between the halves is exact.
 */
import { fixedFriction, pairFriction, robotFriction, type RobotSurface } from "../../../model/params.ts";
import { GLIDE_MARGIN, gripSoftness, MUJOCO_IMPEDANCE, unruledSoftness, type Softness } from "../compose/softness.ts";
import type { System } from "../system.ts";
import { Raw, RawInt } from "../wasm/contact.ts";
import { MIN_FRICTION } from "../wasm/enums.ts";
import type { Holds } from "./holds.ts";
import { halfThickness } from "./look-ahead.ts";

/** A contact that looks deeper than this fraction of the thinner part may be speculative, so it is measured again. */
const SUSPECT_DEPTH = 0.1;

/** The most deceleration, in m/s², that a contact's sliding rows ask for. Friction gives less anyway. */
const SLIDING_DEMAND = 50;

/** Two contacts of one pair are the same point within this distance, and a margin this far under 0 switches one off (m). */
const SAME_POINT = 1e-7;
/** MuJoCo lists contacts by body, so those of a link's neighbour are among this many before its own. */
const NEIGHBOUR_CONTACTS = 8;
export const OUT_OF_REACH = -1;

/** Offsets into {@link ContactRule.overlap}. */
export const Overlap = { NOW: 0, PEAK: 1, PEAK_RATIO: 2, PEAK_PAIR: 3, SIZE: 5 } as const;

/** Whether the chain-grip rule covers a chain, and its links' softness against what moves. */
interface ChainContact {
  gripped: boolean;
  softness: Softness;
}

/** What decides the friction of one of a robot's geoms. */
export function robotSurface({ ids, arrays: a }: System, geom: number): RobotSurface {
  return {
    object: ids.geomObject[geom],
    body: ids.modelBody[a.geom_bodyid[geom]],
    friction: a.geom_friction[3 * geom],
    priority: a.geom_priority[geom],
    frictionless: a.geom_condim[geom] === 1,
  };
}

export class ContactRule {
  /** The deepest overlaps: of the last step, and since the peaks were cleared. */
  readonly overlap = new Float64Array(Overlap.SIZE);
  /** Each contact's true depth in the last step. */
  depths = new Float64Array(64);
  /** How far each contact's spring is stretched, in metres. That is its depth, unless it has hardened. */
  stretches = new Float64Array(64);
  /** For each contact, 1 if only the look-ahead found it. */
  #foreseen = new Uint8Array(64);
  readonly #system: System;
  readonly #holds: Holds;
  readonly #thickness: Float64Array;
  /** By geom. */
  readonly #glideMargin: Float64Array;
  readonly #aheadMargin: Float64Array;
  readonly #surfaces: (RobotSurface | undefined)[];
  /** By object. */
  readonly #isRobot: boolean[];
  readonly #chain: (ChainContact | undefined)[];

  /** `aheadMargin` is where the look-ahead keeps each geom's added margin. */
  constructor(system: System, holds: Holds, aheadMargin?: Float64Array) {
    const { model, plan, ids } = system;
    this.#system = system;
    this.#holds = holds;
    this.#aheadMargin = aheadMargin ?? new Float64Array(ids.geomObject.length);
    this.#thickness = halfThickness(system);
    const shapes = new Set(model.shapes.map(({ object }) => object));
    this.#glideMargin = Float64Array.from(ids.geomObject, (object) => (shapes.has(object) ? GLIDE_MARGIN : 0));
    this.#isRobot = model.objects.map((_, object) => model.robots.some((robot) => robot.object === object));
    this.#surfaces = Array.from(ids.geomObject, (object, geom) =>
      this.#isRobot[object] ? robotSurface(system, geom) : undefined,
    );
    this.#chain = model.objects.map(() => undefined);
    for (const { rod } of ids.chains) {
      const { object, restitution } = model.rods[rod];
      const gripped = plan.chainGrip[rod];
      this.#chain[object] = { gripped, softness: gripped ? gripSoftness(restitution) : unruledSoftness(restitution) };
    }
  }

  /** Call it after `mj_step1`. */
  apply(count: number): void {
    const { d, ids, arrays } = this.#system;
    const { contacts, contactInts } = arrays;
    if (count > this.depths.length) {
      this.depths = new Float64Array(2 * count);
      this.stretches = new Float64Array(2 * count);
      this.#foreseen = new Uint8Array(2 * count);
    }
    this.overlap[Overlap.NOW] = 0;
    if (count === 0) return;
    const rowVelocity: Float64Array = d.efc_vel;
    const rowMargin: Float64Array = d.efc_margin;
    for (let contact = 0; contact < count; contact++) {
      const first = contactInts[RawInt.SIZE * contact + RawInt.GEOM];
      const second = contactInts[RawInt.SIZE * contact + RawInt.GEOM + 1];
      this.depths[contact] = this.stretches[contact] = 0;
      if (first < 0 || second < 0 || contactInts[RawInt.SIZE * contact + RawInt.ROW] < 0) continue;
      this.#setFriction(contact, first, second);
      this.#keepShapeSoftness(contact, first, second);
      const ahead = this.#aheadMargin[first] + this.#aheadMargin[second];
      const reach = (contacts[Raw.SIZE * contact + Raw.MARGIN] -= ahead);
      this.#foreseen[contact] = Number(ahead > 0 && contacts[Raw.SIZE * contact + Raw.DIST] > reach);
      // The glide margin only keeps a contact alive across a small gap. Take it out, or it would push the bodies apart.
      contacts[Raw.SIZE * contact + Raw.MARGIN] -= this.#glideMargin[first] + this.#glideMargin[second];
      const dropped = this.#ignores(first, second) || this.#repeatsLast(contact) || this.#repeatsNeighbour(contact);
      if (dropped) contacts[Raw.SIZE * contact + Raw.MARGIN] = OUT_OF_REACH;
      rowMargin[contactInts[RawInt.SIZE * contact + RawInt.ROW]] = contacts[Raw.SIZE * contact + Raw.MARGIN];
      if (dropped) continue;
      const chain = this.#softened(first, second);
      if (chain) {
        contacts[Raw.SIZE * contact + Raw.SOLREF] = chain.softness[0];
        contacts[Raw.SIZE * contact + Raw.SOLREF + 1] = chain.softness[1];
      }
      const ofRobots = this.#isRobot[ids.geomObject[first]] && this.#isRobot[ids.geomObject[second]];
      if (!chain && !ofRobots) this.#easeSliding(contact, rowVelocity);
      this.#measure(contact, first, second, ofRobots || chain?.gripped === false);
    }
  }

  /** Whether `set_collision` or a weld keeps two geoms from touching. */
  #ignores(first: number, second: number): boolean {
    const { geom_bodyid } = this.#system.arrays;
    const [a, b] = [geom_bodyid[first], geom_bodyid[second]];
    return !this.#system.collides(a, b) || this.#holds.welds(a, b);
  }

  /** Whether a contact's geoms are still apart, and it is there only because they could meet within the step. */
  isForeseen(contact: number): boolean {
    return this.#foreseen[contact] === 1;
  }

  /**
   * Where a chain's joint lies just beyond a box's edge, MuJoCo now and then gives one point twice. That doubles the
   * stiffness on one pad of two, which spins the cable as they close.
   */
  #repeatsLast(contact: number): boolean {
    const { ids, arrays } = this.#system;
    const { contacts, contactInts } = arrays;
    if (contact === 0) return false;
    let ofChain = false;
    for (let at = RawInt.SIZE * contact + RawInt.GEOM, k = 0; k < 2; k++) {
      if (contactInts[at + k] !== contactInts[at + k - RawInt.SIZE]) return false;
      ofChain ||= this.#chain[ids.geomObject[contactInts[at + k]]] !== undefined;
    }
    for (let at = Raw.SIZE * contact + Raw.POS, k = 0; k < 3; k++) {
      if (Math.abs(contacts[at + k] - contacts[at + k - Raw.SIZE]) > SAME_POINT) return false;
    }
    return ofChain;
  }

  /**
   * Two links share the ball at their joint, so each gets a contact where it touches. Both cannot stick while the joint
   * bends, and the one that slides would creep. Against what no force moves, only the first counts.
   */
  #repeatsNeighbour(contact: number): boolean {
    const { ids, arrays } = this.#system;
    const { contacts, contactInts, geom_bodyid } = arrays;
    const at = RawInt.SIZE * contact + RawInt.GEOM;
    const side = this.#chain[ids.geomObject[contactInts[at]]] ? 0 : 1;
    const link = contactInts[at + side];
    const partner = contactInts[at + 1 - side];
    if (!this.#chain[ids.geomObject[link]] || this.#isRobot[ids.geomObject[partner]]) return false;
    if (ids.lastDof[geom_bodyid[partner]] >= 0 && !ids.posed[geom_bodyid[partner]]) return false;
    for (let other = Math.max(0, contact - NEIGHBOUR_CONTACTS); other < contact; other++) {
      const its = RawInt.SIZE * other + RawInt.GEOM;
      if (contactInts[its + side] !== link - 1 || contactInts[its + 1 - side] !== partner) continue;
      let apart = 0;
      for (let k = Raw.POS; k < Raw.POS + 3; k++)
        apart += Math.abs(contacts[Raw.SIZE * contact + k] - contacts[Raw.SIZE * other + k]);
      if (apart < SAME_POINT) return true;
    }
    return false;
  }

  /** Between robots MuJoCo's own stands, unless `set_friction` has fixed it. */
  #setFriction(contact: number, first: number, second: number): void {
    const { model, params, ids, arrays } = this.#system;
    const a = ids.geomObject[first];
    const b = ids.geomObject[second];
    const ofFirst = this.#surfaces[first];
    const ofSecond = this.#surfaces[second];
    let friction: number | undefined;
    if (ofFirst && ofSecond) friction = fixedFriction(model, a, b, ofFirst.body, ofSecond.body);
    else if (ofFirst) friction = robotFriction(model, params, b, ofFirst);
    else if (ofSecond) friction = robotFriction(model, params, a, ofSecond);
    else friction = pairFriction(model, params, a, b);
    if (friction === undefined) return;
    const at = Raw.SIZE * contact + Raw.FRICTION;
    arrays.contacts[at] = arrays.contacts[at + 1] = Math.max(friction, MIN_FRICTION);
  }

  /** Against a robot's geom of priority 0, MuJoCo would mix in that geom's default softness, which is far greater. */
  #keepShapeSoftness(contact: number, first: number, second: number): void {
    const shape = this.#glideMargin[first] > 0 ? first : second;
    if (this.#glideMargin[shape] === 0 || this.#surfaces[first + second - shape]?.priority !== 0) return;
    const { contacts, geom_solref } = this.#system.arrays;
    contacts[Raw.SIZE * contact + Raw.SOLREF] = geom_solref[2 * shape];
    contacts[Raw.SIZE * contact + Raw.SOLREF + 1] = geom_solref[2 * shape + 1];
    for (let k = 0; k < MUJOCO_IMPEDANCE.length; k++)
      contacts[Raw.SIZE * contact + Raw.SOLIMP + k] = MUJOCO_IMPEDANCE[k];
  }

  /** The chain whose softness replaces the link geom's resting softness in this contact, if there is one. */
  #softened(first: number, second: number): ChainContact | undefined {
    const { ids, arrays } = this.#system;
    const firstChain = this.#chain[ids.geomObject[first]];
    const secondChain = this.#chain[ids.geomObject[second]];
    const chain = firstChain ?? secondChain;
    const partner = firstChain ? second : first;
    if (!chain || (firstChain && secondChain) || ids.lastDof[arrays.geom_bodyid[partner]] < 0) return undefined;
    return !chain.gripped || this.#isRobot[ids.geomObject[partner]] ? chain : undefined;
  }

  /**
   * MuJoCo's friction aims to stop a contact that slides at v within its time constant T, a deceleration of 2 v / T. What
   * the friction cone cannot supply becomes extra normal force, which would lift a fast box by centimetres. So a fast
   * contact gets a longer T for its friction.
   */
  #easeSliding(contact: number, rowVelocity: Float64Array): void {
    const { contacts, contactInts } = this.#system.arrays;
    if (contactInts[RawInt.SIZE * contact + RawInt.DIM] < 3) return;
    const row = contactInts[RawInt.SIZE * contact + RawInt.ROW];
    const time = (2 * Math.sqrt(rowVelocity[row + 1] ** 2 + rowVelocity[row + 2] ** 2)) / SLIDING_DEMAND;
    if (time <= contacts[Raw.SIZE * contact + Raw.SOLREF]) return;
    contacts[Raw.SIZE * contact + Raw.SLIDING_SOLREF] = time;
    contacts[Raw.SIZE * contact + Raw.SLIDING_SOLREF + 1] = 1;
  }

  /** Records a contact's true depth. A fast geom's speculative contact comes a step early, with a fictitious depth. */
  #measure(contact: number, first: number, second: number, soft: boolean): void {
    const { mj, m, d, arrays } = this.#system;
    const { overlap } = this;
    const thinner = Math.min(this.#thickness[arrays.geom_bodyid[first]], this.#thickness[arrays.geom_bodyid[second]]);
    let depth = -arrays.contacts[Raw.SIZE * contact + Raw.DIST];
    if (depth > SUSPECT_DEPTH * thinner)
      depth = Math.min(depth, -mj.mj_geomDistance(m, d, first, second, thinner, null));
    this.depths[contact] = this.stretches[contact] = depth;
    overlap[Overlap.NOW] = Math.max(overlap[Overlap.NOW], depth);
    overlap[Overlap.PEAK] = Math.max(overlap[Overlap.PEAK], depth);
    // A robot's file, or the chain-grip rule turned off, may ask for contacts that sink in: they warn, but never fail.
    const ratio = Math.min(depth / thinner, soft ? 1 : Infinity);
    if (ratio <= overlap[Overlap.PEAK_RATIO]) return;
    overlap[Overlap.PEAK_RATIO] = ratio;
    overlap[Overlap.PEAK_PAIR] = this.#system.ids.geomObject[first] + 1;
    overlap[Overlap.PEAK_PAIR + 1] = this.#system.ids.geomObject[second] + 1;
  }
}

/** Whether a contact's solved force is strictly inside its friction cone. `row` is its normal row. */
export function insideCone(
  contacts: Float64Array,
  contact: number,
  force: Float64Array,
  row: number,
  dim: number,
): boolean {
  let squared = 0;
  for (let k = 1; k < dim; k++) squared += (force[row + k] / contacts[Raw.SIZE * contact + Raw.FRICTION + k - 1]) ** 2;
  return dim > 1 && Math.sqrt(squared) < (1 - 1e-6) * force[row];
}
