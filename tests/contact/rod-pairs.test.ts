import { expect, test } from "vitest";
import { seededRandom } from "../../src/math/random.ts";
import { openSim } from "../support/sims.ts";

const RADIUS = 0.004;
/** Sampling finds a distance to about this, so pairs that near to touching may count either way. */
const DOUBT = 2e-4;

/** A rod that wanders through a 6 cm cube in steps of 2 cm. */
function scribble(random, segments) {
  const points = [[0, 1, 2].map(() => 0.06 * random.uniform())];
  while (points.length <= segments) {
    const way = [0, 1, 2].map(() => random.normal());
    const next = points.at(-1).map((x, k) => x + (0.02 * way[k]) / Math.hypot(...way));
    const folds = points.length > 1 && Math.hypot(...next.map((x, k) => x - points.at(-2)[k])) < 0.025;
    if (!folds && next.every((x) => x > -0.02 && x < 0.08)) points.push(next);
  }
  return points;
}

function distanceBetween([a, b], [c, d]) {
  let least = Infinity;
  for (let s = 0; s <= 1.001; s += 0.02) {
    for (let t = 0; t <= 1.001; t += 0.02) {
      const apart = (k) => a[k] + s * (b[k] - a[k]) - c[k] - t * (d[k] - c[k]);
      least = Math.min(least, apart(0) ** 2 + apart(1) ** 2 + apart(2) ** 2);
    }
  }
  return Math.sqrt(least);
}

test.each([1, 2, 3])("the search finds the overlaps that a look at every pair finds (seed %i)", async (seed) => {
  const random = seededRandom(seed);
  const sim = await openSim();
  for (const [name, segments] of Object.entries({ a: 37, b: 3, c: 16, d: 9 })) {
    sim.add_rod(name, { points: scribble(random, segments), segments, radius: RADIUS, route: "rod_vbd" });
  }
  await sim.ready();
  const found = new Set((await sim.contacts()).map(({ a, b }) => [a, b].sort().join()));
  const capsules = sim.names().rods.flatMap((rod) => {
    const points = sim.get(`${rod}.points`);
    return points.slice(1).map((end, i) => ({ name: `${rod}/${i}`, rod, i, ends: [points[i], end] }));
  });
  let overlaps = 0;
  for (const [index, one] of capsules.entries()) {
    for (const other of capsules.slice(0, index)) {
      const gap = distanceBetween(one.ends, other.ends) - 2 * RADIUS;
      if (Math.abs(gap) < DOUBT) continue;
      const overlap = gap < 0 && !(one.rod === other.rod && one.i - other.i < 2);
      expect(found.has([one.name, other.name].sort().join()), `${one.name} and ${other.name}`).toBe(overlap);
      overlaps += Number(overlap);
    }
  }
  expect(overlaps).toBeGreaterThan(10);
});
