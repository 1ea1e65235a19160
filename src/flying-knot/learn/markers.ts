/** What the learner sees of a rope: markers along it, as motion capture records them. */
import * as z from "zod";
import { SceneError } from "../../base/errors.ts";
import { parseOptions, show } from "../../base/validate.ts";
import type { Vec3 } from "../../math/vec3.ts";

export const MARKERS = 11;
export const DEMONSTRATION_FORMAT = "alloy-rods.demonstration/1";

/** Where a rope's markers were. */
export interface MarkerTrack {
  /** Rising seconds from the start of the throw. */
  times: number[];
  /** For each time, 11 positions in metres, evenly spaced along the rope from the handle's tip to the end weight. */
  markers: Vec3[][];
}

/** A recorded throw that tied the knot. `JSON.stringify` makes it a file. */
export interface Demonstration extends MarkerTrack {
  /** The format and its version: `"alloy-rods.demonstration/1"`. */
  schema: string;
  /** Seconds for which the hand moves. */
  duration: number;
  /** The critical point: seconds from the start until the rope first touches itself. */
  critical_time: number;
}

const track = z.object({
  times: z
    .array(z.number())
    .min(8)
    .refine((times) => times.every((time, i) => i === 0 || time > times[i - 1]), "rising")
    .describe("rising seconds from the start of the throw"),
  markers: z
    .array(z.array(z.array(z.number()).length(3)).length(MARKERS))
    .describe(`for each time, ${MARKERS} positions [x, y, z] in metres, from the handle to the end weight`),
});
const isPaired = ({ times, markers }: z.output<typeof track>): boolean => times.length === markers.length;
const PAIRED = { path: ["markers"], message: "as many as the times" };

export const plantResultSchema = track
  .extend({ success: z.boolean().describe("whether the throw tied the knot") })
  .refine(isPaired, PAIRED);

const demonstrationSchema = track
  .extend({
    schema: z.string(),
    duration: z.number().min(0.05).max(10).describe("the seconds for which the hand moves"),
    critical_time: z.number().min(0.05).max(10).describe("the seconds until the rope first touches itself"),
  })
  .refine(isPaired, PAIRED);

/** A track may start or stop this many seconds inside the span that is asked of it. */
const SLACK = 0.02;

/** Refuses a track that does not cover the first `seconds` of the throw. */
export function checkSpan({ times }: MarkerTrack, seconds: number, subject: string): void {
  const [first, last] = [times[0], times[times.length - 1]];
  if (first <= SLACK && last >= seconds - SLACK) return;
  throw new SceneError(`${subject}: times must cover 0 to ${seconds.toFixed(2)} s, got ${first} to ${last}.`, {
    field: "times",
    fix: "count seconds from the start of the throw, and record until after its end and its critical point.",
  });
}

export function readDemonstration(data: unknown): Demonstration {
  const version = (data as { schema?: unknown } | null)?.schema;
  if (version !== DEMONSTRATION_FORMAT) {
    throw new SceneError(`demonstration: schema must be "${DEMONSTRATION_FORMAT}", got ${show(version)}.`, {
      field: "schema",
      fix: "start from what record_demonstration gives; a file of a later version needs a newer alloy-rods.",
    });
  }
  const demonstration = parseOptions(demonstrationSchema, data, "demonstration") as Demonstration;
  checkSpan(demonstration, Math.max(demonstration.duration, demonstration.critical_time), "demonstration");
  return demonstration;
}

/** All markers' coordinates at a time, in one list, interpolated linearly. */
export function markersAt({ times, markers }: MarkerTrack, time: number): number[] {
  const i = Math.min(
    Math.max(
      0,
      times.findLastIndex((sampled) => sampled <= time),
    ),
    times.length - 2,
  );
  const fraction = Math.min(1, Math.max(0, (time - times[i]) / (times[i + 1] - times[i])));
  return markers[i].flatMap((marker, m) => marker.map((value, k) => value + fraction * (markers[i + 1][m][k] - value)));
}
