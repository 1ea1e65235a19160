/**
 * Turns a file's bytes into text, whichever editor or shell saved it. The detector is large, so `import "alloy-rods"`
 * and the engines must not import this module statically.
 */
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { chardet } from "jschardet";
import { SceneError } from "./errors.ts";

/** What the manual promises. Left to choose among all code pages, a detector misreads a file with one accent in it. */
const ENCODINGS = ["utf-8", "utf-16", "utf-16-le", "utf-16-be", "cp1252"];

/** The characters of a file in UTF-8, UTF-16 or Windows-1252, without its byte order mark. */
export function decode(bytes: Uint8Array): string {
  const { encoding } = chardet.detect(bytes, { includeEncodings: ENCODINGS, maxBytes: Number.MAX_SAFE_INTEGER });
  // The detector writes utf-16-le where the Encoding Standard writes utf-16le.
  return legacyHookDecode(bytes, encoding?.replace("16-", "16"));
}

/** The text of a table or a JSON file, with line feeds for line ends. It refuses a binary or empty file, named `source`. */
export function decodeText(contents: Uint8Array | string, source: string): string {
  const text = typeof contents === "string" ? contents.replace(/^\uFEFF/, "") : decode(contents);
  if (text.includes("\0")) {
    throw new SceneError(`${source} is not a text file, or is UTF-16 without a byte order mark.`, {
      fix: "save it as plain text in UTF-8, such as CSV or JSON.",
    });
  }
  if (text.trim() === "") throw new SceneError(`${source} is empty.`, { fix: "check that the file was saved." });
  // Some Windows tools end a file with Ctrl-Z, and text pasted from a page may keep its Markdown fence.
  return text
    .replace(/\r\n?/g, "\n")
    .replace(String.fromCharCode(0x1a), "")
    .replace(/^```\w*[ \t]*$/gm, "");
}
