/** The search for a flying knot's throw, as a task. */
import * as z from "zod";
import { parseOptions } from "../../base/validate.ts";
import { seededRandom } from "../../math/random.ts";
import { ownTask, type TaskFamily, type TaskModule } from "../../search/task-module.ts";
import type { Candidate, EvaluateContext, Outcome, Parameter, Params, Task } from "../../search/task.ts";
import { throw_command, throwOptions } from "../scene/command.ts";
import { perturb, tiesOf } from "../scene/trial.ts";
import type { ThrowCinch, ThrowCommand, ThrowOptions } from "../scene/types.ts";
import { scoreThrows, type ArmLimits } from "./rollouts.ts";

/** Options of {@link throw_search}. The limits bind a throw whose arm holds the rope by a pivot. */
export interface ThrowSearchOptions extends Omit<ThrowOptions, "segments">, Partial<ArmLimits> {
  /** The segment counts that candidates take in turn, so that the throw suits each. @defaultValue the command's */
  segments?: readonly number[];
  /** In place of `segments`: counts to solve at one after another. The result has the last. */
  homotopy?: readonly number[];
  /** With this the tip's mass is searched too, up to this many kg. */
  max_tip_mass?: number;
  /** Whether a yank after the throw is searched too, starting from the command's own if it has one. @defaultValue false */
  cinch?: boolean;
  /** A knot further along the rope than this fraction is no success. @defaultValue 1 */
  max_knot_position?: number;
  /** The first generation's spread of each control point, in metres or radians. @defaultValue 0.08 */
  sigma?: number;
  /** The spread never falls below this. The result lies in a basin about that wide. @defaultValue 0.01 */
  min_sigma?: number;
  /** Whether candidates take physics steps twice as long as re-runs do. Now and then a basin found so fails its re-runs. @defaultValue true */
  coarse?: boolean;
}

/** A search over a command's control points and duration. */
export interface ThrowSearch {
  /** For `cross_entropy` on threads or workers. */
  module: TaskModule;
  /** The same task as an object, for a page that a bundler built. */
  task: Task;
  /** The command that these values of the task's parameters stand for, rounded to 0.1 mm and 0.1 ms. */
  command(params: Params): ThrowCommand;
}

const segmentCounts = z
  .array(throwOptions.shape.segments.unwrap())
  .min(1)
  .describe("segment counts, for example [36, 72]")
  .optional();

const searchOptions = throwOptions
  .extend({
    segments: segmentCounts,
    homotopy: segmentCounts,
    max_tip_mass: throwOptions.shape.tip_mass,
    cinch: z.boolean().default(false),
    sigma: z.number().positive().max(1).describe("the spread in metres, for example 0.08").default(0.08),
    min_sigma: z.number().min(0).max(1).describe("the least spread in metres, for example 0.01").default(0.01),
    coarse: z.boolean().default(true),
    max_knot_position: z.number().positive().max(1).describe("a share of the rope, for example 0.8").default(1),
    max_joint_speed: z.number().positive().default(11),
    max_joint_acceleration: z.number().positive().default(181),
    max_joint_error: z.number().positive().default(0.058),
  })
  .refine(({ segments, homotopy }) => !segments || !homotopy, {
    path: ["segments"],
    message: "left out in a homotopy",
  });

/** Seconds of spread in the duration for a metre of spread in the control points. */
const DURATION_SPREAD = 0.4;
/** The curve passes through its last control point, so that one moves it most and varies least. */
const END_SPREAD = 0.5;
/** The seventh joint only spins the handle about its own axis, so a search in joint space leaves it alone. */
const MOVING_JOINTS = 6;
/** The rope is built hanging, so a rollout needs hardly any time to settle. */
const SHORT_SETTLE = 0.1;
/** Kilograms of spread in the tip's mass for a metre of spread in the control points. */
const MASS_SPREAD = 0.1;
const MIN_TIP_MASS = 0.001;
const FIRST_CINCH: ThrowCinch = { offset: [0, 0, 0.1], delay: 0.3, duration: 0.3 };
/** The yank's delay and duration stay within these many seconds. */
const CINCH_TIMES = { delay: { min: 0, max: 1 }, duration: { min: 0.1, max: 1 } };

/**
 * The task of finding a throw that ties the knot, starting from a command (by default `"report"`). The first control
 * point stays where it is. Every rollout is perturbed as a trial is. A knot that is secure after the flight is
 * spared the lift.
 */
