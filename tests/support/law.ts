/** Registers laws with vitest: those that ship in src/laws, and those that tests state for themselves. */
import { test } from "vitest";
import { DEFAULT_FLAGS } from "../../src/api/flags.ts";
import { chooseLaws } from "../../src/laws/catalogue.ts";
import { judge } from "../../src/laws/judge.ts";
import { describeFigure } from "../../src/laws/trial.ts";

export { between, logBetween, oneOf, wholeBetween } from "../../src/laws/law.ts";

/** ALLOY_LAW_SEED chooses the drawn cases. */
const SEED = Number(process.env.ALLOY_LAW_SEED || 1);

/** True under `npm run test:spec`, which runs every law over its full range and duration. */
export const FULL = process.env.ALLOY_FULL_LAWS === "1";

/** `full` under `npm run test:spec`, otherwise `quick`: a hold's length, or a list of cases. */
export const quickOrFull = <T>(quick: T, full: T): T => (FULL ? full : quick);

function register(name, statement, { skip = false, ...options } = {}) {
  test(name, async (context) => {
    if (skip) context.skip(skip);
    const verdict = await judge(statement, { device: "cpu", flags: DEFAULT_FLAGS, full: FULL, seed: SEED, ...options });
    const { skipped, failure, counterexample, cases, figures } = verdict;
    if (skipped) context.skip(skipped);
    if (failure !== undefined) throw new Error(`${failure}\nfor ${JSON.stringify(counterexample)}, seed ${SEED}`);
    // The validation page is made from these.
    context.task.meta.figures = figures;
    if (figures.length === 0) return;
    await context.annotate(figures.map(describeFigure).join("; "), cases > 1 ? `worst of ${cases} cases` : "measured");
  });
}

/** Registers the shipped laws of these groups or ids. `options` are `judge`'s, and `skip`: why they cannot run here. */
export function shippedLaws(names: string[], options = {}) {
  for (const shipped of chooseLaws(names)) register(`${shipped.id} ${shipped.claim}`, shipped, options);
}

/**
 * Declares a law that does not ship. Its options are those of a `Statement`, and `skip`.
 *
 *   law("an end torque twists by T L / GJ", { fixed: { torque: 1e-4 }, ranges: { torque: between(0, 1e-3) } },
 *     async (trial, { torque }) => {
 *       const sim = await trial.build({ gravity: [0, 0, 0] });
 *       ...
 *       trial.near("twist", measured, expected, { relative: 1e-4, unit: "rad" });
 *     });
 */
export function law(name, ...rest) {
  const check = rest.pop();
  const { fixed = {}, skip, ...options } = rest[0] ?? {};
  register(name, { ...options, fixed: [fixed].flat(), check }, { skip });
}
