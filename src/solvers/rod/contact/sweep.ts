/**
 * Follows a pair along the straight path of a step, to choose its contact and to prove that it does not cross.
 *
 * A pair whose axes stay well apart gets its contact where the step ends, so that a sliding rope feels no drag.
 * One that would come closer, or pass by, gets the contact of its first touch, which knows the side that it came from.
 */
import { copyAt, dotAt } from "../../../math/flat.ts";
import type { RodWorld } from "../world.ts";
import type { Collider } from "./collider.ts";
import { addContacts } from "./create.ts";
import { findSpots, pair, Pair, Spot, spots } from "./pair.ts";

const { MOTION, NOW, RANGE, THINNER, TIME, TOUCH } = Pair;
const { ALONG, ALONG_PARTNER, DISTANCE, NORMAL, SIZE } = Spot;

/** Pairs get a contact when they come within this many of the thinnest radius. */
export const MARGIN = 0.5;
/** A search holds until a node is this many of the thinnest radius from the searched path. */
export const STRAY = 0.25;
/** A path is safe while the axes keep this share of the touching distance. Straying cannot use that up. */
const SAFE = 0.3;
/** A pair whose normal turns by more than the angle with this cosine has gone round to another side. */
const SAME_SIDE = 0.5;
const MOST_ADVANCES = 40;

const [CLEAR, NARROW_ESCAPE, CROSSING] = [0, 1, 2];
/** How close the last pair came to crossing. */
let verdict = CLEAR;

/** The distance that {@link reaches} looks for, what {@link bound} gives, and the normal at the step's end. */
const figures = new Float64Array(7);
const [LEVEL, NEAREST, AT_START, AT_END, END_NORMAL] = [0, 1, 2, 3, 4];

/** Sweeps the pair that the caller has described, and gives it the contacts that it needs. */
export function examinePair(world: RodWorld, capsule: number, partner: number, collider: Collider | undefined): void {
  const { contacts } = world;
  pair[RANGE] = pair[TOUCH] + MARGIN * world.structure.thinnest;
  const count = sweepPair(collider);
  if (verdict !== CLEAR) contacts.narrowEscapes++;
  if (verdict === CROSSING) contacts.crossings++;
  if (count > 0) addContacts(world, capsule, partner, count);
}

/** Gives the number of spots that need a contact, with their distances as they will be at the end of the step. */
function sweepPair(collider: Collider | undefined): number {
  const safe = SAFE * pair[TOUCH];
  verdict = CLEAR;
  pair[TIME] = 1;
  let count = findSpots(collider);
  bound(count, collider);
  const inRange = figures[NEAREST] < pair[RANGE];
  if (figures[NEAREST] >= safe && figures[AT_START] >= safe) return inRange ? count : 0;

  copyAt(figures, END_NORMAL, spots, NORMAL, 3);
  figures[LEVEL] = safe;
  if (reaches(collider)) {
    // A pair that began closer than is safe crosses if it halves its distance. One that began crossed is left to health.
    pair[TIME] = 0;
    bound(findSpots(collider), collider);
    figures[LEVEL] = Math.min(safe, figures[NEAREST] / 2);
    const crossing = figures[LEVEL] > 0.01 * pair[THINNER] && reaches(collider);
    verdict = crossing ? CROSSING : NARROW_ESCAPE;
  } else if (!inRange) return 0;

  figures[LEVEL] = pair[TOUCH];
  const touches = reaches(collider);
  if (verdict === CLEAR && dotAt(figures, END_NORMAL, spots, NORMAL) > SAME_SIDE) {
    pair[TIME] = 1;
    return findSpots(collider);
  }
  if (!touches) return 0;
  count = findSpots(collider);
  for (let spot = 0; spot < SIZE * count; spot += SIZE) {
    const s = spots[spot + ALONG];
    const t = spots[spot + ALONG_PARTNER];
    for (let k = 0; k < 3; k++) {
      const partner = collider ? 0 : (1 - t) * pair[MOTION + 6 + k] + t * pair[MOTION + 9 + k];
      const motion = (1 - s) * pair[MOTION + k] + s * pair[MOTION + 3 + k] - partner;
      spots[spot + DISTANCE] += (1 - pair[TIME]) * spots[spot + NORMAL + k] * motion;
    }
  }
  return count;
}

/**
 * Takes the nearest spot's normal as a separating axis, and writes the separation along it at the step's start and
 * end. That separation is a lower bound on the distance, and it is concave in time.
 */
// prettier-ignore
function bound(count: number, collider: Collider | undefined): void {
  const spot = count === 2 && spots[SIZE + DISTANCE] < spots[DISTANCE] ? SIZE : 0;
  const nx = spots[spot + NORMAL], ny = spots[spot + NORMAL + 1], nz = spots[spot + NORMAL + 2];
  const time = pair[TIME];
  let atStart = (figures[NEAREST] = spots[spot + DISTANCE]), atEnd = atStart;
  for (let side = 0; side < (collider ? 1 : 2); side++) {
    const now = NOW + 6 * side, motion = MOTION + 6 * side, sign = side === 0 ? 1 : -1;
    const along = spots[spot + ALONG + side];
    const rise = sign * (nx * (pair[now + 3] - pair[now]) + ny * (pair[now + 4] - pair[now + 1]) + nz * (pair[now + 5] - pair[now + 2]));
    const headRate = sign * (nx * pair[motion] + ny * pair[motion + 1] + nz * pair[motion + 2]);
    const tailRate = sign * (nx * pair[motion + 3] + ny * pair[motion + 4] + nz * pair[motion + 5]);
    const head = -along * rise, tail = head + rise;
    atStart += Math.min(head - time * headRate, tail - time * tailRate);
    atEnd += Math.min(head + (1 - time) * headRate, tail + (1 - time) * tailRate);
  }
  figures[AT_START] = atStart;
  figures[AT_END] = atEnd;
}

/** Conservative advancement: whether the distance falls to `LEVEL` within the step. If so, `TIME` says when. */
function reaches(collider: Collider | undefined): boolean {
  const level = figures[LEVEL];
  pair[TIME] = 0;
  for (let round = 0; round < MOST_ADVANCES; round++) {
    bound(findSpots(collider), collider);
    if (figures[NEAREST] < 1.05 * level) return true;
    if (figures[AT_END] >= level) return false;
    pair[TIME] += ((1 - pair[TIME]) * (figures[NEAREST] - level)) / (figures[NEAREST] - figures[AT_END]);
  }
  return true;
}
