import { expect, test } from "vitest";
import { throw_command } from "../../src/scenes/index.ts";
import { throw_search } from "../../src/search/index.ts";

const startOf = (task) => Object.fromEntries(Object.entries(task.params).map(([name, { start }]) => [name, start]));

test("the first control point stays, and tied ones move together", () => {
  const control_points = [
    [0, 0, 2],
    [0, 0, 2],
    [1, 0, 3],
    [1, 1, 2],
    [1, 1, 2],
  ];
  const { task, command } = throw_search({ command: { ...throw_command(), control_points } });
  const moved = Object.fromEntries(Object.entries(startOf(task)).map(([name, value]) => [name, value + 1]));
  expect(command(moved).control_points).toEqual([
    [0, 0, 2],
    [0, 0, 2],
    [2, 1, 4],
    [2, 2, 3],
    [2, 2, 3],
  ]);
});

test("a throw that ties outscores a slow one, in whichever world and turn each runs", async () => {
  const { task } = throw_search({ command: "tuned", coarse: true });
  const ties = [false, true, false, false, false, true];
  const good = startOf(task);
  const outcomes = await task.evaluate(
    ties.map((tie, seed) => ({ params: tie ? good : { ...good, duration: 2 }, seed })),
  );
  expect(outcomes.map(({ success }) => success === true)).toEqual(ties);
  expect(outcomes.map(({ score }) => (score > 4 ? "high" : score < 1 && "low"))).toEqual(
    ties.map((tie) => (tie ? "high" : "low")),
  );
});
