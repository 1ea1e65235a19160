/** What a trajectory of all worlds and one of a single world share: `traj[key]`, `summary` and `save`. */
import { checkCalls } from "../../base/calls.ts";
import type { Health } from "../../health/report.ts";
import { nest, type Nested, type StateArray } from "./state.ts";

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
  /** The control periods that the run took. */
  periods: number;
  /** The physics steps that each world took. */
  physics_steps: number;
  /** The health of all the sim's worlds at the end. */
  health: Health;
}

/** A trajectory at a glance. */
export interface TrajectorySummary {
  /** How many frames there are. */
  frames: number;
  /** The shape of `trajectory[key]` for each recorded key. */
  keys: Record<string, number[]>;
  /** Facts about the run. */
  meta: TrajectoryMeta;
}

export abstract class TrajectoryBase<Meta extends TrajectoryMeta> {
  readonly frames: number;
  readonly t: number[];
  readonly meta: Meta;
  /** Each key is nested once, since `traj[key]` tends to stand inside a loop over the frames. */
  readonly #nested = new Map<string, Nested>();

  static {
    checkCalls(this.prototype, { summary: "", save: "async path" });
    // A dotted name that is no property is another spelling of a recorded key, or a mistake that `array` explains.
    const get = (target: object, key: string | symbol, owner: object): unknown =>
      typeof key === "string" && key.includes(".") && #nested in owner
        ? owner.#read(key)
        : Reflect.get(target, key, owner);
    Object.setPrototypeOf(this.prototype, new Proxy({}, { get }));
  }

  constructor(t: number[], meta: Meta, keys: readonly string[]) {
    this.frames = t.length;
    this.t = t;
    this.meta = meta;
    for (const key of keys) if (key !== "t") Object.defineProperty(this, key, { get: () => this.#read(key) });
  }

  abstract keys(): string[];
  abstract array(key: string): StateArray;
  /** What `array` would give as the shape. */
  abstract shapeOf(key: string): number[];

  summary(): TrajectorySummary {
    const shapes = this.keys().map((key) => [key, key === "t" ? [this.frames] : this.shapeOf(key)]);
    return { frames: this.frames, keys: Object.fromEntries(shapes), meta: structuredClone(this.meta) };
  }

  async save(path: string): Promise<string> {
    const { saveArrays } = await import("./trajectory-file.ts");
    const times = { data: Float64Array.from(this.t), shape: [this.frames] };
    return saveArrays(path, () => this.keys().map((key) => [key, key === "t" ? times : this.array(key)]));
  }

  #read(key: string): Nested {
    let nested = this.#nested.get(key);
    if (nested === undefined) {
      const { data, shape } = this.array(key);
      this.#nested.set(key, (nested = nest(data, 0, shape)));
    }
    return nested;
  }
}
