/** One worker and the run of worlds that it steps, as the calling thread sees them. */
import { wrap, type Remote } from "comlink";
import { errorFromData, SimulationError, type ErrorData } from "../../base/errors.ts";
import type { Service } from "./service.ts";
import type { Spawn, Thread } from "./thread.ts";

const BUILD_AGAIN =
  "build the sim again, with fewer worlds if memory ran out, or with threads: 1 to do without workers.";

export class WorkerShard {
  readonly first: number;
  readonly end: number;
  readonly #thread: Thread;
  readonly #service: Remote<Service>;
  #death: SimulationError | undefined;
  /** A function that rejects each call under way. There can be several: a `step` listener's reads overlap the next job. */
  readonly #calls = new Set<(error: Error) => void>();

  /** Starts a worker for the worlds from `first` up to but not including `end`. */
  constructor(spawn: Spawn, first: number, end: number, onDeath: (error: SimulationError) => void) {
    this.first = first;
    this.end = end;
    this.#thread = spawn((reason, fix = BUILD_AGAIN) => {
      onDeath(
        new SimulationError(`the worker for worlds ${first} to ${end - 1} stopped: ${reason}`, {
          field: "threads",
          fix,
        }),
      );
    });
    this.#service = wrap<Service>(this.#thread.endpoint);
  }

  has(world: number): boolean {
    return world >= this.first && world < this.end;
  }

  /** Those of `worlds` that are in this shard, by the worker's own numbers. */
  own(worlds: readonly number[]): number[] {
    return worlds.filter((world) => this.has(world)).map((world) => world - this.first);
  }

  /** Waits for the worker, which keeps the process alive for just that long. It rejects if the worker dies. */
  async call<Result>(request: (service: Remote<Service>) => Promise<Result>): Promise<Result> {
    if (this.#death) throw this.#death;
    let abandon: ((error: Error) => void) | undefined;
    try {
      return await new Promise<Result>((resolve, reject) => {
        this.#calls.add((abandon = reject));
        request(this.#service).then(resolve, reject);
        this.#thread.keepAlive(true);
      });
    } catch (error) {
      throw error instanceof Error ? error : errorFromData(error as ErrorData);
    } finally {
      if (abandon) this.#calls.delete(abandon);
      this.#thread.keepAlive(this.#calls.size > 0);
    }
  }

  /** Ends the worker. The calls under way, and any later one, fail with `error`. */
  stop(error: SimulationError): void {
    if (this.#death) return;
    this.#death = error;
    for (const abandon of this.#calls) abandon(error);
    this.#thread.terminate();
  }
}
