/**
 * Turns joint targets into controls. A servo is a PD controller, made of a MuJoCo actuator with a fixed gain and an
 * affine bias (see docs/robots.md, "Servos"). At its joint it exerts
 *
 *   force = gain ctrl + offset - kp q - kv v
 *
 * with q and v taken at the step's end. The control is chosen to make that force zero on the reference (q*, v*), so
 *
 *   force = kp (q* - q) + kv (v* - v)
 */
import { Target, TargetMode } from "../../engine.ts";
import { sourceOf } from "../robot/source.ts";
import type { System } from "../system.ts";
import { ACTUATOR_PARAMS, BIAS_AFFINE, Dynamics, GAIN_FIXED } from "../wasm/enums.ts";

/** A velocity servo closes a position error in about this many seconds. */
const VELOCITY_SERVO_TIME = 0.1;

/** Offsets into what is kept of each servo: its reference position, and its last force less inertia x acceleration. */
const Kept = { REFERENCE: 0, LOAD: 1, SIZE: 2 } as const;

export interface Servo {
  /** The model's joint, and the ids and addresses that go with it in MuJoCo. */
  joint: number;
  jointId: number;
  actuator: number;
  qpos: number;
  dof: number;
  ctrl: number;
  /** Where its {@link Kept} numbers start in the state. */
  kept: number;
  gain: number;
  offset: number;
  kp: number;
  kv: number;
  /** Whether the joint and the actuator have limits, and the range of forces that these leave. */
  jointLimited: number;
  actuatorLimited: number;
  lowest: number;
  highest: number;
}

export function readServo({ ids, arrays: a }: System, joint: number, actuator: number, kept: number): Servo {
  const [jointId, params] = [ids.joint[joint], ACTUATOR_PARAMS * actuator];
  const gear = a.actuator_gear[6 * a.actuator_outadr[actuator]];
  const [jointLimited, actuatorLimited] = [a.jnt_actfrclimited[jointId], a.actuator_forcelimited[actuator]];
  const ranges = [
    jointLimited ? a.jnt_actfrcrange.subarray(2 * jointId, 2 * jointId + 2) : [-Infinity, Infinity],
    actuatorLimited ? [0, 1].map((end) => gear * a.actuator_forcerange[2 * actuator + end]) : [-Infinity, Infinity],
  ];
  return {
    joint,
    jointId,
    actuator,
    qpos: ids.jointQpos[joint],
    dof: ids.jointDof[joint],
    ctrl: a.actuator_ctrladr[actuator],
    kept,
    gain: a.actuator_gainprm[params] * gear,
    offset: a.actuator_biasprm[params] * gear,
    kp: -a.actuator_biasprm[params + 1] * gear ** 2,
    kv: -a.actuator_biasprm[params + 2] * gear ** 2,
    jointLimited,
    actuatorLimited,
    lowest: Math.max(...ranges.map((range) => Math.min(...range))),
    highest: Math.min(...ranges.map((range) => Math.max(...range))),
  };
}

export class Servos {
  /** What was last given to each of MuJoCo's controls, then what is kept of each servo. It is saved. */
  readonly state: Float64Array;
  readonly #system: System;
  readonly #servos: Servo[];
  /** For each servo in this step: its joint's velocity at the start, and whether it is at a limit. */
  readonly #velocityBefore: Float64Array;
  readonly #saturated: Uint8Array;

