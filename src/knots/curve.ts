/** Reads and checks the points that users hand to the knot functions. */
import { SceneError } from "../base/errors.ts";
import { show } from "../base/validate.ts";
import { distance, vec3At, type Vec3 } from "../math/vec3.ts";

/** A centre line in any unit of length: a list of `[x, y, z]`, or one flat list of 3 numbers a point. */
export type Points = ArrayLike<ArrayLike<number>> | ArrayLike<number>;

/** Options of the functions that treat rings and open curves differently. */
export interface CurveOptions {
  /** Whether the last point joins the first. @defaultValue true only if the last point repeats the first */
  closed?: boolean;
}

/** A polyline whose neighbouring points differ. A closed one does not repeat its first point. */
export interface Curve {
  points: Vec3[];
  closed: boolean;
  /** The diagonal of its bounding box. */
  size: number;
}

/** Points nearer than this fraction of the curve's size are one point. */
export const COINCIDENT = 1e-10;

/** Products of four lengths must stay finite. */
const LARGEST = 1e70;

const FIX = 'give [[x, y, z], ...] or [x0, y0, z0, x1, ...], for example sim.get("rope.points").';

function refuse(problem: string): never {
  throw new SceneError(`points ${problem}.`, { field: "points", fix: FIX });
}

function isList(value: unknown): value is ArrayLike<unknown> {
  return typeof value === "object" && value !== null && Number.isInteger((value as ArrayLike<unknown>).length);
}

function readPoints(input: Points): Vec3[] {
  if (!isList(input)) refuse(`must be a list, got ${input === null ? "null" : typeof input}`);
  let rows: unknown[] = Array.from<unknown>(input);
  if (typeof input[0] === "number") {
    if (input.length % 3 !== 0) refuse(`is flat, so its length must be a multiple of 3, got ${input.length}`);
    rows = Array.from({ length: input.length / 3 }, (_, i) => vec3At(input as ArrayLike<number>, 3 * i));
  }
  return rows.map((row, i) => {
    if (!isList(row) || row.length !== 3 || !Array.from(row).every(Number.isFinite)) {
      const got = isList(row) && row.length <= 4 ? show(Array.from(row)) : "something else";
      refuse(`must hold 3 finite numbers for each point, but point ${i} is ${got}`);
    }
    return vec3At(row as ArrayLike<number>);
  });
}

/** Refuses any key of `options` but `allowed`. */
export function checkKeys(options: object, allowed: string[]): void {
  const fix = `pass { ${allowed.join(", ")} }.`;
  if (typeof options !== "object" || options === null || isList(options)) {
    throw new SceneError(`options must be an object, got ${show(options)}.`, { field: "options", fix });
  }
  const field = Object.keys(options).find((key) => !allowed.includes(key));
  if (field !== undefined) throw new SceneError(`unknown option "${field}".`, { field, fix });
}

export function readCurve(input: Points, options: CurveOptions = {}): Curve {
  checkKeys(options, ["closed"]);
  if (options.closed !== undefined && typeof options.closed !== "boolean") {
    const details = { field: "closed", fix: "pass closed: true for a ring." };
    throw new SceneError(`closed must be true or false, got ${show(options.closed)}.`, details);
  }
  const given = readPoints(input);
  const corner = (pick: (a: number, b: number) => number): Vec3 =>
    given.reduce((a, b) => [pick(a[0], b[0]), pick(a[1], b[1]), pick(a[2], b[2])]);
  const size = given.length > 0 ? distance(corner(Math.min), corner(Math.max)) : 0;
  if (size === 0) refuse("must hold at least 2 different points");
  if (!(size < LARGEST)) refuse(`must lie within ${LARGEST} of each other`);
  const differ = (a: Vec3, b: Vec3): boolean => distance(a, b) > COINCIDENT * size;
  const points = given.filter((point, i) => i === 0 || differ(point, given[i - 1]));
  const repeats = !differ(points[0], points[points.length - 1]);
  if (repeats) points.pop();
  return { points, closed: options.closed ?? repeats, size };
}

/** The arc length from the first point to each point. */
export function arcLengths(points: Vec3[]): number[] {
  let sum = 0;
  return points.map((point, i) => (sum += i > 0 ? distance(point, points[i - 1]) : 0));
}
