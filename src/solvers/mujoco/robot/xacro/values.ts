/** Python's values as a xacro file sees them. An `int` is a bigint and a `float` a number, since they print differently. */
import { FileProblem } from "../problem.ts";

export type Value = null | boolean | bigint | number | string | Value[] | Dict | Callable;
/** A dictionary, a module or a namespace. Its entries can also be read as attributes. */
export type Dict = Map<Value, Value>;
export type Callable = (args: Value[], keywords: Dict) => Value;

/** The most characters in a text, and the most items in a list. */
export const MAX_LENGTH = 100_000;
const MAX_INT = 2n ** 128n;

export const EXPAND_IT = "expand the file with ROS: xacro robot.urdf.xacro > robot.urdf";

export const mistake = (message: string): FileProblem => new FileProblem(message, "correct the expression.");
export const unsupported = (what: string): FileProblem => new FileProblem(`${what} is not supported`, EXPAND_IT);

export function checkLength(length: number): void {
  if (length > MAX_LENGTH) throw mistake(`a text or list is longer than ${MAX_LENGTH}`);
}

/** The value, unless it has grown past what a robot could need. */
export function bounded(value: Value): Value {
  if (typeof value === "string" || Array.isArray(value)) checkLength(value.length);
  if (typeof value === "bigint" && (value > MAX_INT || value < -MAX_INT)) throw mistake("an integer is too large");
  return value;
}

function floatText(value: number): string {
  if (!Number.isFinite(value)) return String(value).replace("Infinity", "inf").toLowerCase();
  return Number.isInteger(value) && Math.abs(value) < 1e16 ? value.toFixed(1) : String(value);
}

/** Python's `str`. */
export function textOf(value: Value): string {
  if (typeof value === "number") return floatText(value);
  if (typeof value === "boolean") return value ? "True" : "False";
  if (typeof value === "function") return "<function>";
  if (value === null) return "None";
  if (typeof value !== "object") return String(value);
  let length = 0;
  const shown = (item: Value): string => {
    const text = reprOf(item);
    checkLength((length += text.length));
    return text;
  };
  if (Array.isArray(value)) return `[${value.map(shown).join(", ")}]`;
  return `{${Array.from(value, ([key, item]) => `${shown(key)}: ${shown(item)}`).join(", ")}}`;
}

export const reprOf = (value: Value): string => (typeof value === "string" ? `'${value}'` : textOf(value));

export function isTrue(value: Value): boolean {
  if (Array.isArray(value)) return value.length > 0;
  return value instanceof Map ? value.size > 0 : Boolean(value);
}

export const isInt = (value: Value): value is bigint | boolean => ["bigint", "boolean"].includes(typeof value);
export const isNumber = (value: Value): value is bigint | boolean | number => isInt(value) || typeof value === "number";

export function floatOf(value: Value): number {
  if (isNumber(value)) return Number(value);
  throw mistake(`${reprOf(value ?? null)} is not a number`);
}

/** What a loop over the value visits. */
export function itemsOf(value: Value): Value[] {
  if (typeof value === "string" || Array.isArray(value)) return [...value];
  if (value instanceof Map) return [...value.keys()];
  throw mistake(`${reprOf(value ?? null)} is not a list`);
}

export function equal(a: Value, b: Value): boolean {
  if (isNumber(a) && isNumber(b)) return Number(a) === Number(b);
  return a && b && typeof a === "object" && typeof b === "object" ? textOf(a) === textOf(b) : a === b;
}

/** Negative, zero or positive, as `a` comes before, with or after `b`. */
export function order(a: Value, b: Value): number {
  const [x, y] = typeof a === "string" && typeof b === "string" ? [a, b] : [floatOf(a), floatOf(b)];
  return x === y ? 0 : x < y ? -1 : x > y ? 1 : NaN;
}

/** A property's text as the number or truth value that it spells. Single quotes keep it a text. */
export function literalOf(value: Value): Value {
  if (typeof value !== "string") return value;
  if (/^'[^]*'$/.test(value)) return value.slice(1, -1);
  const word = value.trim();
  if (/^[+-]?\d{1,38}$/.test(word)) return BigInt(word);
  if (/^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i.test(word)) return Number(word);
  return /^([Tt]rue|[Ff]alse)$/.test(value) ? /^t/i.test(value) : value;
}
