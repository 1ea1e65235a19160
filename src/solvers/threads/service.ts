/** What a worker offers: a CPU back end for its share of the worlds, which it numbers from 0. */
import { transfer } from "comlink";
import { AlloyError } from "../../math/errors.ts";
import { readoutLayout } from "../../model/readout.ts";
import type { Job, Order, Outcome, SavedWorld, Setup } from "../backend.ts";
import { CpuBackend } from "../cpu/backend.ts";
import type { Contact } from "../engine.ts";

export interface Reply extends Outcome {
  readouts: Float64Array;
}

export class Service {
  private backend!: CpuBackend;
  private readoutSize = 0;

  async start(setup: Setup, worlds: SavedWorld[]): Promise<void> {
    this.backend = await CpuBackend.create(setup).catch(rethrow);
    this.backend.restore(worlds);
    this.readoutSize = worlds.length * readoutLayout(setup.model).size;
  }

  /** One message does it all: commands in, periods stepped, readouts back. */
  advance(orders: Order[], job: Job): Reply {
    try {
      this.backend.command(orders);
      const reply = { ...this.backend.advance(job), readouts: new Float64Array(this.readoutSize) };
      this.backend.read(reply.readouts);
      return transfer(reply, [reply.readouts.buffer, ...(reply.frames.length > 0 ? [reply.frames.buffer] : [])]);
    } catch (error) {
      return rethrow(error);
    }
  }

  contacts(world: number): Contact[] {
    return this.backend.contacts(world);
  }

  save(): SavedWorld[] {
    return this.backend.save();
  }

  restore(worlds: SavedWorld[]): void {
    this.backend.restore(worlds);
  }
}

/** An `Error` loses its class and its fix between threads, so ours cross as data. */
function rethrow(error: unknown): never {
  throw error instanceof AlloyError ? error.toJSON() : error;
}
