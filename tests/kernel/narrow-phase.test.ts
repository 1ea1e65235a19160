/** Distances and manifolds against brute force: the least distance over points sampled on a surface, or along an axis. */
import { expect, test } from "vitest";
import { Manifold, Pair, SurfacePoint } from "../../src/generated/structs.ts";
import { FLAT_SLOPE } from "../../src/solvers/rod/settings.ts";
import { add, distance, dot, scale, subtract } from "../support/index.ts";
import { kernelOf, noise } from "./support.ts";

const grid = (count, place) =>
  Array.from({ length: (count + 1) ** 2 }, (_, i) =>
    place((i % (count + 1)) / count, Math.floor(i / (count + 1)) / count),
  );
const around = (radius, turn, z) => [radius * Math.cos(2 * Math.PI * turn), radius * Math.sin(2 * Math.PI * turn), z];
const ball = (radius, lift) =>
  grid(150, (u, v) =>
    around(radius * Math.sin(Math.PI * v), u, radius * Math.cos(Math.PI * v) + (v < 0.5 ? lift : -lift)),
  );
const tube = (radius, height) => grid(150, (u, v) => around(radius, u, height * (v - 0.5)));
const triangle = (a, b, c) =>
  grid(90, (u, v) => add(a, scale(add(scale(subtract(b, a), 1 - v), scale(subtract(c, a), v)), u)));
const CORNERS = [
  [-0.5, -0.4, -0.3],
  [0.6, -0.3, -0.2],
  [0, 0.7, -0.3],
  [0.1, 0, 0.6],
];

/** Each shape's options, and points all over its surface. */
const SHAPES = {
  sphere: [{ radius: 0.5 }, ball(0.5, 0)],
  cylinder: [
    { radius: 0.4, height: 0.8 },
    [...tube(0.4, 0.8), ...[-0.4, 0.4].flatMap((z) => grid(150, (u, v) => around(0.4 * v, u, z)))],
  ],
  box: [
    { size: [1, 1, 1] },
    [0, 1, 2].flatMap((k) =>
      [-0.5, 0.5].flatMap((side) => grid(60, (u, v) => [u - 0.5, v - 0.5].toSpliced(k, 0, side))),
    ),
  ],
  mesh: [{ vertices: CORNERS }, CORNERS.flatMap((_, k) => triangle(...CORNERS.toSpliced(k, 1)))],
};

/** The kernel's view of one shape. Its questions and answers borrow the memory of the contact list. */
async function probeOf(kind) {
  const { kernel, world } = await kernelOf((scene) => {
    scene[`add_${kind}`]("shape", { ...SHAPES[kind][0], static: true });
    scene.add_rod("rod", { length: 0.1, radius: 0.003, pos: [5, 0, 0], route: "rod_vbd" });
  });
  const [shape, spare] = [world.shapes.at(0), world.contacts.list.address];
  const pair = new Pair(world.heap, spare);
  const manifold = new Manifold(world.heap, spare + Pair.SIZE);
  const nearest = new SurfacePoint(world.heap, manifold.address + Manifold.SIZE);
  return {
    measure(point) {
      pair.a.head.doubles(3).set(point);
      kernel.distanceToShape(shape.address, pair.a.head.address, nearest.address);
      return { distance: nearest.distance, normal: [...nearest.normal.doubles(3)] };
    },
    collide(head, tail) {
      Object.assign(pair, { shape: shape.address, radiusSum: 0.01, minRadius: 0.01, range: Infinity });
      pair.a.startHead.doubles(3).set(head);
      pair.a.startTail.doubles(3).set(tail);
      kernel.collide(pair.address, 0, manifold.address);
      return [manifold.first, manifold.second].slice(0, manifold.count);
    },
  };
}

test.each(Object.keys(SHAPES))("a %s: a point's distance and normal lead to the nearest sample", async (kind) => {
  const [{ measure }, random] = [await probeOf(kind), noise(3)];
  const nearestSample = (point) =>
    SHAPES[kind][1].reduce((least, on) => Math.min(least, distance(on, point)), Infinity);
  const signs = new Set();
  for (let i = 0; i < 60; i++) {
    const point = scale([random(), random(), random()], i % 3 ? 1.2 : 0.2);
    const found = measure(point);
    signs.add(Math.sign(found.distance));
    expect(nearestSample(point) - Math.abs(found.distance)).toBeGreaterThan(-1e-7);
    expect(nearestSample(point) - Math.abs(found.distance)).toBeLessThan(0.012);
    expect(nearestSample(add(point, scale(found.normal, -found.distance)))).toBeLessThan(0.013);
  }
  expect(signs.size).toBe(2);
});

test.each(Object.keys(SHAPES))("a %s: a capsule's manifold holds the lowest point along its axis", async (kind) => {
  const [{ measure, collide }, random] = [await probeOf(kind), noise(4)];
  let between = 0;
  for (let i = 0; i < 300; i++) {
    const [head, tail] = [0, 1].map(() => scale([random(), random(), random()], 1.2));
    const at = (along) => measure(add(head, scale(subtract(tail, head), along)));
    const lowest = Math.min(...Array.from({ length: 401 }, (_, k) => at(k / 400).distance));
    if (lowest < 0.01) continue;
    const [best] = collide(head, tail).sort((a, b) => at(a.along).distance - at(b.along).distance);
    // Its points lie where the slope is ε, so over the axis's length they can be that much too high.
    expect(Math.abs(best.distance - lowest)).toBeLessThan(FLAT_SLOPE * distance(head, tail));
    expect(dot([...best.normal.doubles(3)], at(best.along).normal)).toBeGreaterThan(0.99);
    if (best.along > 0 && best.along < 1) between++;
  }
  expect(between).toBeGreaterThan(50);
});

test("a capsule that lies on a face is held at both of the face's edges", async () => {
  const { collide } = await probeOf("box");
  const points = collide([-1, 0.1, 0.51], [1, 0.1, 0.51]);
  expect(points.map(({ along }) => along)).toEqual([expect.closeTo(0.25, 3), expect.closeTo(0.75, 3)]);
});
