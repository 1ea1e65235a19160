/**
 * The back end that starts on the calling thread and moves its worlds to workers once that pays. A world's state is
 * plain data and a step depends on nothing else, so the move changes no bit of any result.
 */
import type { Backend, Job, Order, Outcome, SavedWorld, Setup } from "../backend.ts";
import { CpuBackend } from "../cpu/backend.ts";
import { needsMujoco } from "../cpu/engines.ts";
import type { Contact } from "../engine.ts";

/** Rough CPU seconds: of one physics step, of starting a worker, and the least of a job that is worth a message. */
const Cost = {
  ROD_SEGMENT: 0.6e-6,
  CHAIN_LINK: 8e-6,
  MUJOCO_STEP: 20e-6,
  ROD_WORKER: 0.4,
  MUJOCO_WORKER: 2,
  JOB: 0.5e-3,
} as const;

/** With a count of `threads`, that many are used from the first step. Without one, the work decides. */
export async function createCpuBackend(setup: Setup, threads: number | undefined): Promise<Backend> {
  const local = await CpuBackend.create(setup);
  return threads === 1 || setup.params.length === 1 ? local : new ThreadedBackend(setup, threads, local);
}

class ThreadedBackend implements Backend {
  private readonly setup: Setup;
  private readonly threads: number | undefined;
  /** The estimated CPU seconds of one period of all worlds. */
  private readonly periodCost: number;
  /** The estimated CPU seconds that large jobs may still take here before workers are started. */
  private patience: number;
  private current: Backend;
  private orders: Order[] = [];
  private decided = false;
  private readonly closing = new AbortController();

  constructor(setup: Setup, threads: number | undefined, local: Backend) {
    const { model, plan, params } = setup;
    const mujoco = needsMujoco(model, plan);
    const rods = model.rods.map(
      (rod, i) => rod.segments * (plan.routes[i] === "chain" ? Cost.CHAIN_LINK : Cost.ROD_SEGMENT),
    );
    this.setup = setup;
    this.threads = threads;
    this.current = local;
    this.periodCost = params.length * model.substeps * rods.reduce((a, b) => a + b, mujoco ? Cost.MUJOCO_STEP : 0);
    this.patience = mujoco ? Cost.MUJOCO_WORKER : Cost.ROD_WORKER;
  }

  command(orders: readonly Order[]): void {
    for (const order of orders) this.orders.push(order);
  }

  advance(job: Job): Outcome | Promise<Outcome> {
    const wanted = this.decided || job.periods === 0 ? 0 : this.workersFor(job.periods * this.periodCost);
    if (wanted > 0) return this.spread(wanted).then(() => this.advance(job));
    if (this.orders.length > 0) this.current.command(this.orders.splice(0));
    return this.current.advance(job);
  }

  read(out: Float64Array): void {
    this.current.read(out);
  }

  contacts(world: number): Contact[] | Promise<Contact[]> {
    return this.current.contacts(world);
  }

  save(): SavedWorld[] | Promise<SavedWorld[]> {
    return this.current.save();
  }

  restore(worlds: SavedWorld[]): void | Promise<void> {
    this.orders = [];
    return this.current.restore(worlds);
  }

  close(): void {
    this.closing.abort();
    this.current.close();
  }

  /** How many workers a job of this cost could keep busy, or 0 while it is too early to start any. */
  private workersFor(cost: number): number {
    if (this.threads !== undefined) return this.threads;
    if (cost < 2 * Cost.JOB) return 0;
    this.patience -= cost;
    return this.patience > 0 ? 0 : Math.floor(cost / Cost.JOB);
  }

  private async spread(wanted: number): Promise<void> {
    const [{ PoolBackend }, { cores, spawn }] = await Promise.all([import("./pool.ts"), import("./platform.node.ts")]);
    const count = Math.min(wanted, this.setup.params.length, this.threads ?? cores());
    const worlds = await this.current.save();
    this.closing.signal.throwIfAborted();
    if (count > 1) {
      const pool = new PoolBackend();
      this.closing.signal.onabort = pool.close.bind(pool);
      try {
        await pool.start(spawn, count, this.setup, worlds);
        this.closing.signal.throwIfAborted();
        this.current.close();
        this.current = pool;
      } catch (error) {
        pool.close();
        if (this.threads !== undefined || this.closing.signal.aborted) throw error;
        console.warn(`alloy-rods: stepping on one thread, because workers did not start. ${String(error)}`);
      }
    }
    this.decided = true;
  }
}
