import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { analyze, crossings, knot_position, knot_type, length_ratio, writhe } from "../../src/knots/index.ts";
import { fromRpy, rotate } from "../../src/math/quat.ts";
import { seededRandom } from "../../src/math/random.ts";
import { closedBraid, cutOpen, overhand, sample, torusKnot } from "./curves.ts";

const closed = { closed: true };
const circle = sample(50, (t) => [Math.cos(t), Math.sin(t), 0]);
const coil = (turns, pitch) => sample(40 * turns, (t) => [Math.cos(turns * t), Math.sin(turns * t), pitch * turns * t]);

// Braid words and determinants from Rolfsen's table.
const PRIMES = [
  ["3_1", 3, [1, 1, 1]],
  ["4_1", 5, [1, -2, 1, -2]],
  ["5_1", 5, [1, 1, 1, 1, 1]],
  ["5_2", 7, [1, 1, 1, 2, -1, 2]],
  ["6_1", 9, [1, 1, 2, -1, -3, 2, -3]],
  ["6_2", 11, [1, 1, 1, -2, 1, -2]],
  ["6_3", 13, [1, 1, -2, 1, -2, -2]],
  ["7_1", 7, [1, 1, 1, 1, 1, 1, 1]],
  ["7_2", 11, [1, 1, 1, 2, -1, 2, 3, -2, 3]],
  ["7_3", 13, [1, 1, 1, 1, 1, 2, -1, 2]],
  ["7_4", 15, [1, 1, 2, -1, 2, 2, 3, -2, 3]],
  ["7_5", 17, [1, 1, 1, 1, 2, -1, 2, 2]],
  ["7_6", 19, [1, 1, -2, 1, 3, -2, 3]],
  ["7_7", 21, [1, -2, 1, -2, 3, -2, 3]],
  ["3_1#3_1", 9, [1, 1, 1, -2, -2, -2]],
  ["3_1#4_1", 15, [1, 1, 1, 2, -3, 2, -3]],
];

describe("knot_type", () => {
  test.each(PRIMES)("names %s as a ring and cut open, however it is turned, scaled or mirrored", (name, det, word) => {
    const angle = fc.double({ min: -3, max: 3, noNaN: true });
    const property = fc.property(fc.tuple(angle, angle, angle), fc.constantFrom(1, -1e-4, 1e5), (rpy, size) => {
      const place = (points) => points.map((point) => rotate(fromRpy(rpy), point).map((x) => size * (x + 100)));
      expect(knot_type(place(closedBraid(word)), closed)).toMatchObject({ name, determinant: det });
      expect(knot_type(place(cutOpen(closedBraid(word))))).toMatchObject({ name, determinant: det });
    });
    fc.assert(property, { seed: 1, numRuns: 8, examples: [[[0, 0, 0], 1]] });
  });

  test("names knots on a lattice, where every view along an axis is degenerate", () => {
    for (const [name, , word] of PRIMES) {
      const corners = closedBraid(word, 24).map((point) => point.map((x) => Math.round(12 * x)));
      const walk = corners.flatMap((a, i) => {
        const b = corners[(i + 1) % corners.length];
        return [a, [b[0], a[1], a[2]], [b[0], b[1], a[2]]];
      });
      expect(knot_type(walk, closed).name).toBe(name);
    }
  });

  test("finds no knot in circles, lines, slack curves and coils", () => {
    const slack = sample(60, (t) => [t, Math.sin(3 * t), Math.cos(2 * t)]);
    const line = sample(20, (t) => [0, 0, t]);
    for (const points of [circle, slack, line, line.slice(0, 2), coil(5, 0.02)]) {
      expect(knot_type(points)).toMatchObject({ name: "0_1", determinant: 1, ambiguous: false });
      expect(knot_position(points)).toBeNull();
    }
    expect(knot_type(closedBraid([1, 2, 3, -1, 2, -2, 1]), closed).name).toBe("0_1");
  });

  test("tells a coil from a knot although it passes the writhe and length test", () => {
    const result = analyze([[1, 0, -20], ...coil(4, 0.1), [1, 0, 20]]);
    expect(result.writhe).toBeGreaterThan(2);
    expect(result.length_ratio).toBeLessThan(0.95);
    expect(result.knot_type.name).toBe("0_1");
  });

  test("says when a larger knot has the same polynomial, unless the diagram rules it out", () => {
    const larger = knot_type(closedBraid([1, 1, 1, -2, -1, -1, -1, -2]), closed);
    expect(larger).toMatchObject({ name: "3_1#3_1", ambiguous: true, note: expect.stringContaining("8_20") });
    expect(knot_type(closedBraid([-1, 2, -1, 2, -3, -2, 1, -2, -3]), closed).alternatives).toEqual(["9_46"]);
    expect(knot_type(torusKnot(2, 5), closed)).toMatchObject({ name: "5_1", ambiguous: false });
  });

  test("gives the polynomial of a knot it cannot name", () => {
    expect(knot_type(torusKnot(3, 4), closed)).toMatchObject({
      name: "unknown",
      determinant: 3,
      alexander: [1, -1, 0, 1, 0, -1, 1],
      note: expect.stringContaining("7 crossings"),
    });
    // A torus knot's polynomial has degree (p - 1)(q - 1), and only 0 and ±1 in it.
    const { alexander } = knot_type(torusKnot(7, 11, 900), closed);
    expect(alexander).toHaveLength(61);
    expect(Math.max(...alexander.map(Math.abs))).toBe(1);
  });

  test("gives random rings a symmetric polynomial that is ±1 at 1, the same from any starting point", () => {
    const names = new Set();
    for (let seed = 0; seed < 40; seed++) {
      const random = seededRandom(seed);
      const ring = sample(24, () => [random.uniform(), random.uniform(), random.uniform()]);
      const { name, alexander } = knot_type(ring, closed);
      names.add(name);
      expect(alexander).toEqual(alexander.toReversed());
      expect(Math.abs(alexander.reduce((a, b) => a + b))).toBe(1);
      const turned = [...ring.slice(7), ...ring.slice(0, 7)].reverse().map(([x, y, z]) => [y, z, x]);
      expect(knot_type(turned, closed).alexander).toEqual(alexander);
    }
    expect(names.size).toBeGreaterThan(3);
  });

  test("joins ends that meet deep inside the curve directly", () => {
    const ring = torusKnot(2, 3);
    const innermost = 40;
    expect(knot_type([...ring.slice(innermost + 1), ...ring.slice(0, innermost)]).name).toBe("3_1");
  });

  test("refuses a curve that passes through itself", () => {
    const flattened = torusKnot(2, 3).map(([x, y]) => [x, y, 0]);
    expect(() => knot_type(flattened)).toThrow(/passes through itself/);
  });
});

