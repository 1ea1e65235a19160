/** Unit quaternions for set-up code. Inside the library their order is always x, y, z, w. */
import { cross, dot, norm, perpendicular, scale, type Vec3 } from "./vec3.ts";

/** A unit quaternion. The name of the option or state key says whether w comes first or last. */
export type Quat = [number, number, number, number];

export const IDENTITY: Readonly<Quat> = [0, 0, 0, 1];

/** Reads four numbers that start at `offset`. */
export function quatAt(values: ArrayLike<number>, offset = 0): Quat {
  return [values[offset], values[offset + 1], values[offset + 2], values[offset + 3]];
}

export function fromWxyz(q: ArrayLike<number>): Quat {
  return [q[1], q[2], q[3], q[0]];
}

export function toWxyz(q: Readonly<Quat>): Quat {
  return [q[3], q[0], q[1], q[2]];
}

export function normalizeQuat(q: Readonly<Quat>): Quat {
  const size = Math.sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]);
  return [q[0] / size, q[1] / size, q[2] / size, q[3] / size];
}

export function conjugate(q: Readonly<Quat>): Quat {
  return [-q[0], -q[1], -q[2], q[3]];
}

/** The rotation `b` followed by `a`. */
export function multiply(a: Readonly<Quat>, b: Readonly<Quat>): Quat {
  return [
    a[3] * b[0] + a[0] * b[3] + a[1] * b[2] - a[2] * b[1],
    a[3] * b[1] - a[0] * b[2] + a[1] * b[3] + a[2] * b[0],
    a[3] * b[2] + a[0] * b[1] - a[1] * b[0] + a[2] * b[3],
    a[3] * b[3] - a[0] * b[0] - a[1] * b[1] - a[2] * b[2],
  ];
}

export function rotate(q: Readonly<Quat>, v: Vec3): Vec3 {
  const x = 2 * (q[1] * v[2] - q[2] * v[1]);
  const y = 2 * (q[2] * v[0] - q[0] * v[2]);
  const z = 2 * (q[0] * v[1] - q[1] * v[0]);
  return [
    v[0] + x * q[3] + (q[1] * z - q[2] * y),
    v[1] + y * q[3] + (q[2] * x - q[0] * z),
    v[2] + z * q[3] + (q[0] * y - q[1] * x),
  ];
}

/** The turn about `vector` by its length in radians. */
export function fromRotationVector(vector: Vec3): Quat {
  const angle = norm(vector);
  const factor = angle > 0 ? Math.sin(angle / 2) / angle : 0;
  return [...scale(vector, factor), Math.cos(angle / 2)];
}

/** The axis of `q` times its angle, taking the shorter way round. */
export function toRotationVector(q: Readonly<Quat>): Vec3 {
  const axis = scale([q[0], q[1], q[2]], q[3] < 0 ? -1 : 1);
  const sine = norm(axis);
  return scale(axis, sine > 0 ? (2 * Math.atan2(sine, Math.abs(q[3]))) / sine : 2);
}

/** Roll about x, then pitch about y, then yaw about z, all about fixed axes, as in URDF. */
export function fromRpy([roll, pitch, yaw]: Vec3): Quat {
  const tilted = multiply(fromRotationVector([0, pitch, 0]), fromRotationVector([roll, 0, 0]));
  return multiply(fromRotationVector([0, 0, yaw]), tilted);
}

/** The smallest rotation that takes the unit vector `from` to the unit vector `to`. */
export function shortestArc(from: Vec3, to: Vec3): Quat {
  const w = 1 + dot(from, to);
  return w < 1e-12 ? [...perpendicular(from), 0] : normalizeQuat([...cross(from, to), w]);
}
