// Bounds on where the nodes go within a step, for the contact search.
import { COLUMN, DOUBLE, HALF, sumLanes } from "../linear/blocks.as";
import { LENGTH } from "../linear/layout";
import { balls, extents, move, position, radius, searchedMove, segments, strains } from "./arrays.as";
import { EXTENT_SIZE, LARGEST_BALL, LONGEST_MOTION, RADIUS, SIZE, STRIDE } from "./ball";
import { ALLOWED_STRAY } from "./figure";
import { both, figure, firstOf, larger, pairAt, RECORD, zAt } from "./lanes.as";
import { LENGTH as START_LENGTH } from "./strain";

/** Whether any node is more than ALLOWED_STRAY from the searched path. */
export function hasStrayed(nodes: i32): bool {
  const allowed = figure(ALLOWED_STRAY), moves = move, searched = searchedMove;
  for (let at: usize = 0; at < COLUMN * nodes; at += COLUMN) {
    const top = pairAt(moves + at) - pairAt(searched + at), low = zAt(moves + at) - zAt(searched + at);
    if (sumLanes(top * top + low * low) > allowed * allowed) return true;
  }
  return false;
}

/** Writes a bounding ball for each of one rod's capsules where the step begins, and that rod's extents. */
export function placeBalls(rod: i32, first: i32, last: i32): void {
  const starts = position, moves = move, radii = radius, out = balls;
  const startLengths = strains + DOUBLE * START_LENGTH, endLengths = segments + DOUBLE * LENGTH;
  let largest: f64 = 0, longest: f64 = 0, motion: f64 = 0;
  for (let node = first; node <= last; node++) {
    const head = COLUMN * node, tail = COLUMN * min(node + 1, last), ball = out + DOUBLE * SIZE * node;
    const length = firstOf(larger(both(load<f64>(startLengths + head)), both(load<f64>(endLengths + RECORD * node))));
    const size = 0.5 * length + load<f64>(radii + DOUBLE * node), top = pairAt(moves + head), low = zAt(moves + head);
    v128.store(ball, 0.5 * (pairAt(starts + head) + pairAt(starts + tail)));
    v128.store(ball + HALF, 0.5 * (zAt(starts + head) + zAt(starts + tail)));
    store<f64>(ball + DOUBLE * RADIUS, size);
    const squared = sumLanes(top * top + low * low);
    if (size > largest) largest = size;
    if (length > longest) longest = length;
    if (squared > motion) motion = squared;
  }
  const extent = extents + DOUBLE * EXTENT_SIZE * rod;
  store<f64>(extent + DOUBLE * LARGEST_BALL, largest);
  store<f64>(extent + DOUBLE * STRIDE, longest);
  store<f64>(extent + DOUBLE * LONGEST_MOTION, sqrt(motion));
}
