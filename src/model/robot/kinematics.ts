/** Forward kinematics and Jacobians of a robot's description. Ball and free joints stay at their described pose. */
import { productInto, rotateInto } from "../../math/flat.ts";
import { conjugate, fromRotationVector, IDENTITY, multiply, quatAt, rotate, type Quat } from "../../math/quat.ts";
import { add, scale, subtract, vec3At, type Vec3 } from "../../math/vec3.ts";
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
export function jointMotion({ kind, axis, pos, reference }: JointDescription, value: number): Frame {
  const travel = scale(axis, value - reference);
  if (kind === "slide") return { pos: travel, quat: [...IDENTITY] };
  const quat = fromRotationVector(travel);
  return { pos: subtract(pos, rotate(quat, pos)), quat };
}

/** `frame` after the joints that sit on `link` have moved it. */
export function afterJoints(robot: RobotModel, link: number, frame: Frame, q: ArrayLike<number>): Frame {
  return robot.joints.reduce(
    (moved, joint, i) => (joint.link === link ? compose(moved, jointMotion(joint, q[i])) : moved),
    frame,
  );
}

/** Every link's pose in the world, for one value of each joint. */
export function linkPoses(robot: RobotModel, q: ArrayLike<number>): Frame[] {
  const poses: Frame[] = [];
  for (const [index, link] of robot.links.entries()) {
    poses.push(afterJoints(robot, index, compose(poses[link.parent] ?? robot, link), q));
  }
  return poses;
}

/** Offsets into a chain's numbers for one move: a fixed offset and turn, then the joint's axis and reference. */
const Move = { POS: 0, QUAT: 3, AXIS: 7, REFERENCE: 10, SIZE: 11 } as const;

/** The joints between a robot's mount and one link, laid out for the many evaluations that inverse kinematics makes. */
export class Chain {
  readonly #columns: number;
  /** The robot's index of each joint on the way, and whether it slides. */
  readonly #joints: { index: number; slides: boolean }[] = [];
  /** A {@link Move} to each joint's pivot, and a last one to the link. */
  readonly #moves: Float64Array;
  /** Each joint's pivot and axis in the world, as of the last walk. */
  readonly #screws: Float64Array;
  readonly #pos = new Float64Array(3);
  readonly #quat = new Float64Array(4);
  readonly #turn = new Float64Array(4);
  readonly #turned = new Float64Array(3);

  constructor(robot: RobotModel, link: number) {
    const links: number[] = [];
    for (let index = link; index >= 0; index = robot.links[index].parent) links.unshift(index);
    const moves: number[] = [];
    let fixed: Frame = robot;
    for (const on of links) {
      fixed = compose(fixed, robot.links[on]);
      for (const [index, joint] of robot.joints.entries()) {
        if (joint.link !== on) continue;
        const pivot: Frame = { pos: joint.pos, quat: [...IDENTITY] };
        const { pos, quat } = compose(fixed, pivot);
        moves.push(...pos, ...quat, ...joint.axis, joint.reference);
        this.#joints.push({ index, slides: joint.kind === "slide" });
        fixed = invert(pivot);
      }
    }
    this.#columns = robot.joints.length;
    this.#moves = Float64Array.of(...moves, ...fixed.pos, ...fixed.quat);
    this.#screws = new Float64Array(6 * this.#joints.length);
  }

  pose(q: ArrayLike<number>): Frame {
    this.#walk(q);
    return { pos: vec3At(this.#pos), quat: quatAt(this.#quat) };
  }

  /**
   * Six rows with a column for each of the robot's joints: the velocity of the link's origin x, then its angular
   * velocity, in the world frame. A hinge about w through p gives (w × (x − p), w), and a slide along w gives (w, 0).
   */
  jacobian(q: ArrayLike<number>): number[][] {
    this.#walk(q);
    const screws = this.#screws;
    const pos = this.#pos;
    const rows = [0, 1, 2, 3, 4, 5].map(() => new Array<number>(this.#columns).fill(0));
    this.#joints.forEach(({ index, slides }, i) => {
      const [pivot, axis] = [6 * i, 6 * i + 3];
      for (let k = 0; k < 3; k++) {
        const [u, v] = [(k + 1) % 3, (k + 2) % 3];
        const swing = screws[axis + u] * (pos[v] - screws[pivot + v]) - screws[axis + v] * (pos[u] - screws[pivot + u]);
        rows[k][index] = slides ? screws[axis + k] : swing;
        rows[3 + k][index] = slides ? 0 : screws[axis + k];
      }
    });
    return rows;
  }

  #walk(q: ArrayLike<number>): void {
    const joints = this.#joints;
    const moves = this.#moves;
    const screws = this.#screws;
    const pos = this.#pos;
    const quat = this.#quat;
    const turn = this.#turn;
    const turned = this.#turned;
    for (let k = 0; k < 3; k++) pos[k] = moves[Move.POS + k];
    for (let k = 0; k < 4; k++) quat[k] = moves[Move.QUAT + k];
    for (let i = 0, at = 0; i < joints.length; i++) {
      const travel = q[joints[i].index] - moves[at + Move.REFERENCE];
      rotateInto(screws, 6 * i + 3, quat, 0, moves, at + Move.AXIS, 1);
      for (let k = 0; k < 3; k++) screws[6 * i + k] = pos[k];
      if (joints[i].slides) {
        for (let k = 0; k < 3; k++) pos[k] += travel * screws[6 * i + 3 + k];
      } else {
        const sine = Math.sin(travel / 2);
        for (let k = 0; k < 3; k++) turn[k] = sine * moves[at + Move.AXIS + k];
        turn[3] = Math.cos(travel / 2);
        productInto(quat, 0, quat, 0, turn, 0, 1);
      }
      at += Move.SIZE;
      rotateInto(turned, 0, quat, 0, moves, at + Move.POS, 1);
      for (let k = 0; k < 3; k++) pos[k] += turned[k];
      productInto(quat, 0, quat, 0, moves, at + Move.QUAT, 1);
    }
  }
}
