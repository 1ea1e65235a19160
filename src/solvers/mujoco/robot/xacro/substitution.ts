/** Replaces the `${expression}` and `$(command)` in a xacro file's texts. */
import { nearNames, quotedList, suggestNames } from "../../../../base/suggest.ts";
import { decode } from "../../../../base/text.ts";
import { folderOf } from "../finder.ts";
import { FileProblem } from "../problem.ts";
import type { Reading } from "../reading.ts";
import { BUILTINS, functions } from "./builtins.ts";
import { evaluate, type Names } from "./python.ts";
import { Scope } from "./scope.ts";
import { checkLength, EXPAND_IT, floatOf, literalOf, mistake, textOf, unsupported, type Value } from "./values.ts";
import { parseYaml } from "./yaml.ts";

/** The most work that one robot may take. An element, or a term of an expression, is a step. */
const MAX_STEPS = 1_000_000;

/** An escaped opening, an expression, a command, or an opening that is never closed. */
const PIECES = /(\$\$+[{(]|\$\{[^}]*\}|\$\([^)]*\)|\$[{(])/;

/** Ends an evaluation that needs a file, so that it can be tried again once that is read. */
class Unread extends Error {}

export class Substitution {
  /** The file that is being expanded, at which relative paths start. It is empty for the robot's own. */
  file = "";
  /** The arguments that have a value, and all that the files declare or use. */
  readonly args: Map<string, string>;
  readonly knownArgs = new Set<string>();
  readonly #reading: Reading;
  readonly #yaml = new Map<string, Value>();
  readonly #globals: Map<Value, Value>;
  #steps = 0;

  constructor(reading: Reading) {
    this.#reading = reading;
    this.args = new Map(Object.entries(reading.args ?? {}).map(([name, value]) => [name, String(value)]));
    const say = (...words: Value[]): string => {
      reading.warnings.add(`the file says: ${words.map(textOf).join(" ")}`);
      return "";
    };
    const readers = functions({ load_yaml: (path) => this.#loadYaml(textOf(path)), dotify: (dict) => dict });
    const helpers = functions({
      arg: (name) => this.#arg(textOf(name)),
      message: () => "",
      warning: say,
      error: say,
      fatal: (...words) => {
        throw new FileProblem(`the file says: ${words.map(textOf).join(" ")}`, "check the values in args.");
      },
    });
    this.#globals = new Map([...BUILTINS, ...readers, ["xacro", new Map([...readers, ...helpers])]]);
  }

  readonly spend = (steps: number): void => {
    if ((this.#steps += steps) <= MAX_STEPS) return;
    throw new FileProblem(`expanding it takes over ${MAX_STEPS} steps`, `look for a runaway macro, or ${EXPAND_IT}`);
  };

  /** What `compute` gives, after reading any YAML files that it asks for. */
  async settle<T>(compute: () => T): Promise<T> {
    for (;;) {
      try {
        return compute();
      } catch (error) {
        if (error instanceof RangeError) throw mistake("its expressions are nested too deeply");
        if (!(error instanceof Unread)) throw error;
        await this.#readYaml(error.message);
      }
    }
  }

  /** A text that is one expression gives that expression's value. Call it within {@link settle}. */
  value(text: string, scope: Scope): Value {
    const pieces = text.split(PIECES).filter(Boolean);
    const values = pieces.map((piece) => this.#piece(piece, scope));
    if (values.length === 1) return values[0];
    const texts = values.map(textOf);
    checkLength(texts.reduce((length, part) => length + part.length, 0));
    return texts.join("");
  }

  #piece(piece: string, scope: Scope): Value {
    if (!/^\$+[{(]/.test(piece)) return piece;
    if (piece.startsWith("$$")) return piece.slice(1);
    if (piece.length === 2) throw mistake(`"${piece}" is never closed`);
    const inner = textOf(this.value(piece.slice(2, -1), scope));
    if (piece[1] === "(") return this.#command(inner, scope);
    try {
      return evaluate(inner, this.#names(scope), this.spend);
    } catch (error) {
      if (!(error instanceof FileProblem) || error.message.startsWith("in ${")) throw error;
      throw new FileProblem(`in ${piece.slice(0, 200)}, ${error.message}`, error.fix);
    }
  }

  #names(scope: Scope): Names {
    return (name) => {
      const property = scope.find("properties", name);
      if (property) return property();
      const space = scope.find("namespaces", name);
      const value = space ? this.#entriesOf(space) : this.#globals.get(name);
      if (value !== undefined) return value;
      const near = nearNames(name, [...scope.names("properties"), ...Array.from(this.#globals.keys(), textOf)]);
      const fix = near.length > 0 ? `did you mean ${quotedList(near)}?` : `define it; if it is Python's, ${EXPAND_IT}`;
      throw new FileProblem(`"${name}" is not defined`, fix);
    };
  }

  #entriesOf({ own }: Scope): Value {
    return new Map<Value, Value>([
      ...Array.from(own.properties, ([name, property]) => [name, property()] as const),
      ...Array.from(own.namespaces, ([name, space]) => [name, this.#entriesOf(space)] as const),
    ]);
  }

  #command(text: string, scope: Scope): string {
    const [command, name = "", ...rest] = text.trim().split(/\s+/);
    switch (command) {
      case "arg":
        return this.#arg(name);
      case "find":
      case "find-pkg-share":
        return `package://${name}`;
      case "dirname":
        return (folderOf(this.file) || this.#reading.finder.folder).slice(0, -1);
      case "env":
      case "optenv": {
        const variables = globalThis.process?.env ?? {};
        if (Object.hasOwn(variables, name)) {
          this.#reading.warnings.add(`the file reads the environment variable ${name}`);
          return variables[name] ?? "";
        }
        if (command === "optenv") return rest.join(" ");
        throw new FileProblem(`$(env ${name}) names a variable that is not set`, "set it.");
      }
      case "eval": {
        const names: Names = (id) => (this.args.has(id) ? literalOf(this.#arg(id)) : this.#names(scope)(id));
        return textOf(evaluate(text.trim().slice(command.length), names, this.spend));
      }
      default:
        throw unsupported(`$(${command})`);
    }
  }

  #arg(name: string): string {
    this.knownArgs.add(name);
    const value = this.args.get(name);
    if (value !== undefined) return value;
    const near = nearNames(name, this.args.keys()).length > 0 ? `, or ${suggestNames(name, this.args.keys())}` : ".";
    throw new FileProblem(`the argument "${name}" has no value`, `give it in args${near}`);
  }

  #loadYaml(path: string): Value {
    const value = this.#yaml.get(`${this.file}\n${path}`);
    if (value === undefined) throw new Unread(path);
    return value;
  }

  async #readYaml(path: string): Promise<void> {
    const { bytes } = await this.#reading.finder.need("the YAML file", path, [folderOf(this.file)]);
    this.spend(bytes.length / 10);
    const compute = (expression: string): number => floatOf(evaluate(expression, this.#names(new Scope()), this.spend));
    this.#yaml.set(`${this.file}\n${path}`, parseYaml(decode(bytes), path, compute));
  }
}
