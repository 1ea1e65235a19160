// Adds the parts of the Hessian to the skyline: the diagonal, the rods' band, the border and the constraints.
//
// For the band, segment i has the coordinates u_i = (edge, spin) = T x_i + S x_i+1, with T = diag(-1, -1, -1, 1) and
// S = diag(1, 1, 1, 0). It turns by B_i du_i, where B = [t x / L, t]. With K_i the Hessian of the joint between
// segments i - 1 and i:
//
//   D_i =  B_i' (K_i + K_i+1) B_i + lateral (I - t t') + axial t t'      segment i against itself
//   C_i = -B_i' K_i B_i-1                                                segment i against segment i - 1
import { addressOf, Local, Vec3 } from "../math.as";
import { both, firstOnly, Lanes, lanes, sumOf } from "../simd.as";
import { Rod, Segment, World } from "../world.as";
import {
  addColumn,
  BLOCK,
  COLUMN,
  DOUBLE,
  dotColumn,
  entryOf,
  lowOf,
  multiplyRows,
  setColumn,
  splat,
  topOf,
} from "./blocks.as";
import { blockAt } from "./skyline.as";
import { Constraint, JacobianBlock, LinearSystem } from "./system.as";

export function addDiagonal(world: World): void {
  const matrix = world.system.skyline;
  const diagonal = world.system.diagonal;
  for (let node = 0, count = world.nodeCount; node < count; node++) {
    const row = world.system.ordering.placeOf(node);
    const own = blockAt(matrix, row, row);
    const values = diagonal[node];
    store<f64>(entryOf(own, 0, 0), values.xyz.x);
    store<f64>(entryOf(own, 1, 1), values.xyz.y);
    store<f64>(entryOf(own, 2, 2), values.xyz.z);
    store<f64>(entryOf(own, 3, 3), values.spin);
  }
}

export function addBand(world: World, rod: Rod): void {
  const matrix = world.system.skyline;
  const segments = world.context.segments;
  const joints = world.context.joints;
  // B of this segment and of the one before, and K_i B_i and K_i+1 B_i.
  let turn = addressOf(Local.of<JacobianBlock>());
  let lastTurn = addressOf(Local.of<JacobianBlock>());
  const startRows = addressOf(Local.of<JacobianBlock>());
  const endRows = addressOf(Local.of<JacobianBlock>());
  for (let node = rod.first, last = rod.last, row = world.system.ordering.placeOf(node); node < last; node++, row++) {
    const own = blockAt(matrix, row, row);
    const next = blockAt(matrix, row + 1, row + 1);
    writeTurnRows(turn, segments[node]);
    inline.always(multiplyRows(startRows, addressOf(joints[node].stiffness), turn));
    inline.always(multiplyRows(endRows, addressOf(joints[node + 1].stiffness), turn));
    addSegment(own, next, segments[node], turn, startRows, endRows);
    if (node > rod.first) addJoint(own, next, lastTurn, startRows);
    const spare = lastTurn;
    lastTurn = turn;
    turn = spare;
  }
}

function writeTurnRows(out: usize, segment: Segment): void {
  const x = segment.tangent.x;
  const y = segment.tangent.y;
  const z = segment.tangent.z;
  const inverse = segment.inverseLength;
  setColumn(out, lanes(0, -z * inverse), lanes(y * inverse, x));
  setColumn(out + COLUMN, lanes(z * inverse, 0), lanes(-x * inverse, y));
  setColumn(out + 2 * COLUMN, lanes(-y * inverse, x * inverse), lanes(0, z));
}

/** Adds T D T, S D T and S D S. `own` and `next` are the diagonal blocks of the segment's two nodes. */
function addSegment(own: usize, next: usize, segment: Segment, turn: usize, start: usize, end: usize): void {
  const xTop = topOf(start) + topOf(end);
  const xLow = lowOf(start) + lowOf(end);
  const yTop = topOf(start + COLUMN) + topOf(end + COLUMN);
  const yLow = lowOf(start + COLUMN) + lowOf(end + COLUMN);
  const zTop = topOf(start + 2 * COLUMN) + topOf(end + 2 * COLUMN);
  const zLow = lowOf(start + 2 * COLUMN) + lowOf(end + 2 * COLUMN);
  const tangent = addressOf(segment.tangent);
  const lateral = both(segment.lateral);
  const excess = both(segment.axial - segment.lateral);
  const axialTop = excess * topOf(tangent);
  const axialLow = excess * firstOnly(lowOf(tangent));
  const between = next - BLOCK;
  for (let column: usize = 0; column < 3; column++) {
    const entry = turn + DOUBLE * column;
    const offset = COLUMN * column;
    const x = splat(entry);
    const y = splat(entry + COLUMN);
    const z = splat(entry + 2 * COLUMN);
    const along = splat(tangent + DOUBLE * column);
    const identityTop: Lanes = v128.and(lateral, i64x2.eq(i64x2.splat(column), i64x2(0, 1)));
    const identityLow: Lanes = v128.and(lateral, i64x2.eq(i64x2.splat(column), i64x2(2, 3)));
    const top = xTop * x + yTop * y + zTop * z + axialTop * along + identityTop;
    const low = xLow * x + yLow * y + zLow * z + axialLow * along + identityLow;
    addColumn(own + offset, top, low * lanes(1, -1));
    addColumn(between + offset, -top, low * lanes(-1, 0));
    addColumn(next + offset, top, low * lanes(1, 0));
  }
  const x = splat(entryOf(turn, 3, 0));
  const y = splat(entryOf(turn, 3, 1));
  const z = splat(entryOf(turn, 3, 2));
  const top = xTop * x + yTop * y + zTop * z;
  const low = xLow * x + yLow * y + zLow * z;
  addColumn(own + 3 * COLUMN, -top, low * lanes(-1, 1));
  addColumn(between + 3 * COLUMN, top, low * lanes(1, 0));
}

