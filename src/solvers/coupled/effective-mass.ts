/**
 * How MuJoCo's step answers one more force g: by the displacement h² A⁻¹ g, with
 *
 *   A = M + h (damping + servo kv) + h² (stiffness + servo kp) + Σ D J' J
 *
 * The sum is over the constraint rows that acted as springs in the step. Without it, fingers tied by an equality or a
 * closed loop would seem far lighter than they are. A servo at its limit has no stiffness.
 */
import type { System } from "../mujoco/system.ts";
import { ACTUATOR_PARAMS, BIAS_AFFINE } from "../mujoco/wasm/enums.ts";
import type { Trees } from "./trees.ts";

/** `mjtConstraintState`: a spring, and a sliding contact, of which only the normal row is one. */
const [QUADRATIC, CONE] = [1, 4];

export class EffectiveMass {
  /** A by the trees' slots, `nv` numbers a row. */
  readonly matrix: Float64Array;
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
    this.#massRows = (m.M_rowadr as Int32Array).slice();
    this.#massCounts = (m.M_rownnz as Int32Array).slice();
    this.#massColumns = (m.M_colind as Int32Array).slice();
    this.#row = new Float64Array(1 + nv);
    this.#slots = new Int32Array(nv);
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
