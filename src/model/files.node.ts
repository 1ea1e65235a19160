/** The disk. The package's `browser` field keeps this module out of browser bundles. */
import { createReadStream } from "node:fs";
import { readdir, stat } from "node:fs/promises";

const REASONS: Record<string, string | undefined> = {
  ENOENT: "there is no such file or folder",
  ENOTDIR: "there is no such file or folder",
  EISDIR: "it is a folder",
  EACCES: "permission is denied",
};

/** Why a call on the disk failed. */
export function reasonOf(cause: unknown): string {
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

export function folderEntries(path: string): Promise<string[]> {
  return readdir(path).catch(() => []);
}
