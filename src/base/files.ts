/** Finds and reads the files that a scene names: from disk in Node, and over HTTP in a browser. */
import { BuildError } from "./errors.ts";
import { IN_NODE } from "./platform.ts";

/** The largest file that is read, unless it is a recording. */
export const MAX_FILE_BYTES = 256 * 2 ** 20;
/** Two letters or more, so that a Windows drive is no scheme. */
const HAS_SCHEME = /^[a-z][a-z\d+.-]+:/i;
const IS_ABSOLUTE = /^([a-z]:)?[\\/]/i;

function pathOfFileUrl(url: string): string {
  const { host, pathname } = new URL(url);
  const path = pathname.replace(/(%[\da-f]{2})+/gi, decodeURIComponent);
  return host ? `//${host}${path}` : path.replace(/^\/(?=[a-z]:)/i, "");
}

/**
 * Where `path` is: an absolute path in Node, and a URL in a browser.
 * A relative one starts at `base`, which is a folder, a scene file or a URL, else at the working folder or the page.
 */
export function locate(path: string, base?: string): string {
  const start = base === undefined || HAS_SCHEME.test(base) ? base : `${base.replace(/[^\\/]+\.json$/i, "") || "."}/`;
  try {
    if (!IN_NODE) return new URL(path, new URL(start ?? "", globalThis.location?.href)).href;
    if (/^file:/i.test(path)) return pathOfFileUrl(path);
    if (IS_ABSOLUTE.test(path) || /^https?:/i.test(path)) return path;
    const folder =
      start === undefined ? process.cwd() : locate(HAS_SCHEME.test(start) ? new URL(".", start).href : start);
    return `${folder.replace(/[\\/]+$/, "")}/${path.replace(/^(\.[\\/])+/, "")}`;
  } catch (cause) {
    throw new BuildError(`cannot find "${path}"${base === undefined ? "" : ` from "${base}"`}: that is no valid URL.`, {
      cause,
      field: "path",
      fix: "give a path, or a whole URL.",
    });
  }
}

async function fetchBytes(url: string): Promise<Uint8Array> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`the server answers ${response.status}`);
  return new Uint8Array(await response.arrayBuffer());
}

/** The contents of the file at a location from {@link locate}. On disk it may have `most` bytes. */
export async function readBytes(location: string, most = MAX_FILE_BYTES): Promise<Uint8Array> {
  try {
    return await (IN_NODE ? (await import("./files.node.ts")).readFileBytes(location, most) : fetchBytes(location));
  } catch (cause) {
    throw new BuildError(`cannot read ${location}: ${(cause as Error).message}.`, {
      cause,
      field: "path",
      fix: `check the path; a relative one starts at the scene's file or base, else at the ${IN_NODE ? "working folder" : "page"}.`,
    });
  }
}

/** The names in a folder. There are none if it does not exist, or in a browser. */
export async function listFolder(location: string): Promise<string[]> {
  return IN_NODE ? (await import("./files.node.ts")).folderEntries(location) : [];
}
