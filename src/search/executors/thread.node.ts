/** A pool thread's entry: it answers each request with a reply. */
import { parentPort } from "node:worker_threads";
import { SceneError } from "../../base/errors.ts";
import { loadTask, type TaskAddress } from "../task-module.ts";
import { evaluateAll, type Candidate, type Task } from "../task.ts";
import { fingerprintOf, replyOf } from "./job.ts";

export interface Request {
  address: TaskAddress;
  candidates: Candidate[];
  /** What the task's fingerprint must be, if the request comes from another machine. */
  fingerprint?: string;
}

let last: { key: string; task: Task } | undefined;

parentPort?.on("message", async ({ address, candidates, fingerprint }: Request) => {
  const reply = await replyOf(address.name, async () => {
    const key = JSON.stringify(address);
    if (last?.key !== key) last = { key, task: (await loadTask({ module: address.url, data: address.data })).task };
    if (fingerprint !== undefined && fingerprint !== fingerprintOf(last.task)) {
      throw new SceneError(`a worker's task "${address.name}" has other parameters than the search's.`, {
        fix: "restart the workers with the same task file and the same version of alloy-rods.",
      });
    }
    return evaluateAll(last.task, candidates, { device: "cpu", threads: 1 });
  });
  parentPort?.postMessage(reply);
});