/** Adds T C T, S C T, S C S, and T C S with its transpose. */
function addJoint(own: usize, next: usize, lastTurn: usize, start: usize): void {
  const xTop = topOf(start);
  const yTop = topOf(start + COLUMN);
  const zTop = topOf(start + 2 * COLUMN);
  const xLow = lowOf(start);
  const yLow = lowOf(start + COLUMN);
  const zLow = lowOf(start + 2 * COLUMN);
  const toTranspose = addressOf(Local.of<JacobianBlock>());
  for (let column: usize = 0; column < 4; column++) {
    const entry = lastTurn + DOUBLE * column;
    const offset = COLUMN * column;
    const x = splat(entry);
    const y = splat(entry + COLUMN);
    const z = splat(entry + 2 * COLUMN);
    // A column of -C, and its lower half times T and times S.
    const top = xTop * x + yTop * y + zTop * z;
    const low = xLow * x + yLow * y + zLow * z;
    const turned = low * lanes(1, -1);
    const cut = low * lanes(1, 0);
    if (column === 3) {
      addColumn(own - BLOCK + offset, top, turned);
      addColumn(next - 2 * BLOCK + offset, -top, -cut);
    } else {
      addColumn(own - BLOCK + offset, -top, -turned);
      addColumn(next - 2 * BLOCK + offset, top, cut);
      addColumn(next - BLOCK + offset, -top, -cut);
      addColumn(own + offset, top, turned);
      setColumn(toTranspose + offset, top, low);
    }
  }
  for (let column: usize = 0; column < 3; column++) {
    const entry = toTranspose + DOUBLE * column;
    addColumn(
      own + COLUMN * column,
      lanes(load<f64>(entry), load<f64>(entry, COLUMN)),
      v128.load64_zero(entry, 2 * COLUMN),
    );
  }
}

export function addBorder(system: LinearSystem, firstRow: i32): void {
  for (let row = 0; row < system.borderRows; row++) {
    // The rows that it is tied to are in its group, and so still side by side.
    const place = system.ordering.placeOf(firstRow + row);
    const origin = blockAt(system.skyline, place, place - row);
    for (let column = 4 * system.borderFirstRows[row]; column < 4 * (row + 1); column++) {
      const source = addressOf(system.border) + DOUBLE * (system.borderStride * column + 4 * row);
      addColumn(origin + COLUMN * column, topOf(source), lowOf(source));
    }
  }
}

/** Adds R' w to the column at `target`, for three rows R and three weights `stride` bytes apart. */
export function addWeightedRows(target: usize, rows: usize, weights: usize, stride: usize): void {
  const x = splat(weights);
  const y = splat(weights + stride);
  const z = splat(weights + 2 * stride);
  const top = topOf(rows) * x + topOf(rows + COLUMN) * y + topOf(rows + 2 * COLUMN) * z;
  addColumn(target, top, lowOf(rows) * x + lowOf(rows + COLUMN) * y + lowOf(rows + 2 * COLUMN) * z);
}

/** Adds J' K J and J' f. With `split` it leaves out the blocks between the constraint's two segments. */
export function addConstraint(system: LinearSystem, constraint: Constraint, split: bool): void {
  const first = constraint.firstBlock;
  const end = constraint.endBlock;
  const blocks = system.blocks;
  const blockRows = system.blockRows;
  const stiffRows = addressOf(Local.of<JacobianBlock>());
  for (let i = first; i < end; i++) {
    const row = system.ordering.placeOf(blockRows[i]);
    const rows = addressOf(blocks[i]);
    inline.always(addWeightedRows(addressOf(system.rhs[row]), rows, addressOf(constraint.force), DOUBLE));
    inline.always(multiplyRows(stiffRows, addressOf(constraint.stiffness), rows));
    for (let j = first; j < end; j++) {
      const other = system.ordering.placeOf(blockRows[j]);
      if (other > row || (split && (j - first) >> 1 !== (i - first) >> 1)) continue;
      const block = blockAt(system.skyline, row, other);
      for (let column: usize = 0; column < 4; column++) {
        inline.always(
          addWeightedRows(block + COLUMN * column, stiffRows, addressOf(blocks[j]) + DOUBLE * column, COLUMN),
        );
      }
    }
  }
}

/** Writes the three numbers J x, for a run of Jacobian blocks. */
export function multiplyJacobian(system: LinearSystem, first: i32, end: i32, vector: usize, out: Vec3): void {
  let x = both(0);
  let y = both(0);
  let z = both(0);
  for (let i = first; i < end; i++) {
    const rows = addressOf(system.blocks[i]);
    const part = vector + COLUMN * system.ordering.placeOf(system.blockRows[i]);
    const top = topOf(part);
    const low = lowOf(part);
    x = x + dotColumn(rows, top, low);
    y = y + dotColumn(rows + COLUMN, top, low);
    z = z + dotColumn(rows + 2 * COLUMN, top, low);
  }
  out.x = sumOf(x);
  out.y = sumOf(y);
  out.z = sumOf(z);
}
