/**
 * Quadratic drag in still air. Half of each segment acts at each of its nodes, on the velocity v across it:
 *
 *   f = -ρ C r (l/2) |v| v
 *
 * Friction along a rod is about a hundredth of that, and is left out. A tip ball has a sphere's coefficient.
 */
import { dotAt } from "../../math/flat.ts";
import { SEGMENT_SIZE, TANGENT } from "./linear/layout.ts";
import type { RodWorld } from "./world.ts";

/** At 20 °C and sea level, in kg/m³. */
export const AIR_DENSITY = 1.204;
export const SPHERE_DRAG = 0.47;

const velocity = new Float64Array(3);

export function addDrag({ structure, state, work, system }: RodWorld): void {
  const { rods, rodStart, endNode, radius, restLength } = structure;
  const { segments, vector, diagonal } = system;
  const rate = 1 / work.effectiveStep;
  for (let rod = 0; rod < rods.length; rod++) {
    const { airDrag } = rods[rod];
    for (let capsule = rodStart[rod]; airDrag > 0 && capsule < rodStart[rod + 1]; capsule++) {
      const size = radius[capsule];
      const isBall = endNode[capsule] === capsule;
      const area = isBall ? SPHERE_DRAG * Math.PI * size * size : airDrag * size * restLength[capsule];
      const tangent = SEGMENT_SIZE * capsule + TANGENT;
      for (let at = 4 * capsule; at <= 4 * endNode[capsule]; at += 4) {
        for (let k = 0; k < 3; k++) velocity[k] = (work.move[at + k] - state.lastMove[at + k] / 3) * rate;
        const along = dotAt(velocity, 0, segments, tangent);
        for (let k = 0; k < 3; k++) velocity[k] -= along * segments[tangent + k];
        const damper = 0.5 * AIR_DENSITY * area * Math.sqrt(dotAt(velocity, 0, velocity, 0));
        for (let k = 0; k < 3; k++) {
          vector[at + k] -= damper * velocity[k];
          diagonal[at + k] += 2 * damper * rate;
        }
      }
    }
  }
}
