import { mean } from "./geometry.mjs";
import { countOf, FAMILY_NAMES, OUTCOMES } from "./trial.mjs";

export function lineOf({ index, family, route, parameters, outcome, reasons }) {
  const { material, radius } = parameters.cable ?? parameters.cables?.[0] ?? parameters;
  const scene = `${index} ${family} on ${route}, ${material} r ${Number((1e3 * radius).toPrecision(3))} mm`;
  return [`${outcome}: ${scene}`, ...reasons].join("; ");
}

/** Counts by family and route. */
export function tableOf(results) {
  const routes = [...new Set(results.map(({ route }) => route))].sort();
  const rowsOf = (label, some) =>
    routes.map((route) => [label, route, some.filter((result) => result.route === route)]);
  const groups = [
    ...FAMILY_NAMES.flatMap((name) =>
      rowsOf(
        name,
        results.filter(({ family }) => family === name),
      ),
    ),
    ...rowsOf("all", results),
    ["all", "all", results],
  ];
  const rows = [
    ["family", "route", "scenes", ...OUTCOMES, "CPU s a scene"],
    ...groups
      .filter(([, , some]) => some.length > 0)
      .map(([family, route, some]) => [
        family,
        route,
        String(some.length),
        ...OUTCOMES.map((outcome) => String(countOf(some, outcome))),
        mean(some.map(({ cpuSeconds }) => cpuSeconds)).toFixed(2),
      ]),
  ];
  const widths = rows[0].map((_, k) => Math.max(...rows.map((row) => row[k].length)));
  return rows
    .map((row) => row.map((cell, k) => (k < 2 ? cell.padEnd(widths[k]) : cell.padStart(widths[k]))).join("  "))
    .join("\n");
}
