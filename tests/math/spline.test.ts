import { test } from "@fast-check/vitest";
import fc from "fast-check";
import { expect } from "vitest";
import { naturalSpline, shapePreservingSpline, splineAt } from "../../src/math/spline.ts";
import { between as range } from "../support/law.ts";

const between = (lo, hi) => range(lo, hi).arbitrary(lo);
const SEEDED = { seed: 1, numRuns: 60 };
const running = (steps: number[]) => steps.map((_, i) => steps.slice(0, i + 1).reduce((a, b) => a + b));
const samples = (rise) =>
  fc.array(fc.tuple(between(0.05, 1), rise), { minLength: 2, maxLength: 9 }).map((steps) => ({
    times: running(steps.map(([width]) => width)),
    values: running(steps.map(([, step]) => step)),
  }));
const sides = (spline, time: number) => [splineAt(spline, time - 1e-9), splineAt(spline, time + 1e-9)];

test.prop([samples(between(-1, 1))], SEEDED)(
  "a natural spline is C² through its samples, with straight ends",
  ({ times, values }) => {
    const spline = naturalSpline(times, values);
    times.forEach((time, i) => expect(splineAt(spline, time)[0]).toBeCloseTo(values[i], 12));
    for (const time of times.slice(1, -1)) {
      const [before, after] = sides(spline, time);
      before.forEach((value, order) => expect(value).toBeCloseTo(after[order], 3));
    }
    expect(splineAt(spline, times[0])[2]).toBeCloseTo(0, 8);
    expect(sides(spline, times.at(-1))[0][2]).toBeCloseTo(0, 3);
  },
);

test.prop([samples(fc.oneof(fc.constant(0), between(0, 1)))], SEEDED)(
  "a shape-preserving spline is C¹ and never turns back between samples that rise or hold",
  ({ times, values }) => {
    const spline = shapePreservingSpline(times, values);
    for (const time of times.slice(1, -1)) {
      const [before, after] = sides(spline, time);
      expect(before[1]).toBeCloseTo(after[1], 4);
    }
    const rates = Array.from({ length: 400 }, (_, i) => splineAt(spline, (i / 400) * times.at(-1))[1]);
    expect(Math.min(...rates)).toBeGreaterThan(-1e-12);
  },
);

test("a shape-preserving spline follows a parabola over a turning point between samples", () => {
  const parabola = (t: number) => 1 - (t - 0.52) ** 2;
  const times = [0, 0.1, 0.25, 0.4, 0.6, 0.7, 0.85, 1];
  const spline = shapePreservingSpline(times, times.map(parabola));
  for (let t = 0; t < 1; t += 0.01) expect(splineAt(spline, t)[0]).toBeCloseTo(parabola(t), 12);
});

test("a shape-preserving spline does not pass a waypoint at which it turns back", () => {
  const spline = shapePreservingSpline([0, 1, 2, 3, 4], [0, 0, 1, 0.8, 0.8]);
  const values = Array.from({ length: 401 }, (_, i) => splineAt(spline, i / 100)[0]);
  expect([Math.min(...values), Math.max(...values)]).toEqual([0, 1]);
});

test.each([naturalSpline, shapePreservingSpline])("%o holds still outside its samples", (make) => {
  const spline = make([1, 2], [3, 5]);
  expect([0, 1.5, 2, 9].map((time) => splineAt(spline, time))).toEqual([
    [3, 0, 0],
    [4, 2, 0],
    [5, 0, 0],
    [5, 0, 0],
  ]);
  expect(splineAt(make([1], [7]), 2)).toEqual([7, 0, 0]);
});
