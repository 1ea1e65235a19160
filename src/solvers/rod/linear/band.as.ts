// Turns the segments' and joints' stiffnesses into the band of the matrix.
//
// Segment i has the coordinates u_i = (edge, spin) = T x_i + S x_i+1, with T = diag(-1, -1, -1, 1), S = diag(1, 1, 1, 0).
// It turns by B_i du_i, where B = [t x / L, t]. With K_i the stiffness of the joint between segments i - 1 and i:
//
//   D_i =  B_i' (K_i + K_i+1) B_i + lateral (I - t t') + axial t t'      segment i against itself
//   C_i = -B_i' K_i B_i-1                                                segment i against segment i - 1
import { BLOCK, COLUMN, DOUBLE, HALF, addColumn, addScalar, mix, multiplyRows, splat } from "./blocks.as";
import { AXIAL, INVERSE_LENGTH, JOINT_STIFFNESS, LATERAL, SEGMENT_SIZE, TANGENT } from "./layout";
import { blockAt } from "./skyline.as";

const ROWS: usize = 3 * COLUMN;
/** B of this segment and of the one before; they swap places. */
const turnRows = memory.data(i32(2 * ROWS), 16);
/** K_i B_i and K_i+1 B_i. */
const startRows = memory.data(i32(ROWS), 16);
const endRows = memory.data(i32(ROWS), 16);

function writeTurnRows(out: usize, segment: usize): void {
  const x = load<f64>(segment, DOUBLE * TANGENT);
  const y = load<f64>(segment, DOUBLE * (TANGENT + 1));
  const z = load<f64>(segment, DOUBLE * (TANGENT + 2));
  const inverse = load<f64>(segment, DOUBLE * INVERSE_LENGTH);
  v128.store(out, f64x2(0, -z * inverse));
  v128.store(out, f64x2(y * inverse, x), HALF);
  v128.store(out, f64x2(z * inverse, 0), COLUMN);
  v128.store(out, f64x2(-x * inverse, y), COLUMN + HALF);
  v128.store(out, f64x2(-y * inverse, x * inverse), 2 * COLUMN);
  v128.store(out, f64x2(0, z), 2 * COLUMN + HALF);
}

function bothJoints(offset: usize): v128 {
  return f64x2.add(v128.load(startRows + offset), v128.load(endRows + offset));
}

/** Adds T D T, S D T and S D S. `own` and `next` are the diagonal blocks of the segment's two nodes. */
function addSegment(own: usize, next: usize, segment: usize, turn: usize): void {
  const xTop = bothJoints(0), yTop = bothJoints(COLUMN), zTop = bothJoints(2 * COLUMN);
  const xLow = bothJoints(HALF), yLow = bothJoints(COLUMN + HALF), zLow = bothJoints(2 * COLUMN + HALF);
  const lateral = load<f64>(segment, DOUBLE * LATERAL);
  const excess = f64x2.splat(load<f64>(segment, DOUBLE * AXIAL) - lateral);
  const axialTop = f64x2.mul(excess, v128.load(segment, DOUBLE * TANGENT));
  const axialLow = f64x2.mul(excess, v128.load64_zero(segment, DOUBLE * (TANGENT + 2)));
  const between = next - BLOCK;
  for (let column: usize = 0; column < 3; column++) {
    const entry = turn + DOUBLE * column;
    const x = splat(entry), y = splat(entry + COLUMN), z = splat(entry + 2 * COLUMN);
    const along = splat(segment + DOUBLE * (TANGENT + column));
    const across = f64x2.splat(lateral);
    const unit = i64x2.splat(column);
    let top = f64x2.add(inline.always(mix(xTop, x, yTop, y, zTop, z)), f64x2.mul(axialTop, along));
    let low = f64x2.add(inline.always(mix(xLow, x, yLow, y, zLow, z)), f64x2.mul(axialLow, along));
    top = f64x2.add(top, v128.and(across, i64x2.eq(unit, i64x2(0, 1))));
    low = f64x2.add(low, v128.and(across, i64x2.eq(unit, i64x2(2, 3))));
    const offset = COLUMN * column;
    inline.always(addColumn(own + offset, top, f64x2.mul(low, f64x2(1, -1))));
    inline.always(addColumn(between + offset, f64x2.neg(top), f64x2.mul(low, f64x2(-1, 0))));
    inline.always(addColumn(next + offset, top, f64x2.mul(low, f64x2(1, 0))));
  }
  const x = splat(turn + 3 * DOUBLE), y = splat(turn + COLUMN + 3 * DOUBLE), z = splat(turn + 2 * COLUMN + 3 * DOUBLE);
  const top = inline.always(mix(xTop, x, yTop, y, zTop, z)), low = inline.always(mix(xLow, x, yLow, y, zLow, z));
  inline.always(addColumn(own + 3 * COLUMN, f64x2.neg(top), f64x2.mul(low, f64x2(-1, 1))));
  inline.always(addColumn(between + 3 * COLUMN, top, f64x2.mul(low, f64x2(1, 0))));
}

