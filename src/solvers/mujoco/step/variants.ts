/**
 * Remembers what each world's parameters made of MuJoCo's model. Deriving its constants costs about as much as a
 * physics step, and a control loop would pay that for every world in every call.
 *
 * It watches the model's memory, so it needs no list of what MuJoCo derives. A variant holds only the words that have
 * been seen to change.
 */
import type { MjModel } from "@mujoco/mujoco";
import type { Instance } from "../wasm/instance.ts";

/** The arrays of meshes, textures and their search trees. They are large, and no parameter reaches them. */
const ASSETS = /^(mesh|bvh|oct|hfield|tex|skin)_/;

/** An mjStatistic has this many 32-bit words before its `center`, and this many in all. */
const Statistic = { CENTER: 8, SIZE: 14 } as const;

/** The addresses, in words, of the model's statistics and of all its arrays but the assets. */
function watchedWords(m: MjModel): Int32Array {
  const { byteOffset, byteLength } = m.buffer as Uint8Array;
  const isAsset = new Uint8Array(byteLength >> 2);
  for (const name of Object.getOwnPropertyNames(Object.getPrototypeOf(m)).filter((name) => ASSETS.test(name))) {
    const view = m[name as keyof MjModel] as ArrayBufferView;
    const start = view.byteOffset - byteOffset;
    if (view.byteLength > 0) isAsset.fill(1, start >> 2, (start + view.byteLength) >> 2);
  }
  const statistics = ((m.stat.center as Float64Array).byteOffset >> 2) - Statistic.CENTER;
  const words = Array.from({ length: Statistic.SIZE }, (_, i) => statistics + i);
  for (let i = 0; i < isAsset.length; i++) if (!isAsset[i]) words.push((byteOffset >> 2) + i);
  return Int32Array.from(words);
}

export class ModelVariants {
  readonly #instance: Instance;
  readonly #options: MjModel["opt"];
  readonly #known = new WeakMap<Float64Array, { words: Int32Array; tolerance: number }>();
  /** The words that have changed, in the order in which they first did, and what each held until then. */
  readonly #changed: number[] = [];
  readonly #earlier: number[] = [];
  /** The watched words that have not. Nothing is watched while there is only one variant. */
  #steady: Int32Array | undefined;
  #heap = new Int32Array(0);
  #derived = false;

  constructor(instance: Instance) {
    this.#instance = instance;
    this.#options = instance.m.opt;
  }

  /** Whether the model is still as it was before any parameters. */
  get untouched(): boolean {
    return !this.#derived;
  }

  /** Makes the model that of `params`, if it has been derived before, and says whether it had. */
  recall(params: Float64Array): boolean {
    const known = this.#known.get(params);
    if (!known) return false;
    const [heap, changed, { words }] = [this.#memory(), this.#changed, known];
    for (let i = 0; i < words.length; i++) heap[changed[i]] = words[i];
    for (let i = words.length; i < changed.length; i++) heap[changed[i]] = this.#earlier[i];
    this.#options.tolerance = known.tolerance;
    return true;
  }

  /** Runs `derive`, which makes the model that of `params`, and remembers the result. */
  learn(params: Float64Array, derive: () => void): void {
    if (!this.#derived) {
      derive();
      this.#derived = true;
      return;
    }
    const steady = (this.#steady ??= watchedWords(this.#instance.m));
    const before = this.#read(steady);
    derive();
    const heap = this.#memory();
    let kept = 0;
    for (let i = 0; i < steady.length; i++) {
      if (heap[steady[i]] === before[i]) steady[kept++] = steady[i];
      else {
        this.#changed.push(steady[i]);
        this.#earlier.push(before[i]);
      }
    }
    this.#steady = steady.subarray(0, kept);
    this.#known.set(params, { words: this.#read(this.#changed), tolerance: this.#options.tolerance });
  }

  #read(addresses: ArrayLike<number>): Int32Array {
    const [heap, words] = [this.#memory(), new Int32Array(addresses.length)];
    for (let i = 0; i < words.length; i++) words[i] = heap[addresses[i]];
    return words;
  }

  /** The module's whole heap. The view empties whenever that grows. */
  #memory(): Int32Array {
    if (this.#heap.length === 0) this.#heap = new Int32Array(this.#instance.arrays.xpos.buffer as ArrayBuffer);
    return this.#heap;
  }
}
