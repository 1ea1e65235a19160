/** The events of a `Sim`. */
import type { HealthFlag, Severity } from "../health/flags.ts";
import type { RouteReport } from "../routes/router.ts";

/** A control period has ended. The state can be read as of `t`. */
export interface StepEvent {
  /** The sim's time in seconds. */
  t: number;
}

/** A call that steps has come further. */
export interface ProgressEvent {
  /** The control periods done. */
  done: number;
  /** The control periods of the whole call. */
  total: number;
}

/** Worlds were reset. */
export interface ResetEvent {
  /** Their indices. */
  worlds: number[];
}

/** A world raised a flag for the first time since its reset. */
export interface HealthEvent {
  /** The world's index. */
  world: number;
  /** The sim's time at the end of the period that raised it, in seconds. */
  t: number;
  /** The worst of `flags`. */
  severity: Severity;
  /** All flags of that period. */
  flags: HealthFlag[];
}

/** An object's route, given at the first step. */
export interface RouteEvent {
  /** The object's name. */
  name: string;
  /** Its route. */
  route: RouteReport["route"];
  /** Why it takes that route. */
  reasons: string[];
}

/** The stick anchor took hold of a pair, or let go. */
export interface GripEvent {
  /** The world's index. */
  world: number;
  /** The sim's time at the end of that physics step, in seconds. */
  t: number;
  /** One body's name. */
  a: string;
  /** The other's. */
  b: string;
}

/** An attachment's force passed its `break_force`, and it let go. */
export interface BreakEvent {
  /** The world's index. */
  world: number;
  /** The sim's time at the end of the period in which it broke, in seconds. */
  t: number;
  /** The attachment's name. */
  name: string;
}

/** What each event's listeners get. */
export interface SimEvents {
  /** After every control period. */
  step: StepEvent;
  /** Up to a hundred times in a call, the last time with `done` equal to `total`. */
  progress: ProgressEvent;
  /** From `reset`. */
  reset: ResetEvent;
  /** When a world becomes `DEGRADED` or `INVALID`. */
  health: HealthEvent;
  /** At the first step, for each object. */
  route: RouteEvent;
  /** When an anchored pair sticks. */
  stick: GripEvent;
  /** When an anchored pair starts to slide. */
  slip: GripEvent;
  /** When an attachment breaks. */
  break: BreakEvent;
}
