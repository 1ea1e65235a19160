// J2 plasticity with linear isotropic hardening, summed over fibres of each joint's round section. The return mapping
// and its consistent tangent follow Simo and Hughes, Computational Inelasticity (1998).
//
// Stresses are in units of the yield stress, and strains in units of the yield strain. A fibre at (x, y), with
// ρ² = x² + y² ≤ 1, has the axial stress σ = κ_x y - κ_y x - ε_p and the scaled shear s = √3 τ = m ρ - γ_p.
// It yields where q = √(σ² + s²) would pass 1 + h α, and returns by
//
//   σ = σ_trial / (1 + λ)      s = s_trial / (1 + b λ)      q (1 - h λ) = 1 + h α      h = H / E, b = 3 G / E
//
// A step's first solve is elastic, so that unloading is found at once. Later ones use the consistent tangent.
import {
  FIBRE_BANDS,
  FIBRE_COUNT,
  FIBRE_SPOKES,
  FIBRE_SPOKES_ADDED,
  MAX_SOFTENING,
  MOMENT_TOLERANCE,
} from "../settings";
import { Vec3 } from "./math.as";
import { World } from "./world.as";

/** The return mapping's Newton iteration ends at this error, or after so many rounds. */
const RETURN_TOLERANCE = 1e-10;
const RETURN_ROUNDS = 4;
/** Each band of fibres is turned against the last by this fraction of a spoke, the golden section. */
const BAND_TURN = 0.381966;

/**
 * Opposite fibres mirror each other, so half the disc is enough. Each band has two rings, at Gauss's points. The outer
 * bands carry most of the moment and have the most spokes: near full plasticity, an error in the moment shows fivefold in the bend.
 */
export function placeFibres(world: World): void {
  for (let ring = 0, index = 0; ring < 2 * FIBRE_BANDS; ring++) {
    const band = f64(ring >> 1);
    const outer = f64(ring & 1);
    const spokes = FIBRE_SPOKES + FIBRE_SPOKES_ADDED * (ring >> 1);
    for (let spoke = 0; spoke < spokes; spoke++) {
      const angle = (Math.PI * (f64(spoke) + BAND_TURN * band + 0.5 * outer)) / f64(spokes);
      const fibre = world.fibres[index++];
      fibre.radius = (band + 0.5 + (outer - 0.5) / sqrt(3.0)) / FIBRE_BANDS;
      fibre.x = fibre.radius * Math.cos(angle);
      fibre.y = fibre.radius * Math.sin(angle);
      // The weights make the sum of y² one.
      fibre.weight = (4 * fibre.radius) / f64(FIBRE_BANDS * spokes);
    }
  }
}

/** Starts a step from the kept plastic strain, with the elastic stiffness. */
export function startElastic(world: World): void {
  for (let index = 0; index < world.plasticJointCount; index++) {
    const joint = world.state.plasticJoints[index];
    const now = world.context.plastic[joint.node];
    now.plastic = joint.plastic;
    now.softening.setDiagonal(0);
    now.yielding = false;
  }
}

/** Lets the joints yield at their present strains. Gives how far off the last solve foresaw that, over the tolerance. */
export function updatePlasticity(world: World): f64 {
  let residual: f64 = 0;
  for (let index = 0; index < world.plasticJointCount; index++) {
    const node = world.state.plasticJoints[index].node;
    const material = world.materials[node];
    const now = world.context.plastic[node];
    const foreseen = now.plastic * 1;
    if (now.yielding) {
      // The softening is scaled by the roots of the springs.
      const roots = Vec3.of(sqrt(material.bendX), sqrt(material.bendY), sqrt(material.twist));
      const change = now.strain - now.foundAt;
      const flow = now.softening * Vec3.of(change.x * roots.x, change.y * roots.y, change.z * roots.z);
      foreseen.copy(foreseen + Vec3.of(flow.x / roots.x, flow.y / roots.y, roots.z > 0 ? flow.z / roots.z : 0));
    }
    returnToYield(world, index, false);
    const error = now.plastic - foreseen;
    residual = max(
      residual,
      max(max(abs(error.x), abs(error.y)) / material.yieldBend, abs(error.z) / material.yieldTwist),
    );
  }
  return residual / MOMENT_TOLERANCE;
}

