/** Records a sim while anything steps it. */
import * as z from "zod";
import { SceneError } from "../base/errors.ts";
import { parseOptions, show } from "../base/validate.ts";
import type { SceneData, SceneGeometry, Sim, WorldHealth } from "../index.ts";
import { checkRecorded } from "../model/spec/limits.ts";
import { drawnKeys, sizeOf, type RecordedFrame, type Recording } from "./recording.ts";

/** What to record. */
export interface RecordOptions {
  /** The indices of the worlds to record. @defaultValue the first 16 */
  worlds?: ArrayLike<number>;
  /** The control periods between frames. The last period is always kept. @defaultValue 1 */
  every?: number;
  /** Names or state keys to record beside those that drawing and plotting need. @defaultValue none */
  keys?: readonly string[];
  /** Whether to record the contacts. @defaultValue true */
  contacts?: boolean;
  /** Is told of each frame after the first, once it has joined the recording. */
  on_frame?: (frame: RecordedFrame) => void;
}

/** A recording in the making. */
export interface Recorder {
  /** It holds the state from before the first step, and grows as the sim steps. */
  readonly recording: Recording;
  /** Stops listening, and gives the finished recording. Call it before closing the sim. */
  stop(): Promise<Recording>;
}

const USUAL_WORLDS = 16;
/** Reading one world by itself costs about as much as this many worlds' part of a flat array of them all. */
const SINGLE_READ_COST = 64;

const recordOptions = z.strictObject({
  worlds: z.array(z.int().min(0)).min(1).describe("the worlds' indices, for example [0, 3]").optional(),
  every: z.int().min(1).describe("the periods between frames, for example 10").default(1),
  keys: z.array(z.string()).describe('names or state keys, for example ["energy"]').default([]),
  contacts: z.boolean().default(true),
  on_frame: z.custom<RecordOptions["on_frame"]>((value) => typeof value === "function", "a function").optional(),
});

/** What is left of a value once it has been saved and loaded. */
const asSaved = <Value>(value: Value): Value => JSON.parse(JSON.stringify(value));

function keysOf(sim: Sim, geometry: SceneGeometry, extra: string[]): string[] {
  const { rods, joints, attachments } = sim.names();
  const expand = (names: string[]): string[] => Object.keys(sim.state(names, { world: 0 }));
  const keys = [
    ...expand(extra),
    ...drawnKeys(geometry),
    ...expand(rods).filter((key) => key.endsWith(".plastic_strain")),
    ...joints.flatMap((joint) => [`${joint}.q`, `${joint}.qd`]),
    ...attachments.map((attachment) => `${attachment}.force`),
  ];
  return [...new Set(keys)];
}

function worldsOf(sim: Sim, given: number[] | undefined): number[] {
  const worlds = given ?? Array.from({ length: Math.min(sim.worlds, USUAL_WORLDS) }, (_, world) => world);
  if (worlds.every((world) => world < sim.worlds) && new Set(worlds).size === worlds.length) return worlds;
  throw new SceneError(`record: worlds must be different indices below ${sim.worlds}, got ${show(worlds)}.`, {
    field: "worlds",
    fix: "list each world once, for example [0].",
  });
}

