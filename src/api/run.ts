/** `step`, `run` and `settle`. */
import * as z from "zod";
import { healthOf } from "../health/report.ts";
import { SceneError } from "../math/errors.ts";
import { parseOptions, show } from "../math/validate.ts";
import { Header } from "../model/readout.ts";
import { checkWorlds, worldList } from "./arguments.ts";
import { Recorder } from "./recorder.ts";
import { byName, runTargetsRequest } from "./robot-commands.ts";
import type { Runtime } from "./runtime.ts";
import { advance } from "./stepping.ts";
import { RecordedTrajectory, type Trajectory, type TrajectoryKeys } from "./trajectory.ts";

/** Two years at a control period of 0.03 s. Counts of periods then stay small integers. */
const MOST_PERIODS = 2 ** 31 - 1;

/** The share of a time that rounding it to whole periods may change without a warning. */
const MOST_ROUNDING = 0.03;

const runOptions = z.strictObject({
  record: z
    .union([z.string(), z.array(z.string())])
    .describe('"all", a name or a state key, or a list of those, for example ["cable.points"]')
    .optional(),
  record_worlds: worldList,
  every: z.int().min(1).describe("the periods between frames, for example 10").optional(),
  targets: byName.optional(),
  signal: z.instanceof(AbortSignal, { error: "an AbortSignal" }).describe("an AbortController's signal").optional(),
});

function periodsIn(runtime: Runtime, seconds: number, method: string): number {
  const periods = typeof seconds === "number" && seconds >= 0 ? Math.round(seconds / runtime.spec.dt) : NaN;
  if (periods <= MOST_PERIODS) return periods;
  throw new SceneError(`${method}: seconds must be from 0 to ${MOST_PERIODS} periods, got ${show(seconds)}.`, {
    field: "seconds",
    fix: `give the simulated time in seconds, for example sim.${method}(2).`,
  });
}

/** Says once for each sim that a call takes another time than it was given. */
function noteRounding({ announced, spec: { dt } }: Runtime, seconds: number, periods: number, method: string): void {
  // The second bound lets through what is left of subtracting two equal times.
  if (announced.rounding || Math.abs(periods * dt - seconds) <= Math.max(MOST_ROUNDING * seconds, 1e-6 * dt)) return;
  announced.rounding = true;
  const [asked, taken] = [seconds, periods * dt].map((time) => Number(time.toPrecision(6)));
  console.warn(
    `alloy-rods: ${method}(${asked}) advances ${taken} s, since it takes whole periods of ${dt} s.\n` +
      `  fix: give a multiple of dt, or build with a dt that divides the time, such as dt: ${seconds}.`,
  );
}

export function step(runtime: Runtime, n: number): Promise<void> {
  return runtime.turns.take("step", true, async () => {
    if (!Number.isInteger(n) || n < 0 || n > MOST_PERIODS) {
      throw new SceneError(`step: n must be a whole number from 0 to ${MOST_PERIODS}, got ${show(n)}.`, {
        field: "n",
        fix: "give a count of control periods, or call sim.run(seconds).",
      });
    }
    if (!runtime.isReady) await runtime.ready();
    await advance(runtime, n);
  });
}

export function settle(runtime: Runtime, seconds: number): Promise<void> {
  return runtime.turns.take("settle", true, async () => {
    const periods = periodsIn(runtime, seconds, "settle");
    await runtime.ready();
    noteRounding(runtime, seconds, periods, "settle");
    await advance(runtime, periods);
    runtime.depart();
    runtime.enqueue([{ worlds: runtime.worlds, command: { kind: "settle" } }]);
    runtime.stage.mirror.settle();
  });
}

export async function run(runtime: Runtime, seconds: number, options: unknown): Promise<Trajectory> {
  const total = periodsIn(runtime, seconds, "run");
  const { record = [], record_worlds, every = 1, targets = {}, signal } = parseOptions(runOptions, options, "run");
  const worlds = checkWorlds(record_worlds, runtime.worlds, "run", "record_worlds");
  const request = runTargetsRequest(runtime.worlds, targets, total);
  return runtime.turns.take("run", true, async () => {
    signal?.throwIfAborted();
    await runtime.ready();
    const { model, names, keys, mirror } = runtime.stage;
    const orders = request.orders(names);
    const recorded = keys.select(record === "all" ? record : [record].flat(), "record");
    if (recorded.length > 1) await runtime.sync();
    const recorder = new Recorder(mirror, recorded, worlds, total, every);
    const [first, started] = [runtime.periods, performance.now()];
    noteRounding(runtime, seconds, total, "run");
    runtime.enqueue(orders);
    try {
      await advance(runtime, total, recorder, signal);
    } catch (error) {
      if (orders.length > 0) runtime.enqueue([{ worlds: runtime.worlds, command: { kind: "stopRamps" } }]);
      throw error;
    }
    const t = recorder.periods.map((period) => (first + period) * model.dt);
    const ends = worlds.map((world) => mirror.readouts[world][Header.TIME]);
    const trajectory = new RecordedTrajectory(recorder, keys, t, ends, {
      dt: model.dt,
      worlds: worlds.length,
      record_worlds: [...worlds],
      wall_s: (performance.now() - started) / 1000,
      periods: total,
      physics_steps: total * model.substeps,
      health: healthOf(mirror.readouts),
    });
    return trajectory as RecordedTrajectory & TrajectoryKeys;
  });
}
