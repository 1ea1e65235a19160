// The gauntlet's own geometry. It shares no code with the library, so it shares no mistake.

export const sum = (values) => values.reduce((total, value) => total + value, 0);
export const mean = (values) => sum(values) / values.length;
export const minus = (a, b) => [a[0] - b[0], a[1] - b[1], a[2] - b[2]];
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
export const norm = (a) => Math.sqrt(dot(a, a));
export const distance = (a, b) => norm(minus(a, b));
export const lerp = (a, b, s) => [a[0] + s * (b[0] - a[0]), a[1] + s * (b[1] - a[1]), a[2] + s * (b[2] - a[2])];
const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];

export const segmentsOf = (points) => points.slice(1).map((point, i) => [points[i], point]);
export const lengthOf = (points) => sum(segmentsOf(points).map(([a, b]) => distance(a, b)));

/** The centre of mass of a uniform rod. */
export function centreOf(points) {
  const [segments, length] = [segmentsOf(points), lengthOf(points)];
  return [0, 1, 2].map((k) => sum(segments.map(([a, b]) => (distance(a, b) * (a[k] + b[k])) / 2)) / length);
}

/** The centre line without `by` metres at each end, where a rod's end may be round. */
export function trimmed(points, by) {
  const inset = (end, next) => lerp(end, next, Math.min(1, by / distance(end, next)));
  return [inset(points[0], points[1]), ...points.slice(1, -1), inset(points.at(-1), points.at(-2))];
}

/** A world point in the frame of a body. */
export function inFrame(point, { pos, quat: [w, ...axis] }) {
  const v = minus(point, pos);
  const once = cross(v, axis);
  const twice = cross(once, axis);
  return v.map((value, k) => value + 2 * (w * once[k] + twice[k]));
}

const outside = (excess) => Math.hypot(...excess.map((e) => Math.max(e, 0))) + Math.min(Math.max(...excess), 0);
const SIGNED_DISTANCE = {
  sphere: ({ radius }, p) => norm(p) - radius,
  box: ({ size }, p) => outside(p.map((value, k) => Math.abs(value) - size[k] / 2)),
  cylinder: ({ radius, height }, [x, y, z]) => outside([Math.hypot(x, y) - radius, Math.abs(z) - height / 2]),
};

/** From a point in a shape's frame to its surface; negative inside. */
export const distanceToShape = (shape, point) => shape.distance?.(point) ?? SIGNED_DISTANCE[shape.kind](shape, point);

export function distanceToSegment(point, a, b) {
  const along = minus(b, a);
  const share = dot(minus(point, a), along) / (dot(along, along) || 1);
  return distance(point, lerp(a, b, Math.min(1, Math.max(0, share))));
}

/** The least value on a segment of the distance to a convex set, or Infinity when it is surely over `reach`. */
export function nearest(distanceTo, a, b, reach) {
  if (distanceTo(lerp(a, b, 0.5)) - distance(a, b) / 2 > reach) return Infinity;
  let [lo, hi] = [0, 1];
  for (let i = 0; i < 24; i++) {
    const [left, right] = [0.55 * lo + 0.45 * hi, 0.45 * lo + 0.55 * hi];
    if (distanceTo(lerp(a, b, left)) < distanceTo(lerp(a, b, right))) hi = right;
    else lo = left;
  }
  return distanceTo(lerp(a, b, lo));
}

/** The angle from a to b about the z axis, the short way. */
export const turn = (a, b) => Math.atan2(a[0] * b[1] - a[1] * b[0], a[0] * b[0] + a[1] * b[1]);

/** Seen from above, where two segments cross: how far the first is over the second. */
export function heightAtCrossing([a, b], [c, d]) {
  const [u, v, w] = [minus(b, a), minus(d, c), minus(c, a)];
  const area = cross(u, v)[2];
  const [s, t] = [cross(w, v)[2] / area, cross(w, u)[2] / area];
  return s >= 0 && s <= 1 && t >= 0 && t <= 1 ? a[2] + s * u[2] - c[2] - t * v[2] : undefined;
}
