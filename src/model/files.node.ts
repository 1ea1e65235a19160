/** The disk. The package's `browser` field keeps this module out of browser bundles. */
import { readdir, readFile, stat } from "node:fs/promises";

const REASONS: Record<string, string | undefined> = {
  ENOENT: "there is no such file",
  ENOTDIR: "there is no such file",
  EACCES: "permission is denied",
};

/** Rejects with a message that says why the file cannot be read. */
export async function readFileBytes(path: string, most: number): Promise<Uint8Array> {
  if (/^https?:/i.test(path)) throw new Error("only browsers read URLs, so download it first");
  try {
    const entry = await stat(path);
    if (!entry.isFile()) throw new Error(entry.isDirectory() ? "it is a folder" : "it is no ordinary file");
    if (entry.size > most) throw new Error(`it has ${entry.size} bytes, over the limit of ${most}`);
    const { buffer, byteOffset, length } = await readFile(path);
    return new Uint8Array(buffer, byteOffset, length);
  } catch (cause) {
    const { code = "", message } = cause as NodeJS.ErrnoException;
    throw new Error(REASONS[code] ?? message, { cause });
  }
}

export function folderEntries(path: string): Promise<string[]> {
  return readdir(path).catch(() => []);
}
