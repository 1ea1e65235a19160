/**
 * How much a step deepens a chain's contact beyond what its constraint row sees.
 *
 * A row holds a velocity at the step's start, but the joints then carry the links along arcs. In a chain that whips round
 * a pin the difference is a tenth of a millimetre in every step. To second order it is
 *
 *   -h² / 2 d²(distance)/dt²      with every joint's speed held
 */
import type { System } from "../system.ts";
import { Raw, RawInt } from "../wasm/contact.ts";
import { geomRods } from "./look-ahead.ts";

/** Within this share of a capsule's half length, a contact is on its side and can slide along it. */
const SIDE = 0.999;

export class Drift {
  /** One number: the last measured contact's drift in metres, positive when it deepens. */
  readonly depth = new Float64Array(1);
  readonly #system: System;
  readonly #rods: Int32Array;
  /** Each body's spatial acceleration at steady joint speeds, in the layout of `cvel`. */
  readonly #accelerations: Float64Array;
  /** For the two sides of a contact: the point's offset from its tree's centre, and its velocity. */
  readonly #offsets = new Float64Array(6);
  readonly #velocities = new Float64Array(6);
  readonly #slides = new Uint8Array(2);

  constructor(system: System) {
    this.#system = system;
    this.#rods = geomRods(system);
    this.#accelerations = new Float64Array(6 * system.nbody);
  }

  /** Call it once in a step, after `mj_step1`. */
  prepare(): void {
    const { nbody, arrays } = this.#system;
    const { body_parentid, body_dofadr, body_dofnum, cdof_dot, qvel } = arrays;
    const accelerations = this.#accelerations;
    for (let body = 1; body < nbody; body++) {
      for (let k = 0; k < 6; k++) accelerations[6 * body + k] = accelerations[6 * body_parentid[body] + k];
      for (let dof = body_dofadr[body]; dof < body_dofadr[body] + body_dofnum[body]; dof++) {
        for (let k = 0; k < 6; k++) accelerations[6 * body + k] += cdof_dot[6 * dof + k] * qvel[dof];
      }
    }
  }

  measure(contact: number): void {
    const { timeStep, arrays } = this.#system;
    const { contacts, contactInts, geom_bodyid, geom_xmat, cvel } = arrays;
    const accelerations = this.#accelerations;
    const offsets = this.#offsets;
    const velocities = this.#velocities;
    this.#locate(contact, 0);
    this.#locate(contact, 1);
    let closing = 0;
    for (let side = 0; side < 2; side++) {
      const geom = contactInts[RawInt.SIZE * contact + RawInt.GEOM + side];
      const body = 6 * geom_bodyid[geom];
      const axis = 9 * geom + 2;
      const at = 3 * side;
      let slide = 0;
      for (let k = 0; k < 3 * this.#slides[side]; k++) {
        slide += (velocities[3 - at + k] - velocities[at + k]) * geom_xmat[axis + 3 * k];
      }
      for (let k = 0; k < 3; k++) {
        const i = (k + 1) % 3;
        const j = (k + 2) % 3;
        // The point's own acceleration, and the Coriolis term of a contact that slides along a turning link.
        const acceleration =
          accelerations[body + 3 + k] +
          accelerations[body + i] * offsets[at + j] -
          accelerations[body + j] * offsets[at + i] +
          cvel[body + i] * (velocities[at + j] + 2 * slide * geom_xmat[axis + 3 * j]) -
          cvel[body + j] * (velocities[at + i] + 2 * slide * geom_xmat[axis + 3 * i]);
        closing += (1 - 2 * side) * acceleration * contacts[Raw.SIZE * contact + Raw.FRAME + k];
      }
    }
    this.depth[0] = (closing * timeStep ** 2) / 2;
  }

  /** Finds the point that stands for one side of a contact: on a link's axis, or else the contact's own. */
  #locate(contact: number, side: number): void {
    const { contacts, contactInts, geom_bodyid, geom_xpos, geom_xmat, geom_size, body_rootid, subtree_com, cvel } =
      this.#system.arrays;
    const geom = contactInts[RawInt.SIZE * contact + RawInt.GEOM + side];
    const body = geom_bodyid[geom];
    const pos = Raw.SIZE * contact + Raw.POS;
    const isLink = this.#rods[geom] >= 0;
    const half = geom_size[3 * geom + 1];
    const at = 3 * side;
    let along = 0;
    for (let k = 0; k < 3; k++)
      along += (contacts[pos + k] - geom_xpos[3 * geom + k]) * geom_xmat[9 * geom + 3 * k + 2];
    this.#slides[side] = Number(isLink && Math.abs(along) < SIDE * half);
    along = Math.max(-half, Math.min(half, along));
    for (let k = 0; k < 3; k++) {
      const point = isLink ? geom_xpos[3 * geom + k] + along * geom_xmat[9 * geom + 3 * k + 2] : contacts[pos + k];
      this.#offsets[at + k] = point - subtree_com[3 * body_rootid[body] + k];
    }
    for (let k = 0; k < 3; k++) {
      const i = (k + 1) % 3;
      const j = (k + 2) % 3;
      this.#velocities[at + k] =
        cvel[6 * body + 3 + k] +
        cvel[6 * body + i] * this.#offsets[at + j] -
        cvel[6 * body + j] * this.#offsets[at + i];
    }
  }
}
