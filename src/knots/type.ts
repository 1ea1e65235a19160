/** Names a knot from its Alexander polynomial, and finds where along an open curve it lies. */
import type { Vec3 } from "../math/vec3.ts";
import { alexanderPolynomial } from "./alexander.ts";
import { closeCurve } from "./closure.ts";
import { arcLengths, type Curve } from "./curve.ts";
import { smallDiagram } from "./diagram.ts";
import { checkEmbedded, generalPosition, simplify } from "./simplify.ts";

/** Which knot a curve is tied in. A knot and its mirror image have the same type; the writhe's sign tells them apart. */
export interface KnotType {
  /**
   * The simplest knot with this polynomial, in Rolfsen's notation: `"0_1"` (no knot), `"3_1"` (overhand), `"4_1"`
   * (figure eight) and on to `"7_7"`, or `"3_1#3_1"` and `"3_1#4_1"` for two knots in a row. Otherwise `"unknown"`.
   */
  name: string;
  /** The size of the Alexander polynomial at -1: 1 without a knot, 3 for an overhand knot. */
  determinant: number;
  /** The Alexander polynomial's coefficients, the first one positive. Those beyond 2^53 are rounded. */
  alexander: number[];
  /** Whether a knot of at most 10 crossings other than `name` fits the curve too. */
  ambiguous: boolean;
  /** Those other knots. */
  alternatives: string[];
  /** A sentence that explains an ambiguous or unknown type. */
  note?: string;
}

/** Every knot of up to 7 crossings by its polynomial, then the knots of up to 10 crossings that share it. */
const KNOTS: Record<string, string[] | undefined> = {
  "1": ["0_1"],
  "1,-1,1": ["3_1"],
  "1,-3,1": ["4_1"],
  "1,-1,1,-1,1": ["5_1", "10_132"],
  "2,-3,2": ["5_2"],
  "2,-5,2": ["6_1", "9_46"],
  "1,-3,3,-3,1": ["6_2"],
  "1,-3,5,-3,1": ["6_3"],
  "1,-1,1,-1,1,-1,1": ["7_1"],
  "3,-5,3": ["7_2"],
  "2,-3,3,-3,2": ["7_3"],
  "4,-7,4": ["7_4", "9_2"],
  "2,-4,5,-4,2": ["7_5", "10_130"],
  "1,-5,7,-5,1": ["7_6", "10_133"],
  "1,-5,9,-5,1": ["7_7"],
  "1,-2,3,-2,1": ["3_1#3_1", "8_20", "10_140"],
  "1,-4,5,-4,1": ["3_1#4_1", "8_21", "10_136"],
};

function classify(points: Vec3[], closed: boolean, size: number): KnotType {
  const ring = closed ? points : closeCurve(points, size);
  const diagram = smallDiagram(simplify(generalPosition(ring, size)));
  const exact = alexanderPolynomial(diagram);
  const atMinusOne = exact.reduce((sum, term) => term - sum, 0n);
  const [name = "unknown", ...others] = KNOTS[exact.join()] ?? [];
  // No knot has a diagram with fewer crossings than its name says.
  const alternatives = others.filter((other) => parseInt(other) <= diagram.length / 2);
  const ambiguous = alternatives.length > 0;
  const type = {
    name,
    determinant: Math.abs(Number(atMinusOne)),
    alexander: exact.map(Number),
    ambiguous,
    alternatives,
  };
  if (name === "unknown")
    return { ...type, note: "It is knotted, but no knot of up to 7 crossings has its polynomial." };
  return ambiguous ? { ...type, note: `Its polynomial is also that of ${alternatives.join(" and ")}.` } : type;
}

export function typeOf(curve: Curve): KnotType {
  checkEmbedded(curve);
  return classify(curve.points, curve.closed, curve.size);
}

/** The fractions of the arc length between which the knot lies: how far each end can be cut back with the type unchanged. */
export function spanOf({ points, closed, size }: Curve, type: KnotType): [number, number] | null {
  if (closed || type.name === "0_1") return null;
  const keepsType = (first: number, last: number): boolean =>
    classify(points.slice(first, last + 1), false, size).alexander.join() === type.alexander.join();
  const bisect = (good: number, bad: number, keeps: (index: number) => boolean): number => {
    while (Math.abs(bad - good) > 1) {
      const middle = (good + bad) >> 1;
      if (keeps(middle)) good = middle;
      else bad = middle;
    }
    return good;
  };
  const end = points.length - 1;
  const first = bisect(0, end, (index) => keepsType(index, end));
  const last = bisect(end, 0, (index) => keepsType(0, index));
  const arc = arcLengths(points);
  return [arc[Math.min(first, last)] / arc[end], arc[Math.max(first, last)] / arc[end]];
}
