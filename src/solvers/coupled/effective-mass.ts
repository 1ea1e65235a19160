/**
 * How MuJoCo's step answers one more force g: by the displacement h² A⁻¹ g, with
 *
 *   A = M + h (damping + servo kv) + h² (stiffness + servo kp) + Σ D J' J
 *
 * The sum is over the constraint rows that acted as springs in the step. Without it, fingers tied by an equality or a
 * closed loop would seem far lighter than they are. A servo at its limit has no stiffness.
 *
 * A contact or a joint limit can only push. Where the rods lift a body off one, its row is released: it leaves A, and the
 * force that it gave in MuJoCo's step is taken back. Else the body would seem as heavy as the ground that it stands on.
 */
import type { System } from "../mujoco/system.ts";
import { ACTUATOR_PARAMS, BIAS_AFFINE } from "../mujoco/wasm/enums.ts";
import { RELEASE_FACTOR } from "../rod/settings.ts";
import { ConstraintRows } from "./constraint-rows.ts";
import type { Trees } from "./trees.ts";

/** `mjtConstraintState`: a spring, and a sliding contact, of which only the normal row is one. */
const [QUADRATIC, CONE] = [1, 4];
/** `mjtConstraint`: the rows from this type on are limits and contacts. An elliptic contact's first row is its normal. */
const [FIRST_ONE_SIDED, ELLIPTIC] = [3, 7];

export class EffectiveMass {
  /** The lower triangle of A by the trees' slots, `capacity` numbers a row. Each row holds from its `tiedFrom` on. */
  readonly matrix: Float64Array;
  /** By slot, the force of the released rows. */
  readonly releasedForce: Float64Array;
  /** The rows released in this step. */
  readonly #released = new Set<number>();
  readonly #system: System;
  readonly #trees: Trees;
  readonly #rows: ConstraintRows;
  readonly #massRows: Int32Array;
  readonly #massCounts: Int32Array;
  readonly #massColumns: Int32Array;
  /** The row being added: its weight, then its entries, and their slots. */
  readonly #row: Float64Array;
  readonly #slots: Int32Array;

  constructor(system: System, trees: Trees) {
    const { m, nv } = system;
    this.#system = system;
    this.#trees = trees;
    this.#rows = new ConstraintRows(system);
    this.matrix = new Float64Array(trees.capacity ** 2);
    this.releasedForce = new Float64Array(trees.capacity);
    this.#massRows = (m.M_rowadr as Int32Array).slice();
    this.#massCounts = (m.M_rownnz as Int32Array).slice();
    this.#massColumns = (m.M_colind as Int32Array).slice();
    this.#row = new Float64Array(1 + nv);
    this.#slots = new Int32Array(nv);
  }

