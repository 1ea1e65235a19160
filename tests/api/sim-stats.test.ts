import { expect, test } from "vitest";
import { build } from "../../src/index.ts";

async function dropped(route, options = {}) {
  const sim = await build({ threads: 1, physics_step: 1 / 800, ...options });
  sim.add_ground();
  sim.add_rod("cable", { length: 0.3, radius: 0.003, pos: [0, 0, 0.03], direction: [1, 0, 0.3], route });
  await sim.run(0.2);
  return sim;
}

test.each(["rod_vbd", "chain"])(
  "stats() counts a %s's steps, iterations and contacts since the reset",
  async (route) => {
    await using sim = await dropped(route);
    const stats = await sim.stats();
    expect(stats.steps - stats.halvings).toBe(160);
    expect(stats.iterations).toBeGreaterThan(route === "chain" ? 40 : 160);
    expect(stats.iterations).toBeLessThan(10 * 160);
    expect(stats.contacts).toBe((await sim.contacts()).length);
    expect(stats.contacts).toBeGreaterThan(0);
    expect(stats.residual).toBeGreaterThan(0);
    expect(stats.residual).toBeLessThan(1);
    await sim.reset();
    expect(await sim.stats()).toMatchObject({ steps: 0, iterations: 0, halvings: 0 });
  },
);

test("the precision profile takes more iterations", async () => {
  await using plain = await dropped("rod_vbd");
  await using precise = await dropped("rod_vbd", { profile: "precision" });
  expect((await precise.stats()).iterations).toBeGreaterThan((await plain.stats()).iterations);
});

test("each world has its own counts, on any number of threads", async () => {
  const counts = async (threads) => {
    await using sim = await dropped("rod_vbd", { worlds: 2, threads });
    await sim.reset({ world: 0 });
    await sim.run(0.05);
    return await Promise.all([0, 1].map((world) => sim.stats({ world })));
  };
  const alone = await counts(1);
  expect(alone[0].steps).toBe(40);
  expect(alone[1].steps).toBeGreaterThan(160);
  expect(await counts(2)).toEqual(alone);
});

test("a step in which a wire strikes a taut rod too fast is counted as halved", async () => {
  const counts = [];
  for (const speed of [30, 60, 100, 150, 200]) {
    await using sim = await build({ threads: 1, gravity: [0, 0, 0] });
    sim.on("health", () => undefined);
    sim.add_rod("rod", { length: 0.2, radius: 0.001, pos: [-0.1, 0, 0], route: "rod_vbd", clamp: "both" });
    sim.add_cylinder("wire", { radius: 0.001, height: 0.1, pos: [0.003, -0.02, 0], kinematic: true });
    sim.drive("wire", { velocity: [0, speed, 0] });
    await sim.run(0.01);
    counts.push(await sim.stats());
  }
  expect(counts.some(({ halvings }) => halvings > 0)).toBe(true);
  for (const { steps, halvings } of counts) expect(steps > 8).toBe(halvings > 0);
});

test("stats() refuses a world that does not exist", async () => {
  await using sim = await dropped("rod_vbd");
  await expect(sim.stats({ world: 3 })).rejects.toThrow(/world/);
});
