/** Rods with `EI: 0` or `GJ: 0`. */
import { expect, test } from "vitest";
import { SceneError } from "../../src/index.ts";
import { everything, openSim, refusal } from "../support/sims.ts";

const LIMP = { length: 0.5, radius: 0.002, mass: 0.1, EI: 0, segments: 40 };

test.each([{}, { GJ: 0 }, { material: "steel_carbon" }])("with EI 0 and %o it hangs as a catenary", async (rod) => {
  const sim = await openSim();
  const [a, half] = [0.1, 0.15];
  const points = Array.from({ length: 101 }, (_, i) => [
    half * (i / 50 - 1),
    0,
    a * Math.cosh((half * (i / 50 - 1)) / a),
  ]);
  sim.add_rod("rope", { ...LIMP, length: undefined, points, EA: 1e5, rest: "straight", air_drag: 500, ...rod });
  for (const at of ["start", "end"]) sim.attach(at, { rod: "rope", at });
  await sim.run(1);
  const [pull, , lift] = sim.get("end.force");
  expect(lift / (0.05 * 9.81)).toBeCloseTo(1, 2);
  expect(pull / lift).toBeCloseTo(1 / Math.sinh(half / a), 2);
});

test.each([
  { route: "chain", segments: 12 },
  { route: "chain", segments: 12, GJ: 0 },
  { segments: undefined, length: 0.3 },
  { GJ: 0, twist: 3 },
  { sections: [{ from: 0.5, EI: 1e-3 }] },
  { EI: undefined, material: "copper_c110", sections: [{ from: 0.4, to: 0.6, EI: 0, GJ: 0 }] },
])("%o falls on the ground and lies there", async (rod) => {
  const sim = await openSim();
  sim.add_ground();
  sim.add_rod("rope", { ...LIMP, pos: [0, 0, 0.01], direction: [1, 0, 0.05], ...rod });
  await sim.run(0.4);
  expect(sim.check().ok).toBe(true);
  expect(Object.values(everything(sim)).flat(3).every(Number.isFinite)).toBe(true);
  expect(sim.get("rope.points").at(-1)[2]).toBeCloseTo(0.002, 2);
  expect(sim.routes().rope.reasons.join()).not.toContain("Infinity");
});

test("with GJ 0 a wire keeps a bend as any other does", async () => {
  const sim = await openSim({ gravity: [0, 0, 0] });
  const wire = { material: "copper_c110", length: 0.1, radius: 0.001, segments: 8, clamp: "start" };
  sim.add_rod("swivel", { ...wire, GJ: 0 });
  sim.add_rod("plain", { ...wire, pos: [0, 0, 1] });
  for (const name of ["swivel", "plain"]) sim.apply_wrench(name, { force: [0, 0.5, 0] });
  await sim.run(0.3);
  expect(Math.max(...sim.get("swivel.plastic_strain"))).toBeGreaterThan(0);
  expect(sim.get("swivel.points").at(-1)[1] / sim.get("plain.points").at(-1)[1]).toBeCloseTo(1, 1);
});

test("with GJ 0 a twist stays where it is built, and holds no energy", async () => {
  const sim = await openSim({ gravity: [0, 0, 0] });
  sim.add_rod("rope", { length: 0.2, radius: 0.002, segments: 5, GJ: 0, twist: 2 });
  await sim.run(0.1);
  expect([...sim.get("rope.twist"), sim.get("energy")]).toEqual(
    [0.5, 0.5, 0.5, 0.5, 0].map((x) => expect.closeTo(x, 9)),
  );
});

test("a stiffness of 0 cannot differ between worlds, the rest can, and one below 0 is refused", async () => {
  const sim = await openSim();
  sim.add_rod("rope", { ...LIMP, clamp: "start" });
  expect((await refusal(() => sim.set_params("rope", { EI: 1e-4 }), SceneError)).fix).toContain("EI is 0");
  await refusal(() => sim.add_rod("other", { ...LIMP, EI: -1 }), SceneError);
  sim.set_params("rope", { mass: 0.2, youngs: 1e8, GJ: 1e-4 });
  await sim.run(0.05);
  expect(sim.check().ok).toBe(true);
});
