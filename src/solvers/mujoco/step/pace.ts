/**
 * How many parts a step needs for its chains to stay stable.
 *
 * MuJoCo takes the centrifugal and gyroscopic forces of a chain from the step's start. Where links turn by about a
 * tenth of a radian in a step, as in a whip or a thin rod that rolls, those forces feed the motion that causes them.
 */
import { Hinge } from "../compose/chain.ts";
import type { System } from "../system.ts";

/** The most that one part may swing a link, and roll it about its own axis, in radians. */
const SWING = 0.06;
const ROLL = 0.2;

/** The most that one part may carry a chain, in mean link lengths. An impact would bend its joints by as many radians. */
const TRAVEL = 0.25;

export const MOST_PARTS = 8;

/** A power of two, from the velocities alone. */
export function partsOfStep({ model, ids, arrays, timeStep }: System): number {
  const { qvel } = arrays;
  let rate = 0;
  for (const { rod, firstDof } of ids.chains) {
    const { segments, length, clampStart } = model.rods[rod];
    // The first link's free joint comes just before the hinges: its velocity, then its spin in the order of the hinges.
    for (let hinge = 0; hinge < Hinge.COUNT; hinge++) {
      const most = hinge === Hinge.TWIST ? ROLL : SWING;
      // Neighbours' frames are nearly parallel, so the rates along the chain add up to a link's own.
      let spin = 0;
      for (let joint = clampStart ? 0 : -1; joint < segments - 1; joint++) {
        spin += qvel[firstDof + Hinge.COUNT * joint + hinge];
        rate = Math.max(rate, Math.abs(spin) / most);
      }
    }
    if (clampStart) continue;
    const speed = Math.sqrt(qvel[firstDof - 6] ** 2 + qvel[firstDof - 5] ** 2 + qvel[firstDof - 4] ** 2);
    rate = Math.max(rate, (speed * segments) / (length * TRAVEL));
  }
  let parts = 1;
  while (parts < MOST_PARTS && rate * timeStep > parts) parts *= 2;
  return parts;
}
