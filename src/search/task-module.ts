/** Tasks that other threads and machines can load. */
import * as z from "zod";
import { SceneError } from "../base/errors.ts";
import { IN_NODE } from "../base/platform.ts";
import { parseOptions } from "../base/validate.ts";
import { nodeOnly } from "./node-only.ts";
import { define_task, type Task } from "./task.ts";

/** Where a task is defined. */
export interface TaskModule {
  /** The URL, or in Node the path, of a module whose default export is a {@link Task} or a {@link TaskFamily}. */
  module: string | URL;
  /** What a family makes its task from. It must be JSON. */
  data?: unknown;
}

/** Tasks that differ by data, so that one registered name serves them all. */
export interface TaskFamily {
  /** What workers know it by. */
  name: string;
  /** The task for one {@link TaskModule.data}. */
  create(data: unknown): Task | Promise<Task>;
}

/** What says which task a job is for. */
export interface TaskAddress {
  url: string;
  /** The name of the module's task or family. */
  name: string;
  data?: unknown;
}

/** A checked task, and its address if it came from a module. */
export interface LoadedTask {
  task: Task;
  address?: TaskAddress;
}

const taskModule = z.strictObject({
  module: z
    .union([z.string().min(1), z.instanceof(URL)])
    .describe('the module that exports the task, for example new URL("./whip.mjs", import.meta.url)'),
  data: z.json().describe("plain JSON data").optional(),
});

/** Two letters or more, so that a Windows drive is no scheme. */
const HAS_SCHEME = /^[a-z][a-z\d+.-]+:/i;

/** A module's URL and its default export. */
export async function importTasks(module: string | URL): Promise<{ url: string; exported: Task | TaskFamily }> {
  const url = HAS_SCHEME.test(String(module))
    ? String(module)
    : (await nodeOnly("a task module's path")).urlOfPath(String(module));
  const { default: exported } = await import(/* @vite-ignore */ /* webpackIgnore: true */ url).catch((cause: Error) => {
    const fix = "give the path or URL of a JavaScript module that runs without an error.";
    throw new SceneError(`cannot load the task module ${module}: ${cause.message}`, { field: "module", fix, cause });
  });
  if (typeof exported?.name !== "string" || typeof exported !== "object") {
    throw new SceneError(`the default export of ${module} is no task.`, {
      field: "module",
      fix: "write export default define_task({ name, params, scene, rollout }).",
    });
  }
  return { url, exported: "create" in exported ? exported : define_task(exported) };
}

const ownFamilies = new WeakMap<TaskModule, TaskFamily>();

/** A task of this package's own, whose module is at `url`. In a bundle it has no URL, so a browser takes `family` itself. */
export function ownTask(family: TaskFamily, url: string, data: unknown): TaskModule {
  const source = { module: url, data };
  if (!IN_NODE) ownFamilies.set(source, family);
  return source;
}

export async function loadTask(source: Task | TaskModule): Promise<LoadedTask> {
  if (typeof source !== "object" || source === null || !("module" in source)) return { task: define_task(source) };
  const own = ownFamilies.get(source);
  if (own) return { task: define_task(await own.create(structuredClone(source.data))) };
  const { module, data } = parseOptions(taskModule, source, "task module");
  const { url, exported } = await importTasks(module);
  const address = { url, name: exported.name, data };
  if ("create" in exported) return { task: define_task(await exported.create(structuredClone(data))), address };
  if (data === undefined) return { task: exported, address };
  throw new SceneError(`task "${exported.name}" takes no data.`, {
    field: "data",
    fix: "leave data out, or export { name, create: (data) => define_task(...) }.",
  });
}
