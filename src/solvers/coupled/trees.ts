/**
 * Which of MuJoCo's kinematic trees are in the present solve, and where their degrees of freedom stand in it. Each tree
 * starts a row of four slots, so that trees which nothing ties together share no row, and their matrix is block diagonal.
 */
import type { System } from "../mujoco/system.ts";

const padded = (count: number): number => 4 * Math.ceil(count / 4);

export class Trees {
  /** How many slots are in use, and how many there can be. Both are multiples of four. */
  size = 0;
  readonly capacity: number;
  /** For each degree of freedom its slot, or -1; and for each slot the degree of freedom, or -1 for the rest of a row. */
  readonly slotOf: Int32Array;
  readonly dofOf: Int32Array;
  /** For each slot, the first slot that the matrix can tie it to. That starts a row. */
  readonly tiedFrom: Int32Array;
  /** For each degree of freedom: its tree's first, the one after its tree's last, and whether commands alone move it. */
  readonly first: Int32Array;
  readonly end: Int32Array;
  readonly posed: Uint8Array;

  constructor({ m, nv, ids, arrays }: System) {
    const [trees, starts, counts] = [m.dof_treeid, m.tree_dofadr, m.tree_dofnum] as Int32Array[];
    this.capacity = counts.reduce((sum, count) => sum + padded(count), 0);
    this.slotOf = new Int32Array(nv).fill(-1);
    this.dofOf = new Int32Array(this.capacity);
    this.tiedFrom = new Int32Array(this.capacity);
    this.first = trees.map((tree) => starts[tree]);
    this.end = trees.map((tree) => starts[tree] + counts[tree]);
    this.posed = Uint8Array.from(arrays.dof_bodyid, (body) => ids.posed[body]);
  }

  clear(): void {
    while (this.size > 0) if (this.dofOf[--this.size] >= 0) this.slotOf[this.dofOf[this.size]] = -1;
  }

  /** Joins the whole tree of a degree of freedom, in its own order. */
  join(dof: number): void {
    if (this.slotOf[dof] >= 0) return;
    const [start, first, end] = [this.size, this.first[dof], this.end[dof]];
    for (let member = first; member < first + padded(end - first); member++) {
      if (member < end) this.slotOf[member] = this.size;
      this.tiedFrom[this.size] = start;
      this.dofOf[this.size++] = member < end ? member : -1;
    }
  }
}
