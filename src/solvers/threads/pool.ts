/** The back end whose worlds are spread over workers, an equal run of them to each. */
import { SimulationError } from "../../base/errors.ts";
import type { Backend, Job, Order, Outcome, Recording, SavedWorld, Setup } from "../backend.ts";
import type { Contact } from "../engine.ts";
import type { Reply } from "./service.ts";
import type { Spawn } from "./thread.ts";
import { Share } from "./worker-shard.ts";

export class PoolBackend implements Backend {
  private readonly shares: Share[] = [];
  private orders: Order[] = [];
  private readouts: Float64Array[] = [];

  /** Starts `count` workers and hands them `worlds`. If that fails, the caller has to close the pool. */
  async start(spawn: Spawn, count: number, setup: Setup, worlds: SavedWorld[]): Promise<void> {
    const bound = (index: number): number => Math.floor((index * worlds.length) / count);
    for (let i = 0; i < count; i++)
      this.shares.push(new Share(spawn, bound(i), bound(i + 1), (error) => this.stop(error)));
    await this.each((share) => {
      const params = setup.params.slice(share.first, share.end);
      return share.call((service) => service.start({ ...setup, params }, worlds.slice(share.first, share.end)));
    });
  }

  command(orders: readonly Order[]): void {
    this.orders = this.orders.concat(orders);
  }

  async advance(job: Job): Promise<Outcome> {
    const { recording } = job;
    const orders = this.orders.splice(0);
    const replies = await this.each((share) => {
      const own = orders.map(({ worlds, command }) => ({ worlds: share.own(worlds), command }));
      const wanted = own.filter((order) => order.worlds.length > 0);
      const part = { ...job, recording: recording && { ...recording, worlds: share.own(recording.worlds) } };
      return share.call((service) => service.advance(wanted, part));
    });
    this.readouts = replies.map((reply) => reply.readouts);
    const events = replies.flatMap((reply, i) =>
      reply.events.map((event) => ({ ...event, world: event.world + this.shares[i].first })),
    );
    return { frames: recording ? this.mergeFrames(recording, replies) : replies[0].frames, events };
  }

  read(out: Float64Array): void {
    let at = 0;
    for (const part of this.readouts) {
      out.set(part, at);
      at += part.length;
    }
  }

  contacts(world: number): Promise<Contact[]> {
    const share = this.shares[this.shares.findIndex((candidate) => candidate.has(world))];
    return share.call((service) => service.contacts(world - share.first));
  }

  async save(): Promise<SavedWorld[]> {
    return (await this.each((share) => share.call((service) => service.save()))).flat();
  }

  async restore(worlds: SavedWorld[]): Promise<void> {
    this.orders = [];
    await this.each((share) => share.call((service) => service.restore(worlds.slice(share.first, share.end))));
  }

  close(): void {
    this.stop(new SimulationError("the sim is closed.", { fix: "build a new sim." }));
  }

  /** The worlds of a worker that died are lost, so the others stop too. */
  private stop(error: SimulationError): void {
    for (const share of this.shares) share.stop(error);
  }

  /** Waits for every worker even when one fails, so that none is still busy at the next call. */
  private async each<Result>(request: (share: Share) => Promise<Result>): Promise<Result[]> {
    return (await Promise.allSettled(this.shares.map(request))).map((result) => {
      if (result.status === "rejected") throw result.reason;
      return result.value;
    });
  }

  private mergeFrames({ worlds, columns, periods }: Recording, replies: Reply[]): Float64Array {
    const width = columns.length;
    const frames = new Float64Array(periods.length * worlds.length * width);
    for (const [i, share] of this.shares.entries()) {
      const slots = worlds.flatMap((world, slot) => (share.has(world) ? slot : []));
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
