/** The Alexander polynomial of a diagram, in exact integer arithmetic. */
import type { Crossing, Pass } from "./diagram.ts";

/** The sum of terms[i] t^(low + i). Its first and last terms are not 0, so zero has no terms. */
interface Polynomial {
  low: number;
  terms: bigint[];
}

const ZERO: Polynomial = { low: 0, terms: [] };
const ONE: Polynomial = { low: 0, terms: [1n] };

function trimmed(low: number, terms: bigint[]): Polynomial {
  const first = terms.findIndex((term) => term !== 0n);
  if (first < 0) return ZERO;
  return { low: low + first, terms: terms.slice(first, terms.findLastIndex((term) => term !== 0n) + 1) };
}

function product(a: Polynomial, b: Polynomial): Polynomial {
  if (a === ZERO || b === ZERO) return ZERO;
  const terms = new Array<bigint>(a.terms.length + b.terms.length - 1).fill(0n);
  a.terms.forEach((x, i) => b.terms.forEach((y, j) => (terms[i + j] += x * y)));
  return { low: a.low + b.low, terms };
}

function difference(a: Polynomial, b: Polynomial): Polynomial {
  if (b === ZERO) return a;
  const low = Math.min(a.low, b.low);
  const length = Math.max(a.low + a.terms.length, b.low + b.terms.length) - low;
  const term = (of: Polynomial, i: number): bigint => of.terms[low + i - of.low] ?? 0n;
  const terms = Array.from({ length }, (_, i) => term(a, i) - term(b, i));
  return trimmed(low, terms);
}

/** `a / b`, where `b` divides `a`. */
function quotient(a: Polynomial, b: Polynomial): Polynomial {
  if (a === ZERO) return ZERO;
  const rest = [...a.terms];
  const terms = Array.from({ length: a.terms.length - b.terms.length + 1 }, (_, i) => {
    const term = rest[i] / b.terms[0];
    b.terms.forEach((y, j) => (rest[i + j] -= term * y));
    return term;
  });
  return { low: a.low - b.low, terms };
}

/** The determinant up to its sign, by Bareiss's elimination. Pivoting on the shortest entry keeps the others short. */
function determinant(input: Polynomial[][]): Polynomial {
  let rows = input;
  let previous = ONE;
  while (rows.length > 0) {
    let [pivotRow, column, shortest] = [rows[0], 0, Infinity];
    for (const row of rows) {
      row.forEach(({ terms: { length } }, j) => {
        if (length > 0 && length < shortest) [pivotRow, column, shortest] = [row, j, length];
      });
    }
    const pivot = pivotRow[column];
    const eliminate = (row: Polynomial[]): Polynomial[] =>
      row
        .map((entry, j) => quotient(difference(product(entry, pivot), product(row[column], pivotRow[j])), previous))
        .toSpliced(column, 1);
    rows = rows.filter((row) => row !== pivotRow).map(eliminate);
    previous = pivot;
  }
  return previous;
}

/**
 * The polynomial's coefficients, the first one positive.
 *
 * Under-passes cut the ring into arcs. Each crossing gives a row with 1 - t for the arc on top, and t and -1 for the
 * two arcs that end there, in the order of its handedness. The polynomial is any minor of one size less.
 */
export function alexanderPolynomial(diagram: Pass[]): bigint[] {
  const count = diagram.length / 2;
  const rows = new Map<Crossing, [bigint, bigint][]>();
  let arc = 0;
  for (const { crossing, over } of diagram) {
    const row = rows.get(crossing) ?? Array.from({ length: count }, (): [bigint, bigint] => [0n, 0n]);
    rows.set(crossing, row);
    if (over) {
      row[arc][0] += 1n;
      row[arc][1] -= 1n;
    } else {
      const next = (arc + 1) % count;
      row[crossing.handedness > 0 ? arc : next][1] += 1n;
      row[crossing.handedness > 0 ? next : arc][0] -= 1n;
      arc = next;
    }
  }
  const { terms } = determinant([...rows.values()].slice(1).map((row) => row.slice(1).map((x) => trimmed(0, x))));
  return terms[0] < 0n ? terms.map((term) => -term) : terms;
}
