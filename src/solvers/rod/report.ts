/** What the rods show to the outside: the readout, the vitals and the contacts. None of it changes the state. */
import { add, scale, subtract, vec3At, lerp } from "../../math/vec3.ts";
import { Diagnostic } from "../../health/vitals.ts";
import { Body, type ReadoutLayout } from "../../model/readout.ts";
import type { Contact } from "../engine.ts";
import { Memory } from "./contact/contact-set.ts";
import { copyAt, crossInto, dotAt } from "../../math/flat.ts";
import { Grip, Held } from "./hold.ts";
import { evaluateJoints, jointEnergy } from "./joints.ts";
import * as Layout from "./linear/layout.ts";
import { largestHardening, startElastic } from "./plasticity.ts";
import { Property } from "./properties.ts";
import { placeSegments } from "./segments.ts";
import { Scalar, Strain } from "./state.ts";
import { segmentOf } from "./structure.ts";
import type { RodWorld } from "./world.ts";

const { INVERSE_LENGTH, LENGTH, SEGMENT_SIZE, TANGENT } = Layout;
const { MASS, SIZE: PROPERTY_SIZE, SPIN_INERTIA, STRETCH, TIP_INERTIA } = Property;

/** A node is too fast when it covers its rod's length in one step, but never below the speed of sound (m/s). */
const LEAST_SPEED_LIMIT = 340;
/** Linear elasticity means nothing for a segment at twice or half its rest length. */
const [MOST_STRETCH, MOST_SQUEEZE] = [1, 0.5];

/** Fills the workspace for the state as it is, as if for a step that moves nothing. */
export function evaluateAtRest(world: RodWorld): void {
  const { model, state, work } = world;
  work.setStep(model, 0);
  work.move.fill(0);
  work.poses.set(state.poses);
  placeSegments(world);
  startElastic(world);
  evaluateJoints(world);
}

// prettier-ignore
export function measureRods(world: RodWorld, vitals: Float64Array): void {
  const { structure, properties, gravity, state, work, system, contacts, troubles } = world;
  const { rodStart, restLength, arc } = structure;
  const { values } = properties;
  const { position, velocity } = state;
  evaluateAtRest(world);
  const pull = Math.sqrt(dotAt(gravity, 0, gravity, 0));
  let stored = jointEnergy(world) + state.scalars[Scalar.CONTACT_ENERGY], kinetic = 0, height = 0, fall = 0;
  for (let rod = 0; rod + 1 < rodStart.length; rod++) {
    const last = rodStart[rod + 1] - 1;
    let fastest = 0, worst = 0, tipSpeed = 0;
    for (let node = rodStart[rod]; node <= last; node++) {
      const at = 4 * node, own = PROPERTY_SIZE * node, mass = values[own + MASS];
      const speed = dotAt(velocity, at, velocity, at);
      if (speed > fastest) fastest = speed;
      kinetic += (mass * speed + values[own + SPIN_INERTIA] * velocity[at + 3] * velocity[at + 3]) / 2;
      height -= mass * dotAt(gravity, 0, position, at);
      fall += mass * pull * arc[last];
      if (node === last) continue;
      const stretch = system.segments[SEGMENT_SIZE * node + LENGTH] - restLength[node];
      stored += (values[own + STRETCH] * stretch * stretch) / 2;
      worst = Math.max(worst, stretch / (restLength[node] * (stretch > 0 ? MOST_STRETCH : -MOST_SQUEEZE)));
    }
    for (let k = 4 * last; k < 4 * last + 3; k++) tipSpeed += (velocity[k] - velocity[k - 4]) * (velocity[k] - velocity[k - 4]);
    kinetic += (values[PROPERTY_SIZE * last + TIP_INERTIA] * tipSpeed) / (2 * restLength[last - 1] * restLength[last - 1]);
    const limit = Math.max(LEAST_SPEED_LIMIT, arc[last] / work.step);
    vitals[Diagnostic.SPEED_RATIO] = Math.max(vitals[Diagnostic.SPEED_RATIO], Math.sqrt(fastest) / limit);
    vitals[Diagnostic.JOINT_RATIO] = Math.max(vitals[Diagnostic.JOINT_RATIO], worst);
  }
  vitals[Diagnostic.ENERGY] += kinetic + stored + height;
  vitals[Diagnostic.WORK] += state.scalars[Scalar.WORK];
  vitals[Diagnostic.ENERGY_SCALE] += kinetic + stored + fall;
  for (let index = 0; index < contacts.remembered; index++) {
    vitals[Diagnostic.PENETRATION] = Math.max(vitals[Diagnostic.PENETRATION], contacts.memory[Memory.SIZE * index + Memory.DEPTH]);
  }
  vitals[Diagnostic.PEAK_PENETRATION] = Math.max(vitals[Diagnostic.PEAK_PENETRATION], vitals[Diagnostic.PENETRATION], troubles.peakDepth);
  vitals[Diagnostic.PENETRATION_RATIO] = Math.max(vitals[Diagnostic.PENETRATION_RATIO], troubles.peakDepthShare);
  vitals[Diagnostic.NONFINITE_Q] += troubles.nonFinite + (Number.isFinite(stored + height) ? 0 : 1);
  vitals[Diagnostic.NONFINITE_QD] += Number.isFinite(kinetic) ? 0 : 1;
  vitals[Diagnostic.TUNNEL] += troubles.tunnels;
  vitals[Diagnostic.UNCONVERGED] += troubles.unconverged;
  vitals[Diagnostic.CONTACT_OVERFLOW] += troubles.overflows;
  troubles.clear();
}

