/** Remembers the materials and frictions of each world's parameters, so that going back to a world is one copy. */
import { Material, Rod } from "../../generated/structs.ts";
import type { RodScene } from "./world.ts";

interface Variant {
  parts: Float64Array[];
  totalMass: number;
  /** What the materials depend on besides the parameters: the segments that welds hold, and the physics step. */
  rigid: Uint8Array;
  step: number;
}

export class MaterialVariants {
  readonly #world: RodScene["world"];
  /** The kernel's memory that parameters decide. */
  readonly #parts: Float64Array[];
  readonly #known = new WeakMap<Float64Array, Variant>();

  constructor({ world, topology, colliders }: RodScene) {
    const rods = topology.rods.length;
    this.#world = world;
    this.#parts = [
      world.materials.doubles((Material.SIZE / 8) * topology.nodes),
      world.rods.doubles((Rod.SIZE / 8) * rods),
      world.friction.doubles(rods * (rods + colliders.length)),
    ];
  }

  /** Gives the kernel what was kept for `params`, and says whether there was any. */
  recall(params: Float64Array, rigid: Uint8Array): boolean {
    const known = this.#known.get(params);
    if (known?.rigid !== rigid || known.step !== this.#world.nominalStep) return false;
    for (let i = 0; i < known.parts.length; i++) this.#parts[i].set(known.parts[i]);
    this.#world.totalMass = known.totalMass;
    return true;
  }

  keep(params: Float64Array, rigid: Uint8Array): void {
    const { totalMass, nominalStep: step } = this.#world;
    this.#known.set(params, { parts: this.#parts.map((part) => part.slice()), totalMass, rigid, step });
  }
}
