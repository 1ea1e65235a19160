/** The search for a flying knot's throw, as a task. */
import * as z from "zod";
import { seededRandom } from "../math/random.ts";
import { parseOptions } from "../math/validate.ts";
import { throwOptions } from "../scenes/flying-knot/command.ts";
import { perturb, tiesOf } from "../scenes/flying-knot/trial.ts";
import { throw_command, type ThrowCommand, type ThrowOptions } from "../scenes/index.ts";
import type { Candidate, Outcome, Parameter, Params, Task } from "./task.ts";
import { scoreThrows, type ArmLimits } from "./throw-rollouts.ts";

/** Options of {@link throw_search}. The limits bind a throw whose arm holds the rope by a pivot. */
export interface ThrowSearchOptions extends Omit<ThrowOptions, "segments">, Partial<ArmLimits> {
  /** The segment counts that candidates take in turn, so that the throw suits each. @defaultValue the command's */
  segments?: readonly number[];
  /** The first generation's spread of each control point, in metres or radians. @defaultValue 0.08 */
  sigma?: number;
  /** The spread never falls below this. The result lies in a basin about that wide. @defaultValue 0.01 */
  min_sigma?: number;
  /** Whether rollouts take physics steps twice as long, which is enough to find a basin. @defaultValue false */
  coarse?: boolean;
  /** Threads to spread rollouts over. The result does not depend on it. @defaultValue the cores available */
  threads?: number;
}

/** A search over a command's control points and duration. */
export interface ThrowSearch {
  /** For `cross_entropy`. */
  task: Task;
  /** The command that these values of the task's parameters stand for, rounded to 0.1 mm and 0.1 ms. */
  command(params: Params): ThrowCommand;
}

const searchOptions = throwOptions.extend({
  segments: z
    .array(throwOptions.shape.segments.unwrap())
    .min(1)
    .describe("segment counts, for example [36, 72]")
    .optional(),
  sigma: z.number().positive().max(1).describe("the spread in metres, for example 0.08").default(0.08),
  min_sigma: z.number().min(0).max(1).describe("the least spread in metres, for example 0.01").default(0.01),
  coarse: z.boolean().default(false),
  threads: z.int().min(1).optional(),
  max_joint_speed: z.number().positive().default(11),
  max_joint_acceleration: z.number().positive().default(181),
  max_joint_error: z.number().positive().default(0.058),
});

/** Seconds of spread in the duration for a metre of spread in the control points. */
const DURATION_SPREAD = 0.4;
/** The curve passes through its last control point, so that one moves it most and varies least. */
const END_SPREAD = 0.5;
/** The seventh joint only spins the handle about its own axis, so a search in joint space leaves it alone. */
const MOVING_JOINTS = 6;
/** The rope is built hanging, so a rollout needs hardly any time to settle. */
const SHORT_SETTLE = 0.1;

/**
 * The task of finding a throw that ties the knot, starting from a command (by default `"report"`). The first control
 * point stays where it is. Every rollout is perturbed as a trial is, and succeeds only if its knot outlasts the lift.
 */
export function throw_search(options: ThrowSearchOptions = {}): ThrowSearch {
  const given = parseOptions(searchOptions, options, "throw_search");
  const { segments, sigma, min_sigma, coarse, threads, command = "report" } = given;
  const { arm, time_scale, tip_mass, bend_stiffness } = given;
  const start = throw_command({
    command,
    arm,
    time_scale,
    tip_mass,
    bend_stiffness,
    segments: segments?.[0],
  } as ThrowOptions);
  const resolutions = segments ?? [start.segments];
  const limits = start.arm !== "none" && start.root === "pivot" ? given : undefined;

  const ties = tiesOf(start.control_points);
  const spread = (value: number, share: number): Parameter => ({
    start: value,
    sigma: share * sigma,
    min_sigma: share * min_sigma,
  });
  const params: Record<string, Parameter> = {
    duration: { ...spread(start.duration, DURATION_SPREAD), min: start.duration / 2, max: start.duration * 2 },
  };
  for (const leader of new Set(ties.filter((index) => index > 0))) {
    const share = leader === ties.at(-1) ? END_SPREAD : 1;
    start.control_points[leader]
      .slice(0, MOVING_JOINTS)
      .forEach((value, k) => (params[`point${leader}_${k}`] = spread(value, share)));
  }

  const round = (value: number): number => Number(value.toFixed(4));
  const commandOf = (values: Params): ThrowCommand => ({
    ...structuredClone(start),
    duration: round(values.duration),
    control_points: ties.map((leader) =>
      start.control_points[leader].map((value, k) => round(values[`point${leader}_${k}`] ?? value)),
    ),
  });
  const forRollout = (command: ThrowCommand, segments: number): ThrowCommand => ({
    ...command,
    segments,
    sequence: { ...command.sequence, settle: SHORT_SETTLE },
    physics_step: coarse ? command.dt / Math.ceil(command.dt / command.physics_step / 2 - 1e-9) : command.physics_step,
  });

  async function evaluate(candidates: Candidate[]): Promise<Outcome[]> {
    const outcomes = new Map<Candidate, Outcome>();
    for (const [turn, count] of resolutions.entries()) {
      const group = candidates.filter(({ seed }) => seed % resolutions.length === turn);
      if (group.length === 0) continue;
      const commands = group.map(({ params, seed }) =>
        perturb(forRollout(commandOf(params), count), seededRandom(seed)),
      );
      const scored = await scoreThrows(forRollout(start, count), commands, limits, threads);
      group.forEach((candidate, i) => outcomes.set(candidate, scored[i]));
    }
    return candidates.flatMap((candidate) => outcomes.get(candidate) ?? []);
  }
  return { task: { name: "flying knot", goal: "success", params, evaluate }, command: commandOf };
}
