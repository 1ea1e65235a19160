import { expect, test } from "vitest";
import { lineOf } from "../../scripts/gauntlet/report.mjs";
import { drawScene, FAMILY_NAMES, indicesOf, passes, runScene, setScene } from "../../scripts/gauntlet/trial.mjs";

test.each(FAMILY_NAMES)("the gauntlet's first scenes are neither silently wrong nor INVALID: %s", async (family) => {
  const results = [];
  for (const index of indicesOf(4, family)) results.push(await runScene(1, index));
  expect(results.filter((result) => !passes([result])).map(lineOf)).toEqual([]);
});

test("a scene depends only on its seed and index", () => {
  expect(drawScene(3, 17)).toEqual(drawScene(3, 17));
  expect(drawScene(3, 17).parameters).not.toEqual(drawScene(4, 17).parameters);
});

test("the scenes are valid, leave routes and segments to the library, and span the radii", () => {
  const rods = indicesOf(550).flatMap((index) => setScene(drawScene(1, index)).stage.rods);
  expect(rods.filter((rod) => "route" in rod || "segments" in rod)).toEqual([]);
  expect(Math.min(...rods.map(({ radius }) => radius))).toBeLessThan(0.00022);
  expect(Math.max(...rods.map(({ radius }) => radius))).toBeGreaterThan(0.014);
});
