/** The checkpoint file: a search's settings, and the results that it has so far. */
import * as z from "zod";
import { SceneError } from "../base/errors.ts";
import { parseJson } from "../base/json.ts";
import { parseOptions, show } from "../base/validate.ts";
import { anyNumber, toJson } from "./json.ts";
import { nodeOnly } from "./node-only.ts";

const FORMAT = "alloy-rods.checkpoint/";

const values = z.record(z.string(), z.number());
const stage = z.number().optional();
const whole = z.int().min(0);
const checkpointSchema = z.strictObject({
  schema: z.literal(`${FORMAT}1`),
  settings: z.record(z.string(), z.unknown()),
  history: z.array(
    z.strictObject({
      generation: whole,
      stage,
      best_score: anyNumber,
      successes: whole,
      params: values,
      sigma: values,
    }),
  ),
  reruns: z.array(
    z.strictObject({ generations: whole, stage, successes: whole, trials: z.int().min(1), score: anyNumber }),
  ),
});

/** What a search has computed. Resuming replays its draws, and takes these in place of rollouts. */
export interface Journal extends Pick<z.output<typeof checkpointSchema>, "history" | "reruns"> {
  save(): Promise<void>;
}

/** The path of the first member in which two JSON values differ, and what each has there. */
function firstDifference(a: unknown, b: unknown, path: string[] = []): [string, unknown, unknown] | undefined {
  if (typeof a !== "object" || typeof b !== "object" || !a || !b) return a === b ? undefined : [path.join("."), a, b];
  const [left, right] = [a, b] as Record<string, unknown>[];
  return Object.keys({ ...a, ...b })
    .map((key) => firstDifference(left[key], right[key], [...path, key]))
    .find(Boolean);
}

function readCheckpoint(text: string, path: string, settings: object): z.output<typeof checkpointSchema> {
  const data = parseJson(text, path) as { schema?: unknown } | null;
  const refuse = (problem: string, fix: string): never => {
    throw new SceneError(`checkpoint ${path} ${problem}.`, { field: "checkpoint", fix });
  };
  if (data?.schema !== `${FORMAT}1`) {
    if (String(data?.schema).startsWith(FORMAT)) refuse(`has the format ${data?.schema}`, "upgrade alloy-rods.");
    refuse("is some other file", "name a checkpoint, or a file that does not exist yet.");
  }
  const saved = parseOptions(checkpointSchema, data, `checkpoint ${path}`);
  const difference = firstDifference(saved.settings, JSON.parse(toJson(settings)));
  if (difference) {
    const [field, was, is] = difference;
    refuse(
      `is of another search: its ${field} is ${show(was)}, not ${show(is)}`,
      "resume with the same settings, or name another file to start afresh.",
    );
  }
  return saved;
}

/** The journal of the search with these `settings`. Without a `path` it is kept nowhere. */
export async function openJournal(path: string | undefined, settings: object): Promise<Journal> {
  if (path === undefined) return { history: [], reruns: [], save: async () => undefined };
  const { existsSync, readText, writeWhole } = await nodeOnly("a checkpoint");
  const { history = [], reruns = [] } = existsSync(path) ? readCheckpoint(await readText(path), path, settings) : {};
  const save = (): Promise<void> =>
    writeWhole(path, `${toJson({ schema: `${FORMAT}1`, settings, history, reruns })}\n`);
  // A path that cannot be written should fail before the work, not after it.
  await save();
  return { history, reruns, save };
}
