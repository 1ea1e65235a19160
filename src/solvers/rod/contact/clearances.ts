/**
 * Remembers how far apart things were, so that they are not looked at again until they can have met.
 *
 * Each rod has two odometers. From one search to the next, one adds the most that any of its nodes has moved, and the
 * other the most that they have moved against each other. Things that had the clearance c at the reading T are safe
 * until it reads T + c. That only ever skips work that would find nothing, so it is no part of a world's state, and it
 * stays true when another world is loaded.
 */
import * as Figure from "../kernel/figure.ts";
import type { KernelCalls } from "../kernel/memory.ts";
import type { Structure } from "../structure.ts";

/** Beyond this many entries, capsules and rods share them. */
const MOST_ENTRIES = 2 ** 20;
/** Readings start afresh before they grow too large to resolve a small motion. */
const LONGEST_READING = 1e4;

/** Offsets into each rod's odometers. A horizon is the highest reading that the searched path can stand for. */
export const Odometer = { TRAVEL: 0, TRAVEL_HORIZON: 1, FLEX: 2, FLEX_HORIZON: 3, SIZE: 4 } as const;
const { FLEX, FLEX_HORIZON, SIZE, TRAVEL, TRAVEL_HORIZON } = Odometer;
const { FLEX: FLEXED, SWEPT_FLEX, SWEPT_TRAVEL, TRAVEL: TRAVELLED } = Figure;

export class Clearances {
  readonly odometers: Float64Array;
  /** The reading until which two rods are safe: the sum of their travels, or one rod's flex. */
  readonly rodsSafeUntil: Float64Array;
  /** The same for a capsule and a rod, and which of those pairs each entry is about. */
  readonly safeUntil: Float64Array;
  readonly keys: Int32Array;
  private readonly rodStart: Int32Array;

  constructor({ nodes, rods, rodStart }: Structure) {
    const entries = Math.min(MOST_ENTRIES, 2 ** Math.ceil(Math.log2(nodes * rods.length + 1)));
    this.odometers = new Float64Array(SIZE * rods.length);
    this.rodsSafeUntil = new Float64Array(rods.length * rods.length);
    this.safeUntil = new Float64Array(entries);
    this.keys = new Int32Array(entries);
    this.rodStart = rodStart;
  }

  /** Takes in the next search's end points and motion. A box about some motions bounds them and their differences. */
  advance(kernel: KernelCalls, figures: Float64Array): void {
    const { odometers, rodStart } = this;
    let sound = true;
    for (let rod = 0, at = 0; at < odometers.length; rod++, at += SIZE) {
      kernel.measureTravel(rodStart[rod], rodStart[rod + 1] - 1);
      odometers[at + TRAVEL_HORIZON] = (odometers[at + TRAVEL] += figures[TRAVELLED]) + figures[SWEPT_TRAVEL] + 1e-9;
      odometers[at + FLEX_HORIZON] = (odometers[at + FLEX] += figures[FLEXED]) + figures[SWEPT_FLEX] + 1e-9;
      if (!(odometers[at + TRAVEL] < LONGEST_READING)) sound = false;
    }
    if (sound) return;
    odometers.fill(0);
    this.rodsSafeUntil.fill(0);
    this.safeUntil.fill(0);
  }
}
