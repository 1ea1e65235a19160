/** What `randomize` and `set_params` vary between worlds, as solvers see it: one block of numbers for each object. */
import type { Model } from "./types.ts";

/** Offsets into an object's block. A scale multiplies the model's nominal value. */
export const Param = {
  /** How far the object is from its built position, 3 numbers. A shape with a parent moves in its carrier's frame. */
  SHIFT: 0,
  MASS_SCALE: 3,
  FRICTION: 4,
  TIP_MASS: 5,
  STRETCH_SCALE: 6,
  BEND_SCALE: 7,
  TWIST_SCALE: 8,
  STRETCH_DAMPING_SCALE: 9,
  BEND_DAMPING_SCALE: 10,
  TWIST_DAMPING_SCALE: 11,
  SIZE: 12,
} as const;

/** What `set_friction` fixed for two objects, if anything. */
export function fixedFriction(model: Model, a: number, b: number): number | undefined {
  return model.frictions.findLast((pair) => (pair.a === a && pair.b === b) || (pair.a === b && pair.b === a))?.mu;
}

/** The friction between two rods or shapes: `set_friction`'s, else the harmonic mean of their own. */
export function pairFriction(model: Model, params: Float64Array, a: number, b: number): number {
  const muA = params[a * Param.SIZE + Param.FRICTION];
  const muB = params[b * Param.SIZE + Param.FRICTION];
  return fixedFriction(model, a, b) ?? (muA + muB > 0 ? (2 * muA * muB) / (muA + muB) : 0);
}

/**
 * The friction between a rod or shape and a geom of a robot: `set_friction`'s, else the larger of the object's own and
 * the geom's, which is MuJoCo's rule for two geoms.
 */
export function robotFriction(
  model: Model,
  params: Float64Array,
  object: number,
  robot: number,
  geomFriction: number,
): number {
  return fixedFriction(model, object, robot) ?? Math.max(geomFriction, params[object * Param.SIZE + Param.FRICTION]);
}
