/**
 * Optimising a scene's parameters: `import { cross_entropy, define_task } from "alloy-rods/search"`.
 *
 * @packageDocumentation
 */
export { cross_entropy, type Generation, type SearchOptions, type SearchResult } from "./cross-entropy.ts";
export {
  define_task,
  type Candidate,
  type Outcome,
  type Parameter,
  type Params,
  type RolloutContext,
  type Task,
} from "./task.ts";
export type { ArmLimits } from "./throw-rollouts.ts";
export { throw_search, type ThrowSearch, type ThrowSearchOptions } from "./throw-task.ts";
