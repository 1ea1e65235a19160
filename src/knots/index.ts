/**
 * Knot metrics of a centre line: `import { analyze } from "alloy-rods/knots"`.
 *
 * @packageDocumentation
 */
import { SceneError } from "../base/errors.ts";
import { add, distance, norm, normalize, subtract, vec3At, type Vec3 } from "../math/vec3.ts";
import { arcLengths, checkKeys, readCurve, type Curve, type CurveOptions, type Points } from "./curve.ts";
import { faceOn, findCrossings } from "./diagram.ts";
import { flatWrithe } from "./gauss.ts";
import { spanOf, typeOf, type KnotType } from "./type.ts";

export type { CurveOptions, KnotType, Points };

/** Options of {@link crossings}. */
export interface CrossingOptions extends CurveOptions {
  /** The direction to look along. @defaultValue face on: the direction in which the points spread least */
  direction?: ArrayLike<number>;
}

/** Every metric of one curve. */
export interface KnotAnalysis {
  /** Whether the curve was taken as a ring. */
  closed: boolean;
  /** The arc length, in the points' unit. */
  length: number;
  /** See {@link writhe}. */
  writhe: number;
  /** See {@link length_ratio}. It is 0 for a ring. */
  length_ratio: number;
  /** See {@link crossings}. They are counted face on. */
  crossings: number;
  /** See {@link knot_type}. */
  knot_type: KnotType;
  /** See {@link knot_position}. */
  knot_position: number | null;
  /** Where the knot starts and ends, as fractions of the arc length. It is `null` on a ring or without a knot. */
  knot_span: [number, number] | null;
}

/** Turns a view just off the axes and planes that a curve was drawn along. */
const TILT: Vec3 = [0.7548e-6, 0.5698e-6, 0.3247e-6];

function writheOf({ points, closed }: Curve): number {
  return flatWrithe(points.flat(), 0, points.length, closed);
}

function lengthsOf({ points, closed }: Curve): { length: number; length_ratio: number } {
  const open = arcLengths(points)[points.length - 1];
  const gap = distance(points[0], points[points.length - 1]);
  return closed ? { length: open + gap, length_ratio: 0 } : { length: open, length_ratio: gap / open };
}

function crossingsOf({ points, closed }: Curve, direction = faceOn(points)): number {
  const nearOrigin = points.map((point) => subtract(point, points[0]));
  return findCrossings(nearOrigin, closed, normalize(add(direction, TILT))).length;
}

function middle(span: [number, number] | null): number | null {
  return span && (span[0] + span[1]) / 2;
}

/**
 * How much the curve coils about itself, in turns: Gauss's integral, exact for a polyline. It is 0 for a flat curve,
 * positive for a right-handed coil, and about ±3 for an overhand knot. A coil can have any writhe and no knot.
 */
export function writhe(points: Points, options?: CurveOptions): number {
  return writheOf(readCurve(points, options));
}

/** The distance between the ends over the arc length: 1 for a straight rope, less by what a knot takes up. */
export function length_ratio(points: Points): number {
  return lengthsOf(readCurve(points)).length_ratio;
}

/** How often the curve crosses itself in one view. A ring needs at least 3 crossings in every view to be knotted. */
export function crossings(points: Points, options: CrossingOptions = {}): number {
  checkKeys(options, ["direction", "closed"]);
  const { direction, closed } = options;
  const curve = readCurve(points, { closed });
  if (direction === undefined) return crossingsOf(curve);
  const size = direction?.length === 3 ? norm(vec3At(direction)) : NaN;
  if (!(size > 0 && size < Infinity)) {
    const details = { field: "direction", fix: "give the direction to look along, for example [0, 1, 0]." };
    throw new SceneError(`direction must be 3 finite numbers, not all 0, got ${JSON.stringify(direction)}.`, details);
  }
  return crossingsOf(curve, normalize(vec3At(direction)));
}

/**
 * Which knot the curve is tied in, from its exact Alexander polynomial. An open curve is first closed in the way that
 * disturbs it least.
 *
 * @throws `SceneError` if the curve passes through itself.
 */
export function knot_type(points: Points, options?: CurveOptions): KnotType {
  return typeOf(readCurve(points, options));
}

/** The middle of the knot as a fraction of the arc length, from 0 at the first point to 1. It is `null` without a knot. */
export function knot_position(points: Points): number | null {
  const curve = readCurve(points);
  return middle(spanOf(curve, typeOf(curve)));
}

/** Every metric at once. */
export function analyze(points: Points, options?: CurveOptions): KnotAnalysis {
  const curve = readCurve(points, options);
  const type = typeOf(curve);
  const span = spanOf(curve, type);
  return {
    closed: curve.closed,
    ...lengthsOf(curve),
    writhe: writheOf(curve),
    crossings: crossingsOf(curve),
    knot_type: type,
    knot_position: middle(span),
    knot_span: span,
  };
}
