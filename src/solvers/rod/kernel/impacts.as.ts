// Keeps the integrator from undoing an impact. The contact's damper (contact.as.ts) makes an impact inelastic when the
// step resolves it. One that is over within a step is a jump in velocity, and BDF2 must not extrapolate across that: a
// rope that has just been stopped would be thrown back by its own history. So the history starts afresh, in one of
// three ways.
//
// - A contact that has just closed loses the normal part of its nodes' history, by equal and opposite impulses.
// - A stiff rod strikes with all of its nodes. For the two steps of a head-on impact it forgets its history altogether,
//   and goes on at the last step's mean velocity.
// - A pinched segment cannot rebound, but the body that struck it can. That body's integrator restarts.
import { HEAD_ON, MAX_KINK_ENERGY, MIN_IMPACT_SPEED, OPPOSED_COSINE } from "../settings";
import { addBodyImpulse, inverseMassOf, PointLoad, restartBody } from "./host.as";
import { momentumChange } from "./integrator.as";
import { List, NodeVector } from "./math.as";
import { halvesOf } from "./simd.as";
import { Contact, Rod, World } from "./world.as";

export function absorbImpacts(world: World): void {
  for (let index = 0; index < world.contacts.count; index++) {
    const contact = world.contacts.list[index];
    if (contact.normalForce === 0) continue;
    const closing = -contact.gap - contact.lastDepth > MIN_IMPACT_SPEED * world.integrator.step;
    if (!contact.fresh && !closing) continue;
    if (isPinched(world, contact)) restartPartner(world, contact);
    else if (contact.fresh) absorb(world, contact);
  }
  for (let index = 0; index < world.rodCount; index++) {
    const pace = world.state.paces[index];
    if (pace.restarts === 0) continue;
    pace.restarts--;
    forgetHistory(world, world.rods[index]);
  }
}

function forgetHistory(world: World, rod: Rod): void {
  const displacement = halvesOf(world.context.displacement);
  const velocity = halvesOf(world.state.velocity);
  const lastVelocity = halvesOf(world.state.lastVelocity);
  const last = halvesOf(world.state.lastDisplacement);
  for (let i = 2 * rod.first; i < 2 * rod.last + 2; i++) {
    last[i] = displacement[i];
    velocity[i] = lastVelocity[i] = displacement[i] / world.integrator.step;
  }
}

/** Whether a contact's closing took more from its node's motion than sliding along a curve would. */
function isHeadOn(world: World, contact: Contact): bool {
  const before = world.state.lastVelocity[contact.key.capsule].xyz;
  const approach = contact.driven.x / world.integrator.step - contact.normal.dot(before);
  return approach > MIN_IMPACT_SPEED && approach * approach > HEAD_ON * before.squaredNorm();
}

/** Between two things that close on it a segment cannot rebound, and taking on the speed of either would kick it. */
function isPinched(world: World, contact: Contact): bool {
  const contacts = world.contacts;
  for (let index = contacts.heads[contact.key.capsule]; index >= 0; index = contacts.list[index].next) {
    const other = contacts.list[index];
    if (contact.normal.dot(other.normal) < OPPOSED_COSINE && other.normalForce > 0) return true;
  }
  return false;
}

function restartPartner(world: World, contact: Contact): void {
  if (contact.key.partner >= 0) return;
  const poseIndex = world.shapes[~contact.key.partner].poseIndex;
  if (world.bodies[poseIndex].isDynamic) restartBody(poseIndex);
}

/** A contact has two nodes on its capsule, and two more on a partner that is a capsule. */
function nodeCountOf(contact: Contact): i32 {
  return contact.key.partner < 0 ? 2 : 4;
}

function nodeOf(world: World, contact: Contact, i: i32): i32 {
  const capsule = i < 2 ? contact.key.capsule : contact.key.partner;
  return i & 1 ? world.nodes[capsule].endNode : capsule;
}

function weightOf(contact: Contact, i: i32): f64 {
  const along = i < 2 ? contact.along : contact.alongPartner;
  return (i < 2 ? 1.0 : -1.0) * (i & 1 ? along : 1 - along);
}

/** `start` plus the contact's normal part of a motion of the nodes. */
function alongNormal(world: World, contact: Contact, motion: List<NodeVector>, start: f64): f64 {
  for (let i = 0; i < nodeCountOf(contact); i++) {
    start += weightOf(contact, i) * contact.normal.dot(motion[nodeOf(world, contact, i)].xyz);
  }
  return start;
}

/** Gives the nodes the impulse that makes the normal part of `motion` equal `wanted`, and returns it. */
function matchNormal(world: World, contact: Contact, motion: List<NodeVector>, wanted: f64, inverseMass: f64): f64 {
  const impulse = -alongNormal(world, contact, motion, -wanted) / inverseMass;
  for (let i = 0; i < nodeCountOf(contact); i++) {
    const node = nodeOf(world, contact, i);
    motion[node].xyz += contact.normal * (impulse * (weightOf(contact, i) / world.materials[node].mass));
  }
  return impulse;
}

/**
 * Dampers take their rates from the last displacement, so strong ones copy an edit of it into the rod as a kink. Whether
 * that would store far more energy at this capsule than the edit takes away.
 */
function wouldKink(world: World, capsule: i32): bool {
  if (capsule < 0) return false;
  const joint = max(world.nodes[capsule].endNode - 1, world.rods[world.nodes[capsule].rod].first + 1);
  const material = world.materials[joint];
  const step = world.integrator.step;
  const turn = (step * material.bendDamping) / (material.bendDamping + material.bendX * step);
  const length = world.nodes[joint].restLength;
  return material.bendX * turn * turn > MAX_KINK_ENERGY * material.mass * length * length;
}

function absorb(world: World, contact: Contact): void {
  const state = world.state;
  const onShape = contact.key.partner < 0;
  const poseIndex = onShape ? world.shapes[~contact.key.partner].poseIndex : -1;
  const isDynamic = onShape && world.bodies[poseIndex].isDynamic;
  const rod = world.nodes[contact.key.capsule].rod;
  if (onShape && !isDynamic && world.rods[rod].stiff && isHeadOn(world, contact)) state.paces[rod].restarts = 2;

  let inverseMass = isDynamic ? inverseMassOf(poseIndex) : 0;
  for (let i = 0; i < nodeCountOf(contact); i++) {
    inverseMass += weightOf(contact, i) * (weightOf(contact, i) / world.materials[nodeOf(world, contact, i)].mass);
  }
  const opened = contact.gap - contact.initialOverlap + contact.startDepth;
  const bodyMoved = isDynamic ? alongNormal(world, contact, world.context.displacement, 0) - opened : contact.driven.x;
  const bodySpeed = bodyMoved / world.integrator.step;
  const impulse = matchNormal(world, contact, state.velocity, bodySpeed, inverseMass);
  const lastImpulse = matchNormal(world, contact, state.lastVelocity, bodySpeed, inverseMass);
  if (!wouldKink(world, contact.key.capsule) && !wouldKink(world, contact.key.partner))
    matchNormal(world, contact, state.lastDisplacement, bodyMoved, inverseMass);
  if (!isDynamic) state.work += impulse * bodySpeed;
  else {
    const position = world.context.position;
    const point = position[nodeOf(world, contact, 0)].xyz.lerp(position[nodeOf(world, contact, 1)].xyz, contact.along);
    addBodyImpulse(
      poseIndex,
      PointLoad.of(point, contact.normal * momentumChange(world.integrator, impulse, lastImpulse)),
    );
  }
}
