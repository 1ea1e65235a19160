/** What the search needs from Node. */
import { pathToFileURL } from "node:url";

export { existsSync } from "node:fs";
export { readText, writeWhole } from "../base/files.node.ts";
export { defaultThreads, ThreadPool } from "./executors/pool.node.ts";
export { openQueue } from "./executors/queue.node.ts";

export const urlOfPath = (path: string): string => pathToFileURL(path).href;
