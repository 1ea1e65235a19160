/** The default segments of a rod that is built along a curve. */
import { expect, test } from "vitest";
import { helix } from "../model/scenes.ts";
import { openSim } from "../support/sims.ts";

const countOf = (sim, name = "rope"): number => sim.get(`${name}.tension`).length;
const reasonOf = (sim, name = "rope") =>
  sim.routes()[name].reasons.find((reason) => reason.includes("along its curve"));

/** A long rope that goes half way round the z axis, one radius clear of anything 3 cm from it. */
const BIGHT = { radius: 0.004, points: [[0.034, -0.5, 0], ...helix(0.034, 0, Math.PI, 61), [-0.034, -0.5, 0]] };
const POST = { radius: 0.03, static: true };

test.each([
  ["a cylinder", (sim) => sim.add_cylinder("post", { ...POST, height: 0.1 })],
  ["a capsule", (sim) => sim.add_capsule("post", { ...POST, height: 0.1 })],
  ["a sphere", (sim) => sim.add_sphere("post", POST)],
  ["a box", (sim) => sim.add_box("post", { size: [0.0424, 0.0424, 0.1], static: true })],
  [
    "a rod",
    (sim) => sim.add_rod("post", { radius: 0.03, length: 1, pos: [0, 0, -0.5], direction: [0, 0, 1], clamp: "both" }),
  ],
])("a rope laid round %s that is added after it does not cut into it", async (_, addPost) => {
  const sim = await openSim({ gravity: [0, 0, 0] });
  sim.add_rod("rope", { ...BIGHT, rest: "straight" });
  addPost(sim);
  await sim.ready();
  expect(sim.check().problems).toEqual([]);
  expect(reasonOf(sim)).toMatch(/mm into post/);
});

test("a curve that touches nothing, and is stiff enough, keeps its count", async () => {
  const sim = await openSim();
  sim.add_ground("ground", { z: -0.004 });
  sim.add_cylinder("ghost", { ...POST, height: 0.1, collide: false });
  const gentle = { radius: 0.004, points: helix(0.3, 0, 1, 61), rest: "straight" };
  sim.add_rod("rope", gentle);
  sim.add_rod("straight", { radius: 0.004, length: 0.3 });
  expect([countOf(sim), reasonOf(sim)]).toEqual([countOf(sim, "straight"), undefined]);
});

test("a spiral does not cut into its own inner turn", async () => {
  const sim = await openSim({ gravity: [0, 0, 0] });
  const points = Array.from({ length: 601 }, (_, i) => {
    const [angle, reach] = [i / 50, 0.1 + (0.00201 * i) / (100 * Math.PI)];
    return [reach * Math.cos(angle), reach * Math.sin(angle), 0];
  });
  sim.add_rod("rope", { points, radius: 0.001, material: "nylon_pa6", route: "rod_vbd" });
  await sim.ready();
  expect(sim.check().problems).toEqual([]);
});

/** How far the point `at` of a nylon rod gives way to a small force, along that force. */
async function give(rod, force: number[], at = 1) {
  const sim = await openSim({ gravity: [0, 0, 0], dt: 0.05, physics_step: 0.025 });
  sim.add_rod("rope", { material: "nylon_pa6", radius: 0.001, EI: 2e-3, GJ: 1.5e-3, EA: 1e6, ...rod });
  if (rod.closed) sim.attach("pin", { rod: "rope", at: "start" });
  sim.apply_wrench("rope", { force, at });
  await sim.run(3);
  return { sim, travel: (2 * sim.get("energy")) / Math.hypot(...force) };
}

test("a coil spring has the rate of the theory within 1 %, and more segments than a chain can", async () => {
  const [radius, turns, force] = [0.01, 6, 0.002];
  const points = [[0, 0, 0], ...helix(radius, 0.0005, 2 * Math.PI * turns, 1201), [0, 0, 0.001 * Math.PI * turns]];
  const { sim, travel } = await give({ points, clamp: "start" }, [0, 0, force]);
  const [wire, slope] = [2 * Math.PI * turns * Math.hypot(radius, 0.0005), Math.atan(0.05)];
  const coil = wire * radius ** 2 * (Math.cos(slope) ** 2 / 1.5e-3 + Math.sin(slope) ** 2 / 2e-3);
  expect(Math.abs(travel / (force * (coil + (2 * radius ** 3) / 3 / 2e-3)) - 1)).toBeLessThan(0.01);
  expect(reasonOf(sim)).toMatch(/stiffness/);

  const free = await openSim();
  free.add_rod("rope", { points, radius: 0.001, material: "nylon_pa6" });
  expect(free.routes().rope.route).toBe("rod_vbd");
});

test("a ring that is pulled across gives as Timoshenko's does, within 1 %", async () => {
  const [radius, force] = [0.05, 0.01];
  const { travel } = await give({ length: 2 * Math.PI * radius, closed: true }, [0, force, 0], 0.5);
  expect(Math.abs(travel / (((Math.PI / 4 - 2 / Math.PI) * force * radius ** 3) / 2e-3) - 1)).toBeLessThan(0.01);
});

test("a chain that cannot have enough segments says what is left", async () => {
  const sim = await openSim();
  sim.add_rod("rope", { points: helix(0.01, 0.001, 20 * Math.PI), radius: 0.001, route: "chain" });
  expect([countOf(sim), reasonOf(sim)]).toEqual([128, expect.stringMatching(/the most by default.*% off/)]);
});
