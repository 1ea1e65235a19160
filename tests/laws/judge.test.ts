import { expect, test } from "vitest";
import { DEFAULT_FLAGS } from "../../src/api/flags.ts";
import { laws, run_laws } from "../../src/laws/index.ts";
import { judge } from "../../src/laws/judge.ts";
import { between, logBetween, oneOf } from "../../src/laws/law.ts";

const QUICK = { device: "cpu", flags: DEFAULT_FLAGS, full: false, seed: 1 };
const HOME = { load: 0.2, mass: 1, kind: "a" };
const ranges = { mass: logBetween(0.1, 10), kind: oneOf("a", "b", "c"), load: between(0, 1) };

async function casesOf(seed) {
  const seen = [];
  await judge({ fixed: [HOME], ranges, draws: [200, 0], check: (_, input) => seen.push(input) }, { ...QUICK, seed });
  return seen;
}

test("the fixed case runs first, the draws fill their ranges, and the seed chooses them", async () => {
  const [first, ...drawn] = await casesOf(5);
  expect(first).toEqual(HOME);
  expect(drawn.every(({ load, mass }) => load >= 0 && load <= 1 && mass >= 0.1 && mass <= 10)).toBe(true);
  for (const isLow of [({ load }) => load < 0.5, ({ mass }) => mass < 1]) {
    expect(Math.abs(drawn.filter(isLow).length - 100)).toBeLessThan(25);
  }
  expect(await casesOf(5)).toEqual([first, ...drawn]);
  expect((await casesOf(6))[1]).not.toEqual(drawn[0]);
});

test.each([1, 2, 3])("a failure shrinks to the fixed case but for what matters (seed %i)", async (seed) => {
  const check = (trial, { load }) => trial.below("load", load, 0.6);
  const verdict = await judge({ fixed: [HOME], ranges, draws: [50, 0], check }, { ...QUICK, seed });
  expect(verdict).toMatchObject({ passed: false, counterexample: { mass: 1, kind: "a" } });
  expect(verdict.counterexample.load).toBeGreaterThanOrEqual(0.6);
  expect(verdict.counterexample.load).toBeLessThan(0.63);
  expect(verdict.figures).toEqual([{ name: "load", expected: "under 0.6", got: verdict.counterexample.load }]);
});

test.each([
  ["a figure that is NaN", (trial) => trial.near("x", NaN, 1, { absolute: 1 }), "x NaN"],
  ["one bit of difference", (trial) => trial.same("here", { a: [1, 0] }, { a: [1, -0] }), "differ here 1"],
  [
    "an unhealthy sim",
    async (trial) => {
      const sim = await trial.build();
      sim.on("health", () => undefined);
      sim.add_rod("cable", { length: 0.3, radius: 0.003, clamp: "start" });
      sim.apply_wrench("cable", { force: [1e4, 0, 0] });
      await sim.run(0.1);
    },
    "check() fails",
  ],
])("%s fails a law", async (_, check, words) => {
  expect(await judge({ check }, QUICK)).toMatchObject({ passed: false, failure: expect.stringContaining(words) });
});

test("only the setting that is at fault is blamed", async () => {
  const { laws: results } = await run_laws({ groups: ["F1b"], flags: { impratio: 200, stick_anchor: false } });
  expect(results[0].cause).toBe("flags.stick_anchor = false");
  expect(results[0].repeat).toMatch(/^run_laws\(\{"groups":\["F1b"\]/);
  const settings = [{ key: "impratio", text: "ALLOY_IMPRATIO=30", unset: 300 }];
  const verdict = await judge({ check: (trial) => trial.below("x", 1, 0) }, { ...QUICK, settings });
  expect(verdict).not.toHaveProperty("cause");
});

test("ids are unique, and a run can be stopped", async () => {
  expect(new Set(laws().map(({ id }) => id)).size).toBe(laws().length);
  const stop = new AbortController();
  const run = run_laws({ groups: ["routes"], signal: stop.signal, on_progress: () => stop.abort(new Error("enough")) });
  await expect(run).rejects.toThrow("enough");
});
