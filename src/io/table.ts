/** Reads tables of numbers as people, spreadsheets and simulation codes save them. */
import Papa from "papaparse";
import { SceneError } from "../base/errors.ts";

/** A line that holds something, cut into trimmed cells. */
export interface Row {
  /** Counted from 1. */
  line: number;
  cells: string[];
}

/** In order of preference. A space stands for any run of white space. */
const SEPARATORS = ["\t", ";", "|", ",", " "];
/** Lines looked at to choose the separator. */
const SAMPLED_LINES = 200;
/** A spreadsheet's error, such as #N/A or #DIV/0!, is a bad value and no comment. */
const COMMENT = /^\s*(?:#(?!N\/A|[A-Z/0]+[!?])|%|\/\/)+/;
const NUMBER = /^[+-]?(?:\d[\d.,]*|[.,]\d+)(?:[ed][+-]?\d+)?$/i;

/** Plain digits and signs, without the marks that group thousands in some locales. */
function plain(cell: string): string {
  return cell
    .replace(/(?<=\d)[\u00a0\u202f\u2009'’](?=\d{3})/g, "")
    .normalize("NFKC")
    .replace(/[−–]/g, "-");
}

/** Whether the cell stands where a number failed to be computed. */
export function isFailedNumber(cell: string): boolean {
  return /^(?:[+-]?(?:nan|inf|infinity)|#?n\/?a|null|none|#[a-z/0]+[!?])$/i.test(cell);
}

export function isNumber(cell: string): boolean {
  return NUMBER.test(plain(cell));
}

function split(line: string, separator: string): string[] {
  const content = line.replace(COMMENT, "").replace(/\s#\s.*/, "");
  // A unit in brackets stays with its column's name.
  if (separator === " ") return content.match(/(?:"[^"]*"|[^ \t]+)(?:\s+[([][^\d)\]]*[)\]])?/g)?.map(unquoted) ?? [];
  const cells = Papa.parse<string[]>(content, { delimiter: separator, newline: "\n" }).data[0] ?? [];
  return cells.map((cell) => unquoted(cell.trim()).trim());
}

function unquoted(cell: string): string {
  return cell.replace(/^"(.*)"$/, "$1");
}

/** The table's rows. A comment is kept only if it passes `isHeader`, since numpy writes its header as one. */
export function readRows(text: string, isHeader: (cells: string[]) => boolean): Row[] {
  const lines = text.split("\n");
  const sample = lines.filter((line) => line.trim() && !COMMENT.test(line)).slice(0, SAMPLED_LINES);
  const fit = (cells: string[]): boolean => cells.filter(isNumber).length >= 3 || isHeader(cells);
  const fits = SEPARATORS.map((separator) => sample.filter((line) => fit(split(line, separator))).length);
  // Any other separator also cuts "1,5;2,5;3,5,", so the comma wins only by fitting more lines.
  const separator = SEPARATORS[fits.indexOf(Math.max(...fits))];
  return lines.flatMap((line, i) => {
    const cells = split(line, separator);
    while (cells.at(-1) === "") cells.pop();
    const isRule = /^[\s\-=_+|:;,*]*$/.test(line);
    if (cells.length === 0 || isRule || (COMMENT.test(line) && !isHeader(cells))) return [];
    return [{ line: i + 1, cells }];
  });
}

/** The decimal mark that a number proves its file to use, if it does. */
function decimalMarkOf(cell: string): string | undefined {
  const marks = cell.match(/[.,]/g) ?? [];
  const last = marks.at(-1);
  if (marks.length > 1) return marks[0] !== last ? last : last === "." ? "," : ".";
  return /^[+-]?[1-9]\d{0,2}[.,]\d{3}$/.test(cell) ? undefined : last;
}

/** The numbers in `columns` of each row. One decimal mark holds for the whole table. */
export function readNumbers(rows: Row[], columns: number[], source: string): number[][] {
  const texts = rows.map(({ cells }) => columns.map((column) => plain(cells[column] ?? "")));
  const numeric = texts.flat().filter((cell) => NUMBER.test(cell));
  const proven = numeric.map(decimalMarkOf).filter((mark) => mark !== undefined);
  const mark = 2 * proven.filter((other) => other === ",").length > proven.length ? "," : ".";
  const form =
    mark === "."
      ? /^[+-]?(?:[1-9]\d{0,2}(?:,\d{3})+|\d*)(?:\.|[ed]|$)/i
      : /^[+-]?(?:[1-9]\d{0,2}(?:\.\d{3})+|\d*)(?:,|[ed]|$)/i;
  return texts.map((cells, i) =>
    cells.map((cell, k) => {
      const refuse = (problem: string, fix: string): never => {
        throw new SceneError(`${source}, line ${rows[i].line}, column ${columns[k] + 1}: ${problem}.`, { fix });
      };
      if (proven.length === 0 && NUMBER.test(cell) && cell.includes(",")) {
        refuse(`the comma in "${cell}" could mark decimals or thousands`, "save the numbers with a decimal point.");
      }
      const digits = cell.replaceAll(mark === "." ? "," : ".", "").replace(",", ".");
      const value = NUMBER.test(cell) && form.test(cell) ? Number(digits.replace(/d/i, "e")) : NaN;
      if (!Number.isFinite(value)) {
        const problem =
          cell === "" ? "a number is missing" : `"${cell}" is not a number with the decimal mark "${mark}"`;
        refuse(problem, "correct the value, or remove the line.");
      }
      return value;
    }),
  );
}