/** Adds T C T, S C T, S C S, and T C S with its transpose. */
function addJoint(own: usize, next: usize, previousTurn: usize): void {
  const xTop = v128.load(startRows), yTop = v128.load(startRows, COLUMN), zTop = v128.load(startRows, 2 * COLUMN);
  const xLow = v128.load(startRows, HALF), yLow = v128.load(startRows, COLUMN + HALF);
  const zLow = v128.load(startRows, 2 * COLUMN + HALF);
  for (let column: usize = 0; column < 4; column++) {
    const entry = previousTurn + DOUBLE * column;
    const x = splat(entry), y = splat(entry + COLUMN), z = splat(entry + 2 * COLUMN);
    // A column of -C.
    const top = inline.always(mix(xTop, x, yTop, y, zTop, z)), low = inline.always(mix(xLow, x, yLow, y, zLow, z));
    const offset = COLUMN * column;
    const turned = f64x2.mul(low, f64x2(1, -1)), cut = f64x2.mul(low, f64x2(1, 0));
    if (column === 3) {
      inline.always(addColumn(own - BLOCK + offset, top, turned));
      inline.always(addColumn(next - 2 * BLOCK + offset, f64x2.neg(top), f64x2.neg(cut)));
    } else {
      inline.always(addColumn(own - BLOCK + offset, f64x2.neg(top), f64x2.neg(turned)));
      inline.always(addColumn(next - 2 * BLOCK + offset, top, cut));
      inline.always(addColumn(next - BLOCK + offset, f64x2.neg(top), f64x2.neg(cut)));
      inline.always(addColumn(own + offset, top, turned));
      v128.store(endRows + offset, top);
      v128.store(endRows + offset, low, HALF);
    }
  }
  // The transpose of T C S has three rows and columns, and was parked in `endRows`.
  for (let column: usize = 0; column < 3; column++) {
    const entry = endRows + DOUBLE * column;
    const top = f64x2(load<f64>(entry), load<f64>(entry, COLUMN));
    inline.always(addColumn(own + COLUMN * column, top, v128.load64_zero(entry, 2 * COLUMN)));
  }
}

/** `bandStarts` holds each row's first column within its own rod, which tells where segments and joints exist. */
export function addBand(nodes: i32, segments: usize, diagonal: usize, bandStarts: usize): void {
  for (let node = 0; node < nodes; node++) {
    const own = blockAt(node, node);
    for (let k: usize = 0; k < 4; k++) {
      addScalar(own + (COLUMN + DOUBLE) * k, load<f64>(diagonal + COLUMN * node + DOUBLE * k));
    }
  }
  for (let node = 0; node + 1 < nodes; node++) {
    const reach = node + 1 - load<i32>(bandStarts + 4 * (node + 1));
    if (reach === 0) continue;
    const own = blockAt(node, node), next = blockAt(node + 1, node + 1);
    const segment = segments + DOUBLE * SEGMENT_SIZE * node;
    const turn = turnRows + ROWS * (node & 1);
    writeTurnRows(turn, segment);
    inline.always(multiplyRows(startRows, segment + DOUBLE * JOINT_STIFFNESS, turn));
    inline.always(multiplyRows(endRows, segment + DOUBLE * (SEGMENT_SIZE + JOINT_STIFFNESS), turn));
    addSegment(own, next, segment, turn);
    if (reach === 2) addJoint(own, next, turnRows + ROWS * (~node & 1));
  }
}
