/** The constraint rows of MuJoCo's last solve, with the entries of their Jacobian that are not zero, be it dense or sparse. */
import type { System } from "../mujoco/system.ts";

const [NO_FLOATS, NO_INTS] = [new Float64Array(0), new Int32Array(0)];

export class ConstraintRows {
  count = 0;
  /** MuJoCo's `efc_D`, `efc_force`, `efc_type`, `efc_id` and `efc_state`. They hold until it next allocates. */
  weights: Float64Array = NO_FLOATS;
  forces: Float64Array = NO_FLOATS;
  types: Int32Array = NO_INTS;
  ids: Int32Array = NO_INTS;
  states: Int32Array = NO_INTS;
  /** Row i has the entries from `starts[i]` up to `starts[i + 1]`. */
  starts = new Int32Array(1);
  dofs = NO_INTS;
  entries = NO_FLOATS;
  readonly #system: System;
  readonly #sparse: boolean;
  #current = false;

  constructor(system: System) {
    this.#system = system;
    this.#sparse = Boolean(system.mj.mj_isSparse(system.m));
  }

  forget(): void {
    this.#current = false;
  }

  /** Fetches them, once for each solve. */
  read(): this {
    if (this.#current) return this;
    const { d, nv } = this.#system;
    const count = (this.count = d.nefc);
    this.#current = true;
    if (count === 0) return this;
    this.weights = d.efc_D;
    this.forces = d.efc_force;
    this.types = d.efc_type;
    this.ids = d.efc_id;
    this.states = d.efc_state;
    const jacobian: Float64Array = d.efc_J;
    if (this.starts.length <= count) this.starts = new Int32Array(2 * count);
    if (this.dofs.length < jacobian.length) {
      this.dofs = new Int32Array(2 * jacobian.length);
      this.entries = new Float64Array(2 * jacobian.length);
    }
    const { starts, dofs, entries } = this;
    const firsts: Int32Array | undefined = this.#sparse ? d.efc_J_rowadr : undefined;
    const lengths: Int32Array | undefined = this.#sparse ? d.efc_J_rownnz : undefined;
    const columns: Int32Array | undefined = this.#sparse ? d.efc_J_colind : undefined;
    for (let row = 0, used = 0; row < count; starts[++row] = used) {
      const first = firsts ? firsts[row] : nv * row;
      for (let at = first, end = first + (lengths ? lengths[row] : nv); at < end; at++) {
        if (jacobian[at] === 0) continue;
        dofs[used] = columns ? columns[at] : at - first;
        entries[used++] = jacobian[at];
      }
    }
    return this;
  }
}
