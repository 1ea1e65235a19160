/** Keeps public calls from dropping arguments, as JavaScript otherwise does without a word. */
import { SceneError } from "./errors.ts";
import { isOptions, show } from "./validate.ts";

/** A method's parameters as the manual writes them: `"name, options?"`, after `"async "` if it gives a promise. */
type Signature = string;

/** A signature for every public method of `Owner`, so that a new method cannot be forgotten. */
export type Signatures<Owner, Except extends PropertyKey = never> = Record<
  Exclude<
    { [Key in keyof Owner]: Owner[Key] extends (...args: never[]) => unknown ? Key : never }[keyof Owner],
    Except
  >,
  Signature
>;

/** Whether the arguments are what `map`, `forEach`, `then` or an event hands to any callback, unasked. */
function fromCaller(args: unknown[], taken: number): boolean {
  const [item, key, holder] = args;
  if (args.length === 1) return taken === 0 && typeof item === "object" && !Array.isArray(item) && !isOptions(item);
  if (args.length !== 3 || typeof holder !== "object" || holder === null) return false;
  if (holder instanceof Set) return holder.has(item);
  if (holder instanceof Map) return holder.has(key) && Object.is(holder.get(key), item);
  return typeof key === "number" && key in holder && Object.is((holder as unknown[])[key], item);
}

/** Refuses more `args` than `parameters`. It gives them back with `undefined` for a `null` that asks for a default. */
export function checkCall(method: string, parameters: readonly string[], args: unknown[]): unknown[] {
  const extra = args.findIndex((arg, i) => i >= parameters.length && arg !== undefined && arg !== null);
  if (extra >= 0 && !fromCaller(args, parameters.length)) {
    const hint = parameters.at(-1)?.startsWith("options") ? ", with all options in one object" : "";
    throw new SceneError(`${method}: argument ${extra + 1} is one too many, got ${show(args[extra])}.`, {
      field: "arguments",
      fix: `call ${method}(${parameters.join(", ")})${hint}.`,
    });
  }
  return args.map((arg, i) => (arg === null && parameters[i]?.endsWith("?") ? undefined : arg));
}

/** Puts {@link checkCall} before each of these methods of `holder`, a class or its prototype. */
export function checkCalls(holder: object, signatures: Record<string, Signature>): void {
  for (const [name, signature] of Object.entries(signatures)) {
    const method = Reflect.get(holder, name) as (...args: unknown[]) => unknown;
    const parameters = signature.match(/\b(?!async\b)\w+\??/g) ?? [];
    const awaited = signature.startsWith("async");
    const value = function (this: unknown, ...given: unknown[]): unknown {
      let args: unknown[];
      try {
        args = checkCall(name, parameters, given);
      } catch (error) {
        if (awaited) return Promise.reject(error);
        throw error;
      }
      return method.apply(this, args);
    };
    Object.defineProperties(value, { name: { value: name }, length: { value: method.length } });
    Object.defineProperty(holder, name, { value, writable: true, configurable: true });
  }
}
