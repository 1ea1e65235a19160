/**
 * Lets rods at rest doze. Once a step has moved nothing, the rest of its period is skipped, unless a body moves.
 * The first step of every period is solved, so any new load wakes them, and dozing is no part of a world's state.
 */
import { POSE_SIZE } from "../../math/flat.ts";
import { Body } from "../../model/readout.ts";
import { Clock } from "../engine.ts";
import { Scalar } from "./state.ts";
import type { RodWorld } from "./world.ts";

/** A node is at rest under this many of the thinnest radius a second, and a segment under this many rad/s. */
const RESTING_RATE = 1e-6;

/** Whether every node was at rest at both ends of the last step. */
export function isAtRest({ structure, state, border }: RodWorld): boolean {
  if (border || state.scalars[Scalar.LEVEL] !== 0) return false;
  const { velocity, lastVelocity } = state;
  for (let i = velocity.length - 1; i >= 0; i--) {
    const limit = (i & 3) === 3 ? RESTING_RATE : RESTING_RATE * structure.thinnest;
    if (!(Math.abs(velocity[i]) < limit && Math.abs(lastVelocity[i]) < limit)) return false;
  }
  return true;
}

/** Whether commands leave every body where it is through the coming step. */
export function bodiesStay({ inputs, kinematic, state, work }: RodWorld): boolean {
  if (kinematic.length === 0) return true;
  inputs.clock[Clock.SAMPLE] = inputs.clock[Clock.NOW] + work.step;
  inputs.sample();
  for (let i = 0; i < kinematic.length; i++) {
    for (let k = 0; k < POSE_SIZE; k++) {
      const commanded = inputs.bodies[Body.SIZE * kinematic[i] + Body.POS + k];
      if (commanded !== state.poses[POSE_SIZE * kinematic[i] + k]) return false;
    }
  }
  return true;
}
