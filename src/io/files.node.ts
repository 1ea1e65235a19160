/** Reads and writes whole files, with errors that say what to do. */
import { randomUUID } from "node:crypto";
import { createReadStream } from "node:fs";
import { rename, rm, stat, writeFile } from "node:fs/promises";
import { SceneError } from "../math/errors.ts";
import { MAX_FILE_BYTES } from "../model/limits.ts";
import { decodeText } from "./text.ts";

const REASONS: Record<string, string | undefined> = {
  ENOENT: "there is no such file or folder",
  EISDIR: "it is a folder",
  EACCES: "permission is denied",
};

function refusal(action: string, path: string, cause: unknown): SceneError {
  const { code, message } = cause as NodeJS.ErrnoException;
  return new SceneError(`cannot ${action} ${path}: ${REASONS[code ?? ""] ?? message}.`, {
    fix: `check the path; a relative one starts at ${process.cwd()}.`,
    cause,
  });
}

/** The contents of the file at `path`, or of standard input if that is "-". It may have `most` bytes. */
export async function readBytes(path: string, most = MAX_FILE_BYTES): Promise<Uint8Array> {
  const tooLarge = new SceneError(`${path} is over the limit of ${most} bytes.`, { fix: "cut it down, or split it." });
  try {
    if (path !== "-" && (await stat(path)).size > most) throw tooLarge;
    // A pipe has no size to ask for.
    const chunks: Buffer[] = [];
    let size = 0;
    for await (const chunk of path === "-" ? process.stdin : createReadStream(path)) {
      if ((size += chunk.length) > most) throw tooLarge;
      chunks.push(chunk);
    }
    return Buffer.concat(chunks);
  } catch (cause) {
    throw cause === tooLarge ? cause : refusal("read", path, cause);
  }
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