/** Records every step from now until {@link Recorder.stop}, however the sim is stepped. */
export async function start_recording(sim: Sim, options: RecordOptions = {}): Promise<Recorder> {
  if (typeof sim?.geometry !== "function") {
    throw new SceneError(`record: ${show(sim)} is no Sim.`, { field: "sim", fix: "give what await build() returns." });
  }
  const { every, on_frame, ...given } = parseOptions(recordOptions, options, "record");
  const worlds = worldsOf(sim, given.worlds);
  await sim.ready();
  const geometry = asSaved(await sim.geometry());
  const keys = keysOf(sim, geometry, given.keys);
  const shapes = Object.fromEntries(keys.map((key) => [key, sim.array(key).shape.slice(1)]));
  const scene: SceneData = JSON.parse(sim.to_json());
  const routes = asSaved(sim.routes());
  const recording: Recording = { scene, geometry, routes, worlds, health: [], shapes, frames: [] };
  const first = Math.round(sim.t / sim.dt);
  let periods = 0;

  function pickFromAllWorlds(): RecordedFrame["state"] {
    const pick = (key: string): Float64Array => {
      const [{ data }, size] = [sim.array(key), sizeOf(shapes[key])];
      const chosen = new Float64Array(worlds.length * size);
      worlds.forEach((world, slot) => chosen.set(data.subarray(world * size, (world + 1) * size), slot * size));
      return chosen;
    };
    return Object.fromEntries(keys.map((key) => [key, pick(key)]));
  }

  function readChosenWorlds(): RecordedFrame["state"] {
    const states = worlds.map((world) => new Map(Object.entries(sim.state(keys, { world }))));
    const numbersOf = (key: string): number[] => states.map((state) => state.get(key)).flat(shapes[key].length);
    return Object.fromEntries(keys.map((key) => [key, new Float64Array(numbersOf(key))]));
  }

  /** It reads everything at once. Only the contacts' arrival is waited for. */
  async function capture(): Promise<[RecordedFrame, WorldHealth[]]> {
    const time = (first + periods) * sim.dt;
    const state = sim.worlds > SINGLE_READ_COST * worlds.length ? readChosenWorlds() : pickFromAllWorlds();
    const health = sim.health().worlds;
    const contacts = await Promise.all(worlds.map(async (world) => (given.contacts ? sim.contacts({ world }) : [])));
    return [{ time, state, contacts }, worlds.map((world) => health[world])];
  }

  function keep([frame, health]: [RecordedFrame, WorldHealth[]]): void {
    recording.health = health;
    if (recording.frames.push(frame) > 1) on_frame?.(frame);
  }

  let kept = capture().then(keep);
  await kept;
  function addFrame(): void {
    kept = Promise.all([capture(), kept]).then(([captured]) => keep(captured));
    // `stop` reports the failure.
    kept.catch(() => undefined);
  }
  function onStep(): void {
    if (++periods % every === 0) addFrame();
  }
  sim.on("step", onStep);

  let finished: Promise<Recording> | undefined;
  async function finish(): Promise<Recording> {
    sim.off("step", onStep);
    if (periods % every !== 0) addFrame();
    await kept;
    recording.health = asSaved(recording.health);
    return recording;
  }
  return { recording, stop: () => (finished ??= finish()) };
}

function checkSize({ shapes, worlds }: Recording, frames: number): void {
  const numbers =
    Math.ceil(frames) * worlds.length * Object.values(shapes).reduce((sum, shape) => sum + sizeOf(shape), 0);
  checkRecorded("record", numbers, { field: "seconds", fix: "record fewer seconds or worlds, or raise every." });
}

/** Adds a run to a recording that has its first frame. The back end takes the frames, so the run can be one job. */
async function recordInBackend(sim: Sim, seconds: number, recording: Recording, every: number): Promise<Recording> {
  const { worlds, shapes, frames } = recording;
  const keys = Object.keys(shapes);
  const run = await sim.run(seconds, { record: keys, record_worlds: worlds, every });
  for (const time of run.t.slice(1)) frames.push({ time, state: {}, contacts: worlds.map(() => []) });
  for (const key of keys) {
    const [{ data }, size] = [run.array(key), worlds.length * sizeOf(shapes[key])];
    for (let i = 1; i < frames.length; i++) frames[i].state[key] = data.slice(i * size, (i + 1) * size);
  }
  recording.health = asSaved(worlds.map((world) => run.meta.health.worlds[world]));
  return recording;
}

/** Runs the sim for `seconds`, and records that. */
export async function record(sim: Sim, seconds: number, options: RecordOptions = {}): Promise<Recording> {
  const recorder = await start_recording(sim, options);
  const every = options.every ?? 1;
  try {
    if (typeof seconds === "number") checkSize(recorder.recording, seconds / sim.dt / every);
    // Contacts and `on_frame` need the sim to pause at each frame. Nothing else does.
    if (options.contacts === false && !options.on_frame)
      return await recordInBackend(sim, seconds, await recorder.stop(), every);
    await sim.run(seconds);
  } catch (error) {
    await recorder.stop().catch(() => undefined);
    throw error;
  }
  return recorder.stop();
}
