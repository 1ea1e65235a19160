/** Inverse kinematics of one pose, and of a path. */
import * as z from "zod";
import { SceneError } from "../base/errors.ts";
import { parseOptions } from "../base/validate.ts";
import type { Kinematics } from "../index.ts";
import { fromRotationVector, fromWxyz, multiply, normalizeQuat, quatAt } from "../math/quat.ts";
import { seededRandom } from "../math/random.ts";
import { cross, distance, dot, lerp, norm, normalize, scale, vec3At, type Vec3 } from "../math/vec3.ts";
import { solveStep, toolPose, turnBetween, type IkProblem, type ToolPose } from "./ik-step.ts";
import { vector, type Rows } from "./inputs.ts";

/** What every inverse-kinematics function takes. A weight, in m/rad, is the position error that a radian is worth. */
export interface IkSettings {
  /** The link or site that carries the tool. It may be that of a mounted robot, such as `"gripper/pinch"`. */
  link: string;
  /** The tool's point in that link's frame, in metres. @defaultValue [0, 0, 0] */
  offset?: ArrayLike<number>;
  /** The tool's axis in that link's frame. @defaultValue [0, 0, 1] */
  local_axis?: ArrayLike<number>;
  /** The weight of the axis or the orientation, where one is asked for. @defaultValue 0.3 */
  axis_weight?: number;
  /** Joint values to start from. They choose the branch. @defaultValue `posture`, or else values inside the limits */
  start?: ArrayLike<number>;
  /** Joint values for a redundant arm to stay near. */
  posture?: ArrayLike<number>;
  /** The weight of the posture. @defaultValue 0.003 */
  posture_weight?: number;
  /** Joints avoid coming this near to a limit, in radians, and never pass one. @defaultValue 0.1 */
  limit_margin?: number;
  /** The weight that ties each solve to the last. More gives calmer joints and more lag. @defaultValue 0.01 */
  damping?: number;
  /** Moves are cut into steps of at most this many metres. @defaultValue 0.02 */
  max_step?: number;
}

/** Options of {@link solve_ik}. */
export interface IkOptions extends IkSettings {
  /** Where the tool's point should be, in metres in the world frame. */
  position: ArrayLike<number>;
  /** Which way its axis should point. It is free if left out. */
  axis?: ArrayLike<number>;
  /** The link's whole orientation, with w first, in place of `axis`. */
  quat_wxyz?: ArrayLike<number>;
  /** The same, with w last. */
  quat_xyzw?: ArrayLike<number>;
}

/** Options of {@link solve_ik_path}. */
export interface IkPathOptions extends IkSettings {
  /** Where the tool's point should be at each sample, in metres in the world frame. */
  positions: Rows;
  /** Which way its axis should point at each sample. It is free if left out. */
  axes?: Rows;
  /** The link's whole orientation at each sample, with w first, in place of `axes`. */
  quats_wxyz?: Rows;
  /** The same, with w last. */
  quats_xyzw?: Rows;
}

/** The nearest that the robot comes to a target. An unreachable target is no error: look at `position_error`. */
export interface IkSolution {
  /** A value for each of the robot's joints, in the order of `kinematics.joints`. */
  q: number[];
  /** Where the tool's point then is, in metres. */
  position: Vec3;
  /** Its distance from the target, in metres. */
  position_error: number;
  /** The angle in radians from the tool's axis, or its whole orientation, to the target's. It is 0 if that is free. */
  axis_error: number;
}

const direction = vector.refine((values) => norm(vec3At(values)) > 0, "a vector that is not zero");
const weight = z.number().min(0);
const jointValues = z
  .array(z.number())
  .describe("a value for each joint, in the order of kinematics.joints")
  .optional();
const settings = z.strictObject({
  link: z.string().describe('the name of the link that carries the tool, for example "handle_tip"'),
  offset: vector.default([0, 0, 0]),
  local_axis: direction.default([0, 0, 1]),
  axis_weight: weight.default(0.3),
  start: jointValues,
  posture: jointValues,
  posture_weight: weight.default(0.003),
  limit_margin: z.number().min(0).default(0.1),
  damping: weight.default(0.01),
  max_step: z.number().min(1e-4).default(0.02),
});
const quaternion = z
  .array(z.number())
  .length(4)
  .refine((values) => Math.hypot(...values) > 0, "a quaternion that is not zero")
  .describe("a quaternion, for example [0, 1, 0, 0]");
const poseOptions = settings
  .extend({
    position: vector,
    axis: direction.optional(),
    quat_wxyz: quaternion.optional(),
    quat_xyzw: quaternion.optional(),
  })
  .refine(({ axis, quat_wxyz }) => !(axis && quat_wxyz), { path: ["axis"], message: "left out beside quat_wxyz" })
  .refine(({ axis, quat_wxyz, quat_xyzw }) => !(quat_xyzw && (axis || quat_wxyz)), {
    path: ["quat_xyzw"],
    message: "left out beside axis or quat_wxyz",
  });
const matchedPath = settings
  .extend({
    positions: z.array(vector).min(1),
    axes: z.array(direction).optional(),
    quats_wxyz: z.array(quaternion).optional(),
    quats_xyzw: z.array(quaternion).optional(),
  })
  .refine(({ axes, quats_wxyz }) => !(axes && quats_wxyz), { path: ["axes"], message: "left out beside quats_wxyz" })
  .refine(({ axes, quats_wxyz, quats_xyzw }) => !(quats_xyzw && (axes || quats_wxyz)), {
    path: ["quats_xyzw"],
    message: "left out beside axes or quats_wxyz",
  })
  .superRefine((given, context) => {
    for (const field of ["axes", "quats_wxyz", "quats_xyzw"] as const) {
      if ((given[field] ?? given.positions).length === given.positions.length) continue;
      context.addIssue({ code: "custom", path: [field], message: "as many as the positions", input: given[field] });
    }
  });

