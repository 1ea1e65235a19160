import { expect, test } from "vitest";
import { SceneError } from "../../src/index.ts";
import { success_rate, sweep, sweep_to_csv, sweep_to_svg, throw_trial } from "../../src/search/index.ts";
import { refusal } from "../support/sims.ts";
import parabola from "./parabola.mjs";

test("a rate's interval is Wilson's", () => {
  // The first example in Newcombe, Statistics in Medicine 17 (1998), 857.
  const { low, high } = success_rate(81, 263);
  expect([low, high]).toEqual([expect.closeTo(0.2553, 4), expect.closeTo(0.3662, 4)]);
});

test("each cell has its own rate and score, in the result, the table and the heat map", async () => {
  const result = await sweep(parabola, { grid: { x: [0, 1, 4], y: [-2, 0] }, repeats: 8 });
  expect(result.cells.map(({ successes }) => successes)).toEqual([0, 0, 2, 2, 8, 8]);
  expect(result.cells.map(({ score }) => score + 0)).toEqual([-1, -5, 0, -4, -9, -13]);
  const lines = sweep_to_csv(result).trim().split(/\r?\n/);
  expect([lines.length, lines[3]]).toEqual([7, expect.stringMatching(/^1,-2,2,8,/)]);
  expect(sweep_to_svg(result).match(/<rect/g).length).toBeGreaterThanOrEqual(6);
});

test("a grid beyond a parameter's bounds is refused", async () => {
  expect((await refusal(() => sweep(parabola, { grid: { x: [-6] } }), SceneError)).message).toContain("at least -5");
});

test("the tuned throw ties at its own speed, and not at a third of it", async () => {
  const source = throw_trial();
  const own = source.data.duration / 0.7;
  const options = { grid: { time_scale: [own, 3 * own] }, repeats: 1, executor: { kind: "threads", threads: 1 } };
  expect((await sweep(source, options)).cells.map(({ rate }) => rate)).toEqual([1, 0]);
});
