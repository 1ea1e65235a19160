/** Smoothing without delay. */
import * as z from "zod";
import { parseOptions } from "../base/validate.ts";
import { rows, transpose, type Rows } from "./inputs.ts";

/** Options of {@link zero_phase_filter}. */
export interface FilterOptions {
  /** Samples per second. */
  rate: number;
  /** The frequency in Hz whose amplitude is halved. It is below half the rate. */
  cutoff: number;
}

const filterArguments = z
  .strictObject({
    samples: rows,
    rate: z.number().positive().describe("the samples per second, for example 60"),
    cutoff: z.number().positive().describe("a frequency in Hz below half the rate, for example 10"),
  })
  .refine(({ rate, cutoff }) => cutoff < rate / 2, { path: ["cutoff"], message: "below half the rate" });

/** Periods of the cutoff frequency after which the filter has forgotten how it started. */
const SETTLING_PERIODS = 4;

/**
 * A second-order Butterworth low-pass by the bilinear transform, started at rest. With w = tan(π cutoff / rate),
 *
 * ```text
 * (1 + √2 w + w²) y[n] = w² (x[n] + 2 x[n-1] + x[n-2]) - 2 (w² - 1) y[n-1] - (1 - √2 w + w²) y[n-2]
 * ```
 */
function lowPass(input: number[], w: number): number[] {
  let [x1, x2, y1, y2] = [input[0], input[0], input[0], input[0]];
  const [square, damping] = [w * w, Math.SQRT2 * w];
  return input.map((x) => {
    const y =
      (square * (x + 2 * x1 + x2) - 2 * (square - 1) * y1 - (1 - damping + square) * y2) / (1 + damping + square);
    [x2, x1, y2, y1] = [x1, x, y1, y];
    return y;
  });
}

/**
 * Low-passes evenly spaced samples forwards and then backwards, so that nothing is delayed. Each end is continued by
 * its reflection through the end sample, which keeps that sample and the slope there.
 */
export function zero_phase_filter(samples: Rows, options: FilterOptions): number[][] {
  const given = parseOptions(filterArguments, { ...options, samples }, "zero_phase_filter");
  const w = Math.tan((Math.PI * given.cutoff) / given.rate);
  const last = samples.length - 1;
  const padding = Math.min(last, Math.ceil((SETTLING_PERIODS * given.rate) / given.cutoff));
  const smooth = (values: number[]): number[] => {
    const before = Array.from({ length: padding }, (_, i) => 2 * values[0] - values[padding - i]);
    const after = Array.from({ length: padding }, (_, i) => 2 * values[last] - values[last - 1 - i]);
    const forwards = lowPass([...before, ...values, ...after], w);
    return lowPass(forwards.reverse(), w)
      .reverse()
      .slice(padding, padding + values.length);
  };
  return transpose(transpose(given.samples).map(smooth));
}
