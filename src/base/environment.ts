/** Reads environment variables. */
import { SceneError } from "./errors.ts";

/** How to read a variable: what it allows, in words, and a parser that gives `undefined` for anything else. */
export interface Reader<Value> {
  allowed: string;
  parse(text: string): Value | undefined;
}

/** A reader of the decimal numbers that pass `accepts`. */
export function decimal(allowed: string, accepts: (value: number) => boolean): Reader<number> {
  return { allowed, parse: (text) => (/^[\d.e+-]+$/.test(text) && accepts(Number(text)) ? Number(text) : undefined) };
}

/** A variable's value, trimmed and case-blind. Empty is unset, and so is every variable in a browser. */
export function readVariable<Value>(name: string, { allowed, parse }: Reader<Value>): Value | undefined {
  const text = (globalThis as { process?: Partial<NodeJS.Process> }).process?.env?.[name]?.trim();
  if (!text) return undefined;
  const value = parse(text.toLowerCase());
  if (value !== undefined) return value;
  throw new SceneError(`the environment variable ${name} must be ${allowed}, got "${text}".`, {
    field: name,
    fix: `set ${name} to one of those values, or unset it.`,
  });
}

/** `ALLOY_THREADS`, if it is set. */
export function threadsVariable(): number | undefined {
  return readVariable(
    "ALLOY_THREADS",
    decimal("a whole number above 0", (value) => Number.isSafeInteger(value) && value > 0),
  );
}
