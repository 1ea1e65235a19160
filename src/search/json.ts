/** Scores in JSON, which has no NaN and no infinity. */
import * as z from "zod";

/** Reads what {@link toJson} wrote for a number. */
export const anyNumber = z.union([z.number(), z.enum(["NaN", "Infinity", "-Infinity"]).transform(Number)]);

/** JSON in which a number that is not finite is its name as a string. */
export function toJson(data: unknown): string {
  return JSON.stringify(data, (_, value) => (typeof value === "number" && !isFinite(value) ? String(value) : value));
}
