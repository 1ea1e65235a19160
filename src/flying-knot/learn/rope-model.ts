/**
 * The learner's crude rope: 11 point masses on rigid links, whose first point follows the hand. It has no thickness,
 * twist or contact, and the same slight bending and damping whatever the rope.
 *
 * A step is SHAKE: points move freely, then along the links' old directions d by multipliers λ that restore every
 * length. Each Newton pass for λ is tridiagonal:
 *
 * ```text
 * x[i] += w[i] (λ[i] d[i] - λ[i-1] d[i-1])      w inverse masses, link i joins points i and i + 1
 * ```
 */
import type { Vec3 } from "../../math/vec3.ts";
import { MARKERS, type MarkerTrack } from "./markers.ts";

/** What a ruler and scales tell of a rope. */
export interface RopeMeasures {
  length: number;
  mass_per_length: number;
  tip_mass: number;
}

export const MODEL_STEP = 1 / 600;
const LINKS = MARKERS - 1;
const GRAVITY = 9.81;
const NEWTON_PASSES = 3;
/** The acceleration that a bend gives a point of the bare rope: per metre of its offset, in 1/s², and of its rate, in 1/s. */
const [BENDING, DAMPING] = [10, 0.5];

function addBending(force: Float64Array, x: Float64Array, v: Float64Array, pointMass: number): void {
  for (let at = 3; at < 3 * LINKS; at++) {
    const [bend, rate] = [x[at - 3] - 2 * x[at] + x[at + 3], v[at - 3] - 2 * v[at] + v[at + 3]];
    const push = pointMass * (BENDING * bend + DAMPING * rate);
    force[at - 3] -= push;
    force[at] += 2 * push;
    force[at + 3] -= push;
  }
}

/** The scalar product of link `a` of `x` and link `b` of `y`. */
function linkProduct(x: Float64Array, a: number, y: Float64Array, b: number): number {
  let sum = 0;
  for (let k = 0; k < 3; k++) sum += (x[3 * a + 3 + k] - x[3 * a + k]) * (y[3 * b + 3 + k] - y[3 * b + k]);
  return sum;
}

function restoreLengths(x: Float64Array, old: Float64Array, w: number[], link: number): void {
  const [upper, lambda] = [new Float64Array(LINKS), new Float64Array(LINKS)];
  for (let pass = 0; pass < NEWTON_PASSES; pass++) {
    for (let i = 0; i < LINKS; i++) {
      const lower = i > 0 ? -w[i] * linkProduct(x, i, old, i - 1) : 0;
      const pivot = (w[i] + w[i + 1]) * linkProduct(x, i, old, i) - (i > 0 ? lower * upper[i - 1] : 0);
      upper[i] = i < LINKS - 1 ? (-w[i + 1] * linkProduct(x, i, old, i + 1)) / pivot : 0;
      lambda[i] = ((linkProduct(x, i, x, i) - link ** 2) / 2 - (i > 0 ? lower * lambda[i - 1] : 0)) / pivot;
    }
    for (let i = LINKS - 1; i >= 0; i--) {
      if (i < LINKS - 1) lambda[i] -= upper[i] * lambda[i + 1];
      for (let at = 3 * i; at < 3 * i + 3; at++) {
        const pull = lambda[i] * (old[at + 3] - old[at]);
        x[at] += w[i] * pull;
        x[at + 3] -= w[i + 1] * pull;
      }
    }
  }
}

/** The markers of a rope that hangs still at first, and whose hand is at `hand[i]` after i steps. */
export function modelRope({ length, mass_per_length, tip_mass }: RopeMeasures, hand: Vec3[]): MarkerTrack {
  const link = length / LINKS;
  const pointMass = mass_per_length * link;
  const w = Array.from({ length: MARKERS }, (_, i) =>
    i === 0 ? 0 : 1 / (i < LINKS ? pointMass : pointMass / 2 + tip_mass),
  );
  const x = Float64Array.from(
    { length: 3 * MARKERS },
    (_, at) => hand[0][at % 3] - (at % 3 === 2 ? link * Math.floor(at / 3) : 0),
  );
  const [v, old, force] = [0, 1, 2].map(() => new Float64Array(x.length));
  const markers = hand.map((held, step) => {
    if (step > 0) {
      old.set(x);
      addBending(force.fill(0), x, v, pointMass);
      for (let at = 3; at < x.length; at++) {
        const acceleration = w[Math.floor(at / 3)] * force[at] - (at % 3 === 2 ? GRAVITY : 0);
        x[at] += MODEL_STEP * (v[at] + MODEL_STEP * acceleration);
      }
      x.set(held);
      restoreLengths(x, old, w, link);
      for (let at = 0; at < x.length; at++) v[at] = (x[at] - old[at]) / MODEL_STEP;
    }
    return w.map((_, i): Vec3 => [x[3 * i], x[3 * i + 1], x[3 * i + 2]]);
  });
  return { times: hand.map((_, step) => step * MODEL_STEP), markers };
}
