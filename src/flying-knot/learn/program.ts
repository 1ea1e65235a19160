/** Constrained least squares, as a quadratic program for HiGHS. */
import type { Highs } from "highs";
import { SimulationError } from "../../base/errors.ts";
import { transpose } from "../../motion/inputs.ts";
import { innerProduct, leastSquares } from "../../motion/least-squares.ts";

/** Quantities, and how each changes with each unknown: one row of `slopes` for each of `values`. */
export interface Linearised {
  values: number[];
  slopes: number[][];
}

/** Quantities that must stay within bounds. */
export interface Bounded extends Linearised {
  bounds: [low: number, high: number][];
}

/** The step of finite differences, in radians and metres. */
const NUDGE = 1e-6;
/** A bound that is missed by less than this fraction of its range counts as kept. */
const TOLERANCE = 1e-6;
/** The most rows that join the program at a time. */
const ROWS_AT_A_TIME = 24;
/** HiGHS takes entries below 1e-9 for zeros, and warns of them. */
const MIN_ENTRY = 1e-8;
const MAX_ITERATIONS = 100_000;
const MAX_CAUTION = 100;

let loading: Promise<Highs> | undefined;

async function loadHighs(): Promise<Highs> {
  // The package types its ES module as CommonJS, which would nest the default export once more.
  const module = (await import("highs")) as unknown as { default(): Promise<Highs> };
  return module.default();
}

/** `of` at `point`, and its derivatives by forward differences. */
export function linearise(of: (point: number[]) => number[], point: number[]): Linearised {
  const values = of(point);
  const nudged = point.map((value, j) => of(point.with(j, value + NUDGE)));
  return { values, slopes: values.map((value, i) => nudged.map((moved) => (moved[i] - value) / NUDGE)) };
}

/** Lists of numbers in HiGHS's compressed form. */
function compressed(lists: number[][]): { starts: number[]; indices: number[]; values: number[] } {
  const kept = lists.map((list) => [...list.entries()].filter(([, value]) => Math.abs(value) > MIN_ENTRY));
  const starts = [0];
  kept.forEach(({ length }, i) => starts.push(starts[i] + length));
  return { starts, indices: kept.flat().map(([index]) => index), values: kept.flat().map(([, value]) => value) };
}

/** The e that minimises e' H e while `rows` times e stay within their bounds. H is given by its lower triangle. It may fail. */
async function shortestStep(triangle: number[][], rows: number[][], bounds: number[][]): Promise<number[] | undefined> {
  const highs = await (loading ??= loadHighs());
  const size = { numCols: triangle.length, numRows: rows.length };
  const [colCost, colLower, colUpper] = [0, -Infinity, Infinity].map((value) => triangle.map(() => value));
  const [rowLower, rowUpper] = [0, 1].map((end) => bounds.map((pair) => pair[end]));
  const hessian = { format: "triangular", dimension: size.numCols, ...compressed(triangle) } as const;
  const matrix = { format: "csr", ...size, ...compressed(rows) } as const;
  return highs.withModel({ ...size, colCost, colLower, colUpper, rowLower, rowUpper, hessian, matrix }, (model) => {
    model.options.set({ output_flag: false, qp_iteration_limit: MAX_ITERATIONS });
    try {
      model.run();
    } catch {
      return undefined;
    }
    return model.getModelStatus() === highs.constants.modelStatus.optimal
      ? [...model.getSolution().colValue]
      : undefined;
  });
}

/**
 * The change d that minimises |errors + slopes d|² + caution |d|² within the linearised `limits`. It starts from the
 * solution without limits. Few ever bind, so each joins the program only once a solution breaks it.
 */
export async function bestChange(errors: Linearised, caution: number, limits: Bounded): Promise<number[]> {
  const columns = transpose(errors.slopes);
  const free = leastSquares(
    columns,
    errors.values.map((error) => -error),
    columns.map(() => caution),
  );
  // Divided by the caution, the Hessian has no eigenvalue below 1. HiGHS stops short on much flatter ones.
  const triangle = columns.map((a, j) =>
    columns.map((b, i) => (i < j ? 0 : innerProduct(a, b) / caution + Number(i === j))),
  );
  // Each limit as a row in the step from `free`, scaled to a range of 1.
  const scaled = limits.bounds.map(([low, high], i) => {
    const value = limits.values[i] + innerProduct(limits.slopes[i], free);
    const row = limits.slopes[i].map((slope) => slope / (high - low));
    return { row, bounds: [low, high].map((bound) => (bound - value) / (high - low)) };
  });
  const active: typeof scaled = [];
  for (let step = free.map(() => 0); ;) {
    const broken = scaled
      .map((limit) => {
        const moved = innerProduct(limit.row, step);
        return { limit, by: Math.max(limit.bounds[0] - moved, moved - limit.bounds[1]) };
      })
      .filter(({ limit, by }) => by > TOLERANCE && !active.includes(limit))
      .sort((a, b) => b.by - a.by);
    if (broken.length === 0) return free.map((value, j) => value + step[j]);
    active.push(...broken.slice(0, ROWS_AT_A_TIME).map(({ limit }) => limit));
    const [rows, bounds] = [active.map(({ row }) => row), active.map((limit) => limit.bounds)];
    const solved = await shortestStep(triangle, rows, bounds);
    // HiGHS gives up on some badly conditioned programs. More caution cures that, and shortens the change.
    if (!solved && caution < MAX_CAUTION) return bestChange(errors, 10 * caution, limits);
    if (!solved) {
      const fix = "raise the limits on the joints, or demonstrate a gentler throw.";
      throw new SimulationError("learn: found no command within the arm's limits.", { fix });
    }
    step = solved;
  }
}
