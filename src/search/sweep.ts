/** Success rates over a grid of parameters. */
import * as z from "zod";
import { SceneError } from "../base/errors.ts";
import { unknownName } from "../base/suggest.ts";
import { parseOptions } from "../base/validate.ts";
import { seededRandom } from "../math/random.ts";
import { runnerOptions, withExecutor, type RunnerOptions } from "./executors/executor.ts";
import { firstGaussian } from "./gaussian.ts";
import { tally, type SuccessRate } from "./rate.ts";
import { loadTask, type TaskModule } from "./task-module.ts";
import { callback, type Params, type Task } from "./task.ts";

/** Options of {@link sweep}. */
export interface SweepOptions<Name extends string = string> extends RunnerOptions {
  /** The values to try, for some of the task's parameters. The others stay at their `start`. */
  grid: Partial<Record<Name, ArrayLike<number>>>;
  /** Rollouts in each cell. Every cell gets the same seeds, so cells differ by their values alone. @defaultValue 10 */
  repeats?: number;
  /** Fixes those seeds. @defaultValue 0 */
  seed?: number;
  /** Called as rollouts finish. */
  on_progress?(done: number, total: number): void;
}

/** One combination of a grid's values. */
export interface SweepCell extends SuccessRate {
  /** The values. */
  params: Params;
  /** The mean score of its rollouts. */
  score: number;
}

/** What a sweep measured. */
export interface SweepResult {
  /** The values that were tried. */
  grid: Record<string, number[]>;
  /** Every combination, with the last parameter changing fastest. */
  cells: SweepCell[];
}

const MAX_ROLLOUTS = 1e6;

const sweepOptions = runnerOptions.extend({
  grid: z
    .record(
      z.string(),
      z
        .array(z.number())
        .min(1)
        .refine((values) => new Set(values).size === values.length, "a list of different values"),
    )
    .refine((grid) => Object.keys(grid).length > 0, "an object with at least one parameter")
    .describe("the values to try, for example { speed: [1, 2, 3] }"),
  repeats: z.int().min(1).describe("the rollouts in each cell, for example 10").default(10),
  seed: z.int().min(0).describe("a whole number, for example 1").default(0),
  on_progress: callback,
});

function checkGrid({ params }: Task, grid: Record<string, number[]>, repeats: number): void {
  for (const [name, values] of Object.entries(grid)) {
    if (!Object.hasOwn(params, name)) throw unknownName("parameter", name, Object.keys(params), "grid");
    const { min = -Infinity, max = Infinity } = params[name];
    const outside = values.find((value) => value < min || value > max);
    if (outside === undefined) continue;
    const bound = outside < min ? `at least ${min}` : `at most ${max}`;
    const details = { field: "grid", fix: "keep the grid within the parameter's bounds, in SI units." };
    throw new SceneError(`sweep: ${name} must be ${bound}, got ${outside}.`, details);
  }
  const rollouts = Object.values(grid).reduce((product, { length }) => product * length, repeats);
  if (rollouts > MAX_ROLLOUTS) {
    const details = { field: "grid", fix: "try fewer values, or fewer repeats." };
    throw new SceneError(`sweep: the grid needs ${rollouts} rollouts, and the most is ${MAX_ROLLOUTS}.`, details);
  }
}

/** Runs a task several times at every combination of a grid's values. A task with `stages` runs at its last. */
export async function sweep<Name extends string = string>(
  source: Task<Name> | TaskModule,
  options: SweepOptions<Name>,
): Promise<SweepResult> {
  const { grid, repeats, seed } = parseOptions(sweepOptions, options, "sweep");
  const loaded = await loadTask(source);
  checkGrid(loaded.task, grid, repeats);
  const combinations = Object.entries(grid).reduce<Params[]>(
    (all, [name, values]) => all.flatMap((params) => values.map((value) => ({ ...params, [name]: value }))),
    [{}],
  );
  const start = firstGaussian(loaded.task).params;
  const firstSeed = Math.floor(seededRandom(seed).uniform() * 2 ** 30);
  const context = { stage: loaded.task.stages?.at(-1), rerun: true };
  const candidates = combinations.flatMap((params) =>
    Array.from({ length: repeats }, (_, k) => ({ params: { ...start, ...params }, seed: firstSeed + k, ...context })),
  );
  const outcomes = await withExecutor(loaded, options, (evaluate) =>
    evaluate(candidates, (done) => options.on_progress?.(done, candidates.length)),
  );
  const cells = combinations.map((params, i) => ({ params, ...tally(outcomes.slice(i * repeats, (i + 1) * repeats)) }));
  return { grid, cells };
}
