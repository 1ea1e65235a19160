/** Finds the links that are squeezed between static or kinematic bodies, which no force moves apart. */
import type { System } from "../system.ts";
import { Raw, RawInt } from "../wasm/contact.ts";

/** Two normals oppose each other when their cosine is under this. */
const OPPOSED = -0.5;

export class Wedges {
  readonly #system: System;
  /** By body: the outward normal of a link's first unyielding contact, or zeros; and 1 if another opposes it. */
  readonly #normals: Float64Array;
  readonly #wedged: Uint8Array;

  constructor(system: System) {
    this.#system = system;
    this.#normals = new Float64Array(3 * system.nbody);
    this.#wedged = new Uint8Array(system.nbody);
  }

  clear(): void {
    this.#normals.fill(0);
    this.#wedged.fill(0);
  }

  /** Takes in one of a link's contacts. */
  add(contact: number): void {
    const side = this.#linkSide(contact);
    if (side < 0) return;
    const { contacts } = this.#system.arrays;
    const link = this.#body(contact, side);
    const normals = this.#normals;
    const first = normals[3 * link] === 0 && normals[3 * link + 1] === 0 && normals[3 * link + 2] === 0;
    let cosine = 0;
    for (let k = 0; k < 3; k++) {
      const outward = (1 - 2 * side) * contacts[Raw.SIZE * contact + Raw.FRAME + k];
      if (first) normals[3 * link + k] = outward;
      cosine += outward * normals[3 * link + k];
    }
    if (cosine < OPPOSED) this.#wedged[link] = 1;
  }

  /** Whether a link is wedged, or is next to one that is and so may be about to slide in. */
  has(link: number): boolean {
    const { bodyObject } = this.#system.ids;
    for (let body = link - 1; body <= link + 1; body++) {
      if (bodyObject[body] === bodyObject[link] && this.#wedged[body] === 1) return true;
    }
    return false;
  }

  /** Whether a contact is an unyielding one of such a link. */
  holds(contact: number): boolean {
    const side = this.#linkSide(contact);
    return side >= 0 && this.has(this.#body(contact, side));
  }

  /** The side that faces an unyielding body, or -1 if both sides yield. */
  #linkSide(contact: number): number {
    const { lastDof, posed } = this.#system.ids;
    for (let side = 0; side < 2; side++) {
      const partner = this.#body(contact, 1 - side);
      if (lastDof[partner] < 0 || posed[partner]) return side;
    }
    return -1;
  }

  #body(contact: number, side: number): number {
    const { geom_bodyid, contactInts } = this.#system.arrays;
    return geom_bodyid[contactInts[RawInt.SIZE * contact + RawInt.GEOM + side]];
  }
}
