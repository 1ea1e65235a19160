// The WebAssembly kernel: assembles and solves the system that layout.ts describes, in its own memory.
import { addBand } from "./band.as";
import { COLUMN, DOUBLE, HALF, addColumn, dotColumn, mix, multiplyRows, splat, sumLanes } from "./blocks.as";
import {
  LINK_ACTIVE, LINK_FIRST_TERM, LINK_FORCE, LINK_INFO_SIZE, LINK_MOTION, LINK_SIZE, LINK_STIFFNESS,
  NOT_POSITIVE, SOLVED, TERM_SIZE, TOO_DENSE,
} from "./layout";
import { blockAt, clearRows, factorAndSolve, setFirstColumn, widenRow } from "./skyline.as";

export { placeSkyline } from "./skyline.as";

let nodes = 0;
let segments: usize = 0;
let diagonal: usize = 0;
let bandStarts: usize = 0;
let vector: usize = 0;
let links: usize = 0;
let linkInfo: usize = 0;
let terms: usize = 0;
let termBlocks: usize = 0;
let border: usize = 0;
let borderStride: usize = 0;
const stiffRows = memory.data(i32(3 * COLUMN), 16);

export function placeRods(count: i32, segmentsAt: usize, diagonalAt: usize, startsAt: usize, vectorAt: usize): void {
  nodes = count;
  segments = segmentsAt;
  diagonal = diagonalAt;
  bandStarts = startsAt;
  vector = vectorAt;
}

export function placeLinks(linksAt: usize, infoAt: usize, termsAt: usize, blocksAt: usize): void {
  links = linksAt;
  linkInfo = infoAt;
  terms = termsAt;
  termBlocks = blocksAt;
}

export function placeBorder(matrixAt: usize, strideInDoubles: usize): void {
  border = matrixAt;
  borderStride = DOUBLE * strideInDoubles;
}

function firstTerm(link: i32): i32 {
  return load<i32>(linkInfo + 4 * (LINK_INFO_SIZE * link + LINK_FIRST_TERM));
}

function isActive(link: i32): bool {
  return load<i32>(linkInfo + 4 * (LINK_INFO_SIZE * link + LINK_ACTIVE)) !== 0;
}

function blockOf(term: i32): i32 {
  return load<i32>(termBlocks + 4 * term);
}

/** An active link pulls the start of each of its rows back to its lowest block. */
function shapeEnvelope(linkCount: i32, borderBlocks: i32): void {
  for (let node = 0; node < nodes; node++) setFirstColumn(node, load<i32>(bandStarts + 4 * node));
  for (let block = 0; block < borderBlocks; block++) setFirstColumn(nodes + block, nodes);
  for (let link = 0; link < linkCount; link++) {
    if (!isActive(link)) continue;
    const first = firstTerm(link), end = firstTerm(link + 1);
    let lowest = blockOf(first);
    for (let term = first + 1; term < end; term++) lowest = min(lowest, blockOf(term));
    for (let term = first; term < end; term++) widenRow(blockOf(term), lowest);
  }
}

function addBorder(borderBlocks: i32): void {
  for (let row = 0; row < borderBlocks; row++) {
    for (let column = 0; column < 4 * (row + 1); column++) {
      const source = border + borderStride * column + COLUMN * row;
      addColumn(blockAt(nodes + row, nodes) + COLUMN * column, v128.load(source), v128.load(source, HALF));
    }
  }
}

/** Adds R' w to the column at `target`, for three rows R and three weights `stride` bytes apart. */
function addWeightedRows(target: usize, rows: usize, weights: usize, stride: usize): void {
  const x = splat(weights), y = splat(weights + stride), z = splat(weights + 2 * stride);
  const top = inline.always(mix(v128.load(rows), x, v128.load(rows, COLUMN), y, v128.load(rows, 2 * COLUMN), z));
  const lows = rows + HALF;
  const low = inline.always(mix(v128.load(lows), x, v128.load(lows, COLUMN), y, v128.load(lows, 2 * COLUMN), z));
  inline.always(addColumn(target, top, low));
}

function addLink(link: i32): void {
  const record = links + DOUBLE * LINK_SIZE * link;
  const first = firstTerm(link), end = firstTerm(link + 1);
  for (let term = first; term < end; term++) {
    const row = blockOf(term), rows = terms + DOUBLE * TERM_SIZE * term;
    inline.always(addWeightedRows(vector + COLUMN * row, rows, record + DOUBLE * LINK_FORCE, DOUBLE));
    inline.always(multiplyRows(stiffRows, record + DOUBLE * LINK_STIFFNESS, rows));
    for (let other = first; other < end; other++) {
      if (blockOf(other) > row) continue;
      const block = blockAt(row, blockOf(other)), otherRows = terms + DOUBLE * TERM_SIZE * other;
      for (let column: usize = 0; column < 4; column++) {
        inline.always(addWeightedRows(block + COLUMN * column, stiffRows, otherRows + DOUBLE * column, COLUMN));
      }
    }
  }
}

function writeMotion(link: i32): void {
  let x = f64x2.splat(0), y = x, z = x;
  for (let term = firstTerm(link), end = firstTerm(link + 1); term < end; term++) {
    const rows = terms + DOUBLE * TERM_SIZE * term, solution = vector + COLUMN * blockOf(term);
    const top = v128.load(solution), low = v128.load(solution, HALF);
    x = f64x2.add(x, inline.always(dotColumn(rows, top, low)));
    y = f64x2.add(y, inline.always(dotColumn(rows + COLUMN, top, low)));
    z = f64x2.add(z, inline.always(dotColumn(rows + 2 * COLUMN, top, low)));
  }
  const motion = links + DOUBLE * (LINK_SIZE * link + LINK_MOTION);
  store<f64>(motion, sumLanes(x));
  store<f64>(motion, sumLanes(y), DOUBLE);
  store<f64>(motion, sumLanes(z), 2 * DOUBLE);
}

export function solve(linkCount: i32, borderBlocks: i32): i32 {
  const rows = nodes + borderBlocks;
  shapeEnvelope(linkCount, borderBlocks);
  if (!clearRows(rows)) return TOO_DENSE;
  addBand(nodes, segments, diagonal, bandStarts);
  addBorder(borderBlocks);
  for (let link = 0; link < linkCount; link++) if (isActive(link)) addLink(link);
  if (!factorAndSolve(rows, vector)) return NOT_POSITIVE;
  for (let link = 0; link < linkCount; link++) writeMotion(link);
  return SOLVED;
}
