/** What a joint's servo is told to do over time. A reference never changes once made. */
import { findSample, naturalSpline, Sample, sampleSpline, type Spline } from "../../math/spline.ts";
import { Target, TargetMode } from "../engine.ts";

/** Every kind has every field, so that the code that samples them sees one shape. */
export interface Reference {
  kind: "free" | "position" | "velocity" | "torque" | "ramp" | "track";
  /** The world's clock when it began: in seconds, or for a ramp in periods. */
  start: number;
  /** The position at the start. */
  from: number;
  /** The velocity, the torque, or the position at which a ramp ends. */
  to: number;
  periods: number;
  spline: Spline | undefined;
}

export function reference(kind: Reference["kind"], fields: Partial<Reference>): Reference {
  const { start = 0, from = 0, to = 0, periods = 0, spline } = fields;
  return { kind, start, from, to, periods, spline };
}

/** If a track's first sample lies in the future, the reference moves to it from `present`. */
export function trackSpline(present: number, times: Float64Array, q: Float64Array): Spline {
  return times[0] > 0 ? naturalSpline([0, ...times], [present, ...q]) : naturalSpline(times, q);
}

/**
 * Fills the `Target` block at `at` for `io[Sample.TIME]` seconds after the start. A ramp goes by `period` instead:
 * the count of the period being stepped, or of the last one between steps.
 */
export function sampleReference(
  source: Reference,
  period: number,
  io: Float64Array,
  targets: Float64Array,
  at: number,
): void {
  const { kind, spline } = source;
  targets[at + Target.MODE] = kind === "free" ? TargetMode.NONE : TargetMode.POSITION;
  targets[at + Target.POSITION] = source.from;
  targets[at + Target.VELOCITY] = 0;
  targets[at + Target.ACCELERATION] = 0;
  if (kind === "velocity") {
    targets[at + Target.MODE] = TargetMode.VELOCITY;
    targets[at + Target.POSITION] += source.to * io[Sample.TIME];
    targets[at + Target.VELOCITY] = source.to;
  } else if (kind === "torque") {
    targets[at + Target.MODE] = TargetMode.TORQUE;
    targets[at + Target.TORQUE] = source.to;
  } else if (kind === "ramp") {
    const fraction = Math.min((period - source.start) / source.periods, 1);
    targets[at + Target.POSITION] = (1 - fraction) * source.from + fraction * source.to;
  } else if (spline) {
    sampleSpline(spline, findSample(spline.times, io), io);
    targets[at + Target.POSITION] = io[Sample.VALUE];
    targets[at + Target.VELOCITY] = io[Sample.RATE];
    targets[at + Target.ACCELERATION] = io[Sample.ACCELERATION];
  }
}
