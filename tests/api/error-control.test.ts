/** Under `physics_step: "auto"` steps grow where motion is smooth. Each scene is judged against theory or a fixed step. */
import { expect, test } from "vitest";
import { flying_knot } from "../../src/scenes/index.ts";
import { addHandle, distance, G, largest, NO_GRAVITY, sample, usb } from "../support/index.ts";
import { everything, expectClose, openSim } from "../support/sims.ts";
import { lever } from "./robots.ts";

const NOMINAL = 1 / 800;
const CABLE = { ...usb().options, route: "rod_vbd" };
const gap = (a, b) => largest(a.map((point, i) => distance(point, b[i])));

/** Runs a scene under error control and at the nominal step. Gives the share of the steps that the first took, and both sims. */
async function both(run, options = {}) {
  const sims = [await openSim(options), await openSim({ ...options, physics_step: NOMINAL })];
  for (const sim of sims) await run(sim);
  expect(sims.map((sim) => sim.check().ok)).toEqual([true, true]);
  const [auto, fixed] = sims;
  const share = (await auto.stats()).steps / auto.physics_steps;
  return { auto, fixed, share, apart: gap(auto.get("rod.points"), fixed.get("rod.points")) };
}

async function dragRoundPeg(sim, cuts = 1) {
  sim.add_ground();
  sim.add_cylinder("peg", { radius: 0.015, height: 0.05, pos: [0, 0.03, 0.025], static: true });
  sim.add_rod("rod", { ...CABLE, length: 0.5, pos: [0.1, 0, 0.003], direction: [-1, 0, 0] });
  addHandle(sim, "hand", [0.1, 0, 0.003]);
  sim.attach("grip", { rod: "rod", at: "start", to: "hand" });
  sim.follow("hand", {
    times: [0, 1, 2],
    pos: [
      [0.1, 0, 0.003],
      [0.1, 0.1, 0.003],
      [0.02, 0.2, 0.003],
    ],
  });
  for (let cut = 0; cut < cuts; cut++) await sim.run(2 / cuts);
}

test("a cable dragged round a peg ends within a millimetre, in a quarter of the steps; a number fixes the step", async () => {
  const { fixed, share, apart } = await both(dragRoundPeg);
  expect(apart).toBeLessThan(1e-3);
  expect(share).toBeLessThan(0.25);
  expect((await fixed.stats()).steps).toBeGreaterThanOrEqual(fixed.physics_steps);
});

test("the bits depend neither on the cut into calls, nor on threads and other worlds", async () => {
  const [whole, cut] = [await openSim(), await openSim({ worlds: 3, threads: 2 })];
  await dragRoundPeg(whole);
  await dragRoundPeg(cut, 25);
  expect(everything(cut, 2)).toEqual(everything(whole, 0));
});

test("a hanging rope's quiver along its length does not keep its steps short", async () => {
  const { share, apart } = await both(async (sim) => {
    sim.add_rod("rod", {
      material: "cotton_cord",
      length: 1,
      radius: 0.005,
      EA: 6000,
      stretch_damping: 0,
      direction: [0, 0, -1],
      clamp: "start",
    });
    await sim.run(1);
  });
  expect(share).toBeLessThan(0.2);
  expect(apart).toBeLessThan(1e-4);
});

test.each([0, 0.005])("a vibration of 20 µm keeps ringing in a rod that is carried at %f m/s", async (speed) => {
  const swings = [];
  await both(async (sim) => {
    addHandle(sim, "hand", [0, 0, 0]);
    sim.add_rod("rod", { ...CABLE, length: 0.08, segments: 8, damping_ratio: 0, air_drag: 0 });
    sim.attach("grip", { rod: "rod", at: "start", to: "hand", joint: "weld" });
    sim.drive("hand", { velocity: [speed, 0, 0] });
    sim.apply_wrench("rod", { force: [0, 0, 5e-5] });
    await sim.run(1);
    const heights = (await sim.run(0.5, { record: ["rod/7.pos"] }))
      .array("rod/7.pos")
      .data.filter((_, i) => i % 3 === 2);
    const mean = heights.reduce((sum, z) => sum + z) / heights.length;
    swings.push(Math.hypot(...heights.map((z) => z - mean)) / Math.sqrt(heights.length / 2));
  }, NO_GRAVITY);
  expect(swings[1]).toBeGreaterThan(5e-6);
  expectClose(swings[0] / swings[1], 1, 0.03);
});

