/** Forward kinematics and Jacobians of a robot's description. Ball and free joints stay at their described pose. */
import { conjugate, fromRotationVector, IDENTITY, multiply, rotate, type Quat } from "../math/quat.ts";
import { add, cross, scale, subtract, type Vec3 } from "../math/vec3.ts";
import type { JointDescription, RobotModel } from "./robot.ts";

/** A frame's origin and orientation. */
export interface Frame {
  pos: Vec3;
  quat: Quat;
}

/** The frame that is at `local` within `outer`. */
export function compose(outer: Frame, local: Frame): Frame {
  return { pos: add(outer.pos, rotate(outer.quat, local.pos)), quat: multiply(outer.quat, local.quat) };
}

export function invert({ pos, quat }: Frame): Frame {
  const back = conjugate(quat);
  return { pos: rotate(back, scale(pos, -1)), quat: back };
}

/** How a joint at `value` moves its link, in the link's described frame. */
function jointMotion({ kind, axis, pos, reference }: JointDescription, value: number): Frame {
  const travel = scale(axis, value - reference);
  if (kind === "slide") return { pos: travel, quat: [...IDENTITY] };
  const quat = fromRotationVector(travel);
  return { pos: subtract(pos, rotate(quat, pos)), quat };
}

/** `frame` after those of the robot's first `count` joints that sit on `link` have moved it. */
export function afterJoints(
  robot: RobotModel,
  link: number,
  frame: Frame,
  q: ArrayLike<number>,
  count = robot.joints.length,
): Frame {
  for (let i = 0; i < count; i++) {
    if (robot.joints[i].link === link) frame = compose(frame, jointMotion(robot.joints[i], q[i]));
  }
  return frame;
}

/** Every link's pose in the world, for one value of each joint. */
export function linkPoses(robot: RobotModel, q: ArrayLike<number>): Frame[] {
  const poses: Frame[] = [];
  for (const [index, link] of robot.links.entries()) {
    poses.push(afterJoints(robot, index, compose(poses[link.parent] ?? robot, link), q));
  }
  return poses;
}

/**
 * Six rows with a column for each joint: the velocity of the link's origin, then its angular velocity, in the world
 * frame. A hinge about w through p gives (w × (x − p), w), and a slide along w gives (w, 0).
 */
export function linkJacobian(robot: RobotModel, q: ArrayLike<number>, link: number): number[][] {
  const poses = linkPoses(robot, q);
  const carriers = new Set<number>();
  for (let index = link; index >= 0; index = robot.links[index].parent) carriers.add(index);
  const columns = robot.joints.map((joint, index) => {
    if (!carriers.has(joint.link)) return [0, 0, 0, 0, 0, 0];
    const described = robot.links[joint.link];
    const frame = afterJoints(robot, joint.link, compose(poses[described.parent] ?? robot, described), q, index);
    const axis = rotate(frame.quat, joint.axis);
    if (joint.kind === "slide") return [...axis, 0, 0, 0];
    const pivot = add(frame.pos, rotate(frame.quat, joint.pos));
    return [...cross(axis, subtract(poses[link].pos, pivot)), ...axis];
  });
  return Array.from({ length: 6 }, (_, row) => columns.map((column) => column[row]));
}
