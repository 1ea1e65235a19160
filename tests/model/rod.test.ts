import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { conjugate, fromRotationVector, multiply, quatAt, rotate } from "../../src/math/quat.ts";
import { distance, normalize, subtract } from "../../src/math/vec3.ts";
import { cantileverTip } from "./elastica.ts";
import { expectClose, helix, inThrees, rodModel } from "./scenes.ts";

const bendAngles = ({ restBend }) =>
  Array.from({ length: restBend.length / 2 }, (_, j) => Math.hypot(restBend[2 * j], restBend[2 * j + 1]));

describe("nodes", () => {
  test("a count puts joints L/(N-1) apart, with end segments half as long", () => {
    const rod = rodModel({ length: 0.4, segments: 5, pos: [1, 2, 3], direction: [0, 0, -7] });
    expectClose(rod.restLength, [0.05, 0.1, 0.1, 0.1, 0.05]);
    expectClose(
      rod.nodes,
      [3, 2.95, 2.85, 2.75, 2.65, 2.6].flatMap((z) => [1, 2, z]),
    );
    expect([...rod.restBend]).toEqual(Array(8).fill(0));
  });

  test("a list gives relative lengths", () => {
    expectClose(rodModel({ length: 2, segments: [1, 3, 4, 2] }).restLength, [0.2, 0.6, 0.8, 0.4]);
  });

  test("a polyline is cut by arc length, and the rest lengths are the chords", () => {
    const rod = rodModel({
      points: [
        [0, 0, 0],
        [0.1, 0, 0],
        [1, 0, 0],
        [1, 1, 0],
      ],
      pos: [0, 0, 1],
      segments: 3,
      mass: 2,
    });
    expectClose(rod.nodes, [0, 0, 1, 0.5, 0, 1, 1, 0.5, 1, 1, 1, 1]);
    expectClose(rod.restLength, [0.5, Math.SQRT1_2, 0.5]);
    expect(rod.length).toBeCloseTo(1 + Math.SQRT1_2, 12);
    expect(rod.massPerLength[0] * rod.length).toBeCloseTo(2, 12);
  });

  test("a ring has equal segments, ends where it starts, and may repeat its first point", () => {
    const ring = rodModel({ length: 1.2, closed: true, segments: 12 });
    expectClose(ring.restLength, Array(12).fill(0.1));
    expect(ring.nodes.slice(-3)).toEqual(ring.nodes.slice(0, 3));
    expectClose(bendAngles(ring), Array(12).fill(Math.PI / 6));
    const square = [
      [0, 0, 0],
      [1, 0, 0],
      [1, 1, 0],
      [0, 1, 0],
    ];
    expect(rodModel({ points: [...square, [0, 1e-16, 0]], closed: true })).toEqual(
      rodModel({ points: square, closed: true }),
    );
  });
});

describe("the default segment count", () => {
  const fine = rodModel({ length: 1, segments: 3000 }).restLength;

  test("the reference cantilever matches the tabulated elastica", () => {
    for (const [gamma, ratio] of [
      [1, 0.12456],
      [10, 1.0668],
    ]) {
      const { drop, reach } = cantileverTip([...fine], gamma);
      expect(drop / reach).toBeCloseTo(ratio, 4);
    }
  });

  test("keeps self-weight sag within 1 %, from stiff to limp", () => {
    for (let gamma = 0.01; gamma < 1e9; gamma *= 2.5) {
      const { restLength } = rodModel({ length: 1, mass: 1, EI: 9.81 / gamma });
      const share = cantileverTip([...restLength], gamma).drop / cantileverTip([...fine], gamma).drop;
      expect(Math.abs(share - 1), `Γ ${gamma}`).toBeLessThan(0.01);
    }
  });

  test("is 12 for a stiff rod, and bounded for a limp one", () => {
    expect(rodModel({ length: 0.1, material: "steel_carbon" }).segments).toBe(12);
    expect(rodModel({ length: 100, EI: 1e-12 }).segments).toBe(256);
    expect(rodModel({ length: 100, EI: 1e-12, route: "chain" }).segments).toBe(128);
  });

  test("follows a stiff coil closely enough to keep its length", () => {
    const rod = rodModel({ points: helix(0.02, 0.002, 6 * Math.PI), material: "nylon_pa6" });
    expect(rod.length / (6 * Math.PI * Math.hypot(0.02, 0.002))).toBeGreaterThan(0.995);
  });
});

