/** An acceptance law: a seeded property over the public interface that reports what it measured. */
import fc from "fast-check";
import { assert, test } from "vitest";
import { build } from "../../src/index.ts";
import { describeFigure, Figures } from "./figures.ts";

// A law states its own `flags`; whatever the shell holds must not reach it.
for (const name of ["STICK_ANCHOR", "CHAIN_GRIP", "IMPRATIO", "ROUTE", "DEVICE", "THREADS"]) {
  Reflect.deleteProperty(process.env, `ALLOY_${name}`);
}

const SEED = 1;

/** True under `npm run test:spec`, which runs every law over its full range and duration. */
export const FULL = process.env.ALLOY_FULL_LAWS === "1";

/** `full` under `npm run test:spec`, otherwise `quick`: a hold's length, or a list of cases. */
export const quickOrFull = <T>(quick: T, full: T): T => (FULL ? full : quick);

const STEPS = 1_000_000;
const share = fc.integer({ min: 0, max: STEPS }).map((step) => step / STEPS);

/** Uniform from `lo` to `hi`. (`fc.double` is uniform over bit patterns, so it crowds towards zero.) */
export const between = (lo: number, hi: number) => share.map((s) => lo + s * (hi - lo));

/** Uniform in the logarithm, for ranges that span decades. */
export const logBetween = (lo: number, hi: number) => share.map((s) => lo * (hi / lo) ** s);

/** One case of a law: it builds the simulations and takes the measurements. */
export class Trial extends Figures {
  readonly sims = [];

  /** As `build`, on one CPU thread. The law checks the simulation's health at the end, and closes it. */
  async build(sceneOrOptions = {}, options = {}) {
    const machine = { device: "cpu", threads: 1 };
    const sim = await ("schema" in sceneOrOptions || "add_rod" in sceneOrOptions
      ? build(sceneOrOptions, { ...machine, ...options })
      : build({ ...machine, ...sceneOrOptions }));
    this.sims.push(sim);
    return sim;
  }
}

export interface LawOptions<Case> {
  /** The case, or cases, that always run. */
  fixed?: Case | Case[];
  /** What the drawn cases vary. The first fixed case supplies the other fields. */
  ranges?: { [Key in keyof Case]?: fc.Arbitrary<Case[Key]> };
  /** How many cases are drawn in `npm test` and in `npm run test:spec`. @defaultValue [2, 12] */
  draws?: [quick: number, full: number];
  /** False for a law that is meant to end unhealthy. */
  healthy?: boolean;
  /** Why it cannot run here. */
  skip?: string | false;
}

type Claim<Case> = (trial: Trial, input: Case) => Promise<void>;

/**
 * Declares a law.
 *
 *   law("R3 an end torque twists by T L / GJ", { fixed: { torque: 1e-4 }, ranges: { torque: between(0, 1e-3) } },
 *     async (trial, { torque }) => {
 *       const sim = await trial.build({ gravity: [0, 0, 0] });
 *       ...
 *       trial.near("twist", measured, expected, { relative: 1e-4, unit: "rad" });
 *     });
 */
export function law<Case extends object>(name: string, claim: Claim<Case>): void;
export function law<Case extends object>(name: string, options: LawOptions<Case>, claim: Claim<Case>): void;
export function law(name, ...rest) {
  const claim = rest.pop();
  const { fixed = {}, ranges, draws = [2, 12], healthy = true, skip = false } = rest[0] ?? {};
  const examples = [fixed].flat();
  const cases = examples.length + (ranges ? quickOrFull(...draws) : 0);
  const drawn = fc.record(ranges ?? {}).map((values) => ({ ...examples[0], ...values }));

  test(name, async (context) => {
    if (skip) context.skip(skip);
    const closest = new Map();
    const property = fc.asyncProperty(drawn, async (input) => {
      const trial = new Trial(closest);
      try {
        await claim(trial, input);
        if (healthy) trial.sims.forEach(expectHealthy);
      } finally {
        for (const sim of trial.sims) sim.close();
      }
    });
    const run = await fc.check(property, {
      seed: SEED,
      examples: examples.map((example) => [example]),
      numRuns: cases,
      unbiased: true,
      // Shrinking would rerun the simulation hundreds of times.
      endOnFailure: true,
    });
    if (run.failed) {
      const cause = run.errorInstance;
      throw new Error(`${cause?.message}\nfor ${JSON.stringify(run.counterexample?.[0])}`, { cause });
    }
    // The validation page is made from these.
    context.task.meta.figures = [...closest.values()];
    const figures = [...closest.values()].map(describeFigure).join("; ");
    if (figures) await context.annotate(figures, cases > 1 ? `worst of ${cases} cases` : "measured");
  });
}

function expectHealthy(sim) {
  const { ok, problems } = sim.check();
  assert(ok, `check() fails: ${problems.map(({ what }) => what).join("; ")}`);
}
