/** Quaternion arithmetic on typed arrays, each given with an offset. It allocates nothing, and `out` may be an input. */

/** The rotation `b` followed by `a`. */
export function multiplyInto(
  a: Float64Array,
  i: number,
  b: Float64Array,
  j: number,
  out: Float64Array,
  at: number,
): void {
  const x = a[i + 3] * b[j] + a[i] * b[j + 3] + a[i + 1] * b[j + 2] - a[i + 2] * b[j + 1];
  const y = a[i + 3] * b[j + 1] + a[i + 1] * b[j + 3] + a[i + 2] * b[j] - a[i] * b[j + 2];
  const z = a[i + 3] * b[j + 2] + a[i + 2] * b[j + 3] + a[i] * b[j + 1] - a[i + 1] * b[j];
  out[at + 3] = a[i + 3] * b[j + 3] - a[i] * b[j] - a[i + 1] * b[j + 1] - a[i + 2] * b[j + 2];
  out[at] = x;
  out[at + 1] = y;
  out[at + 2] = z;
}

/** `v` turned by the quaternion (u, w): v + w t + u × t, with t = 2 u × v. */
export function rotateInto(
  q: Float64Array,
  i: number,
  v: Float64Array,
  j: number,
  out: Float64Array,
  at: number,
): void {
  const x = 2 * (q[i + 1] * v[j + 2] - q[i + 2] * v[j + 1]);
  const y = 2 * (q[i + 2] * v[j] - q[i] * v[j + 2]);
  const z = 2 * (q[i] * v[j + 1] - q[i + 1] * v[j]);
  out[at] = v[j] + q[i + 3] * x + q[i + 1] * z - q[i + 2] * y;
  out[at + 1] = v[j + 1] + q[i + 3] * y + q[i + 2] * x - q[i] * z;
  out[at + 2] = v[j + 2] + q[i + 3] * z + q[i] * y - q[i + 1] * x;
}
