/** Where to bolt a robot so that it can follow a path. */
import * as z from "zod";
import { SceneError } from "../base/errors.ts";
import { parseOptions } from "../base/validate.ts";
import type { Kinematics } from "../index.ts";
import { seededRandom } from "../math/random.ts";
import { add, distance, norm, scale, subtract, vec3At, type Vec3 } from "../math/vec3.ts";
import { solve_ik_path, type IkPathOptions } from "../motion/ik.ts";
import { times, vector, type Rows } from "../motion/inputs.ts";

/** Options of {@link search_mount}. */
export interface MountOptions extends IkPathOptions {
  /** The time of each of `positions`, in seconds. */
  times: ArrayLike<number>;
  /**
   * `"error"` ranks by the largest tracking error. `"speed"` ranks the mounts within `tolerance` by peak joint speed,
   * and puts the others after them. @defaultValue "error"
   */
  objective?: "error" | "speed";
  /** The tracking error that `"speed"` accepts, in metres. @defaultValue 0.005 */
  tolerance?: number;
  /** The mounts to try, in metres. @defaultValue a grid over every place from which the path may be in reach */
  candidates?: Rows;
  /** That grid's spacing, in metres. @defaultValue 0.1 */
  spacing?: number;
  /** The least horizontal distance from the mount to the path, in metres: room for a pedestal. @defaultValue 0 */
  clearance?: number;
}

/** How well the robot follows the path from one mount. */
export interface Mount {
  /** The `pos` to give `add_robot`, in metres. */
  pos: Vec3;
  /** The tool's mean distance from the path's samples, in metres. */
  mean_error_m: number;
  /** Its largest distance from them, in metres. */
  peak_error_m: number;
  /** The fastest that a joint moves between two samples, in rad/s. */
  peak_joint_speed: number;
}

/** The result of {@link search_mount}. */
export interface MountSearch {
  /** The mounts within reach, best first. */
  mounts: Mount[];
  /** How many candidates were dropped as out of reach or too near the path. */
  pruned: number;
}

const mountOptions = z
  .looseObject({
    times,
    positions: z.array(vector),
    objective: z.enum(["error", "speed"]).default("error"),
    tolerance: z.number().positive().default(0.005),
    candidates: z.array(vector).min(1).optional(),
    spacing: z.number().positive().default(0.1),
    clearance: z.number().min(0).default(0),
  })
  .refine((given) => given.positions.length === given.times.length, {
    path: ["positions"],
    message: "as many as the times",
  });

const WORKSPACE_SAMPLES = 2000;
/** Random poses fall a little short of the full reach. */
const REACH_MARGIN = 1.03;
const MAX_CANDIDATES = 1e6;

/** A shell that holds the tool's workspace, from random poses. Its centre is that of the box around them. */
function workspace(kinematics: Kinematics, { link, offset = [0, 0, 0] }: IkPathOptions) {
  const random = seededRandom(0);
  const draw = ([low, high]: readonly number[]): number => {
    const from = Number.isFinite(high - low) ? low : -Math.PI;
    return from + random.uniform() * (Number.isFinite(high - low) ? high - low : 2 * Math.PI);
  };
  const reached = Array.from(
    { length: WORKSPACE_SAMPLES },
    () => kinematics.pose(kinematics.limits.map(draw), link).pos,
  );
  const centre = scale(add(corner(reached, Math.min), corner(reached, Math.max)), 0.5);
  const radii = reached.map((point) => distance(point, centre));
  const tool = norm(vec3At(offset));
  // Few random poses fold right in, so the hollow that they show is too large.
  return { centre, inner: Math.min(...radii) / 2 - tool, outer: Math.max(...radii) * REACH_MARGIN + tool };
}

function corner(points: Vec3[], pick: (a: number, b: number) => number): Vec3 {
  return points.reduce((a, b) => [pick(a[0], b[0]), pick(a[1], b[1]), pick(a[2], b[2])]);
}

/** The multiples of `spacing` in the box of mounts from which the workspace could hold the whole path. */
function grid(path: Vec3[], centre: Vec3, outer: number, spacing: number): Vec3[] {
  const [low, high] = [subtract(corner(path, Math.max), centre), subtract(corner(path, Math.min), centre)];
  const firsts = low.map((x) => Math.ceil((x - outer) / spacing));
  const counts = high.map((x, k) => Math.max(0, Math.floor((x + outer) / spacing) - firsts[k] + 1));
  if (counts[0] * counts[1] * counts[2] > MAX_CANDIDATES) {
    const details = { field: "spacing", fix: "use a wider spacing, then pass candidates around the best mount." };
    throw new SceneError(`search_mount: a spacing of ${spacing} m gives over ${MAX_CANDIDATES} mounts.`, details);
  }
  const [xs, ys, zs] = counts.map((length, k) =>
    Array.from({ length }, (_, i) => Number(((firsts[k] + i) * spacing).toFixed(9))),
  );
  return xs.flatMap((x) => ys.flatMap((y) => zs.map((z): Vec3 => [x, y, z])));
}

/**
 * Ranks the places to mount a robot for a path: it drops those out of reach, then solves the path from each of the rest.
 * `kinematics` is of the robot added at the origin, turned as it will be mounted.
 */
export function search_mount(kinematics: Kinematics, options: MountOptions): MountSearch {
  const { times, objective, tolerance, candidates, spacing, clearance, ...rest } = parseOptions(
    mountOptions,
    options,
    "search_mount",
  );
  const ik = rest as unknown as IkPathOptions;
  // A path of one sample checks the other options before the search begins.
  solve_ik_path(kinematics, { ...ik, positions: [rest.positions[0]], axes: undefined });
  const path = rest.positions.map((position) => vec3At(position));
  const { centre, inner, outer } = workspace(kinematics, ik);
  const tried = candidates?.map((pos) => vec3At(pos)) ?? grid(path, centre, outer, spacing);
  const suits = (pos: Vec3, point: Vec3): boolean => {
    const reach = distance(point, add(pos, centre));
    return reach >= inner && reach <= outer && Math.hypot(point[0] - pos[0], point[1] - pos[1]) >= clearance;
  };
  const score = (pos: Vec3): Mount => {
    const solved = solve_ik_path(kinematics, { ...ik, positions: path.map((point) => subtract(point, pos)) });
    const errors = solved.map(({ position_error }) => position_error);
    const speeds = solved
      .slice(1)
      .map(({ q }, i) => Math.max(...q.map((x, j) => Math.abs(x - solved[i].q[j]))) / (times[i + 1] - times[i]));
    return {
      pos,
      mean_error_m: errors.reduce((a, b) => a + b) / errors.length,
      peak_error_m: errors.reduce((a, b) => Math.max(a, b)),
      peak_joint_speed: speeds.reduce((a, b) => Math.max(a, b)),
    };
  };
  const mounts = tried.filter((pos) => path.every((point) => suits(pos, point))).map(score);
  if (mounts.length === 0) {
    throw new SceneError(
      `search_mount: no mount has the whole path within the robot's reach of ${outer.toFixed(2)} m.`,
      {
        field: "positions",
        fix: "check that the path is in metres, then try a finer spacing, less clearance or other candidates.",
      },
    );
  }
  const excess = ({ peak_error_m }: Mount): number => Math.max(peak_error_m, objective === "speed" ? tolerance : 0);
  mounts.sort((a, b) => excess(a) - excess(b) || a.peak_joint_speed - b.peak_joint_speed);
  return { mounts, pruned: tried.length - mounts.length };
}
