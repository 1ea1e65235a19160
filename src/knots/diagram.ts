/** Projections of a curve, and the knot diagrams they give. */
import { orient2d } from "robust-predicates";
import { add, cross, dot, normalize, perpendicular, scale, subtract, type Vec3 } from "../math/vec3.ts";
import { DIRECTIONS } from "./closure.ts";
import { side } from "./simplify.ts";

/** `over` and `under` are places along the curve: a segment's index plus the fraction of that segment. */
export interface Crossing {
  over: number;
  under: number;
  handedness: number;
}

/** One of the two visits to a crossing. A diagram is the list of them along the ring: its Gauss code. */
export interface Pass {
  crossing: Crossing;
  over: boolean;
}

/** Projections that are compared for the one with the fewest crossings. */
const VIEWS = 12;

/** The crossings seen along the unit vector `view`. */
export function findCrossings(points: Vec3[], closed: boolean, view: Vec3): Crossing[] {
  const right = perpendicular(view);
  const up = cross(view, right);
  const seen = points.map((point): Vec3 => [dot(point, right), dot(point, up), dot(point, view)]);
  const turn = (a: Vec3, b: Vec3, c: Vec3): number => orient2d(a[0], a[1], b[0], b[1], c[0], c[1]);
  const segments = closed ? seen.length : seen.length - 1;
  const found: Crossing[] = [];
  for (let i = 0; i < segments - 2; i++) {
    const a = seen[i];
    const b = seen[i + 1];
    for (let j = i + 2; j < (closed && i === 0 ? segments - 1 : segments); j++) {
      const c = seen[j];
      const d = seen[(j + 1) % seen.length];
      const turnC = turn(a, b, c);
      const turnD = turn(a, b, d);
      if (turnC > 0 === turnD > 0) continue;
      const turnA = turn(c, d, a);
      const turnB = turn(c, d, b);
      if (turnA > 0 === turnB > 0) continue;
      const first = i + turnA / (turnA - turnB);
      const second = j + turnC / (turnC - turnD);
      const handedness = side(a, b, c, d);
      const firstIsOver = handedness > 0 === turnC > 0;
      found.push({ over: firstIsOver ? first : second, under: firstIsOver ? second : first, handedness });
    }
  }
  return found;
}

/** The direction in which the points spread least: the last principal axis, by power iteration. */
export function faceOn(points: Vec3[]): Vec3 {
  const centre = scale(points.reduce(add), 1 / points.length);
  const offsets = points.map((point) => subtract(point, centre));
  const row = (k: number): Vec3 => offsets.map((offset) => scale(offset, offset[k])).reduce(add);
  const spread = [row(0), row(1), row(2)];
  const trace = spread[0][0] + spread[1][1] + spread[2][2];
  // Squaring I - spread / trace leaves only its largest eigenvalue, which is the spread's smallest.
  let matrix = spread.map((values, i) => values.map((value, j) => Number(i === j) - value / trace) as Vec3);
  for (let i = 0; i < 30; i++) {
    const rows = matrix;
    const size = rows.reduce((sum, values) => sum + dot(values, values), 0);
    matrix = rows.map((a) => rows.map((b) => dot(a, b) / size) as Vec3);
  }
  return normalize(matrix.reduce((a, b) => (dot(b, b) > dot(a, a) ? b : a)));
}

/** Undoes kinks, and strands that merely lie over one another (Reidemeister's first two moves). */
function untangle(diagram: Pass[]): Pass[] {
  const neighbours = (i: number): [Pass, Pass] => [diagram[i], diagram[(i + 1) % diagram.length]];
  const lieTogether = (a: Crossing, b: Crossing): boolean =>
    diagram.some((_, i) => neighbours(i).every(({ crossing, over }) => !over && (crossing === a || crossing === b)));
  for (let i = 0; i < diagram.length; i++) {
    const [{ crossing: a, over: overA }, { crossing: b, over: overB }] = neighbours(i);
    if (a === b || (overA && overB && a.handedness !== b.handedness && lieTogether(a, b))) {
      diagram = diagram.filter(({ crossing }) => crossing !== a && crossing !== b);
      i = -1;
    }
  }
  return diagram;
}

/** A diagram of `ring` with few crossings. Views in which three strands meet at one place are passed over. */
export function smallDiagram(ring: Vec3[]): Pass[] {
  const place = ({ crossing, over }: Pass): number => (over ? crossing.over : crossing.under);
  let best: Pass[] | undefined;
  for (let i = 0; !best || (i < VIEWS && best.length > 6); i++) {
    const view = DIRECTIONS[(i * 29) % DIRECTIONS.length];
    const passes = findCrossings(ring, true, view)
      .flatMap((crossing) => [true, false].map((over) => ({ crossing, over })))
      .sort((a, b) => place(a) - place(b));
    const ordered = passes.every((pass, k) => k === 0 || place(pass) - place(passes[k - 1]) > 1e-15 * ring.length);
    if (!ordered && i < DIRECTIONS.length) continue;
    const diagram = untangle(passes);
    if (!best || diagram.length < best.length) best = diagram;
  }
  return best;
}
