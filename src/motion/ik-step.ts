/** One inverse-kinematics solve, by damped least squares (Levenberg and Marquardt). */
import type { Kinematics } from "../index.ts";
import { fromWxyz, rotate } from "../math/quat.ts";
import { add, cross, scale, subtract, type Vec3 } from "../math/vec3.ts";
import { leastSquares } from "./least-squares.ts";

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

/** Where the tool's point is, and which way its axis points. */
export interface ToolPose {
  position: Vec3;
  axis?: Vec3;
}

/** Stiff enough to turn a redundant arm away from a limit, and too soft to cost a millimetre. */
const LIMIT_WEIGHT = 0.03;
const MOST_ITERATIONS = 200;
/** The solve ends when no joint would move further than this. */
const SETTLED = 1e-6;
/** The most that one iteration turns a joint, in radians. A longer stride could reach another branch. */
const LONGEST_STRIDE = 0.3;

export function toolPose(
  { kinematics, link, offset, localAxis }: IkProblem,
  q: number[],
): Required<ToolPose> & { lever: Vec3 } {
  const { pos, quat_wxyz } = kinematics.pose(q, link);
  const turn = fromWxyz(quat_wxyz);
  const lever = rotate(turn, offset);
  return { position: add(pos, lever), axis: rotate(turn, localAxis), lever };
}

/**
 * The joint values within their limits, reached downhill from `start`, that minimise
 *
 * ```text
 * |p - p*|² + wa² |a - a*|² + anchor² |q - start|² + wp² |q - posture|² + wl² |depth of q in the limits' margins|²
 * ```
 *
 * for the tool's point p and axis a. The anchor keeps a path on one branch, and its speed finite at a singularity.
 */
export function solveStep(problem: IkProblem, target: ToolPose, start: number[], anchor: number): number[] {
  const { kinematics, link, axisWeight, posture, postureWeight, limitMargin } = problem;
  const { limits } = kinematics;

  /** The three terms of one joint, as the weight and the residual of one that has the same slope and curvature. */
  function jointTerm(value: number, j: number): { weight: number; pull: number; cost: number } {
    const margin = Math.min(limitMargin, (limits[j][1] - limits[j][0]) / 2);
    const toSafety = Math.min(Math.max(value, limits[j][0] + margin), limits[j][1] - margin) - value;
    const terms = [
      [anchor, start[j] - value],
      [posture ? postureWeight : 0, posture ? posture[j] - value : 0],
      [toSafety === 0 ? 0 : LIMIT_WEIGHT, toSafety],
    ];
    const moment = (power: number): number => terms.reduce((sum, [w, gap]) => sum + w * w * gap ** power, 0);
    const weight = Math.sqrt(moment(0));
    return { weight, pull: weight > 0 ? moment(1) / weight : 0, cost: moment(2) };
  }

  function evaluate(q: number[]) {
    const tool = toolPose(problem, q);
    const turn = target.axis ? scale(subtract(target.axis, tool.axis), axisWeight) : [];
    const misses = [...subtract(target.position, tool.position), ...turn];
    const joints = q.map(jointTerm);
    const cost = misses.reduce((sum, x) => sum + x * x, 0) + joints.reduce((sum, term) => sum + term.cost, 0);
    return { q, tool, joints, cost, wanted: [...misses, ...joints.map(({ pull }) => pull)] };
  }

  function linearise({ q, tool, joints }: ReturnType<typeof evaluate>): number[][] {
    const jacobian = kinematics.jacobian(q, link);
    const columns = q.map((_, j) => {
      const spin: Vec3 = [jacobian[3][j], jacobian[4][j], jacobian[5][j]];
      const velocity = add([jacobian[0][j], jacobian[1][j], jacobian[2][j]], cross(spin, tool.lever));
      return target.axis ? [...velocity, ...scale(cross(spin, tool.axis), axisWeight)] : velocity;
    });
    const toolRows = columns[0].map((_, row) => columns.map((column) => column[row]));
    return [...toolRows, ...joints.map(({ weight }, j) => q.map((_, k) => (k === j ? weight : 0)))];
  }

  let best = evaluate(start);
  let matrix: number[][] | undefined;
  let damping = 1e-6;
  for (let iteration = 0; iteration < MOST_ITERATIONS && best.cost > 0; iteration++) {
    const { q, wanted } = best;
    const rows = (matrix ??= linearise(best));
    // A joint that presses against its limit sits this iteration out.
    const downhill = (j: number): number => rows.reduce((sum, row, r) => sum + row[j] * wanted[r], 0);
    const pressing = (j: number): boolean => q[j] === limits[j][downhill(j) > 0 ? 1 : 0];
    const stride = leastSquares(
      rows,
      wanted,
      q.map((_, j) => (pressing(j) ? Infinity : damping)),
    );
    const longest = Math.max(...stride.map(Math.abs));
    if (longest < SETTLED) break;
    const share = Math.min(1, LONGEST_STRIDE / longest);
    const next = evaluate(
      q.map((value, j) => Math.min(Math.max(value + share * stride[j], limits[j][0]), limits[j][1])),
    );
    if (next.cost < best.cost) [best, matrix, damping] = [next, undefined, Math.max(damping / 3, 1e-9)];
    else damping *= 8;
  }
  return best.q;
}
