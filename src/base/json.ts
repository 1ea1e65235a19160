/** JSON that people write and read. */
import { SceneError } from "./errors.ts";

/** Parses JSON, naming the line of a mistake. */
export function parseJson(text: string, source: string): unknown {
  try {
    return JSON.parse(text);
  } catch (cause) {
    const reason = (cause as Error).message.replace(/\s+/g, " ");
    const position = /at position (\d+)/.exec(reason)?.[1];
    const where = position ? ` at line ${text.slice(0, Number(position)).split("\n").length}` : "";
    throw new SceneError(`${source} is not valid JSON${where}: ${reason}.`, {
      fix:
        text.charCodeAt(0) > 0xff
          ? "save it as UTF-8: UTF-16 without a byte order mark is misread."
          : "JSON needs double quotes, and allows no comments, no NaN and no comma before a closing bracket.",
      cause,
    });
  }
}

/** Indented JSON, with each list of numbers on one line. */
export function readableJson(data: unknown): string {
  // A raw line break cannot stand inside a JSON string, so this matches only real lists.
  return JSON.stringify(data, undefined, 2).replace(
    /\[\n[-+.,\de\s]+\]/g,
    (list) => `[${JSON.parse(list).join(", ")}]`,
  );
}
