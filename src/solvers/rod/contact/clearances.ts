/**
 * Remembers how far apart things were, so that they are not looked at again until they can have met.
 *
 * An odometer adds up the most that any two nodes can have moved against each other between one search and the next.
 * Things that had the clearance c at the reading T are safe until it reads T + c. It only ever skips work that would
 * find nothing, so it is no part of a world's state, and it stays true when another world is loaded.
 */
import type { Structure } from "../structure.ts";

/** Beyond this many entries, capsules and rods share them. */
const MOST_ENTRIES = 2 ** 20;

export class Clearances {
  /** The reading now, and the highest that any point of the searched path can stand for. */
  reading = 0.5;
  horizon = 0.5;
  /** The reading until which two rods are safe. */
  readonly rodsSafeUntil: Float64Array;
  /** The same for a capsule and a rod, and which of those pairs each entry is about. */
  readonly safeUntil: Float64Array;
  readonly keys: Float64Array;
  private readonly lastPoints: Float64Array;

  constructor({ nodes, rods }: Structure) {
    const entries = Math.min(MOST_ENTRIES, 2 ** Math.ceil(Math.log2(nodes * rods.length + 1)));
    this.rodsSafeUntil = new Float64Array(rods.length * rods.length);
    this.safeUntil = new Float64Array(entries);
    this.keys = new Float64Array(entries);
    this.lastPoints = new Float64Array(4 * nodes);
  }

  /** Takes in the next search's end points and motion. The size of a box about some motions bounds their differences. */
  // prettier-ignore
  advance(points: Float64Array, move: Float64Array): void {
    const { lastPoints } = this;
    let shifted = 0, swept = 0;
    for (let k = 0; k < 3; k++) {
      let lowShift = Infinity, highShift = -Infinity, lowMove = Infinity, highMove = -Infinity;
      for (let i = k; i < points.length; i += 4) {
        const shift = points[i] - lastPoints[i];
        lastPoints[i] = points[i];
        if (!(shift >= lowShift)) lowShift = shift;
        if (shift > highShift) highShift = shift;
        if (move[i] < lowMove) lowMove = move[i];
        if (move[i] > highMove) highMove = move[i];
      }
      shifted += (highShift - lowShift) * (highShift - lowShift);
      swept += (highMove - lowMove) * (highMove - lowMove);
    }
    this.reading += Math.sqrt(shifted);
    // A reading that is no longer finite, or too large to resolve a small motion, starts afresh.
    if (!(this.reading < 1e4)) {
      this.reading = 0.5;
      this.rodsSafeUntil.fill(0);
      this.safeUntil.fill(0);
    }
    this.horizon = this.reading + Math.sqrt(swept) + 1e-9;
  }
}