export function readRods(world: RodWorld, layout: ReadoutLayout, readout: Float64Array): void {
  const { structure, rodIndex, state, work, system } = world;
  const { position, velocity } = state;
  evaluateAtRest(world);
  for (let index = 0, yieldingJoint = 0; index < rodIndex.length; index++) {
    const rod = rodIndex[index];
    if (rod < 0) continue;
    const places = layout.rods[index];
    const first = structure.rodStart[rod];
    const count = structure.rods[rod].segments;
    for (let i = 0; i <= count; i++) copyAt(readout, places.points + 3 * i, position, 4 * (first + i), 3);
    for (let i = 0; i < count; i++) {
      const at = 4 * (first + i);
      const body = places.segments + Body.SIZE * i;
      const record = SEGMENT_SIZE * (first + i);
      for (let k = 0; k < 3; k++) {
        readout[body + Body.POS + k] = (position[at + k] + position[at + 4 + k]) / 2;
        readout[body + Body.VEL + k] = (velocity[at + k] + velocity[at + 4 + k]) / 2;
        readout[body + Body.ANGVEL + k] =
          (velocity[at + 4 + k] - velocity[at + k]) * system.segments[record + INVERSE_LENGTH];
      }
      crossInto(readout, body + Body.ANGVEL, system.segments, record + TANGENT, readout, body + Body.ANGVEL);
      for (let k = 0; k < 3; k++)
        readout[body + Body.ANGVEL + k] += velocity[at + 3] * system.segments[record + TANGENT + k];
      copyAt(readout, body + Body.QUAT, state.frames, at, 4);
      readout[places.tension + i] = state.strains[at + Strain.TENSION];
    }
    const { builtTwist, plastic } = structure.rods[rod];
    for (let joint = 0; joint < builtTwist.length; joint++) {
      readout[places.twist + joint] = work.twist[first + joint + 1];
      if (!plastic) continue;
      const yieldStrain = Math.min(plastic.yieldStrain[joint], plastic.yieldStrain[(joint + 1) % count]);
      const hardening = largestHardening(world, yieldingJoint++);
      readout[places.plasticStrain + joint] = hardening > 0 ? hardening * yieldStrain : 0;
    }
  }
  for (let index = 0; index < world.holds.length; index++) readHold(world, index, layout, readout);
}

/** A welded segment does not stretch, so its tension is taken from what the weld carries on its free side. */
function readHold(world: RodWorld, index: number, layout: ReadoutLayout, readout: Float64Array): void {
  const { structure, rodIndex, state, system } = world;
  const { attachment, base, rod } = world.holds[index];
  const points = state.holds[base + Grip.ACTIVE] === 0 ? 0 : state.holds[base + Grip.POINTS];
  const first = state.holds[base + Grip.FIRST];
  const forces = base + Grip.SIZE + Held.FORCE;
  for (let k = 0; attachment >= 0 && k < 3; k++) {
    let sum = 0;
    for (let point = 0; point < points; point++) sum += state.holds[forces + Held.SIZE * point + k];
    readout[layout.attachments + 3 * attachment + k] = sum;
  }
  const tensions = layout.rods[rodIndex.indexOf(rod)].tension + first - structure.rodStart[rod];
  const endsRod = first + points === structure.rodStart[rod + 1];
  const laterShare = first === structure.rodStart[rod] ? 1 : endsRod ? 0 : 0.5;
  for (let segment = 0; segment + 1 < points; segment++) {
    for (let point = 0; point < points; point++) {
      const along = dotAt(
        state.holds,
        forces + Held.SIZE * point,
        system.segments,
        SEGMENT_SIZE * (first + segment) + TANGENT,
      );
      readout[tensions + segment] += along * (point > segment ? -laterShare : 1 - laterShare);
    }
  }
}

export function listContacts({ structure, state, contacts }: RodWorld): Contact[] {
  const { rods, rodOf, rodStart, endNode, radius } = structure;
  const nameOf = (capsule: number): string =>
    `${rods[rodOf[capsule]].name}/${segmentOf(structure, capsule) - rodStart[rodOf[capsule]]}`;
  return Array.from({ length: contacts.remembered }, (_, index) => {
    const memory = contacts.memory.subarray(Memory.SIZE * index);
    const [capsule, partner, depth] = [memory[Memory.CAPSULE], memory[Memory.PARTNER], memory[Memory.DEPTH]];
    const normal = vec3At(memory, Memory.NORMAL);
    const [head, tail] = [capsule, endNode[capsule]].map((node) => vec3At(state.position, 4 * node));
    const arm = (radius[capsule] || radius[capsule - 1]) - depth / 2;
    return {
      a: partner < 0 ? contacts.colliders[~partner].placement.name : nameOf(partner),
      b: nameOf(capsule),
      pos: add(lerp(head, tail, memory[Memory.ALONG]), scale(normal, -arm)),
      normal,
      force: subtract(scale(normal, memory[Memory.LOAD]), vec3At(memory, Memory.FRICTION)),
      depth,
      stuck: memory[Memory.STUCK] !== 0,
    };
  });
}
