/** Fits a throw to samples of a hand's path. */
import * as z from "zod";
import { SceneError } from "../../base/errors.ts";
import { parseOptions } from "../../base/validate.ts";
import { add, distance, vec3At, type Vec3 } from "../../math/vec3.ts";
import { bezier, fit_bezier } from "../../motion/index.ts";
import { throw_command, throwOptions } from "../scene/command.ts";
import type { ThrowCommand, ThrowOptions } from "../scene/types.ts";

/** Where a hand was, and when. */
export interface PathSamples {
  /** Rising seconds. */
  times: number[];
  /** In metres. */
  points: Vec3[];
  /** What was assumed or left out in reading them. */
  notes?: string[];
}

/** Options of {@link fit_throw}. The `command`, by default `"digitized"`, gives everything but the curve. */
export interface FitThrowOptions extends ThrowOptions {
  /** How many control points to fit, from 2 to 16. @defaultValue 8 */
  count?: number;
  /** Added to the curve, in metres, for example to lift it clear of the ground. @defaultValue [0, 0, 0] */
  offset?: ArrayLike<number>;
}

/** A fitted throw. */
export interface ThrowFit {
  /** The throw, with its control points rounded to 0.01 mm. */
  command: ThrowCommand;
  /** The curve at each sample's time, without the offset. */
  fitted: PathSamples;
  /** The largest distance between a sample and the curve, in metres. */
  max_residual: number;
  /** The root mean square of those distances. */
  rms_residual: number;
}

const fitOptions = throwOptions.extend({
  count: z.int().min(2).max(16).default(8),
  offset: z.array(z.number()).length(3).describe("x, y and z in metres, for example [0, 0, 1.1]").default([0, 0, 0]),
});
const samplesSchema = z.object({ times: z.array(z.number()), points: z.array(z.array(z.number()).length(3)) });

/** No throw lasts longer, or spans more metres. */
const [MAX_SECONDS, MAX_SPAN] = [10, 10];

const round = (value: number): number => Number(value.toFixed(5));

/** The throw whose Bézier curve is nearest to the samples, by least squares. */
export function fit_throw(samples: PathSamples, options: FitThrowOptions = {}): ThrowFit {
  const { count, offset, command = "digitized", ...changes } = parseOptions(fitOptions, options, "fit_throw");
  const { times, points } = parseOptions(samplesSchema, samples, "fit_throw's samples");
  const fit = fit_bezier(times, points, { count });
  const span = points.reduce((most, point) => Math.max(most, distance(vec3At(point), vec3At(points[0]))), 0);
  if (fit.duration > MAX_SECONDS) {
    throw new SceneError(`the samples last ${round(fit.duration)} s, and a throw at most ${MAX_SECONDS} s.`, {
      fix: 'keep only the throw, or name the unit of time, as in the heading "t (ms)" or --time-unit ms.',
    });
  }
  if (span > MAX_SPAN) {
    throw new SceneError(`the samples span ${round(span)} m, and a throw at most ${MAX_SPAN} m.`, {
      fix: 'name their unit, as in the heading "x (mm)" or --unit mm.',
    });
  }
  const rounded = fit.control_points.map((point) => vec3At(point.map(round)));
  const curve = bezier(rounded, { duration: fit.duration });
  const fitted = times.map((time) => vec3At(curve.position(time - times[0])));
  const residuals = fitted.map((point, i) => distance(point, vec3At(points[i])));
  const thrown: ThrowCommand = {
    ...throw_command({ command } as ThrowOptions),
    ...{ description: undefined, derived_by: [], space: "task", duration: round(fit.duration) },
    control_points: rounded.map((point) => add(point, vec3At(offset)).map(round)),
  };
  return {
    command: throw_command({ ...changes, command: thrown }),
    fitted: { times, points: fitted },
    max_residual: residuals.reduce((a, b) => Math.max(a, b)),
    rms_residual: Math.sqrt(residuals.reduce((sum, residual) => sum + residual ** 2, 0) / times.length),
  };
}
