/** Advances a sim by whole periods: in one job if it can, and in several when listeners or a signal need a look in. */
import { flagNames, severityOf } from "../health/flags.ts";
import { worldHealth } from "../health/report.ts";
import { SimulationError } from "../math/errors.ts";
import { Header } from "../model/readout.ts";
import type { Outcome, WorldEvent } from "../solvers/backend.ts";
import type { Recorder } from "./recorder.ts";
import type { Runtime } from "./runtime.ts";

const PROGRESS_REPORTS = 100;
/** How long, in milliseconds, a run that can be aborted or watched keeps the event loop waiting. */
const SLICE_MS = 20;
const MOST_WORLDS_NAMED = 8;

/** The caller holds the turn, and the runtime is ready. */
export async function advance(
  runtime: Runtime,
  total: number,
  recorder?: Recorder,
  signal?: AbortSignal,
): Promise<void> {
  const { backend, events, stage, settings } = runtime;
  if (runtime.fault) throw runtime.fault;
  if (settings.precise) throwIfInvalid(runtime);
  if (total === 0) return;
  events.deliver(() => announceRoutes(runtime));
  runtime.depart();
  const reportEvery = Math.ceil(total / PROGRESS_REPORTS);
  const pacer = new Pacer();
  for (let done = 0; done < total;) {
    let periods = events.listenerCount("step") > 0 ? 1 : total - done;
    const watched = events.listenerCount("progress") > 0;
    if (watched) periods = Math.min(periods, reportEvery - (done % reportEvery));
    if (signal) periods = Math.min(periods, pacer.periods);
    const gripEvents = events.listenerCount("stick") + events.listenerCount("slip") > 0;
    let outcome: Outcome;
    try {
      outcome = await backend.advance({ periods, recording: recorder?.part(done, periods), gripEvents });
    } catch (error) {
      throw (runtime.fault = stepFailure(error));
    }
    runtime.turns.assertOpen("step");
    const before = runtime.periods;
    backend.read(stage.mirror.data);
    runtime.periods += periods;
    done += periods;
    recorder?.add(outcome.frames);
    events.deliver(() => {
      if (outcome.events.length > 0) announce(runtime, outcome.events, before);
      if (events.listenerCount("step") > 0) announceStep(runtime);
      if (watched && (done % reportEvery === 0 || done === total)) events.emit("progress", { done, total });
    });
    if (settings.precise) throwIfInvalid(runtime);
    if (done === total) return;
    await pacer.pause(periods);
    runtime.turns.assertOpen("step");
    signal?.throwIfAborted();
  }
}

/** Finds how many periods fill a slice of time, and lets timers and input run between slices. */
class Pacer {
  periods = 1;
  private jobStart: number | undefined;
  private sliceStart: number | undefined;

  async pause(periods: number): Promise<void> {
    const now = performance.now();
    const fitting = this.jobStart === undefined ? 1 : Math.floor((periods * SLICE_MS) / (now - this.jobStart + 1e-3));
    this.periods = Math.max(1, Math.min(2 * this.periods, fitting));
    if (now - (this.sliceStart ??= now) > SLICE_MS / 2) {
      await nextTask();
      this.sliceStart = performance.now();
    }
    this.jobStart = performance.now();
  }
}

/** Waits one turn of the event loop. A timer would not do: browsers stretch it to 4 ms, and to 1 s in a hidden tab. */
function nextTask(): Promise<void> {
  return new Promise((resume) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => resume(port1.close());
    port2.postMessage(0);
  });
}

function stepFailure(error: unknown): SimulationError {
  if (error instanceof SimulationError) return error;
  return new SimulationError(`a step failed: ${error instanceof Error ? error.message : String(error)}`, {
    fix: "call sim.reset() or restore a snapshot before stepping again.",
    cause: error,
  });
}

function announceStep(runtime: Runtime): void {
  runtime.betweenPeriods = true;
  try {
    runtime.events.emit("step", { t: runtime.periods * runtime.stage.model.dt });
  } finally {
    runtime.betweenPeriods = false;
  }
}

function announceRoutes(runtime: Runtime): void {
  if (runtime.announced.routes) return;
  runtime.announced.routes = true;
  if (runtime.events.listenerCount("route") === 0) return;
  for (const [name, { route, reasons }] of Object.entries(runtime.route().routes)) {
    runtime.events.emit("route", { name, route, reasons });
  }
}

/** Emits a job's events in order of time, and of worlds at one time. `start` is the period at which it began. */
function announce(runtime: Runtime, happened: WorldEvent[], start: number): void {
  const { events, announced } = runtime;
  const { dt, substeps } = runtime.stage.model;
  let unheard = false;
  for (const event of happened.sort((a, b) => a.step - b.step)) {
    const { world } = event;
    const t = (start + event.step / substeps) * dt;
    if (event.kind === "health") {
      const severity = severityOf(event.flags);
      const heard = events.emit("health", { world, t, severity, flags: flagNames(event.flags) });
      unheard ||= !heard && severity === "INVALID";
    } else {
      events.emit(event.kind, { world, t, a: event.a, b: event.b });
    }
  }
  if (unheard && !announced.failure && !runtime.settings.precise) {
    announced.failure = true;
    const error = invalidWorlds(runtime);
    console.warn(`alloy-rods: ${error?.message}\n  fix: ${error?.fix}`);
  }
}

function invalidWorlds({ stage, worlds }: Runtime): SimulationError | undefined {
  const { readouts } = stage.mirror;
  const invalid = worlds.filter((world) => severityOf(readouts[world][Header.FLAGS]) === "INVALID");
  if (invalid.length === 0) return undefined;
  const [first, ...others] = invalid;
  const { problem, fixes } = worldHealth(readouts[first]);
  const listed = `${others.slice(0, MOST_WORLDS_NAMED).join(", ")}${others.length > MOST_WORLDS_NAMED ? " ..." : ""}`;
  const when = Number(readouts[first][Header.TIME].toPrecision(6));
  const message = `world ${first} is INVALID after t = ${when} s. ${problem}.${others.length > 0 ? ` Also INVALID: ${listed}.` : ""}`;
  return new SimulationError(message, { fix: fixes.join(" Then ") });
}

function throwIfInvalid(runtime: Runtime): void {
  const error = invalidWorlds(runtime);
  if (error) throw error;
}
