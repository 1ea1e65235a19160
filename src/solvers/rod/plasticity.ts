/**
 * J2 plasticity with linear isotropic hardening, summed over fibres of each joint's round section.
 *
 * Stresses are in units of the yield stress, and strains in units of the yield strain. A fibre at (x, y), with
 * ρ² = x² + y² ≤ 1, has the axial stress σ = κ_x y - κ_y x - ε_p and the scaled shear s = √3 τ = m ρ - γ_p.
 * It yields where q = √(σ² + s²) would pass 1 + h α, and returns by
 *
 *   σ = σ_trial / (1 + λ)      s = s_trial / (1 + b λ)      q (1 - h λ) = 1 + h α      h = H / E, b = 3 G / E
 *
 * A step's first solve is elastic, so that unloading is found at once. Later ones use the consistent tangent.
 */
import { Property } from "./properties.ts";
import type { Structure } from "./structure.ts";
import type { RodWorld } from "./world.ts";

const { BEND_X, BEND_Y, HARDENING, SHEAR, SIZE: PROPERTY_SIZE, TWIST, YIELD_BEND, YIELD_TWIST } = Property;

/** Offsets into each node's block of `work.flows`. Strains are the two bends and the twist, in radians. */
export const Flow = {
  STRAIN: 0,
  PLASTIC: 3,
  /** The share of the elastic stiffness that yielding takes away: a symmetric matrix. */
  SOFTENING: 6,
  /** The strain that `PLASTIC` and `SOFTENING` were found at. */
  FOUND_AT: 12,
  YIELDING: 15,
  SIZE: 16,
} as const;

/**
 * Opposite fibres mirror each other, so half the disc is enough. It has two Gauss rings in each of six bands, turned
 * against each other, which gives the moment within 0.2 % at any curvature.
 */
const [BANDS, SPOKES] = [6, 12];
const FIBRE_COUNT = 2 * BANDS * SPOKES;
const [X, Y, RHO, WEIGHT, FIBRE_SIZE] = [0, 1, 2, 3, 4];
const FIBRES = Float64Array.from(
  Array.from({ length: FIBRE_COUNT }, (_, fibre) => {
    const ring = Math.floor(fibre / SPOKES);
    const rho = ((ring >> 1) + 0.5 + ((ring & 1) - 0.5) / Math.sqrt(3)) / BANDS;
    const angle = (Math.PI * ((fibre % SPOKES) + 0.381966 * (ring >> 1) + 0.5 * (ring & 1))) / SPOKES;
    // The weights make the sum of y² one.
    return [rho * Math.cos(angle), rho * Math.sin(angle), rho, (8 * rho) / FIBRE_COUNT];
  }).flat(),
);

/** A joint's saved numbers: its plastic strains, its largest α, and then each fibre's ε_p, γ_p and α. */
const [KEPT, LARGEST, HISTORY] = [0, 3, 4];
const [AXIAL, SHEARED, HARDENED, HISTORY_SIZE] = [0, 1, 2, 3];
const JOINT_SIZE = HISTORY + HISTORY_SIZE * FIBRE_COUNT;
/** The solve's moments must match the material's to this share of the yield moment. */
const MOMENT_TOLERANCE = 1e-3;
/** Keeps a section without hardening from losing all its stiffness. */
const MOST_SOFTENING = 0.999;

/** The joints that can yield, in the order of their blocks in `state.plastic`. */
export function yieldingJoints({ rods, rodStart }: Structure): Int32Array {
  const joints = rods.flatMap(({ plastic, builtTwist }, rod) =>
    plastic ? Array.from(builtTwist, (_, joint) => rodStart[rod] + joint + 1) : [],
  );
  return Int32Array.from(joints);
}

export function plasticStateSize(joints: Int32Array): number {
  return JOINT_SIZE * joints.length;
}

/** Starts a step from the kept plastic strain, with the elastic stiffness. */
export function startElastic({ yielding, state, work }: RodWorld): void {
  for (let i = 0; i < yielding.length; i++) {
    const flow = Flow.SIZE * yielding[i];
    for (let k = 0; k < 3; k++) work.flows[flow + Flow.PLASTIC + k] = state.plastic[JOINT_SIZE * i + KEPT + k];
    for (let k = Flow.SOFTENING; k < Flow.SIZE; k++) work.flows[flow + k] = 0;
  }
}

const expected = new Float64Array(6);
const ROOTS = 3;

/** Lets the joints yield at their present strains, and says whether the last solve foresaw that closely enough. */
export function updateYielding(world: RodWorld): boolean {
  const { yielding, properties, work, tolerance } = world;
  const { flows } = work;
  let settled = true;
  for (let i = 0; i < yielding.length; i++) {
    const flow = Flow.SIZE * yielding[i];
    const own = PROPERTY_SIZE * yielding[i];
    for (let k = 0; k < 3; k++) {
      expected[k] = flows[flow + Flow.PLASTIC + k];
      expected[ROOTS + k] = Math.sqrt(properties.values[own + (k === 0 ? BEND_X : k === 1 ? BEND_Y : TWIST)]);
    }
    for (let row = 0; row < 3 && flows[flow + Flow.YIELDING] !== 0; row++) {
      for (let column = 0; column < 3; column++) {
        const entry = row > column ? (row * (row + 1)) / 2 + column : (column * (column + 1)) / 2 + row;
        const change = flows[flow + Flow.STRAIN + column] - flows[flow + Flow.FOUND_AT + column];
        expected[row] +=
          (flows[flow + Flow.SOFTENING + entry] * change * expected[ROOTS + column]) / expected[ROOTS + row];
      }
    }
    returnToYield(world, i, false);
    for (let k = 0; k < 3; k++) {
      const allowed = tolerance * MOMENT_TOLERANCE * properties.values[own + (k < 2 ? YIELD_BEND : YIELD_TWIST)];
      if (Math.abs(flows[flow + Flow.PLASTIC + k] - expected[k]) > allowed) settled = false;
    }
  }
  return settled;
}

