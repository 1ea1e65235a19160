/** What `run` returns. */
import * as z from "zod";
import type { Health } from "../health/report.ts";
import { SceneError, UnknownNameError } from "../math/errors.ts";
import { suggestNames } from "../math/names.ts";
import { parseOptions, show } from "../math/validate.ts";
import { Header } from "../model/readout.ts";
import type { Keys, StateKey } from "./keys.ts";
import type { Recorder } from "./recorder.ts";
import { nest, type State, type StateArray, type WorldState } from "./state.ts";

/** Facts about a run. */
export interface TrajectoryMeta {
  /** The control period in seconds. */
  dt: number;
  /** How many worlds were recorded: the length of the world axis. */
  worlds: number;
  /** The sim's index of each recorded world. */
  record_worlds: number[];
  /** The wall-clock seconds that the run took. */
  wall_s: number;
  /** The physics steps that each world took. */
  physics_steps: number;
  /** The health of all the sim's worlds at the end. */
  health: Health;
}

/** The frames of a run. Frame 0 is the state before stepping, and the last is the state after it. */
export interface Trajectory {
  /** How many frames there are. */
  readonly frames: number;
  /** The sim's time at each frame, in seconds. */
  readonly t: number[];
  /** Facts about the run. */
  readonly meta: TrajectoryMeta;
  /** The recorded state keys. */
  keys(): string[];
  /** One key's numbers, shaped `[frames, worlds, ...]`. */
  array(key: string): StateArray;
  /** One frame of one world, by its index in the sim. A negative `index` counts from the end. */
  frame(index: number, options: { world: number }): WorldState;
  /** One frame of every recorded world, the world axis first. A negative `index` counts from the end. */
  frame(index: number, options?: { world?: undefined }): State;
}

export const worldOption = z.strictObject({ world: z.int().describe("a world's index, for example 0").optional() });

export class RecordedTrajectory implements Trajectory {
  readonly frames: number;
  readonly t: number[];
  readonly meta: TrajectoryMeta;
  readonly #recorder: Recorder;
  readonly #keys: Keys;
  /** Where each column is in a row. */
  readonly #places: Map<number, number>;
  /** Each recorded world's own time at the end, where it stays if the world froze. */
  readonly #ends: number[];

  constructor(recorder: Recorder, keys: Keys, t: number[], ends: number[], meta: TrajectoryMeta) {
    this.frames = t.length;
    this.t = t;
    this.meta = meta;
    this.#recorder = recorder;
    this.#keys = keys;
    this.#places = new Map(Array.from(recorder.columns, (column, place) => [column, place]));
    this.#ends = ends;
  }

  keys(): string[] {
    return this.#recorder.keys.map(({ key }) => key);
  }

  array(key: string): StateArray {
    const found = this.#keys.get(key);
    if (!found.columns.every((column) => column === Header.TIME || this.#places.has(column))) {
      throw new UnknownNameError(`"${key}" was not recorded.`, {
        field: "key",
        fix: `add it to run's record, or ${suggestNames(key, this.keys())}`,
      });
    }
    const worlds = this.#recorder.worlds.length;
    return { data: this.#gather(found, 0, this.frames * worlds), shape: [this.frames, worlds, ...found.shape] };
  }

  frame(index: number, options: { world: number }): WorldState;
  frame(index: number, options?: { world?: undefined }): State;
  frame(index: number, options: unknown = {}): unknown {
    const { keys, worlds } = this.#recorder;
    const { world } = parseOptions(worldOption, options, "frame");
    if (!Number.isInteger(index) || index < -this.frames || index >= this.frames) {
      throw new SceneError(`frame: index must be from 0 to ${this.frames - 1}, got ${show(index)}.`, {
        field: "index",
        fix: "give a frame's index, or -1 for the last.",
      });
    }
    if (world !== undefined && !worlds.includes(world)) {
      throw new SceneError(`frame: world ${world} was not recorded.`, {
        field: "world",
        fix: `use one of ${show(worlds)}.`,
      });
    }
    const row = ((index + this.frames) % this.frames) * worlds.length;
    const value = (key: StateKey): unknown =>
      world === undefined
        ? nest(this.#gather(key, row, worlds.length), 0, [worlds.length, ...key.shape])
        : nest(this.#gather(key, row + worlds.indexOf(world), 1), 0, key.shape);
    return Object.fromEntries(keys.map((key) => [key.key, value(key)]));
  }

  /** A key's numbers in `count` rows from `first` on. A row is one world in one frame. */
  #gather({ columns }: StateKey, first: number, count: number): Float64Array {
    const { data, columns: all } = this.#recorder;
    if (columns[0] === Header.TIME) return Float64Array.from({ length: count }, (_, row) => this.#time(first + row));
    const places = columns.map((column) => this.#places.get(column) ?? 0);
    const out = new Float64Array(count * places.length);
    for (let row = 0, at = 0; row < count; row++) {
      for (let i = 0; i < places.length; i++) out[at++] = data[(first + row) * all.length + places[i]];
    }
    return out;
  }

  #time(row: number): number {
    const { worlds, periods, starts } = this.#recorder;
    const [frame, slot] = [Math.floor(row / worlds.length), row % worlds.length];
    return Math.min((Math.round(starts[slot] / this.meta.dt) + periods[frame]) * this.meta.dt, this.#ends[slot]);
  }
}
