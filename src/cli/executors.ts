/** What the commands that make rollouts share: where those run, the user's own task, and Ctrl-C. */
import { Option, type Command } from "commander";
import { SceneError } from "../base/errors.ts";
import type { Executor } from "../search/index.ts";
import { remark, threadsOption } from "./command.ts";

export interface ExecutorFlags {
  task?: string;
  threads?: number;
  device?: "cpu" | "gpu";
  redis?: string;
  queue?: string;
}

/** What a shell reports for a program that Ctrl-C ended. */
export const INTERRUPTED = 130;

export const queueOption = (): Option => new Option("--queue <name>", "the Redis queue (default: alloy-rods)");

/** Adds `--task`, which excludes the options that the command has so far, since those describe a throw. */
export function withTaskFlag(command: Command): Command {
  const ofThrows = command.options.map((option) => option.attributeName()).filter((name) => name !== "json");
  const meaning = "your own task in place of the flying knot: a module whose default export is one";
  return command.addOption(new Option("--task <file>", meaning).conflicts(ofThrows));
}

export function withExecutorFlags(command: Command): Command {
  return command
    .addOption(threadsOption().conflicts("redis"))
    .addOption(new Option("--device <name>", "where to simulate").choices(["cpu", "gpu"]).conflicts("redis"))
    .option("--redis <url>", "send rollouts to the workers of this Redis server")
    .addOption(queueOption());
}

export function executorOf({ threads, device, redis, queue }: ExecutorFlags): Executor {
  if (redis !== undefined) {
    const on_no_workers = (): void => remark("Waiting for a worker. Start one with: alloy-rods worker --redis URL");
    return { kind: "redis", url: redis, queue, on_no_workers };
  }
  if (queue !== undefined) throw new SceneError("--queue needs --redis.", { fix: "add --redis URL." });
  const onGpu = (device ?? process.env.ALLOY_DEVICE?.trim().toLowerCase()) === "gpu";
  return onGpu ? { kind: "gpu" } : { kind: "threads", threads };
}

/** Runs `work` with a signal that Ctrl-C aborts, and then says `farewell`. A second Ctrl-C ends the process at once. */
export async function untilInterrupted(work: (signal: AbortSignal) => Promise<void>, farewell: string): Promise<void> {
  const controller = new AbortController();
  const abort = (): void => controller.abort();
  process.once("SIGINT", abort);
  try {
    await work(controller.signal);
  } catch (error) {
    if (!controller.signal.aborted) throw error;
    remark(farewell);
    process.exitCode = INTERRUPTED;
  } finally {
    process.off("SIGINT", abort);
  }
}
