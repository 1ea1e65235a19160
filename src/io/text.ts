/** Turns a file's bytes into text or JSON, whichever editor or shell saved it. */
import { SceneError } from "../math/errors.ts";

function encodingOf(bytes: Uint8Array): string {
  if ((bytes[0] === 0xff && bytes[1] === 0xfe) || (bytes[0] !== 0 && bytes[1] === 0 && bytes[3] === 0))
    return "utf-16le";
  if ((bytes[0] === 0xfe && bytes[1] === 0xff) || (bytes[0] === 0 && bytes[1] > 0 && bytes[2] === 0)) return "utf-16be";
  return "utf-8";
}

/** Decodes UTF-8, UTF-16 or Windows-1252, and makes every line end a line feed. `source` names the file in errors. */
export function decodeText(bytes: Uint8Array, source: string): string {
  let text: string;
  try {
    text = new TextDecoder(encodingOf(bytes), { fatal: true }).decode(bytes);
  } catch {
    text = new TextDecoder("windows-1252").decode(bytes);
  }
  if (text.includes("\0")) {
    throw new SceneError(`${source} is not a text file.`, { fix: "save it as plain text, such as CSV or JSON." });
  }
  if (text.trim() === "") throw new SceneError(`${source} is empty.`, { fix: "check that the file was saved." });
  // Some Windows tools end a file with Ctrl-Z, and text pasted from a page may keep its Markdown fence.
  return text
    .replace(/\r\n?/g, "\n")
    .replace(String.fromCharCode(0x1a), "")
    .replace(/^```\w*[ \t]*$/gm, "");
}

/** Parses JSON, naming the line of a mistake. */
export function parseJson(text: string, source: string): unknown {
  try {
    return JSON.parse(text);
  } catch (cause) {
    const reason = (cause as Error).message.replace(/\s+/g, " ");
    const position = /at position (\d+)/.exec(reason)?.[1];
    const where = position ? ` at line ${text.slice(0, Number(position)).split("\n").length}` : "";
    throw new SceneError(`${source} is not valid JSON${where}: ${reason}.`, {
      fix: "JSON needs double quotes, and allows no comments, no NaN and no comma before a closing bracket.",
      cause,
    });
  }
}