  constructor(system: System) {
    const { model, ids, arrays } = system;
    this.#system = system;
    this.#servos = model.robots
      .flatMap((robot) => sourceOf(robot).servos.map((servo) => ({ robot, ...servo })))
      .map(({ robot, joint, actuator }, i) => {
        const kept = arrays.ctrl.length + Kept.SIZE * i;
        return readServo(system, robot.firstJoint + joint, ids.actuator[robot.firstActuator + actuator], kept);
      });
    this.state = new Float64Array(arrays.ctrl.length + Kept.SIZE * this.#servos.length);
    this.#velocityBefore = new Float64Array(this.#servos.length);
    this.#saturated = new Uint8Array(this.#servos.length);
  }

  /** Makes every actuator with a spring hold the present pose. `actuator_length` must be up to date. */
  holdAll(): void {
    const a = this.#system.arrays;
    this.state.fill(0).set(a.ctrl);
    a.actuator_dyntype.forEach((dynamics, id) => {
      const [gain, bias] = [a.actuator_gainprm[ACTUATOR_PARAMS * id], ACTUATOR_PARAMS * id];
      const affine = a.actuator_gaintype[id] === GAIN_FIXED && a.actuator_biastype[id] === BIAS_AFFINE;
      if (!affine || gain === 0 || a.actuator_biasprm[bias + 1] === 0) return;
      const length = a.actuator_length[a.actuator_outadr[id]];
      const holding = -(a.actuator_biasprm[bias] + a.actuator_biasprm[bias + 1] * length) / gain;
      if (dynamics !== Dynamics.NONE) a.act[a.actuator_actadr[id]] = holding;
      if (dynamics !== Dynamics.INTEGRATOR) this.state[a.actuator_ctrladr[id]] = holding;
    });
    for (const { qpos, kept } of this.#servos) this.state[kept + Kept.REFERENCE] = a.qpos[qpos];
    a.ctrl.set(this.state.subarray(0, a.ctrl.length));
  }

  /** Makes the servo of one of the model's joints, if it has one, hold the joint where it is. */
  hold(joint: number): void {
    const servo = this.#servos.find((candidate) => candidate.joint === joint);
    if (!servo) return;
    const { qpos, ctrl, kept, gain, offset, kp } = servo;
    const q = this.#system.arrays.qpos[qpos];
    this.state[kept + Kept.REFERENCE] = q;
    if (gain !== 0) this.state[ctrl] = (kp * q - offset) / gain;
  }

  setControl(actuator: number, value: number): void {
    const { ids, arrays } = this.#system;
    this.state[arrays.actuator_ctrladr[ids.actuator[actuator]]] = value;
  }

  /** Writes the controls for the step. The inputs must have been sampled at its end. */
  drive(): void {
    const { inputs, timeStep, arrays } = this.#system;
    const { state } = this;
    for (const { joint, qpos, ctrl, kept, gain, offset, kp, kv, lowest, highest } of this.#servos) {
      const target = Target.SIZE * joint;
      const mode = inputs.targets[target + Target.MODE];
      const q = arrays.qpos[qpos];
      let velocity = inputs.targets[target + Target.VELOCITY];
      let position = q;
      if (mode === TargetMode.POSITION) {
        position = inputs.targets[target + Target.POSITION];
        if (kp === 0) velocity += (position - q) / VELOCITY_SERVO_TIME;
      } else if (mode === TargetMode.VELOCITY && kp > 0) {
        // Anti-windup: the reference integrates the velocity, but stays within the error that saturates the servo.
        position =
          Math.max(q + lowest / kp, Math.min(q + highest / kp, state[kept + Kept.REFERENCE])) + timeStep * velocity;
      }
      state[kept + Kept.REFERENCE] = position;
      if (mode !== TargetMode.NONE && gain !== 0) state[ctrl] = (kp * position + kv * velocity - offset) / gain;
    }
    for (let i = 0; i < arrays.ctrl.length; i++) arrays.ctrl[i] = state[i];
  }

  /**
   * Decides which servos are at their limits. Call it between the halves of the step.
   *
   * MuJoCo would judge by the force f at the step's start, which is far too large for a stiff servo on a light or fast
   * joint, and makes it chatter. This judges by the force at the step's end, for a joint of inertia I under the last
   * step's load, and lifts the limits for the step where that is in range:
   *
   *   force = (f - kp h v + r load) / (1 + r)      r = (kv + kp h) h / I
   */
  limit(): void {
    const { timeStep: h, arrays: a } = this.#system;
    for (let i = 0; i < this.#servos.length; i++) {
      const servo = this.#servos[i];
      const { jointId, dof, ctrl, gain, kp, kv, lowest, highest } = servo;
      const v = (this.#velocityBefore[i] = a.qvel[dof]);
      const weight = a.jnt_actgravcomp[jointId] ? a.qfrc_gravcomp[dof] : 0;
      const atStart = gain * a.ctrl[ctrl] + servo.offset - kp * a.qpos[servo.qpos] - kv * v + weight;
      const ratio = ((kv + kp * h) * h) / a.dof_M0[dof];
      const atEnd = (atStart - kp * h * v + ratio * this.state[servo.kept + Kept.LOAD]) / (1 + ratio);
      const saturated = (this.#saturated[i] = Number(gain !== 0 && (atEnd < lowest || atEnd > highest)));
      a.jnt_actfrclimited[jointId] = servo.jointLimited & saturated;
      a.actuator_forcelimited[servo.actuator] = servo.actuatorLimited & saturated;
      // MuJoCo clamps by the force at the step's start, so shift the control until that force is past the limit too.
      if (saturated && (atEnd > highest ? atStart < atEnd : atStart > atEnd)) a.ctrl[ctrl] += (atEnd - atStart) / gain;
    }
  }

  /** Notes each servo's load, and adds to `work[0]` what actuators and gravity compensation did in this step. */
  finish(work: Float64Array): void {
    const { timeStep: h, arrays, nv } = this.#system;
    const { qvel, qfrc_actuator, qfrc_gravcomp, jnt_actgravcomp, dof_jntid, dof_M0 } = arrays;
    let power = 0;
    for (let dof = 0; dof < nv; dof++) {
      power += (qfrc_actuator[dof] + (jnt_actgravcomp[dof_jntid[dof]] ? 0 : qfrc_gravcomp[dof])) * qvel[dof];
    }
    for (let i = 0; i < this.#servos.length; i++) {
      const { dof, kept, kp, kv } = this.#servos[i];
      const change = qvel[dof] - this.#velocityBefore[i];
      // MuJoCo reports the force at the step's start, but an unclamped servo applies the force at its end.
      const drop = this.#saturated[i] ? 0 : kp * h * qvel[dof] + kv * change;
      power -= drop * qvel[dof];
      this.state[kept + Kept.LOAD] = qfrc_actuator[dof] - drop - (dof_M0[dof] * change) / h;
    }
    work[0] += power * h;
  }
}
