/** SVG plots of a recording, or of any series. */
import * as z from "zod";
import { SceneError } from "../base/errors.ts";
import { parseOptions } from "../base/validate.ts";
import { chartOf, PLOT_NAMES, type PlotName } from "./charts.ts";
import { worldChoice, type WorldChoice } from "./gltf.ts";
import { checkRecording, slotOf, type Recording } from "./recording.ts";
import { drawCharts, type Chart, type ChartStyle } from "./svg.ts";

/** Which plots to make of a recording. */
export interface PlotOptions extends WorldChoice {
  /** The plots, in order. @defaultValue all that the recording has something for */
  plots?: readonly PlotName[];
}

const plotOptions = worldChoice.extend({ plots: z.array(z.enum(PLOT_NAMES)).min(1).optional() });

const values = z.array(z.custom<number>((value) => typeof value === "number", "a number"));
const series = z
  .strictObject({ name: z.string(), x: values, y: values })
  .refine(({ x, y }) => x.length === y.length, { path: ["y"], message: "as long as x" });
const chart = z.strictObject({ title: z.string(), x_label: z.string(), y_label: z.string(), series: z.array(series) });
const svgArguments = z.strictObject({
  charts: z.array(chart).describe("a list of charts, for example charts(recording)"),
  width: z.number().min(120).max(1e4).describe("the width in pixels, for example 720").optional(),
  height: z.number().min(100).max(1e4).describe("each chart's height in pixels, for example 240").optional(),
  theme: z.enum(["light", "dark"]).optional(),
  cursor: z.number().optional(),
});

/** What a plot has to find in a recording. */
function subjectOf(plot: PlotName): string {
  if (plot === "creep") return "recorded contacts between a rod and a moving body";
  return plot.startsWith("joint") ? "robot with joints" : "rod";
}

/** A recording's writhe, peak tension, creep, and joint speed, acceleration and jerk over time, as data. */
export function charts(recording: Recording, options: PlotOptions = {}): Chart[] {
  checkRecording(recording, "charts");
  const { plots, world } = parseOptions(plotOptions, options, "charts");
  const slot = slotOf(recording, world, "charts");
  const all = (plots ?? PLOT_NAMES).map((plot) => chartOf(recording, plot, slot));
  const found = all.filter(({ series }) => series.length > 0);
  const lacking = plots ? plots.find((_, i) => !found.includes(all[i])) : found.length === 0 ? "writhe" : undefined;
  if (!lacking) return found;
  throw new SceneError(`there is no ${lacking} to plot: the recording has no ${subjectOf(lacking)}.`, {
    field: "plots",
    fix: plots ? `leave "${lacking}" out of plots.` : "record a scene with a rod or a robot.",
  });
}

/** Line charts, one below the other, as the text of an SVG file. Names stay text. */
export function to_svg(charts: readonly Chart[], style: ChartStyle = {}): string {
  const { charts: checked, ...rest } = parseOptions(svgArguments, { ...style, charts }, "to_svg");
  return drawCharts(checked, rest);
}
