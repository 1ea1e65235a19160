/** What a search optimises. */
import * as z from "zod";
import { SceneError } from "../base/errors.ts";
import { parseOptions } from "../base/validate.ts";
import { build, type BuildOptions, type Scene, type Sim } from "../index.ts";

/** One number that a search varies. */
export interface Parameter {
  /** The mean of the first generation. */
  start: number;
  /** The standard deviation of the first generation. */
  sigma: number;
  /** The standard deviation never falls below this. A larger one finds a wider basin. @defaultValue 0 */
  min_sigma?: number;
  /** The least value to try. */
  min?: number;
  /** The largest value to try. */
  max?: number;
}

/** A value for each parameter. */
export type Params<Name extends string = string> = Record<Name, number>;

/** How well one candidate did. */
export interface Outcome {
  /** Higher is better. NaN ranks last. */
  score: number;
  /** Whether it did the job. */
  success?: boolean;
}

/** What a rollout knows beside its parameters. */
export interface RolloutContext {
  /** A whole number for the rollout's own random draws. The search's seed fixes it. */
  seed: number;
  /** The value of the task's `stages` that is in force, if it has any. */
  stage?: number;
  /** True for a re-run that checks a result. A task may simulate its candidates more coarsely than these. */
  rerun?: boolean;
}

/** Where a task's `evaluate` runs. Pass `device` and `threads` on to `build`. */
export interface EvaluateContext extends Pick<BuildOptions, "device" | "threads"> {
  /** Aborts when the outcomes are no longer wanted. */
  signal?: AbortSignal;
}

/** One set of values to score. */
export interface Candidate<Name extends string = string> extends RolloutContext {
  /** The values. */
  params: Params<Name>;
}

/** A task has `scene` and `rollout`, which score one candidate, or `evaluate`, which scores many. */
export interface Task<Name extends string = string> {
  /** What messages call it, and what workers know it by. */
  name: string;
  /** The numbers to vary. */
  params: Record<Name, Parameter>;
  /**
   * With `"success"` the score only leads the way to the first successes. From there on all successes count alike, and
   * the search looks for the middle of their region. @defaultValue "score"
   */
  goal?: "score" | "success";
  /** A homotopy, such as rising segment counts: the search solves the task at each value, starting from the last result. */
  stages?: readonly number[];
  /** How many candidates a thread or a worker takes at a time. @defaultValue 1 with `rollout`, 4 with `evaluate` */
  batch?: number;
  /** The scene for one candidate. The search builds it, and closes it after the rollout. */
  scene?(params: Params<Name>, context: RolloutContext): Scene | Promise<Scene>;
  /** Steps the scene and scores it. If a world ends INVALID the candidate ranks last. */
  rollout?(sim: Sim, params: Params<Name>, context: RolloutContext): Outcome | Promise<Outcome>;
  /** Scores several candidates in order, for example as the worlds of one `Sim`. They share one `stage` and `rerun`. */
  evaluate?(candidates: Candidate<Name>[], context: EvaluateContext): Outcome[] | Promise<Outcome[]>;
}

export const callback = z.custom<() => unknown>((value) => typeof value === "function", "a function").optional();

const parameter = z
  .strictObject({
    start: z.number().describe("the value to start from"),
    sigma: z.number().positive().describe("the spread of the first generation, in the parameter's unit"),
    min_sigma: z.number().min(0).optional(),
    min: z.number().optional(),
    max: z.number().optional(),
  })
  .refine(({ start, min = start, max = start }) => min <= start && start <= max, {
    path: ["start"],
    message: "between min and max",
  });

const taskSchema = z.strictObject({
  name: z.string().min(1).describe('the task a name, for example "whip"'),
  params: z
    .record(z.string(), parameter)
    .refine((params) => Object.keys(params).length > 0, "an object with at least one parameter")
    .describe("the numbers to vary, for example { speed: { start: 2, sigma: 0.5 } }"),
  goal: z.enum(["score", "success"]).optional(),
  stages: z.array(z.number()).min(1).describe("the values to go through, for example [36, 48, 60, 72]").optional(),
  batch: z.int().min(1).describe("the candidates in one job, for example 4").optional(),
  scene: callback,
  rollout: callback,
  evaluate: callback,
});

const outcomeSchema = z.object({
  score: z.custom<number>((score) => typeof score === "number", "a number").describe("a result such as { score: 1.5 }"),
  success: z.boolean().optional(),
});

/** Checks a task, and gives its functions the types of its parameters. */
export function define_task<Name extends string>(task: Task<Name>): Task<Name> {
  const { name, scene, rollout, evaluate } = parseOptions(taskSchema, task, "task");
  if (evaluate ? scene || rollout : !scene || !rollout) {
    throw new SceneError(`task "${name}" must have either scene and rollout, or evaluate.`, {
      field: evaluate ? "evaluate" : scene ? "rollout" : "scene",
      fix: "give scene: (params) => Scene and rollout: (sim, params) => ({ score }), or evaluate alone.",
    });
  }
  return task;
}

/** One outcome for each candidate of a checked task, computed on this thread. */
export async function evaluateAll(task: Task, candidates: Candidate[], where: EvaluateContext): Promise<Outcome[]> {
  const subject = `the result of task "${task.name}"`;
  const { signal, ...placement } = where;
  signal?.throwIfAborted();
  if (!task.scene || !task.rollout) {
    const outcomes = await task.evaluate?.(structuredClone(candidates), where);
    return parseOptions(z.array(outcomeSchema).length(candidates.length), outcomes, subject);
  }
  const outcomes: Outcome[] = [];
  for (const { params, ...context } of candidates) {
    signal?.throwIfAborted();
    const sim = await build(await task.scene({ ...params }, { ...context }), { ...placement, seed: context.seed });
    try {
      // A failed world is an ordinary result of a search, so it should not be announced.
      sim.on("health", () => undefined);
      const outcome = parseOptions(outcomeSchema, await task.rollout(sim, { ...params }, { ...context }), subject);
      outcomes.push(sim.check().ok ? outcome : { score: NaN });
    } finally {
      sim.close();
    }
  }
  return outcomes;
}
