/** The cross-entropy method: draw candidates from a Gaussian, and move it to the best of them. */
import * as z from "zod";
import { parseOptions } from "../base/validate.ts";
import { seededRandom, type Random } from "../math/random.ts";
import { openJournal, type Journal } from "./checkpoint.ts";
import { runnerOptions, withExecutor, type Evaluate } from "./executors/executor.ts";
import { draw, firstGaussian, refit, type Gaussian } from "./gaussian.ts";
import { success_rate, tally } from "./rate.ts";
import type { Generation, Rerun, SearchOptions, SearchResult } from "./search-types.ts";
import { loadTask, type TaskModule } from "./task-module.ts";
import { callback, type Outcome, type Task } from "./task.ts";

const searchOptions = runnerOptions
  .extend({
    population: z.int().min(4).max(1e5).describe("the candidates in a generation, for example 48").default(48),
    generations: z.int().min(1).describe("the number of generations, for example 20").default(20),
    seed: z.int().min(0).describe("a whole number, for example 1").default(0),
    repeats: z.int().min(1).max(1000).describe("the rollouts of each candidate, for example 3").default(1),
    trials: z.int().min(0).max(1e5).describe("the rollouts of a re-run, for example 40").default(0),
    target_rate: z.number().positive().max(1).describe("a share of successes, for example 0.95").optional(),
    checkpoint: z.string().min(1).describe('a path, for example "search.checkpoint.json"').optional(),
    on_progress: callback,
    on_rerun: callback,
  })
  .refine(({ trials, target_rate }) => trials > 0 || target_rate === undefined, {
    path: ["trials"],
    message: "above 0 if there is a target_rate",
  });

type Settings = Omit<z.output<typeof searchOptions>, "on_progress" | "on_rerun"> &
  Pick<SearchOptions, "on_progress" | "on_rerun">;

/** If success is the goal, a mean is worth a re-run once this fraction of its generation succeeds. */
const PROMISING_FRACTION = 0.5;
/** Candidates' seeds start below this, and re-runs' at twice as much. */
const SEED_RANGE = 2 ** 30;

/** A re-run that could miss its target makes this many trials at a time, and stops once it has. */
const TRIALS_AT_A_TIME = 16;

/** NaN ranks last. */
const rank = (score: number): number => (Number.isNaN(score) ? -Infinity : score);

class Search {
  readonly history: Generation[] = [];
  readonly reruns: Rerun[] = [];
  readonly #task: Task;
  readonly #settings: Settings;
  readonly #evaluate: Evaluate;
  readonly #journal: Journal;
  readonly #random: Random;
  readonly #firstSeed: number;
  #gaussian: Gaussian;

