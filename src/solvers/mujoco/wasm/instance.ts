/** A compiled model with its data. */
import type { MjData, MjModel } from "@mujoco/mujoco";
import { fetchArrays, type Arrays } from "./arrays.ts";
import { compile, guarded, type Files, type Mujoco } from "./module.ts";

export class Instance {
  readonly mj: Mujoco;
  readonly m: MjModel;
  readonly d: MjData;
  readonly nv: number;
  readonly nbody: number;
  #arrays: Arrays;

  constructor(mj: Mujoco, xml: string, files: Files) {
    const m = compile(mj, xml, files);
    try {
      this.d = guarded(mj, () => new mj.MjData(m));
    } catch (error) {
      m.delete();
      throw error;
    }
    this.mj = mj;
    this.m = m;
    this.nv = m.nv;
    this.nbody = m.nbody;
    this.#arrays = fetchArrays(m, this.d);
  }

  /** Views that are valid now. Any allocation in the module may empty them, so do not keep them between calls. */
  get arrays(): Arrays {
    if (this.#arrays.xpos.length === 0) this.#arrays = fetchArrays(this.m, this.d);
    return this.#arrays;
  }

  /** The id of a named element, or -1. */
  id(type: number, name: string): number {
    return this.mj.mj_name2id(this.m, type, name);
  }

  /** Every name of one kind of element, empty where there is none. (`mj_id2name` gives junk for those.) */
  names(kind: "body" | "jnt" | "geom" | "site" | "actuator" | "sensor" | "mesh" | "flex" | "key"): string[] {
    const { buffer, byteOffset, length } = this.m.names as Int8Array;
    const bytes = new Uint8Array(buffer, byteOffset, length);
    const decoder = new TextDecoder();
    return Array.from(this.m[`name_${kind}adr`] as Int32Array, (start) =>
      decoder.decode(bytes.slice(start, bytes.indexOf(0, start))),
    );
  }

  /** How often MuJoCo has raised a warning. */
  warningCount(warning: number): number {
    return this.arrays.warnings[2 * warning + 1];
  }

  close(): void {
    if (this.m.isDeleted()) return;
    this.d.delete();
    this.m.delete();
  }
}
