/** What every command shares: `--json`, an example in its help, argument parsers and output. */
import { Command, InvalidArgumentError, Option } from "commander";
import type { SuccessRate } from "../search/index.ts";

export interface JsonOption {
  json?: boolean;
}

export const ExitCode = { FAILED: 1, BAD_INPUT: 2 } as const;

/** A command with `--json`. Its action should import what it needs when it runs. */
export function defineCommand(name: string, description: string, ...examples: string[]): Command {
  const lines = examples.map((example) => `  alloy-rods ${name} ${example}`.trimEnd());
  return new Command(name)
    .description(description)
    .option("--json", "print one JSON document")
    .addHelpText("after", `\nExample:\n${lines.join("\n")}`);
}

export function parser(expected: string, accepts: (value: number) => boolean): (text: string) => number {
  return (text) => {
    const value = text.trim() === "" ? NaN : Number(text);
    if (!Number.isFinite(value) || !accepts(value)) throw new InvalidArgumentError(`It must be ${expected}.`);
    return value;
  };
}

export const anyNumber = parser("a number", () => true);
export const positive = parser("a number above 0", (value) => value > 0);
export const count = parser("a whole number above 0", (value) => Number.isSafeInteger(value) && value > 0);
export const whole = parser("a whole number, 0 or more", (value) => Number.isSafeInteger(value) && value >= 0);

/** A parser of values with commas between them. */
export function listOf<T>(parse: (text: string) => T, length?: number): (text: string) => T[] {
  return (text) => {
    const parts = text.split(",").map((part) => part.trim());
    if (length && parts.length !== length)
      throw new InvalidArgumentError(`It must be ${length} values with commas between.`);
    return parts.map((part) => parse(part));
  };
}

export const threadsOption = (): Option =>
  new Option("--threads <count>", "threads to spread worlds over (default: the cores available)").argParser(count);

export const deviceOption = (): Option =>
  new Option("--device <name>", "where to simulate").choices(["cpu", "gpu", "auto"]);

/** Prints a command's result on standard output: `data` under `--json`, otherwise `lines`. */
export function print({ json }: JsonOption, data: unknown, lines: string[]): void {
  process.stdout.write(`${json ? JSON.stringify(data) : lines.join("\n")}\n`);
}

/** Prints progress or a remark on standard error. */
export function remark(line: string): void {
  process.stderr.write(`${line}\n`);
}

/** Lines with the cells in columns. */
export function columns(rows: string[][]): string[] {
  const width = (k: number): number => rows.reduce((most, row) => Math.max(most, row[k]?.length ?? 0), 0);
  const widths = rows[0]?.map((_, k) => width(k)) ?? [];
  return rows.map((row) =>
    row
      .map((cell, k) => cell.padEnd(widths[k]))
      .join("  ")
      .trimEnd(),
  );
}

/** Shows the fraction of the work that is done on a terminal's last line. Without a share it clears that line. */
export function showProgress(fraction?: number): void {
  if (process.stderr.isTTY)
    process.stderr.write(`\r\x1b[K${fraction === undefined ? "" : `${Math.floor(100 * fraction)} %`}`);
}

/** Such as "19 of 20 (76–99 %)", with the rate's confidence interval. */
export function describeRate({ successes, trials, low, high }: SuccessRate): string {
  return `${successes} of ${trials} (${Math.round(100 * low)}–${Math.round(100 * high)} %)`;
}

/** The command line as it was typed, without the options that do not change the result. One may hold a password. */
export function commandLine(): string {
  const idle = /^--(threads|redis|queue|checkpoint)$/;
  const words = process.argv
    .slice(2)
    .filter((word, i, all) => word !== "--json" && !idle.test(word.split("=")[0]) && !idle.test(all[i - 1]));
  return ["alloy-rods", ...words.map((word) => (/^[\w./,=-]+$/.test(word) ? word : JSON.stringify(word)))].join(" ");
}
