/** Deforms a ring into one of few points and the same knot type. Every side test uses exact arithmetic. */
import { orient3d } from "robust-predicates";
import { SceneError } from "../base/errors.ts";
import { seededRandom } from "../math/random.ts";
import { add, distance, dot, scale, subtract, type Vec3 } from "../math/vec3.ts";
import { COINCIDENT, type Curve } from "./curve.ts";

/** The sign of (a - d) . ((b - d) x (c - d)), or its opposite, exactly. */
export function side(a: Vec3, b: Vec3, c: Vec3, d: Vec3): number {
  return Math.sign(orient3d(a[0], a[1], a[2], b[0], b[1], b[2], c[0], c[1], c[2], d[0], d[1], d[2]));
}

/** The distance between the segments ab and cd. */
function segmentDistance(a: Vec3, b: Vec3, c: Vec3, d: Vec3): number {
  const [u, v, w] = [subtract(b, a), subtract(d, c), subtract(a, c)];
  const [uu, uv, vv, uw, vw] = [dot(u, u), dot(u, v), dot(v, v), dot(u, w), dot(v, w)];
  const clamp = (fraction: number): number => Math.min(1, Math.max(0, fraction || 0));
  const t = clamp((uv * clamp((uv * vw - vv * uw) / (uu * vv - uv * uv)) + vw) / vv);
  return distance(add(a, scale(u, clamp((uv * t - uw) / uu))), add(c, scale(v, t)));
}

/** Refuses a curve that meets itself: which strand is on top is then unknown. */
export function checkEmbedded({ points, closed, size }: Curve): void {
  const count = points.length;
  const segments = closed ? count : count - 1;
  const lengths = points.map((point, i) => distance(point, points[(i + 1) % count]));
  const touch = COINCIDENT * size;
  for (let i = 0; i < segments; i++) {
    const [x, y, z] = points[i];
    for (let j = i + 2; j < (closed && i === 0 ? segments - 1 : segments); j++) {
      const other = points[j];
      const reach = lengths[i] + lengths[j] + touch;
      if ((x - other[0]) ** 2 + (y - other[1]) ** 2 + (z - other[2]) ** 2 > reach * reach) continue;
      if (segmentDistance(points[i], points[i + 1], other, points[(j + 1) % count]) < touch / 2) {
        const where = other.map((value) => Number(value.toPrecision(4))).join(", ");
        throw new SceneError(`the curve passes through itself near (${where}), so it has no knot type.`, {
          field: "points",
          fix: "give points in three dimensions, in order along the curve, with enough digits to tell over from under.",
        });
      }
    }
  }
}

/** Moves each point by far less than any gap, so that no four lie in a plane even on a lattice or a straight tail. */
export function generalPosition(ring: Vec3[], size: number): Vec3[] {
  const random = seededRandom(0);
  const origin = ring[0];
  const nudge = (): number => 0.1 * COINCIDENT * size * (random.uniform() - 0.5);
  return ring.map((point) => add(subtract(point, origin), [nudge(), nudge(), nudge()]));
}

/** Whether the segment pq might touch the triangle abc. */
function touches(p: Vec3, q: Vec3, a: Vec3, b: Vec3, c: Vec3): boolean {
  for (let k = 0; k < 3; k++) {
    if (Math.min(p[k], q[k]) > Math.max(a[k], b[k], c[k]) || Math.max(p[k], q[k]) < Math.min(a[k], b[k], c[k])) {
      return false;
    }
  }
  if (side(a, b, c, p) * side(a, b, c, q) > 0) return false;
  const sides = [side(p, q, a, b), side(p, q, b, c), side(p, q, c, a)];
  return !(sides.includes(1) && sides.includes(-1));
}

/** Removes every corner whose triangle no other segment pierces (Koniaris and Muthukumar; Taylor). */
export function simplify(input: Vec3[]): Vec3[] {
  const ring = [...input];
  const isFree = (i: number): boolean => {
    const count = ring.length;
    const [a, b, c] = [ring[(i + count - 1) % count], ring[i], ring[(i + 1) % count]];
    // In general position the two segments next to the triangle meet it only at its corners.
    for (let j = i + 2; j < i + count - 2; j++) {
      if (touches(ring[j % count], ring[(j + 1) % count], a, b, c)) return false;
    }
    return true;
  };
  for (let before = Infinity; ring.length < before;) {
    before = ring.length;
    for (let i = 0; i < ring.length && ring.length > 3; i++) if (isFree(i)) ring.splice(i, 1);
  }
  return ring;
}