/** Bounds the work for a target that is far out of reach. */
const MAX_STEPS = 200;
/** Most robots are singular with their joints at 0, so the default start is this many radians from there. */
const DEFAULT_BEND = 0.3;
/** A whole pose has local minima. Without a start to keep to, one that is missed by this many metres is tried from others. */
const [MISSED, OTHER_STARTS] = [1e-3, 24];

function checkRobot(kinematics: Kinematics, given: z.output<typeof settings>, subject: string): void {
  if (typeof kinematics?.jacobian !== "function" || kinematics.joints.length === 0) {
    throw new SceneError(`${subject}: kinematics must be that of a robot with joints.`, {
      field: "kinematics",
      fix: 'pass sim.kinematics("arm") first.',
    });
  }
  for (const field of ["start", "posture"] as const) {
    const { length } = given[field] ?? kinematics.joints;
    if (length !== kinematics.joints.length) {
      throw new SceneError(`${subject}: ${field} must have ${kinematics.joints.length} values, got ${length}.`, {
        field,
        fix: `give a value for each of ${kinematics.joints.join(", ")}.`,
      });
    }
  }
}

function followTargets(kinematics: Kinematics, given: z.output<typeof settings>, targets: ToolPose[]): IkSolution[] {
  const problem: IkProblem = {
    kinematics,
    link: given.link,
    offset: vec3At(given.offset),
    localAxis: normalize(vec3At(given.local_axis)),
    axisWeight: given.axis_weight,
    posture: given.posture,
    postureWeight: given.posture_weight,
    limitMargin: given.limit_margin,
  };
  const start = given.start ?? given.posture;
  let q = kinematics.limits.map(([low, high], j) => Math.min(Math.max(start?.[j] ?? DEFAULT_BEND, low), high));
  let from: ToolPose = toolPose(problem, q);
  return targets.map((target, index) => {
    const turn = target.quat && from.quat && turnBetween(from.quat, target.quat);
    const swing =
      given.axis_weight * (turn ? norm(turn) : target.axis && from.axis ? distance(target.axis, from.axis) : 0);
    const steps = Math.min(
      MAX_STEPS,
      Math.ceil(Math.max(swing, distance(from.position, target.position)) / given.max_step),
    );
    for (let step = 1; step < steps; step++) {
      const axis = target.axis && from.axis && lerp(from.axis, target.axis, step / steps);
      const quat = turn && from.quat && multiply(fromRotationVector(scale(turn, step / steps)), from.quat);
      const position = lerp(from.position, target.position, step / steps);
      q = solveStep(problem, { position, axis, quat }, q, given.damping);
    }
    // A path starts settled on its first target, so that one has no anchor. A target that stays keeps its solution.
    if (index === 0 || steps > 0) q = solveStep(problem, target, q, index === 0 ? 0 : given.damping);
    from = target;
    const { position, axis, quat } = toolPose(problem, q);
    let axis_error = target.quat ? norm(turnBetween(quat, target.quat)) : 0;
    if (target.axis) axis_error = Math.atan2(norm(cross(axis, target.axis)), dot(axis, target.axis));
    return { q: [...q], position, position_error: distance(position, target.position), axis_error };
  });
}

/** The settings with a start from which a whole pose is reached, or is missed by the least. */
function withGoodStart<Given extends z.output<typeof settings>>(
  kinematics: Kinematics,
  given: Given,
  target: ToolPose,
): Given {
  if (!target.quat || given.start || given.posture) return given;
  const random = seededRandom(1);
  let best = { given, miss: Infinity };
  for (let tried = 0, next = given; tried <= OTHER_STARTS && best.miss > MISSED; tried++) {
    const [{ position_error, axis_error }] = followTargets(kinematics, next, [target]);
    const miss = position_error + given.axis_weight * axis_error;
    if (miss < best.miss) best = { given: next, miss };
    next = { ...given, start: kinematics.joints.map(() => Math.PI * (2 * random.uniform() - 1)) };
  }
  return best.given;
}

const targetAt = (position: number[], axis?: number[], wxyz?: number[], xyzw?: number[]): ToolPose => ({
  position: vec3At(position),
  axis: axis && normalize(vec3At(axis)),
  quat: wxyz ? normalizeQuat(fromWxyz(wxyz)) : xyzw && normalizeQuat(quatAt(xyzw)),
});

/** Joint values that bring a tool to a position, and optionally to a direction or an orientation, on the branch of `start`. */
export function solve_ik(kinematics: Kinematics, options: IkOptions): IkSolution {
  const given = parseOptions(poseOptions, options, "solve_ik");
  checkRobot(kinematics, given, "solve_ik");
  const target = targetAt(given.position, given.axis, given.quat_wxyz, given.quat_xyzw);
  return followTargets(kinematics, withGoodStart(kinematics, given, target), [target])[0];
}

/** A solution for each sample of a path. Each starts from the last and is tied to it, so all are on one branch. */
export function solve_ik_path(kinematics: Kinematics, options: IkPathOptions): IkSolution[] {
  const given = parseOptions(matchedPath, options, "solve_ik_path");
  checkRobot(kinematics, given, "solve_ik_path");
  const targets = given.positions.map((position, i) =>
    targetAt(position, given.axes?.[i], given.quats_wxyz?.[i], given.quats_xyzw?.[i]),
  );
  return followTargets(kinematics, withGoodStart(kinematics, given, targets[0]), targets);
}
