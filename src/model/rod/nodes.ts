/** The curve that a rod's options draw, the nodes on it, and how far the chords between them stray from it. */
import { add, distance, dot, lerp, normalize, perpendicular, scale, subtract, type Vec3 } from "../../math/vec3.ts";
import type { RodSpec } from "../spec/spec.ts";
import { arcLength, chords, resample } from "./discretise.ts";

/** A ring's polyline ends where it starts. A last point within rounding of the first is that same point. */
export function outline(points: Vec3[], closed = false): Vec3[] {
  if (!closed) return points;
  const repeats = distance(points[0], points[points.length - 1]) <= 1e-9 * arcLength(points);
  return [...(repeats ? points.slice(0, -1) : points), points[0]];
}

/** A circle that leaves the origin along `direction` and turns left, with chords that sum to `length`. */
function ringNodes(length: number, direction: Vec3, fractions: number[]): Vec3[] {
  const inward = perpendicular(direction);
  const circle = fractions.map((fraction) => {
    const angle = fraction < 1 ? 2 * Math.PI * fraction : 0;
    return add(scale(direction, Math.sin(angle)), scale(inward, 1 - Math.cos(angle)));
  });
  const radius = length / arcLength(circle);
  return circle.map((point) => scale(point, radius));
}

/** The built centre line at rising `fractions` of the arc length, relative to `pos`. */
export function placeNodes(rod: RodSpec, fractions: number[]): Vec3[] {
  if (rod.points) return resample(outline(rod.points, rod.closed), fractions);
  const [length, direction] = [rod.length ?? 0, normalize(rod.direction ?? [1, 0, 0])];
  return rod.closed
    ? ringNodes(length, direction, fractions)
    : fractions.map((fraction) => scale(direction, fraction * length));
}

/** How far along the line from `a` to `b` its nearest point to `point` lies, from 0 to 1. */
export function nearestAlong(point: Vec3, a: Vec3, b: Vec3): number {
  const edge = subtract(b, a);
  return Math.min(1, Math.max(0, dot(subtract(point, a), edge) / dot(edge, edge) || 0));
}

/** For each segment between the `fractions` of a polyline, the farthest that the polyline lies from its chord, in metres. */
export function chordGaps(curve: Vec3[], fractions: number[]): number[] {
  const [nodes, length] = [resample(curve, fractions), arcLength(curve)];
  const gaps = fractions.slice(1).fill(0);
  let [arc, segment] = [0, 0];
  chords(curve).forEach((piece, i) => {
    arc += piece;
    while (segment < gaps.length - 1 && fractions[segment + 1] * length < arc) segment++;
    const [corner, head, tail] = [curve[i + 1], nodes[segment], nodes[segment + 1]];
    gaps[segment] = Math.max(gaps[segment], distance(corner, lerp(head, tail, nearestAlong(corner, head, tail))));
  });
  return gaps;
}