/** Makes an accepted step's yielding permanent. */
export function keepYielding(world: RodWorld): void {
  const { yielding, work } = world;
  for (let i = 0; i < yielding.length; i++) {
    if (work.flows[Flow.SIZE * yielding[i] + Flow.YIELDING] !== 0) returnToYield(world, i, true);
  }
}

/** The equivalent plastic strain of a joint's most strained fibre, in units of the yield strain. */
export function largestHardening({ state }: RodWorld, index: number): number {
  return state.plastic[JOINT_SIZE * index + LARGEST];
}

/** Finds one joint's plastic strain and softening from its saved fibres. With `keep` it saves the result. */
// prettier-ignore
function returnToYield({ yielding, properties, state, work }: RodWorld, index: number, keep: boolean): void {
  const { flows } = work;
  const { plastic } = state;
  const flow = Flow.SIZE * yielding[index], own = PROPERTY_SIZE * yielding[index], saved = JOINT_SIZE * index;
  const yieldBend = properties.values[own + YIELD_BEND], yieldTwist = properties.values[own + YIELD_TWIST];
  const bendX = flows[flow + Flow.STRAIN] / yieldBend, bendY = flows[flow + Flow.STRAIN + 1] / yieldBend;
  const twist = flows[flow + Flow.STRAIN + 2] / yieldTwist;
  if (plastic[saved + LARGEST] === 0 && flows[flow + Flow.YIELDING] === 0 && bendX * bendX + bendY * bendY + twist * twist <= 1) return;

  const h = properties.values[own + HARDENING], b = properties.values[own + SHEAR], rootHalfB = Math.sqrt(b / 2);
  let flowX = 0, flowY = 0, flowTwist = 0, xx = 0, yx = 0, yy = 0, zx = 0, zy = 0, zz = 0, yields = 0;
  for (let fibre = 0, history = saved + HISTORY; fibre < FIBRES.length; fibre += FIBRE_SIZE, history += HISTORY_SIZE) {
    const x = FIBRES[fibre + X], y = FIBRES[fibre + Y], rho = FIBRES[fibre + RHO];
    const trial = bendX * y - bendY * x - plastic[history + AXIAL], trialShear = twist * rho - plastic[history + SHEARED];
    const strength = 1 + h * plastic[history + HARDENED];
    if (trial * trial + trialShear * trialShear <= strength * strength * (1 + 1e-12)) continue;

    // Newton's method on 1/q, which is nearly linear in λ.
    let lambda = 0, axialShare = 1, shearShare = 1, stress = trial, shear = trialShear, size = 0, slope = 0;
    for (let round = 0; round < 4; round++) {
      size = Math.sqrt(stress * stress + shear * shear);
      slope = stress * stress * axialShare + b * shear * shear * shearShare;
      const error = (1 - h * lambda) / strength - 1 / size;
      if (error < 1e-10 && error > -1e-10) break;
      lambda += error / (slope / (size * size * size) + h / strength);
      axialShare = 1 / (1 + lambda);
      shearShare = 1 / (1 + b * lambda);
      stress = trial * axialShare;
      shear = trialShear * shearShare;
    }
    const weight = FIBRES[fibre + WEIGHT];
    flowX += weight * (trial - stress) * y;
    flowY -= weight * (trial - stress) * x;
    flowTwist += (weight * (trialShear - shear) * rho) / 2;
    const along = weight / (slope + (size * size * h) / (1 - h * lambda));
    const u = axialShare * stress * y, v = -axialShare * stress * x, w = rootHalfB * shearShare * shear * rho;
    const axialLoss = weight * (1 - axialShare);
    xx += axialLoss * y * y + along * u * u;
    yx += along * u * v - axialLoss * x * y;
    yy += axialLoss * x * x + along * v * v;
    zx += along * u * w;
    zy += along * v * w;
    zz += (weight * (1 - shearShare) * rho * rho) / 2 + along * w * w;
    yields = 1;
    if (!keep) continue;
    plastic[history + AXIAL] += trial - stress;
    plastic[history + SHEARED] += trialShear - shear;
    plastic[history + HARDENED] += lambda * size;
    plastic[saved + LARGEST] = Math.max(plastic[saved + LARGEST], plastic[history + HARDENED]);
  }
  for (let k = 0; k < 3; k++) {
    const more = k === 0 ? flowX * yieldBend : k === 1 ? flowY * yieldBend : flowTwist * yieldTwist;
    flows[flow + Flow.PLASTIC + k] = plastic[saved + KEPT + k] + more;
    flows[flow + Flow.FOUND_AT + k] = flows[flow + Flow.STRAIN + k];
    if (keep) plastic[saved + KEPT + k] += more;
  }
  const lost = flow + Flow.SOFTENING;
  flows[lost] = MOST_SOFTENING * xx; flows[lost + 1] = MOST_SOFTENING * yx; flows[lost + 2] = MOST_SOFTENING * yy;
  flows[lost + 3] = MOST_SOFTENING * zx; flows[lost + 4] = MOST_SOFTENING * zy; flows[lost + 5] = MOST_SOFTENING * zz;
  flows[flow + Flow.YIELDING] = yields;
}
