/** A worker's side of a Redis queue: it runs jobs of the tasks that it was started with, on threads. */
import { SceneError } from "../../base/errors.ts";
import { quotedList } from "../../base/suggest.ts";
import { parseOptions } from "../../base/validate.ts";
import { importTasks } from "../task-module.ts";
import { redisOptions } from "./executor.ts";
import { jobSchema, replyOf } from "./job.ts";
import { defaultThreads, ThreadPool } from "./pool.node.ts";
import { connect } from "./redis.node.ts";

/** A job whose worker has been silent for this many milliseconds goes to another. */
const LOCK_DURATION = 4000;
const STALLED_INTERVAL = 1000;
/** A job that outlives this many workers fails, as it may be what ends them. */
const MAX_STALLS = 5;

export interface WorkerSettings {
  url: string;
  queue?: string;
  threads?: number;
  /** The modules whose tasks it serves. */
  modules: string[];
  /** Hears of jobs and of the connection. */
  log(line: string): void;
}

export interface RunningWorker {
  server: string;
  queue: string;
  threads: number;
  tasks: string[];
  /** Finishes the jobs under way, and gives the number of jobs done. */
  close(): Promise<number>;
}

async function register(modules: string[]): Promise<Map<string, string>> {
  const urls = new Map<string, string>();
  for (const module of modules) {
    const { url, exported } = await importTasks(module);
    if ((urls.get(exported.name) ?? url) !== url) {
      const details = { field: "tasks", fix: "give each task a name of its own." };
      throw new SceneError(`the task in ${module} is the second one named "${exported.name}".`, details);
    }
    urls.set(exported.name, url);
  }
  return urls;
}

export async function startWorker(settings: WorkerSettings): Promise<RunningWorker> {
  const { threads = defaultThreads(), modules, log, ...redis } = settings;
  const { url, queue } = parseOptions(redisOptions, redis, "worker");
  const urls = await register(modules);
  const { bullmq, client, server } = await connect(url);
  // Rollouts stay off this thread, which must be free to tell Redis that they are still under way.
  const pool = new ThreadPool(threads);
  let done = 0;
  const serve = ({ name, data }: { name: string; data: unknown }): Promise<string> =>
    replyOf(name, async () => {
      const job = parseOptions(jobSchema, data, "job");
      const module = urls.get(job.task);
      if (!module) {
        throw new SceneError(`a worker has no task "${job.task}", only ${quotedList([...urls.keys()], "and")}.`, {
          fix: "start every worker of this queue with --tasks FILE.",
        });
      }
      log(`Job ${++done}: ${job.candidates.length} of "${job.task}"`);
      return pool.run({ url: module, name: job.task, data: job.data }, job.candidates, job.fingerprint);
    });
  const worker = new bullmq.Worker(queue, serve, {
    connection: client,
    concurrency: threads,
    lockDuration: LOCK_DURATION,
    stalledInterval: STALLED_INTERVAL,
    maxStalledCount: MAX_STALLS,
  });
  let connected = true;
  worker.on("error", ({ message }) => client.status === "ready" && log(message));
  client.on("ready", () => {
    connected = true;
    log(`Connected to ${server} again.`);
  });
  client.on("reconnecting", () => {
    if (connected) log(`Lost the connection to ${server}; trying again.`);
    connected = false;
  });
  await worker.waitUntilReady();
  return {
    server,
    queue,
    threads,
    tasks: [...urls.keys()],
    async close() {
      if (connected) await worker.close();
      client.disconnect();
      await pool.close();
      return done;
    },
  };
}
