// Two doubles at a time: the same number of two neighbouring nodes, or one half of a node's four numbers.
// The build turns + - * / < > on `Lanes` into vector instructions (see scripts/lane-operators.mjs).
import { COLUMN, DOUBLE } from "../linear/blocks.as";
import { SEGMENT_SIZE } from "../linear/layout";
import { figures } from "./arrays.as";
import { SIZE as PROPERTY_SIZE } from "./property";

export type Lanes = v128;

/** The bytes from one node's record, and from its properties, to the next node's. */
export const RECORD: usize = DOUBLE * SEGMENT_SIZE;
export const PROPERTIES: usize = DOUBLE * PROPERTY_SIZE;

export function figure(offset: usize): f64 {
  return load<f64>(figures + DOUBLE * offset);
}

export function setFigure(offset: usize, value: f64): void {
  store<f64>(figures + DOUBLE * offset, value);
}

@inline export function lanes(first: f64, second: f64): Lanes {
  return f64x2(first, second);
}

@inline export function both(value: f64): Lanes {
  return f64x2.splat(value);
}

@inline export function firstOf(pair: Lanes): f64 {
  return f64x2.extract_lane(pair, 0);
}

@inline export function secondOf(pair: Lanes): f64 {
  return f64x2.extract_lane(pair, 1);
}

/** The two doubles that lie side by side at an address. */
@inline export function pairAt(address: usize): Lanes {
  return v128.load(address);
}

@inline function gather(address: usize, stride: usize): Lanes {
  return v128.load64_lane(address + stride, v128.load64_zero(address), 1);
}

@inline function scatter(address: usize, stride: usize, value: Lanes): void {
  v128.store64_lane(address, value, 0);
  v128.store64_lane(address + stride, value, 1);
}

/** Number `k` of the four that a node has at `address`, and the next node's. */
@inline export function part(address: usize, k: usize): Lanes {
  const half = address + DOUBLE * (k & 2), own = v128.load(half), next = v128.load(half + COLUMN);
  return k & 1 ? v128.shuffle<f64>(own, next, 1, 3) : v128.shuffle<f64>(own, next, 0, 2);
}

@inline export function setParts(address: usize, x: Lanes, y: Lanes, z: Lanes, w: Lanes): void {
  setTwo(address, COLUMN, x, y);
  setTwo(address + 2 * DOUBLE, COLUMN, z, w);
}

@inline function setTwo(address: usize, stride: usize, a: Lanes, b: Lanes): void {
  v128.store(address, v128.shuffle<f64>(a, b, 0, 2));
  v128.store(address + stride, v128.shuffle<f64>(a, b, 1, 3));
}

/** A field of a node's record, and of the next node's. */
@inline export function field(record: usize, offset: usize): Lanes {
  return gather(record + DOUBLE * offset, RECORD);
}

@inline export function setField(record: usize, offset: usize, value: Lanes): void {
  scatter(record + DOUBLE * offset, RECORD, value);
}

/** Sets the field at `offset` and the one after it. */
@inline export function setFields(record: usize, offset: usize, a: Lanes, b: Lanes): void {
  setTwo(record + DOUBLE * offset, RECORD, a, b);
}

@inline export function property(own: usize, offset: usize): Lanes {
  return gather(own + DOUBLE * offset, PROPERTIES);
}

@inline export function root(value: Lanes): Lanes {
  return f64x2.sqrt(value);
}

/** If either is NaN, these two give `a`. */
@inline export function larger(a: Lanes, b: Lanes): Lanes {
  return f64x2.pmax(a, b);
}

@inline export function smaller(a: Lanes, b: Lanes): Lanes {
  return f64x2.pmin(a, b);
}

/** `value` in the lanes where a comparison holds, and 0 in the others. */
@inline export function where(holds: Lanes, value: Lanes): Lanes {
  return v128.and(holds, value);
}

@inline export function choose(holds: Lanes, value: Lanes, otherwise: Lanes): Lanes {
  return v128.bitselect(value, otherwise, holds);
}

@inline export function any(holds: Lanes): bool {
  return v128.any_true(holds);
}

/** The second half of a node's four numbers without the spin: z and 0. */
@inline export function zAt(address: usize): Lanes {
  return v128.load64_zero(address + 2 * DOUBLE);
}

/** Loops take nodes two at a time. At an odd end the last pair steps back, and one node is done twice. */
@inline export function pairStart(node: i32, end: i32): usize {
  return <usize>min(node, end - 2);
}
