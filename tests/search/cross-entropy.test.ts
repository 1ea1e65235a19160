import { expect, test } from "vitest";
import { Scene } from "../../src/index.ts";
import { cross_entropy, define_task } from "../../src/search/index.ts";

const wide = { start: 0, sigma: 1 };
const scoring = (params, outcome) =>
  define_task({ name: "test", params, evaluate: (candidates) => candidates.map((one) => outcome(one.params)) });
const bowl = scoring({ x: wide, y: wide }, ({ x, y }) => ({ score: -((x - 3) ** 2) - 10 * (y + 1) ** 2 }));

test("it finds a maximum, and the same seed gives the same search", async () => {
  const seen = [];
  const result = await cross_entropy(bowl, { seed: 1, generations: 25, on_progress: (one) => seen.push(one) });
  expect(result.params).toEqual({ x: expect.closeTo(3, 2), y: expect.closeTo(-1, 2) });
  expect(seen).toEqual(result.history);
  expect(await cross_entropy(bowl, { seed: 1, generations: 25 })).toEqual(result);
  expect((await cross_entropy(bowl, { seed: 2, generations: 25 })).params).not.toEqual(result.params);
});

test("it keeps within bounds, and ranks NaN last", async () => {
  const task = scoring({ x: { ...wide, max: 2 }, y: wide }, ({ x, y }) => {
    expect(x).toBeLessThanOrEqual(2);
    return { score: y > 1 ? NaN : x + y };
  });
  const { params } = await cross_entropy(task);
  expect(params).toEqual({ x: expect.closeTo(2, 1), y: expect.closeTo(1, 1) });
});

test("it ends at the best score, or amid the successes if they are the goal", async () => {
  const task = scoring({ x: { ...wide, min_sigma: 0.5 } }, ({ x }) => {
    const success = x > 1 && x < 3;
    return { score: success ? x : -Math.abs(x - 2), success };
  });
  expect((await cross_entropy(task)).params.x).toBeGreaterThan(2.6);
  const { params, success } = await cross_entropy({ ...task, goal: "success" }, { generations: 40 });
  expect(Math.abs(params.x - 2)).toBeLessThan(0.25);
  expect(success).toBe(true);
});

test("a task with a scene finds the height from which a rope falls to 1 m in 0.2 s", async () => {
  const task = define_task({
    name: "drop",
    params: { height: { start: 1.5, sigma: 0.3 } },
    scene({ height }) {
      const scene = new Scene();
      scene.add_rod("rope", { length: 0.1, radius: 0.003, segments: 3, pos: [0, 0, height], route: "rod_vbd" });
      return scene;
    },
    async rollout(sim) {
      await sim.run(0.2);
      return { score: -Math.abs(sim.get("rope/1.pos")[2] - 1) };
    },
  });
  const { params } = await cross_entropy(task, { population: 12, generations: 12 });
  expect(params.height).toBeCloseTo(1 + (9.81 * 0.2 ** 2) / 2, 2);
});

test("an abort rejects with its reason", async () => {
  const stop = new AbortController();
  const search = cross_entropy(bowl, { signal: stop.signal, on_progress: () => stop.abort(new Error("enough")) });
  await expect(search).rejects.toThrow("enough");
});

test.each([
  [/sigma must be above 0/, () => scoring({ x: { start: 0, sigma: 0 } }, () => ({ score: 0 }))],
  [/start must be between min and max/, () => scoring({ x: { ...wide, min: 1 } }, () => ({ score: 0 }))],
  [/either scene and rollout/, () => define_task({ name: "test", params: { x: wide }, scene: () => new Scene() })],
  [/score is missing/, () => cross_entropy(scoring({ x: wide }, () => ({ cost: 1 })))],
  [/population must be at least 4/, () => cross_entropy(bowl, { population: 1 })],
])("it refuses with %s", async (message, call) => {
  await expect(async () => call()).rejects.toThrow(message);
});
