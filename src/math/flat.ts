/** Vector and quaternion operations on flat arrays, for code that may not allocate. `out` may be one of the inputs. */

export function dotAt(a: Float64Array, i: number, b: Float64Array, j: number): number {
  return a[i] * b[j] + a[i + 1] * b[j + 1] + a[i + 2] * b[j + 2];
}

export function copyAt(out: Float64Array, o: number, source: Float64Array, i: number, count: number): void {
  for (let k = 0; k < count; k++) out[o + k] = source[i + k];
}

export function crossInto(out: Float64Array, o: number, a: Float64Array, i: number, b: Float64Array, j: number): void {
  const x = a[i + 1] * b[j + 2] - a[i + 2] * b[j + 1];
  const y = a[i + 2] * b[j] - a[i] * b[j + 2];
  out[o + 2] = a[i] * b[j + 1] - a[i + 1] * b[j];
  out[o] = x;
  out[o + 1] = y;
}

/** Scales `count` numbers to unit length. */
export function normalizeAt(values: Float64Array, i: number, count: number): void {
  let squared = 0;
  for (let k = 0; k < count; k++) squared += values[i + k] * values[i + k];
  const inverse = 1 / Math.sqrt(squared);
  for (let k = 0; k < count; k++) values[i + k] *= inverse;
}

/** The quaternion product a b, or with `sign` -1 the product conj(a) b. */
// prettier-ignore
export function productInto(
  out: Float64Array, o: number, a: Float64Array, i: number, b: Float64Array, j: number, sign: 1 | -1,
): void {
  const ax = sign * a[i], ay = sign * a[i + 1], az = sign * a[i + 2], aw = a[i + 3];
  const bx = b[j], by = b[j + 1], bz = b[j + 2], bw = b[j + 3];
  out[o] = aw * bx + ax * bw + ay * bz - az * by;
  out[o + 1] = aw * by - ax * bz + ay * bw + az * bx;
  out[o + 2] = aw * bz + ax * by - ay * bx + az * bw;
  out[o + 3] = aw * bw - ax * bx - ay * by - az * bz;
}

/** The vector v turned by the quaternion q, or with `sign` -1 turned back. */
// prettier-ignore
export function rotateInto(
  out: Float64Array, o: number, q: Float64Array, i: number, v: Float64Array, j: number, sign: 1 | -1,
): void {
  const qx = q[i], qy = q[i + 1], qz = q[i + 2], qw = sign * q[i + 3];
  const x = v[j], y = v[j + 1], z = v[j + 2];
  const cx = 2 * (qy * z - qz * y), cy = 2 * (qz * x - qx * z), cz = 2 * (qx * y - qy * x);
  out[o] = x + qw * cx + qy * cz - qz * cy;
  out[o + 1] = y + qw * cy + qz * cx - qx * cz;
  out[o + 2] = z + qw * cz + qx * cy - qy * cx;
}

/** A pose is a position followed by a quaternion. */
export const POSE_QUAT = 3;
export const POSE_SIZE = 7;

/** A point given in the frame of `poses[p]`, in the world. */
// prettier-ignore
export function toWorld(out: Float64Array, o: number, poses: Float64Array, p: number, v: Float64Array, j: number): void {
  rotateInto(out, o, poses, p + POSE_QUAT, v, j, 1);
  out[o] += poses[p]; out[o + 1] += poses[p + 1]; out[o + 2] += poses[p + 2];
}

/** A point given in the world, in the frame of `poses[p]`. */
// prettier-ignore
export function toLocal(out: Float64Array, o: number, poses: Float64Array, p: number, v: Float64Array, j: number): void {
  out[o] = v[j] - poses[p]; out[o + 1] = v[j + 1] - poses[p + 1]; out[o + 2] = v[j + 2] - poses[p + 2];
  rotateInto(out, o, poses, p + POSE_QUAT, out, o, -1);
}
