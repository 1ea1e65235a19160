/** The pairs of geoms that the stick anchor may hold: which touch, which are stuck, and how many partners each geom has. */
import type { System } from "../system.ts";
import { RawInt } from "../wasm/contact.ts";

/** Offsets into one touching pair's record. */
export const Pair = {
  FIRST_GEOM: 0,
  SECOND_GEOM: 1,
  STUCK: 2,
  SLIP: 3,
  SPIN: 6,
  /** k d / b, from the contact's stiffness k, impedance d and damping b. This and the next three are the last solve's. */
  RATE: 7,
  /** b. */
  DAMPING: 8,
  /** A sliding row's force for each unit of acceleration that it asks for: MuJoCo's `efc_D`. */
  WEIGHT: 9,
  /** The pull, as an acceleration, that would put every point of the pair on its friction cone. */
  CONE: 10,
  /** Its range in {@link GripPairs.points} in this step. */
  FIRST_POINT: 11,
  END_POINT: 12,
  SIZE: 13,
} as const;

/** A marked shape, a link that the chain-grip rule covers, and one that it does not. */
const Mark = { NONE: 0, SHAPE: 1, LINK: 2, OTHER_LINK: 3 } as const;

function markGeoms({ model, plan, ids }: System): Uint8Array {
  const marks = new Uint8Array(model.objects.length);
  for (const { object, stickAnchor } of model.shapes) if (stickAnchor) marks[object] = Mark.SHAPE;
  for (const { rod } of ids.chains) marks[model.rods[rod].object] = plan.chainGrip[rod] ? Mark.LINK : Mark.OTHER_LINK;
  return Uint8Array.from(ids.geomObject, (object) => marks[object]);
}

/** A pair counts among the partners of the geom that ranks higher: a link, then whatever moves, then a marked shape. */
function rankGeoms({ ids, arrays }: System, marks: Uint8Array): Uint8Array {
  return marks.map((mark, geom) => {
    const body = arrays.geom_bodyid[geom];
    return mark >= Mark.LINK ? 4 : mark + (ids.lastDof[body] >= 0 && !ids.posed[body] ? 2 : 0);
  });
}

export class GripPairs {
  /** The records of the pairs that touch now, and how many numbers of it they fill. */
  table = new Float64Array(0);
  used = 0;
  /** The indices of their contacts, pair by pair. */
  points = new Int32Array(0);
  #earlier = new Float64Array(0);
  readonly #system: System;
  readonly #marks: Uint8Array;
  readonly #ranks: Uint8Array;
  readonly #partners: Int32Array;

  constructor(system: System) {
    this.#system = system;
    this.#marks = markGeoms(system);
    this.#ranks = rankGeoms(system, this.#marks);
    this.#partners = new Int32Array(this.#marks.length);
  }

  /** The anchor's whole state. */
  get records(): Float64Array {
    return this.table.subarray(0, this.used);
  }

  set records(records: Float64Array) {
    if (records.length > this.table.length) this.table = new Float64Array(2 * records.length);
    this.table.set(records);
    this.used = records.length;
  }

  /** Whether two geoms may be anchored: one is marked or gripped, and they are not both links. */
  covers(first: number, second: number): boolean {
    const a = this.#marks[first];
    const b = this.#marks[second];
    // A flex has no geom.
    if (first < 0 || second < 0 || (a >= Mark.LINK && b >= Mark.LINK)) return false;
    return a === Mark.SHAPE || a === Mark.LINK || b === Mark.SHAPE || b === Mark.LINK;
  }

  isStuck(first: number, second: number): boolean {
    const pair = find(this.table, this.used, first, second, 0);
    return pair >= 0 && this.table[pair + Pair.STUCK] === 1;
  }

  /** How many partners the pair's owner anchors now. */
  partnersOf(pair: number): number {
    return this.#partners[this.#owner(pair)];
  }

  /** Takes hold or lets go, with no slip stored. */
  setStuck(pair: number, stuck: boolean): void {
    this.table[pair + Pair.STUCK] = Number(stuck);
    this.table.fill(0, pair + Pair.SLIP, pair + Pair.SPIN + 1);
    this.#partners[this.#owner(pair)] += stuck ? 1 : -1;
    this.#announce(stuck ? "stick" : "slip", this.table, pair);
  }

  /** Makes a record for each covered pair that touches: the last step's if it touched then, else a fresh one. */
  match(contactCount: number): void {
    const { contactInts } = this.#system.arrays;
    const earlier = this.table;
    const earlierUsed = this.used;
    const room = Pair.SIZE * contactCount;
    const table = (this.table = room > this.#earlier.length ? new Float64Array(2 * room) : this.#earlier);
    if (contactCount > this.points.length) this.points = new Int32Array(2 * contactCount);
    this.#earlier = earlier;
    this.#partners.fill(0);
    let pair = -Pair.SIZE;
    for (let contact = 0, point = 0; contact < contactCount; contact++) {
      const at = RawInt.SIZE * contact;
      const first = contactInts[at + RawInt.GEOM];
      const second = contactInts[at + RawInt.GEOM + 1];
      if (contactInts[at + RawInt.ROW] < 0 || contactInts[at + RawInt.DIM] < 3 || !this.covers(first, second)) continue;
      // MuJoCo lists a pair's contacts together.
      if (pair < 0 || table[pair + Pair.FIRST_GEOM] !== first || table[pair + Pair.SECOND_GEOM] !== second) {
        pair += Pair.SIZE;
        const old = find(earlier, earlierUsed, first, second, pair);
        for (let k = 0; k < Pair.SIZE; k++) table[pair + k] = old < 0 ? 0 : earlier[old + k];
        if (old >= 0) earlier[old + Pair.STUCK] = 0;
        table[pair + Pair.FIRST_GEOM] = first;
        table[pair + Pair.SECOND_GEOM] = second;
        table[pair + Pair.FIRST_POINT] = point;
        this.#partners[this.#owner(pair)] += table[pair + Pair.STUCK];
      }
      this.points[point++] = contact;
      table[pair + Pair.END_POINT] = point;
    }
    this.used = pair + Pair.SIZE;
    // An old pair that is still marked stuck matched no contact of this step, so it has separated.
    for (let old = 0; old < earlierUsed; old += Pair.SIZE) {
      if (earlier[old + Pair.STUCK] === 1) this.#announce("slip", earlier, old);
    }
  }

  #owner(pair: number): number {
    const first = this.table[pair + Pair.FIRST_GEOM];
    const second = this.table[pair + Pair.SECOND_GEOM];
    return this.#ranks[first] >= this.#ranks[second] ? first : second;
  }

  #announce(kind: "stick" | "slip", table: Float64Array, pair: number): void {
    const { inputs, ids, arrays } = this.#system;
    if (!inputs.gripEventsWanted) return;
    const first = arrays.geom_bodyid[table[pair + Pair.FIRST_GEOM]];
    const second = arrays.geom_bodyid[table[pair + Pair.SECOND_GEOM]];
    inputs.gripEvent(kind, ids.bodyLabel[first], ids.bodyLabel[second]);
  }
}

/** Where two geoms' record starts, or -1. Pairs keep their order from step to step, so it is mostly at `guess`. */
function find(table: Float64Array, used: number, first: number, second: number, guess: number): number {
  for (let tried = 0; tried < used; tried += Pair.SIZE) {
    const pair = (guess + tried) % used;
    if (table[pair + Pair.FIRST_GEOM] === first && table[pair + Pair.SECOND_GEOM] === second) return pair;
  }
  return -1;
}
