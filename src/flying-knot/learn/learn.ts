/** Task-level iterative learning, after Suresh and Atkeson (arXiv:2602.21302). */
import * as z from "zod";
import { parseOptions } from "../../base/validate.ts";
import { seededRandom } from "../../math/random.ts";
import { runnerOptions } from "../../search/executors/executor.ts";
import { callback } from "../../search/task.ts";
import { throw_command, throwOptions } from "../scene/command.ts";
import { armKinematics } from "../scene/rig.ts";
import type { ThrowCommand, ThrowOptions } from "../scene/types.ts";
import { ArmThrow, type JointLimits } from "./arm-throw.ts";
import { checkSpan, MARKERS, markersAt, plantResultSchema, readDemonstration } from "./markers.ts";
import type { Demonstration, MarkerTrack } from "./markers.ts";
import { record_demonstration, simulated_plant, type Plant, type PlantResult } from "./plant.ts";
import { bestChange, linearise } from "./program.ts";
import { MODEL_STEP, modelRope } from "./rope-model.ts";

/**
 * Options of {@link learn}. The `command`, by default `"demonstration"`, gives the rope, the arm's first mount and posture,
 * and the sequence. Its curve is not used.
 */
export interface LearnOptions extends Omit<ThrowOptions, "time_scale" | "arm">, Partial<JointLimits> {
  /** The throw to learn from. @defaultValue a recording of the preset `"demonstration"` on its own rope */
  demonstration?: Demonstration;
  /** What makes the throws. @defaultValue {@link simulated_plant} */
  plant?: Plant;
  /** The most throws to make. @defaultValue 10 */
  trials?: number;
  /** Whether the markers count at the critical point alone, or equally at all times. @defaultValue "critical" */
  weighting?: "critical" | "equal";
  /** Fixes the seeds that the plant gets. @defaultValue 0 */
  seed?: number;
  /** An abort rejects the call with the signal's reason. */
  signal?: AbortSignal;
  /** Called after each throw. */
  on_progress?(trial: LearnTrial): void;
}

/** One throw on the plant. */
export interface LearnTrial {
  /** Counted from 1. */
  trial: number;
  /** What was thrown. */
  command: ThrowCommand;
  /** Whether it tied the knot. */
  success: boolean;
  /** The root mean square distance of the markers from the demonstration's at the critical point, in metres. */
  marker_error: number;
}

/** What was learned. */
export interface LearnResult {
  /** Whether a throw tied the knot. */
  success: boolean;
  /** That throw, or else the one with the least `marker_error`. */
  command: ThrowCommand;
  /** Each throw in order. */
  trials: LearnTrial[];
}

const learnOptions = throwOptions.omit({ time_scale: true, arm: true }).extend({
  demonstration: z.unknown().optional(),
  plant: callback,
  trials: z.int().min(1).describe("the most throws to make, for example 10").default(10),
  weighting: z.enum(["critical", "equal"]).default("critical"),
  seed: z.int().min(0).describe("a whole number, for example 1").default(0),
  max_joint_speed: z.number().positive().describe("a speed in rad/s, for example 3.14").default(11),
  max_joint_acceleration: z.number().positive().describe("an acceleration in rad/s², for example 100").default(181),
  max_joint_torque: z
    .array(z.number().positive())
    .length(7)
    .describe("a torque in N m for each of the 7 joints")
    .default([130, 130, 40, 40, 40, 20, 20]),
  signal: runnerOptions.shape.signal,
  on_progress: callback,
});

/** The weights of squared errors. All but the follow-through's are the paper's. */
const WEIGHT = { position: 25, velocity: 0.00375, change: 0.5, followThrough: 25 };
/** Velocities are taken over this many seconds before a time, so that a collision at that time does not enter. */
const VELOCITY_WINDOW = 0.02;
/** How many times stand for the whole throw under equal weighting, and for the follow-through. */
const [EQUAL_TIMES, FOLLOW_TIMES] = [20, 5];

/** `count` times after `from`, up to `to`. */
const spaced = (from: number, to: number, count: number): number[] =>
  Array.from({ length: count }, (_, i) => from + ((to - from) * (i + 1)) / count);

