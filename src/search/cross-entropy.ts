/** The cross-entropy method: draw candidates from a Gaussian, and move it to the best of them. */
import * as z from "zod";
import { seededRandom } from "../math/random.ts";
import { parseOptions } from "../math/validate.ts";
import { callback, define_task, evaluateAll, type Params, type Task } from "./task.ts";

/** One generation of a search. */
export interface Generation<Name extends string = string> {
  /** Counted from 0. */
  generation: number;
  /** The best of its scores. */
  best_score: number;
  /** How many of its candidates succeeded. */
  successes: number;
  /** The mean that the next generation is drawn about. */
  params: Params<Name>;
  /** The standard deviations that it is drawn with. */
  sigma: Params<Name>;
}

/** Options of {@link cross_entropy}. */
export interface SearchOptions<Name extends string = string> {
  /** Candidates in a generation. @defaultValue 48 */
  population?: number;
  /** How many generations to run. @defaultValue 20 */
  generations?: number;
  /** Fixes every draw, and the seeds that rollouts get. @defaultValue 0 */
  seed?: number;
  /** An abort rejects the search with the signal's reason. */
  signal?: AbortSignal;
  /** Called after each generation. */
  on_progress?(generation: Generation<Name>): void;
}

/** What a search found. */
export interface SearchResult<Name extends string = string> {
  /** The final mean. It lies amid good candidates, so it is more robust than the luckiest one. */
  params: Params<Name>;
  /** Its score, from a rollout of its own. */
  score: number;
  /** Whether that rollout succeeded. */
  success: boolean;
  /** Each generation in order. */
  history: Generation<Name>[];
}

const searchOptions = z.strictObject({
  population: z.int().min(4).describe("the candidates in a generation, for example 48").default(48),
  generations: z.int().min(1).describe("the number of generations, for example 20").default(20),
  seed: z.int().min(0).describe("a whole number, for example 1").default(0),
  signal: z.instanceof(AbortSignal).describe("the signal of an AbortController").optional(),
  on_progress: callback,
});

/** The elite is this share of a generation, or, if success is the goal, all that succeed when they are more. */
const ELITE_SHARE = 1 / 6;
/** How far the standard deviations move to the elite's in one generation. */
const SIGMA_RATE = 0.4;
/** If success is the goal and has been found, they also narrow by this factor until WANTED_SUCCESS succeed. */
const NARROWING = 0.88;
const WANTED_SUCCESS = 0.8;

/**
 * Searches for the parameters that maximise a task's score. The same seed gives the same result.
 *
 * Candidates come in pairs, mirrored about the mean, so the mean stays put where both succeed and moves only away from
 * failures. The elite's spread is taken about the old mean, which keeps it wide along a slope.
 */
export async function cross_entropy<Name extends string>(
  task: Task<Name>,
  options: SearchOptions<Name> = {},
): Promise<SearchResult<Name>> {
  const ranges = define_task(task).params;
  const { population, generations, seed, signal } = parseOptions(searchOptions, options, "cross_entropy");
  const each = (value: (name: Name) => number): Params<Name> =>
    Object.fromEntries(Object.keys(ranges).map((name) => [name, value(name as Name)])) as Params<Name>;
  const clamp = (name: Name, value: number): number =>
    Math.min(Math.max(value, ranges[name].min ?? -Infinity), ranges[name].max ?? Infinity);

  const random = seededRandom(seed);
  let nextSeed = Math.floor(random.uniform() * 2 ** 30);
  let params = each((name) => ranges[name].start);
  let sigma = each((name) => ranges[name].sigma);
  const history: Generation<Name>[] = [];
  for (let generation = 0; generation < generations; generation++) {
    signal?.throwIfAborted();
    const drawPair = () => {
      const offset = each((name) => sigma[name] * random.normal());
      const seed = nextSeed++;
      return [1, -1].map((sign) => ({ params: each((name) => clamp(name, params[name] + sign * offset[name])), seed }));
    };
    const candidates = Array.from({ length: Math.ceil(population / 2) }, drawPair)
      .flat()
      .slice(0, population);
    const ranked = (await evaluateAll(task, candidates, signal))
      .map((outcome, i) => ({ ...outcome, values: candidates[i].params }))
      .filter(({ score }) => !Number.isNaN(score))
      .sort((a, b) => b.score - a.score);
    const winners = ranked.filter(({ success }) => success);
    const least = Math.max(2, Math.round(ELITE_SHARE * population));
    const found = task.goal === "success" ? winners.length : 0;
    const elite = found >= least ? winners : ranked.slice(0, least);
    const narrowing = found > 1 && found < WANTED_SUCCESS * population ? NARROWING : 1;
    if (elite.length > 0) {
      // Among mere good scores the best count most; successes count alike.
      const weights = elite.map((_, rank) => (elite === winners ? 1 : Math.log((elite.length + 1) / (rank + 1))));
      const total = weights.reduce((a, b) => a + b);
      const mean = (of: (values: Params<Name>) => number): number =>
        elite.reduce((sum, { values }, rank) => sum + (weights[rank] / total) * of(values), 0);
      sigma = each((name) => {
        const spread = Math.sqrt(mean((values) => (values[name] - params[name]) ** 2));
        return Math.max(narrowing * (sigma[name] + SIGMA_RATE * (spread - sigma[name])), ranges[name].min_sigma ?? 0);
      });
      params = each((name) =>
        clamp(
          name,
          mean((values) => values[name]),
        ),
      );
    }
    history.push({ generation, best_score: ranked[0]?.score ?? NaN, successes: winners.length, params, sigma });
    options.on_progress?.(structuredClone(history[generation]));
  }
  signal?.throwIfAborted();
  const [{ score, success = false }] = await evaluateAll(task, [{ params, seed: nextSeed }], signal);
  return { params, score, success, history };
}
