/** Which of MuJoCo's kinematic trees are in the present solve, and where their degrees of freedom stand in it. */
import type { System } from "../mujoco/system.ts";

export class Trees {
  /** How many degrees of freedom have joined. */
  size = 0;
  /** For each degree of freedom its place in the border, or -1; and for each place, the degree of freedom. */
  readonly slotOf: Int32Array;
  readonly dofOf: Int32Array;
  /** For each degree of freedom: its tree's first, the one after its tree's last, and whether commands alone move it. */
  readonly first: Int32Array;
  readonly end: Int32Array;
  readonly posed: Uint8Array;

  constructor({ m, nv, ids, arrays }: System) {
    const trees = m.dof_treeid as Int32Array;
    this.slotOf = new Int32Array(nv).fill(-1);
    this.dofOf = new Int32Array(nv);
    this.first = trees.map((tree) => trees.indexOf(tree));
    this.end = trees.map((tree) => trees.lastIndexOf(tree) + 1);
    this.posed = Uint8Array.from(arrays.dof_bodyid, (body) => ids.posed[body]);
  }

  clear(): void {
    while (this.size > 0) this.slotOf[this.dofOf[--this.size]] = -1;
  }

  /** Joins the whole tree of a degree of freedom, in its own order. */
  join(dof: number): void {
    if (this.slotOf[dof] >= 0) return;
    for (let member = this.first[dof]; member < this.end[dof]; member++) {
      this.slotOf[member] = this.size;
      this.dofOf[this.size++] = member;
    }
  }
}
