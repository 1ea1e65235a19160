// One Newton system, H delta = rhs. Its unknowns come in rows of four: a node's displacement and spin, and after the
// nodes a border of the rigid bodies' degrees of freedom, four at a time.
//
// H is the sum of a diagonal (inertia and drag), the rods' band (elasticity), the border's own matrix, and the
// constraints. A constraint ties any rows together through three equations u = J delta, and adds J' K J to H and J' f to
// the right side. Contacts and attachments are constraints, whether their partner is a rod or a body.
import { List, NodeVector, Symmetric3, Vec3 } from "../math.as";

/** The part of a constraint's Jacobian J for one row of unknowns: three rows of four. */
@unmanaged
export class JacobianBlock {
  x: NodeVector;
  y: NodeVector;
  z: NodeVector;

  @inline @operator("[]") get(row: i32): NodeVector {
    return changetype<List<NodeVector>>(this)[row];
  }
}

@unmanaged
export class Constraint {
  /** K and f. */
  stiffness: Symmetric3;
  force: Vec3;
  /** J delta, which the solve writes for inactive constraints too. */
  motion: Vec3;
  /** Its run of Jacobian blocks. */
  firstBlock: i32;
  endBlock: i32;
  active: bool;
  /** A contact between two segments, with two blocks each. Many of these are cheaper to iterate over than to factor. */
  offPreconditioner: bool;
}

/** A 4 x 4 block of a matrix, by columns. */
@unmanaged
export class MatrixBlock {
  first: NodeVector;
  second: NodeVector;
  third: NodeVector;
  fourth: NodeVector;
}

/** A symmetric block matrix, each row of which is stored from its first column that is not zero up to the diagonal. */
@unmanaged
export class Skyline {
  rowCount: i32;
  firstColumns: List<i32>;
  /** For each row, the address at which its column 0 would lie. */
  rowOrigins: List<i32>;
  storage: List<MatrixBlock>;
  capacity: i32;
  /** While a row is factored, its blocks of L D. */
  scaledRow: List<MatrixBlock>;
}

/** A column in which a row of the matrix has a block, and that row's next link, or -1. */
@unmanaged
export class SparseLink {
  column: i32;
  next: i32;
}

/** A symmetric block matrix that keeps only the blocks which its factor fills. See sparse.as.ts. */
@unmanaged
export class Sparse {
  /** How many nodes the whole scene has, and each row's place. */
  rankCount: i32;
  places: List<i32>;
  /** The rest is by place. Each row's run of `columns` and `blocks` rises to its diagonal. */
  starts: List<i32>;
  columns: List<i32>;
  blocks: List<MatrixBlock>;
  /** Of `links`, `columns` and `blocks`. */
  capacity: i32;
  links: List<SparseLink>;
  linkCount: i32;
  linkHeads: List<i32>;
  /** For each column: its parent in the elimination tree, its blocks so far, and the last row that had one. */
  parents: List<i32>;
  heights: List<i32>;
  marks: List<i32>;
}

/** The vectors of conjugate gradients. */
@unmanaged
export class PcgVectors {
  residual: List<NodeVector>;
  direction: List<NodeVector>;
  /** M p, and A p or z. */
  weighted: List<NodeVector>;
  product: List<NodeVector>;
}

/** The order in which the rows are factored. See ordering.as.ts. */
@unmanaged
export class Ordering {
  /** Each row's place. */
  places: List<i32>;
  /** For each rod, and then each row of the border: an earlier one of its group, and where that group's next row goes. */
  roots: List<i32>;
  starts: List<i32>;
  spare: List<NodeVector>;
  /** Whether any row is out of its own place. */
  moved: bool;

  @inline placeOf(row: i32): i32 {
    return this.moved ? this.places[row] : row;
  }
}

@unmanaged
export class LinearSystem {
  rhs: List<NodeVector>;
  diagonal: List<NodeVector>;
  constraints: List<Constraint>;
  constraintCount: i32;
  /** The Jacobian blocks, and the row of unknowns that each is for. */
  blocks: List<JacobianBlock>;
  blockRows: List<i32>;
  blockCount: i32;
  /** The border's own matrix, with `borderStride` numbers in each of its lines, and how many rows of four are in use. */
  border: List<f64>;
  borderStride: i32;
  borderRows: i32;
  /** For each of those rows, the first one that its matrix ties it to. */
  borderFirstRows: List<i32>;
  ordering: Ordering;
  skyline: Skyline;
  sparse: Sparse;
  pcg: PcgVectors;

  /** The solve replaces the right side by the solution. */
  @inline get delta(): List<NodeVector> {
    return this.rhs;
  }

  @inline clearConstraints(): void {
    this.constraintCount = this.blockCount = 0;
  }

  /** Starts an inactive constraint. The blocks added next are its own. */
  @inline addConstraint(): Constraint {
    const constraint = this.constraints[this.constraintCount++];
    constraint.firstBlock = constraint.endBlock = this.blockCount;
    constraint.active = constraint.offPreconditioner = false;
    return constraint;
  }

  /** The caller fills it. */
  @inline addBlock(row: i32): JacobianBlock {
    this.blockRows[this.blockCount] = row;
    this.constraints[this.constraintCount - 1].endBlock++;
    return this.blocks[this.blockCount++];
  }

  addZeroBlock(row: i32): JacobianBlock {
    const block = this.addBlock(row);
    block.clear();
    return block;
  }
}
