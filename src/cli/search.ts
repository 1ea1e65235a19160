/** `alloy-rods search`: finds a throw that ties the knot, or the best parameters of the user's own task. */
import { Option } from "commander";
import { readableJson } from "../base/json.ts";
import type { SearchOptions, SearchResult } from "../search/index.ts";
import { columns, commandLine, count, defineCommand, describeRate, ExitCode, listOf } from "./command.ts";
import { positive, print, remark, whole } from "./command.ts";
import { executorOf, untilInterrupted, withExecutorFlags, withTaskFlag, type ExecutorFlags } from "./executors.ts";
import { outOption, writeOut } from "./output.ts";
import { throwOptionsOf, withThrowFlags, type ThrowFlags } from "./throws.ts";

interface SearchFlags extends ThrowFlags, ExecutorFlags {
  segments?: number[];
  homotopy?: number[];
  population: number;
  generations: number;
  repeats?: number;
  trials?: number;
  targetRate?: number;
  sigma?: number;
  minSigma?: number;
  coarse?: boolean;
  maxTipMass?: number;
  cinch?: boolean;
  maxKnotPosition?: number;
  maxJointSpeed?: number;
  maxJointAcceleration?: number;
  maxJointError?: number;
  seed?: number;
  checkpoint?: string;
  out?: string;
}

/** A throw that ties this fraction of this many re-runs ends the search. */
const [THROW_RATE, THROW_TRIALS] = [0.98, 80];

function searchOptionsOf(flags: SearchFlags, signal: AbortSignal): SearchOptions {
  const { population, generations, repeats, seed, checkpoint } = flags;
  const isThrow = flags.task === undefined;
  const { trials = isThrow ? THROW_TRIALS : 0, targetRate = isThrow && trials > 0 ? THROW_RATE : undefined } = flags;
  const at = (stage?: number): string => (stage === undefined ? "" : ` at ${stage}${isThrow ? " segments" : ""}`);
  return {
    ...{ population, generations, repeats, seed, checkpoint, trials, signal },
    target_rate: targetRate,
    executor: executorOf(flags),
    on_progress: ({ generation, stage, successes, best_score }) => {
      const outcome = `${successes} of ${population} ${isThrow ? "tied" : "succeeded"}`;
      remark(`Generation ${generation + 1}${at(stage)}: ${outcome}, best score ${best_score.toPrecision(3)}`);
    },
    on_rerun: (rerun) => {
      const verdict = rerun.accepted ? "the best so far" : "not accepted";
      remark(`Re-run${at(rerun.stage)}: ${describeRate(rerun)}, score ${rerun.score.toPrecision(3)}: ${verdict}`);
    },
  };
}

async function searchTask(module: string, flags: SearchFlags, options: SearchOptions): Promise<void> {
  const { cross_entropy } = await import("../search/index.ts");
  const result = await cross_entropy({ module }, options);
  await writeOut(flags.out, () => JSON.stringify(result));
  const rows = Object.entries(result.params).map(([name, value]) => [name, value.toPrecision(6)]);
  print(flags, result, [...columns(rows), `Score: ${result.score.toPrecision(6)}`]);
  if (Number.isNaN(result.score) || (options.target_rate && !result.success)) process.exitCode = ExitCode.FAILED;
}

function conclude({ success, rate }: SearchResult, out = "FILE"): void {
  const tied = `It tied ${rate.successes} of ${rate.trials} re-runs.`;
  if (success) return remark(`${tied} For more: alloy-rods knot --command ${out} --trials 100`);
  remark(`${tied} Search on from it with --command ${out}, or try another seed.`);
  process.exitCode = ExitCode.FAILED;
}

async function searchThrow(flags: SearchFlags, options: SearchOptions): Promise<void> {
  const { cross_entropy, throw_search } = await import("../search/index.ts");
  const { segments, homotopy, sigma, cinch } = flags;
  const search = throw_search({
    ...(await throwOptionsOf(flags)),
    ...{ segments, homotopy, sigma, cinch, coarse: flags.coarse, min_sigma: flags.minSigma },
    max_tip_mass: flags.maxTipMass,
    max_knot_position: flags.maxKnotPosition,
    max_joint_speed: flags.maxJointSpeed,
    max_joint_acceleration: flags.maxJointAcceleration,
    max_joint_error: flags.maxJointError,
  });
  const result = await cross_entropy(search.module, options);
  const found = search.command(result.params);
  const command = { ...found, description: undefined, derived_by: [...found.derived_by, commandLine()] };
  await writeOut(flags.out, () => readableJson(command));
  print(flags, { command, ...result }, [flags.out ? `Wrote ${flags.out}.` : readableJson(command)]);
  conclude(result, flags.out);
}

function run(flags: SearchFlags): Promise<void> {
  const farewell = flags.checkpoint
    ? `Stopped. The same command resumes from ${flags.checkpoint}.`
    : "Stopped. With --checkpoint FILE a search can be resumed.";
  return untilInterrupted((signal) => {
    const options = searchOptionsOf(flags, signal);
    return flags.task === undefined ? searchThrow(flags, options) : searchTask(flags.task, flags, options);
  }, farewell);
}

const throwFlags = withThrowFlags(
  defineCommand(
    "search",
    "find a throw that ties the knot, by the cross-entropy method",
    "--seed 1 --out throw.json",
    "--rope 2 --homotopy --checkpoint search.json --out throw.json",
    "--task whip.mjs --population 24",
  ),
  "report",
)
  .option("--segments <counts>", "segment counts that candidates take in turn, such as 36,72", listOf(count))
  .addOption(
    new Option("--homotopy [counts]", "solve at each of these segment counts, one after another")
      .preset("36,48,60,72")
      .argParser(listOf(count))
      .conflicts("segments"),
  )
  .option("--sigma <m>", "the first generation's spread of the control points (default: 0.08)", positive)
  .option("--min-sigma <m>", "the least spread, which sets the width of the basin (default: 0.01)", positive)
  .option("--no-coarse", "candidates take the re-runs' physics steps, not steps twice as long")
  .option("--max-tip-mass <kg>", "search the tip's mass too, up to this", positive)
  .option("--cinch", "search a yank after the throw too")
  .option("--max-knot-position <share>", "a knot further along the rope is no success (default: 1)", positive)
  .option("--max-joint-speed <rad/s>", "a limit on the arm (default: 11)", positive)
  .option("--max-joint-acceleration <rad/s²>", "a limit on the arm (default: 181)", positive)
  .option("--max-joint-error <rad>", "a limit on the dynamic arm's tracking error (default: 0.058)", positive);

export const searchCommand = withExecutorFlags(
  withTaskFlag(throwFlags)
    .option("--population <count>", "candidates in a generation", count, 48)
    .option("--generations <count>", "the most generations, at each segment count of a homotopy", count, 20)
    .option("--repeats <count>", "perturbed rollouts of each candidate, which must all succeed (default: 1)", count)
    .option(
      "--trials <count>",
      `re-runs that check a promising result; 0 takes the last one (default: ${THROW_TRIALS}, or 0 for --task)`,
      whole,
    )
    .option(
      "--target-rate <share>",
      `stop when this share of them succeed (default: ${THROW_RATE}, or never for --task)`,
      positive,
    )
    .option("--seed <number>", "seed the search (default: 0)", whole)
    .option("--checkpoint <file>", "save progress here, and resume from it if it exists")
    .addOption(outOption("the command file, or the result of a --task")),
).action(run);
