/** Making and measuring polylines, apart from the solver's own geometry. */
import { cross, distance, dot, lerp, normalize, scale, subtract, type Vec3 } from "../../math/vec3.ts";

export const last = <Value>(values: Value[]): Value => values[values.length - 1];
export const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);
export const mean = (values: number[]): number => sum(values) / values.length;
export const largest = (values: number[]): number => values.reduce((most, value) => Math.max(most, value), -Infinity);
export const smallest = (values: number[]): number => values.reduce((least, value) => Math.min(least, value), Infinity);
export const spread = (values: number[]): number => largest(values) - smallest(values);
/** `combine(previous, next)` for each pair of neighbours. */
export const pairwise = <In, Out>(values: In[], combine: (previous: In, next: In) => Out): Out[] =>
  values.slice(1).map((next, i) => combine(values[i], next));

/** `at(s)` for `count + 1` even values of s from 0 to 1. */
export const sample = <Value>(count: number, at: (s: number) => Value): Value[] =>
  Array.from({ length: count + 1 }, (_, i) => at(i / count));

export const arcLength = (points: Vec3[]): number => sum(pairwise(points, distance));
export const endToEnd = (points: Vec3[]): number => distance(points[0], last(points));
/** How far the point that moved most has moved. */
export const moved = (before: Vec3[], after: Vec3[]): number =>
  largest(before.map((point, i) => distance(point, after[i])));
/** The same polyline with `parts` points on each segment. */
export const refine = (points: Vec3[], parts: number): Vec3[] =>
  pairwise(points, (a, b) => sample(parts, (s) => lerp(a, b, s))).flat();

/** An arc from the origin that sets off along x and turns towards y. */
export const arc = (length: number, angle: number): Vec3[] =>
  sample(2000, (s) => [(length / angle) * Math.sin(s * angle), (length / angle) * (1 - Math.cos(s * angle)), 0]);

/** Up one side of a circle about the y axis, over its top, and down the other side. */
export function overPeg(radius: number, firstLeg: number, secondLeg: number): Vec3[] {
  const wrap = sample(400, (s): Vec3 => [-radius * Math.cos(Math.PI * s), 0, radius * Math.sin(Math.PI * s)]);
  return [[-radius, 0, -firstLeg], ...wrap, [radius, 0, -secondLeg]];
}

/** Gauss's linking integral. It changes smoothly as two curves move, but jumps by 1 when they pass through each other. */
export function linking(first: Vec3[], second: Vec3[]): number {
  const solidAngle = (a: Vec3, b: Vec3, c: Vec3): number =>
    2 * Math.atan2(dot(a, cross(b, c)), 1 + dot(a, b) + dot(b, c) + dot(c, a));
  const swept = (p: Vec3, q: Vec3, r: Vec3, s: Vec3): number => {
    const [a, b, c, d] = [subtract(r, p), subtract(s, p), subtract(s, q), subtract(r, q)].map(normalize);
    return solidAngle(a, b, c) + solidAngle(a, c, d);
  };
  return sum(pairwise(first, (p, q) => sum(pairwise(second, (r, s) => swept(p, q, r, s))))) / (4 * Math.PI);
}

function segmentDistance(p: Vec3, q: Vec3, r: Vec3, s: Vec3): number {
  const [u, v, w] = [subtract(q, p), subtract(s, r), subtract(p, r)];
  const [uu, uv, vv, uw, vw] = [dot(u, u), dot(u, v), dot(v, v), dot(u, w), dot(v, w)];
  const clamp = (fraction: number): number => Math.min(1, Math.max(0, fraction || 0));
  const onSecond = clamp((uv * clamp((uv * vw - vv * uw) / (uu * vv - uv * uv)) + vw) / vv);
  return distance(lerp(p, q, clamp((uv * onSecond - uw) / uu)), lerp(r, s, onSecond));
}

/** The least distance between two segments of a polyline that are not neighbours. */
export function selfDistance(points: Vec3[]): number {
  let least = Infinity;
  for (let i = 0; i + 1 < points.length; i++) {
    for (let j = i + 2; j + 1 < points.length; j++) {
      least = Math.min(least, segmentDistance(points[i], points[i + 1], points[j], points[j + 1]));
    }
  }
  return least;
}

/** The largest change from one value to the next. */
export const largestJump = (values: number[]): number => largest(pairwise(values, (a, b) => Math.abs(b - a)));

/** The period of a sampled swing, and its last amplitude over its first. */
export function swingOf(positions: number[], dt: number): { period: number; kept: number } {
  const middle = mean(positions);
  const rises = positions.flatMap((y, i) =>
    y < middle && positions[i + 1] >= middle ? [i + (middle - y) / (positions[i + 1] - y)] : [],
  );
  const samples = (last(rises) - rises[0]) / (rises.length - 1);
  const whole = Math.ceil(samples);
  return { period: samples * dt, kept: spread(positions.slice(-whole)) / spread(positions.slice(0, whole)) };
}

/** A loose overhand knot, about 10 × `size` long: a trefoil with one lobe cut open, and tails that lead away along x. */
export function overhand(size: number): Vec3[] {
  const body = sample(300, (s): Vec3 => {
    const t = Math.PI + 0.45 + s * (2 * Math.PI - 0.9);
    return [Math.sin(t) + 2 * Math.sin(2 * t), Math.cos(t) - 2 * Math.cos(2 * t), -Math.sin(3 * t)];
  });
  const tail: Vec3[] = [
    [5, -3.4, 1],
    [2.2, -3.4, 1],
    [1.4, -3, 1],
  ];
  const otherTail = tail.map(([x, y, z]): Vec3 => [-x, y, -z]).reverse();
  return [...tail, ...body, ...otherTail].map((point) => scale(point, size));
}
