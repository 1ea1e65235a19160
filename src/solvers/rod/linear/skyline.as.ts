// A symmetric block matrix in skyline form, and its factorisation A = L D L' with L unit lower and D diagonal.
// Block row i is stored from column first[i] to the diagonal, and the factor fills exactly that envelope.
import { BLOCK, COLUMN, DOUBLE, HALF, dotColumn, minus, splat, sumLanes } from "./blocks.as";

let firstColumns: usize = 0;
let rowOrigins: usize = 0;
/** The present row's blocks of W = L D. */
let scaledRow: usize = 0;
let storage: usize = 0;
let capacity: i32 = 0;

export function placeSkyline(first: usize, origins: usize, scratch: usize, blocks: usize, blockCapacity: i32): void {
  firstColumns = first;
  rowOrigins = origins;
  scaledRow = scratch;
  storage = blocks;
  capacity = blockCapacity;
}

function firstColumn(row: i32): i32 {
  return load<i32>(firstColumns + 4 * row);
}

export function setFirstColumn(row: i32, column: i32): void {
  store<i32>(firstColumns + 4 * row, column);
}

export function widenRow(row: i32, column: i32): void {
  if (column < firstColumn(row)) setFirstColumn(row, column);
}

export function blockAt(row: i32, column: i32): usize {
  return load<usize>(rowOrigins + 4 * row) + BLOCK * column;
}

/** Lays the rows out one after another and zeroes them. False if they do not fit. */
export function clearRows(rows: i32): bool {
  let used = 0;
  for (let row = 0; row < rows; row++) {
    const first = firstColumn(row);
    store<usize>(rowOrigins + 4 * row, storage + BLOCK * (used - first));
    used += row - first + 1;
    if (used > capacity) return false;
  }
  memory.fill(storage, 0, BLOCK * used);
  return true;
}

/** W_ij = (A_ij - sum over k before j of W_ik L_jk') L_jj^-T, then L_ij = W_ij D_j^-1 in place of A_ij. */
function eliminate(block: usize, column: i32, from: i32): void {
  let top0 = v128.load(block), low0 = v128.load(block, HALF);
  let top1 = v128.load(block, COLUMN), low1 = v128.load(block, COLUMN + HALF);
  let top2 = v128.load(block, 2 * COLUMN), low2 = v128.load(block, 2 * COLUMN + HALF);
  let top3 = v128.load(block, 3 * COLUMN), low3 = v128.load(block, 3 * COLUMN + HALF);
  const pivot = blockAt(column, column);
  let scaled = scaledRow + BLOCK * from;
  for (let other = pivot - BLOCK * (column - from); other < pivot; other += COLUMN, scaled += COLUMN) {
    const top = v128.load(scaled), low = v128.load(scaled, HALF);
    let factor = splat(other);
    top0 = minus(top0, top, factor); low0 = minus(low0, low, factor);
    factor = splat(other + DOUBLE);
    top1 = minus(top1, top, factor); low1 = minus(low1, low, factor);
    factor = splat(other + 2 * DOUBLE);
    top2 = minus(top2, top, factor); low2 = minus(low2, low, factor);
    factor = splat(other + 3 * DOUBLE);
    top3 = minus(top3, top, factor); low3 = minus(low3, low, factor);
  }
  let factor = splat(pivot + DOUBLE);
  top1 = minus(top1, top0, factor); low1 = minus(low1, low0, factor);
  factor = splat(pivot + 2 * DOUBLE);
  top2 = minus(top2, top0, factor); low2 = minus(low2, low0, factor);
  factor = splat(pivot + 3 * DOUBLE);
  top3 = minus(top3, top0, factor); low3 = minus(low3, low0, factor);
  factor = splat(pivot + COLUMN + 2 * DOUBLE);
  top2 = minus(top2, top1, factor); low2 = minus(low2, low1, factor);
  factor = splat(pivot + COLUMN + 3 * DOUBLE);
  top3 = minus(top3, top1, factor); low3 = minus(low3, low1, factor);
  factor = splat(pivot + 2 * COLUMN + 3 * DOUBLE);
  top3 = minus(top3, top2, factor); low3 = minus(low3, low2, factor);
  inline.always(storeColumn(block, scaled, pivot, 0, top0, low0));
  inline.always(storeColumn(block, scaled, pivot, 1, top1, low1));
  inline.always(storeColumn(block, scaled, pivot, 2, top2, low2));
  inline.always(storeColumn(block, scaled, pivot, 3, top3, low3));
}

