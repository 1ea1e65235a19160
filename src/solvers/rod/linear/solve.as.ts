// Assembles and solves the system that layout.ts describes.
import { diagonal, segments, vector } from "../kernel/arrays.as";
import { addBand } from "./band.as";
import { COLUMN, DOUBLE, HALF, addColumn } from "./blocks.as";
import { iterate, keepRightSide } from "./iterate.as";
import { NOT_POSITIVE, ROUGH, SOLVED, TOO_DENSE } from "./layout";
import { addLink, isActive, isDivisible, widenFor, writeMotion } from "./links.as";
import { blockAt, clearRows, costsMoreThan, factorAndSolve, setFirstColumn } from "./skyline.as";

/** Iterating takes about as long as this many block products for each row and each divided link. */
const ITERATION_COST = 40;

let nodes = 0;
let bandStarts: usize = 0;
let border: usize = 0;
let borderStride: usize = 0;

export function placeRods(count: i32, startsAt: usize): void {
  nodes = count;
  bandStarts = startsAt;
}

export function placeBorder(matrixAt: usize, strideInDoubles: usize): void {
  border = matrixAt;
  borderStride = DOUBLE * strideInDoubles;
}

/** Gives the number of divisible links. With `dividing` they do not widen the envelope. */
function shapeEnvelope(linkCount: i32, borderBlocks: i32, dividing: bool): i32 {
  for (let node = 0; node < nodes; node++) setFirstColumn(node, load<i32>(bandStarts + 4 * node));
  for (let block = 0; block < borderBlocks; block++) setFirstColumn(nodes + block, nodes);
  let divisible = 0;
  for (let link = 0; link < linkCount; link++) {
    if (isDivisible(link)) divisible++;
    if (isActive(link) && !(dividing && isDivisible(link))) widenFor(link);
  }
  return divisible;
}

function addBorder(borderBlocks: i32): void {
  for (let row = 0; row < borderBlocks; row++) {
    for (let column = 0; column < 4 * (row + 1); column++) {
      const source = border + borderStride * column + COLUMN * row;
      addColumn(blockAt(nodes + row, nodes) + COLUMN * column, v128.load(source), v128.load(source, HALF));
    }
  }
}

/** `limits` is the address of the energy under which an iterative solve may stop. */
export function solve(linkCount: i32, borderBlocks: i32, limits: usize): i32 {
  const rows = nodes + borderBlocks;
  const divisible = shapeEnvelope(linkCount, borderBlocks, false);
  const dividing = divisible > 0 && costsMoreThan(rows, ITERATION_COST * (rows + divisible));
  if (dividing) shapeEnvelope(linkCount, borderBlocks, true);
  if (!clearRows(rows)) return TOO_DENSE;
  addBand(nodes, segments, diagonal, bandStarts);
  addBorder(borderBlocks);
  for (let link = 0; link < linkCount; link++) if (isActive(link)) addLink(link, vector, dividing && isDivisible(link));
  if (dividing) keepRightSide(rows, vector);
  if (!factorAndSolve(rows, vector)) return NOT_POSITIVE;
  const exact = !dividing || iterate(rows, linkCount, vector, load<f64>(limits));
  for (let link = 0; link < linkCount; link++) writeMotion(link, vector);
  return exact ? SOLVED : ROUGH;
}
