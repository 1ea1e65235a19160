// Preconditioned conjugate gradients (Hestenes and Stiefel, 1952), for piles and coils whose contacts would fill the skyline.
//
// The matrix is A = M + C. M holds everything but the blocks C between the two segments of each contact, and is the
// preconditioner. M p needs no product: it follows the same recurrence as p, with the residual in place of z.
import { MAX_PCG_ROUNDS, PCG_REDUCTION } from "../../settings";
import { addressOf, List, Local, NodeVector, Vec3 } from "../math.as";
import { both, halvesOf, sumOf } from "../simd.as";
import { addWeightedRows, multiplyJacobian } from "./assemble.as";
import { DOUBLE } from "./blocks.as";
import { solveAgain } from "./skyline.as";
import { Constraint, LinearSystem } from "./system.as";

function dot(first: List<NodeVector>, second: List<NodeVector>, rows: i32): f64 {
  const a = halvesOf(first);
  const b = halvesOf(second);
  let top = both(0);
  let low = both(0);
  for (let i = 0; i < 2 * rows; i += 2) {
    top = top + a[i] * b[i];
    low = low + a[i + 1] * b[i + 1];
  }
  return sumOf(top + low);
}

/** Adds one constraint's part of C times `vector` to `out`. */
function addLeftOut(
  system: LinearSystem,
  constraint: Constraint,
  vector: List<NodeVector>,
  out: List<NodeVector>,
): void {
  const first = constraint.firstBlock;
  const motion = Local.of<Vec3>();
  for (let side = 0; side < 4; side += 2) {
    inline.always(multiplyJacobian(system, first + side, first + side + 2, addressOf(vector), motion));
    const force = constraint.stiffness * motion;
    for (let i = first + 2 - side; i < first + 4 - side; i++) {
      inline.always(
        addWeightedRows(
          addressOf(out[system.ordering.placeOf(system.blockRows[i])]),
          addressOf(system.blocks[i]),
          addressOf(force),
          DOUBLE,
        ),
      );
    }
  }
}

/**
 * Takes `delta` from M^-1 b to A^-1 b, where `pcg.residual` holds b. A residual whose energy is under `negligible` joules
 * needs no more rounds. False if they ran out.
 */
export function pcg(system: LinearSystem, negligible: f64): bool {
  const vectors = system.pcg;
  const rows = system.skyline.rowCount;
  const x = halvesOf(system.delta);
  const r = halvesOf(vectors.residual);
  const p = halvesOf(vectors.direction);
  const mp = halvesOf(vectors.weighted);
  const z = halvesOf(vectors.product);
  let energy = dot(vectors.residual, system.delta, rows);
  const enough = max(PCG_REDUCTION * energy, negligible);
  if (energy <= enough) return true;
  vectors.direction.copyFrom(system.delta, rows);
  vectors.weighted.copyFrom(vectors.residual, rows);
  vectors.product.copyFrom(vectors.residual, rows);
  system.delta.clear(rows);
  for (let round = 0; round < MAX_PCG_ROUNDS; round++) {
    for (let index = 0; index < system.constraintCount; index++) {
      const constraint = system.constraints[index];
      if (constraint.active && constraint.offPreconditioner)
        addLeftOut(system, constraint, vectors.direction, vectors.product);
    }
    const step = both(energy / dot(vectors.direction, vectors.product, rows));
    for (let i = 0; i < 2 * rows; i++) {
      x[i] = x[i] + step * p[i];
      const left = r[i] - step * z[i];
      r[i] = left;
      z[i] = left;
    }
    solveAgain(system.skyline, addressOf(vectors.product));
    const next = dot(vectors.residual, vectors.product, rows);
    if (next <= enough) return true;
    const turn = both(next / energy);
    energy = next;
    for (let i = 0; i < 2 * rows; i++) {
      p[i] = z[i] + turn * p[i];
      const weighted = r[i] + turn * mp[i];
      mp[i] = weighted;
      z[i] = weighted;
    }
  }
  return false;
}
