/**
 * Keeps a chain's contacts shallow, whatever the rod's radius and the load.
 *
 * MuJoCo's contact is a spring K in proportion to a link's mass, so a thin rod or a heavy load would sink right through.
 * Here the spring is MuJoCo's own down to the knee δ₀, and then stiffens e-fold in every further width w:
 *
 *   f = K φ(δ)      φ = δ up to δ₀, and δ₀ + w (exp((δ - δ₀) / w) - 1) beyond
 *
 * A step takes the force from φ and a slope of S K. The hardness S has no say in where anything comes to rest. It only
 * has to reach φ' at the depth that the load leads to, which keeps the step stable. One S serves all of a world's chains,
 * because a link that is struck from above is pressed into the floor in that same step. Wedged links keep MuJoCo's
 * spring: their depth is given, so hardening would only multiply the force.
 *
 * A constraint row that is rigid ends its step at the velocity (MuJoCo's documentation, Modeling, "Solver parameters")
 *
 *   v' = (v + h k e) / (1 + h b + h² k)      k, b = its stiffness and damping, e = its margin less the distance
 *
 * So the impedance sets the slope, and the margin sets the force, or the velocity that just closes a gap.
 */
import type { System } from "../system.ts";
import { Raw, RawInt } from "../wasm/contact.ts";
import { OUT_OF_REACH, type ContactRule } from "./contacts.ts";
import { Drift } from "./drift.ts";
import { geomRods, halfThickness } from "./look-ahead.ts";
import { Wedges } from "./wedges.ts";

/** δ₀ and w, as fractions of the thinner part's half thickness. */
const KNEE = 0.25;
const WIDTH = 0.02;

/** The largest S. Beyond it φ goes on straight. */
const HARDEST = 1e6;
const STEEPEST = Math.log(HARDEST);

/** MuJoCo's impedance ends at 0.9999, which gives this much of S. The rest comes from the links' nominal inertia. */
const IMPEDANCE_RANGE = 500;

/** The share of the hardness that outlasts a step, so that a load that rattles stays covered. */
const MEMORY = 0.7;

/** MuJoCo's default impedance rises from `LOW` to `HIGH` over `DEPTH` metres. */
const Impedance = { LOW: 0.9, HIGH: 0.95, DEPTH: 1e-3 } as const;

/**
 * Offsets into one contact's record: its index, the thinner part's half thickness in m, MuJoCo's own d / (1 - d) for
 * the impedance d, its own k in 1/s², the two bodies' nominal inverse mass in 1/kg, and its drift in m.
 */
const Touch = { CONTACT: 0, THINNER: 1, ODDS: 2, RATE: 3, INVERSE_MASS: 4, DRIFT: 5, SIZE: 6 } as const;

export class Hardening {
  /** One number, which is part of a world's state: S - 1 for the loads of the last steps. */
  readonly state = new Float64Array(1);
  readonly #system: System;
  readonly #rule: ContactRule;
  readonly #drift: Drift;
  readonly #wedges: Wedges;
  readonly #thickness: Float64Array;
  readonly #rods: Int32Array;
  /** The links' bodies, and by body their inverse mass while this step has replaced it. */
  readonly #links: number[];
  readonly #keptWeights: Float64Array;
  #weighted = false;
  /** One number: this step's S. */
  readonly #hardness = new Float64Array(1);
  #touches = new Float64Array(0);
  #used = 0;

