/** The commands since the last step, kept to be given again when a world is built anew. */
import type { Request } from "./arguments.ts";

export interface Entry {
  request: Request;
  /** Its place among all commands. */
  number: number;
}

export class Journal {
  #entries = new Set<Entry>();
  /** An index of the entries, so that one world's are found quickly: those for all worlds, and those for each. */
  #shared: Entry[] = [];
  readonly #own = new Map<number, Entry[]>();
  /** For each world, the number of the first command since its reset. */
  readonly #firstInForce: Float64Array;
  #count = 0;

  constructor(worlds: number) {
    this.#firstInForce = new Float64Array(worlds);
  }

  add(request: Request): Entry {
    const entry = { request, number: this.#count++ };
    this.#entries.add(entry);
    if (request.worlds.length === this.#firstInForce.length) this.#shared.push(entry);
    else {
      for (const world of request.worlds) if (!this.#own.get(world)?.push(entry)) this.#own.set(world, [entry]);
    }
    return entry;
  }

  remove(entry: Entry): void {
    this.#entries.delete(entry);
  }

  /** Stops the commands so far from applying to one world. */
  drop(world: number): void {
    this.#firstInForce[world] = this.#count;
    this.#own.delete(world);
  }

  clear(): void {
    if (this.#entries.size === 0) return;
    [this.#entries, this.#shared] = [new Set(), []];
    this.#own.clear();
  }

  holdsIn({ number }: Entry, world: number): boolean {
    return number >= this.#firstInForce[world];
  }

  /** The entries in order: all, or those that may act on one of `worlds`. */
  list(worlds?: Iterable<number>): Entry[] {
    if (!worlds) return [...this.#entries];
    const found = new Set([...this.#shared, ...[...worlds].flatMap((world) => this.#own.get(world) ?? [])]);
    return [...found].filter((entry) => this.#entries.has(entry)).sort((a, b) => a.number - b.number);
  }
}
