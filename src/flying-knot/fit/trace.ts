/** Follows the curve of one colour across a plot. */
import { runsOf } from "./axes.ts";
import { chroma, hue, pixel, type Picture, type Rgb } from "./picture.ts";

/** A range of hues, in degrees. */
type Hues = [middle: number, reach: number];

export const NAMED_HUES: Record<string, Hues> = {
  red: [0, 14],
  orange: [28, 14],
  yellow: [54, 12],
  green: [120, 45],
  cyan: [182, 12],
  blue: [222, 27],
  purple: [280, 30],
};
/** Pixels of one curve differ in hue by at most this many degrees. */
const SAME_HUE = 12;
const MIN_CHROMA = 0.2;
/** The most rows that a curve climbs in one column, and what each costs beside the 1 that a pixel of ink earns. */
const [MAX_CLIMB, CLIMB_COST] = [12, 0.05];
/** A column counts if the curve has this fraction of its usual ink there. Elsewhere another curve or a gap hides it. */
const MIN_INK = 0.7;
/** Pieces of a curve join over gaps of this fraction of the plot's width, and count from this fraction on: a legend's do not. */
const [MAX_GAP, MIN_PIECE] = [0.015, 0.12];

/** The inside of a plot's frame, in pixels. */
export interface Box {
  left: number;
  top: number;
  width: number;
  height: number;
}

/** Columns of the picture, rising, and the row of the curve's middle in each. */
export interface Trace {
  columns: number[];
  rows: number[];
  /** The line's thickness in pixels. */
  thickness: number;
}

const hueGap = (a: number, b: number): number => Math.abs(((((a - b) % 360) + 540) % 360) - 180);
const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1];

function huesOf(colour: string): Hues {
  const levels = [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
  return NAMED_HUES[colour] ?? [hue(levels as Rgb), SAME_HUE];
}

/** For each column of the box, the fraction of each pixel that the colour covers. */
function coverage(picture: Picture, box: Box, colour: string): Float32Array[] | undefined {
  const [middle, reach] = huesOf(colour);
  const map = (of: (rgb: Rgb) => number): Float32Array[] =>
    Array.from({ length: box.width }, (_, x) =>
      Float32Array.from({ length: box.height }, (_, y) => of(pixel(picture, box.left + x, box.top + y))),
    );
  const found: Rgb[] = [];
  const chromas = map((rgb) => {
    const strength = chroma(rgb);
    if (strength > MIN_CHROMA && hueGap(hue(rgb), middle) <= reach) found.push(rgb);
    return strength;
  });
  if (found.length < MIN_PIECE * box.width) return undefined;
  const own = middle + median(found.map((rgb) => ((hue(rgb) - middle + 540) % 360) - 180));
  const full = found.reduce((most, rgb) => Math.max(most, chroma(rgb)), 0);
  return chromas.map((column, x) =>
    column.map((strength, y) =>
      strength > 0 && hueGap(hue(pixel(picture, box.left + x, box.top + y)), own) <= SAME_HUE ? strength / full : 0,
    ),
  );
}

/** A row for each column, along the path with the most ink and the least climbing: a solid line beats a dashed one. */
function inkiestPath(ink: Float32Array[]): number[] {
  const height = ink[0].length;
  let totals = new Float32Array(height);
  const origins = ink.map((column) => {
    const [before, origin] = [totals, new Int32Array(height)];
    totals = column.map((own, y) => {
      let best = -Infinity;
      for (let from = Math.max(0, y - MAX_CLIMB); from <= Math.min(height - 1, y + MAX_CLIMB); from++) {
        const total = before[from] - CLIMB_COST * Math.abs(from - y);
        if (total > best) [best, origin[y]] = [total, from];
      }
      return best + own;
    });
    return origin;
  });
  const path = [totals.indexOf(totals.reduce((a, b) => Math.max(a, b)))];
  for (let x = ink.length - 1; x > 0; x--) path.push(origins[x][path[path.length - 1]]);
  return path.reverse();
}

/** The middle and the amount of the ink about a row, as far as the next valley on each side. */
function stroke(column: Float32Array, row: number): { middle: number; ink: number } {
  let peak = row;
  for (const step of [-1, 1]) while (column[peak + step] > column[peak]) peak += step;
  let [ink, moment] = [column[peak], column[peak] * peak];
  for (const step of [-1, 1]) {
    for (let y = peak + step; column[y] > 0 && column[y] <= column[y - step] + 0.05; y += step) {
      [ink, moment] = [ink + column[y], moment + column[y] * y];
    }
  }
  return { middle: moment / ink, ink };
}

export function traceCurve(picture: Picture, box: Box, colour: string): Trace | undefined {
  const ink = coverage(picture, box, colour);
  if (!ink) return undefined;
  const path = inkiestPath(ink);
  const strokes = path.map((row, x) => stroke(ink[x], row));
  const amounts = strokes.map((one) => one.ink).filter((amount) => amount > 0);
  // A sloping line fills more of a column, so the thinner columns give its thickness.
  const thickness = amounts.toSorted((a, b) => a - b)[amounts.length >> 2];
  const isSeen = (x: number): boolean => strokes[x].ink >= MIN_INK * thickness;
  const columns = runsOf(box.width, isSeen, MAX_GAP * box.width)
    .filter(([from, to]) => to - from >= MIN_PIECE * box.width)
    .flatMap(([from, to]) => Array.from({ length: to - from + 1 }, (_, i) => from + i).filter(isSeen));
  if (columns.length === 0) return undefined;
  return {
    columns: columns.map((x) => box.left + x),
    rows: columns.map((x) => box.top + strokes[x].middle),
    thickness,
  };
}
