/** Evaluates the Python expressions of a xacro file. `py-ast` parses them, and this walks the tree: no code is run. */
import { parse, type Comprehension, type ExprNode } from "py-ast";
import { attributeOf, missingKey } from "./builtins.ts";
import { bounded, checkLength, equal, floatOf, isInt, isTrue, itemsOf, mistake, order } from "./values.ts";
import { reprOf, unsupported, type Value } from "./values.ts";

/** Gives a name's value, or throws. */
export type Names = (name: string) => Value;

const ARITHMETIC: Record<string, ((a: number, b: number) => number) | undefined> = {
  Add: (a, b) => a + b,
  Sub: (a, b) => a - b,
  Mult: (a, b) => a * b,
  Div: (a, b) => a / b,
  FloorDiv: (a, b) => Math.floor(a / b),
  Mod: (a, b) => a - b * Math.floor(a / b),
  Pow: (a, b) => a ** b,
};

const isSequence = (value: Value): value is string | Value[] => typeof value === "string" || Array.isArray(value);

function repeated(sequence: string | Value[], times: bigint | boolean): Value {
  const count = sequence.length === 0 ? 0 : Math.max(0, Number(times));
  checkLength(sequence.length * count);
  return typeof sequence === "string" ? sequence.repeat(count) : Array<Value[]>(count).fill(sequence).flat();
}

function operate(operator: string, a: Value, b: Value): Value {
  if (operator === "Add" && typeof a === "string" && typeof b === "string") return a + b;
  if (operator === "Add" && Array.isArray(a) && Array.isArray(b)) return [...a, ...b];
  if (operator === "Mult" && isSequence(a) && isInt(b)) return repeated(a, b);
  if (operator === "Mult" && isSequence(b) && isInt(a)) return repeated(b, a);
  if (operator === "Mod" && typeof a === "string") throw unsupported("formatting a text with %");
  if (operator === "BitAnd" || operator === "BitOr") {
    if (!isInt(a) || !isInt(b)) throw mistake("& and | need integers or truth values");
    const bits = operator === "BitAnd" ? BigInt(a) & BigInt(b) : BigInt(a) | BigInt(b);
    return typeof a === "boolean" && typeof b === "boolean" ? Boolean(bits) : bits;
  }
  const compute = ARITHMETIC[operator];
  if (!compute) throw unsupported(`the operator ${operator}`);
  const [x, y] = [floatOf(a), floatOf(b)];
  if (y === 0 && /Div|Mod/.test(operator)) throw mistake("it divides by zero");
  const result = compute(x, y);
  const whole = isInt(a) && isInt(b) && operator !== "Div" && !(operator === "Pow" && y < 0);
  return whole && Number.isSafeInteger(result) ? BigInt(result) : result;
}

function contains(whole: Value, part: Value): boolean {
  if (typeof whole !== "string") return itemsOf(whole).some((item) => equal(item, part));
  if (typeof part === "string") return whole.includes(part);
  throw mistake(`${reprOf(part)} is not a text`);
}

const COMPARISONS: Record<string, (a: Value, b: Value) => boolean> = {
  Eq: equal,
  NotEq: (a, b) => !equal(a, b),
  Is: (a, b) => a === b,
  IsNot: (a, b) => a !== b,
  Lt: (a, b) => order(a, b) < 0,
  LtE: (a, b) => order(a, b) <= 0,
  Gt: (a, b) => order(a, b) > 0,
  GtE: (a, b) => order(a, b) >= 0,
  In: (a, b) => contains(b, a),
  NotIn: (a, b) => !contains(b, a),
};

function itemAt(owner: Value, key: Value): Value {
  if (owner instanceof Map && !owner.has(key)) throw missingKey(owner, key);
  const item = owner instanceof Map ? owner.get(key) : isInt(key) ? itemsOf(owner).at(Number(key)) : undefined;
  if (item === undefined) throw mistake(`${reprOf(owner)} has no item ${reprOf(key)}`);
  return item;
}

class Evaluation {
  /** In UTF-8, which is how the parser counts columns. */
  readonly #source: Uint8Array;
  readonly #spend: (steps: number) => void;

