/** Reads and writes whole files, with errors that say what to do. */
import { randomUUID } from "node:crypto";
import { rename, rm, writeFile } from "node:fs/promises";
import { SceneError } from "../math/errors.ts";
import { readAtMost, reasonOf } from "../model/files.node.ts";
import { MAX_FILE_BYTES } from "../model/limits.ts";
import { decodeText } from "./text.ts";

function refusal(action: string, path: string, cause: unknown): SceneError {
  return new SceneError(`cannot ${action} ${path}: ${reasonOf(cause)}.`, {
    fix: (cause as NodeJS.ErrnoException).code
      ? `check the path; a relative one starts at ${process.cwd()}.`
      : "cut it down, or split it.",
    cause,
  });
}

/** The contents of the file at `path`, or of standard input if that is "-". It may have `most` bytes. */
export async function readBytes(path: string, most = MAX_FILE_BYTES): Promise<Uint8Array> {
  return readAtMost(path === "-" ? process.stdin : path, most).catch((cause) => {
    throw refusal("read", path, cause);
  });
}

/** The same as text. */
export async function readText(path: string): Promise<string> {
  return decodeText(await readBytes(path), path);
}

/** Replaces the file at `path` in one step, so that nobody reads half of it. */
export async function writeWhole(path: string, contents: string | Uint8Array): Promise<void> {
  const draft = `${path}.${randomUUID().slice(0, 8)}.tmp`;
  try {
    await writeFile(draft, contents);
    await rename(draft, path);
  } catch (cause) {
    await rm(draft, { force: true }).catch(() => undefined);
    throw refusal("write", path, cause);
  }
}
