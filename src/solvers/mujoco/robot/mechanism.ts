/** What a compiled robot says about how its joints are driven and tied together. Joints are MuJoCo's ids here. */
import type { Mimic } from "../../../model/robot/robot.ts";
import { Raw, RawInt } from "../wasm/contact.ts";
import {
  ACTUATOR_PARAMS,
  BIAS_AFFINE,
  BIAS_NONE,
  Dynamics,
  EQUALITY_PARAMS,
  EqualityType,
  GAIN_FIXED,
  ObjectType,
  Transmission,
  Wrap,
} from "../wasm/enums.ts";
import type { Instance } from "../wasm/instance.ts";

const POLYNOMIAL_TERMS = 5;

/** The joints that follow others, leaders first. Those that follow each other in a circle are left out. */
export function mimicsOf({ arrays: a, m }: Instance): Mimic[] {
  let waiting = Array.from(a.eq_type.keys())
    .filter((id) => a.eq_type[id] === EqualityType.JOINT && a.eq_obj2id[id] >= 0 && m.eq_active0[id])
    .map((id) => ({
      follower: a.eq_obj1id[id],
      leader: a.eq_obj2id[id],
      coefficients: Array.from(a.eq_data.subarray(EQUALITY_PARAMS * id, EQUALITY_PARAMS * id + POLYNOMIAL_TERMS)),
    }));
  const ordered: Mimic[] = [];
  for (;;) {
    const ready = waiting.filter(({ leader }) => !waiting.some(({ follower }) => follower === leader));
    if (ready.length === 0) return ordered;
    ordered.push(...ready);
    waiting = waiting.filter((mimic) => !ready.includes(mimic));
  }
}

/** The actuators that act directly on a joint. */
export function actuatorsOn({ arrays: a }: Instance, joint: number): number[] {
  const direct = (id: number): boolean => a.actuator_trntype[id] <= Transmission.JOINT_IN_PARENT;
  return Array.from(a.actuator_trntype.keys()).filter((id) => direct(id) && a.actuator_trnid[2 * id] === joint);
}

/** Whether an actuator pulls its position, or its velocity, towards its control. */
export function isServo({ arrays: a }: Instance, id: number, of: "position" | "velocity"): boolean {
  const immediate = a.actuator_dyntype[id] !== Dynamics.INTEGRATOR && a.actuator_dyntype[id] <= Dynamics.EXACT_FILTER;
  const affine = a.actuator_gaintype[id] === GAIN_FIXED && a.actuator_biastype[id] === BIAS_AFFINE;
  return immediate && affine && a.actuator_biasprm[ACTUATOR_PARAMS * id + (of === "position" ? 1 : 2)] < 0;
}

/** The control, or the activation, at which an actuator with a spring holds the present pose. Others have none. */
export function holdingControl({ arrays: a }: Instance, id: number): number | undefined {
  const [gain, bias] = [a.actuator_gainprm[ACTUATOR_PARAMS * id], ACTUATOR_PARAMS * id];
  const affine = a.actuator_gaintype[id] === GAIN_FIXED && a.actuator_biastype[id] === BIAS_AFFINE;
  if (!affine || gain === 0 || a.actuator_biasprm[bias + 1] === 0) return undefined;
  return -(a.actuator_biasprm[bias] + a.actuator_biasprm[bias + 1] * a.actuator_length[a.actuator_outadr[id]]) / gain;
}

/** Whether an actuator's force is its control times a constant. */
export function isMotor({ arrays: a }: Instance, id: number): boolean {
  const fixed = a.actuator_gaintype[id] === GAIN_FIXED && a.actuator_biastype[id] === BIAS_NONE;
  return fixed && a.actuator_dyntype[id] === Dynamics.NONE && a.actuator_history[2 * id] === 0;
}

/** The joints that move two bodies relative to each other. A parent's id is always below its children's. */
function jointsBetween({ arrays: a }: Instance, first: number, second: number): number[] {
  const joints: number[] = [];
  for (let ends = [first, second]; ends[0] !== ends[1];) {
    const outer = Math.max(...ends);
    for (let k = 0; k < a.body_jntnum[outer]; k++) joints.push(a.body_jntadr[outer] + k);
    ends = [Math.min(...ends), a.body_parentid[outer]];
  }
  return joints;
}

function jointsOfTendon(instance: Instance, tendon: number): number[] {
  const { arrays: a, m } = instance;
  const wraps = Array.from({ length: a.tendon_num[tendon] }, (_, k) => a.tendon_adr[tendon] + k);
  const objects = (type: number): number[] =>
    wraps.filter((id) => a.wrap_type[id] === type).map((id) => a.wrap_objid[id]);
  const bodies: number[] = objects(Wrap.SITE).map((site) => m.site_bodyid[site]);
  return [...objects(Wrap.JOINT), ...bodies.flatMap((body) => jointsBetween(instance, bodies[0], body))];
}

