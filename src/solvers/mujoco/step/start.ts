/** Puts the robots' joints where they start. */
import { fromWxyz, rotate, toWxyz } from "../../../math/quat.ts";
import { add, vec3At } from "../../../math/vec3.ts";
import { shiftOf } from "../../../model/built.ts";
import { compose } from "../../../model/robot/kinematics.ts";
import { sourceOf } from "../robot/source.ts";
import type { System } from "../system.ts";
import { JointType } from "../wasm/enums.ts";

export function startJoints({ model, ids, params, arrays: a }: System): void {
  model.robots.forEach((robot, index) => {
    robot.joints.forEach(({ start }, joint) => (a.qpos[ids.jointQpos[robot.firstJoint + joint]] = start));
    for (const { joint, qpos, qvel } of sourceOf(robot).start.joints) {
      const id = ids.robotJoints[index][joint];
      a.qpos.set(qpos, a.jnt_qposadr[id]);
      a.qvel.set(qvel, a.jnt_dofadr[id]);
      if (a.jnt_type[id] !== JointType.FREE) continue;
      const mount = { pos: add(robot.pos, shiftOf(params, robot.object)), quat: robot.quat };
      const { pos, quat } = compose(mount, { pos: vec3At(qpos), quat: fromWxyz(qpos.slice(3)) });
      a.qpos.set([...pos, ...toWxyz(quat)], a.jnt_qposadr[id]);
      if (qvel.length > 0) a.qvel.set(rotate(robot.quat, vec3At(qvel)), a.jnt_dofadr[id]);
    }
  });
}
