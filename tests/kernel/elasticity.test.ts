/** The elastic forces are minus the gradient of the elastic energy, which is found here by central differences. */
import { expect, test } from "vitest";
import { sample } from "../support/index.ts";
import { kernelOf, noise } from "./support.ts";

const UNDAMPED = { radius: 0.002, EA: 5, EI: 1e-3, GJ: 7e-4, damping_ratio: 0, route: "rod_vbd" };
const helix = sample(60, (s) => [0.03 * Math.cos(5 * s), 0.03 * Math.sin(5 * s), 0.05 * s]);
const circle = sample(90, (s) => [0.05 * Math.cos(2 * Math.PI * s), 0.05 * Math.sin(2 * Math.PI * s), 0]);
const RODS = {
  "a straight rod": { length: 0.2, segments: 9 },
  "a twisted rod of unequal segments": { length: 0.2, segments: [1, 2, 1, 3, 1, 1], twist: 4 },
  "a rod that is curved at rest": { points: helix, segments: 10, rest: "built" },
  "a flat rod": { length: 0.2, segments: 8, flat: { ratio: 6 } },
  "a ring": { points: circle, segments: 12, closed: true, twist: 3 },
  "a rod past its bend limit": { length: 0.012, segments: 12, radius: 0.003 },
};

test.each(Object.keys(RODS))("%s: each force is minus the energy's gradient", async (name) => {
  const { kernel, world } = await kernelOf((scene) => scene.add_rod("rod", { ...UNDAMPED, ...RODS[name] }), {
    gravity: [0, 0, 0],
  });
  const count = 4 * world.nodeCount;
  const [displacement, random] = [world.context.displacement.doubles(count), noise(1)];
  const segment = world.nodes.at(0).restLength;
  const sizeOf = (i) => (i % 4 === 3 ? 1 : segment);
  const moveBy = (change) => {
    kernel.evaluateAtRest(world.address);
    change(displacement);
    kernel.placeSegments(world.address);
  };
  // Bend, twist and stretch the rod at random, and make that its state.
  moveBy((dx) => dx.forEach((_, i) => (dx[i] = 0.25 * sizeOf(i) * random())));
  const [position, frames] = ["position", "frames"].map((list) => world.state[list].doubles(count));
  const adopt = () => {
    position.set(world.context.position.doubles(count));
    frames.set(world.context.frames.doubles(count));
  };
  adopt();
  const kept = [position.slice(), frames.slice()];
  const energyAfter = (i, change) => {
    moveBy((dx) => (dx[i] = change));
    adopt();
    kernel.diagnose(world.address);
    position.set(kept[0]);
    frames.set(kept[1]);
    return world.diagnostics.elasticEnergy;
  };
  // The last node has no spin.
  const slopes = Array.from({ length: count - 1 }, (_, i) => {
    const change = 1e-6 * sizeOf(i);
    return (energyAfter(i, change) - energyAfter(i, -change)) / (2 * change);
  });

  kernel.evaluateAtRest(world.address);
  world.context.inertialDisplacement.clear(world.nodeCount);
  kernel.assemble(world.address);
  const forces = world.system.rhs.doubles(count);
  const works = slopes.map((slope, i) => Math.abs(slope) * sizeOf(i));
  const errors = slopes.map((slope, i) => Math.abs(forces[i] + slope) * sizeOf(i));
  expect(Math.max(...works)).toBeGreaterThan(1e-3);
  expect(Math.max(...errors) / Math.max(...works)).toBeLessThan(1e-7);
});