  constructor(task: Task, settings: Settings, evaluate: Evaluate, journal: Journal) {
    [this.#task, this.#settings, this.#evaluate, this.#journal] = [task, settings, evaluate, journal];
    this.#random = seededRandom(settings.seed);
    this.#firstSeed = Math.floor(this.#random.uniform() * SEED_RANGE);
    this.#gaussian = firstGaussian(task);
  }

  /** Searches at one stage, from where the last one ended, and gives its best. */
  async solve(stage: number | undefined): Promise<Rerun> {
    const { generations, population, trials, target_rate = Infinity } = this.#settings;
    let best = trials > 0 && this.history.length > 0 ? await this.#challenge(stage, undefined, false) : undefined;
    for (let left = generations - 1; left >= 0 && !(best && best.rate >= target_rate); left--) {
      const { successes, best_score } = await this.#advance(stage);
      const promising =
        this.#task.goal === "success"
          ? successes >= PROMISING_FRACTION * population
          : best_score > rank(best?.score ?? NaN);
      if (left === 0 || (trials > 0 && promising)) best = await this.#challenge(stage, best, left === 0);
    }
    this.#gaussian.params = (best as Rerun).params;
    return best as Rerun;
  }

  async #advance(stage: number | undefined): Promise<Generation> {
    const { population, repeats } = this.#settings;
    const generation = this.history.length;
    // A resumed search draws too, so that its random numbers go on from the same place.
    const drawn = draw(this.#task, this.#gaussian, population, this.#random);
    if (!this.#journal.history[generation]) {
      // Both of a mirrored pair meet the same noise, so that only their values tell them apart.
      const pairSeed = (i: number): number =>
        this.#firstSeed + repeats * (generation * Math.ceil(population / 2) + Math.floor(i / 2));
      const outcomes = await this.#evaluate(
        drawn.flatMap((params, i) =>
          Array.from({ length: repeats }, (_, k) => ({ params, seed: pairSeed(i) + k, stage })),
        ),
      );
      const scored = drawn.map((values, i) => {
        const { score, rate } = tally(outcomes.slice(i * repeats, (i + 1) * repeats));
        return { values, score, success: rate === 1 && !Number.isNaN(score) };
      });
      this.#journal.history.push({
        generation,
        ...(stage !== undefined && { stage }),
        best_score: scored.reduce((most, { score }) => (score > most || Number.isNaN(most) ? score : most), NaN),
        successes: scored.filter(({ success }) => success).length,
        ...refit(this.#task, this.#gaussian, scored),
      });
      await this.#journal.save();
    }
    const result = this.#journal.history[generation];
    this.#gaussian = { params: result.params, sigma: result.sigma };
    this.history.push(result);
    this.#settings.on_progress?.(structuredClone(result));
    return result;
  }

  /** Trials of the present mean on fresh seeds. Unless `inFull`, they stop once the target is out of reach. */
  async #rerun(stage: number | undefined, inFull: boolean): Promise<Outcome[]> {
    const { target_rate } = this.#settings;
    const { params } = this.#gaussian;
    const trials = Math.max(1, this.#settings.trials);
    const seed = 2 * SEED_RANGE + this.#firstSeed + this.history.length * trials;
    const candidates = Array.from({ length: trials }, (_, k) => ({ params, seed: seed + k, stage, rerun: true }));
    if (inFull || target_rate === undefined || this.#task.goal !== "success") return this.#evaluate(candidates);
    const outcomes: Outcome[] = [];
    while (candidates.length > 0) {
      outcomes.push(...(await this.#evaluate(candidates.splice(0, TRIALS_AT_A_TIME))));
      if ((tally(outcomes).successes + candidates.length) / trials < target_rate) break;
    }
    return outcomes;
  }

  /** Re-runs the present mean, and gives the better of it and `best`. A tie goes to the later one. */
  async #challenge(stage: number | undefined, best: Rerun | undefined, isLast: boolean): Promise<Rerun> {
    const { params } = this.#gaussian;
    const place = { generations: this.history.length, ...(stage !== undefined && { stage }) };
    let saved = this.#journal.reruns.find((old) => old.generations === place.generations && old.stage === stage);
    if (!saved) {
      const { successes, trials, score } = tally(await this.#rerun(stage, isLast));
      this.#journal.reruns.push((saved = { ...place, successes, trials, score }));
      await this.#journal.save();
    }
    const { successes, trials, score } = saved;
    const rate = success_rate(successes, trials);
    // Re-runs differ in length, so they compete by the rate that each has proven.
    const holdsUp = (other: Rerun): boolean =>
      this.#task.goal === "success" ? rate.low >= other.low : rank(score) >= rank(other.score);
    const accepted = !best || holdsUp(best) || rate.rate >= (this.#settings.target_rate ?? Infinity);
    const rerun = { ...place, params, ...rate, score, accepted };
    this.reruns.push(rerun);
    this.#settings.on_rerun?.(structuredClone(rerun));
    return accepted ? rerun : best;
  }
}

/**
 * Searches for the parameters that maximise a task's score. The same seed gives the same result, on any number of
 * threads or workers, and however often it is stopped and resumed.
 */
export async function cross_entropy<Name extends string = string>(
  source: Task<Name> | TaskModule,
  options: SearchOptions<Name> = {},
): Promise<SearchResult<Name>> {
  const settings = parseOptions(searchOptions, options, "cross_entropy");
  const loaded = await loadTask(source);
  const { task } = loaded;
  const { population, generations, seed, repeats, trials, target_rate } = settings;
  const journal = await openJournal(settings.checkpoint, {
    ...{ task: task.name, data: loaded.address?.data, params: task.params, goal: task.goal, stages: task.stages },
    ...{ seed, population, repeats, trials, target_rate },
    // A search of one stage may be resumed for more generations.
    generations: task.stages && generations,
  });
  return withExecutor(loaded, options, async (evaluate) => {
    const search = new Search(task, settings, evaluate, journal);
    const [first, ...later] = task.stages ?? [];
    let best = await search.solve(first);
    for (const stage of later) best = await search.solve(stage);
    const rate = success_rate(best.successes, best.trials);
    const { history, reruns } = search;
    return { params: best.params, score: best.score, success: rate.rate >= (target_rate ?? 1), rate, history, reruns };
  });
}
