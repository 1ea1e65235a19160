// Factors a symmetric block matrix in skyline form as L D L', with L unit lower and D diagonal, row by row. The factor
// fills exactly the matrix's envelope, so it takes its place. (Jennings, "A compact storage scheme for the solution of
// symmetric linear simultaneous equations", 1966.)
import { addressOf } from "../math.as";
import { both, firstOf, Lanes, lanes, secondOf, sumOf } from "../simd.as";
import { BLOCK, COLUMN, DOUBLE, dotColumn, entryOf, HALF, lowOf, setColumn, splat, topOf } from "./blocks.as";
import { Skyline } from "./system.as";

export function blockAt(matrix: Skyline, row: i32, column: i32): usize {
  return <usize>matrix.rowOrigins[row] + BLOCK * column;
}

/** Lays the rows out one after another and zeroes them. False if they do not fit. */
export function clearRows(matrix: Skyline): bool {
  let used = 0;
  for (let row = 0; row < matrix.rowCount; row++) {
    const first = matrix.firstColumns[row];
    matrix.rowOrigins[row] = i32(addressOf(matrix.storage[used - first]));
    used += row - first + 1;
    if (used > matrix.capacity) return false;
  }
  matrix.storage.clear(used);
  return true;
}

/** Whether factoring the present envelope takes more than `budget` block products. */
export function costsMoreThan(matrix: Skyline, budget: i32): bool {
  const firstColumns = matrix.firstColumns;
  for (let row = 0; row < matrix.rowCount; row++) {
    const first = firstColumns[row];
    for (let column = first; column < row; column++) budget -= column - max(first, firstColumns[column]) + 2;
    if (budget < 0) return true;
  }
  return false;
}

/** Replaces `vector` by A^-1 times it, and A by its factor. False if A is not positive definite. */
export function factorAndSolve(matrix: Skyline, vector: usize): bool {
  const firstColumns = matrix.firstColumns;
  const scaledRow = addressOf(matrix.scaledRow);
  for (let row = 0, count = matrix.rowCount; row < count; row++) {
    const first = firstColumns[row];
    const origin = blockAt(matrix, row, 0);
    for (let column = first; column < row; column++) {
      const from = max(first, firstColumns[column]);
      eliminate(origin + BLOCK * column, blockAt(matrix, column, column), column - from, scaledRow + BLOCK * from);
    }
    if (!finishRow(origin + BLOCK * row, row - first, scaledRow + BLOCK * first, vector + COLUMN * row)) return false;
  }
  substituteBack(matrix, vector);
  return true;
}

/**
 * For the block ij: W_ij = (A_ij - sum of W_ik L_jk') L_jj^-T, and then L_ij = W_ij D_j^-1 in place of A_ij. The sum is
 * over the `count` blocks before the pivot jj, and `scaled` is the first of the blocks W_ik.
 */
export function eliminate(block: usize, pivot: usize, count: i32, scaled: usize): void {
  let top0 = topOf(block);
  let low0 = lowOf(block);
  let top1 = topOf(block + COLUMN);
  let low1 = lowOf(block + COLUMN);
  let top2 = topOf(block + 2 * COLUMN);
  let low2 = lowOf(block + 2 * COLUMN);
  let top3 = topOf(block + 3 * COLUMN);
  let low3 = lowOf(block + 3 * COLUMN);
  for (let other = pivot - BLOCK * count; other < pivot; other += COLUMN, scaled += COLUMN) {
    const top = topOf(scaled);
    const low = lowOf(scaled);
    const l0 = splat(other);
    const l1 = splat(other + DOUBLE);
    const l2 = splat(other + 2 * DOUBLE);
    const l3 = splat(other + 3 * DOUBLE);
    top0 = top0 - top * l0;
    low0 = low0 - low * l0;
    top1 = top1 - top * l1;
    low1 = low1 - low * l1;
    top2 = top2 - top * l2;
    low2 = low2 - low * l2;
    top3 = top3 - top * l3;
    low3 = low3 - low * l3;
  }
  const l10 = splat(entryOf(pivot, 1, 0));
  const l20 = splat(entryOf(pivot, 2, 0));
  const l30 = splat(entryOf(pivot, 3, 0));
  const l21 = splat(entryOf(pivot, 2, 1));
  const l31 = splat(entryOf(pivot, 3, 1));
  const l32 = splat(entryOf(pivot, 3, 2));
  top1 = top1 - top0 * l10;
  low1 = low1 - low0 * l10;
  top2 = top2 - top0 * l20 - top1 * l21;
  low2 = low2 - low0 * l20 - low1 * l21;
  top3 = top3 - top0 * l30 - top1 * l31 - top2 * l32;
  low3 = low3 - low0 * l30 - low1 * l31 - low2 * l32;
  inline.always(storeColumn(block, scaled, pivot, 0, top0, low0));
  inline.always(storeColumn(block, scaled, pivot, 1, top1, low1));
  inline.always(storeColumn(block, scaled, pivot, 2, top2, low2));
  inline.always(storeColumn(block, scaled, pivot, 3, top3, low3));
}

