// Operations on 4 x 4 blocks of doubles, stored by columns. A column is two f64x2 vectors, `top` and `low`.
// This folder's inner loops walk through memory, so they take addresses, in bytes, in place of structs.
import { Lanes } from "../simd.as";

export const DOUBLE: usize = 8;
export const HALF: usize = 16;
export const COLUMN: usize = 32;
export const BLOCK: usize = 128;

export function splat(address: usize): Lanes {
  return v128.load64_splat(address);
}

export function topOf(column: usize): Lanes {
  return v128.load(column);
}

export function lowOf(column: usize): Lanes {
  return v128.load(column, HALF);
}

export function setColumn(column: usize, top: Lanes, low: Lanes): void {
  v128.store(column, top);
  v128.store(column, low, HALF);
}

/** The entry in a row and a column of a block. */
export function entryOf(block: usize, row: usize, column: usize): usize {
  return block + COLUMN * column + DOUBLE * row;
}

export function addColumn(column: usize, top: Lanes, low: Lanes): void {
  setColumn(column, topOf(column) + top, lowOf(column) + low);
}

/** The product of two columns, as two partial sums. */
export function dotColumn(column: usize, top: Lanes, low: Lanes): Lanes {
  return topOf(column) * top + lowOf(column) * low;
}

/** Writes K R to `out`, where K is a packed symmetric 3 x 3 matrix and R is three rows of four. */
export function multiplyRows(out: usize, stiffness: usize, rows: usize): void {
  const xx = splat(stiffness);
  const yx = splat(stiffness + DOUBLE);
  const yy = splat(stiffness + 2 * DOUBLE);
  const zx = splat(stiffness + 3 * DOUBLE);
  const zy = splat(stiffness + 4 * DOUBLE);
  const zz = splat(stiffness + 5 * DOUBLE);
  for (let half: usize = 0; half < COLUMN; half += HALF) {
    const x = topOf(rows + half);
    const y = topOf(rows + half + COLUMN);
    const z = topOf(rows + half + 2 * COLUMN);
    v128.store(out + half, xx * x + yx * y + zx * z);
    v128.store(out + half, yx * x + yy * y + zy * z, COLUMN);
    v128.store(out + half, zx * x + zy * y + zz * z, 2 * COLUMN);
  }
}
