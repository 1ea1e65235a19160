// Solves a Newton system whose rods are tied by junctions. In a net each junction pulls a skyline's row back across many
// rods, and nearly all of that envelope stays zero. So here the rows are taken in the order of `Node.rank`, and only the
// blocks that fill in are kept. They are found with the elimination tree (Liu, "The role of elimination trees in sparse
// factorization", 1990). The factor is L D L', as in skyline.as.ts.
import { addressOf, Local } from "../math.as";
import { sumOf } from "../simd.as";
import { World } from "../world.as";
import { addWeightedRows } from "./assemble.as";
import { BLOCK, COLUMN, DOUBLE, dotColumn, entryOf, lowOf, multiplyRows, setColumn, splat, topOf } from "./blocks.as";
import { blockAt, eliminate, finishRow, scaleByPivot, solvePivotBack } from "./skyline.as";
import { Constraint, JacobianBlock, LinearSystem, Sparse } from "./system.as";

/** Gives each row its place: the nodes by rank, and then the border. An island has only some of the ranks. */
function placeRows(world: World, sparse: Sparse, rowCount: i32): void {
  const byRank = sparse.marks;
  for (let rank = 0; rank < sparse.rankCount; rank++) byRank[rank] = -1;
  for (let node = 0; node < world.nodeCount; node++) byRank[world.nodes[node].rank] = node;
  for (let rank = 0, place = 0; rank < sparse.rankCount; rank++) {
    if (byRank[rank] >= 0) sparse.places[byRank[rank]] = place++;
  }
  for (let row = world.nodeCount; row < rowCount; row++) sparse.places[row] = row;
}

/** Notes that two rows meet in the matrix. */
function link(sparse: Sparse, row: i32, other: i32): void {
  const later = max(sparse.places[row], sparse.places[other]);
  if (row === other || sparse.linkCount === sparse.capacity) return;
  const entry = sparse.links[sparse.linkCount];
  entry.column = min(sparse.places[row], sparse.places[other]);
  entry.next = sparse.linkHeads[later];
  sparse.linkHeads[later] = sparse.linkCount++;
}

/**
 * Finds the factor's blocks, for the skyline's envelope and the constraints. Gives about how many block products
 * factoring takes, or -1 if there is no room.
 */
export function shapeSparse(world: World): i32 {
  const system = world.system;
  const sparse = system.sparse;
  const rowCount = system.skyline.rowCount;
  placeRows(world, sparse, rowCount);
  sparse.linkCount = 0;
  for (let row = 0; row < rowCount; row++) sparse.linkHeads[row] = -1;
  for (let row = 0; row < rowCount; row++) {
    for (let other = system.skyline.firstColumns[row]; other < row; other++) link(sparse, row, other);
  }
  for (let index = 0; index < system.constraintCount; index++) {
    const constraint = system.constraints[index];
    for (let i = constraint.firstBlock; constraint.active && i < constraint.endBlock; i++) {
      for (let j = constraint.firstBlock; j < i; j++) link(sparse, system.blockRows[i], system.blockRows[j]);
    }
  }
  if (sparse.linkCount === sparse.capacity) return -1;

  // A row has a block in each column on the tree's paths from its links up to itself.
  const marks = sparse.marks;
  let used = 0;
  let products = 0;
  for (let row = 0; row < rowCount; row++) {
    let lowest = row;
    marks[row] = row;
    sparse.parents[row] = -1;
    sparse.heights[row] = 0;
    for (let entry = sparse.linkHeads[row]; entry >= 0; entry = sparse.links[entry].next) {
      lowest = min(lowest, sparse.links[entry].column);
      for (let column = sparse.links[entry].column; marks[column] !== row; column = sparse.parents[column]) {
        marks[column] = row;
        if (sparse.parents[column] < 0) sparse.parents[column] = row;
        sparse.heights[column] += 1;
        products += sparse.heights[column] + 1;
      }
    }
    if (used + row - lowest >= sparse.capacity) return -1;
    sparse.starts[row] = used;
    for (let column = lowest; column <= row; column++) if (marks[column] === row) sparse.columns[used++] = column;
  }
  sparse.starts[rowCount] = used;
  return products;
}