  constructor(source: string, spend: (steps: number) => void) {
    this.#source = new TextEncoder().encode(source);
    this.#spend = spend;
  }

  value(node: ExprNode, names: Names): Value {
    const value = bounded(this.#compute(node, names));
    this.#spend(1 + (isSequence(value) ? value.length / 100 : 0));
    return value;
  }

  #compute(node: ExprNode, names: Names): Value {
    const of = (inner: ExprNode): Value => this.value(inner, names);
    switch (node.nodeType) {
      case "Constant": {
        // The parser gives 2 and 2.0 as the same number.
        const written = new TextDecoder().decode(this.#source.subarray(node.col_offset, node.end_col_offset));
        const whole = typeof node.value === "number" && !/^[\d_]*[.e]/i.test(written);
        if (typeof node.value === "object" && node.value !== null) throw unsupported("this kind of constant");
        return whole && Number.isFinite(node.value) ? BigInt(node.value) : node.value;
      }
      case "Name":
        return names(node.id);
      case "List":
      case "Tuple":
        return node.elts.map(of);
      case "BinOp":
        return operate(node.op.nodeType, of(node.left), of(node.right));
      case "UnaryOp":
        if (node.op.nodeType === "Invert") throw unsupported("the operator ~");
        if (node.op.nodeType === "Not") return !isTrue(of(node.operand));
        return operate(node.op.nodeType === "USub" ? "Sub" : "Add", 0n, of(node.operand));
      case "BoolOp":
        return node.values
          .slice(1)
          .reduce(
            (left, right) => (isTrue(left) === (node.op.nodeType === "Or") ? left : of(right)),
            of(node.values[0]),
          );
      case "Compare": {
        let left = of(node.left);
        return node.ops.every(({ nodeType }, i) => COMPARISONS[nodeType](left, (left = of(node.comparators[i]))));
      }
      case "IfExp":
        return of(isTrue(of(node.test)) ? node.body : node.orelse);
      case "Attribute":
        return attributeOf(of(node.value), node.attr);
      case "Subscript": {
        const [owner, key] = [of(node.value), node.slice];
        if (key.nodeType !== "Slice") return itemAt(owner, of(key));
        if (key.step) throw unsupported("a slice with a step");
        const [start, end] = [key.lower, key.upper].map((bound) => (bound ? floatOf(of(bound)) : undefined));
        return (typeof owner === "string" ? owner : itemsOf(owner)).slice(start, end);
      }
      case "Call": {
        const callee = of(node.func);
        if (typeof callee !== "function") throw mistake(`${reprOf(callee)} is not a function`);
        if (node.keywords.some(({ arg }) => !arg)) throw unsupported("** in a call");
        return callee(node.args.map(of), new Map(node.keywords.map(({ arg, value }) => [arg ?? "", of(value)])));
      }
      case "ListComp":
      case "GeneratorExp":
        return this.#comprehend(node.elt, node.generators, names);
      default:
        throw unsupported(`Python's ${node.nodeType === "JoinedStr" ? "f-string" : node.nodeType}`);
    }
  }

  #comprehend(element: ExprNode, [loop, ...inner]: Comprehension[], names: Names): Value[] {
    if (!loop) return [this.value(element, names)];
    const { target } = loop;
    if (target.nodeType !== "Name") throw unsupported("a loop over several names");
    return itemsOf(this.value(loop.iter, names)).flatMap((item) => {
      const within: Names = (name) => (name === target.id ? item : names(name));
      return loop.ifs.every((test) => isTrue(this.value(test, within))) ? this.#comprehend(element, inner, within) : [];
    });
  }
}

/** The value of an expression. `spend` is told of the work done, and may throw to end it. */
export function evaluate(expression: string, names: Names, spend: (steps: number) => void): Value {
  const source = expression.replace(/[\r\n]/g, " ").trim();
  spend(source.length / 10);
  let statements;
  try {
    statements = parse(source).body;
  } catch (error) {
    throw mistake(`it is not valid Python (${(error as Error).message})`);
  }
  const [first] = statements;
  if (statements.length !== 1 || first.nodeType !== "Expr") throw mistake("it is not a Python expression");
  return new Evaluation(source, spend).value(first.value, names);
}
