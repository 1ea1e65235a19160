// Measures time and memory. Every time is the median of several warm rollouts.
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { build } from "alloy-rods";

export const OURS = "alloy-rods";
/** The optimising compiler needs about this many CPU seconds to settle. */
const WARM_UP = 1.5;
const MEASURE = 1.5;
const FEWEST_ROLLOUTS = 5;
/** A slow scene gets fewer rollouts, once they have taken this many CPU seconds. */
const PATIENCE = 15;

export function cpuSeconds() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

export const wallSeconds = () => performance.now() / 1e3;

setFlagsFromString("--expose-gc");
const collectGarbage = runInNewContext("gc");

/** The heap, plus the typed arrays and WebAssembly memory outside it. */
export async function bytesInUse() {
  // Array buffers are released some time after the collection that finds them dead.
  for (let pass = 0; pass < 3; pass++) {
    collectGarbage();
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
  const { heapUsed, external } = process.memoryUsage();
  return heapUsed + external;
}

export const buildOnOneCore = (scene, options = {}) => build(scene, { device: "cpu", threads: 1, ...options });

/** Seconds of `clock` per simulated second that `rollout(sim)` takes, once, on a `sim` that has not stepped. */
export async function timeRollout(sim, rollout, clock = cpuSeconds) {
  await sim.ready();
  const began = clock();
  await rollout(sim);
  const cost = (clock() - began) / sim.t;
  // A failed world is frozen and costs nothing.
  const { ok, problems } = sim.check();
  if (!ok) throw new Error(`The timed rollout is not valid: ${problems[0].what}`);
  return cost;
}

/** The median of `timeOnce()` after warming up. */
export async function warmMedian(timeOnce) {
  const repeat = async (seconds, fewest) => {
    const costs = [];
    const began = cpuSeconds();
    do costs.push(await timeOnce());
    while (cpuSeconds() - began < (costs.length < fewest ? PATIENCE : seconds));
    return costs;
  };
  await repeat(WARM_UP, 2);
  const costs = (await repeat(MEASURE, FEWEST_ROLLOUTS)).sort((a, b) => a - b);
  return costs[Math.floor(costs.length / 2)];
}

/** Each timer's median. They take turns, so that a change in the machine's pace reaches all alike. */
export async function medians(timers, rounds = 9, warmUpRounds = 3) {
  const costs = Object.keys(timers).map((name) => [name, []]);
  for (let round = -warmUpRounds; round < rounds; round++) {
    for (const [name, list] of costs) list[Math.max(0, round)] = await timers[name]();
  }
  return Object.fromEntries(costs.map(([name, list]) => [name, list.sort((a, b) => a - b)[rounds >> 1]]));
}

/** Our rows for scenes whose costs are compared with each other, timed by {@link medians}. */
export async function rowsInTurns(scenes, rollout, accuracy, ...rounds) {
  const sims = await Promise.all(scenes.map((scene) => buildOnOneCore(scene)));
  const costs = await medians(
    sims.map((sim) => () => (sim.reset(), timeRollout(sim, rollout))),
    ...rounds,
  );
  const rows = [];
  for (const [i, sim] of sims.entries()) {
    rows.push({ name: OURS, step: sim.physics_step, cost: costs[i], ...(await accuracy(sim)) });
    sim.close();
  }
  return rows;
}

/** The warm cost of `rollout(sim)` from a reset. It leaves `sim` at a rollout's end. */
export function costOf(sim, rollout, clock = cpuSeconds) {
  return warmMedian(() => {
    sim.reset();
    return timeRollout(sim, rollout, clock);
  });
}

/** Our row of a table: the cost of `rollout` on `scene`, and what `accuracy(sim)` says once it has run. */
export async function ourRow(scene, rollout, accuracy, options = {}) {
  const sim = await buildOnOneCore(scene, options);
  const cost = await costOf(sim, rollout);
  const row = { name: OURS, step: sim.physics_step, cost, ...(await accuracy(sim)) };
  sim.close();
  return row;
}

/** A peer's row, in a list that is empty without the peer. */
export function peerRows(result, accuracy) {
  if (!result) return [];
  const { name, step, cost, stable } = result;
  return [{ name, step, cost, ...(stable ? accuracy(result) : { note: "unstable" }) }];
}