function storeColumn(block: usize, scaled: usize, pivot: usize, column: usize, top: v128, low: v128): void {
  const inverse = splat(pivot + (COLUMN + DOUBLE) * column);
  v128.store(scaled + COLUMN * column, top);
  v128.store(scaled + COLUMN * column, low, HALF);
  v128.store(block + COLUMN * column, f64x2.mul(top, inverse));
  v128.store(block + COLUMN * column, f64x2.mul(low, inverse), HALF);
}

/**
 * Factors a row's diagonal block, leaving L below the diagonal and 1 / D on it, and solves L z = b for that row.
 * False if a pivot is not positive.
 */
function finishRow(row: i32, first: i32, vector: usize): bool {
  const pivot = blockAt(row, row);
  const right = vector + COLUMN * row;
  let top0 = v128.load(pivot), low0 = v128.load(pivot, HALF);
  let top1 = v128.load(pivot, COLUMN), low1 = v128.load(pivot, COLUMN + HALF);
  let low2 = v128.load(pivot, 2 * COLUMN + HALF), low3 = v128.load(pivot, 3 * COLUMN + HALF);
  let rightTop = v128.load(right), rightLow = v128.load(right, HALF);
  let scaled = scaledRow + BLOCK * first;
  let known = vector + COLUMN * first;
  for (let own = pivot - BLOCK * (row - first); own < pivot; own += COLUMN, scaled += COLUMN, known += DOUBLE) {
    const top = v128.load(own), low = v128.load(own, HALF);
    let factor = splat(scaled);
    top0 = minus(top0, top, factor); low0 = minus(low0, low, factor);
    factor = splat(scaled + DOUBLE);
    top1 = minus(top1, top, factor); low1 = minus(low1, low, factor);
    low2 = minus(low2, low, splat(scaled + 2 * DOUBLE));
    low3 = minus(low3, low, splat(scaled + 3 * DOUBLE));
    factor = splat(known);
    rightTop = minus(rightTop, top, factor); rightLow = minus(rightLow, low, factor);
  }
  // Two pivots share one division: the second is the determinant of their 2 x 2 block over the first.
  const d0 = f64x2.extract_lane(top0, 0), w10 = f64x2.extract_lane(top0, 1);
  const upper = d0 * f64x2.extract_lane(top1, 1) - w10 * w10, upperInverses = f64x2.div(f64x2(1, d0), f64x2(d0, upper));
  const inverse0 = f64x2.extract_lane(upperInverses, 0), inverse1 = f64x2.extract_lane(upperInverses, 1);
  const w20 = f64x2.extract_lane(low0, 0), w30 = f64x2.extract_lane(low0, 1);
  const l10 = w10 * inverse0, l20 = w20 * inverse0, l30 = w30 * inverse0;
  const w21 = f64x2.extract_lane(low1, 0) - w20 * l10, w31 = f64x2.extract_lane(low1, 1) - w30 * l10;
  const l21 = w21 * inverse1, l31 = w31 * inverse1;
  const d2 = f64x2.extract_lane(low2, 0) - w20 * l20 - w21 * l21, w32 = f64x2.extract_lane(low2, 1) - w30 * l20 - w31 * l21;
  const lower = d2 * (f64x2.extract_lane(low3, 1) - w30 * l30 - w31 * l31) - w32 * w32;
  const lowerInverses = f64x2.div(f64x2(1, d2), f64x2(d2, lower)), inverse2 = f64x2.extract_lane(lowerInverses, 0);
  const l32 = w32 * inverse2;
  store<f64>(pivot, inverse0);
  store<f64>(pivot, l10, DOUBLE);
  store<f64>(pivot, l20, 2 * DOUBLE);
  store<f64>(pivot, l30, 3 * DOUBLE);
  store<f64>(pivot, inverse1, COLUMN + DOUBLE);
  store<f64>(pivot, l21, COLUMN + 2 * DOUBLE);
  store<f64>(pivot, l31, COLUMN + 3 * DOUBLE);
  store<f64>(pivot, inverse2, 2 * COLUMN + 2 * DOUBLE);
  store<f64>(pivot, l32, 2 * COLUMN + 3 * DOUBLE);
  store<f64>(pivot, f64x2.extract_lane(lowerInverses, 1), 3 * COLUMN + 3 * DOUBLE);
  const z0 = f64x2.extract_lane(rightTop, 0);
  const z1 = f64x2.extract_lane(rightTop, 1) - l10 * z0;
  const z2 = f64x2.extract_lane(rightLow, 0) - l20 * z0 - l21 * z1;
  v128.store(right, f64x2(z0, z1));
  v128.store(right, f64x2(z2, f64x2.extract_lane(rightLow, 1) - l30 * z0 - l31 * z1 - l32 * z2), HALF);
  return d0 > 0 && upper > 0 && d2 > 0 && lower > 0;
}

