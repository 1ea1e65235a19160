/** `alloy-rods sweep`: success rates over a grid of parameters. */
import { InvalidArgumentError, Option } from "commander";
import type { SweepResult, TaskModule } from "../search/index.ts";
import { columns, count, defineCommand, describeRate, print, remark, showProgress, whole } from "./command.ts";
import { executorOf, untilInterrupted, withExecutorFlags, withTaskFlag, type ExecutorFlags } from "./executors.ts";
import { writablePath } from "./paths.ts";
import { throwOptionsOf, withThrowFlags, type ThrowFlags } from "./throws.ts";

type Grid = Record<string, number[]>;

interface SweepFlags extends ThrowFlags, ExecutorFlags {
  segments?: number;
  grid?: Grid;
  repeats: number;
  seed?: number;
  out?: string[];
}

const MAX_VALUES = 1000;
/** Without `--grid`, the throw's own time scale and tip mass are multiplied by these. */
const USUAL_FACTORS = { time_scale: [0.9, 0.95, 1, 1.05, 1.1], tip_mass: [0.6, 1, 1.4] };

/** Drops the rounding errors of arithmetic on decimals. */
const tidy = (value: number): number => Number(value.toPrecision(12));

function addAxis(text: string, grid: Grid = {}): Grid {
  const [, name, list = ""] = /^\s*([^=]+?)\s*=(.+)$/.exec(text) ?? [];
  const isRange = list.includes(":");
  const values = list.split(isRange ? ":" : ",").map((part) => (part.trim() ? Number(part) : NaN));
  const [from, to, steps] = values;
  const isSoundRange = values.length === 3 && Number.isInteger(steps) && steps >= 2 && steps <= MAX_VALUES;
  if (!values.every(Number.isFinite) || (isRange && !isSoundRange)) {
    throw new InvalidArgumentError(
      `It must be name=a,b,c or name=from:to:count, with a count from 2 to ${MAX_VALUES}.`,
    );
  }
  if (Object.hasOwn(grid, name)) throw new InvalidArgumentError(`The grid already has ${name}.`);
  const spaced = (_: unknown, i: number): number => tidy((from * (steps - 1 - i) + to * i) / (steps - 1));
  return { ...grid, [name]: isRange ? Array.from({ length: steps }, spaced) : values };
}

async function subjectOf(flags: SweepFlags): Promise<[TaskModule, Grid]> {
  if (flags.task !== undefined) return [{ module: flags.task }, flags.grid ?? {}];
  const [{ throw_trial }, { loadTask }] = await Promise.all([
    import("../search/index.ts"),
    import("../search/task-module.ts"),
  ]);
  const source = throw_trial({ ...(await throwOptionsOf(flags)), segments: flags.segments });
  const { params } = (await loadTask(source)).task;
  const usual = Object.entries(USUAL_FACTORS).map(
    ([name, factors]) => [name, factors.map((factor) => Number((factor * params[name].start).toPrecision(4)))] as const,
  );
  const axes = flags.grid ? Object.entries(flags.grid) : usual;
  return [source, Object.fromEntries(axes.map(([name, values]) => [name.replaceAll("-", "_"), values]))];
}

function describe({ grid, cells }: SweepResult): string[] {
  const names = Object.keys(grid);
  const rows = cells.map((cell) => [
    ...names.map((name) => String(cell.params[name])),
    describeRate(cell),
    cell.score.toPrecision(3),
  ]);
  return columns([[...names, "successes (95 % interval)", "mean score"], ...rows]);
}

async function run(flags: SweepFlags, signal: AbortSignal): Promise<void> {
  const { sweep, sweep_to_csv, sweep_to_svg } = await import("../search/index.ts");
  const { writeWhole } = await import("../base/files.node.ts");
  const [source, grid] = await subjectOf(flags);
  let tenths = 0;
  const on_progress = (done: number, total: number): void => {
    const before = tenths;
    tenths = Math.floor((10 * done) / total);
    if (process.stderr.isTTY) showProgress(done / total);
    else if (tenths > before) remark(`${done} of ${total} rollouts`);
  };
  const { repeats, seed } = flags;
  const options = { grid, repeats, seed, signal, on_progress, executor: executorOf(flags) };
  const result = await sweep(source, options).finally(() => showProgress());
  for (const path of flags.out ?? []) {
    const format = /\.csv$/i.test(path) ? sweep_to_csv : /\.svg$/i.test(path) ? sweep_to_svg : JSON.stringify;
    await writeWhole(path, format(result));
  }
  print(flags, result, describe(result));
}

const throwFlags = withThrowFlags(
  defineCommand(
    "sweep",
    "measure success rates over a grid of parameters",
    "--grid time_scale=0.7:0.8:5 --grid tip_mass=0.03,0.05,0.07 --out basin.csv --out basin.svg",
  ),
  "tuned",
).option("--segments <count>", "how many segments the rope has", count);

export const sweepCommand = withExecutorFlags(
  withTaskFlag(throwFlags)
    .option(
      "--grid <name=values>",
      "a parameter and its values, a,b,c or from:to:count; repeat it for more. A throw has time_scale, tip_mass, " +
        "bend_stiffness, mass_per_length, friction and segments (default: the first two, about the throw's own)",
      addAxis,
    )
    .option("--repeats <count>", "perturbed trials in each cell", count, 10)
    .option("--seed <number>", "seed the perturbations (default: 0)", whole)
    .addOption(
      new Option("--out <file>", "write the table (.csv), a heat map (.svg) or .json; repeat it for more").argParser(
        (path, earlier: string[] = []) => [...earlier, writablePath(["csv", "svg", "json"])(path)],
      ),
    ),
).action((flags: SweepFlags) => untilInterrupted((signal) => run(flags, signal), "Stopped."));
