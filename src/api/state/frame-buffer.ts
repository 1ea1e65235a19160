/** Gathers a run's frames from the jobs that make it up. */
import { Header, readColumns } from "../../model/readout.ts";
import { checkRecorded } from "../../model/spec/limits.ts";
import type { FrameRequest } from "../../solvers/backend.ts";
import type { StateKey } from "./keys.ts";
import type { ReadoutCache } from "./readout-cache.ts";

export class FrameBuffer {
  readonly keys: readonly StateKey[];
  readonly worlds: readonly number[];
  /** Each column once, though two keys may share it. */
  readonly columns: Int32Array;
  /** The run's period at each frame. */
  readonly periods: number[];
  /** As [frame, recorded world, column]. */
  readonly data: Float64Array;
  /** Each recorded world's own time at frame 0. */
  readonly starts: number[];
  readonly #every: number;
  #filled: number;

  /** Takes frame 0 from the cache. A world's time is not among the columns, as it follows from the periods. */
  constructor(cache: ReadoutCache, keys: readonly StateKey[], worlds: readonly number[], total: number, every: number) {
    this.keys = keys;
    this.worlds = worlds;
    this.#every = every;
    this.columns = Int32Array.from(new Set(keys.flatMap((key) => [...key.columns]))).filter((c) => c !== Header.TIME);
    const frames = Math.ceil(total / every) + 1;
    const size = frames * worlds.length * this.columns.length;
    checkRecorded("run", size + frames, {
      field: "record",
      fix: "record fewer keys, raise every, or list record_worlds.",
    });
    this.periods = Array.from({ length: frames }, (_, frame) => Math.min(frame * every, total));
    this.starts = worlds.map((world) => cache.readouts[world][Header.TIME]);
    this.data = new Float64Array(size);
    worlds.forEach((world, slot) =>
      readColumns(cache, cache.readouts[world], this.columns, this.data, slot * this.columns.length),
    );
    this.#filled = size / frames;
  }

  /** What to record of the job that takes `count` periods after the first `done`. */
  part(done: number, count: number): FrameRequest | undefined {
    if (this.data.length === 0) return undefined;
    const periods: number[] = [];
    for (let frame = Math.floor(done / this.#every) + 1; this.periods[frame] <= done + count; frame++) {
      periods.push(this.periods[frame] - done);
    }
    return { worlds: this.worlds, columns: this.columns, periods };
  }

  add(frames: Float64Array): void {
    this.data.set(frames, this.#filled);
    this.#filled += frames.length;
  }
}