/** The joints that an actuator pushes on: its own, or those that its tendon or its sites span. */
export function jointsDrivenBy(instance: Instance, actuator: number): number[] {
  const { actuator_trntype, actuator_trnid, site_bodyid } = instance.arrays;
  const [type, first, second] = [
    actuator_trntype[actuator],
    actuator_trnid[2 * actuator],
    actuator_trnid[2 * actuator + 1],
  ];
  if (type <= Transmission.JOINT_IN_PARENT) return [first];
  if (type === Transmission.TENDON) return jointsOfTendon(instance, first);
  const betweenSites = type === Transmission.SITE || second >= 0;
  return betweenSites ? jointsBetween(instance, site_bodyid[first], second < 0 ? 0 : site_bodyid[second]) : [];
}

/** The joints of the bodies that are nothing but a flex's vertices or nodes. */
function flexJoints({ arrays: a, m }: Instance): number[] {
  const points = new Set<number>([...m.flex_vertbodyid, ...m.flex_nodebodyid]);
  for (const body of a.geom_bodyid) points.delete(body);
  return Array.from(a.jnt_bodyid.keys()).filter((joint) => points.has(a.jnt_bodyid[joint]));
}

/** The joints that a servo of their own would fight: those on a spring or a flex, and the tied ones. */
export function governedJoints(instance: Instance): Set<number> {
  const { jnt_stiffness } = instance.arrays;
  const sprung = Array.from(jnt_stiffness.keys()).filter((joint) => jnt_stiffness[joint] > 0);
  return new Set([...sprung, ...flexJoints(instance), ...tiedJoints(instance)]);
}

/** The joints on a tendon or a closed loop, those that an actuator moves from afar, and those that an equality holds or ties to another. */
export function tiedJoints(instance: Instance): Set<number> {
  const { arrays: a, m } = instance;
  const pulled = Array.from(a.tendon_num.keys()).flatMap((tendon) => jointsOfTendon(instance, tendon));
  const looped = Array.from(a.eq_type.keys()).flatMap((id) => {
    const bodyOf = (object: number): number => (a.eq_objtype[id] === ObjectType.SITE ? m.site_bodyid[object] : object);
    return a.eq_type[id] <= EqualityType.WELD
      ? jointsBetween(instance, bodyOf(a.eq_obj1id[id]), bodyOf(a.eq_obj2id[id]))
      : [];
  });
  const indirect = Array.from(a.actuator_trntype.keys()).filter(
    (id) => a.actuator_trntype[id] > Transmission.JOINT_IN_PARENT,
  );
  const actuated = indirect.flatMap((id) => jointsDrivenBy(instance, id));
  const locked = a.eq_obj1id.filter(
    (_, id) => a.eq_type[id] === EqualityType.JOINT && a.eq_obj2id[id] < 0 && m.eq_active0[id],
  );
  const governed = new Set([...pulled, ...looped, ...actuated, ...locked]);
  const driven = new Set(Array.from(a.jnt_type.keys()).filter((joint) => actuatorsOn(instance, joint).length > 0));
  for (const { follower, leader } of mimicsOf(instance).reverse()) {
    governed.add(follower);
    if (driven.has(follower)) for (const joints of [governed, driven]) joints.add(leader);
  }
  return governed;
}

/** The pairs of bodies that overlap in the data's present contacts. */
export function overlappingBodies({ arrays: a, d }: Instance): [number, number][] {
  const bodyOf = (contact: number, side: number): number =>
    a.geom_bodyid[a.contactInts[RawInt.SIZE * contact + RawInt.GEOM + side]];
  return Array.from({ length: d.ncon }, (_, contact) => contact)
    .filter((contact) => a.contacts[Raw.SIZE * contact + Raw.DIST] < 0)
    .map((contact) => [bodyOf(contact, 0), bodyOf(contact, 1)]);
}

/** A link and its parent never collide, but MuJoCo makes an exception of a parent that is fixed to the world. */
export function bodiesBesideBase({ arrays: a, nbody }: Instance): [number, number][] {
  const bodies = Array.from({ length: nbody - 1 }, (_, i) => i + 1);
  const base = bodies.filter((body) => a.body_weldid[body] === 0);
  const hinged = bodies.filter((body) => {
    const parent = a.body_parentid[a.body_weldid[body]];
    return a.body_weldid[body] > 0 && parent > 0 && a.body_weldid[parent] === 0;
  });
  return base.flatMap((first) => hinged.map((second): [number, number] => [first, second]));
}