  /** Starts a step. */
  clear(): void {
    if (this.#released.size > 0) this.#released.clear();
    this.#rows.forget();
  }

  /** Releases the rows that would have to pull for the displacement `shift`, which is by slot. True if there are any. */
  release(shift: Float64Array): boolean {
    const { timeStep: h } = this.#system;
    const released = this.#released;
    const { count, types, ids, forces, weights } = this.#rows.read();
    const known = released.size;
    for (let index = 0, end = 1; index < count; index = end++) {
      while (types[index] === ELLIPTIC && end < count && types[end] === ELLIPTIC && ids[end] === ids[index]) end++;
      if (types[index] < FIRST_ONE_SIDED || forces[index] <= 0) continue;
      let opening = 0;
      for (let i = 0, entries = this.#takeRow(index); i < entries; i++)
        opening += this.#row[1 + i] * shift[this.#slots[i]];
      if (weights[index] * opening <= RELEASE_FACTOR * forces[index] * h * h) continue;
      for (let row = index; row < end; row++) released.add(row);
    }
    if (released.size === known) return false;
    this.update();
    return true;
  }

  /** Reads MuJoCo's data as its step left it. Trees that constraints tie to the joined ones join too. */
  update(): void {
    const { matrix } = this;
    const system = this.#system;
    const trees = this.#trees;
    const { capacity } = trees;
    const { nv, timeStep: h } = system;
    if (this.#rows.read().count > 0 && trees.end[0] < nv) this.#joinIslands();

    const { M, dof_damping, jnt_stiffness, dof_jntid } = system.arrays;
    for (let slot = 0; slot < trees.size; slot++) {
      const dof = trees.dofOf[slot];
      this.releasedForce[slot] = 0;
      for (let column = trees.tiedFrom[slot]; column <= slot; column++) matrix[capacity * slot + column] = 0;
      if (dof < 0) continue;
      for (let at = this.#massRows[dof], end = at + this.#massCounts[dof]; at < end; at++) {
        matrix[capacity * slot + trees.slotOf[this.#massColumns[at]]] = M[at];
      }
      matrix[capacity * slot + slot] += h * dof_damping[dof] + h * h * jnt_stiffness[dof_jntid[dof]];
    }
    this.#addServos();
    this.#addConstraints();
  }

  #joinIslands(): void {
    const trees = this.#trees;
    const { count, starts, dofs } = this.#rows;
    for (let before = -1; before < trees.size;) {
      before = trees.size;
      for (let row = 0; row < count; row++) {
        let tied = false;
        for (let at = starts[row]; at < starts[row + 1] && !tied; at++)
          tied = trees.slotOf[dofs[at]] >= 0 && !trees.posed[dofs[at]];
        for (let at = starts[row]; tied && at < starts[row + 1]; at++) if (!trees.posed[dofs[at]]) trees.join(dofs[at]);
      }
    }
  }

  #addServos(): void {
    const { timeStep: h, arrays: a } = this.#system;
    const row = this.#row;
    const slots = this.#slots;
    const trees = this.#trees;
    for (let actuator = 0; actuator < a.actuator_biastype.length; actuator++) {
      const output = a.actuator_outadr[actuator];
      const force = a.actuator_force[output];
      const range = 2 * actuator;
      const clamped = force <= a.actuator_forcerange[range] || force >= a.actuator_forcerange[range + 1];
      if (a.actuator_biastype[actuator] !== BIAS_AFFINE || (a.actuator_forcelimited[actuator] && clamped)) continue;
      const bias = ACTUATOR_PARAMS * actuator;
      row[0] = Math.max(0, -h * a.actuator_biasprm[bias + 2] - h * h * a.actuator_biasprm[bias + 1]);
      let count = 0;
      for (let at = a.moment_rowadr[output], end = at + a.moment_rownnz[output]; at < end; at++) {
        const dof = a.moment_colind[at];
        const joint = a.dof_jntid[dof];
        const total = a.qfrc_actuator[dof];
        const atLimit = total <= a.jnt_actfrcrange[2 * joint] || total >= a.jnt_actfrcrange[2 * joint + 1];
        if (trees.slotOf[dof] < 0 || (a.jnt_actfrclimited[joint] && atLimit)) continue;
        slots[count] = trees.slotOf[dof];
        row[++count] = a.actuator_moment[at];
      }
      this.#addRow(count);
    }
  }

  /** Makes a constraint's entries in the joined trees the row being added, and gives how many there are. */
  #takeRow(index: number): number {
    const { starts, dofs, entries } = this.#rows;
    const { slotOf } = this.#trees;
    let count = 0;
    for (let at = starts[index]; at < starts[index + 1]; at++) {
      if (slotOf[dofs[at]] < 0) continue;
      this.#slots[count] = slotOf[dofs[at]];
      this.#row[++count] = entries[at];
    }
    return count;
  }

  #addConstraints(): void {
    const { count: rows, states, ids, weights, forces } = this.#rows;
    for (let index = 0; index < rows; index++) {
      if (this.#released.has(index)) {
        for (let i = 0, count = this.#takeRow(index); i < count; i++)
          this.releasedForce[this.#slots[i]] += forces[index] * this.#row[1 + i];
        continue;
      }
      const isNormal = index === 0 || states[index - 1] !== CONE || ids[index - 1] !== ids[index];
      if (states[index] !== QUADRATIC && !(states[index] === CONE && isNormal)) continue;
      this.#row[0] = weights[index];
      this.#addRow(this.#takeRow(index));
    }
  }

  #addRow(count: number): void {
    const { matrix } = this;
    const row = this.#row;
    const slots = this.#slots;
    const { capacity, tiedFrom } = this.#trees;
    let lowest = capacity;
    for (let i = 0; i < count; i++) lowest = Math.min(lowest, slots[i] & ~3);
    for (let i = 0; i < count; i++) {
      const line = capacity * slots[i];
      for (let slot = slots[i] & ~3, end = slot + 4; slot < end && lowest < tiedFrom[slot]; slot++) {
        matrix.fill(0, capacity * slot + lowest, capacity * slot + tiedFrom[slot]);
        tiedFrom[slot] = lowest;
      }
      const weighted = row[0] * row[1 + i];
      for (let j = 0; j < count; j++) if (slots[j] <= slots[i]) matrix[line + slots[j]] += weighted * row[1 + j];
    }
  }
}
