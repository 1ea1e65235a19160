/** Threads in browsers. */
import type { Spawn } from "./thread.ts";

export const cores = (): number => globalThis.navigator?.hardwareConcurrency ?? 1;

export const spawn: Spawn = (onDeath) => {
  // Bundlers find the worker's code by exactly this form.
  const worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
  worker.addEventListener("error", (event) => onDeath(event.message ?? "its script did not load."));
  return { endpoint: worker, keepAlive: () => {}, terminate: () => worker.terminate() };
};
