import { expect, test } from "vitest";
import { jointLengths, locate } from "../../src/model/rod/arc.ts";
import type { RodModel } from "../../src/model/types.ts";

const open = { segments: 4, restLength: Float64Array.of(1, 2, 4, 1), closed: false } as RodModel;

test.each([
  [0, [0, 0]],
  [1 / 8, [1, 0]],
  [1 / 2, [2, 0.25]],
  [15 / 16, [3, 0.5]],
  [1, [3, 1]],
])("the point at %f of the arc length lies at %j", (at, place) => {
  expect(locate(open, at)).toEqual(place);
});

test("a joint has half of each neighbour, and the whole of an end segment", () => {
  expect([1, 2, 3].flatMap((joint) => jointLengths(open, joint))).toEqual([1, 1, 1, 2, 2, 1]);
});

test("a ring has no end segments, and its last joint wraps", () => {
  const ring = { ...open, closed: true };
  expect([1, 2, 3, 4].flatMap((joint) => jointLengths(ring, joint))).toEqual([0.5, 1, 1, 2, 2, 0.5, 0.5, 0.5]);
});
