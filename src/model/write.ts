/** Writes a file for `Scene.save` and `Trajectory.save`. It asks Node for its modules, so a bundler sees no import. */
import { FeatureUnavailableError, SceneError } from "../math/errors.ts";
import { show } from "../math/validate.ts";
import { locate } from "./files.ts";

type Paths = typeof import("node:path");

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
 * `contents` is told that folder. `otherwise` says what to do where there is no disk.
 */
export async function writeFileAt(
  path: string,
  otherwise: string,
  contents: (folder: string, paths: Paths) => string | Uint8Array | Promise<Uint8Array>,
): Promise<void> {
  const node = globalThis.process;
  if (!node?.getBuiltinModule) {
    throw new FeatureUnavailableError("save: writing to a path needs Node 20.16 or later.", { fix: otherwise });
  }
  const [disk, paths] = [node.getBuiltinModule("node:fs/promises"), node.getBuiltinModule("node:path")];
  const target = locate(path);
  const [folder, draft] = [paths.dirname(target), `${target}.${crypto.randomUUID().slice(0, 8)}.tmp`];
  const whole = await contents(folder, paths);
  try {
    await disk.mkdir(folder, { recursive: true });
    await disk.writeFile(draft, whole);
    await disk.rename(draft, target);
  } catch (cause) {
    await disk.unlink(draft).catch(() => undefined);
    throw new SceneError(`save: cannot write ${target} (${(cause as NodeJS.ErrnoException).code}).`, {
      cause,
      field: "path",
      fix: "give the name of a file, in a folder that you may write to.",
    });
  }
}
