/** The search's side of a Redis queue: it adds jobs and collects their replies. */
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { SimulationError } from "../../base/errors.ts";
import type { Task } from "../task.ts";
import type { Dispatcher, RedisExecutor } from "./executor.ts";
import { fingerprintOf, JOB_FORMAT, outcomesOf } from "./job.ts";
import { connect, PATIENCE, unreachable } from "./redis.node.ts";

/** Milliseconds between looks at the connection and the workers. */
const WATCH_INTERVAL = 1000;
/** Seconds that Redis keeps a finished job which nobody collects. */
const KEPT_SECONDS = 600;

interface Pending {
  /** Settles once Redis has taken the job, or refused it. */
  sent: Promise<unknown>;
  resolve(reply: string): void;
  reject(error: Error): void;
}

export async function openQueue(options: RedisExecutor & { queue: string }, task: Task): Promise<Dispatcher> {
  const { bullmq, client, server } = await connect(options.url);
  const queue = new bullmq.Queue(options.queue, { connection: client });
  const events = new bullmq.QueueEvents<string>(options.queue, { connection: client });
  const pending = new Map<string, Pending>();
  let lost: SimulationError | undefined;
  const lose = (reason: string): void => {
    lost = unreachable(server, reason);
    for (const { reject } of pending.values()) reject(lost);
  };
  const failure = (reason: string): SimulationError =>
    new SimulationError(`a job of task "${task.name}" failed: ${reason}.`, { fix: "see the workers' output." });

  // The watch below reports a lost connection, once it stays lost.
  queue.on("error", () => undefined);
  events.on("error", () => undefined);
  events.on("completed", ({ jobId, returnvalue }) => pending.get(jobId)?.resolve(returnvalue));
  events.on("failed", ({ jobId, failedReason }) => pending.get(jobId)?.reject(failure(failedReason)));

  /** Events can be missed while connecting, and a server that restarts may forget its jobs. */
  async function collect(id: string): Promise<void> {
    const job = await queue.getJob(id);
    if (!job) pending.get(id)?.reject(failure("Redis no longer holds it"));
    else if (job.returnvalue) pending.get(id)?.resolve(job.returnvalue);
    else if (job.failedReason) pending.get(id)?.reject(failure(job.failedReason));
  }

  let [unanswered, unmanned] = [0, 0];
  const added = new Set<string>();
  async function watch(): Promise<void> {
    if (++unanswered * WATCH_INTERVAL > 2 * PATIENCE) return lose("the connection was lost");
    if (unanswered > 1) return;
    const workers = await queue.getWorkersCount().catch(() => NaN);
    unanswered = 0;
    unmanned = workers === 0 && pending.size > 0 ? unmanned + 1 : 0;
    if (unmanned * WATCH_INTERVAL === PATIENCE) options.on_no_workers?.();
    const [oldest] = added;
    if (oldest) await collect(oldest).catch(() => undefined);
  }
  const watcher = setInterval(watch, WATCH_INTERVAL);

  return {
    async run({ name, data }, candidates) {
      if (lost) throw lost;
      const jobId = randomUUID();
      const job = { schema: JOB_FORMAT, task: name, data, fingerprint: fingerprintOf(task), candidates };
      const kept = { age: KEPT_SECONDS };
      const reply = await new Promise<string>((resolve, reject) => {
        const sent = queue.add(name, job, { jobId, removeOnComplete: kept, removeOnFail: kept }).then(
          () => pending.has(jobId) && added.add(jobId),
          (cause: Error) => reject(unreachable(server, cause.message)),
        );
        pending.set(jobId, { sent, resolve, reject });
      });
      pending.delete(jobId);
      added.delete(jobId);
      queue.remove(jobId).catch(() => undefined);
      return outcomesOf(reply);
    },
    async close() {
      clearInterval(watcher);
      const removals = [...pending].map(([id, { sent }]) => sent.then(() => queue.remove(id)));
      const tidied = Promise.allSettled([...removals, client.ping(), events.close()]).then(() => queue.close());
      await Promise.race([tidied.catch(() => undefined), sleep(lost ? 0 : PATIENCE, undefined, { ref: false })]);
      client.disconnect();
    },
  };
}
