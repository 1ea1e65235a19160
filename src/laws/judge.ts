/** Runs one law: its fixed cases, then its drawn ones. A failure is traced to a setting, or else shrunk. */
import fc from "fast-check";
import type { FlagsInForce } from "../index.ts";
import type { Statement } from "./law.ts";
import { Trial, type Configuration, type RankedFigure } from "./trial.ts";
import type { LawCase, LawFigure, LawResult } from "./types.ts";

/** Each step of shrinking is a whole simulation, so it stops after this many. */
const MAX_SHRINKS = 24;

/** A flag that somebody set, and how a message names that: `ALLOY_STICK_ANCHOR=0`. */
export interface Setting {
  key: keyof FlagsInForce;
  text: string;
  /** The flag's value when nobody sets it. */
  unset: FlagsInForce[keyof FlagsInForce];
}

export interface JudgeOptions extends Configuration {
  settings?: Setting[];
  /** In place of the law's own count of drawn cases. */
  draws?: number;
  signal?: AbortSignal;
}

export type Verdict = Omit<LawResult, "id" | "group" | "claim" | "wall_s" | "repeat">;

interface Outcome {
  input: LawCase;
  figures: RankedFigure[];
  failure?: string;
}

async function runCase(law: Statement, input: LawCase, configuration: Configuration): Promise<Outcome> {
  const trial = new Trial(configuration);
  try {
    await law.check(trial, input);
    if (law.healthy !== false) trial.checkHealth();
    return { input, figures: trial.figures };
  } catch (error) {
    return { input, figures: trial.figures, failure: error instanceof Error ? error.message : String(error) };
  } finally {
    for (const sim of trial.sims) sim.close();
  }
}

/** For each name, the figure that came nearest to its bound. */
function worstFigures(outcomes: Outcome[]): LawFigure[] {
  const worst = new Map<string, RankedFigure>();
  for (const ranked of outcomes.flatMap(({ figures }) => figures)) {
    const before = worst.get(ranked.figure.name);
    if (!before || ranked.used > before.used) worst.set(ranked.figure.name, ranked);
  }
  return [...worst.values()].map(({ figure }) => figure);
}

/** The setting without which a failed case passes; failing that, all of them together. */
async function findCause(law: Statement, input: LawCase, options: JudgeOptions): Promise<string | undefined> {
  const { settings = [] } = options;
  for (const suspects of [...settings.map((setting) => [setting]), ...(settings.length > 1 ? [settings] : [])]) {
    const flags = { ...options.flags, ...Object.fromEntries(suspects.map(({ key, unset }) => [key, unset])) };
    const { failure } = await runCase(law, input, { ...options, flags });
    if (failure === undefined) return suspects.map(({ text }) => text).join(" and ");
  }
  return undefined;
}

/** Drawn cases. A flag that somebody set is what is being judged, so it is not drawn. */
function drawnCases({ ranges = {}, fixed = [{}] }: Statement, settings: Setting[]): fc.Arbitrary<LawCase> {
  const [home] = fixed;
  const inputs: Record<string, fc.Arbitrary<unknown>> = {};
  for (const [name, range] of Object.entries(ranges)) {
    if (range && !settings.some(({ key }) => key === name)) inputs[name] = range.arbitrary(home[name]);
  }
  return fc.record(inputs).map((values) => ({ ...home, ...values }));
}

export async function judge(law: Statement, options: JudgeOptions): Promise<Verdict> {
  const { device, full, seed, settings = [], signal } = options;
  if (device === "gpu" && law.cpuOnly) return { passed: false, skipped: law.cpuOnly, cases: 0, figures: [] };
  const { fixed = [{}], fixedInFull = [], draws = [1, 12] } = law;
  const examples = [...fixed, ...(full ? fixedInFull : [])];
  const passes: Outcome[] = [];
  let failed: Outcome | undefined;
  let cause: string | undefined;
  let shrinks = 0;

  // Once a case has failed, every later call is fast-check trying a smaller one. Saying that it holds ends the search.
  const holds = async (input: LawCase): Promise<boolean> => {
    if (signal?.aborted || (failed && (cause !== undefined || ++shrinks > MAX_SHRINKS))) return true;
    const outcome = await runCase(law, input, options);
    if (outcome.failure === undefined) {
      if (!failed) passes.push(outcome);
      return true;
    }
    if (!failed) cause = await findCause(law, input, options);
    failed = outcome;
    return false;
  };
  await fc.check(fc.asyncProperty(drawnCases(law, settings), holds), {
    seed,
    examples: examples.map((example): [LawCase] => [example]),
    numRuns: examples.length + (law.ranges ? (options.draws ?? draws[Number(full)]) : 0),
    unbiased: true,
  });
  signal?.throwIfAborted();
  if (!failed) return { passed: true, cases: passes.length, figures: worstFigures(passes) };
  return {
    passed: false,
    cases: passes.length + 1,
    figures: worstFigures([failed]),
    failure: failed.failure,
    counterexample: Object.fromEntries(Object.entries(failed.input).filter(([, value]) => value !== undefined)),
    ...(cause && { cause }),
  };
}
