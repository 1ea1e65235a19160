/** Suggestions for a misspelt name. */
import { UnknownNameError } from "./errors.ts";

const MAX_SUGGESTED = 3;
const MAX_LISTED = 12;
/** Longer names are compared by their start, which bounds the work. */
const MAX_COMPARED = 80;

/** Drops case and separators, so that `halfExtents` and `half-extents` both match `half_extents`. */
function bare(name: string): string {
  return name
    .slice(0, MAX_COMPARED)
    .toLowerCase()
    .replace(/[\s_-]/g, "");
}

/** How many insertions, deletions, changes and swaps of neighbouring letters turn `a` into `b`. */
function editDistance(a: string, b: string): number {
  let [beforeLast, last] = [[] as number[], Array.from({ length: b.length + 1 }, (_, j) => j)];
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      row[j] = Math.min(last[j] + 1, row[j - 1] + 1, last[j - 1] + (a[i - 1] === b[j - 1] ? 0 : 1));
      if (i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1]) {
        row[j] = Math.min(row[j], beforeLast[j - 2] + 1);
      }
    }
    [beforeLast, last] = [last, row];
  }
  return last[b.length];
}

/** Small for a likely slip, and infinite for an unrelated name. A name that holds the other counts as two slips. */
function remoteness(given: string, known: string): number {
  const slips = editDistance(given, known);
  const close = slips <= Math.min(3, Math.floor(Math.max(given.length, known.length) / 3));
  const held = Math.min(given.length, known.length) >= 3 && (known.includes(given) || given.includes(known));
  return Math.min(close ? slips : Infinity, held ? 2 : Infinity);
}

/** The few of `known` that `name` is most likely a slip for. */
export function nearNames(name: string, known: Iterable<string>): string[] {
  const given = bare(String(name));
  const scored = [...known].map((candidate) => ({ candidate, score: remoteness(given, bare(candidate)) }));
  const best = scored.reduce((least, { score }) => Math.min(least, score), Infinity);
  if (best === Infinity) return [];
  return scored
    .filter(({ score }) => score === best)
    .slice(0, MAX_SUGGESTED)
    .map(({ candidate }) => candidate);
}

/** `"a", "b" or "c"`. */
export function quotedList(names: readonly unknown[], joiner = "or"): string {
  const quoted = names.map((name) => JSON.stringify(name));
  return quoted.length > 1 ? `${quoted.slice(0, -1).join(", ")} ${joiner} ${quoted.at(-1)}` : quoted.join("");
}

/** An error's `fix`: the near names if there are any, else what exists, else `otherwise`. */
export function suggestNames(name: string, known: Iterable<string>, otherwise = "there are none."): string {
  const names = [...known];
  const near = nearNames(name, names);
  if (near.length > 0) return `did you mean ${quotedList(near)}?`;
  if (names.length === 0) return otherwise;
  const rest = names.length > MAX_LISTED ? ` (or one of ${names.length - MAX_LISTED} more)` : "";
  return `use ${quotedList(names.slice(0, MAX_LISTED))}${rest}.`;
}

/** The error for a `kind` of thing ("rod", "state key") called `name` that is not among `known`. */
export function unknownName(kind: string, name: string, known: Iterable<string>, field?: string): UnknownNameError {
  return new UnknownNameError(`there is no ${kind} "${String(name)}".`, {
    field,
    fix: suggestNames(name, known, `add the ${kind} first.`),
  });
}

/** The distinct names for a sentence, cut short after the first few. */
export function shortList(names: readonly string[]): string {
  const [distinct, most] = [[...new Set(names)], 6];
  return distinct.slice(0, most).join(", ") + (distinct.length > most ? ` and ${distinct.length - most} more` : "");
}