describe("writhe", () => {
  test("is 0 for a flat curve", () => {
    expect(writhe(circle, closed)).toBe(0);
    expect(writhe(circle.map((point) => rotate(fromRpy([1, 2, 3]), point)))).toBeCloseTo(0, 10);
  });

  test("of a nearly flat diagram is the sum of its crossings' signs", () => {
    const squash = (points) => points.map(([x, y, z]) => [x, y, 1e-5 * z]);
    expect(writhe(squash(torusKnot(2, 3)), closed)).toBeCloseTo(3, 3);
    expect(writhe(squash(closedBraid([1, -2, 1, -2])), closed)).toBeCloseTo(0, 3);
  });

  test("of a right-handed helix grows by 1 - sin(pitch angle) a turn", () => {
    const perTurn = (writhe(coil(30, 0.5)) - writhe(coil(20, 0.5))) / 10;
    expect(perTurn).toBeCloseTo(1 - 0.5 / Math.hypot(1, 0.5), 2);
  });

  test("changes sign in a mirror, and not with direction or with points added along segments", () => {
    const knot = overhand(2, 2);
    const halved = knot.flatMap((a, i) => (i > 0 ? [a.map((x, k) => (x + knot[i - 1][k]) / 2), a, a] : [a]));
    expect(writhe(knot.map(([x, y, z]) => [x, y, -z]))).toBeCloseTo(-writhe(knot), 10);
    expect(writhe(knot.toReversed())).toBeCloseTo(writhe(knot), 10);
    expect(writhe(halved)).toBeCloseTo(writhe(knot), 10);
  });
});

describe("the other metrics", () => {
  test("length_ratio is 1 for a line and 2 / π for a half circle", () => {
    expect(length_ratio([0, 0, 0, 1, 1, 1, 3, 3, 3])).toBeCloseTo(1, 12);
    expect(length_ratio(circle.slice(0, 26))).toBeCloseTo(2 / Math.PI, 2);
  });

  test("crossings are counted face on, or along a direction, even a degenerate one", () => {
    const knot = torusKnot(2, 5);
    expect(crossings(knot.map((point) => rotate(fromRpy([1, 0.4, 2]), point)))).toBe(5);
    expect(crossings(knot, { direction: [0, 0, -3] })).toBe(5);
    expect(crossings(circle, { direction: [1, 0, 0], closed: true })).toBe(0);
    const line = sample(30, (t) => [0, 0, t]);
    expect(crossings(line, { direction: [0, 0, 1] })).toBe(0);
  });

  test("knot_position follows the knot along the rope", () => {
    for (const [before, after] of [
      [5, 60],
      [30, 30],
      [60, 5],
    ]) {
      const { length, knot_span } = analyze(overhand(before, after));
      const middle = (before + (length - before - after) / 2) / length;
      expect(Math.abs(knot_position(overhand(before, after)) - middle)).toBeLessThan(0.02);
      expect(knot_span[0] * length).toBeGreaterThan(before);
      expect(knot_span[1] * length).toBeLessThan(length - after);
    }
  });

  test("flat and nested points agree, and a repeated first point closes the curve", () => {
    const knot = torusKnot(2, 3, 60);
    expect(analyze(Float64Array.from([...knot, knot[0]].flat()))).toEqual(analyze(knot, closed));
  });

  test.each([
    [() => writhe([0, 0, 0, 1]), "points", /multiple of 3/],
    [
      () =>
        writhe([
          [0, 0, 0],
          [1, NaN, 0],
        ]),
      "points",
      /point 1 is \[1, NaN, 0\]/,
    ],
    [
      () =>
        writhe([
          [0, 0],
          [1, 1],
        ]),
      "points",
      /3 finite numbers/,
    ],
    [() => analyze([]), "points", /at least 2/],
    [() => knot_type(undefined), "points", /must be a list/],
    [() => writhe(circle, { close: true }), "close", /unknown option/],
    [() => writhe(circle, { closed: "yes" }), "closed", /true or false/],
    [() => crossings(circle, { direction: [0, 0, 0] }), "direction", /not all 0/],
  ])("bad input %# is refused by field", (call, field, message) => {
    expect(call).toThrow(
      expect.objectContaining({ name: "SceneError", field, message: expect.stringMatching(message) }),
    );
  });
});
