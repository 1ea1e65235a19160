/** `alloy-rods worker`: makes the rollouts that searches and sweeps send through Redis. */
import { defineCommand, print, remark, threadsOption, type JsonOption } from "./command.ts";
import { INTERRUPTED, queueOption } from "./executors.ts";

interface WorkerFlags extends JsonOption {
  redis: string;
  queue?: string;
  tasks?: string[];
  threads?: number;
}

async function run(flags: WorkerFlags): Promise<void> {
  const { startWorker } = await import("../search/executors/worker.node.ts");
  const { throw_search, throw_trial } = await import("../search/index.ts");
  const builtIn = [throw_search().module, throw_trial()].map(({ module }) => String(module));
  const modules = [...builtIn, ...(flags.tasks ?? [])];
  const worker = await startWorker({
    url: flags.redis,
    queue: flags.queue,
    threads: flags.threads,
    modules,
    log: remark,
  });
  const { server, queue, threads, tasks } = worker;
  await new Promise<void>((resolve) => {
    let stopping = false;
    const stop = (): void => {
      if (stopping) process.exit(INTERRUPTED);
      stopping = true;
      resolve();
    };
    process.on("SIGINT", stop).on("SIGTERM", stop);
    remark(`Serving queue ${queue} at ${server} on ${threads} threads. Tasks: ${tasks.join(", ")}.`);
  });
  remark("Finishing the jobs under way. Ctrl-C again leaves them to other workers.");
  const jobs = await worker.close();
  print(flags, { jobs }, [`Served ${jobs} jobs.`]);
}

export const workerCommand = defineCommand(
  "worker",
  "make the rollouts that search and sweep send through Redis, until Ctrl-C",
  "--redis redis://127.0.0.1:6379",
  "--redis redis://127.0.0.1:6379 --tasks whip.mjs",
)
  .requiredOption("--redis <url>", "the Redis server")
  .addOption(queueOption())
  .option("--tasks <files...>", "modules whose default exports are your own tasks")
  .addOption(threadsOption())
  .action(run);
