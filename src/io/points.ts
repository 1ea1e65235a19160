/** Reads centre lines from tables and from JSON. */
import { SceneError } from "../base/errors.ts";
import { parseJson } from "../base/json.ts";
import { vec3At, type Vec3 } from "../math/vec3.ts";
import { isFailedNumber, isNumber, readNumbers, readRows, type Row } from "./table.ts";

export interface PointFile {
  /** One list of points for each curve in the file. */
  curves: Vec3[][];
  /** What was assumed in reading it. */
  notes: string[];
}

const AXES = ["x", "y", "z"];
const METRES: Record<string, number | undefined> = { m: 1, cm: 1e-2, mm: 1e-3, um: 1e-6, in: 0.0254, ft: 0.3048 };
const NAMING_WORDS = /^(?:p|pos|position|point|points|coord|coordinate|node)$/;
const CHOOSE_COLUMNS = "add a header that names x, y and z, or give their columns, for example --columns 2,3,4.";

/** The axis and unit that a heading such as "X", "pos_y" or "z (mm)" names. */
function readHeading(cell: string): { axis: number; metres?: number } {
  const words =
    cell
      .normalize("NFKC")
      .toLowerCase()
      .replace("μ", "u")
      .replace(/^(pos|p)([xyz])/, "$2")
      .match(/\p{L}+/gu) ?? [];
  const [name, ...others] = words.filter((word) => !NAMING_WORDS.test(word) && !Object.hasOwn(METRES, word));
  const unit = words.find((word) => Object.hasOwn(METRES, word));
  return { axis: others.length === 0 ? AXES.indexOf(name) : -1, metres: unit ? METRES[unit] : undefined };
}

function namedColumns(cells: string[]): number[] {
  return AXES.map((_, axis) => cells.findIndex((cell) => readHeading(cell).axis === axis));
}

const isHeader = (cells: string[]): boolean => !namedColumns(cells).includes(-1);
const isCount = ({ cells }: Row): boolean => cells.filter(Boolean).length === 1 && /^\d+$/.test(cells.join(""));
const numberCount = ({ cells }: Row): number => cells.filter(isNumber).length;

/** The columns of a table without a header: its numeric ones, after an index if it has one. */
function guessColumns(rows: Row[], source: string, notes: string[]): number[] {
  const numeric = rows[0].cells.flatMap((_, k) => (rows.some(({ cells }) => isNumber(cells[k] ?? "")) ? [k] : []));
  if (numeric.length === 3) return numeric;
  if (numeric.length === 4) {
    const first = readNumbers(rows, numeric, source).map(([value]) => value);
    const isIndex = first.every((value, i) => value === first[0] + i && Number.isInteger(value));
    const couldBeTime = first.every((value, i) => i === 0 || value > first[i - 1]);
    if (isIndex || !couldBeTime) {
      const columns = isIndex ? numeric.slice(1) : numeric.slice(0, 3);
      notes.push(
        `took columns ${columns.map((k) => k + 1).join(", ")} of ${source} as x, y, z; --columns chooses others.`,
      );
      return columns;
    }
  }
  const problem = `${source} has ${numeric.length} columns of numbers, and no header says which are x, y and z.`;
  throw new SceneError(problem, { field: "columns", fix: CHOOSE_COLUMNS });
}

/** Cuts the rows into curves at each line that holds only a count of points, as in XYZ and KymoKnot files. */
function splitCurves(rows: Row[], source: string): Row[][] {
  const blocks: { count?: Row; rows: Row[] }[] = [{ rows: [] }];
  for (const row of rows) {
    const block = blocks[blocks.length - 1];
    // Before a curve's first point, a line with few numbers is a title.
    const fewNumbers = numberCount(row) < 3 && 2 * numberCount(row) <= row.cells.length;
    const isTitle = block.rows.length === 0 && fewNumbers && !row.cells.some(isFailedNumber);
    if (isCount(row)) blocks.push({ count: row, rows: [] });
    else if (!isTitle && !isHeader(row.cells)) block.rows.push(row);
  }
  for (const { count, rows: points } of blocks) {
    if (count && Number(count.cells.join("")) !== points.length) {
      throw new SceneError(
        `${source}, line ${count.line}: it announces ${count.cells.join("")} points, but ${points.length} follow.`,
        { fix: "the file may be cut short: export it again, or correct that line." },
      );
    }
  }
  return blocks.map((block) => block.rows).filter((points) => points.length > 0);
}

