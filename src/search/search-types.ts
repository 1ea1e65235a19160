/** What a search takes and gives. */
import type { RunnerOptions } from "./executors/executor.ts";
import type { SuccessRate } from "./rate.ts";
import type { Params } from "./task.ts";

/** One generation of a search. */
export interface Generation<Name extends string = string> {
  /** Counted from 0, through all stages. */
  generation: number;
  /** The value of the task's `stages` that it ran at. */
  stage?: number;
  /** The best of its scores. */
  best_score: number;
  /** How many of its candidates succeeded. */
  successes: number;
  /** The mean that the next generation is drawn about. */
  params: Params<Name>;
  /** The standard deviations that it is drawn with. */
  sigma: Params<Name>;
}

/** Trials of one set of values, with seeds that no candidate had. */
export interface Rerun<Name extends string = string> extends SuccessRate {
  /** How many generations came before it. */
  generations: number;
  /** The value of the task's `stages` that it ran at. */
  stage?: number;
  /** The values. */
  params: Params<Name>;
  /** The mean score of the trials. */
  score: number;
  /** Whether the values became the best of their stage. */
  accepted: boolean;
}

/** Options of {@link cross_entropy}. */
export interface SearchOptions<Name extends string = string> extends RunnerOptions {
  /** Candidates in a generation. @defaultValue 48 */
  population?: number;
  /** The most generations at each stage. @defaultValue 20 */
  generations?: number;
  /** Fixes every draw, and the seeds that rollouts get. @defaultValue 0 */
  seed?: number;
  /**
   * Rollouts of each candidate, with different seeds. Its score is their mean, and it succeeds only if all do, which
   * favours wide basins. @defaultValue 1
   */
  repeats?: number;
  /**
   * A promising mean is re-run this many times, and is the new best only if it does as well as the best so far did.
   * With 0 the result is the last mean, re-run once. @defaultValue 0
   */
  trials?: number;
  /** A stage ends once this fraction of a re-run's `trials` succeed. A re-run that cannot may stop early. @defaultValue every generation runs */
  target_rate?: number;
  /** A file that is replaced after every generation and re-run. If it exists, the search resumes from it. Node only. */
  checkpoint?: string;
  /** Called after each generation, also those that a checkpoint holds. */
  on_progress?(generation: Generation<Name>): void;
  /** Called after each re-run, likewise. */
  on_rerun?(rerun: Rerun<Name>): void;
}

/** What a search found. */
export interface SearchResult<Name extends string = string> {
  /** The mean of a generation. It lies amid good candidates, so it is more robust than the luckiest one. */
  params: Params<Name>;
  /** Its mean score in its re-run. */
  score: number;
  /** Whether its re-run reached `target_rate`, or without one succeeded every time. */
  success: boolean;
  /** How often its re-run succeeded. */
  rate: SuccessRate;
  /** Each generation in order. */
  history: Generation<Name>[];
  /** Each re-run in order. */
  reruns: Rerun<Name>[];
}
