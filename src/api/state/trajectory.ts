/** What `run` returns. */
import * as z from "zod";
import { checkCalls, type Signatures } from "../../base/calls.ts";
import { SceneError, UnknownNameError } from "../../base/errors.ts";
import { suggestNames } from "../../base/suggest.ts";
import { parseOptions, show } from "../../base/validate.ts";
import { Header } from "../../model/readout.ts";
import type { FrameBuffer } from "./frame-buffer.ts";
import type { Keys, StateKey } from "./keys.ts";
import { nest, type State, type StateArray, type WorldState } from "./state.ts";
import { TrajectoryBase, type TrajectoryMeta, type TrajectorySummary } from "./trajectory-base.ts";

/** Facts about a run, and which of its worlds this is. */
export interface WorldTrajectoryMeta extends TrajectoryMeta {
  /** The world's index in the sim. */
  world: number;
}

/** `trajectory[key]`: a recorded key as nested arrays, indexed by frame and then by recorded world. */
export type TrajectoryKeys = { readonly [Key in keyof State as Exclude<Key, "t">]: State[Key][] };

/** `trajectory.world(w)[key]`: a recorded key as nested arrays, indexed by frame. */
export type WorldTrajectoryKeys = { readonly [Key in keyof State as Exclude<Key, "t">]: State[Key] };

/** The frames of one world of a run, without the world axis. */
export interface WorldTrajectory
  extends WorldTrajectoryKeys, Pick<Trajectory, "frames" | "t" | "keys" | "summary" | "save"> {
  /** Facts about the run. */
  readonly meta: WorldTrajectoryMeta;
  /** One key's numbers, shaped `[frames, ...]`. */
  array(key: string): StateArray;
  /** One frame. A negative `index` counts from the end. */
  frame(index: number): WorldState;
}

/** The frames of a run. Frame 0 is the state before stepping, and the last is the state after it. */
export interface Trajectory extends TrajectoryKeys {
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
  /** The frames of one recorded world, by its index in the sim. */
  world(world: number): WorldTrajectory;
  /** The keys' shapes and the facts about the run, as plain data. */
  summary(): TrajectorySummary;
  /** Writes `t` and every recorded key to an .npz file, which `numpy.load` opens, and gives `path`. It needs Node. */
  save(path: string): Promise<string>;
}

export const worldOption = z.strictObject({ world: z.int().describe("a world's index, for example 0").optional() });

export class RecordedTrajectory extends TrajectoryBase<TrajectoryMeta> {
  readonly #buffer: FrameBuffer;
  readonly #keys: Keys;
  /** Where each column is in a row. */
  readonly #places: Map<number, number>;
  /** Each recorded world's own time at the end, where it stays if the world froze. */
  readonly #ends: number[];

  static {
    checkCalls(this.prototype, {
      keys: "",
      array: "key",
      frame: "index, options?",
      world: "world",
    } satisfies Signatures<RecordedTrajectory, "summary" | "save" | "shapeOf" | "numbers">);
  }

  constructor(buffer: FrameBuffer, keys: Keys, t: number[], ends: number[], meta: TrajectoryMeta) {
    super(
      t,
      meta,
      buffer.keys.map(({ key }) => key),
    );
    this.#buffer = buffer;
    this.#keys = keys;
    this.#places = new Map(Array.from(buffer.columns, (column, place) => [column, place]));
    this.#ends = ends;
  }

  keys(): string[] {
    return this.#buffer.keys.map(({ key }) => key);
  }