/** Makes an accepted step's yielding permanent. */
export function commitPlasticity(world: World): void {
  for (let index = 0; index < world.plasticJointCount; index++) {
    if (world.context.plastic[world.state.plasticJoints[index].node].yielding) returnToYield(world, index, true);
  }
}

/** Finds one joint's plastic strain and softening from its fibres' history. With `keep` it saves the result there. */
function returnToYield(world: World, index: i32, keep: bool): void {
  const joint = world.state.plasticJoints[index];
  const material = world.materials[joint.node];
  const now = world.context.plastic[joint.node];
  const strain = Vec3.of(
    now.strain.x / material.yieldBend,
    now.strain.y / material.yieldBend,
    now.strain.z / material.yieldTwist,
  );
  if (joint.maxHardening === 0 && !now.yielding && strain.squaredNorm() <= 1) return;

  const h = material.hardening;
  const b = material.shear;
  const flow = Vec3.zero();
  const softening = now.softening;
  softening.setDiagonal(0);
  now.yielding = false;
  for (let i = 0; i < FIBRE_COUNT; i++) {
    const fibre = world.fibres[i];
    const history = world.state.fibres[FIBRE_COUNT * index + i];
    const trialStress = strain.x * fibre.y - strain.y * fibre.x - history.axial;
    const trialShear = strain.z * fibre.radius - history.shear;
    const strength = 1 + h * history.hardening;
    if (trialStress * trialStress + trialShear * trialShear <= strength * strength * (1 + 1e-12)) continue;

    // Newton's method on 1/q, which is nearly linear in λ.
    let lambda: f64 = 0;
    let stressKept: f64 = 1;
    let shearKept: f64 = 1;
    let stress = trialStress;
    let shear = trialShear;
    let q: f64 = 0;
    let slope: f64 = 0;
    for (let round = 0; round < RETURN_ROUNDS; round++) {
      q = sqrt(stress * stress + shear * shear);
      slope = stress * stress * stressKept + b * shear * shear * shearKept;
      const error = (1 - h * lambda) / strength - 1 / q;
      if (abs(error) < RETURN_TOLERANCE) break;
      lambda += error / (slope / (q * q * q) + h / strength);
      stressKept = 1 / (1 + lambda);
      shearKept = 1 / (1 + b * lambda);
      stress = trialStress * stressKept;
      shear = trialShear * shearKept;
    }
    const axialFlow = trialStress - stress;
    const shearFlow = trialShear - shear;
    flow.copy(
      flow.plusTimes(Vec3.of(axialFlow * fibre.y, -axialFlow * fibre.x, (shearFlow * fibre.radius) / 2), fibre.weight),
    );

    // The fibre loses a part of each stiffness, and what is left of it along the direction of flow.
    const weight = MAX_SOFTENING * fibre.weight;
    const lever = Vec3.of(fibre.y, -fibre.x, 0);
    const direction = Vec3.of(
      stressKept * stress * lever.x,
      stressKept * stress * lever.y,
      sqrt(b / 2) * shearKept * shear * fibre.radius,
    );
    softening.addOuter(lever * (weight * (1 - stressKept)), lever);
    softening.zz += (weight * (1 - shearKept) * fibre.radius * fibre.radius) / 2;
    softening.addOuter(direction * (weight / (slope + (q * q * h) / (1 - h * lambda))), direction);
    now.yielding = true;
    if (!keep) continue;
    history.axial += axialFlow;
    history.shear += shearFlow;
    history.hardening += lambda * q;
    joint.maxHardening = max(joint.maxHardening, history.hardening);
  }
  now.plastic =
    joint.plastic + Vec3.of(flow.x * material.yieldBend, flow.y * material.yieldBend, flow.z * material.yieldTwist);
  now.foundAt = now.strain;
  if (keep) joint.plastic = now.plastic;
}
