/**
 * How much a curved rod's stiffness changes when it is cut into segments, by Castigliano's theorem. Held at its start,
 * the rod gives way to a unit load by the integral of
 *
 *   (|M|² - (M . t)²) / EI + (M . t)² / GJ          M the load's moment, t the tangent
 *
 * and by its stretch. The solver puts all of that into the joints. One that is bent by φ has cos²(φ/2) times the give in
 * twist, and (sin(φ/2) / (φ/2))² times the give across its bend (see solvers/rod/kernel/elasticity.as.ts).
 */
import { add, cross, dot, lerp, norm, normalize, scale, subtract, type Vec3 } from "../../math/vec3.ts";
import { jointLengths } from "./arc.ts";
import { chords, tangentsOf } from "./discretise.ts";

/** In N, N m² and N m². All are above 0. */
export interface Stiffnesses {
  EA: number;
  EI: number;
  GJ: number;
}

/** A place on the rod, the length in metres that it stands for, and the directions before and after it. */
type Station = [at: Vec3, length: number, before: Vec3, after: Vec3];

const AXES: Vec3[] = [
  [1, 0, 0],
  [0, 1, 0],
  [0, 0, 1],
];

/**
 * The give under four loads on the end: a moment, a force, a force that acts through the rod's centre as a spring's does,
 * and a pull away from the start. The first three are summed over the axes, so that turning the rod changes nothing.
 */
function gives(stations: Station[], start: Vec3, end: Vec3, { EA, EI, GJ }: Stiffnesses): number[] {
  const whole = stations.reduce((sum, [, length]) => sum + length, 0);
  const centre = stations.reduce<Vec3>((sum, [at, length]) => add(sum, scale(at, length / whole)), [0, 0, 0]);
  const pull = scale(subtract(end, start), 1 / whole);
  const sums = [0, whole / EA, whole / EA, (whole * dot(pull, pull)) / EA];
  for (const [at, length, before, after] of stations) {
    const [along, across] = [scale(add(after, before), 0.5), scale(subtract(after, before), 0.5)];
    const [cosine, sine] = [norm(along), norm(across)];
    const [bisector, inward] = [scale(along, 1 / (cosine || 1)), scale(across, 1 / (sine || 1))];
    const lost = sine > 0 ? 1 - (sine / Math.atan2(sine, cosine)) ** 2 : 0;
    const give = (moment: Vec3): number => {
      const twist = dot(moment, bisector) ** 2;
      return (
        length * ((dot(moment, moment) - twist - lost * dot(moment, inward) ** 2) / EI + (twist * cosine ** 2) / GJ)
      );
    };
    const [fromEnd, fromCentre] = [subtract(end, at), subtract(centre, at)];
    for (const axis of AXES) {
      sums[0] += give(axis);
      sums[1] += give(cross(fromEnd, axis));
      sums[2] += give(cross(fromCentre, axis));
    }
    sums[3] += give(cross(fromEnd, pull));
  }
  return sums;
}

/** Those of the continuous rod along a polyline. Two Gauss points on each piece are exact. */
export function curveGives(curve: Vec3[], stiffnesses: Stiffnesses): number[] {
  const stations = chords(curve).flatMap((length, i) => {
    const tangent = normalize(subtract(curve[i + 1], curve[i]));
    return [-1, 1].map((side): Station => {
      return [lerp(curve[i], curve[i + 1], 0.5 + side / Math.sqrt(12)), length / 2, tangent, tangent];
    });
  });
  return gives(stations, curve[0], curve[curve.length - 1], stiffnesses);
}

/** Those of the solver's rod with these nodes. A ring is cut open at its start. */
export function jointGives(nodes: Vec3[], closed: boolean, stiffnesses: Stiffnesses): number[] {
  const [tangents, restLength] = [tangentsOf(nodes), Float64Array.from(chords(nodes))];
  const stations = nodes.slice(1, closed ? undefined : -1).map((node, i): Station => {
    const [before, after] = jointLengths({ restLength, closed }, i + 1);
    return [node, before + after, tangents[i], tangents[(i + 1) % tangents.length]];
  });
  return gives(stations, nodes[0], nodes[nodes.length - 1], stiffnesses);
}
