/** Recordings as tables for spreadsheets. */
import Papa from "papaparse";
import * as z from "zod";
import { unknownName } from "../base/suggest.ts";
import { parseOptions } from "../base/validate.ts";
import { checkRecording, valuesOf, type Recording } from "./recording.ts";

/** The options of {@link to_csv}. */
export interface CsvOptions {
  /** The state keys to write. @defaultValue all that were recorded */
  keys?: readonly string[];
}

const csvOptions = z.strictObject({
  keys: z.array(z.string()).describe('recorded state keys, for example ["rope.points"]').optional(),
});

/** The names of a key's numbers: `rope.points[3].x`, `rope.tension[3]`, `arm/joint1.q`. */
function columnsOf(key: string, shape: number[]): string[] {
  const letters = /\.quat_(\w{4})$/.exec(key)?.[1] ?? (/\.(pos|vel|angvel|force|points)$/.test(key) ? "xyz" : "");
  return shape.reduce(
    (names, length, axis) => {
      const label = (i: number): string => (letters && axis === shape.length - 1 ? `.${letters[i]}` : `[${i}]`);
      return names.flatMap((name) => Array.from({ length }, (_, i) => name + label(i)));
    },
    [key],
  );
}

/**
 * A row for each frame and world, with a column for each number. A name that a spreadsheet would take for a formula
 * gets an apostrophe before it.
 */
export function to_csv(recording: Recording, options: CsvOptions = {}): string {
  checkRecording(recording, "to_csv");
  const { shapes, frames, worlds } = recording;
  const { keys = Object.keys(shapes) } = parseOptions(csvOptions, options, "to_csv");
  const unknown = keys.find((key) => !Object.hasOwn(shapes, key));
  if (unknown !== undefined) throw unknownName("recorded key", unknown, Object.keys(shapes), "keys");
  const names = ["time", "world", ...keys.flatMap((key) => columnsOf(key, shapes[key]))];
  const rows = frames.flatMap((frame) =>
    worlds.map((world, slot) => [frame.time, world, ...keys.map((key) => valuesOf(frame, key, slot).join())].join()),
  );
  return `${[Papa.unparse([names], { escapeFormulae: /^[=+\-@\t\r]/ }), ...rows].join("\r\n")}\r\n`;
}
