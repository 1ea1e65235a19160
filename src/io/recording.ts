/** A recording: a run's frames, with all that is needed to draw and explain them. */
import { SceneError } from "../base/errors.ts";
import { unknownName } from "../base/suggest.ts";
import { show } from "../base/validate.ts";
import type { Contact, RouteReport, SceneData, SceneGeometry, StateArray, WorldHealth } from "../index.ts";

/** The recorded worlds at one moment. */
export interface RecordedFrame {
  /** The sim's time in seconds. It keeps rising through a reset. */
  time: number;
  /** Each state key's numbers, row-major, with the recorded worlds as the first axis. */
  state: Record<string, Float64Array>;
  /** Each recorded world's contacts. */
  contacts: Contact[][];
}

/** A run as plain data, which can be saved, drawn, and sent between threads. */
export interface Recording {
  /** The scene, as `build` takes it. */
  scene: SceneData;
  /** What there is to draw. */
  geometry: SceneGeometry;
  /** Which solver stepped each object, and why. */
  routes: Record<string, RouteReport>;
  /** The sim's index of each recorded world. */
  worlds: number[];
  /** Each recorded world's health at the last frame. */
  health: WorldHealth[];
  /** Each recorded state key's shape in one world. */
  shapes: Record<string, number[]>;
  /** The frames, in order of time. */
  frames: RecordedFrame[];
}

export const sizeOf = (shape: readonly number[]): number => shape.reduce((product, length) => product * length, 1);

/** The state keys from which a scene is drawn. */
export function drawnKeys({ rods, shapes }: SceneGeometry): string[] {
  const bodies = [...new Set(shapes.map(({ body }) => body))].filter((body) => body !== "world");
  return [
    ...rods.flatMap(({ name }) => [`${name}.points`, `${name}.twist`, `${name}.tension`, `${name}/0.quat_xyzw`]),
    ...bodies.flatMap((body) => [`${body}.pos`, `${body}.quat_xyzw`]),
  ];
}

export function checkRecording(value: Recording, method: string): void {
  if (Array.isArray(value?.frames) && value.frames.length > 0 && value.geometry && value.shapes) return;
  throw new SceneError(`${method}: ${show(value)} is no recording.`, {
    field: "recording",
    fix: "give what await record(sim, seconds) or await load(path) returns.",
  });
}

/** Where the sim's `world` is on the recording's world axis. Without it, the first that was recorded. */
export function slotOf({ worlds }: Recording, world: number | undefined, method: string): number {
  const slot = world === undefined ? 0 : worlds.indexOf(world);
  if (slot >= 0) return slot;
  throw new SceneError(`${method}: world ${world} was not recorded.`, {
    field: "world",
    fix: `use one of ${show(worlds)}.`,
  });
}

/** A view of one world's numbers of a key in a frame. */
export function valuesOf(frame: RecordedFrame, key: string, slot: number): Float64Array {
  const all = frame.state[key];
  const size = all.length / frame.contacts.length;
  return all.subarray(slot * size, (slot + 1) * size);
}

/** The index of the last frame at or before `time`, or 0. */
export function frameAt({ frames }: Recording, time: number): number {
  let [low, high] = [0, frames.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (frames[middle].time <= time + 1e-9) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** One state key's numbers in all frames, shaped `[frames, worlds, ...]` as in a saved file. */
export function recorded_array(recording: Recording, key: string): StateArray {
  checkRecording(recording, "recorded_array");
  const { frames, shapes, worlds } = recording;
  if (!Object.hasOwn(shapes, key)) throw unknownName("recorded key", key, Object.keys(shapes), "key");
  const shape = [frames.length, worlds.length, ...shapes[key]];
  const data = new Float64Array(sizeOf(shape));
  frames.forEach(({ state }, index) => data.set(state[key], index * state[key].length));
  return { data, shape };
}