function storeColumn(block: usize, scaled: usize, pivot: usize, column: usize, top: Lanes, low: Lanes): void {
  const inverse = splat(entryOf(pivot, column, column));
  setColumn(scaled + COLUMN * column, top, low);
  setColumn(block + COLUMN * column, top * inverse, low * inverse);
}

/**
 * Factors a row's diagonal block, leaving L below the diagonal and 1 / D on it, and solves L z = b for that row's part
 * `right` of the vector. `count` blocks come before the pivot. False if a pivot is not positive.
 */
export function finishRow(pivot: usize, count: i32, scaled: usize, right: usize): bool {
  let top0 = topOf(pivot);
  let low0 = lowOf(pivot);
  let top1 = topOf(pivot + COLUMN);
  let low1 = lowOf(pivot + COLUMN);
  let low2 = lowOf(pivot + 2 * COLUMN);
  let low3 = lowOf(pivot + 3 * COLUMN);
  let rightTop = topOf(right);
  let rightLow = lowOf(right);
  let known = right - COLUMN * count;
  for (let own = pivot - BLOCK * count; own < pivot; own += COLUMN, scaled += COLUMN, known += DOUBLE) {
    const top = topOf(own);
    const low = lowOf(own);
    const w0 = splat(scaled);
    const w1 = splat(scaled + DOUBLE);
    const z = splat(known);
    top0 = top0 - top * w0;
    low0 = low0 - low * w0;
    top1 = top1 - top * w1;
    low1 = low1 - low * w1;
    low2 = low2 - low * splat(scaled + 2 * DOUBLE);
    low3 = low3 - low * splat(scaled + 3 * DOUBLE);
    rightTop = rightTop - top * z;
    rightLow = rightLow - low * z;
  }
  // Two pivots share one division: the second is the determinant of their 2 x 2 block over the first.
  const d0 = firstOf(top0);
  const w10 = secondOf(top0);
  const w20 = firstOf(low0);
  const w30 = secondOf(low0);
  const upper = d0 * secondOf(top1) - w10 * w10;
  const upperInverses = lanes(1, d0) / lanes(d0, upper);
  const inverse0 = firstOf(upperInverses);
  const inverse1 = secondOf(upperInverses);
  const l10 = w10 * inverse0;
  const l20 = w20 * inverse0;
  const l30 = w30 * inverse0;
  const w21 = firstOf(low1) - w20 * l10;
  const w31 = secondOf(low1) - w30 * l10;
  const l21 = w21 * inverse1;
  const l31 = w31 * inverse1;
  const d2 = firstOf(low2) - w20 * l20 - w21 * l21;
  const w32 = secondOf(low2) - w30 * l20 - w31 * l21;
  const lower = d2 * (secondOf(low3) - w30 * l30 - w31 * l31) - w32 * w32;
  const lowerInverses = lanes(1, d2) / lanes(d2, lower);
  const l32 = w32 * firstOf(lowerInverses);
  store<f64>(entryOf(pivot, 0, 0), inverse0);
  store<f64>(entryOf(pivot, 1, 0), l10);
  store<f64>(entryOf(pivot, 2, 0), l20);
  store<f64>(entryOf(pivot, 3, 0), l30);
  store<f64>(entryOf(pivot, 1, 1), inverse1);
  store<f64>(entryOf(pivot, 2, 1), l21);
  store<f64>(entryOf(pivot, 3, 1), l31);
  store<f64>(entryOf(pivot, 2, 2), firstOf(lowerInverses));
  store<f64>(entryOf(pivot, 3, 2), l32);
  store<f64>(entryOf(pivot, 3, 3), secondOf(lowerInverses));
  const z0 = firstOf(rightTop);
  const z1 = secondOf(rightTop) - l10 * z0;
  const z2 = firstOf(rightLow) - l20 * z0 - l21 * z1;
  setColumn(right, lanes(z0, z1), lanes(z2, secondOf(rightLow) - l30 * z0 - l31 * z1 - l32 * z2));
  return d0 > 0 && upper > 0 && d2 > 0 && lower > 0;
}

