/** Finds a plot's axes and tick marks, and turns pixels into values. */
import { SceneError } from "../../base/errors.ts";
import { chroma, pixel, type Picture } from "./picture.ts";

/** An axis's line. `along` counts pixels in its direction, and `across` at right angles. */
export interface Axis {
  /** Where the line's middle is, across. */
  across: number;
  /** Where it begins and ends, along. */
  from: number;
  to: number;
  /** The middles of its major tick marks, along, in the order of rising values. */
  ticks: number[];
}

/** value = offset + slope * pixel. */
export interface Scale {
  offset: number;
  slope: number;
}

/** How dark a grey pixel is, from 0 to 1. */
type Ink = (along: number, across: number) => number;

/** Darker than grid lines, and lighter than a thin line that is smeared over two pixels. */
const DARK = 0.35;
const MAX_GREY_CHROMA = 0.25;
/** A curve may hide this many pixels of an axis. */
const MAX_GAP = 8;
/** An axis spans at least this fraction of the picture. */
const MIN_AXIS = 0.3;
/** Tick marks are at least this many pixels long, and no longer than this fraction of their axis. */
const [MIN_TICK, MAX_TICK] = [2, 0.04];
/** Shorter marks than this fraction of the longest are minor ones. */
const MAJOR_FRACTION = 0.75;
/** How far the ticks may be from a straight scale, in pixels and in fractions of the axis. */
const [SLACK, SLACK_FRACTION] = [1.5, 0.002];

/** The ranges of indices below `count` that pass `test`, joined over gaps of at most `gap`. */
export function runsOf(count: number, test: (index: number) => boolean, gap = 0): [from: number, to: number][] {
  const runs: [number, number][] = [];
  for (let i = 0; i < count; i++) {
    if (!test(i)) continue;
    const last = runs.at(-1);
    if (last && i - last[1] <= gap + 1) last[1] = i;
    else runs.push([i, i]);
  }
  return runs;
}

/** The marks that stand out from a line on the side that `step` leads to, starting at `edge`. */
function findTicks(ink: Ink, length: number, [from, to]: [number, number], edge: number, step: number): number[] {
  const most = Math.max(2 * MIN_TICK, MAX_TICK * (to - from));
  const reach = (along: number): number => {
    let pixels = 0;
    while (pixels <= most && ink(along, edge + step * (pixels + 1)) > DARK) pixels++;
    return pixels;
  };
  const marks = runsOf(length, (along) => along >= from - 1 && along <= to + 1 && reach(along) >= MIN_TICK).map(
    ([first, last]) => {
      let [weight, moment, longest] = [0, 0, 0];
      for (let along = first - 1; along <= last + 1; along++) {
        const darkness = ink(along, edge + step * MIN_TICK);
        [weight, moment, longest] = [weight + darkness, moment + darkness * along, Math.max(longest, reach(along))];
      }
      return { middle: moment / weight, longest, isFrame: longest > most };
    },
  );
  const longest = Math.max(...marks.map((mark) => (mark.isFrame ? 0 : mark.longest)));
  const major = marks
    .filter((mark) => !mark.isFrame && mark.longest >= MAJOR_FRACTION * longest)
    .map(({ middle }) => middle);
  if (major.length < 2) return [];
  // An inward mark at an end of the axis is hidden in the frame.
  const pitch = (major[major.length - 1] - major[0]) / (major.length - 1);
  const hidden = marks.filter(
    ({ middle, isFrame }) =>
      isFrame && [major[0] - pitch, major[major.length - 1] + pitch].some((next) => Math.abs(middle - next) <= SLACK),
  );
  return [...major, ...hidden.map(({ middle }) => middle)].sort((a, b) => a - b);
}

/** The outermost long line that has tick marks. `outward` is 1 if the plot's outside lies at larger `across`. */
function findAxis(ink: Ink, length: number, breadth: number, outward: number): Axis | undefined {
  const extentOf = (across: number): [number, number] | undefined =>
    runsOf(length, (along) => ink(along, across) > DARK, MAX_GAP).find(([from, to]) => {
      if (to - from < MIN_AXIS * length) return false;
      // A line of text has gaps too, but far more of them.
      return runsOf(to, (along) => along >= from && ink(along, across) > DARK).length < (to - from) / (4 * MAX_GAP);
    });
  const extents = Array.from({ length: breadth }, (_, across) => extentOf(across));
  const lines = runsOf(breadth, (across) => extents[across] !== undefined);
  for (const [first, last] of outward > 0 ? lines.reverse() : lines) {
    const extent = extents[first] as [number, number];
    const ticks = [outward, -outward]
      .map((step) => findTicks(ink, length, extent, step > 0 ? last : first, step))
      .find(({ length }) => length > 0);
    if (ticks) return { across: (first + last) / 2, from: extent[0], to: extent[1], ticks };
  }
  return undefined;
}

export function findAxes(picture: Picture, source: string): { horizontal: Axis; vertical: Axis } {
  const { width, height } = picture;
  const inks = Float32Array.from({ length: width * height }, (_, i) => {
    const rgb = pixel(picture, i % width, Math.floor(i / width));
    return chroma(rgb) > MAX_GREY_CHROMA ? 0 : 1 - (rgb[0] + rgb[1] + rgb[2]) / (3 * 255);
  });
  const ink: Ink = (x, y) => (x < 0 || x >= width || y < 0 || y >= height ? 0 : inks[y * width + x]);
  const horizontal = findAxis(ink, width, height, 1);
  const vertical = findAxis((y, x) => ink(x, y), height, width, -1);
  if (horizontal && vertical) return { horizontal, vertical: { ...vertical, ticks: vertical.ticks.reverse() } };
  throw new SceneError(`${source} has no ${horizontal ? "vertical" : "horizontal"} axis with tick marks.`, {
    fix: "use a picture of one plot, with dark axes on a light ground.",
  });
}

/** The scale on which the ticks have `values`: one for each, or the lowest and the highest. */
export function calibrate({ ticks, from, to }: Axis, values: number[], field: string, source: string): Scale {
  const refuse = (problem: string): never => {
    throw new SceneError(`${source}: ${problem}.`, {
      field,
      fix: "give the value of every labelled tick mark, or of the first and the last. The axis must be linear.",
    });
  };
  const sorted = values.toSorted((a, b) => a - b);
  if (sorted.length !== 2 && sorted.length !== ticks.length) {
    refuse(`${field} has ${sorted.length} values, but that axis has ${ticks.length} tick marks`);
  }
  const spaced = (i: number): number => sorted[0] + ((sorted[1] - sorted[0]) * i) / (ticks.length - 1);
  const known = sorted.length === 2 ? ticks.map((_, i) => spaced(i)) : sorted;
  const mean = (of: (i: number) => number): number => ticks.reduce((sum, _, i) => sum + of(i), 0) / ticks.length;
  const [place, value] = [mean((i) => ticks[i]), mean((i) => known[i])];
  const slope = mean((i) => (ticks[i] - place) * (known[i] - value)) / mean((i) => (ticks[i] - place) ** 2);
  const offset = value - slope * place;
  const slack = Math.max(SLACK, SLACK_FRACTION * (to - from));
  if (!ticks.every((tick, i) => Math.abs((known[i] - offset) / slope - tick) <= slack)) {
    refuse(`the ${ticks.length} tick marks are not spaced as ${field} says`);
  }
  return { offset, slope };
}