function fromTable(text: string, source: string, chosen?: number[]): PointFile {
  const rows = readRows(text, isHeader);
  const header = rows.find(({ cells }) => isHeader(cells));
  const body = rows.filter(({ line }) => !header || line > header.line);
  const notes: string[] = [];
  const blocks = splitCurves(body, source).filter((block) => header || block.some((row) => numberCount(row) >= 3));
  const curves = blocks.map((block) => {
    const long = header && block.find((row) => numberCount(row) > header.cells.length);
    if (long && !chosen) {
      throw new SceneError(`${source}, line ${long.line}: it has more numbers than the header has columns.`, {
        fix: `if commas mark decimals, separate the columns with semicolons. Otherwise ${CHOOSE_COLUMNS}`,
      });
    }
    const columns = chosen ?? (header ? namedColumns(header.cells) : guessColumns(block, source, notes));
    const unitRow = body[0].line < block[0].line ? body[0] : undefined;
    const unit = (row: Row | undefined, k: number): number | undefined => readHeading(row?.cells[k] ?? "").metres;
    const scales = columns.map((k) => unit(header, k) ?? unit(unitRow, k) ?? 1);
    return readNumbers(block, columns, source).map((values) => vec3At(values.map((value, k) => value * scales[k])));
  });
  return { curves, notes: [...new Set(notes)] };
}

/** Every curve in a list of points, a state, the output of `knot --json`, or lists and objects of those. */
function fromJson(value: unknown, path: string): Vec3[][] {
  if (typeof value !== "object" || value === null) return [];
  if (!Array.isArray(value)) {
    const leadsToPoints = /(?:^|\.)points$|^(?:trials|state|curves)$/i;
    const entries = Object.entries(value).filter(([key]) => leadsToPoints.test(key));
    return entries.flatMap(([key, inner]) => fromJson(inner, `${path}: ${key}`));
  }
  const coordinates = (item: unknown): unknown[] | undefined => {
    if (Array.isArray(item)) return typeof item[0] === "object" && item[0] !== null ? undefined : item;
    const byAxis = new Map(Object.entries(item ?? {}).map(([key, x]) => [key.toLowerCase(), x]));
    return byAxis.has("x") ? AXES.map((axis) => byAxis.get(axis)) : undefined;
  };
  const isFlat = typeof value[0] === "number";
  if (!isFlat && !coordinates(value[0])) return value.flatMap((item, i) => fromJson(item, `${path}[${i}]`));
  const items = isFlat
    ? Array.from({ length: Math.ceil(value.length / 3) }, (_, i) => value.slice(3 * i, 3 * i + 3))
    : value;
  const points = items.map((item, i) => {
    const point = (coordinates(item) ?? []).map((x) => (typeof x === "string" && x.trim() ? Number(x) : x));
    if (point.length === 3 && point.every(Number.isFinite)) return point as Vec3;
    throw new SceneError(`${path}: point ${i} is ${JSON.stringify(item)}, not 3 numbers.`, {
      fix: "give each point as [x, y, z].",
    });
  });
  return [points];
}

/** The curves in a file's text. `columns` counts from 0, and overrides a table's header. */
export function parsePoints(text: string, source: string, columns?: number[]): PointFile {
  const isJson = /^\s*(?:\/\/.*\s+)*(?:\{|\[\s*[[{\]\d-])/.test(text);
  const file = isJson
    ? { curves: fromJson(parseJson(text, source), source), notes: [] }
    : fromTable(text, source, columns);
  if (file.curves.length === 0) {
    throw new SceneError(`${source} holds no points of 3 coordinates.`, {
      fix: 'give one point a line as x, y, z, or JSON such as [[x, y, z], ...] or { "points": [...] }.',
    });
  }
  return file;
}