function entry(block: usize, row: usize, column: usize): f64 {
  return load<f64>(entryOf(block, row, column));
}

/** Multiplies a row's part of the vector by that row's D^-1. */
export function scaleByPivot(pivot: usize, right: usize): void {
  const top = lanes(entry(pivot, 0, 0), entry(pivot, 1, 1));
  const low = lanes(entry(pivot, 2, 2), entry(pivot, 3, 3));
  setColumn(right, topOf(right) * top, lowOf(right) * low);
}

/** Solves L' x = y in place, within one diagonal block. */
export function solvePivotBack(pivot: usize, right: usize): void {
  const x3 = entry(right, 3, 0);
  const low = lanes(entry(right, 2, 0) - entry(pivot, 3, 2) * x3, x3);
  const x1 = entry(right, 1, 0) - sumOf(lowOf(pivot + COLUMN) * low);
  const top = lanes(entry(right, 0, 0) - sumOf(lowOf(pivot) * low) - entry(pivot, 1, 0) * x1, x1);
  setColumn(right, top, low);
}

/** Solves L' x = D^-1 z in place. */
function substituteBack(matrix: Skyline, vector: usize): void {
  for (let row = 0; row < matrix.rowCount; row++)
    inline.always(scaleByPivot(blockAt(matrix, row, row), vector + COLUMN * row));
  for (let row = matrix.rowCount - 1; row >= 0; row--) {
    const pivot = blockAt(matrix, row, row);
    const right = vector + COLUMN * row;
    inline.always(solvePivotBack(pivot, right));
    const top = topOf(right);
    const low = lowOf(right);
    const start = pivot - BLOCK * (row - matrix.firstColumns[row]);
    for (let own = pivot, target = right; own > start;) {
      own -= 2 * COLUMN;
      target -= HALF;
      const even = dotColumn(own, top, low);
      const odd = dotColumn(own + COLUMN, top, low);
      const firsts: Lanes = v128.shuffle<f64>(even, odd, 0, 2);
      const seconds: Lanes = v128.shuffle<f64>(even, odd, 1, 3);
      v128.store(target, topOf(target) - (firsts + seconds));
    }
  }
}

/** Replaces `vector` by A^-1 times it, with the factor that is there. */
export function solveAgain(matrix: Skyline, vector: usize): void {
  for (let row = 0; row < matrix.rowCount; row++) {
    const pivot = blockAt(matrix, row, row);
    const right = vector + COLUMN * row;
    const first = matrix.firstColumns[row];
    let top = topOf(right);
    let low = lowOf(right);
    let known = vector + COLUMN * first;
    for (let own = pivot - BLOCK * (row - first); own < pivot; own += 2 * COLUMN, known += HALF) {
      const even = splat(known);
      const odd = splat(known + DOUBLE);
      top = top - (topOf(own) * even + topOf(own + COLUMN) * odd);
      low = low - (lowOf(own) * even + lowOf(own + COLUMN) * odd);
    }
    const z0 = firstOf(top);
    const z1 = secondOf(top) - entry(pivot, 1, 0) * z0;
    low = low - lowOf(pivot) * both(z0) - lowOf(pivot + COLUMN) * both(z1);
    setColumn(right, lanes(z0, z1), lanes(firstOf(low), secondOf(low) - entry(pivot, 3, 2) * firstOf(low)));
  }
  substituteBack(matrix, vector);
}
