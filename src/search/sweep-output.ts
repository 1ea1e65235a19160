/** A sweep as a table and as a heat map. */
import Papa from "papaparse";
import { escapeMarkup } from "../io/svg.ts";
import type { SweepCell, SweepResult } from "./sweep.ts";

const FIGURES = ["successes", "trials", "rate", "low", "high", "score"] as const;

/** A row for each cell: its values, then `successes`, `trials`, `rate`, `low`, `high` and `score`. */
export function sweep_to_csv({ grid, cells }: SweepResult): string {
  const names = Object.keys(grid);
  const rows = cells.map((cell) => [...names.map((name) => cell.params[name]), ...FIGURES.map((key) => cell[key])]);
  return `${Papa.unparse([[...names, ...FIGURES], ...rows], { escapeFormulae: true })}\r\n`;
}

/** In pixels. */
const CELL = { width: 76, height: 44 };
const MARGIN = { left: 92, right: 20, top: 30, bottom: 50 };
const HEADING = { width: 420, height: 30 };
/** The colours of rates 0 and 1. Lightness alone carries the rate. */
const [NEVER, ALWAYS] = [
  [243, 246, 250],
  [8, 64, 129],
];
/** Above this rate a cell is dark enough for white text. */
const DARK_RATE = 0.55;

const shortened = (value: number): string => String(Number(value.toPrecision(5)));

function label(x: number, y: number, content: string, attributes = ""): string {
  return `<text x="${x}" y="${y}" ${attributes}>${escapeMarkup(content)}</text>`;
}

function drawCell({ successes, trials, rate, low, high }: SweepCell, x: number, y: number): string {
  const fill = NEVER.map((level, k) => Math.round(level + rate * (ALWAYS[k] - level)));
  const [middle, ink] = [x + CELL.width / 2, `fill="${rate > DARK_RATE ? "#fff" : "#111827"}"`];
  return [
    `<rect x="${x}" y="${y}" width="${CELL.width}" height="${CELL.height}" fill="rgb(${fill})" stroke="#fff"/>`,
    label(middle, y + 19, `${successes}/${trials}`, `${ink} font-size="13" font-weight="600"`),
    label(middle, y + 34, `${Math.round(100 * low)}–${Math.round(100 * high)} %`, ink),
  ].join("");
}

/** The basin as SVG: the first parameter across, the second upwards, and a panel for each combination of the others. */
export function sweep_to_svg({ grid, cells }: SweepResult): string {
  const [across, up, ...others] = Object.keys(grid);
  const [columns, rows] = [grid[across].toSorted((a, b) => a - b), (grid[up] ?? []).toSorted((a, b) => b - a)];
  const [inner, tall] = [columns.length * CELL.width, Math.max(1, rows.length) * CELL.height];
  const titleOf = ({ params }: SweepCell): string => others.map((name) => `${name} ${params[name]}`).join(", ");
  const titles = [...new Set(cells.map(titleOf))];
  const pitch = MARGIN.top + tall + MARGIN.bottom;
  const panels = titles.flatMap((title, panel) => [
    `<g transform="translate(${MARGIN.left} ${HEADING.height + panel * pitch + MARGIN.top})">`,
    label(0, -10, title, 'text-anchor="start" font-size="12"'),
    ...cells
      .filter((cell) => titleOf(cell) === title)
      .map((cell) => {
        const [column, row] = [columns.indexOf(cell.params[across]), Math.max(0, rows.indexOf(cell.params[up]))];
        return drawCell(cell, column * CELL.width, row * CELL.height);
      }),
    ...columns.map((value, i) => label((i + 0.5) * CELL.width, tall + 16, shortened(value))),
    ...rows.map((value, i) => label(-8, (i + 0.5) * CELL.height + 4, shortened(value), 'text-anchor="end"')),
    label(inner / 2, tall + 36, across, 'font-size="12"'),
    label(-tall / 2, 20 - MARGIN.left, up ?? "", 'font-size="12" transform="rotate(-90)"'),
    "</g>",
  ]);
  const width = Math.max(HEADING.width, MARGIN.left + inner + MARGIN.right);
  const height = HEADING.height + titles.length * pitch;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}"`,
    ` role="img" font-family="system-ui, Arial, sans-serif" font-size="11" fill="#1f2937" text-anchor="middle">`,
    `<rect width="100%" height="100%" fill="#fff"/>`,
    label(12, 22, "Successes, and the rate's 95 % interval", 'text-anchor="start" font-size="14" font-weight="600"'),
    ...panels,
    "</svg>\n",
  ].join("\n");
}