/** The block in a row and a column, both by their places. */
function find(sparse: Sparse, row: i32, column: i32): usize {
  let at = sparse.starts[row + 1] - 1;
  while (sparse.columns[at] > column) at--;
  return addressOf(sparse.blocks[at]);
}

/** Takes over what the skyline has: the diagonal, the rods' band and the border. */
function copySkyline(system: LinearSystem): void {
  const sparse = system.sparse;
  for (let row = 0; row < system.skyline.rowCount; row++) {
    for (let other = system.skyline.firstColumns[row]; other <= row; other++) {
      const source = blockAt(system.skyline, row, other);
      const own = sparse.places[row];
      const column = sparse.places[other];
      if (own >= column) {
        memory.copy(find(sparse, own, column), source, BLOCK);
        continue;
      }
      const target = find(sparse, column, own);
      for (let i: usize = 0; i < 4; i++) {
        for (let j: usize = 0; j < 4; j++) store<f64>(entryOf(target, i, j), load<f64>(entryOf(source, j, i)));
      }
    }
  }
}

/** Adds J' K J and J' f. */
function addConstraint(system: LinearSystem, constraint: Constraint): void {
  const sparse = system.sparse;
  const stiffRows = addressOf(Local.of<JacobianBlock>());
  for (let i = constraint.firstBlock; i < constraint.endBlock; i++) {
    const row = sparse.places[system.blockRows[i]];
    const rows = addressOf(system.blocks[i]);
    addWeightedRows(addressOf(system.rhs[system.blockRows[i]]), rows, addressOf(constraint.force), DOUBLE);
    multiplyRows(stiffRows, addressOf(constraint.stiffness), rows);
    for (let j = constraint.firstBlock; j < constraint.endBlock; j++) {
      const other = sparse.places[system.blockRows[j]];
      if (other > row) continue;
      const block = find(sparse, row, other);
      for (let column: usize = 0; column < 4; column++) {
        inline.always(
          addWeightedRows(block + COLUMN * column, stiffRows, addressOf(system.blocks[j]) + DOUBLE * column, COLUMN),
        );
      }
    }
  }
}

/** Subtracts a block times a column of four weights from the column at `target`. */
function subtractProduct(target: usize, block: usize, weights: usize): void {
  const w0 = splat(weights);
  const w1 = splat(weights + DOUBLE);
  const w2 = splat(weights + 2 * DOUBLE);
  const w3 = splat(weights + 3 * DOUBLE);
  const second = block + COLUMN;
  const third = block + 2 * COLUMN;
  const fourth = block + 3 * COLUMN;
  setColumn(
    target,
    topOf(target) - (topOf(block) * w0 + topOf(second) * w1 + (topOf(third) * w2 + topOf(fourth) * w3)),
    lowOf(target) - (lowOf(block) * w0 + lowOf(second) * w1 + (lowOf(third) * w2 + lowOf(fourth) * w3)),
  );
}

