// The broad phase between capsules: a tree of boxes about each rod's path through the step.
//
// A rod is a connected line, so halving its run of capsules gives a good tree with nothing to sort or keep. The run
// from `first` to `last` splits after its middle capsule, and its box is stored under that capsule's index.
// Pairs are visited by rod, other rod, capsule and partner, all rising: the order depends on the state alone.
import { COLUMN, DOUBLE, HALF } from "../linear/blocks.as";
import { boxes, firstPartner, lastPartner, move, position, radius, rodStart } from "./arrays.as";
import { MARGIN } from "./figure";
import { any, both, figure, Lanes, larger, pairAt, smaller } from "./lanes.as";

/** Takes two capsules that may touch. */
@external("env", "examine")
declare function examine(capsule: i32, partner: i32): void;

/** A box is its least x and y, minus its greatest x and y, and its least and minus its greatest z. */
const LEAST: usize = 0, MINUS_GREATEST: usize = HALF, HEIGHTS: usize = 2 * HALF, BOX: usize = 3 * HALF;

/** A run of this many capsules is not worth halving. */
const SHORT_RUN = 3;

@inline function entry(array: usize, index: i32): i32 {
  return load<i32>(array + 4 * index);
}

/** Each capsule has two boxes: its own, and that of the run which splits after it. */
@inline function boxOf(first: i32, last: i32): usize {
  return boxes + BOX * (((first + last) & ~1) + i32(first < last));
}

@inline function overlap(a: usize, b: usize): bool {
  const heights = pairAt(b + HEIGHTS), swapped: Lanes = v128.shuffle<f64>(heights, heights, 1, 0);
  const across = larger(pairAt(a + LEAST) + pairAt(b + MINUS_GREATEST), pairAt(a + MINUS_GREATEST) + pairAt(b + LEAST));
  return !any(larger(across, pairAt(a + HEIGHTS) + swapped) > 0);
}

/** Boxes each capsule of one rod, with half of the margin. An end without a ball gets an empty box. */
function boxCapsules(first: i32, last: i32): void {
  const starts = position, moves = move, radii = radius, margin = 0.5 * figure(MARGIN);
  for (let node = first; node <= last; node++) {
    const head = COLUMN * node, tail = COLUMN * min(node + 1, last), box = boxOf(node, node);
    const size = load<f64>(radii + DOUBLE * node), reach = both(size > 0 ? size + margin : -Infinity);
    const a = pairAt(starts + head), b = pairAt(starts + tail), c = a + pairAt(moves + head), d = b + pairAt(moves + tail);
    v128.store(box + LEAST, smaller(smaller(a, b), smaller(c, d)) - reach);
    v128.store(box + MINUS_GREATEST, -larger(larger(a, b), larger(c, d)) - reach);
    const e = heightsOf(starts + head), f = heightsOf(starts + tail);
    v128.store(box + HEIGHTS, smaller(smaller(e, f), smaller(e + heightsOf(moves + head), f + heightsOf(moves + tail))) - reach);
  }
}

/** A node's z and minus its z. */
@inline function heightsOf(address: usize): Lanes {
  return f64x2.mul(v128.load64_splat(address, 2 * DOUBLE), f64x2(1, -1));
}

function boxRun(first: i32, last: i32): void {
  const middle = (first + last) >> 1;
  if (first < middle) boxRun(first, middle);
  if (middle + 1 < last) boxRun(middle + 1, last);
  const box = boxOf(first, last), low = boxOf(first, middle), high = boxOf(middle + 1, last);
  v128.store(box + LEAST, smaller(pairAt(low + LEAST), pairAt(high + LEAST)));
  v128.store(box + MINUS_GREATEST, smaller(pairAt(low + MINUS_GREATEST), pairAt(high + MINUS_GREATEST)));
  v128.store(box + HEIGHTS, smaller(pairAt(low + HEIGHTS), pairAt(high + HEIGHTS)));
}

/** Visits one capsule's partners within a run whose box it overlaps, from `lowest` to `highest`. */
function searchRun(capsule: i32, first: i32, last: i32, lowest: i32, highest: i32): void {
  const own = boxOf(capsule, capsule);
  while (first < last) {
    const middle = (first + last) >> 1;
    if (middle >= lowest && overlap(own, boxOf(first, middle))) searchRun(capsule, first, middle, lowest, highest);
    first = middle + 1;
    if (first > highest || !overlap(own, boxOf(first, last))) return;
  }
  if (first >= lowest && first <= highest) examine(capsule, first);
}

function searchEach(first: i32, last: i32, otherFirst: i32, otherLast: i32, alone: bool): void {
  for (let capsule = first; capsule <= last; capsule++) {
    const lowest = alone ? entry(firstPartner, capsule) : otherFirst, highest = alone ? entry(lastPartner, capsule) : otherLast;
    if (overlap(boxOf(capsule, capsule), boxOf(otherFirst, otherLast))) searchRun(capsule, otherFirst, otherLast, lowest, highest);
  }
}

/** Visits the pairs between two runs whose boxes overlap. Within one rod (`alone`), partners come before their capsules. */
function searchRuns(first: i32, last: i32, otherFirst: i32, otherLast: i32, alone: bool): void {
  const own = boxOf(first, last);
  if (last - first < SHORT_RUN) {
    searchEach(first, last, otherFirst, otherLast, alone);
    return;
  }
  while (otherFirst < otherLast) {
    const middle = (otherFirst + otherLast) >> 1;
    const low = overlap(own, boxOf(otherFirst, middle)), high = middle < last && overlap(own, boxOf(middle + 1, otherLast));
    if (low && high) break;
    if (low) otherLast = middle;
    else if (high) otherFirst = middle + 1;
    else return;
  }
  const middle = (first + last) >> 1, other = boxOf(otherFirst, otherLast);
  if (overlap(boxOf(first, middle), other)) searchRuns(first, middle, otherFirst, otherLast, alone);
  if (overlap(boxOf(middle + 1, last), other)) searchRuns(middle + 1, last, otherFirst, otherLast, alone);
}

/** Has every pair of capsules examined that may come within MARGIN of each other along the present path. */
export function searchPairs(rods: i32): void {
  for (let rod = 0; rod < rods; rod++) {
    const first = entry(rodStart, rod), last = entry(rodStart, rod + 1) - 1;
    boxCapsules(first, last);
    boxRun(first, last);
    for (let other = 0; other < rod; other++) {
      const otherFirst = entry(rodStart, other), otherLast = entry(rodStart, other + 1) - 1;
      if (overlap(boxOf(first, last), boxOf(otherFirst, otherLast))) searchRuns(first, last, otherFirst, otherLast, false);
    }
    if (max(entry(lastPartner, last - 1), entry(lastPartner, last)) >= first) searchRuns(first, last, first, last, true);
  }
}
