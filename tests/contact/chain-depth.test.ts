/** A chain stays out of what it touches at any radius and load, and says so when something gets through. */
import { describe, expect, test } from "vitest";
import { everything, openSim } from "../support/sims.ts";

const ACROSS = [Math.PI / 2, 0, 0];

async function openScene(options = {}) {
  const sim = await openSim(options);
  sim.on("health", () => {});
  return sim;
}

function addChain(sim, radius, length, z, options = {}) {
  sim.add_rod("wire", { radius, length, pos: [-length / 2, 0, z], route: "chain", ...options });
}

const flagsOf = (sim) => sim.health().worlds[0].seen_flags;
const heights = (sim) => sim.get("wire.points").map((point) => point[2]);

function dropBlock(sim, radius, mass, fall) {
  sim.add_ground();
  addChain(sim, radius, 0.15, radius);
  sim.add_box("block", { size: [0.06, 0.06, 0.02], mass, pos: [0, 0, 0.01 + 2 * radius + fall] });
}

describe("a chain's contacts stay shallow", () => {
  test.each([0.0002, 0.0008])("when a rod of radius %f m lands from 0.3 m", async (radius) => {
    const sim = await openScene();
    sim.add_ground();
    addChain(sim, radius, 0.2, 0.3, { material: "nylon_pa6" });
    await sim.run(0.4);
    expect(flagsOf(sim)).toEqual([]);
    for (const z of heights(sim)) expect(z / radius).toBeCloseTo(1, 0);
  });

  test.each([
    [0.001, 5, 0.001],
    [0.0006, 0.5, 0.1],
  ])("when a rod of radius %f m takes %f kg from %f m", async (radius, mass, fall) => {
    const sim = await openScene();
    dropBlock(sim, radius, mass, fall);
    await sim.run(0.3);
    expect(flagsOf(sim)).toEqual([]);
    const touches = (await sim.contacts()).filter(({ a, b }) => [a, b].includes("block"));
    const carried = touches.reduce((sum, { force }) => sum + Math.abs(force[2]), 0);
    expect(carried / (mass * 9.81)).toBeCloseTo(1, 1);
    expect(sim.get("block.pos")[2] - 0.01).toBeGreaterThan(radius);
  });

  test("when it wraps a thin peg at 4 m/s", async () => {
    const sim = await openScene();
    sim.add_cylinder("peg", { radius: 0.0007, height: 0.2, rpy: ACROSS, pos: [0.004, 0, 0], static: true });
    addChain(sim, 0.0015, 0.35, 0.8);
    await sim.run(0.48);
    expect(flagsOf(sim)).toEqual([]);
    expect(Math.max(...heights(sim))).toBeGreaterThan(0);
  });

  test("when a thread drapes over a block, at a short step", async () => {
    const sim = await openScene({ physics_step: 1 / 6400 });
    sim.add_ground();
    sim.add_box("block", { size: [0.04, 0.2, 0.06], pos: [0.01, 0, 0.03], static: true });
    addChain(sim, 0.0002, 0.2, 0.11, { material: "pvc_cable_jacket" });
    await sim.run(0.25);
    expect(flagsOf(sim)).toEqual([]);
  });

  test("when a limp rod lands at a slant and whips, for which steps are halved", async () => {
    const sim = await openScene();
    sim.add_ground();
    addChain(sim, 0.00045, 0.35, 0.35, { material: "pvc_cable_jacket", direction: [1, 0.1, 0.3] });
    await sim.run(0.45);
    expect(flagsOf(sim)).toEqual([]);
    const { steps, halvings } = await sim.stats();
    expect([halvings > 0, steps - halvings]).toEqual([true, 360]);
  });
});