  constructor(system: System, rule: ContactRule) {
    this.#system = system;
    this.#rule = rule;
    this.#drift = new Drift(system);
    this.#wedges = new Wedges(system);
    this.#thickness = halfThickness(system);
    const rods = (this.#rods = geomRods(system));
    this.#links = Array.from(system.arrays.geom_bodyid.filter((_, geom) => rods[geom] >= 0));
    this.#keptWeights = new Float64Array(system.nbody);
  }

  /**
   * Call it after the contact rule. While no touch is deep or struck, all stay as they are.
   * `calm` says that everything moves too slowly to drift.
   */
  apply(count: number, calm: boolean): void {
    const { d, arrays } = this.#system;
    const { contacts, contactInts, body_invweight0 } = arrays;
    this.#gather(count, calm);
    if (this.#used === 0) return;
    const rowVelocity: Float64Array = d.efc_vel;
    const rowMargin: Float64Array = d.efc_margin;
    this.#hardness[0] = 1 + this.state[0];
    for (let touch = 0; touch < this.#used; touch += Touch.SIZE) {
      if (!this.#wedges.holds(this.#touches[touch + Touch.CONTACT])) this.#foresee(touch, rowVelocity);
    }
    const hardness = this.#hardness[0];
    this.#weighted = hardness > IMPEDANCE_RANGE;
    for (let i = 0; this.#weighted && i < this.#links.length; i++) {
      const body = this.#links[i];
      this.#keptWeights[body] = body_invweight0[2 * body];
      if (!this.#wedges.has(body)) body_invweight0[2 * body] *= IMPEDANCE_RANGE / hardness;
    }
    for (let touch = 0; touch < this.#used; touch += Touch.SIZE) {
      const contact = this.#touches[touch + Touch.CONTACT];
      if ((hardness === 1 || this.#wedges.holds(contact)) && !this.#rule.isForeseen(contact)) continue;
      this.#rewrite(touch, rowVelocity);
      rowMargin[contactInts[RawInt.SIZE * contact + RawInt.ROW]] = contacts[Raw.SIZE * contact + Raw.MARGIN];
    }
  }

  /**
   * Call it after the solve: keeps the hardness that the solved forces need. Only a load that exists without the contact
   * counts, which is a moving body's or a wrench's. The force of a fixed squeeze grows with S, and would raise it for ever.
   */
  learn(): void {
    const { d, ids, inputs, arrays } = this.#system;
    const { contactInts, geom_bodyid } = arrays;
    const touches = this.#touches;
    let pulled = 0;
    for (const { on, force } of inputs.wrenches) {
      if (on === "rod") pulled += 2 * Math.sqrt(force[0] ** 2 + force[1] ** 2 + force[2] ** 2);
    }
    let excess = this.state[0] > 1 ? MEMORY * this.state[0] : 0;
    const force: Float64Array | undefined = this.#used > 0 ? d.efc_force : undefined;
    for (let touch = 0; force && touch < this.#used; touch += Touch.SIZE) {
      const ints = RawInt.SIZE * touches[touch + Touch.CONTACT];
      const first = contactInts[ints + RawInt.GEOM];
      const partner = this.#rods[first] < 0 ? first : contactInts[ints + RawInt.GEOM + 1];
      const free =
        this.#rods[partner] < 0 && ids.lastDof[geom_bodyid[partner]] >= 0 && !ids.posed[geom_bodyid[partner]];
      const load = Math.min(force[contactInts[ints + RawInt.ROW]], free ? Infinity : pulled);
      const spring = (touches[touch + Touch.ODDS] * touches[touch + Touch.RATE]) / touches[touch + Touch.INVERSE_MASS];
      const needed = (load / (spring * touches[touch + Touch.THINNER]) - KNEE) / WIDTH;
      if (needed > excess) excess = needed;
    }
    this.state[0] = Math.min(excess, HARDEST - 1);
  }

  /** Puts the model back as it was, also after a solve that threw. */
  restore(): void {
    if (!this.#weighted) return;
    const { body_invweight0 } = this.#system.arrays;
    for (const body of this.#links) body_invweight0[2 * body] = this.#keptWeights[body];
    this.#weighted = false;
  }

  /** Makes a record for each live contact of a link. */
  #gather(count: number, calm: boolean): void {
    const { timeStep: h, arrays } = this.#system;
    const { contacts, contactInts, geom_bodyid, body_invweight0 } = arrays;
    if (Touch.SIZE * count > this.#touches.length) this.#touches = new Float64Array(2 * Touch.SIZE * count);
    const touches = this.#touches;
    this.#wedges.clear();
    let touch = 0;
    for (let contact = 0; contact < count; contact++) {
      const raw = Raw.SIZE * contact;
      const first = contactInts[RawInt.SIZE * contact + RawInt.GEOM];
      const second = contactInts[RawInt.SIZE * contact + RawInt.GEOM + 1];
      if (first < 0 || second < 0 || contactInts[RawInt.SIZE * contact + RawInt.ROW] < 0) continue;
      if (contacts[raw + Raw.MARGIN] === OUT_OF_REACH || (this.#rods[first] < 0 && this.#rods[second] < 0)) continue;
      const a = geom_bodyid[first];
      const b = geom_bodyid[second];
      const x = Math.min(Math.max(this.#rule.depths[contact], 0) / Impedance.DEPTH, 1);
      const impedance = Impedance.LOW + (Impedance.HIGH - Impedance.LOW) * (x < 0.5 ? 2 * x * x : 1 - 2 * (1 - x) ** 2);
      const period = Impedance.HIGH * contacts[raw + Raw.SOLREF] * contacts[raw + Raw.SOLREF + 1];
      touches[touch + Touch.CONTACT] = contact;
      touches[touch + Touch.THINNER] = Math.min(this.#thickness[a], this.#thickness[b]);
      touches[touch + Touch.ODDS] = impedance / (1 - impedance);
      // MuJoCo slows a spring that is faster than the step.
      touches[touch + Touch.RATE] = Math.min(impedance / period ** 2, 1 / h ** 2);
      touches[touch + Touch.INVERSE_MASS] = body_invweight0[2 * a] + body_invweight0[2 * b];
      if (!calm && touch === 0) this.#drift.prepare();
      if (!calm) this.#drift.measure(contact);
      touches[touch + Touch.DRIFT] = calm ? 0 : this.#drift.depth[0];
      if (!this.#rule.isForeseen(contact)) this.#wedges.add(contact);
      touch += Touch.SIZE;
    }
    this.#used = touch;
  }

  /** Raises the hardness to what a contact's depth needs, and to what stopping it needs if it is being struck. */
  #foresee(touch: number, rowVelocity: Float64Array): void {
    const { timeStep: h, ids, arrays } = this.#system;
    const { contactInts, geom_bodyid, body_rootid, body_subtreemass } = arrays;
    const touches = this.#touches;
    const contact = touches[touch + Touch.CONTACT];
    const thinner = touches[touch + Touch.THINNER];
    const depth = this.#rule.depths[contact] / thinner;
    const closing = touches[touch + Touch.DRIFT] / h - rowVelocity[contactInts[RawInt.SIZE * contact + RawInt.ROW]];
    let mass = 0;
    for (let side = 0; side < 2; side++) {
      const body = geom_bodyid[contactInts[RawInt.SIZE * contact + RawInt.GEOM + side]];
      if (ids.lastDof[body] >= 0 && !ids.posed[body]) mass += body_subtreemass[body_rootid[body]];
    }
    let needed = depth > KNEE ? Math.exp((depth - KNEE) / WIDTH) : 1;
    if (depth + (h * closing) / thinner > KNEE) {
      const spring = (touches[touch + Touch.ODDS] * touches[touch + Touch.RATE]) / touches[touch + Touch.INVERSE_MASS];
      needed += Math.max(0, (mass * closing) / (h * spring * WIDTH * thinner));
    }
    if (needed > this.#hardness[0]) this.#hardness[0] = Math.min(needed, HARDEST);
  }

  /** Gives a contact this step's hardness, and the margin for its force. */
  #rewrite(touch: number, rowVelocity: Float64Array): void {
    const { timeStep: h, arrays } = this.#system;
    const { contacts, contactInts, geom_bodyid, body_invweight0 } = arrays;
    const touches = this.#touches;
    const contact = touches[touch + Touch.CONTACT];
    const raw = Raw.SIZE * contact;
    const ints = RawInt.SIZE * contact;
    const inverseMass =
      body_invweight0[2 * geom_bodyid[contactInts[ints + RawInt.GEOM]]] +
      body_invweight0[2 * geom_bodyid[contactInts[ints + RawInt.GEOM + 1]]];
    const byMass = touches[touch + Touch.INVERSE_MASS] / inverseMass;
    const byImpedance = Math.min(this.#hardness[0] / byMass, IMPEDANCE_RANGE);
    const impedance = 1 - 1 / (1 + byImpedance * touches[touch + Touch.ODDS]);
    const rate = touches[touch + Touch.RATE];
    const time = 1 / (contacts[raw + Raw.SOLREF + 1] * Math.sqrt(impedance * rate));
    contacts[raw + Raw.SOLIMP] = contacts[raw + Raw.SOLIMP + 1] = impedance;
    contacts[raw + Raw.SOLREF] = time;

    const depth = this.#rule.depths[contact];
    const knee = KNEE * touches[touch + Touch.THINNER];
    const width = WIDTH * touches[touch + Touch.THINNER];
    const drift = touches[touch + Touch.DRIFT];
    // A gap may close in this step. A touch may end it just past the knee or its present depth, less what drift put there.
    // Past the knee it sinks by at most w in the spring's own time, however short the step.
    const deepest = depth < 0 ? 0 : Math.max(knee, depth - 2 * Math.abs(drift)) + width * h * Math.sqrt(rate);
    const velocity = rowVelocity[contactInts[ints + RawInt.ROW]];
    const damping = (2 * h) / (impedance * time) + h * h * rate;
    let push = ((1 + damping) * ((depth + Math.max(drift, 0) - deepest) / h) - velocity) / (h * rate);
    if (depth >= 0) {
      const past = (depth - knee) / width;
      const curved = Math.min(past, STEEPEST);
      const squeeze = past > 0 ? knee + width * (Math.exp(curved) * (1 + past - curved) - 1) : depth;
      this.#rule.stretches[contact] = Math.min(squeeze / (byMass * byImpedance), depth);
      push = Math.max(push, this.#rule.stretches[contact] + (damping * drift) / (h * h * rate));
    }
    contacts[raw + Raw.MARGIN] = contacts[raw + Raw.DIST] + push;
  }
}