/** Subtracts W_ik L_jk' from the block ij, for every column k that the present row i shares with the row j. */
function subtractShared(sparse: Sparse, block: usize, row: i32, other: i32, scaled: usize): void {
  let top0 = topOf(block);
  let low0 = lowOf(block);
  let top1 = topOf(block + COLUMN);
  let low1 = lowOf(block + COLUMN);
  let top2 = topOf(block + 2 * COLUMN);
  let low2 = lowOf(block + 2 * COLUMN);
  let top3 = topOf(block + 3 * COLUMN);
  let low3 = lowOf(block + 3 * COLUMN);
  const columns = sparse.columns;
  const marks = sparse.marks;
  for (let at = sparse.starts[other], end = sparse.starts[other + 1] - 1; at < end; at++) {
    if (marks[columns[at]] !== row) continue;
    let own = scaled + BLOCK * columns[at];
    for (let theirs = addressOf(sparse.blocks[at]), last = own + BLOCK; own < last; own += COLUMN, theirs += COLUMN) {
      const top = topOf(own);
      const low = lowOf(own);
      const l0 = splat(theirs);
      const l1 = splat(theirs + DOUBLE);
      const l2 = splat(theirs + 2 * DOUBLE);
      const l3 = splat(theirs + 3 * DOUBLE);
      top0 = top0 - top * l0;
      low0 = low0 - low * l0;
      top1 = top1 - top * l1;
      low1 = low1 - low * l1;
      top2 = top2 - top * l2;
      low2 = low2 - low * l2;
      top3 = top3 - top * l3;
      low3 = low3 - low * l3;
    }
  }
  setColumn(block, top0, low0);
  setColumn(block + COLUMN, top1, low1);
  setColumn(block + 2 * COLUMN, top2, low2);
  setColumn(block + 3 * COLUMN, top3, low3);
}

function pivotOf(sparse: Sparse, row: i32): usize {
  return addressOf(sparse.blocks[sparse.starts[row + 1] - 1]);
}

/** Factors the matrix, and solves L z = b in place. False if a pivot is not positive. */
function factor(sparse: Sparse, rowCount: i32, scaled: usize, vector: usize): bool {
  for (let row = 0; row < rowCount; row++) sparse.marks[row] = -1;
  for (let row = 0; row < rowCount; row++) {
    const right = vector + COLUMN * row;
    for (let at = sparse.starts[row], end = sparse.starts[row + 1] - 1; at < end; at++) {
      const column = sparse.columns[at];
      const block = addressOf(sparse.blocks[at]);
      subtractShared(sparse, block, row, column, scaled);
      eliminate(block, pivotOf(sparse, column), 0, scaled + BLOCK * column);
      subtractProduct(right, block, vector + COLUMN * column);
      sparse.marks[column] = row;
    }
    subtractShared(sparse, pivotOf(sparse, row), row, row, scaled);
    if (!finishRow(pivotOf(sparse, row), 0, scaled, right)) return false;
  }
  return true;
}

/** Solves L' x = D^-1 z in place. */
function substituteBack(sparse: Sparse, rowCount: i32, vector: usize): void {
  for (let row = 0; row < rowCount; row++) scaleByPivot(pivotOf(sparse, row), vector + COLUMN * row);
  for (let row = rowCount - 1; row >= 0; row--) {
    const right = vector + COLUMN * row;
    solvePivotBack(pivotOf(sparse, row), right);
    for (let at = sparse.starts[row], end = sparse.starts[row + 1] - 1; at < end; at++) {
      for (let k: usize = 0; k < 4; k++) {
        const target = vector + COLUMN * sparse.columns[at] + DOUBLE * k;
        const known = sumOf(dotColumn(addressOf(sparse.blocks[at]) + COLUMN * k, topOf(right), lowOf(right)));
        store<f64>(target, load<f64>(target) - known);
      }
    }
  }
}

/** Replaces the right side by the solution. The skyline has all but the constraints. False if the matrix is not positive definite. */
export function solveSparse(system: LinearSystem): bool {
  const sparse = system.sparse;
  const rowCount = system.skyline.rowCount;
  const vector = system.ordering.spare;
  sparse.blocks.clear(sparse.starts[rowCount]);
  copySkyline(system);
  for (let index = 0; index < system.constraintCount; index++) {
    if (system.constraints[index].active) addConstraint(system, system.constraints[index]);
  }
  for (let row = 0; row < rowCount; row++) vector[sparse.places[row]] = system.rhs[row];
  if (!factor(sparse, rowCount, addressOf(system.skyline.scaledRow), addressOf(vector))) return false;
  substituteBack(sparse, rowCount, addressOf(vector));
  for (let row = 0; row < rowCount; row++) system.delta[row] = vector[sparse.places[row]];
  return true;
}
