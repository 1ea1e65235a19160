/** Threads that each load a task's module and score one batch at a time. */
import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import { threadsVariable } from "../../base/environment.ts";
import { SimulationError } from "../../base/errors.ts";
import { workerCode } from "../../base/worker-code.node.ts";
import type { TaskAddress } from "../task-module.ts";
import type { Candidate, Outcome } from "../task.ts";
import type { Dispatcher } from "./executor.ts";
import { outcomesOf } from "./job.ts";
import type { Request } from "./thread.node.ts";

/** `ALLOY_THREADS`, or the cores available. */
export function defaultThreads(): number {
  return threadsVariable() ?? availableParallelism();
}

interface Call {
  request: Request;
  resolve(reply: string): void;
  reject(error: Error): void;
}

export class ThreadPool implements Dispatcher {
  readonly #size: number;
  readonly #waiting: Call[] = [];
  /** Each thread, and the call it is busy with. */
  readonly #threads = new Map<Worker, Call | undefined>();

  /** Up to `size` threads start as there is work for them. */
  constructor(size: number) {
    this.#size = size;
  }

  async run(address: TaskAddress, candidates: Candidate[], fingerprint?: string): Promise<Outcome[]> {
    const reply = await new Promise<string>((resolve, reject) => {
      this.#waiting.push({ request: { address, candidates, fingerprint }, resolve, reject });
      this.#dispatch();
    });
    return outcomesOf(reply);
  }

  async close(): Promise<void> {
    const threads = [...this.#threads.keys()];
    this.#waiting.length = 0;
    this.#threads.clear();
    await Promise.all(threads.map((thread) => thread.terminate()));
  }

  #dispatch(): void {
    const idle = [...this.#threads].find(([, call]) => !call)?.[0];
    if (this.#waiting.length === 0 || (!idle && this.#threads.size >= this.#size)) return;
    const [thread, call] = [idle ?? this.#start(), this.#waiting.shift()];
    this.#threads.set(thread, call);
    thread.postMessage(call?.request);
  }

  #start(): Worker {
    const thread = new Worker(workerCode("thread.node", import.meta.url), { eval: true });
    const died = (reason: string): void => {
      const fix = "check that the task neither ends its process nor runs out of memory.";
      this.#threads.get(thread)?.reject(new SimulationError(`a rollout's thread stopped: ${reason}.`, { fix }));
      if (this.#threads.delete(thread)) this.#dispatch();
    };
    thread.on("error", (error) => died(error.message));
    thread.on("exit", (code) => died(`it exited with code ${code}`));
    thread.on("message", (reply: string) => {
      if (!this.#threads.has(thread)) return;
      this.#threads.get(thread)?.resolve(reply);
      this.#threads.set(thread, undefined);
      this.#dispatch();
    });
    return thread;
  }
}
