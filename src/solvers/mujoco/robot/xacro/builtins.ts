/** The functions, constants and methods that a xacro expression can use. Nothing else is within its reach. */
import { suggestNames } from "../../../../base/suggest.ts";
import { FileProblem } from "../problem.ts";
import { checkLength, floatOf, isInt, isNumber, isTrue, itemsOf, literalOf, mistake, order } from "./values.ts";
import { reprOf, textOf, unsupported, type Callable, type Dict, type Value } from "./values.ts";

type Positional = (...args: Value[]) => Value;

/** Functions that take no keywords. Each needs the parameters that have no default. */
export function functions(table: Record<string, Positional>): [string, Callable][] {
  return Object.entries(table).map(([name, run]) => [
    name,
    (args, keywords) => {
      if (keywords.size > 0) throw unsupported(`a keyword argument of ${name}()`);
      if (args.length < run.length) throw mistake(`${name}() needs ${run.length} or more arguments`);
      return run(...args);
    },
  ]);
}

function intOf(value: number): bigint {
  if (Number.isFinite(value)) return BigInt(Math.trunc(value));
  throw mistake(`${value} is not an integer`);
}

/** Python rounds a half to the even neighbour. */
function round(value: Value, digits: Value = null): Value {
  const unit = 10 ** (digits === null ? 0 : floatOf(digits));
  const scaled = floatOf(value) * unit;
  const nearest = Math.abs(scaled % 1) === 0.5 ? 2 * Math.round(scaled / 2) : Math.round(scaled);
  return digits === null || isInt(value) ? intOf(nearest / unit) : nearest / unit;
}

function extreme(sign: number): Positional {
  return (first, ...rest) => {
    const items = rest.length > 0 ? [first, ...rest] : itemsOf(first);
    if (items.length === 0) throw mistake("an empty list has no least or largest item");
    return items.reduce((best, item) => (sign * order(item, best) > 0 ? item : best));
  };
}

function range(first: Value, second: Value = null, third: Value = 1n): Value {
  const [start, end, step] = (second === null ? [0, first, third] : [first, second, third]).map(floatOf);
  const length = Math.max(0, Math.ceil((end - start) / step));
  checkLength(length);
  return Array.from({ length }, (_, i) => intOf(start + i * step));
}

function sum(list: Value): Value {
  const total = itemsOf(list).reduce<number>((partial, item) => partial + floatOf(item), 0);
  return itemsOf(list).every(isInt) ? intOf(total) : total;
}

const AS_IN_JAVASCRIPT =
  "sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh sqrt exp log2 log10 hypot pow";

const MATH: [string, Value][] = [
  ...Object.entries({ pi: Math.PI, e: Math.E, tau: 2 * Math.PI, inf: Infinity, nan: NaN }),
  ...functions({
    ...Object.fromEntries(
      AS_IN_JAVASCRIPT.split(" ").map((name): [string, Positional] => [
        name,
        (...args) => Math[name as "hypot"](...args.map(floatOf)),
      ]),
    ),
    log: (x, base = Math.E) => Math.log(floatOf(x)) / Math.log(floatOf(base)),
    radians: (x) => floatOf(x) * (Math.PI / 180),
    degrees: (x) => floatOf(x) * (180 / Math.PI),
    fabs: (x) => Math.abs(floatOf(x)),
    fmod: (x, y) => floatOf(x) % floatOf(y),
    copysign: (x, y) => Math.abs(floatOf(x)) * (floatOf(y) < 0 ? -1 : 1),
    floor: (x) => intOf(Math.floor(floatOf(x))),
    ceil: (x) => intOf(Math.ceil(floatOf(x))),
    trunc: (x) => intOf(floatOf(x)),
  }),
];

const pairOf = (pair: Value): [Value, Value] => [itemsOf(pair)[0] ?? null, itemsOf(pair)[1] ?? null];

const PYTHON: [string, Value][] = [
  ...functions({
    abs: (x) => (isInt(x) ? intOf(Math.abs(Number(x))) : Math.abs(floatOf(x))),
    all: (list) => itemsOf(list).every(isTrue),
    any: (list) => itemsOf(list).some(isTrue),
    bool: isTrue,
    float: (x) => floatOf(literalOf(x)),
    int: (x) => intOf(floatOf(literalOf(x))),
    len: (list) => BigInt(itemsOf(list).length),
    list: (list = []) => itemsOf(list),
    tuple: (list = []) => itemsOf(list),
    max: extreme(1),
    min: extreme(-1),
    sorted: (list) => itemsOf(list).sort(order),
    str: textOf,
    range,
    round,
    sum,
  }),
  [
    "dict",
    ([from = []], keywords) => new Map([...(from instanceof Map ? from : itemsOf(from).map(pairOf)), ...keywords]),
  ],
];

export const BUILTINS: Dict = new Map([...MATH, ...PYTHON, ["math", new Map(MATH)], ["python", new Map(PYTHON)]]);

function joined(parts: string[], between: string): string {
  checkLength(parts.reduce((length, part) => length + part.length + between.length, 0));
  return parts.join(between);
}

function textMethods(text: string): Record<string, Positional> {
  const strip = (signs: Value, start: boolean, end: boolean): string => {
    const kept = Array.from(text.split(""), (sign) => !textOf(signs ?? " \t\r\n").includes(sign));
    if (!kept.includes(true)) return "";
    return text.slice(start ? kept.indexOf(true) : 0, end ? kept.lastIndexOf(true) + 1 : undefined);
  };
  return {
    split: (by = null, most = null) => {
      if (most !== null) throw unsupported("a second argument of split()");
      return by === null ? text.split(/\s+/).filter(Boolean) : text.split(textOf(by));
    },
    join: (list) => joined(itemsOf(list).map(textOf), text),
    replace: (old, replacement) => joined(text.split(textOf(old)), textOf(replacement)),
    strip: (signs = null) => strip(signs, true, true),
    lstrip: (signs = null) => strip(signs, true, false),
    rstrip: (signs = null) => strip(signs, false, true),
    lower: () => text.toLowerCase(),
    upper: () => text.toUpperCase(),
    startswith: (start) => [start].flat().some((one) => text.startsWith(textOf(one))),
    endswith: (end) => [end].flat().some((one) => text.endsWith(textOf(one))),
    find: (part) => BigInt(text.indexOf(textOf(part))),
  };
}

function dictMethods(dict: Dict): Record<string, Positional> {
  return {
    get: (key, otherwise = null) => (dict.has(key) ? (dict.get(key) ?? null) : otherwise),
    keys: () => [...dict.keys()],
    values: () => [...dict.values()],
    items: () => [...dict],
  };
}

/** `owner.name`. */
export function attributeOf(owner: Value, name: string): Value {
  if (owner instanceof Map && owner.has(name)) return owner.get(name) ?? null;
  const methods = owner instanceof Map ? dictMethods(owner) : typeof owner === "string" ? textMethods(owner) : {};
  const method = new Map(functions(methods)).get(name);
  if (method) return method;
  if (owner === null || isNumber(owner)) throw mistake(`${reprOf(owner)} has no attribute "${name}"`);
  throw owner instanceof Map ? missingKey(owner, name) : unsupported(`the attribute "${name}"`);
}

export function missingKey(dict: Dict, key: Value): FileProblem {
  return new FileProblem(`there is no entry ${reprOf(key)}`, suggestNames(textOf(key), itemsOf(dict).map(textOf)));
}
