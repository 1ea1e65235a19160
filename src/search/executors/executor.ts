/** Where rollouts run. */
import * as z from "zod";
import { SceneError } from "../../base/errors.ts";
import { IN_NODE } from "../../base/platform.ts";
import { parseOptions } from "../../base/validate.ts";
import { nodeOnly } from "../node-only.ts";
import type { LoadedTask, TaskAddress } from "../task-module.ts";
import { callback, evaluateAll, type Candidate, type EvaluateContext, type Outcome } from "../task.ts";

/** Rollouts on threads of this machine. In a browser they stay on the calling thread. */
export interface ThreadExecutor {
  /** Says which executor this is. */
  kind: "threads";
  /** How many threads; 1 is the calling thread. @defaultValue `ALLOY_THREADS`, or the cores available */
  threads?: number;
}

/** Rollouts in sims built with `device: "gpu"`. A task's `evaluate` gets a whole generation at once. */
export interface GpuExecutor {
  /** Says which executor this is. */
  kind: "gpu";
}

/** Rollouts on every `alloy-rods worker` that listens to a Redis server. It needs `bullmq` and `ioredis`. */
export interface RedisExecutor {
  /** Says which executor this is. */
  kind: "redis";
  /** The server, such as `redis://127.0.0.1:6379`. */
  url: string;
  /** The queue's name, which the workers must share. @defaultValue "alloy-rods" */
  queue?: string;
  /** Called when jobs have waited some seconds and no worker is connected. They go on waiting. */
  on_no_workers?(): void;
}

/** Where rollouts run. Threads and workers give the same bits, however many there are. */
export type Executor = ThreadExecutor | GpuExecutor | RedisExecutor;

/** What every function that makes rollouts takes. */
export interface RunnerOptions {
  /** Where rollouts run. @defaultValue threads for a task module, and the calling thread for a task object */
  executor?: Executor;
  /** An abort rejects the call with the signal's reason. */
  signal?: AbortSignal;
}

/** Runs batches of one task's candidates elsewhere. */
export interface Dispatcher {
  run(address: TaskAddress, batch: Candidate[]): Promise<Outcome[]>;
  /** Drops whatever is still under way. */
  close(): Promise<void>;
}

/** One outcome for each candidate. `onProgress` hears how many are done. */
export type Evaluate = (candidates: Candidate[], onProgress?: (done: number) => void) => Promise<Outcome[]>;

export const redisOptions = z.strictObject({
  url: z.string().describe("the server's URL, for example redis://127.0.0.1:6379"),
  queue: z
    .string()
    .refine((name) => /^[\w.-]+$/.test(name), "made of letters, digits, dots, hyphens and underscores")
    .describe('a name such as "alloy-rods"')
    .default("alloy-rods"),
});

const EXECUTORS = {
  threads: z.strictObject({ kind: z.literal("threads"), threads: z.int().min(1).max(256).optional() }),
  gpu: z.strictObject({ kind: z.literal("gpu") }),
  redis: redisOptions.extend({ kind: z.literal("redis"), on_no_workers: callback }),
};

export const runnerOptions = z.strictObject({
  executor: z
    .looseObject({ kind: z.enum(["threads", "gpu", "redis"]) })
    .describe('an executor, for example { kind: "threads", threads: 4 }')
    .optional(),
  signal: z.instanceof(AbortSignal).describe("the signal of an AbortController").optional(),
});

/** The batch of a task with `evaluate`, unless it names its own. */
const USUAL_BATCH = 4;

/** The dispatcher for an executor, or how to build sims on this thread. */
async function place(loaded: LoadedTask, executor: Executor): Promise<Dispatcher | EvaluateContext> {
  const given = parseOptions(EXECUTORS[executor.kind], executor, "executor");
  if (given.kind === "gpu") return { device: "gpu" };
  if (given.kind === "threads") {
    if (!loaded.address || !IN_NODE) return { threads: given.threads };
    const { defaultThreads, ThreadPool } = await nodeOnly("a thread pool");
    const { threads = defaultThreads() } = given;
    return threads === 1 ? { device: "cpu", threads } : new ThreadPool(threads);
  }
  if (loaded.address) return (await nodeOnly("the Redis executor")).openQueue(given, loaded.task);
  throw new SceneError(`task "${loaded.task.name}" is an object, and jobs carry no code to workers.`, {
    field: "executor",
    fix: "export the task from a module, pass { module: url }, and start workers with --tasks FILE.",
  });
}

/** Settles as `work` does, or rejects as soon as `signal` aborts. */
function untilAborted<Result>(work: Promise<Result>, signal?: AbortSignal): Promise<Result> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal?.reason);
    signal?.addEventListener("abort", abort);
    work.then(resolve, reject).finally(() => signal?.removeEventListener("abort", abort));
  });
}

/** The most jobs of one search that wait or run at a time. Redis holds no more, however large a sweep is. */
const JOB_WINDOW = 1000;

/** Runs a job for each batch, the next whenever one ends. It starts none after a failure or an abort. */
async function inWindow(
  batches: Candidate[][],
  job: (batch: Candidate[]) => Promise<Outcome[]>,
  signal?: AbortSignal,
): Promise<Outcome[][]> {
  const outcomes = new Array<Outcome[]>(batches.length);
  let next = 0;
  async function lane(): Promise<void> {
    try {
      while (next < batches.length) {
        signal?.throwIfAborted();
        const index = next++;
        outcomes[index] = await job(batches[index]);
      }
    } finally {
      next = batches.length;
    }
  }
  await Promise.all(Array.from({ length: Math.min(JOB_WINDOW, batches.length) }, lane));
  return outcomes;
}

/** Opens an executor for a task, lends it to `use`, and closes it. */
export async function withExecutor<Result>(
  loaded: LoadedTask,
  { executor = { kind: "threads" }, signal }: RunnerOptions,
  use: (evaluate: Evaluate) => Promise<Result>,
): Promise<Result> {
  const { task, address } = loaded;
  signal?.throwIfAborted();
  const where = await place(loaded, executor);
  const evaluate: Evaluate = async (candidates, onProgress) => {
    signal?.throwIfAborted();
    // Batches never follow the number of threads, so that no result can either.
    const together = task.evaluate && (!address || executor.kind === "gpu");
    const size = together ? candidates.length : (task.batch ?? (task.evaluate ? USUAL_BATCH : 1));
    const batches = Array.from({ length: Math.ceil(candidates.length / size) }, (_, i) =>
      candidates.slice(i * size, (i + 1) * size),
    );
    let done = 0;
    const counted = (outcomes: Outcome[]): Outcome[] => {
      onProgress?.((done += outcomes.length));
      return outcomes;
    };
    if ("run" in where) {
      const job = (batch: Candidate[]): Promise<Outcome[]> => where.run(address as TaskAddress, batch).then(counted);
      return (await untilAborted(inWindow(batches, job, signal), signal)).flat();
    }
    const outcomes: Outcome[][] = [];
    for (const batch of batches) outcomes.push(counted(await evaluateAll(task, batch, { ...where, signal })));
    return outcomes.flat();
  };
  try {
    return await use(evaluate);
  } finally {
    if ("run" in where) await where.close();
  }
}
