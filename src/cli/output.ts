/** `--out`. */
import { accessSync, constants } from "node:fs";
import { dirname } from "node:path";
import { InvalidArgumentError, Option } from "commander";

/** It is checked before the work starts, so that a slip does not cost the result. */
function writableJson(path: string): string {
  if (!/\.json$/i.test(path)) throw new InvalidArgumentError("Its name must end in .json.");
  try {
    accessSync(dirname(path), constants.W_OK);
  } catch {
    throw new InvalidArgumentError("Its folder must exist and be writable.");
  }
  return path;
}

export const outOption = (what: string): Option =>
  new Option("--out <file.json>", `write ${what}`).argParser(writableJson);

export async function writeOut(path: string | undefined, text: () => string): Promise<void> {
  if (path === undefined) return;
  const { writeWhole } = await import("../io/files.node.ts");
  await writeWhole(path, `${text()}\n`);
}
