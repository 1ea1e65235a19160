/** Threads in Node. The package's `browser` map swaps this file for `platform.ts`. */
import type { Endpoint } from "comlink";
import { availableParallelism } from "node:os";
import { MessageChannel, Worker } from "node:worker_threads";
import { workerCode } from "../../base/worker-code.node.ts";
import type { Spawn } from "./thread.ts";

export const cores = (): number => availableParallelism();

export const spawn: Spawn = (onDeath) => {
  const { port1, port2 } = new MessageChannel();
  const worker = new Worker(workerCode("worker.node", import.meta.url), {
    eval: true,
    workerData: port2,
    transferList: [port2],
  });
  worker.on("error", (error) => onDeath(error.message));
  worker.on("exit", (code) => onDeath(`it exited with code ${code}.`));
  return {
    endpoint: port1 as unknown as Endpoint,
    keepAlive: (alive) => {
      port1.unref();
      if (alive) worker.ref();
      else worker.unref();
    },
    terminate: () => void worker.terminate(),
  };
};