  shapeOf(key: string): number[] {
    return [this.frames, this.#buffer.worlds.length, ...this.#keys.get(key).shape];
  }

  world(world: number): WorldTrajectory {
    return new OneWorld(this, world, this.#slotOf(world, "world")) as OneWorld & WorldTrajectoryKeys;
  }

  array(key: string): StateArray {
    return { data: this.numbers(key), shape: this.shapeOf(key) };
  }

  /** A key's numbers in every frame: of all recorded worlds, or of the one at `slot`. */
  numbers(key: string, slot?: number): Float64Array {
    const found = this.#keys.get(key);
    if (!found.columns.every((column) => column === Header.TIME || this.#places.has(column))) {
      throw new UnknownNameError(`"${key}" was not recorded.`, {
        field: "key",
        fix: `add it to run's record, or ${suggestNames(key, this.keys())}`,
      });
    }
    const worlds = this.#buffer.worlds.length;
    return slot === undefined
      ? this.#gather(found, 0, this.frames * worlds)
      : this.#gather(found, slot, this.frames, worlds);
  }

  frame(index: number, options: { world: number }): WorldState;
  frame(index: number, options?: { world?: undefined }): State;
  frame(index: number, options: unknown = {}): unknown {
    const { keys, worlds } = this.#buffer;
    const { world } = parseOptions(worldOption, options, "frame");
    if (!Number.isInteger(index) || index < -this.frames || index >= this.frames) {
      throw new SceneError(`frame: index must be from 0 to ${this.frames - 1}, got ${show(index)}.`, {
        field: "index",
        fix: "give a frame's index, or -1 for the last.",
      });
    }
    const slot = world === undefined ? undefined : this.#slotOf(world, "frame");
    const row = ((index + this.frames) % this.frames) * worlds.length;
    const value = (key: StateKey): unknown =>
      slot === undefined
        ? nest(this.#gather(key, row, worlds.length), 0, [worlds.length, ...key.shape])
        : nest(this.#gather(key, row + slot, 1), 0, key.shape);
    return Object.fromEntries(keys.map((key) => [key.key, value(key)]));
  }

  #slotOf(world: number, method: string): number {
    const { worlds } = this.#buffer;
    if (worlds.includes(world)) return worlds.indexOf(world);
    throw new SceneError(`${method}: world ${show(world)} was not recorded.`, {
      field: "world",
      fix: `use one of ${show(worlds)}.`,
    });
  }

  /** A key's numbers in `count` rows from `first` on, `stride` apart. A row is one world in one frame. */
  #gather({ columns }: StateKey, first: number, count: number, stride = 1): Float64Array {
    const { data, columns: all } = this.#buffer;
    if (columns[0] === Header.TIME)
      return Float64Array.from({ length: count }, (_, row) => this.#time(first + row * stride));
    const places = columns.map((column) => this.#places.get(column) ?? 0);
    const out = new Float64Array(count * places.length);
    for (let row = 0, at = 0; row < count; row++) {
      for (let i = 0; i < places.length; i++) out[at++] = data[(first + row * stride) * all.length + places[i]];
    }
    return out;
  }

  #time(row: number): number {
    const { worlds, periods, starts } = this.#buffer;
    const [frame, slot] = [Math.floor(row / worlds.length), row % worlds.length];
    return Math.min((Math.round(starts[slot] / this.meta.dt) + periods[frame]) * this.meta.dt, this.#ends[slot]);
  }
}

class OneWorld extends TrajectoryBase<WorldTrajectoryMeta> {
  readonly #all: RecordedTrajectory;
  /** Its place on the world axis of `#all`. */
  readonly #slot: number;

  static {
    checkCalls(this.prototype, { keys: "", array: "key", frame: "index" });
  }

  constructor(all: RecordedTrajectory, world: number, slot: number) {
    super([...all.t], { ...all.meta, world }, all.keys());
    this.#all = all;
    this.#slot = slot;
  }

  keys(): string[] {
    return this.#all.keys();
  }

  shapeOf(key: string): number[] {
    return this.#all.shapeOf(key).toSpliced(1, 1);
  }

  array(key: string): StateArray {
    return { data: this.#all.numbers(key, this.#slot), shape: this.shapeOf(key) };
  }

  frame(index: number): WorldState {
    return this.#all.frame(index, { world: this.meta.world });
  }
}
