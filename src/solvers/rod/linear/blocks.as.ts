// Operations on 4 x 4 blocks of doubles, stored by columns. A column is two f64x2 vectors, `top` and `low`.
// Addresses are in bytes.

export const DOUBLE: usize = 8;
export const HALF: usize = 16;
export const COLUMN: usize = 32;
export const BLOCK: usize = 128;

export function splat(address: usize): v128 {
  return v128.load64_splat(address);
}

/** sum - a b */
export function minus(sum: v128, a: v128, b: v128): v128 {
  return f64x2.sub(sum, f64x2.mul(a, b));
}

/** a x + b y + c z */
export function mix(a: v128, x: v128, b: v128, y: v128, c: v128, z: v128): v128 {
  return f64x2.add(f64x2.add(f64x2.mul(a, x), f64x2.mul(b, y)), f64x2.mul(c, z));
}

export function addColumn(address: usize, top: v128, low: v128): void {
  v128.store(address, f64x2.add(v128.load(address), top));
  v128.store(address, f64x2.add(v128.load(address, HALF), low), HALF);
}

export function addScalar(address: usize, value: f64): void {
  store<f64>(address, load<f64>(address) + value);
}

export function sumLanes(pair: v128): f64 {
  return f64x2.extract_lane(pair, 0) + f64x2.extract_lane(pair, 1);
}

/** The two-lane partial sums of the product of two columns. */
export function dotColumn(address: usize, top: v128, low: v128): v128 {
  return f64x2.add(f64x2.mul(v128.load(address), top), f64x2.mul(v128.load(address, HALF), low));
}

/** Writes K R to `out`, where K is a packed symmetric 3 x 3 matrix and R is three rows of four. */
export function multiplyRows(out: usize, stiffness: usize, rows: usize): void {
  const xx = splat(stiffness), yx = splat(stiffness + DOUBLE), yy = splat(stiffness + 2 * DOUBLE);
  const zx = splat(stiffness + 3 * DOUBLE), zy = splat(stiffness + 4 * DOUBLE), zz = splat(stiffness + 5 * DOUBLE);
  for (let half: usize = 0; half < COLUMN; half += HALF) {
    const x = v128.load(rows + half), y = v128.load(rows + half, COLUMN), z = v128.load(rows + half, 2 * COLUMN);
    v128.store(out + half, inline.always(mix(xx, x, yx, y, zx, z)));
    v128.store(out + half, inline.always(mix(yx, x, yy, y, zy, z)), COLUMN);
    v128.store(out + half, inline.always(mix(zx, x, zy, y, zz, z)), 2 * COLUMN);
  }
}
