/** The back end whose worlds are spread over workers, an equal range of them to each. */
import { SimulationError } from "../../base/errors.ts";
import type { Backend, FrameRequest, Job, Outcome, SavedWorld, Setup, WorldsCommand } from "../backend.ts";
import { forWorlds } from "../command-rows.ts";
import type { Contact, SolverStats } from "../engine.ts";
import type { Reply } from "./service.ts";
import type { Spawn } from "./thread.ts";
import { WorkerShard } from "./worker-shard.ts";

export class PoolBackend implements Backend {
  readonly #shards: WorkerShard[] = [];
  #commands: WorldsCommand[] = [];
  #readouts: Float64Array[] = [];

  /** Starts `count` workers and hands them `worlds`. If that fails, the caller has to close the pool. */
  async start(spawn: Spawn, count: number, setup: Setup, worlds: SavedWorld[]): Promise<void> {
    const bound = (index: number): number => Math.floor((index * worlds.length) / count);
    for (let i = 0; i < count; i++)
      this.#shards.push(new WorkerShard(spawn, bound(i), bound(i + 1), (error) => this.#stop(error)));
    await this.#each((shard) => {
      const params = setup.params.slice(shard.first, shard.end);
      return shard.call((service) => service.start({ ...setup, params }, worlds.slice(shard.first, shard.end)));
    });
  }

  command(commands: readonly WorldsCommand[]): void {
    this.#commands = this.#commands.concat(commands);
  }

  async advance(job: Job): Promise<Outcome> {
    const { recording } = job;
    const commands = this.#commands.splice(0);
    const replies = await this.#each((shard) => {
      const wanted = commands.flatMap((entry) => {
        const own = forWorlds(entry, (world) => shard.has(world));
        return own.worlds.length > 0 ? { ...own, worlds: shard.own(own.worlds) } : [];
      });
      const part = { ...job, recording: recording && { ...recording, worlds: shard.own(recording.worlds) } };
      return shard.call((service) => service.advance(wanted, part));
    });
    this.#readouts = replies.map((reply) => reply.readouts);
    const events = replies.flatMap((reply, i) =>
      reply.events.map((event) => ({ ...event, world: event.world + this.#shards[i].first })),
    );
    return { frames: recording ? this.#mergeFrames(recording, replies) : replies[0].frames, events };
  }

  read(out: Float64Array): void {
    let at = 0;
    for (const part of this.#readouts) {
      out.set(part, at);
      at += part.length;
    }
  }

  contacts(world: number): Promise<Contact[]> {
    const shard = this.#shards[this.#shards.findIndex((candidate) => candidate.has(world))];
    return shard.call((service) => service.contacts(world - shard.first));
  }

  stats(world: number): Promise<SolverStats> {
    const shard = this.#shards[this.#shards.findIndex((candidate) => candidate.has(world))];
    return shard.call((service) => service.stats(world - shard.first));
  }

  async save(): Promise<SavedWorld[]> {
    return (await this.#each((shard) => shard.call((service) => service.save()))).flat();
  }

  async restore(worlds: SavedWorld[]): Promise<void> {
    this.#commands = [];
    await this.#each((shard) => shard.call((service) => service.restore(worlds.slice(shard.first, shard.end))));
  }

  close(): void {
    this.#stop(new SimulationError("the sim is closed.", { fix: "build a new sim." }));
  }

  /** The worlds of a worker that died are lost, so the others stop too. */
  #stop(error: SimulationError): void {
    for (const shard of this.#shards) shard.stop(error);
  }

  /** Waits for every worker even when one fails, so that none is still busy at the next call. */
  async #each<Result>(request: (shard: WorkerShard) => Promise<Result>): Promise<Result[]> {
    return (await Promise.allSettled(this.#shards.map(request))).map((result) => {
      if (result.status === "rejected") throw result.reason;
      return result.value;
    });
  }

  #mergeFrames({ worlds, columns, periods }: FrameRequest, replies: Reply[]): Float64Array {
    const width = columns.length;
    const frames = new Float64Array(periods.length * worlds.length * width);
    for (const [i, shard] of this.#shards.entries()) {
      const slots = worlds.flatMap((world, slot) => (shard.has(world) ? slot : []));
      let from = 0;
      for (let frame = 0; frame < periods.length; frame++) {
        for (const slot of slots) {
          frames.set(replies[i].frames.subarray(from, (from += width)), (frame * worlds.length + slot) * width);
        }
      }
    }
    return frames;
  }
}
