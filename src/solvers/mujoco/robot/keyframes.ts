/** The state that a robot starts in, beyond the positions of its hinges and slides: a keyframe's, or MuJoCo's zero controls. */
import { UnknownNameError } from "../../../base/errors.ts";
import { suggestNames } from "../../../base/suggest.ts";
import { fromWxyz, rotate } from "../../../math/quat.ts";
import { subtract, vec3At } from "../../../math/vec3.ts";
import { compose } from "../../../model/robot/kinematics.ts";
import type { LinkDescription } from "../../../model/robot/robot.ts";
import { Dynamics, JOINT_SIZES, JointType } from "../wasm/enums.ts";
import type { Instance } from "../wasm/instance.ts";
import { holdingControl } from "./mechanism.ts";
import type { StartSource } from "./source.ts";

/** Puts the instance's data at the keyframe that the `q` option names. */
export function loadKeyframe(instance: Instance, robot: string, name: string): void {
  const names = instance.names("key");
  if (names.includes(name)) return instance.mj.mj_resetDataKeyframe(instance.m, instance.d, names.indexOf(name));
  throw new UnknownNameError(
    `robot "${robot}": q is "${name}", but its file has no such keyframe that MuJoCo accepts.`,
    {
      field: "q",
      fix: suggestNames(name, names.filter(Boolean), "give q as values by joint, for example { elbow: 0.5 }."),
    },
  );
}

/** Moves the links with a ball or a free joint to where the instance's data has them. */
export function turnLinks({ arrays: a }: Instance, links: LinkDescription[]): void {
  a.jnt_type.forEach((type, joint) => {
    const [link, qpos] = [links[a.jnt_bodyid[joint] - 1], a.qpos.subarray(a.jnt_qposadr[joint])];
    if (type === JointType.FREE) Object.assign(link, { pos: vec3At(qpos), quat: fromWxyz(qpos.subarray(3)) });
    if (type !== JointType.BALL) return;
    const [pivot, quat] = [vec3At(a.jnt_pos, 3 * joint), fromWxyz(qpos)];
    Object.assign(link, compose(link, { pos: subtract(pivot, rotate(quat, pivot)), quat }));
  });
}

/**
 * What the instance's data holds that a robot at rest would not. Its actuators' controls and activations count only if
 * `withControls`. The data must be up to date.
 */
export function startOf(instance: Instance, withControls: boolean): StartSource {
  const { arrays: a, m } = instance;
  const part = (values: Float64Array, first: number, count: number): number[] =>
    Array.from(values.subarray(first, first + count));
  const joints = Array.from(a.jnt_type).flatMap((type, joint) => {
    const [positions, speeds] = JOINT_SIZES[type];
    const [qpos, qvel] = [part(a.qpos, a.jnt_qposadr[joint], positions), part(a.qvel, a.jnt_dofadr[joint], speeds)];
    const turned = positions > 1 && qpos.some((value, k) => value !== a.qpos0[a.jnt_qposadr[joint] + k]);
    return turned || qvel.some(Boolean) ? { joint, qpos, qvel } : [];
  });
  const actuators = Array.from(a.actuator_dyntype).flatMap((dynamics, actuator) => {
    const ctrl = part(a.ctrl, a.actuator_ctrladr[actuator], m.actuator_ctrlnum[actuator]);
    const act = part(a.act, a.actuator_actadr[actuator], m.actuator_actnum[actuator]);
    const holding = holdingControl(instance, actuator) ?? 0;
    const holds = (value: number): boolean => Math.abs(value - holding) < 1e-9;
    const atRest = act.every(holds) && (dynamics === Dynamics.INTEGRATOR ? !ctrl.some(Boolean) : ctrl.every(holds));
    return withControls && !atRest ? { actuator, ctrl, act } : [];
  });
  return { joints, actuators };
}
