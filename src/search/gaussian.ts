/** The distribution that the cross-entropy method draws from, and how it moves. */
import type { Random } from "../math/random.ts";
import type { Outcome, Params, Task } from "./task.ts";

/** Independent Gaussians, one for each parameter. */
export interface Gaussian {
  params: Params;
  sigma: Params;
}

/** The elite is this fraction of a generation, or, if success is the goal, all that succeed when they are more. */
const ELITE_FRACTION = 1 / 6;
/** How far the standard deviations move to the elite's in one generation. */
const SIGMA_RATE = 0.4;
/** If success is the goal and has been found, they also narrow by this factor until WANTED_SUCCESS succeed. */
const NARROWING = 0.88;
const WANTED_SUCCESS = 0.8;

const each = (task: Task, value: (name: string) => number): Params =>
  Object.fromEntries(Object.keys(task.params).map((name) => [name, value(name)]));

function clamped(task: Task, value: (name: string) => number): Params {
  return each(task, (name) => {
    const { min = -Infinity, max = Infinity } = task.params[name];
    return Math.min(Math.max(value(name), min), max);
  });
}

export function firstGaussian(task: Task): Gaussian {
  const { params } = task;
  return { params: each(task, (name) => params[name].start), sigma: each(task, (name) => params[name].sigma) };
}

/** Candidates in pairs, mirrored about the mean, so the mean stays put where both succeed. */
export function draw(task: Task, { params, sigma }: Gaussian, population: number, random: Random): Params[] {
  const drawPair = (): Params[] => {
    const offset = each(task, (name) => sigma[name] * random.normal());
    return [1, -1].map((sign) => clamped(task, (name) => params[name] + sign * offset[name]));
  };
  return Array.from({ length: Math.ceil(population / 2) }, drawPair)
    .flat()
    .slice(0, population);
}

/** The Gaussian moved to the elite. Their spread is taken about the old mean, which keeps it wide along a slope. */
export function refit(task: Task, { params, sigma }: Gaussian, scored: (Outcome & { values: Params })[]): Gaussian {
  const ranked = scored.filter(({ score }) => !Number.isNaN(score)).sort((a, b) => b.score - a.score);
  const winners = ranked.filter(({ success }) => success);
  const least = Math.max(2, Math.round(ELITE_FRACTION * scored.length));
  const found = task.goal === "success" ? winners.length : 0;
  const elite = found >= least ? winners : ranked.slice(0, least);
  if (elite.length === 0) return { params, sigma };
  const narrowing = found > 1 && found < WANTED_SUCCESS * scored.length ? NARROWING : 1;
  // Among mere good scores the best count most; successes count alike.
  const weights = elite.map((_, rank) => (elite === winners ? 1 : Math.log((elite.length + 1) / (rank + 1))));
  const total = weights.reduce((a, b) => a + b);
  const mean = (of: (values: Params) => number): number =>
    elite.reduce((sum, { values }, rank) => sum + (weights[rank] / total) * of(values), 0);
  return {
    params: clamped(task, (name) => mean((values) => values[name])),
    sigma: each(task, (name) => {
      const spread = Math.sqrt(mean((values) => (values[name] - params[name]) ** 2));
      const moved = narrowing * (sigma[name] + SIGMA_RATE * (spread - sigma[name]));
      return Math.max(moved, task.params[name].min_sigma ?? 0);
    }),
  };
}
