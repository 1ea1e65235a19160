/** The warning for a rod whose default segments are too long for a bend, and whether its advice works. */
import { expect, test } from "vitest";
import { openSim } from "../support/sims.ts";

const [RADIUS, PULL, MU] = [0.002, 1.5, 0.3];
const LEDGE = (sim) => sim.add_box("ledge", { size: [0.4, 0.2, 0.1], pos: [-0.2, 0, -0.05], static: true });
const roller = (radius: number) => (sim) =>
  sim.add_cylinder("ledge", { radius, height: 0.2, rpy: [Math.PI / 2, 0, 0], pos: [0, 0, -radius], static: true });

/** A cable that a steady pull bends down over a shape, and that a hand then draws back over it. */
async function haul(addShape, rod = {}, pull = PULL, options = {}) {
  const sim = await openSim(options);
  addShape(sim);
  sim.add_sphere("hand", { radius: 0.004, pos: [-0.1, 0, RADIUS], kinematic: true, collide: false });
  sim.add_rod("cable", { radius: RADIUS, length: 0.35, pos: [-0.1, 0, RADIUS], EA: 1e4, air_drag: 300, ...rod });
  sim.set_friction("cable", "ledge", MU);
  sim.attach("grip", { rod: "cable", at: "start", to: "hand" });
  await sim.run(0.6);
  sim.apply_wrench("cable", { force: [0, 0, -pull], worlds: [sim.worlds - 1] });
  await sim.run(0.6);
  sim.drive("hand", { velocity: [-0.05, 0, 0] });
  await sim.run(0.2);
  const { data } = (await sim.run(0.8, { record: ["grip.force"] })).array("grip.force");
  return { sim, peak: Math.max(...data.map(Math.abs)), problems: sim.check().problems };
}

const CAPSTAN = PULL * Math.exp((MU * Math.PI) / 2);

test.each([
  ["an edge", LEDGE],
  ["a thin peg", roller(0.004)],
])("a cable that snags on %s is told a count, at which it follows the capstan law", async (_, addShape) => {
  const coarse = await haul(addShape);
  expect(coarse.peak).toBeGreaterThan(2 * CAPSTAN);
  expect(coarse.problems).toMatchObject([
    { level: "warn", objects: ["ledge", "cable"], what: expect.stringMatching(/^COARSE/) },
  ]);
  expect([coarse.sim.check().ok, coarse.sim.health().worlds[0].severity]).toEqual([true, "OK"]);
  const segments = Number(/segments: (\d+)/.exec(coarse.problems[0].fix)[1]);
  const fine = await haul(addShape, { segments });
  expect(Math.abs(fine.peak / CAPSTAN - 1)).toBeLessThan(0.15);
  expect(fine.problems).toEqual([]);
});

test.each([
  ["hangs by its own weight", LEDGE, {}, 0],
  ["runs over a wide roller", roller(0.08), {}, PULL],
  ["was given its count", LEDGE, { segments: 15 }, PULL],
])("there is no warning for a cable that %s", async (_, addShape, rod, pull) => {
  expect((await haul(addShape, rod, pull)).problems).toEqual([]);
});

test("the warning is one world's, stays in a snapshot, and goes with a reset", async () => {
  const { sim, problems } = await haul(LEDGE, {}, PULL, { worlds: 2 });
  expect(problems).toMatchObject([{ world: 1 }]);
  const snapshot = await sim.snapshot();
  sim.reset();
  expect(sim.check().problems).toEqual([]);
  await sim.step();
  expect(sim.check().problems).toEqual([]);
  await sim.restore(snapshot);
  await sim.step();
  expect(sim.check().problems).toEqual(problems);
});

test("a chain is watched too", async () => {
  const sim = await openSim();
  roller(0.005)(sim);
  sim.add_rod("cable", { radius: 0.003, length: 0.5, pos: [-0.25, 0, 0.003], route: "chain" });
  await sim.run(0.4);
  for (const at of ["start", "end"]) sim.apply_wrench("cable", { force: [0, 0, -0.3], at });
  await sim.run(0.8);
  expect(sim.check().problems.map(({ what }) => what)).toContainEqual(expect.stringMatching(/^COARSE/));
});
