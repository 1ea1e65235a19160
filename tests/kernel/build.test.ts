import { expect, test } from "vitest";
import { expandLanes, laneFunctions } from "../../scripts/kernel/lanes.mjs";
import { layOutStructs } from "../../scripts/kernel/structs.mjs";

const LIBRARY = "export function pairAt(address: usize): Lanes { return v128.load(address); }";

test("operators on lanes become calls, and those on addresses stay", () => {
  const source = "function f(a: Lanes, at: usize): void { const b = pairAt(at + 8); use(1 - -a * b > 0, at * 2); }";
  expect(expandLanes(source, laneFunctions([LIBRARY]))).toContain(
    "pairAt(at + 8); use(f64x2.gt(f64x2.sub(f64x2.splat(1), f64x2.mul(f64x2.neg(a), b)), f64x2.splat(0)), at * 2);",
  );
});

test("a name holds lanes only until it is declared as something else", () => {
  const source = "function f(a: Lanes): Lanes { return a + a; } function g(a: f64): f64 { return a + a; }";
  expect(expandLanes(source, new Map()).match(/return .*?;/g)).toEqual(["return f64x2.add(a, a);", "return a + a;"]);
});

test("structs are laid out as in C: one inside another lies in place, and a list is a pointer", () => {
  const source =
    "@unmanaged class B { on: bool; n: i32; a: A; list: List<A>; x: f64; } @unmanaged class A { x: f64; i: i32; }";
  const { fields, size } = layOutStructs([source]).get("B");
  expect([...fields.map(({ offset }) => offset), size]).toEqual([0, 4, 8, 24, 32, 40]);
});
