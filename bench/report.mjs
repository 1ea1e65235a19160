// Prints the tables. A row is an object whose keys are the columns' headings.
const show = (value) => (typeof value === "number" ? String(Number(value.toPrecision(3))) : String(value ?? "-"));
const FORMATS = { step: (seconds) => (seconds ? `1/${Math.round(1 / seconds)} s` : "-") };

function printTable(rows) {
  const headings = [...new Set(rows.flatMap(Object.keys))];
  const cells = [headings, ...rows.map((row) => headings.map((key) => (FORMATS[key] ?? show)(row[key])))];
  const widths = headings.map((_, column) => Math.max(...cells.map((line) => line[column].length)));
  for (const line of cells)
    console.log(`  ${line.map((cell, column) => cell.padEnd(widths[column])).join("   ")}`.trimEnd());
}

export function printSection({ title, rows }) {
  console.log(`\n${title}`);
  printTable(rows);
}

/** A target is `{ what, value }` with `at_least` or `at_most`. Its value is NaN when a peer that it needs is missing. */
export function printTargets(targets) {
  if (targets.length === 0) return;
  console.log("\nTargets");
  printTable(
    targets.map(({ what, value, at_least = -Infinity, at_most = Infinity }) => ({
      what,
      measured: Number.isNaN(value) ? undefined : value,
      target: at_most < Infinity ? `at most ${at_most}` : `at least ${at_least}`,
      result: Number.isNaN(value) ? "needs the peers" : value >= at_least && value <= at_most ? "met" : "MISSED",
    })),
  );
}
