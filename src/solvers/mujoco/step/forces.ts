/**
 * The forces of the last step: contacts, joint loads and the chains' tension. MuJoCo cannot give them again from a
 * saved state, so they are copied out of its data and saved too.
 */
import { vec3At } from "../../../math/vec3.ts";
import { locateLink } from "../../../model/rod/arc.ts";
import type { Contact } from "../../engine.ts";
import { PointWrench, type System } from "../system.ts";
import { Raw, RawInt } from "../wasm/contact.ts";
import { insideCone, Overlap, type ContactRule } from "./contacts.ts";
import type { GripPairs } from "./grip-pairs.ts";

/** Offsets into {@link Forces.totals}. Each joint's load follows them, then each chain link's tension. */
export const Total = { CONSTRAINT_ENERGY: 0, PENETRATION: 1, LOADS: 2 } as const;

/** Offsets into one contact's record. */
const Touch = { FIRST_BODY: 0, SECOND_BODY: 1, POS: 2, NORMAL: 5, FORCE: 8, DEPTH: 11, STUCK: 12, SIZE: 13 } as const;

export class Forces {
  readonly totals: Float64Array;
  readonly #system: System;
  readonly #rule: ContactRule;
  readonly #pairs: GripPairs | undefined;
  readonly #wrench = new Float64Array(PointWrench.SIZE);
  readonly #generalised: Float64Array;
  #touches = new Float64Array(16 * Touch.SIZE);
  #used = 0;

  constructor(system: System, rule: ContactRule, pairs: GripPairs | undefined) {
    const { model, ids } = system;
    const links = ids.chains.reduce((sum, { rod }) => sum + model.rods[rod].segments, 0);
    this.totals = new Float64Array(Total.LOADS + model.joints.length + links);
    this.#system = system;
    this.#rule = rule;
    this.#pairs = pairs;
    this.#generalised = new Float64Array(system.nv);
  }

  /** The contacts as plain numbers. */
  get records(): Float64Array {
    return this.#touches.subarray(0, this.#used);
  }

  set records(records: Float64Array) {
    this.#resize(records.length);
    this.#touches.set(records);
  }

