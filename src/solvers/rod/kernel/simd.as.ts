// Two doubles at a time. The build turns + - * / < > on `Lanes` into vector instructions (scripts/kernel/lanes.mjs).
//
// There are two ways to fill the lanes. For a struct `X` marked `@lanes`, `XLanes.at(list, i)` reads and writes the
// same field of the elements i and i + 1. `halvesOf(list)` takes a list of four-number vectors two numbers at a time.
import { List } from "./math.as";

export type Lanes = v128;

export function halvesOf<T>(list: List<T>): List<Lanes> {
  return changetype<List<Lanes>>(list);
}

/** Loops take nodes two at a time. At an odd end the last two step back, and one node is done twice. */
export function lanesStart(node: i32, end: i32): i32 {
  return min(node, end - 2);
}

export function lanes(first: f64, second: f64): Lanes {
  return f64x2(first, second);
}

export function both(value: f64): Lanes {
  return f64x2.splat(value);
}

export function firstOf(values: Lanes): f64 {
  return f64x2.extract_lane(values, 0);
}

export function secondOf(values: Lanes): f64 {
  return f64x2.extract_lane(values, 1);
}

export function sumOf(values: Lanes): f64 {
  return firstOf(values) + secondOf(values);
}

/** The first lane, and 0 in the second: the upper half of a node's vector without its spin. */
export function firstOnly(values: Lanes): Lanes {
  return f64x2.replace_lane(values, 1, 0);
}

export function root(values: Lanes): Lanes {
  return f64x2.sqrt(values);
}

export function rounded(values: Lanes): Lanes {
  return f64x2.nearest(values);
}

/** If either is NaN, these two give `a`. */
export function larger(a: Lanes, b: Lanes): Lanes {
  return f64x2.pmax(a, b);
}

export function smaller(a: Lanes, b: Lanes): Lanes {
  return f64x2.pmin(a, b);
}

/** `value` in the lanes where a comparison holds, and `otherwise` in the others. */
export function choose(holds: Lanes, value: Lanes, otherwise: Lanes): Lanes {
  return v128.bitselect(value, otherwise, holds);
}

export function any(holds: Lanes): bool {
  return v128.any_true(holds);
}
