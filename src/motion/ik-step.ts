/** One inverse-kinematics solve, by damped least squares (Levenberg and Marquardt). */
import type { Kinematics } from "../index.ts";
import { conjugate, fromWxyz, multiply, rotate, toRotationVector, type Quat } from "../math/quat.ts";
import { add, cross, scale, subtract, type Vec3 } from "../math/vec3.ts";
import { innerProduct, leastSquares } from "./least-squares.ts";

/** What stays the same along a path. Weights are in metres per radian. */
export interface IkProblem {
  kinematics: Kinematics;
  link: string;
  offset: Vec3;
  localAxis: Vec3;
  axisWeight: number;
  posture?: number[];
  postureWeight: number;
  limitMargin: number;
}

/** Where the tool's point is, and which way its axis points or how it is turned. A target has one of the two, or neither. */
export interface ToolPose {
  position: Vec3;
  axis?: Vec3;
  quat?: Quat;
}

/** The rotation vector, in the world frame, of the shortest turn from one orientation to another. */
export function turnBetween(from: Quat, to: Quat): Vec3 {
  return toRotationVector(multiply(to, conjugate(from)));
}

/** Stiff enough to turn a redundant arm away from a limit, and too soft to cost a millimetre. */
const LIMIT_WEIGHT = 0.03;
const MAX_ITERATIONS = 200;
/** The solve ends when no joint would move further than this. */
const SETTLED = 1e-6;
/** It also ends when the objective changes by less than this fraction, as it does at a target out of reach. */
const STALLED = 1e-8;
/** The most that one iteration turns a joint, in radians. A longer stride could reach another branch. */
const LONGEST_STRIDE = 0.3;

export function toolPose(
  { kinematics, link, offset, localAxis }: IkProblem,
  q: number[],
): Required<ToolPose> & { lever: Vec3 } {
  const { pos, quat_wxyz } = kinematics.pose(q, link);
  const turn = fromWxyz(quat_wxyz);
  const lever = rotate(turn, offset);
  return { position: add(pos, lever), axis: rotate(turn, localAxis), quat: turn, lever };
}

/** The objective at some joint values, and its quadratic model there. */
interface Guess {
  q: number[];
  tool: ReturnType<typeof toolPose>;
  /** The tool's weighted errors. */
  misses: number[];
  /** Of each joint's own terms, half the curvature and half the downhill slope. */
  stiffness: number[];
  pull: number[];
  cost: number;
}

function evaluate(problem: IkProblem, target: ToolPose, q: number[], start: number[], anchor: number): Guess {
  const { kinematics, axisWeight, posture = start, limitMargin } = problem;
  const tool = toolPose(problem, q);
  const misses: number[] = subtract(target.position, tool.position);
  if (target.axis) misses.push(...scale(subtract(target.axis, tool.axis), axisWeight));
  if (target.quat) misses.push(...scale(turnBetween(tool.quat, target.quat), axisWeight));
  const guess: Guess = { q, tool, misses, stiffness: [], pull: [], cost: innerProduct(misses, misses) };
  const byStart = anchor * anchor;
  const byPosture = problem.posture ? problem.postureWeight * problem.postureWeight : 0;
  for (let j = 0; j < q.length; j++) {
    const range = kinematics.limits[j];
    const margin = Math.min(limitMargin, (range[1] - range[0]) / 2);
    const toSafety = Math.min(Math.max(q[j], range[0] + margin), range[1] - margin) - q[j];
    const toStart = start[j] - q[j];
    const toPosture = posture[j] - q[j];
    const bySafety = toSafety === 0 ? 0 : LIMIT_WEIGHT * LIMIT_WEIGHT;
    guess.stiffness.push(byStart + byPosture + bySafety);
    guess.pull.push(byStart * toStart + byPosture * toPosture + bySafety * toSafety);
    guess.cost += byStart * toStart * toStart + byPosture * toPosture * toPosture + bySafety * toSafety * toSafety;
  }
  return guess;
}

/** For each joint, how fast it changes the tool's point, and its weighted axis or orientation. */
function linearise({ kinematics, link, axisWeight }: IkProblem, target: ToolPose, { q, tool }: Guess): number[][] {
  const jacobian = kinematics.jacobian(q, link);
  return q.map((_, j) => {
    const spin: Vec3 = [jacobian[3][j], jacobian[4][j], jacobian[5][j]];
    const velocity = add([jacobian[0][j], jacobian[1][j], jacobian[2][j]], cross(spin, tool.lever));
    if (target.quat) return [...velocity, ...scale(spin, axisWeight)];
    return target.axis ? [...velocity, ...scale(cross(spin, tool.axis), axisWeight)] : velocity;
  });
}

/**
 * The joint values within their limits, reached downhill from `start`, that minimise
 *
 * ```text
 * |p - p*|² + wa² |a - a*|² + anchor² |q - start|² + wp² |q - posture|² + wl² |depth of q in the limits' margins|²
 * ```
 *
 * for the tool's point p and axis a. For a whole orientation, the angle that is left takes the place of |a - a*|.
 * The anchor keeps a path on one branch, and its speed finite at a singularity.
 */
export function solveStep(problem: IkProblem, target: ToolPose, start: number[], anchor: number): number[] {
  const { limits } = problem.kinematics;
  let best = evaluate(problem, target, start, start, anchor);
  let linear: number[][] | undefined;
  let damping = 1e-6;
  for (let iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
    const { q, misses, pull, cost } = best;
    const columns = (linear ??= linearise(problem, target, best));
    // A joint that presses against its limit sits this iteration out.
    const pressing = (j: number): boolean => q[j] === limits[j][innerProduct(columns[j], misses) + pull[j] > 0 ? 1 : 0];
    const stiffness = best.stiffness.map((own, j) => (pressing(j) ? Infinity : own + damping));
    const stride = leastSquares(columns, misses, stiffness, pull);
    const longest = stride.reduce((most, turn) => Math.max(most, Math.abs(turn)), 0);
    if (longest < SETTLED) break;
    const fraction = Math.min(1, LONGEST_STRIDE / longest);
    const moved = q.map((value, j) => Math.min(Math.max(value + fraction * stride[j], limits[j][0]), limits[j][1]));
    const next = evaluate(problem, target, moved, start, anchor);
    if (next.cost < cost) [best, linear, damping] = [next, undefined, Math.max(damping / 3, 1e-9)];
    else damping *= 8;
    if (Math.abs(cost - next.cost) < STALLED * cost) break;
  }
  return best.q;
}
