/** Writes a file for `Scene.save` and `Trajectory.save`. */
import { FeatureUnavailableError, SceneError } from "./errors.ts";
import { locate } from "./files.ts";
import { IN_NODE } from "./platform.ts";
import { show } from "./validate.ts";

/** A file's contents, given its folder and Node's functions on paths. */
export type Contents = (folder: string, paths: typeof import("node:path")) => string | Uint8Array | Promise<Uint8Array>;

/** Refuses what is no path. `example` is the arguments of a good call. */
export function checkFileName(path: unknown, method: string, example: string): asserts path is string {
  if (typeof path === "string" && path !== "") return;
  throw new SceneError(`${method}: the path must be text, got ${show(path)}.`, {
    field: "path",
    fix: `write ${method}(${example}).`,
  });
}

/**
 * Replaces the file at `path` in one step, so that nobody reads half of it, and makes its folder if need be.
 * `otherwise` says what to do where there is no disk.
 */
export async function writeFileAt(path: string, otherwise: string, contents: Contents): Promise<void> {
  if (!IN_NODE) throw new FeatureUnavailableError("save: a browser cannot write to a path.", { fix: otherwise });
  await (await import("./files.node.ts")).writeInFolder(locate(path), contents);
}
