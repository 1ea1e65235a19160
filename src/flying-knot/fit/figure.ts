/** Reads a path from a picture of a plot of x, y and z against time. */
import * as z from "zod";
import { SceneError } from "../../base/errors.ts";
import { quotedList } from "../../base/suggest.ts";
import { parseOptions } from "../../base/validate.ts";
import { shapePreservingSpline, splineAt } from "../../math/spline.ts";
import { vec3At } from "../../math/vec3.ts";
import { calibrate, findAxes, type Axis, type Scale } from "./axes.ts";
import { paint, readPicture, writePicture, type Picture, type Rgb } from "./picture.ts";
import type { PathSamples } from "./samples.ts";
import { NAMED_HUES, traceCurve, type Trace } from "./trace.ts";

/** Options of {@link samples_from_png}. */
export interface FigureOptions {
  /** The seconds at the horizontal axis's tick marks: all of them, or the first and the last. */
  x_ticks: ArrayLike<number>;
  /** The metres at the vertical axis's tick marks, likewise. */
  y_ticks: ArrayLike<number>;
  /** The colours of x, y and z, by name or as `#rrggbb`. @defaultValue ["red", "green", "blue"] */
  colors?: readonly string[];
  /** What errors call the file. @defaultValue "the figure" */
  name?: string;
}

/** The samples of a figure, about one for each column of pixels. */
export interface FigureSamples extends PathSamples {
  /** A PNG of the figure, faded, with the tick marks that were found in magenta and `path` in black. */
  overlay(path: PathSamples): Uint8Array;
}

const tickValues = (example: string): z.ZodType<number[]> =>
  z
    .array(z.number())
    .min(2)
    .refine((values) => new Set(values).size === values.length, "a list of different values")
    .describe(`the values of that axis's first and last tick marks, for example ${example}`);

const figureOptions = z.strictObject({
  x_ticks: tickValues("[0, 0.7]"),
  y_ticks: tickValues("[-0.25, 1]"),
  colors: z
    .array(
      z
        .string()
        .toLowerCase()
        .refine(
          (colour) => Object.hasOwn(NAMED_HUES, colour) || /^#[\da-f]{6}$/.test(colour),
          `#rrggbb, ${quotedList(Object.keys(NAMED_HUES))}`,
        ),
    )
    .length(3)
    .refine((colours) => new Set(colours).size === 3, "three different colours")
    .describe('the colours of x, y and z, for example ["blue", "orange", "green"]')
    .default(["red", "green", "blue"]),
  name: z.string().default("the figure"),
});

/** A curve that ends within this many of its thicknesses of a tick mark ends on it. */
const SNAP = 1.5;
/** A curve that is seen over less of its length than this gets a note. */
const WELL_SEEN = 0.85;
const FADE = 0.45;
const [BLACK, MAGENTA]: Rgb[] = [
  [0, 0, 0],
  [255, 0, 200],
];
/** Half the length of the overlay's marks, in pixels. */
const MARK = 7;

const valueAt = ({ offset, slope }: Scale, place: number): number => offset + slope * place;
const placeOf = ({ offset, slope }: Scale, value: number): number => (value - offset) / slope;

/** The first and last column that all curves have, without the caps that lines are drawn with. */
function commonSpan(traces: Trace[], { ticks }: Axis, time: Scale, values: number[]): [number, number] {
  const thickness = Math.max(...traces.map((trace) => trace.thickness));
  const [lowest, highest] = [Math.min(...values), Math.max(...values)];
  const exact =
    values.length > 2 ? values : ticks.map((_, i) => lowest + ((highest - lowest) * i) / (ticks.length - 1));
  const snapped = (end: number): number =>
    exact.map((value) => placeOf(time, value)).find((tick) => Math.abs(tick - end) <= SNAP * thickness) ?? end;
  const cap = Math.max(0, (thickness - 1) / 2);
  return [
    snapped(Math.max(...traces.map(({ columns }) => columns[0])) + cap),
    snapped(Math.min(...traces.map(({ columns }) => columns[columns.length - 1])) - cap),
  ];
}

function drawOverlay(figure: Picture, axes: ReturnType<typeof findAxes>, lines: [number, number][][]): Uint8Array {
  const picture = { ...figure, data: figure.data.map((level) => level + FADE * (255 - level)) };
  const { horizontal, vertical } = axes;
  for (let along = -MARK; along <= MARK; along++) {
    for (const tick of horizontal.ticks) paint(picture, tick, horizontal.across + along, MAGENTA);
    for (const tick of vertical.ticks) paint(picture, vertical.across + along, tick, MAGENTA);
  }
  for (const line of lines) {
    line.slice(1).forEach(([x, y], i) => {
      const [dx, dy] = [x - line[i][0], y - line[i][1]];
      const steps = Math.min(Math.ceil(Math.max(Math.abs(dx), Math.abs(dy))), figure.width + figure.height);
      for (let k = 0; k < steps; k++) paint(picture, x - (dx * k) / steps, y - (dy * k) / steps, BLACK);
    });
  }
  return writePicture(picture);
}

/**
 * The samples in a PNG of one plot with linear axes. Each curve is found by its colour; of a solid and a dashed line of
 * one colour it takes the solid one.
 */
export function samples_from_png(png: Uint8Array, options: FigureOptions): FigureSamples {
  const { x_ticks, y_ticks, colors, name } = parseOptions(figureOptions, options, "samples_from_png");
  const picture = readPicture(png, name);
  const axes = findAxes(picture, name);
  const { horizontal, vertical } = axes;
  const time = calibrate(horizontal, x_ticks, "x_ticks", name);
  const height = calibrate(vertical, y_ticks, "y_ticks", name);
  const [left, top] = [horizontal.from, vertical.from];
  const box = { left, top, width: horizontal.to - left + 1, height: vertical.to - top + 1 };
  const traces = colors.map((colour) => {
    const trace = traceCurve(picture, box, colour);
    if (trace) return trace;
    const fix = "name the colours of x, y and z, for example --colors blue,orange,green.";
    throw new SceneError(`${name} has no ${colour} curve.`, { field: "colors", fix });
  });
  const [first, last] = commonSpan(traces, horizontal, time, x_ticks);
  if (last - first < 1) {
    throw new SceneError(`the curves of ${name} share no time.`, { field: "colors", fix: "check their colours." });
  }
  const count = Math.ceil(last - first) + 1;
  const places = Array.from({ length: count }, (_, i) => first + ((last - first) * i) / (count - 1));
  const splines = traces.map(({ columns, rows }) => shapePreservingSpline(columns, rows));
  const hidden = colors.filter((_, k) => traces[k].columns.length < WELL_SEEN * (last - first));
  return {
    times: places.map((place) => valueAt(time, place)),
    points: places.map((place) => vec3At(splines.map((spline) => valueAt(height, splineAt(spline, place)[0])))),
    notes: [
      `found ${horizontal.ticks.length} tick marks across and ${vertical.ticks.length} up.`,
      ...hidden.map((colour) => `much of the ${colour} curve is hidden or broken, and was interpolated.`),
    ],
    overlay: ({ times, points }) =>
      drawOverlay(
        picture,
        axes,
        [0, 1, 2].map((k) => times.map((t, i) => [placeOf(time, t), placeOf(height, points[i][k])])),
      ),
  };
}
