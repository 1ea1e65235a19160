/** A robot's kinematics for users: poses and Jacobians at any joint positions, without touching the state. */
import { SceneError } from "../../base/errors.ts";
import { unknownName } from "../../base/suggest.ts";
import { plainCopy, show } from "../../base/validate.ts";
import { toWxyz, type Quat } from "../../math/quat.ts";
import type { Vec3 } from "../../math/vec3.ts";
import { jointTorques, massMatrix } from "../../model/robot/dynamics.ts";
import { Chain } from "../../model/robot/kinematics.ts";
import type { RobotModel } from "../../model/robot/robot.ts";
import { checkName } from "../commands/arguments.ts";

/** Where a link is, in the world frame. */
export interface LinkPose {
  /** Its origin in metres. */
  pos: Vec3;
  /** Its orientation, with w last. */
  quat_xyzw: Quat;
  /** Its orientation, with w first. */
  quat_wxyz: Quat;
}

/** Joint positions in radians or metres: a list in the order of `joints`, or by name, with the rest at their start. */
export type JointPositions = ArrayLike<number> | Record<string, number>;

/**
 * A robot's kinematics and dynamics. Its own names work with or without `<robot>/`. Whatever it carries, such as a
 * mounted gripper, counts as fixed to it as it was when `sim.kinematics` was called.
 */
export interface Kinematics {
  /** The hinge and slide joints, as `<robot>/<joint>`. */
  joints: string[];
  /** The links, as `<robot>/<link>`. */
  links: string[];
  /** Each joint's lowest and highest position, infinite where it has no limit. */
  limits: [low: number, high: number][];
  /** The pose of a link or a site, or of a shape or another robot's part that it carries, with the joints at `q`. */
  pose(q: JointPositions, link: string): LinkPose;
  /** Six rows with a column for each joint: the velocity of the link's origin, then its angular velocity. */
  jacobian(q: JointPositions, link: string): number[][];
  /**
   * Each joint's torque in N m, or force in N, that gives the accelerations `qdd` at the positions `q` and speeds `qd`.
   * It counts gravity, armature and what the robot carries, but no friction, springs, contact or rods.
   */
  torques(q: JointPositions, qd: ArrayLike<number>, qdd: ArrayLike<number>): number[];
  /** The joint-space inertia at `q`, in kg m² between hinges and kg between slides. It counts what `torques` does. */
  mass_matrix(q: JointPositions): number[][];
}

/** `robot` is laden (see `ladenRobot`), and the first `ownLinks` of its links are its own. */
export function kinematicsOf(robot: RobotModel, ownLinks: number, gravity: Vec3): Kinematics {
  const full = ({ name }: { name: string }): string => `${robot.name}/${name}`;
  const [joints, links] = [robot.joints.map(full), robot.links.map(({ name }) => name)];
  const indexOf = (kind: "joint" | "link", known: string[], name: string): number => {
    const own = known.indexOf(full({ name }));
    const index = own >= 0 && !(known.includes(name) && name.includes("/")) ? own : known.indexOf(name);
    if (index < 0) throw unknownName(kind, name, known, kind === "link" ? "link" : "q");
    return index;
  };
  const chains = new Map<string, Chain>();
  const chainTo = (link: string): Chain => {
    const chain = chains.get(link) ?? new Chain(robot, indexOf("link", links, checkName(link, "kinematics", "link")));
    chains.set(link, chain);
    return chain;
  };
  const isComplete = (q: unknown): q is number[] =>
    (Array.isArray(q) || q instanceof Float64Array) &&
    q.length === joints.length &&
    joints.every((_, i) => Number.isFinite(q[i]));
  const complete = (given: unknown, field: string, meaning: string): number[] => {
    const values = isComplete(given) ? given : plainCopy(given);
    if (isComplete(values)) return values;
    const problem = `${field} must be ${joints.length} finite numbers, got ${show(values)}`;
    throw new SceneError(`kinematics "${robot.name}": ${problem}.`, {
      field,
      fix: `give one ${meaning} for each of kinematics.joints, in that order.`,
    });
  };
  const positions = (q: JointPositions): number[] => {
    if (isComplete(q)) return q;
    const given = plainCopy(q);
    let values = given as number[];
    if (typeof given === "object" && given !== null && !Array.isArray(given)) {
      values = robot.joints.map((joint) => joint.start);
      for (const [name, value] of Object.entries(given)) values[indexOf("joint", joints, name)] = value;
    }
    return complete(values, "q", "position");
  };
  return {
    joints: [...joints],
    links: links.slice(0, ownLinks),
    limits: robot.joints.map(({ range }) => [...range]),
    pose(q, link) {
      const { pos, quat } = chainTo(link).pose(positions(q));
      return { pos, quat_xyzw: quat, quat_wxyz: toWxyz(quat) };
    },
    jacobian: (q, link) => chainTo(link).jacobian(positions(q)),
    torques: (q, qd, qdd) =>
      jointTorques(robot, gravity, positions(q), complete(qd, "qd", "speed"), complete(qdd, "qdd", "acceleration")),
    mass_matrix: (q) => massMatrix(robot, positions(q)),
  };
}