/** What is compared between two tracks, scaled so that the sum of the squared differences is the cost. */
function featuresOf({ duration, critical_time }: Demonstration, weighting: string): (track: MarkerTrack) => number[] {
  const end = Math.max(duration, critical_time);
  const times = weighting === "equal" ? spaced(0, end, EQUAL_TIMES) : [critical_time];
  const following = critical_time < duration ? spaced(critical_time, duration, FOLLOW_TIMES) : [];
  const weighted = (values: number[], weight: number): number[] => values.map((value) => Math.sqrt(weight) * value);
  return (track) => [
    ...times.flatMap((time) => {
      const [now, before] = [markersAt(track, time), markersAt(track, time - VELOCITY_WINDOW)];
      const velocities = now.map((value, i) => (value - before[i]) / VELOCITY_WINDOW);
      return [
        ...weighted(now, WEIGHT.position / times.length),
        ...weighted(velocities, WEIGHT.velocity / times.length),
      ];
    }),
    ...following.flatMap((time) => weighted(markersAt(track, time).slice(0, 3), WEIGHT.followThrough / FOLLOW_TIMES)),
  ];
}

/**
 * Learns to tie the knot from one demonstration. It starts from the command that best tracks the demonstration's hand.
 * After each failed throw it measures how the markers missed, asks a crude model how the command moves them, and
 * applies the best change within the arm's limits. It stops at the first success.
 */
export async function learn(options: LearnOptions = {}): Promise<LearnResult> {
  const given = parseOptions(learnOptions, options, "learn");
  const { command = "demonstration", rope, segments, tip_mass, bend_stiffness, signal } = given;
  const chosen = throw_command({ command, rope, segments, tip_mass, bend_stiffness, arm: "dynamic" } as ThrowOptions);
  // A preset learns at its nominal step, since trials are compared to the millimetre.
  const base = typeof command === "object" ? chosen : { ...chosen, error_control: false };
  const demonstration = readDemonstration(given.demonstration ?? (await record_demonstration()));
  const { duration, critical_time } = demonstration;
  // The curve is smooth already, and a filter would make the arm follow another than the one that is learned.
  const setup = { ...base, description: undefined, derived_by: [], duration, ik: { ...base.ik, cutoff: 0 } };
  const thrower = new ArmThrow(await armKinematics(), setup, given);

  const seconds = Math.max(duration, critical_time);
  const steps = Array.from({ length: Math.ceil(seconds / MODEL_STEP) + 1 }, (_, i) => i * MODEL_STEP);
  const features = featuresOf(demonstration, given.weighting);
  const measures = { length: base.rope.length, mass_per_length: base.rope.mass_per_length, tip_mass: base.tip_mass };
  const predicted = (values: number[]): number[] => features(modelRope(measures, thrower.hand(values, steps)));
  const [wanted, critical] = [features(demonstration), markersAt(demonstration, critical_time)];

  const random = seededRandom(given.seed);
  const trials: LearnTrial[] = [];
  let unknowns = await thrower.tracking(demonstration);
  for (let trial = 1; ; trial++) {
    signal?.throwIfAborted();
    const context = { trial, seconds, seed: Math.floor(random.uniform() * 2 ** 30), signal };
    const reported = await (options.plant ?? simulated_plant)(thrower.command(unknowns), context);
    const seen = parseOptions(plantResultSchema, reported, "the plant's result") as PlantResult;
    checkSpan(seen, seconds, "the plant's result");
    const misses = markersAt(seen, critical_time).map((value, i) => value - critical[i]);
    const marker_error = Math.hypot(...misses) / Math.sqrt(MARKERS);
    trials.push({ trial, command: thrower.command(unknowns), success: seen.success, marker_error });
    options.on_progress?.(structuredClone(trials[trial - 1]));
    if (seen.success) return { success: true, command: thrower.command(unknowns), trials };
    if (trial === given.trials) break;

    const errors = { ...linearise(predicted, unknowns), values: features(seen).map((value, i) => value - wanted[i]) };
    const change = await bestChange(errors, WEIGHT.change, thrower.limits(unknowns));
    unknowns = unknowns.map((value, j) => value + change[j]);
  }
  const nearest = trials.reduce((best, trial) => (trial.marker_error < best.marker_error ? trial : best));
  return { success: false, command: structuredClone(nearest.command), trials };
}
