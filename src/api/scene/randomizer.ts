/** The worlds' parameters over a sim's life: what was drawn and what was set survives a later `add_*`. */
import { PARAM_FIELDS, WorldParams } from "../../model/randomize.ts";
import type { SceneSpec } from "../../model/spec/spec.ts";
import type { Model } from "../../model/types.ts";

export interface SavedRandomizer {
  values: Float64Array;
  /** How often each world was drawn again. */
  rounds: Float64Array;
  /** How often each world was reset without that. A snapshot may lack it. */
  resets?: Float64Array;
  /** For each `<name>.<field>` that was set, a 1 for each world where it was. */
  pinned: Map<string, Uint8Array>;
}

export class Randomizer {
  readonly table: WorldParams;
  #rounds: Float64Array;
  #resets: Float64Array;
  #pinned: SavedRandomizer["pinned"];

  constructor(spec: SceneSpec, model: Model, seed: number, earlier?: Randomizer) {
    this.table = new WorldParams(spec, model, seed);
    this.#rounds = earlier ? earlier.#rounds : new Float64Array(spec.worlds);
    this.#resets = earlier ? earlier.#resets : new Float64Array(spec.worlds);
    this.#pinned = earlier ? earlier.#pinned : new Map();
    if (!earlier) return;
    this.#rounds.forEach((round, world) => this.table.draw(world, round, this.#resets[world]));
    for (const { name } of spec.objects) {
      for (const field of PARAM_FIELDS) {
        const worlds = this.#pinned.get(`${name}.${field}`);
        const values = worlds ? earlier.table.get(name, field) : [];
        values.forEach((value, world) => worlds?.[world] && this.table.set(name, field, world, value));
      }
    }
  }

  set(name: string, field: string, world: number, value: number): void {
    this.table.set(name, field, world, value);
    const worlds = this.#pinned.get(`${name}.${field}`) ?? new Uint8Array(this.#rounds.length);
    this.#pinned.set(`${name}.${field}`, worlds.fill(1, world, world + 1));
  }

  /** Draws what a reset of the world draws: with `redraw` every randomized field. */
  reset(world: number, redraw: boolean): void {
    (redraw ? this.#rounds : this.#resets)[world]++;
    this.table.draw(world, this.#rounds[world], this.#resets[world], !redraw);
  }

  save(): SavedRandomizer {
    return structuredClone({
      values: this.table.values,
      rounds: this.#rounds,
      resets: this.#resets,
      pinned: this.#pinned,
    });
  }

  restore(saved: SavedRandomizer): void {
    this.table.values.set(saved.values);
    this.#rounds = saved.rounds.slice();
    this.#resets = saved.resets?.slice() ?? new Float64Array(this.#rounds.length);
    this.#pinned = structuredClone(saved.pinned);
  }
}
