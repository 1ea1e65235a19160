/** A sim's listeners. One that throws does not keep the others from running. */
import { EventEmitter } from "eventemitter3";
import type { SimEvents } from "./events.ts";

type Listener = (this: unknown, event: unknown) => void;

export class Listeners extends EventEmitter<{ [Name in keyof SimEvents]: [SimEvents[Name]] }> {
  readonly #guarded = new WeakMap<Listener, Listener>();
  #thrown: unknown[] = [];

  /** What to register for a user's listener. It is the same every time, so that `off` finds it. */
  guard(listener: Listener): Listener {
    const keep = (error: unknown): number => this.#thrown.push(error);
    const guarded: Listener =
      this.#guarded.get(listener) ??
      function (event) {
        try {
          listener.call(this, event);
        } catch (error) {
          keep(error);
        }
      };
    this.#guarded.set(listener, guarded);
    return guarded;
  }

  /** Lets every listener hear all that `emitAll` emits, and only then throws the first error among them. */
  deliver(emitAll: () => void): void {
    const outer = this.#thrown;
    const thrown: unknown[] = (this.#thrown = []);
    try {
      emitAll();
    } finally {
      this.#thrown = outer;
    }
    if (thrown.length > 0) throw thrown[0];
  }
}
