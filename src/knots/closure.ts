/**
 * Closes an open curve so that it has a knot type, by the minimally interfering closure of Tubiana, Orlandini and
 * Micheletti (2011): the ends are joined directly or led out of the convex hull, whichever crosses less of the hull.
 */
import { add, cross, distance, dot, norm, normalize, perpendicular, scale, type Vec3 } from "../math/vec3.ts";

const DIRECTION_COUNT = 96;
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

/** Unit vectors spread evenly over the sphere, none along an axis. */
export const DIRECTIONS = Array.from({ length: DIRECTION_COUNT }, (_, i): Vec3 => {
  const z = 1 - (2 * i + 1) / DIRECTION_COUNT;
  const radius = Math.sqrt(1 - z * z);
  return [radius * Math.cos(GOLDEN_ANGLE * (i + 1)), radius * Math.sin(GOLDEN_ANGLE * (i + 1)), z];
});

interface Exit {
  direction: Vec3;
  /** How far the hull reaches beyond the end in that direction. */
  depth: number;
}

/** The shortest way from `end` out of the convex hull: the best of DIRECTIONS, refined by a pattern search. */
function nearestExit(points: Vec3[], end: Vec3): Exit {
  const exit = (direction: Vec3): Exit => {
    let reach = -Infinity;
    for (const point of points) reach = Math.max(reach, dot(point, direction));
    return { direction, depth: reach - dot(end, direction) };
  };
  const shallower = (a: Exit, b: Exit): Exit => (b.depth < a.depth ? b : a);
  let best = DIRECTIONS.map(exit).reduce(shallower);
  for (let step = 0.2; step > 0.005 && best.depth > 0; step *= 0.7) {
    const { direction } = best;
    const across = scale(perpendicular(direction), step);
    const along = cross(direction, across);
    const moves = [across, along, scale(across, -1), scale(along, -1)];
    best = moves.map((move) => exit(normalize(add(direction, move)))).reduce(shallower, best);
  }
  return best;
}

/** The ring that `points` makes once closed. `size` is at least the curve's diameter. */
export function closeCurve(points: Vec3[], size: number): Vec3[] {
  const first = points[0];
  const last = points[points.length - 1];
  const entry = nearestExit(points, first);
  const exit = nearestExit(points, last);
  if (distance(first, last) < entry.depth + exit.depth) return points;
  // The way back passes a third far point, at most a right angle from each exit, so it stays clear of the curve.
  const between = add(entry.direction, exit.direction);
  const side = norm(between) > 1e-6 ? normalize(between) : perpendicular(exit.direction);
  const far = (from: Vec3, direction: Vec3, sizes: number): Vec3 => add(from, scale(direction, sizes * size));
  return [...points, far(last, exit.direction, 10), far(first, side, 15), far(first, entry.direction, 10)];
}
