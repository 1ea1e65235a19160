// Conjugate gradients, for piles and coils whose contacts would fill the skyline.
//
// The matrix is A = M + C. M holds everything but the blocks C between the two segments of each divided link, and is
// the preconditioner. M p needs no product: it follows the same recurrence as p, with the residual in place of z.
import { COLUMN, HALF, sumLanes } from "./blocks.as";
import { addLeftOut, isDivisible } from "./links.as";
import { solveAgain } from "./skyline.as";

/** The iteration ends when the residual's energy has fallen by this factor, and gives up after so many rounds. */
const REDUCTION: f64 = 1e-3;
const MOST_ROUNDS = 300;

let residual: usize = 0;
let direction: usize = 0;
/** M p, and A p or z. */
let weighted: usize = 0;
let product: usize = 0;

/** `scratch` has room for four vectors of `rows` blocks. */
export function placeIteration(scratch: usize, rows: i32): void {
  residual = scratch;
  direction = residual + COLUMN * rows;
  weighted = direction + COLUMN * rows;
  product = weighted + COLUMN * rows;
}

/** Keeps the right side before the first solve replaces it. */
export function keepRightSide(rows: i32, vector: usize): void {
  memory.copy(residual, vector, COLUMN * rows);
}

function dot(a: usize, b: usize, bytes: usize): f64 {
  let top = f64x2.splat(0), low = top;
  for (let at: usize = 0; at < bytes; at += COLUMN) {
    top = f64x2.add(top, f64x2.mul(v128.load(a + at), v128.load(b + at)));
    low = f64x2.add(low, f64x2.mul(v128.load(a + at, HALF), v128.load(b + at, HALF)));
  }
  return sumLanes(f64x2.add(top, low));
}

/** a + factor b */
function plus(a: usize, factor: v128, b: usize): v128 {
  return f64x2.add(v128.load(a), f64x2.mul(factor, v128.load(b)));
}

/** `vector` comes with M^-1 b and leaves with A^-1 b. An energy under `negligible` needs no more rounds. */
export function iterate(rows: i32, linkCount: i32, vector: usize, negligible: f64): bool {
  const bytes = COLUMN * rows, r = residual, p = direction, mp = weighted, z = product;
  let energy = dot(r, vector, bytes);
  const enough = max(REDUCTION * energy, negligible);
  if (energy <= enough) return true;
  memory.copy(p, vector, bytes);
  memory.copy(mp, r, bytes);
  memory.copy(z, r, bytes);
  memory.fill(vector, 0, bytes);
  for (let round = 0; round < MOST_ROUNDS; round++) {
    for (let link = 0; link < linkCount; link++) if (isDivisible(link)) addLeftOut(link, p, z);
    const step = f64x2.splat(energy / dot(p, z, bytes)), back = f64x2.neg(step);
    for (let at: usize = 0; at < bytes; at += HALF) {
      v128.store(vector + at, plus(vector + at, step, p + at));
      const left = plus(r + at, back, z + at);
      v128.store(r + at, left);
      v128.store(z + at, left);
    }
    solveAgain(rows, z);
    const next = dot(r, z, bytes);
    if (next <= enough) return true;
    const turn = f64x2.splat(next / energy);
    energy = next;
    for (let at: usize = 0; at < bytes; at += HALF) {
      v128.store(p + at, plus(z + at, turn, p + at));
      const pushed = plus(r + at, turn, mp + at);
      v128.store(mp + at, pushed);
      v128.store(z + at, pushed);
    }
  }
  return false;
}
