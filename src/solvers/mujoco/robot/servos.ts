/**
 * Decides which joints get servos, and their PD gains. Each joint is taken as one mass on a spring, with its inertia I
 * and its load at the start pose (see docs/robots.md, "Servos"):
 *
 *   kp = max(I BANDWIDTH², load / DROOP, effort / FULL_EFFORT)      kv = max(2 √(kp I), RESPONSE_TIME kp)
 */
import type { Mimic } from "../../../model/robot/robot.ts";
import type { ServoOptions } from "../../../model/spec/options.ts";
import { JointType } from "../wasm/enums.ts";
import type { Instance } from "../wasm/instance.ts";
import { actuatorsOn, isServo, jointsDrivenBy, mimicsOf } from "./mechanism.ts";
import type { ServoSource } from "./source.ts";

/** A default servo is at least this quick, in rad/s, with the inertia that its joint has at the start. */
const BANDWIDTH = 100;
/** Gravity or dry friction moves it by no more than this, in radians or metres. */
const DROOP = { hinge: 1e-3, slide: 1e-4 };
/** It reaches its largest effort within this error, so that a light finger still grips. */
const FULL_EFFORT = { hinge: 1, slide: 0.02 };
/** It closes an error in about this many seconds. Any quicker, and a motor at its limit overshoots a large step. */
const RESPONSE_TIME = 0.04;

/** A joint of the description with its id in the compiled robot. */
export interface ServoRequest {
  id: number;
  name: string;
  /** What `servos` says of it by name, and of every joint. */
  own: ServoOptions | undefined;
  all: ServoOptions | undefined;
  governed: boolean;
}

/** A joint's inertia, and the gravity and dry friction on it, with those of the joints that mimic it. */
function burdenOf(instance: Instance, mimics: Mimic[], id: number): { inertia: number; load: number } {
  const { arrays: a, m } = instance;
  const dof = a.jnt_dofadr[id];
  // The diagonal is the last entry of its row of the mass matrix.
  let inertia = a.M[m.M_rowadr[dof] + m.M_rownnz[dof] - 1];
  let load = Math.abs(a.qfrc_bias[dof]) + a.dof_frictionloss[dof];
  for (const { follower, coefficients } of mimics.filter(({ leader }) => leader === id)) {
    const carried = burdenOf(instance, mimics, follower);
    inertia += coefficients[1] ** 2 * carried.inertia;
    load += Math.abs(coefficients[1]) * carried.load;
  }
  return { inertia, load };
}

/** The instance's data must be at the start pose, after `mj_forward`. */
function defaultGains(instance: Instance, id: number, asked: ServoOptions): { kp: number; kv: number } {
  const a = instance.arrays;
  const kind = a.jnt_type[id] === JointType.SLIDE ? "slide" : "hinge";
  const { inertia, load } = burdenOf(instance, mimicsOf(instance), id);
  const effort = Math.max(asked.max_effort ?? 0, a.jnt_actfrclimited[id] ? a.jnt_actfrcrange[2 * id + 1] : 0);
  const kp = asked.kp ?? Math.max(inertia * BANDWIDTH ** 2, load / DROOP[kind], effort / FULL_EFFORT[kind]);
  const critical = 2 * Math.sqrt(kp * inertia);
  return { kp, kv: asked.kv ?? (asked.kp === undefined ? Math.max(critical, RESPONSE_TIME * kp) : critical) };
}

/** Whether a servo is too weak to hold its joint against gravity at the start pose. */
export function overloaded({ arrays: a }: Instance, id: number, { maxEffort }: ServoSource): boolean {
  const effort = maxEffort ?? (a.jnt_actfrclimited[id] ? a.jnt_actfrcrange[2 * id + 1] : Infinity);
  return Math.abs(a.qfrc_bias[a.jnt_dofadr[id]]) > effort;
}

/**
 * A joint with a position or velocity actuator keeps it, with any gains asked for. One without an actuator gets a
 * servo unless something else governs it, or `adding` is false. `actuators` holds the file's names, and gains those of
 * the added servos.
 */
export function planServos(
  instance: Instance,
  joints: ServoRequest[],
  actuators: string[],
  adding: boolean,
): ServoSource[] {
  const driven = actuators.map((_, actuator) => jointsDrivenBy(instance, actuator));
  return joints.flatMap(({ id, name, own, all, governed }, joint): ServoSource[] => {
    const asked = { ...all, ...own };
    const present = actuatorsOn(instance, id);
    const servo =
      present.find((actuator) => isServo(instance, actuator, "position")) ??
      present.find((actuator) => isServo(instance, actuator, "velocity"));
    const rivals = driven.flatMap((moved, actuator) => (actuator !== servo && moved.includes(id) ? actuator : []));
    const shared = { joint, rivals, maxEffort: asked.max_effort };
    if (servo !== undefined) return [{ ...shared, actuator: servo, added: false, kp: asked.kp, kv: asked.kv }];
    const wanted = own !== undefined || (present.length > 0 ? all !== undefined : !governed);
    if (!adding || !wanted) return [];
    const { kp, kv } = defaultGains(instance, id, asked);
    if (kp + kv === 0) return [];
    let actuatorName = name;
    while (actuators.includes(actuatorName)) actuatorName += "_servo";
    return [{ ...shared, actuator: actuators.push(actuatorName) - 1, added: true, kp, kv }];
  });
}
