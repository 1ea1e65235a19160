/** What `alloy-rods/laws` takes and gives. */
import type { Flags, FlagsInForce } from "../index.ts";

/** A family of laws. */
export type LawGroup = "grip-creep" | "friction-limit" | "anchor" | "routes" | "rods" | "coupling" | "knot";

/** The inputs of one case of a law, in SI units. */
export type LawCase = Record<string, unknown>;

/** A law, as {@link laws} lists it. */
export interface LawInfo {
  /** Such as `"G1"`. Further laws on the same subject have a letter too: `"A1b"`. */
  id: string;
  /** Its family. */
  group: LawGroup;
  /** What it says. */
  claim: string;
  /** What its drawn cases vary, such as `{ squeeze: "2 to 20" }`, in SI units. */
  ranges: Record<string, string>;
  /** Why it is skipped on the GPU, if it is. */
  cpu_only?: string;
}

/** A measurement, from the case that came nearest to its bound. */
export interface LawFigure {
  /** What was measured. */
  name: string;
  /** What the law allows, such as `"1 ± 0.0001"` or `"under 0.01"`, in `unit`. */
  expected: string;
  /** What was measured, in `unit`. */
  got: number | string;
  /** The unit, unless it is a pure number. */
  unit?: string;
  /** The value that theory gives, where the law is an equality. */
  target?: number;
}

/** How one law fared. */
export interface LawResult extends Pick<LawInfo, "id" | "group" | "claim"> {
  /** Whether it held in every case. A law that was skipped has not passed. */
  passed: boolean;
  /** Why it did not run. */
  skipped?: string;
  /** How many cases ran, apart from those that shrank a failure. */
  cases: number;
  /** Its measurements. After a failure, those of the counterexample. */
  figures: LawFigure[];
  /** Its wall time in seconds. */
  wall_s: number;
  /** What went wrong. */
  failure?: string;
  /** A case that fails, shrunk towards the law's first fixed case. */
  counterexample?: LawCase;
  /** The setting that is why, such as `"ALLOY_STICK_ANCHOR=0"`: without it the counterexample passes. */
  cause?: string;
  /** The command, or the call, that repeats the failure. */
  repeat?: string;
}

/** What {@link run_laws} gives, and `alloy-rods laws --json` prints. */
export interface LawReport {
  /** How many laws held. */
  passed: number;
  /** How many did not. */
  failed: number;
  /** How many did not run. */
  skipped: number;
  /** The seed of the drawn cases. */
  seed: number;
  /** The flags that were judged. */
  flags: FlagsInForce;
  /** Where the laws ran. */
  device: "cpu" | "gpu";
  /** Whether they ran at full length. */
  full: boolean;
  /** Each law, in the order of {@link laws}. */
  laws: LawResult[];
}

/** The options of {@link run_laws}. */
export interface RunLawsOptions {
  /** Groups and laws' ids, at most 1,000. `"A1"` stands for `"A1b"` and the like too. @defaultValue every law */
  groups?: readonly string[];
  /** Long holds and many drawn cases, in place of short holds and a few. @defaultValue false */
  full?: boolean;
  /** The seed of the drawn cases, from 0 to 2³¹ − 1. @defaultValue a new one for each run */
  seed?: number;
  /** Where to simulate (`ALLOY_DEVICE`). A law has few worlds, so `"auto"` is the CPU. @defaultValue "cpu" */
  device?: "cpu" | "gpu" | "auto";
  /** The configuration to judge. What it leaves out comes from the environment, as in `build`. */
  flags?: Flags;
  /** Called after each law, with how many are done and how many there are. */
  on_progress?(law: LawResult, done: number, total: number): void;
  /** Stops the run before its next case, and rejects with the signal's reason. */
  signal?: AbortSignal;
}