export function throw_search(options: ThrowSearchOptions = {}): ThrowSearch {
  const given = parseOptions(searchOptions, options, "throw_search");
  const { segments, homotopy, sigma, min_sigma, coarse, max_tip_mass, command = "report" } = given;
  const { arm, rope, time_scale, tip_mass, bend_stiffness } = given;
  const changes = { arm, rope, time_scale, tip_mass, bend_stiffness, segments: segments?.[0] ?? homotopy?.at(-1) };
  const start = throw_command({ command, ...changes } as ThrowOptions);
  const cinch = given.cinch ? (start.cinch ?? FIRST_CINCH) : undefined;
  const limits = start.arm !== "none" && start.root === "pivot" ? given : undefined;
  const demands = { arm: limits, position: given.max_knot_position, hasty: true };

  const ties = tiesOf(start.control_points);
  const spread = (value: number, fraction: number): Parameter => ({
    start: value,
    sigma: fraction * sigma,
    min_sigma: fraction * min_sigma,
  });
  const params: Record<string, Parameter> = {
    duration: { ...spread(start.duration, DURATION_SPREAD), min: start.duration / 2, max: start.duration * 2 },
  };
  for (const leader of new Set(ties.filter((index) => index > 0))) {
    const fraction = leader === ties.at(-1) ? END_SPREAD : 1;
    start.control_points[leader]
      .slice(0, MOVING_JOINTS)
      .forEach((value, k) => (params[`point${leader}_${k}`] = spread(value, fraction)));
  }
  const within = (value: number, fraction: number, { min, max }: { min: number; max: number }): Parameter => ({
    ...spread(Math.min(Math.max(value, min), max), fraction),
    ...{ min, max },
  });
  if (max_tip_mass) {
    const range = { min: Math.min(MIN_TIP_MASS, max_tip_mass), max: max_tip_mass };
    params.tip_mass = within(start.tip_mass, MASS_SPREAD, range);
  }
  if (cinch) {
    cinch.offset.forEach((value, k) => (params[`cinch_${k}`] = spread(value, END_SPREAD)));
    params.cinch_delay = within(cinch.delay, 1, CINCH_TIMES.delay);
    params.cinch_duration = within(cinch.duration, 1, CINCH_TIMES.duration);
  }

  const round = (value: number): number => Number(value.toFixed(4));
  const commandOf = (values: Params): ThrowCommand => ({
    ...structuredClone(start),
    duration: round(values.duration),
    ...(max_tip_mass && { tip_mass: Math.min(max_tip_mass, Number(values.tip_mass.toPrecision(4))) }),
    ...(cinch && {
      cinch: {
        offset: [round(values.cinch_0), round(values.cinch_1), round(values.cinch_2)],
        delay: round(values.cinch_delay),
        duration: round(values.cinch_duration),
      },
    }),
    control_points: ties.map((leader) =>
      start.control_points[leader].map((value, k) => round(values[`point${leader}_${k}`] ?? value)),
    ),
  });
  const shortened = (command: ThrowCommand, coarse: boolean): ThrowCommand => ({
    ...command,
    sequence: { ...command.sequence, settle: SHORT_SETTLE },
    physics_step: coarse ? command.dt / Math.ceil(command.dt / command.physics_step / 2 - 1e-9) : command.physics_step,
  });

  async function evaluate(candidates: Candidate[], where: EvaluateContext = {}): Promise<Outcome[]> {
    const { stage = start.segments, rerun } = candidates[0] ?? {};
    const resolutions = segments ?? [stage];
    const outcomes = new Map<Candidate, Outcome>();
    for (const [turn, count] of resolutions.entries()) {
      const group = candidates.filter(({ seed }) => seed % resolutions.length === turn);
      if (group.length === 0) continue;
      const forRollout = (command: ThrowCommand): ThrowCommand => ({
        ...shortened(command, coarse && !rerun),
        segments: count,
      });
      const commands = group.map(({ params, seed }) => perturb(forRollout(commandOf(params)), seededRandom(seed)));
      const scored = await scoreThrows(forRollout(start), commands, demands, where);
      group.forEach((candidate, i) => outcomes.set(candidate, scored[i]));
    }
    return candidates.flatMap((candidate) => outcomes.get(candidate) ?? []);
  }
  return {
    // The data holds the whole command, since another machine's preset of that name may differ.
    module: ownTask(family, import.meta.url, { ...given, command: throw_command({ command } as ThrowOptions) }),
    task: { name: family.name, goal: "success", params, stages: homotopy, evaluate },
    command: commandOf,
  };
}

const family: TaskFamily = { name: "flying knot", create: (data) => throw_search(data as ThrowSearchOptions).task };
export default family;
