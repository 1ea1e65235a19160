/** Success rates, and how sure they are. */
import * as z from "zod";
import { parseOptions } from "../base/validate.ts";
import type { Outcome } from "./task.ts";

/** A fraction of successes. */
export interface SuccessRate {
  /** How many trials succeeded. */
  successes: number;
  /** How many were made. */
  trials: number;
  /** Successes over trials. */
  rate: number;
  /** The lower end of the true rate's 95 % confidence interval. */
  low: number;
  /** Its upper end. */
  high: number;
}

/** 95 % of a Gaussian lies within this many standard deviations. */
const Z = 1.959964;

const counts = z
  .strictObject({ successes: z.int().min(0), trials: z.int().min(1) })
  .refine(({ successes, trials }) => successes <= trials, { path: ["successes"], message: "at most the trials" });

/** The rate with Wilson's score interval, which stays sound for few trials and for rates of 0 and 1. */
export function success_rate(successes: number, trials: number): SuccessRate {
  parseOptions(counts, { successes, trials }, "success_rate");
  const middle = (successes + Z ** 2 / 2) / (trials + Z ** 2);
  const half = (Z * Math.sqrt((successes * (trials - successes)) / trials + Z ** 2 / 4)) / (trials + Z ** 2);
  const [low, high] = [successes === 0 ? 0 : middle - half, successes === trials ? 1 : middle + half];
  return { successes, trials, rate: successes / trials, low, high };
}

/** The rate of `outcomes` and their mean score, which is NaN if any of theirs is. */
export function tally(outcomes: Outcome[]): SuccessRate & { score: number } {
  const score = outcomes.reduce((sum, outcome) => sum + outcome.score, 0) / outcomes.length;
  return { ...success_rate(outcomes.filter(({ success }) => success).length, outcomes.length), score };
}