test("a shake at the control frequency, which every period's end would miss, still reaches the rod", async () => {
  const { auto, fixed } = await both(async (sim) => {
    addHandle(sim, "hand", [0, 0, 0]);
    sim.add_rod("rod", { ...CABLE, length: 0.1, segments: 10 });
    sim.attach("grip", { rod: "rod", at: "start", to: "hand" });
    await sim.run(0.2);
    const times = sample(400, (s) => 0.2 * s);
    sim.follow("hand", { times, pos: times.map((t) => [0, 0, 1e-4 * Math.sin(100 * Math.PI * t) ** 2]) });
    await sim.run(0.2);
  }, NO_GRAVITY);
  expect(fixed.get("energy")).toBeGreaterThan(1e-8);
  expectClose(auto.get("energy") / fixed.get("energy"), 1, 0.05);
});

test("a fall takes long steps, and its landing short ones", async () => {
  const { auto, fixed, share, apart } = await both(async (sim) => {
    sim.add_ground();
    sim.add_rod("rod", { ...CABLE, length: 0.1, segments: 8, pos: [0, 0, 1.2], direction: [1, 0, 0.5], air_drag: 0 });
    await sim.run(0.4);
    expectClose(sim.get("rod.points")[0][2], 1.2 - (G * 0.4 ** 2) / 2, 4e-3);
    await sim.run(0.11);
  });
  expect(share).toBeLessThan(0.3);
  expect(apart).toBeLessThan(1e-3);
  const depth = (sim) => sim.health().worlds[0].peak_penetration_m;
  expect(depth(auto)).toBeLessThan(2 * depth(fixed));
});

async function swingLever(sim) {
  sim.add_robot("arm", { mjcf: lever(), servos: { pivot: { max_effort: 15 } }, gravity_compensation: true });
  sim.add_rod("rod", { ...CABLE, length: 0.05, segments: 4, pos: [0.6, 0, 0], damping_ratio: 1 });
  sim.attach("grip", { rod: "rod", at: "start", to: "arm/lever", joint: "weld" });
  await sim.ready();
  sim.set_targets({ pivot: 1 }, { kind: "velocity" });
  await sim.run(1);
}

test("a robot that carries a cable takes long steps too", async () => {
  const { share, apart } = await both(swingLever);
  expect(share).toBeLessThan(0.5);
  expect(apart).toBeLessThan(1e-3);
});

test("but not into a table", async () => {
  const { auto, fixed } = await both(async (sim) => {
    sim.add_box("table", { size: [0.1, 0.2, 0.1], pos: [0.35, 0, -0.45], static: true });
    await swingLever(sim);
  });
  const depth = (sim) => sim.health().worlds[0].peak_penetration_m;
  expect(depth(fixed)).toBeGreaterThan(0);
  expect(depth(auto)).toBeLessThan(depth(fixed) + 2e-3);
});

test("a preset has error control, and a stored command keeps its fixed step", async () => {
  const shareOf = async (command) => {
    const { sim } = await flying_knot({ command, threads: 1, device: "cpu" });
    await sim.run(0.5);
    const { steps } = await sim.stats();
    sim.close();
    return steps / (0.5 * 960);
  };
  const { default: stored } = await import("../scenes/command-1.json");
  expect(await shareOf("tuned")).toBeLessThan(0.2);
  expect(await shareOf(stored)).toBe(1);
});
