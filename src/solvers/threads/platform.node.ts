/** Threads in Node. The package's `browser` map swaps this file for `platform.ts`. */
import type { Endpoint } from "comlink";
import { availableParallelism } from "node:os";
import { extname } from "node:path";
import { MessageChannel, Worker } from "node:worker_threads";
import type { Spawn } from "./thread.ts";

export const cores = (): number => availableParallelism();

/** A worker inherits `--input-type`, which Node accepts only for code given as text. */
function workerCode(): string {
  const extension = extname(import.meta.url);
  const load = (url: string): string => `import(${JSON.stringify(url)})`;
  const entry = load(new URL(`worker.node${extension}`, import.meta.url).href);
  if (extension !== ".ts") return entry;
  // Run from the source, as in the tests. On Node 20, tsx does not reach workers by itself.
  return `${load(import.meta.resolve("tsx/esm/api"))}.then((tsx) => tsx.register()).then(() => ${entry})`;
}

export const spawn: Spawn = (onDeath) => {
  const { port1, port2 } = new MessageChannel();
  const worker = new Worker(workerCode(), { eval: true, workerData: port2, transferList: [port2] });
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
