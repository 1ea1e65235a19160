/** What crosses to a thread or a worker, and what comes back. */
import * as z from "zod";
import { AlloyError, errorFromData, SimulationError } from "../../base/errors.ts";
import { digest } from "../../base/hash.ts";
import { parseOptions } from "../../base/validate.ts";
import { anyNumber, toJson } from "../json.ts";
import type { Outcome, Task } from "../task.ts";

export const JOB_FORMAT = "alloy-rods.job/1";

/** A job in a Redis queue: data and a task's name, never code or a path to any. */
export const jobSchema = z.strictObject({
  schema: z.literal(JOB_FORMAT).describe("the same version of alloy-rods to the search and to its workers"),
  task: z.string(),
  data: z.unknown().optional(),
  /** The {@link fingerprintOf} the task that the sender has by that name. */
  fingerprint: z.string(),
  candidates: z.array(
    z.strictObject({
      params: z.record(z.string(), z.number()),
      seed: z.int(),
      stage: z.number().optional(),
      rerun: z.boolean().optional(),
    }),
  ),
});

const replySchema = z.union([
  z.object({ outcomes: z.array(z.object({ score: anyNumber, success: z.boolean().optional() })) }),
  z.object({
    error: z.object({ name: z.string(), message: z.string(), fix: z.string(), field: z.string().optional() }),
  }),
]);

/** Tells two tasks of one name apart by their settings. Their code it cannot see. */
export const fingerprintOf = ({ params, goal, stages }: Task): string => digest(toJson({ params, goal, stages }));

/** The outcomes of `work`, or its error, as JSON. */
export async function replyOf(taskName: string, work: () => Promise<Outcome[]>): Promise<string> {
  try {
    return toJson({ outcomes: await work() });
  } catch (cause) {
    if (cause instanceof AlloyError) return toJson({ error: cause });
    const fix = "run it on one thread (threads: 1, or --threads 1) to see where.";
    return toJson({ error: new SimulationError(`task "${taskName}" threw ${String(cause)}`, { fix }) });
  }
}

/** The outcomes in a reply. It throws the reply's error. */
export function outcomesOf(reply: string): Outcome[] {
  const read = parseOptions(replySchema, JSON.parse(reply), "a worker's reply", SimulationError);
  if ("error" in read) throw errorFromData(read.error);
  return read.outcomes;
}
