import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { bezier, cubic_spline, fit_bezier, zero_phase_filter } from "../../src/motion/index.ts";
import { throw_command } from "../../src/scenes/index.ts";
import { dataPath, NO_DATA } from "../support/data.ts";

const range = (count, at) => Array.from({ length: count }, (_, i) => at(i));
const near = (values, digits = 9) => values.map((value) => expect.closeTo(value, digits));

describe("bezier", () => {
  test("is the polynomial of its control points, and holds still outside its time", () => {
    // These control points give (s, s³), with s = t / 2.
    const curve = bezier(
      range(4, (i) => [i / 3, Number(i === 3)]),
      { duration: 2 },
    );
    expect(curve.position(1)).toEqual(near([0.5, 0.125]));
    expect(curve.velocity(1)).toEqual(near([0.5, 0.375]));
    expect(curve.acceleration(1)).toEqual(near([0, 0.75]));
    expect([curve.position(-1), curve.position(3), curve.velocity(3)]).toEqual([
      [0, 0],
      [1, 1],
      [0, 0],
    ]);
  });

  test("is found again from its samples", () => {
    const points = throw_command({ command: "digitized" }).control_points;
    const times = range(30, (i) => 5 + 0.7 * (i / 29) ** 1.3);
    const fit = fit_bezier(
      times,
      times.map((time) => bezier(points, { duration: 0.7 }).position(time - 5)),
    );
    expect(fit.control_points).toEqual(points.map((point) => near(point, 7)));
    expect(fit.max_residual).toBeLessThan(1e-9);
  });

  test("a straight fit to a parabola leaves the least-squares residual", () => {
    const fit = fit_bezier([-1, 0, 1], [[1], [0], [1]], { count: 2 });
    expect(fit.max_residual).toBeCloseTo(2 / 3, 12);
  });

  test("the digitized preset is the sampled throw", ({ skip }) => {
    if (NO_DATA) skip(NO_DATA);
    const lines = readFileSync(dataPath("throw.csv"), "utf8").trim().split("\n").slice(1);
    const { control_points, duration } = throw_command({ command: "digitized" });
    for (const [time, ...point] of lines.map((line) => line.split(",").map(Number))) {
      expect(bezier(control_points, { duration }).position(time)).toEqual(near(point, 3));
    }
  });
});

test("a spline meets its samples with continuous acceleration, and nears the function behind them", () => {
  const times = range(21, (i) => Math.PI * (i / 20) ** 1.2);
  const spline = cubic_spline(
    times,
    times.map((time) => [Math.sin(time)]),
  );
  for (const time of times.slice(1, -1)) {
    expect(spline.position(time)).toEqual(near([Math.sin(time)]));
    expect(spline.acceleration(time - 1e-8)).toEqual(near(spline.acceleration(time + 1e-8), 6));
    expect(spline.velocity(time + 0.03)).toEqual(near([Math.cos(time + 0.03)], 3));
  }
});

describe("zero_phase_filter", () => {
  test.each([2, 10, 30])("scales a %d Hz wave by Butterworth's squared gain, without delay", (frequency) => {
    const wave = range(800, (i) => [Math.sin((2 * Math.PI * frequency * i) / 200 + 1)]);
    const gain = 1 / (1 + (Math.tan((Math.PI * frequency) / 200) / Math.tan((Math.PI * 10) / 200)) ** 4);
    const filtered = zero_phase_filter(wave, { rate: 200, cutoff: 10 });
    expect(filtered.slice(200, 600).flat()).toEqual(
      near(
        wave.slice(200, 600).map(([x]) => gain * x),
        7,
      ),
    );
  });

  test("leaves a ramp alone, right to its ends", () => {
    const ramp = range(100, (i) => [3 + i / 10, -1]);
    expect(zero_phase_filter(ramp, { rate: 60, cutoff: 8 })).toEqual(ramp.map((row) => near(row, 6)));
  });
});

test.each([
  ["control_points", () => bezier([[0, 0], [1]])],
  ["duration", () => bezier([[0], [1]], { duration: 0 })],
  ["times", () => cubic_spline([0, 0], [[0], [1]])],
  ["points", () => cubic_spline([0, 1], [[0]])],
  ["count", () => fit_bezier([0, 1], [[0], [1]])],
  ["cutoff", () => zero_phase_filter([[0], [1]], { rate: 60, cutoff: 30 })],
])("a bad %s is refused", (field, call) => {
  expect(call).toThrow(expect.objectContaining({ name: "SceneError", field }));
});
