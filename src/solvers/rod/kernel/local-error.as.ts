// The estimate of a step's local error, which decides how long a step may be under `physics_step: "auto"`.
//
// It is Milne's device: the solved displacement dx is compared with the one that the last two velocities extrapolate to,
//
//   e = dx - h (v + ω (v - v₁) / 2)                 ω the step's length over the last one's
//
// Both are of second order, so e is of third, as the error is. Sizes are sums of m |.|² over a rod, and a rod's e may be
//
//   |e|² = (RELATIVE_ERROR |dx|)² + FRICTION_SHARE W h² + M (NEGLIGIBLE_SPEED h)²
//
// The first term has no unit. For a vibration at Ω, |e| / |dx| is about (Ω h)² / 2, so it keeps the period and the
// amplitude however faint the vibration is. The second is for a rod that slides: the integrator takes about |e|² / h² of
// energy from it, which does no harm beside the work W that friction takes. The third ends the chase at rest. M is its mass.
import {
  AXIAL_ERROR,
  FREE_FLIGHT_ERROR,
  FRICTION_SHARE,
  MAX_CONTACT_LOAD,
  MAX_GRIP_ROLL,
  MAX_NODE_ERROR,
  NEGLIGIBLE_SPEED,
  RELATIVE_ERROR,
  TRANSLATION_WEIGHT,
} from "../settings";
import { bodyError } from "./host.as";
import { both, halvesOf, lanes, sumOf, firstOf, firstOnly } from "./simd.as";
import { Member, Rod, World } from "./world.as";

/** The largest error of any rod or body in the step just solved, over its tolerance. */
export function localError(world: World): f64 {
  let error = max(world.hasBorder ? bodyError() : 0, contactLoad(world));
  error = max(error, gripRoll(world));
  sumFrictionWork(world);
  for (let index = 0; index < world.rodCount; index++) error = max(error, errorOf(world, world.rods[index]));
  return error;
}

/**
 * A contact's normal is frozen for the step, so the turning of its force N is explicit. Between two rods it acts like a
 * spring N / r on the node's mass m, which shakes a tight knot unless N h² / (m r) is bounded.
 */
function contactLoad(world: World): f64 {
  let rate: f64 = 0;
  for (let index = 0; index < world.contacts.count; index++) {
    const contact = world.contacts.list[index];
    if (contact.key.partner >= 0)
      rate = max(rate, contact.normalForce / (world.materials[contact.key.capsule].mass * contact.minRadius));
  }
  return (rate * world.integrator.step * world.integrator.step) / MAX_CONTACT_LOAD;
}

/** A contact takes a body's turn θ along its chord, so a grip that rolls a rod leaves it behind by the fraction θ² / 6. */
function gripRoll(world: World): f64 {
  let roll: f64 = 0;
  for (let index = 0; index < world.contacts.count; index++) {
    const contact = world.contacts.list[index];
    const key = contact.key;
    if (key.partner < 0 && contact.normalForce > 0 && world.bodies[world.shapes[~key.partner].poseIndex].moves)
      roll = max(roll, abs(world.context.displacement[key.capsule].spin));
  }
  return (roll * roll) / (MAX_GRIP_ROLL * MAX_GRIP_ROLL);
}

function errorOf(world: World, rod: Rod): f64 {
  const step = world.integrator.step;
  const ofChange = both((step * world.integrator.growth) / 2);
  const displacement = halvesOf(world.context.displacement);
  const velocity = halvesOf(world.state.velocity);
  const lastVelocity = halvesOf(world.state.lastVelocity);
  let error = both(0);
  let motion = both(0);
  let levelMomentum = both(0);
  let uprightMomentum: f64 = 0;
  let axial: f64 = 0;
  let mass: f64 = 0;
  let worst: f64 = 0;
  const friction = world.members[rod.id].frictionWork;
  for (let node = rod.first; node <= rod.last; node++) {
    const material = world.materials[node];
    const xy = 2 * node;
    const zSpin = xy + 1;
    const ofZSpin = lanes(material.mass, material.spinInertia);
    const level = displacement[xy] - step * velocity[xy] - ofChange * (velocity[xy] - lastVelocity[xy]);
    const upright = displacement[zSpin] - step * velocity[zSpin] - ofChange * (velocity[zSpin] - lastVelocity[zSpin]);
    const tangent = world.context.segments[min(node, rod.last - 1)].tangent;
    const along = sumOf(level * lanes(tangent.x, tangent.y)) + firstOf(upright) * tangent.z;
    axial += material.mass * along * along;
    error = error + material.mass * level * level + ofZSpin * upright * upright;
    motion =
      motion +
      material.mass * displacement[xy] * displacement[xy] +
      ofZSpin * displacement[zSpin] * displacement[zSpin];
    levelMomentum = levelMomentum + material.mass * displacement[xy];
    uprightMomentum += material.mass * firstOf(displacement[zSpin]);
    mass += material.mass;
    worst = max(worst, sumOf(level * level + firstOnly(upright * upright)));
  }
  const translation = (sumOf(levelMomentum * levelMomentum) + uprightMomentum * uprightMomentum) / mass;
  const counted = sumOf(motion) - (1 - TRANSLATION_WEIGHT * TRANSLATION_WEIGHT) * translation;
  const held = world.attachmentCount > 0;
  const relative = held || world.contacts.count > 0 ? RELATIVE_ERROR : FREE_FLIGHT_ERROR;
  const allowed =
    relative * relative * counted +
    (FRICTION_SHARE * friction + mass * NEGLIGIBLE_SPEED * NEGLIGIBLE_SPEED) * step * step;
  const quiver = held && rod.taut ? AXIAL_ERROR * world.minRadius : 0;
  const excused = axial * ((mass * quiver * quiver) / (mass * quiver * quiver + allowed));
  return max(sqrt(max(0, sumOf(error) - excused) / allowed), sqrt(worst) / (MAX_NODE_ERROR * world.minRadius));
}

/** Notes for each rod the work that friction took at its sliding contacts. A rod that was not yet moving gets none: its start must be resolved. */
function sumFrictionWork(world: World): void {
  for (let index = 0; index < world.rodCount; index++) world.members[world.rods[index].id].frictionWork = 0;
  for (let index = 0; index < world.contacts.count; index++) {
    const contact = world.contacts.list[index];
    if (contact.normalForce === 0 || contact.dual1 * contact.dual1 + contact.dual2 * contact.dual2 < 1 - 1e-9) continue;
    const slip = sqrt(contact.slip1 * contact.slip1 + contact.slip2 * contact.slip2);
    const velocity = halvesOf(world.state.velocity);
    const level = velocity[2 * contact.key.capsule];
    const upright = firstOf(velocity[2 * contact.key.capsule + 1]);
    const coasted = world.integrator.step * sqrt(sumOf(level * level) + upright * upright);
    const work = contact.mu * contact.normalForce * min(slip, coasted);
    memberAt(world, contact.key.capsule).frictionWork += work;
    if (contact.key.partner >= 0) memberAt(world, contact.key.partner).frictionWork += work;
  }
}

function memberAt(world: World, node: i32): Member {
  return world.members[world.rods[world.nodes[node].rod].id];
}
