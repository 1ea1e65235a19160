/** The properties, blocks and macros that one place in a xacro file can see. A macro sees those of its caller. */
import type { Element } from "@xmldom/xmldom";
import { FileProblem } from "../problem.ts";
import type { Value } from "./values.ts";

/** Appends what a block holds. `scope` is that of the place where it is inserted. */
export type Block = (into: Element, scope: Scope) => Promise<void>;

export interface Macro {
  definition: Element;
  /** The file that defines it. */
  file: string;
}

/** A property's value, computed at its first use. */
export function lazily(name: string, compute: () => Value): () => Value {
  let value: Value | undefined;
  let busy = false;
  return () => {
    if (value !== undefined) return value;
    if (busy) throw new FileProblem(`the property "${name}" is defined by itself`, 'give it lazy_eval="false".');
    busy = true;
    try {
      return (value = compute());
    } finally {
      busy = false;
    }
  };
}

interface Kinds {
  properties: () => Value;
  blocks: Block;
  macros: Macro;
  /** What `<xacro:include ns>` brought in. */
  namespaces: Scope;
}

export class Scope {
  readonly own: { [Kind in keyof Kinds]: Map<string, Kinds[Kind]> } = {
    properties: new Map(),
    blocks: new Map(),
    macros: new Map(),
    namespaces: new Map(),
  };
  /** This scope and those around it, from the inside out. */
  readonly chain: Scope[];
  /** Where `scope="parent"` puts a property. */
  readonly caller: Scope | undefined;

  constructor(outer?: Scope, caller = outer) {
    this.chain = [this, ...(outer?.chain ?? [])];
    this.caller = caller;
  }

  find<Kind extends keyof Kinds>(kind: Kind, name: string): Kinds[Kind] | undefined {
    return this.chain.find(({ own }) => own[kind].has(name))?.own[kind].get(name);
  }

  names(kind: keyof Kinds): Set<string> {
    return new Set(this.chain.flatMap(({ own }) => [...own[kind].keys()]));
  }
}
