/** The judgement of each flag, on a real engine whose report of one period is altered. */
import { expect, onTestFinished, test } from "vitest";
import { resolveFlags } from "../../src/api/flags.ts";
import { specOf } from "../../src/api/scene/scene.ts";
import { worldHealth } from "../../src/health/report.ts";
import { Diagnostic } from "../../src/health/vitals.ts";
import { Scene } from "../../src/index.ts";
import { compileModel } from "../../src/model/compile.ts";
import { WorldParams } from "../../src/model/randomize.ts";
import { Header, readoutLayout } from "../../src/model/readout.ts";
import { routeScene } from "../../src/routes/router.ts";
import { CpuBackend } from "../../src/solvers/cpu/backend.ts";
import { createEngine } from "../../src/solvers/cpu/engines.ts";

const scene = new Scene();
scene.add_rod("cable", { length: 0.3, radius: 0.003, mass: 0.01, segments: 8, clamp: "start" });
const spec = specOf(scene);
const model = compileModel(spec);
const setup = {
  model,
  plan: routeScene(spec, resolveFlags()).plan,
  params: [new WorldParams(spec, model, 0).resolve(0)],
};

const layout = readoutLayout(model);
const healthIn = (readout) => worldHealth(readout, { spec, model, layout, routes: () => setup.plan.routes });

/** The readouts after three periods, of which the second has `added` on top of its true vitals. */
async function periodsWith(added: Record<string, number>) {
  let extra = {};
  const backend = await CpuBackend.create(setup, async (...parts) => {
    const engine = await createEngine(...parts);
    const measure = engine.measure.bind(engine);
    engine.measure = (vitals) => {
      measure(vitals);
      for (const [name, value] of Object.entries(extra)) vitals[Diagnostic[name]] += value;
    };
    return engine;
  });
  onTestFinished(() => backend.close());
  return [{}, added, {}].map((alteration) => {
    extra = alteration;
    const readout = new Float64Array(layout.size);
    backend.advance({ periods: 1, gripEvents: false });
    backend.read(readout);
    return readout;
  });
}

test.each([
  [{ NONFINITE_Q: 1, ENERGY: NaN }, ["NONFINITE_Q"]],
  [{ NONFINITE_QD: 1 }, ["NONFINITE_QD"]],
  [{ PENETRATION_RATIO: 1.01 }, ["PEN_WARN", "PEN_FAIL"]],
  [{ TUNNEL: 1 }, ["TUNNEL"]],
  [{ SPEED_RATIO: 1 }, ["SPEED_FAIL"]],
  [{ ENERGY: 1, ENERGY_SCALE: 1 }, ["ENERGY_JUMP"]],
  [{ ENERGY: 10, WORK: 1 }, ["ENERGY_JUMP"]],
  [{ ENERGY: NaN }, ["ENERGY_JUMP"]],
  [{ JOINT_RATIO: 1.01 }, ["JOINT_FAIL"]],
  [{ CONTACT_OVERFLOW: 1 }, ["CONTACT_OVERFLOW"]],
])("%o freezes the world at the period before, with %o", async (added, flags) => {
  const [good, failed, later] = await periodsWith(added);
  const health = healthIn(failed);
  expect(health).toMatchObject({ severity: "INVALID", flags: [...flags, "LATCHED"] });
  expect(health.problem).toContain(flags.at(-1));
  expect(health.fixes.at(-1)).toContain("reset");
  expect(failed.subarray(Header.SIZE, layout.findings)).toEqual(good.subarray(Header.SIZE, layout.findings));
  expect([failed[Header.TIME], failed[Header.ENERGY], later]).toEqual([0.01, good[Header.ENERGY], failed]);
});

test.each([
  [{ PENETRATION_RATIO: 0.99, PENETRATION: 0.001, PEAK_PENETRATION: 0.002 }, "PEN_WARN"],
  [{ UNCONVERGED: 2 }, "UNCONVERGED"],
])("%o degrades that period alone, and %s is remembered", async (added, flag) => {
  const [, degraded, later] = (await periodsWith(added)).map(healthIn);
  const peak = { seen_flags: [flag], peak_penetration_m: added.PEAK_PENETRATION ?? 0 };
  expect(degraded).toMatchObject({
    severity: "DEGRADED",
    flags: [flag],
    max_penetration_m: added.PENETRATION ?? 0,
    ...peak,
  });
  expect(later).toEqual({ severity: "OK", flags: [], max_penetration_m: 0, fixes: [], ...peak });
});

test.each([
  { PENETRATION_RATIO: 0.49 },
  { ENERGY: 10, WORK: 10 },
  { ENERGY: 10, WORK: 5 },
  { ENERGY: -1e-3 },
  { ENERGY: 1e-3 },
])("%o raises nothing", async (added) => expect(healthIn((await periodsWith(added))[1]).seen_flags).toEqual([]));
