/**
 * How many parts a step needs for its chains to stay stable.
 *
 * MuJoCo takes the centrifugal and gyroscopic forces of a chain from the step's start. Where links turn by more than about
 * a tenth of a radian in a step, as in a whip or a thin rod that rolls, those forces feed the motion that causes them.
 */
import { Hinge } from "../compose/chain.ts";
import type { System } from "../system.ts";

/** The most that one part may bend a joint, and turn the first link, in radians. */
const BEND = 0.1;
const TURN = 0.2;

/** The most that one part may carry a chain, in mean link lengths. An impact would bend its joints by as many radians. */
const TRAVEL = 0.25;

const MOST_PARTS = 8;

/** A power of two, from the velocities alone. */
export function partsOfStep({ model, ids, arrays, timeStep }: System): number {
  const { qvel } = arrays;
  let rate = 0;
  for (const { rod, firstDof } of ids.chains) {
    const { segments, length, clampStart } = model.rods[rod];
    for (let dof = firstDof; dof < firstDof + Hinge.COUNT * (segments - 1); dof++) {
      rate = Math.max(rate, Math.abs(qvel[dof]) / BEND);
    }
    if (clampStart) continue;
    // The first link's free joint comes just before the hinges: its velocity, then its angular velocity.
    const speed = Math.sqrt(qvel[firstDof - 6] ** 2 + qvel[firstDof - 5] ** 2 + qvel[firstDof - 4] ** 2);
    const spin = Math.sqrt(qvel[firstDof - 3] ** 2 + qvel[firstDof - 2] ** 2 + qvel[firstDof - 1] ** 2);
    rate = Math.max(rate, (speed * segments) / (length * TRAVEL), spin / TURN);
  }
  let parts = 1;
  while (parts < MOST_PARTS && rate * timeStep > parts) parts *= 2;
  return parts;
}
