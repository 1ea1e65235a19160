// Orders the unknowns so that the skyline stays narrow. A rigid body's row reaches back to the rod that it holds, so with
// all bodies after all rods, a hundred pendulums would fill a matrix that is really a hundred small ones. Instead each
// group of rods and bodies that constraints tie together gets its rows side by side: its rods, then its bodies.
import { World } from "../world.as";
import { Ordering } from "./system.as";

function rootOf(ordering: Ordering, part: i32): i32 {
  const roots = ordering.roots;
  while (roots[part] !== part) part = roots[part] = roots[roots[part]];
  return part;
}

function unite(ordering: Ordering, first: i32, second: i32): void {
  const a = rootOf(ordering, first);
  const b = rootOf(ordering, second);
  ordering.roots[max(a, b)] = min(a, b);
}

/** A row's rod, or its place after the rods if it is the border's. */
function partOf(world: World, row: i32): i32 {
  return row < world.nodeCount ? world.nodes[row].rod : world.rodCount + row - world.nodeCount;
}

function sizeOf(world: World, part: i32): i32 {
  return part < world.rodCount ? world.rods[part].last - world.rods[part].first + 1 : 1;
}

/** Chooses the order, and puts the right side in it. */
export function reorder(world: World): void {
  const system = world.system;
  const ordering = system.ordering;
  const parts = world.rodCount + system.borderRows;
  ordering.moved = world.rodCount > 1 && system.borderRows > 0;
  if (!ordering.moved) return;
  for (let part = 0; part < parts; part++) {
    ordering.roots[part] = part;
    ordering.starts[part] = 0;
  }
  for (let row = 0; row < system.borderRows; row++) {
    for (let other = system.borderFirstRows[row]; other < row; other++)
      unite(ordering, world.rodCount + other, world.rodCount + row);
  }
  for (let index = 0; index < system.constraintCount; index++) {
    const constraint = system.constraints[index];
    for (let i = constraint.firstBlock + 1; constraint.active && i < constraint.endBlock; i++) {
      unite(ordering, partOf(world, system.blockRows[i - 1]), partOf(world, system.blockRows[i]));
    }
  }

  // A counting sort by group.
  for (let part = 0; part < parts; part++) ordering.starts[rootOf(ordering, part)] += sizeOf(world, part);
  for (let part = 0, used = 0; part < parts; part++) {
    const size = ordering.starts[part];
    ordering.starts[part] = used;
    used += size;
  }
  for (let part = 0, row = 0; part < parts; part++) {
    const root = rootOf(ordering, part);
    for (let end = row + sizeOf(world, part); row < end; row++) {
      ordering.places[row] = ordering.starts[root];
      ordering.starts[root] += 1;
    }
  }
  const rows = world.nodeCount + system.borderRows;
  ordering.spare.copyFrom(system.rhs, rows);
  for (let row = 0; row < rows; row++) system.rhs[ordering.places[row]] = ordering.spare[row];
}

/** Puts the solution back in the rows' own order. */
export function restoreOrder(world: World): void {
  const system = world.system;
  const ordering = system.ordering;
  if (!ordering.moved) return;
  const rows = world.nodeCount + system.borderRows;
  ordering.spare.copyFrom(system.delta, rows);
  for (let row = 0; row < rows; row++) system.delta[row] = ordering.spare[ordering.places[row]];
}