describe("frames and the rest shape", () => {
  test("frames lie along their segments without twist, and the rest bends lead from each to the next", () => {
    const shapes = fc.record({
      radius: fc.double({ min: 0.05, max: 1, noNaN: true }),
      pitch: fc.double({ min: -0.3, max: 0.3, noNaN: true }),
      segments: fc.integer({ min: 8, max: 40 }),
    });
    const holds = ({ radius, pitch, segments }) => {
      const rod = rodModel({ points: helix(radius, pitch, 9, 200), segments });
      const nodes = inThrees(rod.nodes);
      for (let i = 0; i < segments; i++) {
        const frame = quatAt(rod.frames, 4 * i);
        expectClose(rotate(frame, [0, 0, 1]), normalize(subtract(nodes[i + 1], nodes[i])), 10);
        if (i === segments - 1) continue;
        const bend = fromRotationVector([rod.restBend[2 * i], rod.restBend[2 * i + 1], 0]);
        expectClose(multiply(conjugate(frame), quatAt(rod.frames, 4 * i + 4)), bend, 9);
      }
    };
    fc.assert(fc.property(shapes, holds), { seed: 1, numRuns: 15 });
  });

  test("a helix's joints bend by its curvature times their spacing", () => {
    const rod = rodModel({ points: helix(0.3, 0.1, 6), segments: 101 });
    const expected = (0.3 / (0.3 ** 2 + 0.1 ** 2)) * rod.restLength[50];
    expectClose(bendAngles(rod).slice(1, -1), Array(98).fill(expected), 4);
  });

  test('"straight" has no bends, whatever was built', () => {
    expect([...rodModel({ points: helix(0.3, 0.1, 6), segments: 9, rest: "straight" }).restBend]).toEqual(
      Array(16).fill(0),
    );
  });

  test("rest points equal to the built ones are the built shape", () => {
    const points = helix(0.3, 0.1, 6);
    expectClose(rodModel({ points, rest: points }).restBend, rodModel({ points }).restBend);
  });

  test("a straight rod bent by its rest bends takes the rest shape, at its own length", () => {
    const arc = helix(1, 0, Math.PI / 2).map(([x, y]) => [y, 0, 1 - x]);
    const rod = rodModel({ length: Math.PI / 4, segments: 201, rest: arc });
    let [frame, tip] = [quatAt(rod.frames), [0, 0, 0]];
    rod.restLength.forEach((length, i) => {
      tip = subtract(tip, rotate(frame, [0, 0, -length]));
      if (i < 200) frame = multiply(frame, fromRotationVector([rod.restBend[2 * i], rod.restBend[2 * i + 1], 0]));
    });
    expect(distance(tip, [0.5, 0, 0.5])).toBeLessThan(0.002);
  });
});

describe("section and damping", () => {
  test("the USB cable has the published stiffnesses", () => {
    const rod = rodModel({ length: 0.4 });
    expect(rod.EIx[0]).toBeCloseTo(4.9e-4, 6);
    expect(rod.GJ[0]).toBeCloseTo(3.77e-4, 6);
    expect(rod.EA[0]).toBeCloseTo(217.7, 1);
    expect(rod.massPerLength[0]).toBeCloseTo(0.03302, 5);
  });

  test("cotton_cord at r 5 mm is the flying knot's rope", () => {
    const rod = rodModel({ length: 1.1, radius: 0.005, material: "cotton_cord" });
    expectClose(
      [rod.massPerLength[0] / 0.05, rod.EA[0] / 6111, rod.EIy[0] / 6.11e-5, rod.GJ[0] / 6.11e-5],
      [1, 1, 1, 1],
    );
  });

  test("the ratio is that of the first cantilever and axial modes", () => {
    const rod = rodModel({ length: 2, mass: 8, EI: 16, GJ: 4, EA: 400, damping_ratio: 0.1 });
    const [bending, axial] = [3.51602 * Math.sqrt(16 / (4 * 2 ** 4)), (Math.PI / 4) * Math.sqrt(400 / 4)];
    const ratios = [
      (rod.bendDamping[0] / 16) * bending,
      (rod.twistDamping[0] / 4) * bending,
      (rod.stretchDamping[0] / 400) * axial,
    ];
    expectClose(ratios, [0.2, 0.2, 0.2], 5);
  });

  test("given dampings stand, 0 included, and the segment count changes nothing", () => {
    for (const segments of [5, 50]) {
      const rod = rodModel({ length: 1, segments, EI: 2, bend_damping: 3e-6, stretch_damping: 0 });
      expect([rod.EIx[1], rod.bendDamping[1], rod.twistDamping[1], rod.stretchDamping[1]]).toEqual([2, 3e-6, 3e-6, 0]);
    }
  });
});
