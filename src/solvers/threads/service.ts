/** What a worker offers: a CPU back end for its shard of the worlds, which it numbers from 0. */
import { AlloyError } from "../../base/errors.ts";
import { readoutLayout } from "../../model/readout.ts";
import type { Job, Outcome, SavedWorld, Setup, WorldsCommand } from "../backend.ts";
import { CpuBackend } from "../cpu/backend.ts";
import type { Contact, SolverStats } from "../engine.ts";

export interface Reply extends Outcome {
  readouts: Float64Array;
}

export class Service {
  #backend!: CpuBackend;
  #readouts = new Float64Array(0);

  async start(setup: Setup, worlds: SavedWorld[]): Promise<void> {
    this.#backend = await CpuBackend.create(setup).catch(rethrow);
    this.#backend.restore(worlds);
    this.#readouts = new Float64Array(worlds.length * readoutLayout(setup.model).size);
  }

  /**
   * One message does it all: commands in, periods stepped, readouts back. The reply is copied and not transferred.
   * Once a thread has detached any buffer, V8 checks every typed-array access in it, which slows the solver by a sixth.
   */
  advance(commands: WorldsCommand[], job: Job): Reply {
    try {
      this.#backend.command(commands);
      const outcome = this.#backend.advance(job);
      this.#backend.read(this.#readouts);
      return { ...outcome, readouts: this.#readouts };
    } catch (error) {
      return rethrow(error);
    }
  }

  contacts(world: number): Contact[] {
    return this.#backend.contacts(world);
  }

  stats(world: number): SolverStats {
    return this.#backend.stats(world);
  }

  save(): SavedWorld[] {
    return this.#backend.save();
  }

  restore(worlds: SavedWorld[]): void {
    this.#backend.restore(worlds);
  }
}

/** An `Error` loses its class and its fix between threads, so ours cross as data. */
function rethrow(error: unknown): never {
  throw error instanceof AlloyError ? error.toJSON() : error;
}
