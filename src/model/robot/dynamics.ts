/** Inverse dynamics of a robot's description, by the Newton–Euler recursion in the world frame. */
import { conjugate, multiply, rotate } from "../../math/quat.ts";
import { add, cross, dot, scale, subtract, type Vec3 } from "../../math/vec3.ts";
import { compose, jointMotion, type Frame } from "./kinematics.ts";
import type { LinkDescription, RobotModel } from "./robot.ts";

/** How a rigid body moves: its angular velocity and acceleration, and the acceleration of its point `at`. */
interface Movement {
  spin: Vec3;
  spinRate: Vec3;
  at: Vec3;
  acceleration: Vec3;
}

const ZERO: Vec3 = [0, 0, 0];

/** The same movement, described at another point r away: a + α × r + ω × (ω × r). */
function seenFrom(movement: Movement, at: Vec3): Movement {
  const { spin, spinRate } = movement;
  const arm = subtract(at, movement.at);
  const turning = add(cross(spinRate, arm), cross(spin, cross(spin, arm)));
  return { spin, spinRate, at, acceleration: add(movement.acceleration, turning) };
}

/** The force m a, and the moment I α + ω × I ω + c × m a about the world's origin, that move a link. */
function wrenchFor(link: LinkDescription, frame: Frame, movement: Movement): Vec3[] {
  const { mass, centre, principal, inertia, products: [yz, zx, xy] = ZERO } = link;
  const { spin, spinRate, at, acceleration } = seenFrom(movement, add(frame.pos, rotate(frame.quat, centre)));
  const axes = multiply(frame.quat, principal);
  const weighted = (vector: Vec3): Vec3 => {
    const [x, y, z] = rotate(conjugate(axes), vector);
    const mixed: Vec3 = [xy * y + zx * z, xy * x + yz * z, zx * x + yz * y];
    return rotate(axes, add([inertia[0] * x, inertia[1] * y, inertia[2] * z], mixed));
  };
  const force = scale(acceleration, mass);
  return [force, add(add(weighted(spinRate), cross(spin, weighted(spin))), cross(at, force))];
}

/** The torque or force at each joint that gives it the acceleration `qdd` at `q` and `qd`. */
export function jointTorques(robot: RobotModel, gravity: Vec3, q: number[], qd: number[], qdd: number[]): number[] {
  // A mount that accelerates upwards stands in for gravity.
  const mount = { frame: robot, movement: { spin: ZERO, spinRate: ZERO, at: ZERO, acceleration: scale(gravity, -1) } };
  const states: { frame: Frame; movement: Movement }[] = [];
  const screws: { axis: Vec3; pivot: Vec3 }[] = [];
  for (const [index, link] of robot.links.entries()) {
    const parent = states[link.parent] ?? mount;
    let [frame, movement] = [compose(parent.frame, link), parent.movement];
    for (const [j, joint] of robot.joints.entries()) {
      if (joint.link !== index) continue;
      frame = compose(frame, jointMotion(joint, q[j]));
      const [axis, pivot] = [rotate(frame.quat, joint.axis), add(frame.pos, rotate(frame.quat, joint.pos))];
      screws[j] = { axis, pivot };
      movement = seenFrom(movement, pivot);
      const [own, carried] = [scale(axis, qdd[j]), cross(movement.spin, scale(axis, qd[j]))];
      if (joint.kind === "slide") {
        movement.acceleration = add(movement.acceleration, add(own, scale(carried, 2)));
      } else {
        movement.spinRate = add(movement.spinRate, add(own, carried));
        movement.spin = add(movement.spin, scale(axis, qd[j]));
      }
    }
    states.push({ frame, movement });
  }
  const wrenches = robot.links.map((link, i) => wrenchFor(link, states[i].frame, states[i].movement));
  for (let i = robot.links.length - 1; i >= 0; i--) {
    const { parent } = robot.links[i];
    if (parent >= 0) wrenches[parent] = wrenches[parent].map((part, k) => add(part, wrenches[i][k]));
  }
  return robot.joints.map(({ link, kind, armature }, j) => {
    const [[force, moment], { axis, pivot }] = [wrenches[link], screws[j]];
    return dot(axis, kind === "slide" ? force : subtract(moment, cross(pivot, force))) + armature * qdd[j];
  });
}

/** The joint-space inertia at `q`, armature included. Column j holds the torques that give joint j a unit acceleration. */
export function massMatrix(robot: RobotModel, q: number[]): number[][] {
  const still = q.map(() => 0);
  return q.map((_, j) => jointTorques(robot, ZERO, q, still, still.with(j, 1)));
}