  /** Reads MuJoCo's data, which must still be as the solve left it. */
  collect(): void {
    const { ids, d } = this.#system;
    this.totals.fill(0);
    this.totals[Total.PENETRATION] = this.#rule.overlap[Overlap.NOW];
    this.#generalised.fill(0);
    this.#resize(Touch.SIZE * d.ncon);
    this.#used = 0;
    if (d.nefc > 0) this.#collectConstraints();
    ids.jointDof.forEach((dof, joint) => (this.totals[Total.LOADS + joint] = this.#generalised[dof]));
    if (ids.chains.length > 0) this.#collectTension();
  }

  contacts(): Contact[] {
    const { bodyLabel } = this.#system.ids;
    const touches = this.#touches;
    return Array.from({ length: this.#used / Touch.SIZE }, (_, index) => {
      const at = Touch.SIZE * index;
      return {
        a: bodyLabel[touches[at + Touch.FIRST_BODY]],
        b: bodyLabel[touches[at + Touch.SECOND_BODY]],
        pos: vec3At(touches, at + Touch.POS),
        normal: vec3At(touches, at + Touch.NORMAL),
        force: vec3At(touches, at + Touch.FORCE),
        depth: touches[at + Touch.DEPTH],
        stuck: touches[at + Touch.STUCK] === 1,
      };
    });
  }

  #resize(size: number): void {
    if (size > this.#touches.length) this.#touches = new Float64Array(2 * size);
    this.#used = size;
  }

  #collectConstraints(): void {
    const { d, arrays } = this.#system;
    const force: Float64Array = d.efc_force;
    const violation: Float64Array = d.efc_pos;
    // Equalities, dry friction and limits come before the contacts' rows. Each acts as a spring.
    const jointRows = d.ne + d.nf + d.nl;
    for (let row = 0; row < jointRows; row++)
      this.totals[Total.CONSTRAINT_ENERGY] += Math.abs(force[row] * violation[row]) / 2;
    const count = d.ncon;
    for (let contact = 0; contact < count; contact++) {
      const at = RawInt.SIZE * contact;
      const ofGeoms = arrays.contactInts[at + RawInt.GEOM] >= 0 && arrays.contactInts[at + RawInt.GEOM + 1] >= 0;
      const row = arrays.contactInts[at + RawInt.ROW];
      if (ofGeoms && row >= 0 && (force[row] > 0 || this.#rule.depths[contact] > 0))
        this.#collectContact(contact, force);
      else if (!ofGeoms && row >= 0) this.totals[Total.CONSTRAINT_ENERGY] += Math.abs(force[row] * violation[row]) / 2;
    }
  }

  /** A contact's rows are its force, and then any torque, along the axes of its frame. */
  #collectContact(contact: number, force: Float64Array): void {
    const system = this.#system;
    const { contacts, contactInts, geom_bodyid } = system.arrays;
    const [raw, ints, at] = [Raw.SIZE * contact, RawInt.SIZE * contact, this.#used];
    const [row, dim] = [contactInts[ints + RawInt.ROW], contactInts[ints + RawInt.DIM]];
    const [first, second] = [contactInts[ints + RawInt.GEOM], contactInts[ints + RawInt.GEOM + 1]];
    const [touches, wrench] = [this.#touches, this.#wrench.fill(0)];
    for (let k = 0; k < 3; k++) {
      for (let axis = 0; axis < dim; axis++) {
        const part = axis < 3 ? PointWrench.FORCE : PointWrench.TORQUE;
        wrench[part + k] += force[row + axis] * contacts[raw + Raw.FRAME + 3 * (axis % 3) + k];
      }
      touches[at + Touch.POS + k] = wrench[PointWrench.POINT + k] = contacts[raw + Raw.POS + k];
      touches[at + Touch.NORMAL + k] = contacts[raw + Raw.FRAME + k];
      touches[at + Touch.FORCE + k] = wrench[PointWrench.FORCE + k];
    }
    const pairs = this.#pairs?.covers(first, second) && dim >= 3 ? this.#pairs : undefined;
    touches[at + Touch.FIRST_BODY] = geom_bodyid[first];
    touches[at + Touch.SECOND_BODY] = geom_bodyid[second];
    touches[at + Touch.DEPTH] = this.#rule.depths[contact];
    touches[at + Touch.STUCK] = Number(
      pairs ? pairs.isStuck(first, second) : insideCone(contacts, contact, force, row, dim),
    );
    this.#used += Touch.SIZE;
    const stretch = Math.max(0, this.#rule.stretches[contact]);
    this.totals[Total.CONSTRAINT_ENERGY] += (force[row] * stretch) / 2;
    if (system.model.joints.length === 0) return;
    system.addWrench(this.#generalised, geom_bodyid[first], wrench, -1);
    system.addWrench(this.#generalised, geom_bodyid[second], wrench, 1);
  }

  /**
   * The tension at a link's midpoint is the mean of those at its ends, which spreads the link's own load evenly.
   * A wrench acts at a point instead, so it counts wholly on one side of the midpoint.
   */
  #collectTension(): void {
    const { mj, m, d, model, ids, inputs } = this.#system;
    mj.mj_rnePostConstraint(m, d);
    const { cfrc_int, xmat } = this.#system.arrays;
    let at = Total.LOADS + model.joints.length;
    for (const { rod, firstBody } of ids.chains) {
      const { segments } = model.rods[rod];
      for (let i = 0; i < segments; i++) {
        const body = firstBody + i;
        for (let k = 0; k < 3; k++) {
          const fromParents = cfrc_int[6 * body + 3 + k] + (i + 1 < segments ? cfrc_int[6 * body + 9 + k] : 0);
          this.totals[at + i] -= (fromParents * xmat[9 * body + 3 * k + 2]) / 2;
        }
      }
      for (const wrench of inputs.wrenches) {
        if (wrench.on !== "rod" || wrench.index !== rod) continue;
        const [segment, fraction] = locateLink(model.rods[rod], wrench.at);
        for (let k = 0; k < 3; k++) {
          this.totals[at + segment] +=
            (Math.sign(fraction - 0.5) * wrench.force[k] * xmat[9 * (firstBody + segment) + 3 * k + 2]) / 2;
        }
      }
      at += segments;
    }
  }
}
