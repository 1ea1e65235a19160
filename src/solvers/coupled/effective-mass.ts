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
import type { Trees } from "./trees.ts";

/** `mjtConstraintState`: a spring, and a sliding contact, of which only the normal row is one. */
const [QUADRATIC, CONE] = [1, 4];
/** `mjtConstraint`: the rows from this type on are limits and contacts. An elliptic contact's first row is its normal. */
const [FIRST_ONE_SIDED, ELLIPTIC] = [3, 7];

export class EffectiveMass {
  /** A by the trees' slots, `nv` numbers a row. */
  readonly matrix: Float64Array;
  /** By slot, the force of the released rows. */
  readonly releasedForce: Float64Array;
  /** The rows released in this step. */
  readonly #released = new Set<number>();
  readonly #system: System;
  readonly #trees: Trees;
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
    this.matrix = new Float64Array(nv * nv);
    this.releasedForce = new Float64Array(nv);
    this.#massRows = (m.M_rowadr as Int32Array).slice();
    this.#massCounts = (m.M_rownnz as Int32Array).slice();
    this.#massColumns = (m.M_colind as Int32Array).slice();
    this.#row = new Float64Array(1 + nv);
    this.#slots = new Int32Array(nv);
  }

  /** Starts a step. */
  clear(): void {
    if (this.#released.size > 0) this.#released.clear();
  }

  /** Releases the rows that would have to pull for the displacement `shift`, which is by slot. True if there are any. */
  release(shift: Float64Array): boolean {
    const { d, nv, timeStep: h } = this.#system;
    const [trees, released, rows] = [this.#trees, this.#released, d.nefc];
    if (rows === d.ne + d.nf) return false;
    const [jacobian, weights, forces]: Float64Array[] = [d.efc_J, d.efc_D, d.efc_force];
    const [types, ids]: Int32Array[] = [d.efc_type, d.efc_id];
    const known = released.size;
    for (let index = 0, end = 1; index < rows; index = end++) {
      while (types[index] === ELLIPTIC && types[end] === ELLIPTIC && ids[end] === ids[index]) end++;
      if (types[index] < FIRST_ONE_SIDED || forces[index] <= 0) continue;
      let opening = 0;
      for (let slot = 0; slot < trees.size; slot++) opening += jacobian[nv * index + trees.dofOf[slot]] * shift[slot];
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
    const { d, nv, timeStep: h } = system;
    const rows = d.nefc;
    const jacobian: Float64Array | undefined = rows > 0 ? d.efc_J : undefined;
    if (jacobian && trees.size < nv) this.#joinIslands(jacobian, rows);

    const { M, dof_damping, jnt_stiffness, dof_jntid } = system.arrays;
    for (let slot = 0; slot < trees.size; slot++) {
      this.releasedForce[slot] = 0;
      for (let column = 0; column < trees.size; column++) matrix[nv * slot + column] = 0;
    }
    for (let slot = 0; slot < trees.size; slot++) {
      const dof = trees.dofOf[slot];
      for (let at = this.#massRows[dof], end = at + this.#massCounts[dof]; at < end; at++) {
        const other = trees.slotOf[this.#massColumns[at]];
        matrix[nv * slot + other] = matrix[nv * other + slot] = M[at];
      }
      matrix[nv * slot + slot] += h * dof_damping[dof] + h * h * jnt_stiffness[dof_jntid[dof]];
    }
    this.#addServos();
    if (jacobian) this.#addConstraints(jacobian, rows);
  }

  #joinIslands(jacobian: Float64Array, rows: number): void {
    const trees = this.#trees;
    const { nv } = this.#system;
    for (let before = -1; before < trees.size;) {
      before = trees.size;
      for (let row = 0; row < rows; row++) {
        let tied = false;
        for (let slot = 0; slot < trees.size && !tied; slot++) {
          tied = jacobian[nv * row + trees.dofOf[slot]] !== 0 && !trees.posed[trees.dofOf[slot]];
        }
        for (let dof = 0; tied && dof < nv; dof++)
          if (jacobian[nv * row + dof] !== 0 && !trees.posed[dof]) trees.join(dof);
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

  #addConstraints(jacobian: Float64Array, rows: number): void {
    const { d, nv } = this.#system;
    const row = this.#row;
    const slots = this.#slots;
    const trees = this.#trees;
    const weights: Float64Array = d.efc_D;
    const states: Int32Array = d.efc_state;
    const ids: Int32Array = d.efc_id;
    for (let index = 0; index < rows; index++) {
      if (this.#released.has(index)) {
        const force: number = d.efc_force[index];
        for (let slot = 0; slot < trees.size; slot++)
          this.releasedForce[slot] += force * jacobian[nv * index + trees.dofOf[slot]];
        continue;
      }
      const isNormal = index === 0 || states[index - 1] !== CONE || ids[index - 1] !== ids[index];
      if (states[index] !== QUADRATIC && !(states[index] === CONE && isNormal)) continue;
      row[0] = weights[index];
      let count = 0;
      for (let slot = 0; slot < trees.size; slot++) {
        const entry = jacobian[nv * index + trees.dofOf[slot]];
        if (entry === 0) continue;
        slots[count] = slot;
        row[++count] = entry;
      }
      this.#addRow(count);
    }
  }

  #addRow(count: number): void {
    const { matrix } = this;
    const row = this.#row;
    const slots = this.#slots;
    const { nv } = this.#system;
    for (let i = 0; i < count; i++) {
      for (let j = 0; j < count; j++) matrix[nv * slots[i] + slots[j]] += row[0] * row[1 + i] * row[1 + j];
    }
  }
}
