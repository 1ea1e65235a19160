import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { Scene } from "../../src/index.ts";
import { seededRandom } from "../../src/math/random.ts";
import { cross_entropy, define_task } from "../../src/search/index.ts";
import { workFolder } from "../support/cli.ts";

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

/** A task that notes every candidate that it is given. */
function watched(settings, outcome) {
  const seen = [];
  const evaluate = (candidates) => candidates.map((one) => (seen.push(one), outcome(one)));
  return { seen, task: define_task({ name: "test", params: { x: wide }, ...settings, evaluate }) };
}

test("repeats choose a wide basin over a higher, narrow one", async () => {
  // Noise of 0.3 seldom leaves the basin about -1, and mostly misses the ridge at 1.
  const { task } = watched({}, ({ params, seed }) => {
    const x = params.x + 0.3 * seededRandom(seed).normal();
    return { score: Math.abs(x + 1) < 0.7 ? 1 : Math.abs(x - 1) < 0.1 ? 2 : 0 };
  });
  const ends = (repeats) =>
    Promise.all([1, 2, 3].map(async (seed) => (await cross_entropy(task, { repeats, seed, population: 96 })).params.x));
  for (const x of await ends(30)) expect(Math.abs(x + 1)).toBeLessThan(0.5);
  for (const x of await ends(1)) expect(Math.abs(x - 1)).toBeLessThan(0.5);
});

describe("re-runs", () => {
  test("use seeds of their own, and keep out a mean that only looked better", async () => {
    // Candidates are told that more is better; in truth the best is at 2.
    const { task, seen } = watched({ params: { x: { ...wide, min_sigma: 0.3 } } }, ({ params: { x }, rerun }) => ({
      score: rerun ? -Math.abs(x - 2) : x,
    }));
    const { params, history, reruns } = await cross_entropy(task, { trials: 3, generations: 6 });
    expect(history.at(-1).params.x).toBeGreaterThan(4);
    expect(Math.abs(params.x - 2)).toBeLessThan(1);
    expect(reruns.at(-1).accepted).toBe(false);
    const seeds = (rerun) => seen.filter((one) => Boolean(one.rerun) === rerun).map(({ seed }) => seed);
    expect(new Set([...seeds(false), ...seeds(true)]).size).toBe(new Set(seeds(false)).size + seeds(true).length);
  });

  test("stop once the target is out of reach, and end the search once it is met", async () => {
    const { task, seen } = watched({ goal: "success" }, ({ rerun }) => ({
      score: 1,
      success: !rerun || seen.filter((one) => !one.rerun).length > 48,
    }));
    const { success, history, reruns } = await cross_entropy(task, { trials: 100, target_rate: 0.95 });
    expect([success, history.length]).toEqual([true, 2]);
    expect(reruns[0].trials).toBeLessThan(25);
    expect(reruns[1]).toMatchObject({ successes: 100, trials: 100, accepted: true });
  });
});

const staged = () =>
  watched({ goal: "success", stages: [2, 4, 6], params: { x: { ...wide, min_sigma: 0.5 } } }, ({ params, stage }) => ({
    score: -Math.abs(params.x - stage),
    success: Math.abs(params.x - stage) < 1,
  }));
const STAGED = { population: 12, trials: 4, target_rate: 1, seed: 1 };

test("stages are solved in order, each from the last one's result", async () => {
  const { task, seen } = staged();
  const { params, success, reruns } = await cross_entropy(task, STAGED);
  expect([success, Math.abs(params.x - 6) < 1]).toEqual([true, true]);
  expect(seen.map(({ stage }) => stage)).toEqual(seen.map(({ stage }) => stage).sort());
  expect(seen.find(({ stage }) => stage === 4).params).toEqual(reruns.findLast(({ stage }) => stage === 2).params);
});

describe("a checkpoint", () => {
  const { path } = workFolder();

  test("resumes to the same result after every generation, and repeats no rollout", async () => {
    const [whole, resumed] = [staged(), staged()];
    const expected = await cross_entropy(whole.task, STAGED);
    const options = { ...STAGED, checkpoint: path("stopped.json") };
    for (const { generation: last } of expected.history) {
      const stop = new AbortController();
      const on_progress = ({ generation }) => generation === last && stop.abort();
      await expect(cross_entropy(resumed.task, { ...options, on_progress, signal: stop.signal })).rejects.toThrow();
    }
    expect(await cross_entropy(resumed.task, options)).toEqual(expected);
    expect(resumed.seen).toEqual(whole.seen);
  });

  test("of version 1 still resumes", async () => {
    copyFileSync(new URL("checkpoint-1.json", import.meta.url), path("sample.json"));
    const { history } = JSON.parse(readFileSync(path("sample.json"), "utf8"));
    const result = await cross_entropy(staged().task, { ...STAGED, checkpoint: path("sample.json") });
    expect(result.history.slice(0, history.length)).toEqual(history);
    expect(result.history.length).toBeGreaterThan(history.length);
    expect(result.success).toBe(true);
  });

  test("of another search, or another file, is refused and left as it was", async () => {
    const checkpoint = path("other.json");
    await cross_entropy(bowl, { generations: 1, checkpoint });
    await expect(cross_entropy(bowl, { seed: 2, checkpoint })).rejects.toThrow(/its seed is 0, not 2/);
    writeFileSync(checkpoint, "[1]");
    await expect(cross_entropy(bowl, { checkpoint })).rejects.toThrow(/some other file/);
    expect(readFileSync(checkpoint, "utf8")).toBe("[1]");
  });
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
