/** The skyline and conjugate gradients, against the same system written out densely from its definition. */
import { expect, test } from "vitest";
import { cross, dot } from "../support/index.ts";
import { kernelOf, noise } from "./support.ts";

const CABLE = { radius: 0.003, route: "rod_vbd" };
const AXES = [0, 1, 2].map((k) => [0, 1, 2].map((i) => Number(i === k)));
const full = ({ xx, yx, yy, zx, zy, zz }) => [
  [xx, yx, zx],
  [yx, yy, zy],
  [zx, zy, zz],
];

/** H and the right side. Every spring is J' K J, where each of J's three rows is a list of [unknown, weight]. */
function denseSystem({ system, context, rods, rodCount, nodeCount }) {
  const size = 4 * nodeCount;
  const H = Array.from(system.diagonal.doubles(size), (value, i) => new Float64Array(size).fill(value, i, i + 1));
  const rhs = system.rhs.doubles(size).slice();
  const addSpring = (J, K) => {
    for (const [a, rowA] of J.entries())
      for (const [b, rowB] of J.entries())
        for (const [i, u] of rowA) for (const [j, v] of rowB) H[i][j] += u * K[a][b] * v;
  };
  const onEdge = (node, weights) =>
    weights.flatMap((weight, k) => [
      [4 * node + 4 + k, weight],
      [4 * node + k, -weight],
    ]);
  // A segment turns by t x de / L + t dθ.
  const turnOf = (node, axis, sign) => {
    const { tangent, inverseLength } = context.segments.at(node);
    const t = [...tangent.doubles(3)];
    const tilt = cross(axis, t).map((value) => sign * value * inverseLength);
    return [...onEdge(node, tilt), [4 * node + 3, sign * dot(axis, t)]];
  };
  for (const { first, last } of rods.first(rodCount)) {
    for (let node = first; node < last; node++) {
      const { tangent, axial, lateral } = context.segments.at(node);
      const t = tangent.doubles(3);
      const stretch = AXES.map((axis, a) => axis.map((unit, b) => lateral * unit + (axial - lateral) * t[a] * t[b]));
      addSpring(
        AXES.map((axis) => onEdge(node, axis)),
        stretch,
      );
      if (node === first) continue;
      const relativeTurn = AXES.map((axis) => [...turnOf(node, axis, 1), ...turnOf(node - 1, axis, -1)]);
      addSpring(relativeTurn, full(context.joints.at(node).stiffness));
    }
  }
  const blockRows = system.blockRows.ints(system.blockCount);
  for (const { active, firstBlock, endBlock, stiffness, force } of system.constraints.first(system.constraintCount)) {
    if (!active) continue;
    const J = [[], [], []];
    for (let block = firstBlock; block < endBlock; block++)
      system.blocks
        .at(block)
        .doubles(12)
        .forEach((weight, k) => J[k >> 2].push([4 * blockRows[block] + (k & 3), weight]));
    addSpring(J, full(stiffness));
    J.forEach((row, a) => row.forEach(([i, weight]) => (rhs[i] += weight * force.doubles(3)[a])));
  }
  return { H, rhs };
}

/** Gaussian elimination, in place. */
function eliminate(H, x) {
  for (let i = 0; i < x.length; i++) {
    for (let row = i + 1; row < x.length; row++) {
      const factor = H[row][i] / H[i][i];
      if (factor === 0) continue;
      for (let j = i; j < x.length; j++) H[row][j] -= factor * H[i][j];
      x[row] -= factor * x[i];
    }
  }
  for (let i = x.length - 1; i >= 0; i--) {
    for (let j = i + 1; j < x.length; j++) x[i] -= H[i][j] * x[j];
    x[i] /= H[i][i];
  }
  return x;
}

/** Lets `count` cables fall on each other, and solves for random loads. Gives the error's energy over the solution's. */
async function errorInPile(count) {
  const { engine, kernel, world } = await kernelOf(
    (scene) => {
      scene.add_ground();
      for (let i = 0; i < count; i++) {
        const [across, along] = [0.012 * ((i >> 1) - count / 4), -0.06];
        const place = i % 2 ? { pos: [across, along, 0.01], direction: [0, 1, 0] } : { pos: [along, across, 0.003] };
        scene.add_rod(`cable${i}`, { ...CABLE, length: 0.12, segments: 9, ...place, clamp: i ? undefined : "start" });
      }
    },
    { physics_step: 1 / 800 },
  );
  for (let step = 0; step < 5; step++) engine.step();
  kernel.assemble(world.address);
  const [delta, random] = [world.system.rhs.doubles(4 * world.nodeCount), noise(2)];
  delta.forEach((_, i) => (delta[i] += (i % 4 === 3 ? 0.003 : 1) * random()));
  const { H, rhs } = denseSystem(world);
  const energyOf = (x) => H.reduce((sum, row, i) => sum + x[i] * row.reduce((s, h, j) => s + h * x[j], 0), 0);
  const exact = eliminate(structuredClone(H), rhs);
  world.system.pcg.residual.clear(world.nodeCount);
  expect(kernel.solve(world.address, 0)).toBe(0);
  expect(engine.contacts().filter(({ a }) => a.startsWith("cable")).length).toBeGreaterThan(1);
  const iterated = world.system.pcg.residual.doubles(delta.length).some((value) => value !== 0);
  return { iterated, error: energyOf(exact.map((value, i) => value - delta[i])) / energyOf(exact) };
}

test("the skyline solves a few cables in contact as a dense elimination does", async () => {
  const { iterated, error } = await errorInPile(4);
  expect(iterated).toBe(false);
  expect(Math.abs(error)).toBeLessThan(1e-14);
});

test("conjugate gradients solve a mat of cables to within a hundredth of the solution's energy", async () => {
  const { iterated, error } = await errorInPile(16);
  expect(iterated).toBe(true);
  expect(error).toBeLessThan(0.01);
});
