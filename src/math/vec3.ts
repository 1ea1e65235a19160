/** Small vector helpers for set-up code. They allocate, so hot loops work on typed arrays instead. */

/** A point or direction: x, y, z. */
export type Vec3 = [x: number, y: number, z: number];

/** Reads three numbers that start at `offset`. */
export function vec3At(values: ArrayLike<number>, offset = 0): Vec3 {
  return [values[offset], values[offset + 1], values[offset + 2]];
}

export function add(a: Vec3, b: Vec3): Vec3 {
  return [a[0] + b[0], a[1] + b[1], a[2] + b[2]];
}

export function subtract(a: Vec3, b: Vec3): Vec3 {
  return [a[0] - b[0], a[1] - b[1], a[2] - b[2]];
}

export function scale(a: Vec3, factor: number): Vec3 {
  return [a[0] * factor, a[1] * factor, a[2] * factor];
}

/** The point `fraction` of the way from `a` to `b`. */
export function lerp(a: Vec3, b: Vec3, fraction: number): Vec3 {
  return add(a, scale(subtract(b, a), fraction));
}

export function dot(a: Vec3, b: Vec3): number {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

export function cross(a: Vec3, b: Vec3): Vec3 {
  return [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
}

export function norm(a: Vec3): number {
  return Math.sqrt(dot(a, a));
}

export function distance(a: Vec3, b: Vec3): number {
  return norm(subtract(a, b));
}

/** `a` at unit length. `a` must not be zero. */
export function normalize(a: Vec3): Vec3 {
  return scale(a, 1 / norm(a));
}

/** Some unit vector at right angles to the unit vector `a`. */
export function perpendicular(a: Vec3): Vec3 {
  return normalize(cross(Math.abs(a[2]) < 0.9 ? [0, 0, 1] : [1, 0, 0], a));
}
