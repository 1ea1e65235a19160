/**
 * The broad phase between capsules. It needs no grid: a rod is a connected line, so if one of its segments is a
 * distance d out of reach, so are the next d / l of them. Whatever replaces it must visit the pairs in an order that
 * depends on the state alone.
 */
import type { RodWorld } from "../world.ts";
import { Ball, placeBalls } from "./balls.ts";
import { Odometer } from "./clearances.ts";
import { pair, Pair } from "./pair.ts";
import { examinePair, MARGIN, sweepResult } from "./sweep.ts";

const { EXTENT_SIZE, LARGEST_BALL, MOTION: BALL_MOTION, RADIUS: BALL_RADIUS, SIZE: BALL_SIZE, STRIDE } = Ball;
const { FLEX, FLEX_HORIZON, SIZE: ODOMETER_SIZE, TRAVEL, TRAVEL_HORIZON } = Odometer;
const { MOTION, START, THINNER, TOUCH } = Pair;

/** The clearance that {@link searchAlong} found at the step's end, and that of the balls along their whole path. */
const found = { clearance: NaN, ballClearance: NaN };

export function searchRods(world: RodWorld): void {
  const { structure, contacts, work } = world;
  const { odometers, rodsSafeUntil } = contacts.clearances;
  const rods = structure.rods.length;
  contacts.clearances.advance(world.kernel, work.figures);
  for (let rod = 0; rod < rods; rod++) {
    const horizon = odometers[ODOMETER_SIZE * rod + TRAVEL_HORIZON];
    for (let other = 0; other < rod; other++) {
      const safe = rodsSafeUntil[rods * rod + other] > horizon + odometers[ODOMETER_SIZE * other + TRAVEL_HORIZON];
      if (!safe) searchRodPair(world, rod, other);
    }
    if (!(rodsSafeUntil[rods * rod + rod] > odometers[ODOMETER_SIZE * rod + FLEX_HORIZON]))
      searchRodPair(world, rod, rod);
  }
}

// prettier-ignore
function searchRodPair(world: RodWorld, rod: number, other: number): void {
  placeBalls(world);
  const { rodStart, radius, nodes, rods } = world.structure;
  const { balls, extents, clearances } = world.contacts;
  const { odometers, safeUntil, keys } = clearances;
  const a = ODOMETER_SIZE * rod, b = ODOMETER_SIZE * other;
  const reading = a === b ? odometers[a + FLEX] : odometers[a + TRAVEL] + odometers[b + TRAVEL];
  const horizon = a === b ? odometers[a + FLEX_HORIZON] : odometers[a + TRAVEL_HORIZON] + odometers[b + TRAVEL_HORIZON];
  const stride = extents[EXTENT_SIZE * rod + STRIDE], largest = extents[EXTENT_SIZE * rod + LARGEST_BALL];
  // Against another rod, the next capsule inherits this one's clearance, less the distance between them.
  let soonest = Infinity, inherited = 0, enough = Infinity;
  for (let capsule = rodStart[rod]; capsule < rodStart[rod + 1]; capsule++) {
    inherited -= stride;
    if (radius[capsule] === 0) continue;
    const entry = (other * nodes + capsule) & (keys.length - 1);
    if (keys[entry] !== other * nodes + capsule || !(safeUntil[entry] > horizon)) {
      keys[entry] = other * nodes + capsule;
      if (inherited > enough) found.clearance = inherited;
      else {
        searchAlong(world, capsule, other);
        inherited = found.ballClearance + balls[BALL_SIZE * capsule + BALL_RADIUS] - largest;
        enough = a === b ? Infinity : Math.max(0, Math.min(inherited / 3, soonest - reading));
      }
      safeUntil[entry] = reading + found.clearance;
    }
    if (!(safeUntil[entry] >= soonest)) soonest = safeUntil[entry];
  }
  clearances.rodsSafeUntil[rods.length * rod + other] = soonest;
}

/** Examines what capsule `a` may touch of one rod. */
// prettier-ignore
function searchAlong(world: RodWorld, a: number, rod: number): void {
  const { rodStart, rodOf, radius, firstPartner, lastPartner, nodes, thinnest } = world.structure;
  const { balls, extents } = world.contacts;
  const ball = BALL_SIZE * a, own = rod === rodOf[a];
  const reach = balls[ball + BALL_RADIUS] + MARGIN * thinnest;
  const widest = reach + extents[EXTENT_SIZE * rod + LARGEST_BALL], stride = extents[EXTENT_SIZE * rod + STRIDE];
  let clearance = Infinity, overlaps = false;
  for (let b = own ? firstPartner[a] : rodStart[rod], last = own ? lastPartner[a] : rodStart[rod + 1] - 1; b <= last; b++) {
    // The centres' nearest approach within the step.
    const other = BALL_SIZE * b;
    let x = balls[ball] - balls[other], y = balls[ball + 1] - balls[other + 1], z = balls[ball + 2] - balls[other + 2];
    const u = balls[ball + BALL_MOTION] - balls[other + BALL_MOTION];
    const v = balls[ball + BALL_MOTION + 1] - balls[other + BALL_MOTION + 1];
    const w = balls[ball + BALL_MOTION + 2] - balls[other + BALL_MOTION + 2];
    const closing = -(x * u + y * v + z * w);
    if (closing > 0) {
      const speed = u * u + v * v + w * w, time = closing < speed ? closing / speed : 1;
      x += time * u; y += time * v; z += time * w;
    }
    const distance = Math.sqrt(x * x + y * y + z * z);
    let gap = distance - reach - balls[other + BALL_RADIUS];
    if (distance > widest + stride) {
      // Skipping only as far as keeps the clearance found so far, or half of this one, leaves some to remember.
      gap = distance - widest;
      const skipped = Math.min((gap - Math.min(clearance > 0 ? clearance : 0, gap / 2)) / stride, nodes) | 0;
      b += skipped;
      gap -= skipped * stride;
    } else if (radius[b] === 0) continue;
    else if (gap < 0) {
      examineCapsules(world, a, b);
      gap = sweepResult.clearance;
      overlaps = true;
    }
    if (!(gap >= clearance)) clearance = gap;
  }
  found.clearance = clearance;
  found.ballClearance = overlaps ? 0 : clearance;
}

function examineCapsules(world: RodWorld, a: number, b: number): void {
  const { endNode, radius } = world.structure;
  const { position } = world.state;
  const { move } = world.work;
  for (let end = 0; end < 4; end++) {
    const capsule = end < 2 ? a : b;
    const at = 4 * (end & 1 ? endNode[capsule] : capsule);
    for (let k = 0; k < 3; k++) {
      pair[START + 3 * end + k] = position[at + k];
      pair[MOTION + 3 * end + k] = move[at + k];
    }
  }
  pair[TOUCH] = radius[a] + radius[b];
  pair[THINNER] = Math.min(radius[a], radius[b]);
  examinePair(world, a, b, undefined);
}
