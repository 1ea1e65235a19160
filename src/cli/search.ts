/** `alloy-rods search`: finds a throw that ties the knot. */
import { count, defineCommand, ExitCode, listOf, positive, print, remark, threadsOption, whole } from "./frame.ts";
import { outOption, writeOut } from "./output.ts";
import { commandText, throwOptionsOf, withThrowFlags, type ThrowFlags } from "./throws.ts";

interface SearchFlags extends ThrowFlags {
  segments?: number[];
  population: number;
  generations: number;
  sigma?: number;
  minSigma?: number;
  coarse?: boolean;
  maxJointSpeed?: number;
  maxJointAcceleration?: number;
  maxJointError?: number;
  seed?: number;
  threads?: number;
  out?: string;
}

/** The command line as it was typed, without the options that do not change the result. */
function commandLine(): string {
  const words = process.argv
    .slice(2)
    .filter((word, i, all) => !/^--(threads|json)/.test(word) && all[i - 1] !== "--threads");
  return ["alloy-rods", ...words.map((word) => (/^[\w./,=-]+$/.test(word) ? word : JSON.stringify(word)))].join(" ");
}

async function run(flags: SearchFlags): Promise<void> {
  const { cross_entropy, throw_search } = await import("../search/index.ts");
  const { population, generations, seed, segments, sigma, coarse, threads } = flags;
  const search = throw_search({
    ...(await throwOptionsOf(flags)),
    ...{ segments, sigma, coarse, threads, min_sigma: flags.minSigma },
    max_joint_speed: flags.maxJointSpeed,
    max_joint_acceleration: flags.maxJointAcceleration,
    max_joint_error: flags.maxJointError,
  });
  const { params, score, success, history } = await cross_entropy(search.task, {
    population,
    generations,
    seed,
    on_progress: ({ generation, successes, best_score }) =>
      remark(
        `Generation ${generation + 1} of ${generations}: ${successes} of ${population} tied, best score ${best_score.toFixed(2)}`,
      ),
  });
  const found = search.command(params);
  const command = { ...found, description: undefined, derived_by: [...found.derived_by, commandLine()] };
  await writeOut(flags.out, () => commandText(command));
  print(flags, { command, score, success, history }, [flags.out ? `Wrote ${flags.out}.` : commandText(command)]);
  if (success)
    return remark(`It ties the knot. For its rate: alloy-rods knot --command ${flags.out ?? "FILE"} --trials 100`);
  remark("The result is no success yet. Search on from it, or try another seed.");
  process.exitCode = ExitCode.FAILED;
}

export const searchCommand = withThrowFlags(
  defineCommand(
    "search",
    "find a throw that ties the knot, by the cross-entropy method",
    "--coarse --seed 1 --out throw.json",
  ),
  "report",
)
  .option("--segments <counts>", "segment counts that candidates take in turn, such as 36,72", listOf(count))
  .option("--population <count>", "candidates in a generation", count, 48)
  .option("--generations <count>", "how many generations to run", count, 20)
  .option("--sigma <m>", "the first generation's spread of the control points (default: 0.08)", positive)
  .option("--min-sigma <m>", "the least spread, which sets the width of the basin (default: 0.01)", positive)
  .option("--coarse", "take physics steps twice as long")
  .option("--max-joint-speed <rad/s>", "a limit on the arm (default: 11)", positive)
  .option("--max-joint-acceleration <rad/s²>", "a limit on the arm (default: 181)", positive)
  .option("--max-joint-error <rad>", "a limit on the dynamic arm's tracking error (default: 0.058)", positive)
  .option("--seed <number>", "seed the search (default: 0)", whole)
  .addOption(threadsOption())
  .addOption(outOption("the command file"))
  .action(run);
