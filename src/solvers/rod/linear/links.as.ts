// The links: their share of the envelope and of the matrix, and their products with a vector. See layout.ts.
import { COLUMN, DOUBLE, HALF, addColumn, dotColumn, mix, multiplyRows, splat, sumLanes } from "./blocks.as";
import {
  LINK_ACTIVE, LINK_DIVISIBLE, LINK_FIRST_TERM, LINK_FORCE, LINK_INFO_SIZE, LINK_MOTION, LINK_SIZE, LINK_STIFFNESS,
  TERM_SIZE,
} from "./layout";
import { blockAt, widenRow } from "./skyline.as";

let links: usize = 0;
let linkInfo: usize = 0;
let terms: usize = 0;
let termBlocks: usize = 0;
const stiffRows = memory.data(i32(3 * COLUMN), 16);
/** A motion along a link's three rows, and the force that it gives. */
const motion = memory.data(i32(3 * DOUBLE), 8);
const force = memory.data(i32(3 * DOUBLE), 8);

export function placeLinks(linksAt: usize, infoAt: usize, termsAt: usize, blocksAt: usize): void {
  links = linksAt;
  linkInfo = infoAt;
  terms = termsAt;
  termBlocks = blocksAt;
}

function info(link: i32, field: i32): i32 {
  return load<i32>(linkInfo + 4 * (LINK_INFO_SIZE * link + field));
}

function blockOf(term: i32): i32 {
  return load<i32>(termBlocks + 4 * term);
}

export function isActive(link: i32): bool {
  return info(link, LINK_ACTIVE) !== 0;
}

export function isDivisible(link: i32): bool {
  return isActive(link) && info(link, LINK_DIVISIBLE) !== 0;
}

/** A link pulls the start of each of its rows back to its lowest block. */
export function widenFor(link: i32): void {
  const first = info(link, LINK_FIRST_TERM), end = info(link + 1, LINK_FIRST_TERM);
  let lowest = blockOf(first);
  for (let term = first + 1; term < end; term++) lowest = min(lowest, blockOf(term));
  for (let term = first; term < end; term++) widenRow(blockOf(term), lowest);
}

/** Adds R' w to the column at `target`, for three rows R and three weights `stride` bytes apart. */
function addWeightedRows(target: usize, rows: usize, weights: usize, stride: usize): void {
  const x = splat(weights), y = splat(weights + stride), z = splat(weights + 2 * stride);
  const top = inline.always(mix(v128.load(rows), x, v128.load(rows, COLUMN), y, v128.load(rows, 2 * COLUMN), z));
  const lows = rows + HALF;
  const low = inline.always(mix(v128.load(lows), x, v128.load(lows, COLUMN), y, v128.load(lows, 2 * COLUMN), z));
  inline.always(addColumn(target, top, low));
}

/** Adds J' K J and J' f. A `divided` link leaves out the blocks between its two segments. */
export function addLink(link: i32, vector: usize, divided: bool): void {
  const record = links + DOUBLE * LINK_SIZE * link;
  const first = info(link, LINK_FIRST_TERM), end = info(link + 1, LINK_FIRST_TERM);
  for (let term = first; term < end; term++) {
    const row = blockOf(term), rows = terms + DOUBLE * TERM_SIZE * term;
    inline.always(addWeightedRows(vector + COLUMN * row, rows, record + DOUBLE * LINK_FORCE, DOUBLE));
    inline.always(multiplyRows(stiffRows, record + DOUBLE * LINK_STIFFNESS, rows));
    for (let other = first; other < end; other++) {
      if (blockOf(other) > row || (divided && (other - first) >> 1 !== (term - first) >> 1)) continue;
      const block = blockAt(row, blockOf(other)), otherRows = terms + DOUBLE * TERM_SIZE * other;
      for (let column: usize = 0; column < 4; column++) {
        inline.always(addWeightedRows(block + COLUMN * column, stiffRows, otherRows + DOUBLE * column, COLUMN));
      }
    }
  }
}

/** Writes the three numbers J x for a run of terms. */
function project(out: usize, first: i32, end: i32, vector: usize): void {
  let x = f64x2.splat(0), y = x, z = x;
  for (let term = first; term < end; term++) {
    const rows = terms + DOUBLE * TERM_SIZE * term, solution = vector + COLUMN * blockOf(term);
    const top = v128.load(solution), low = v128.load(solution, HALF);
    x = f64x2.add(x, inline.always(dotColumn(rows, top, low)));
    y = f64x2.add(y, inline.always(dotColumn(rows + COLUMN, top, low)));
    z = f64x2.add(z, inline.always(dotColumn(rows + 2 * COLUMN, top, low)));
  }
  store<f64>(out, sumLanes(x));
  store<f64>(out, sumLanes(y), DOUBLE);
  store<f64>(out, sumLanes(z), 2 * DOUBLE);
}

export function writeMotion(link: i32, solution: usize): void {
  const out = links + DOUBLE * (LINK_SIZE * link + LINK_MOTION);
  inline.always(project(out, info(link, LINK_FIRST_TERM), info(link + 1, LINK_FIRST_TERM), solution));
}

/** Adds to `out` the product of `vector` with the blocks that a divided link left out. */
export function addLeftOut(link: i32, vector: usize, out: usize): void {
  const first = info(link, LINK_FIRST_TERM), k = links + DOUBLE * (LINK_SIZE * link + LINK_STIFFNESS);
  for (let side = 0; side < 4; side += 2) {
    inline.always(project(motion, first + side, first + side + 2, vector));
    const x = load<f64>(motion), y = load<f64>(motion, DOUBLE), z = load<f64>(motion, 2 * DOUBLE);
    const yx = load<f64>(k, DOUBLE), zx = load<f64>(k, 3 * DOUBLE), zy = load<f64>(k, 4 * DOUBLE);
    store<f64>(force, load<f64>(k) * x + yx * y + zx * z);
    store<f64>(force, yx * x + load<f64>(k, 2 * DOUBLE) * y + zy * z, DOUBLE);
    store<f64>(force, zx * x + zy * y + load<f64>(k, 5 * DOUBLE) * z, 2 * DOUBLE);
    for (let term = first + 2 - side; term < first + 4 - side; term++) {
      inline.always(addWeightedRows(out + COLUMN * blockOf(term), terms + DOUBLE * TERM_SIZE * term, force, DOUBLE));
    }
  }
}
