/** Threads in browsers. */
import { SimulationError } from "../../base/errors.ts";
import type { Spawn } from "./thread.ts";

/** Vite and webpack bundle a worker's script by themselves. esbuild leaves its URL as it is. */
const BUNDLE_THE_WORKER =
  "with esbuild, add --format=esm and the entry point worker=alloy-rods/worker, so that worker.js lies beside the bundle";

export const cores = (): number => globalThis.navigator?.hardwareConcurrency ?? 1;

function startWorker(): Worker {
  try {
    // Bundlers find the worker's code by exactly this form.
    return new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
  } catch (cause) {
    throw new SimulationError(`a worker cannot start: ${(cause as Error).message}.`, {
      cause,
      field: "threads",
      fix: `serve the bundle from the page's own origin, and ${BUNDLE_THE_WORKER}. Or use threads: 1.`,
    });
  }
}

export const spawn: Spawn = (onDeath) => {
  const worker = startWorker();
  worker.addEventListener("error", ({ message }) => {
    if (message) onDeath(message);
    else onDeath("its script did not load.", `${BUNDLE_THE_WORKER}. Or use threads: 1.`);
  });
  return { endpoint: worker, keepAlive: () => {}, terminate: () => worker.terminate() };
};
