/** The argument types and schemas that the motion functions share. */
import * as z from "zod";

/** Samples or control points, each a list of as many coordinates as the others. */
export type Rows = ArrayLike<ArrayLike<number>>;

export const vector = z.array(z.number()).length(3);

export const rows = z
  .array(z.array(z.number()).min(1))
  .min(1)
  .refine((list) => list.every((row) => row.length === list[0].length), "lists of one length")
  .describe("a list of coordinates for each point, for example [[0, 0, 1], [0.1, 0, 1]]");

export const times = z
  .array(z.number())
  .min(2)
  .refine((list) => list.every((time, i) => i === 0 || time > list[i - 1]), "increasing")
  .describe("increasing times in seconds, for example [0, 0.5, 1]");

export const timedRows = z
  .strictObject({ times, points: rows })
  .refine((given) => given.points.length === given.times.length, { path: ["points"], message: "as many as the times" });

/** Rows become columns. */
export function transpose(matrix: number[][]): number[][] {
  return matrix[0].map((_, k) => matrix.map((row) => row[k]));
}
