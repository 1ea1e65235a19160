/**
 * The broad phase between capsules. It needs no grid: a rod is a connected line, so if one of its segments is a
 * distance d out of reach, so are the next d / l of them. Whatever replaces it must visit the pairs in an order that
 * depends on the state alone.
 */
import type { RodWorld } from "../world.ts";
import { Ball, Extent } from "./balls.ts";
import { pair, Pair } from "./pair.ts";
import { examinePair, MARGIN, sweepResult } from "./sweep.ts";

const { MOTION: BALL_MOTION, RADIUS: BALL_RADIUS, SIZE: BALL_SIZE } = Ball;
const { MOTION, START, THINNER, TOUCH } = Pair;

export function searchRods(world: RodWorld): void {
  const { structure, contacts, work } = world;
  const { rodStart, radius } = structure;
  const { clearances } = contacts;
  const { rodsSafeUntil, safeUntil, keys } = clearances;
  const rods = rodStart.length - 1;
  clearances.advance(work.points, work.move);
  const { horizon } = clearances;
  for (let rod = 0; rod < rods; rod++) {
    for (let other = 0; other <= rod; other++) {
      if (rodsSafeUntil[rods * rod + other] > horizon) continue;
      let soonest = Infinity;
      for (let a = rodStart[rod]; a < rodStart[rod + 1]; a++) {
        if (radius[a] === 0) continue;
        const key = other * structure.nodes + a;
        const entry = key & (keys.length - 1);
        if (keys[entry] !== key || !(safeUntil[entry] > horizon)) {
          keys[entry] = key;
          searchAlong(world, a, other, entry);
        }
        if (!(safeUntil[entry] >= soonest)) soonest = safeUntil[entry];
      }
      rodsSafeUntil[rods * rod + other] = soonest;
    }
  }
}

/** Examines what capsule `a` may touch of one rod, and notes in `entry` how long they are safe. */
// prettier-ignore
function searchAlong(world: RodWorld, a: number, rod: number, entry: number): void {
  const { rodStart, rodOf, radius, firstPartner, lastPartner, nodes, thinnest } = world.structure;
  const { balls, extents, clearances } = world.contacts;
  const ball = BALL_SIZE * a, own = rod === rodOf[a];
  const reach = balls[ball + BALL_RADIUS] + MARGIN * thinnest;
  const widest = reach + extents[Extent.SIZE * rod + Extent.LARGEST_BALL], stride = extents[Extent.SIZE * rod + Extent.STRIDE];
  let clearance = Infinity;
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
    }
    if (!(gap >= clearance)) clearance = gap;
  }
  clearances.safeUntil[entry] = clearances.reading + clearance;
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