/** Solves L' x = D^-1 z in place. */
function substituteBack(rows: i32, vector: usize): void {
  for (let row = 0; row < rows; row++) {
    const pivot = blockAt(row, row), right = vector + COLUMN * row;
    const top = f64x2(load<f64>(pivot), load<f64>(pivot, COLUMN + DOUBLE));
    const low = f64x2(load<f64>(pivot, 2 * (COLUMN + DOUBLE)), load<f64>(pivot, 3 * (COLUMN + DOUBLE)));
    v128.store(right, f64x2.mul(v128.load(right), top));
    v128.store(right, f64x2.mul(v128.load(right, HALF), low), HALF);
  }
  for (let row = rows - 1; row >= 0; row--) {
    const pivot = blockAt(row, row), right = vector + COLUMN * row;
    const x3 = load<f64>(right, 3 * DOUBLE);
    const x2 = load<f64>(right, 2 * DOUBLE) - load<f64>(pivot, 2 * COLUMN + 3 * DOUBLE) * x3;
    const low = f64x2(x2, x3);
    const x1 = load<f64>(right, DOUBLE) - sumLanes(f64x2.mul(v128.load(pivot, COLUMN + HALF), low));
    const x0 = load<f64>(right) - sumLanes(f64x2.mul(v128.load(pivot, HALF), low)) - load<f64>(pivot, DOUBLE) * x1;
    const top = f64x2(x0, x1);
    v128.store(right, top);
    v128.store(right, low, HALF);
    const start = pivot - BLOCK * (row - firstColumn(row));
    for (let own = pivot, target = right; own > start; ) {
      own -= 2 * COLUMN;
      target -= HALF;
      const even = inline.always(dotColumn(own, top, low)), odd = inline.always(dotColumn(own + COLUMN, top, low));
      const sums = f64x2.add(v128.shuffle<f64>(even, odd, 0, 2), v128.shuffle<f64>(even, odd, 1, 3));
      v128.store(target, f64x2.sub(v128.load(target), sums));
    }
  }
}

/** Replaces `vector` by A^-1 times it, and A by its factor. False if A is not positive definite. */
export function factorAndSolve(rows: i32, vector: usize): bool {
  for (let row = 0; row < rows; row++) {
    const first = firstColumn(row);
    for (let column = first; column < row; column++) {
      eliminate(blockAt(row, column), column, max(first, firstColumn(column)));
    }
    if (!finishRow(row, first, vector)) return false;
  }
  substituteBack(rows, vector);
  return true;
}

/** Replaces `vector` by A^-1 times it, with the factor that is there. */
export function solveAgain(rows: i32, vector: usize): void {
  for (let row = 0; row < rows; row++) {
    const pivot = blockAt(row, row), right = vector + COLUMN * row, first = firstColumn(row);
    let top = v128.load(right), low = v128.load(right, HALF);
    let known = vector + COLUMN * first;
    for (let own = pivot - BLOCK * (row - first); own < pivot; own += 2 * COLUMN, known += HALF) {
      const even = splat(known), odd = splat(known + DOUBLE);
      top = f64x2.sub(top, f64x2.add(f64x2.mul(v128.load(own), even), f64x2.mul(v128.load(own, COLUMN), odd)));
      low = f64x2.sub(low, f64x2.add(f64x2.mul(v128.load(own, HALF), even), f64x2.mul(v128.load(own, COLUMN + HALF), odd)));
    }
    const z0 = f64x2.extract_lane(top, 0), z1 = f64x2.extract_lane(top, 1) - load<f64>(pivot, DOUBLE) * z0;
    low = minus(minus(low, v128.load(pivot, HALF), f64x2.splat(z0)), v128.load(pivot, COLUMN + HALF), f64x2.splat(z1));
    const z2 = f64x2.extract_lane(low, 0);
    v128.store(right, f64x2(z0, z1));
    v128.store(right, f64x2(z2, f64x2.extract_lane(low, 1) - load<f64>(pivot, 2 * COLUMN + 3 * DOUBLE) * z2), HALF);
  }
  substituteBack(rows, vector);
}

/** Whether factoring the present envelope takes more than `budget` block products. */
export function costsMoreThan(rows: i32, budget: i32): bool {
  for (let row = 0; row < rows; row++) {
    const first = firstColumn(row);
    for (let column = first; column < row; column++) budget -= column - max(first, firstColumn(column)) + 2;
    if (budget < 0) return true;
  }
  return false;
}
