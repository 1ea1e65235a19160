/** Rods that cannot meet are stepped apart, and each does just what it would do alone. */
import { expect, test } from "vitest";
import { addHandle, G, NO_GRAVITY, usb } from "../support/index.ts";
import { everything, expectClose, openSim } from "../support/sims.ts";

const CABLE = { ...usb().options, length: 0.2, segments: 10, route: "rod_vbd" };

/** Each has a different part of a rod's state, and stands at its own y. */
const PARTS = {
  whip(sim) {
    addHandle(sim, "hand", [0, 0, 0.5]);
    sim.add_rod("whip", { ...CABLE, pos: [0, 0, 0.5], tip: { mass: 0.01 } });
    sim.attach("grip", { rod: "whip", at: "start", to: "hand", joint: "weld" });
    sim.follow("hand", { times: [0, 0.1, 0.2], pos: [0, 0.1, 0].map((x) => [x, 0, 0.5 + x]) });
  },
  resting: (sim) => sim.add_rod("resting", { ...CABLE, pos: [0, 1, 0.003] }),
  wire(sim) {
    sim.add_rod("wire", {
      length: 0.1,
      radius: 0.0005,
      segments: 6,
      material: "copper_c110",
      pos: [0, 2, 0.5],
      clamp: "start",
    });
    sim.apply_wrench("wire", { force: [0, 0, -0.15] });
  },
  ring(sim) {
    const points = Array.from({ length: 12 }, (_, i) => [0.03 * Math.cos(i / 2), 3 + 0.03 * Math.sin(i / 2), 0.02]);
    sim.add_rod("ring", { radius: 0.002, points, segments: 12, closed: true });
  },
  over(sim) {
    sim.add_rod("under", { ...CABLE, pos: [-0.1, 4, 0.003], friction: 0.9 });
    sim.add_rod("over", { ...CABLE, pos: [0.01, 3.9, 0.03], direction: [0, 1, 0] });
  },
};

async function run(names, options) {
  const sim = await openSim(options);
  sim.add_ground();
  for (const name of names) PARTS[name](sim);
  await sim.run(0.4);
  return sim;
}

test.each(["auto", 1 / 800])(
  "each island moves as it does alone, for the steps that it takes alone: step %s",
  async (physics_step) => {
    const names = Object.keys(PARTS);
    const together = await run(names, { physics_step });
    let steps = 0;
    for (const name of names) {
      const alone = await run([name], { physics_step });
      expectClose(together.get(`${name}.points`), alone.get(`${name}.points`), 1e-9);
      steps += (await alone.stats()).steps;
    }
    expect((await together.stats()).steps).toBe(steps);
    expect(Math.max(...together.get("wire.plastic_strain"))).toBeGreaterThan(0);
    expect((await together.contacts()).some(({ a, b }) => a.startsWith("under/") && b.startsWith("over/"))).toBe(true);
    const threaded = await run(names, { physics_step, worlds: 3, threads: 2 });
    expect(everything(threaded, 2)).toEqual(everything(together, 0));
  },
);

test("a rod that is struck within a period hits another that seemed out of its reach", async () => {
  const sim = await openSim(NO_GRAVITY);
  sim.add_rod("first", { ...CABLE, pos: [-0.1, 0, 0] });
  sim.add_rod("second", { ...CABLE, pos: [0, 0.02, -0.1], direction: [0, 0, 1] });
  sim.add_box("bat", { size: [0.3, 0.01, 0.01], pos: [0, -0.01, 0], kinematic: true });
  await sim.run(0.05);
  sim.drive("bat", { velocity: [0, 3, 0] });
  await sim.step();
  expect(sim.get("second.points")[5][1]).toBeGreaterThan(sim.get("first.points")[5][1]);
  expect(sim.check().ok).toBe(true);
});

test("a problem in a later island names its own objects", async () => {
  const sim = await openSim(NO_GRAVITY);
  sim.add_rod("bystander", { ...CABLE, pos: [0, 1, 0] });
  sim.add_rod("crushed", { ...CABLE, pos: [-0.1, 0, 0.003] });
  sim.add_ground();
  sim.add_box("press", { size: [0.3, 0.1, 0.02], pos: [0, 0, 0.017], kinematic: true });
  sim.set_params("bystander", { z: 0.5 });
  sim.drive("press", { velocity: [0, 0, -0.05], duration: 0.1 });
  await sim.run(0.1);
  const objects = sim.check().problems.flatMap((problem) => problem.objects);
  expect(objects).toContain("crushed");
  expect(objects).not.toContain("bystander");
});

test.each([3, 20])(
  "%i bodies on their own rods, some resting on the ground, each carry their own weight",
  async (count) => {
    const sim = await openSim();
    sim.add_ground();
    const masses = Array.from({ length: count }, (_, i) => 0.01 * (i + 1));
    // Bodies come in the opposite order to their rods, so that the rows must be reordered.
    for (let i = count - 1; i >= 0; i--)
      sim.add_box(`load${i}`, { size: [0.02, 0.02, 0.02], mass: masses[i], pos: [0, i / 10, i % 3 ? 0.1 : 0.01] });
    masses.forEach((_, i) => {
      const top = [0, i / 10, i % 3 ? 0.21 : 0.12];
      sim.add_rod(`cord${i}`, {
        ...CABLE,
        length: 0.1,
        segments: 4,
        pos: top,
        direction: [0, 0, -1],
        stretch_damping: 2,
        EA: i % 3 ? 1e4 : 10,
      });
      sim.attach(`hook${i}`, { rod: `cord${i}`, at: "start" });
      sim.attach(`tie${i}`, { rod: `cord${i}`, at: "end", to: `load${i}` });
    });
    await sim.run(1);
    const contacts = await sim.contacts();
    masses.forEach((mass, i) => {
      const ground = contacts
        .filter(({ a, b }) => a === "ground" && b === `load${i}`)
        .reduce((sum, { force }) => sum + force[2], 0);
      expect(ground > 0).toBe(i % 3 === 0);
      expectClose((ground - sim.get(`tie${i}.force`)[2]) / (mass * G), 1, 1e-3);
    });
  },
);