test.each([0.1, 0.42])(
  "pads set %f radii deep slide along a thin chain with about their force at rest",
  async (depth) => {
    const radius = 0.001;
    const sim = await openScene({ gravity: [0, 0, 0] });
    addChain(sim, radius, 0.3, 0, { clamp: "start", segments: 13 });
    const sides = { left: 1, right: -1 };
    for (const [name, side] of Object.entries(sides)) {
      sim.add_box(name, { size: [0.06, 0.01, 0.02], pos: [-0.05, side * (0.005 + radius), 0], kinematic: true });
    }
    const squeezeAfter = async (along, inward) => {
      for (const [name, side] of Object.entries(sides)) sim.drive(name, { velocity: [along, -side * inward, 0] });
      await sim.run(0.1);
      const touches = (await sim.contacts()).filter(({ a, b }) => [a, b].includes("left"));
      return touches.reduce((sum, { force }) => sum + Math.abs(force[1]), 0);
    };
    await squeezeAfter(0, (depth * radius) / 0.1);
    const resting = await squeezeAfter(0, 0);
    const sliding = await squeezeAfter(0.1, 0);
    expect(flagsOf(sim)).toEqual([]);
    expect(sliding / resting).toBeGreaterThan(0.5);
    expect(sliding / resting).toBeLessThan(3);
  },
);

test("a loaded chain replays from a snapshot bit for bit, beside another world", async () => {
  const sim = await openScene({ worlds: 2 });
  dropBlock(sim, 0.001, 5, 0.001);
  await sim.run(0.03);
  const saved = await sim.snapshot();
  await sim.run(0.03);
  const first = everything(sim, 0);
  expect(everything(sim, 1)).toEqual(first);
  sim.reset();
  await sim.step();
  await sim.restore(saved);
  await sim.run(0.03);
  expect(everything(sim, 0)).toEqual(first);
});

describe("TUNNEL on a chain", () => {
  /** A bead flies at a weightless wire along y, `miss` above its axis. It arrives in the first of the period's `steps`. */
  async function shoot(speed, miss, steps = 8, flags = {}) {
    const sim = await openScene({ gravity: [0, 0, 0], dt: steps / 800, flags });
    addChain(sim, 0.001, 0.1, 0);
    sim.add_sphere("bead", { radius: 0.001, pos: [0.003, (-speed * 0.9) / 800, miss], kinematic: true });
    sim.drive("bead", { velocity: [0, speed, 0] });
    await sim.step();
    return sim;
  }

  test("is raised as soon as a bead is through, also in a period's last step", async () => {
    const flagged: boolean[] = [];
    for (const steps of [1, 2, 3, 8]) {
      const sim = await shoot(60, 0, steps, { chain_grip: false });
      const ahead = Math.max(...sim.get("wire.points").map((point) => point[1])) > sim.get("bead.pos")[1] - 0.002;
      flagged.push(flagsOf(sim).includes("TUNNEL"));
      if (!flagged.at(-1)) expect(ahead).toBe(true);
      else expect(sim.check().problems.find(({ what }) => what.startsWith("TUNNEL")).objects).toContain("bead");
    }
    expect(flagged.at(-1)).toBe(true);
  });

  test("is not raised by a near miss, or by a hit that carries the wire along", async () => {
    expect(flagsOf(await shoot(60, 0.0025, 8, { chain_grip: false }))).toEqual([]);
    const hit = await shoot(3, 0);
    expect(flagsOf(hit)).toEqual([]);
    expect(Math.max(...hit.get("wire.points").map((point) => point[1]))).toBeGreaterThan(hit.get("bead.pos")[1]);
  });

  test("is not raised by set_pose across the wire", async () => {
    const sim = await shoot(0, 0.01);
    sim.set_pose("bead", { pos: [0.003, 0, -0.01] });
    await sim.step();
    expect(flagsOf(sim)).toEqual([]);
  });
});

test("stick_anchor holds a chain on a slope, where it would creep", async () => {
  const creep = async (stick_anchor) => {
    const sim = await openScene({ gravity: [2, 0, -9.6] });
    sim.add_ground();
    addChain(sim, 0.002, 0.1, 0.002, { segments: 5, stick_anchor });
    await sim.run(0.5);
    const [[start]] = sim.get("wire.points");
    await sim.run(1);
    return Math.abs(sim.get("wire.points")[0][0] - start);
  };
  expect(await creep(false)).toBeGreaterThan(1e-6);
  expect(await creep(true)).toBeLessThan(1e-8);
});
