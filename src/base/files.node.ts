/** The disk. The package's `browser` field keeps this module out of browser bundles. */
import { randomUUID } from "node:crypto";
import { createReadStream } from "node:fs";
import { mkdir, readdir, rename, rm, stat, writeFile } from "node:fs/promises";
import paths from "node:path";
import { SceneError } from "./errors.ts";
import { MAX_FILE_BYTES } from "./files.ts";
import type { Contents } from "./save.ts";

const REASONS: Record<string, string | undefined> = {
  ENOENT: "there is no such file or folder",
  ENOTDIR: "there is no such file or folder",
  EISDIR: "it is a folder",
  EACCES: "permission is denied",
};

/** Why a call on the disk failed. */
function reasonOf(cause: unknown): string {
  const { code = "", message } = cause as NodeJS.ErrnoException;
  return REASONS[code] ?? message;
}

/** A file's, a pipe's or a stream's contents, if they are no more than `most` bytes. */
export async function readAtMost(source: string | AsyncIterable<Buffer>, most: number): Promise<Uint8Array> {
  const tooLarge = new Error(`it is over the limit of ${most} bytes`);
  if (typeof source === "string" && (await stat(source)).size > most) throw tooLarge;
  // A pipe has no size to ask for.
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of typeof source === "string" ? createReadStream(source) : source) {
    if ((size += chunk.length) > most) throw tooLarge;
    chunks.push(chunk);
  }
  const { buffer, byteOffset } = Buffer.concat(chunks);
  return new Uint8Array(buffer, byteOffset, size);
}

/** A file that a scene names. It must be an ordinary one, since a pipe could keep the build waiting for ever. */
export async function readFileBytes(path: string, most: number): Promise<Uint8Array> {
  if (/^https?:/i.test(path)) throw new Error("only browsers read URLs, so download it first");
  try {
    const entry = await stat(path);
    if (!entry.isFile() && !entry.isDirectory()) throw new Error("it is no ordinary file");
    return await readAtMost(path, most);
  } catch (cause) {
    throw new Error(reasonOf(cause), { cause });
  }
}

/** The names in a folder, or none if it cannot be listed. */
export function folderEntries(path: string): Promise<string[]> {
  return readdir(path).catch(() => []);
}

function refusal(action: string, path: string, cause: unknown): SceneError {
  return new SceneError(`cannot ${action} ${path}: ${reasonOf(cause)}.`, {
    field: "path",
    fix: (cause as NodeJS.ErrnoException).code
      ? `check the path; a relative one starts at ${process.cwd()}.`
      : "cut it down, or split it.",
    cause,
  });
}

/** What a user hands to a command: a file, a pipe, or standard input for "-". It may have `most` bytes. */
export async function readInput(path: string, most = MAX_FILE_BYTES): Promise<Uint8Array> {
  return readAtMost(path === "-" ? process.stdin : path, most).catch((cause) => {
    throw refusal("read", path, cause);
  });
}

/** The same as text. */
export async function readText(path: string): Promise<string> {
  const { decodeText } = await import("./text.ts");
  return decodeText(await readInput(path), path);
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

/** As {@link writeWhole}, making the file's folder if need be. */
export async function writeInFolder(path: string, contents: Contents): Promise<void> {
  const folder = paths.dirname(path);
  const whole = await contents(folder, paths);
  await mkdir(folder, { recursive: true }).catch((cause) => {
    throw refusal("write", path, cause);
  });
  await writeWhole(path, whole);
}
