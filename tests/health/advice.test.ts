/** Whom a problem names, and whether its fix works. */
import { expect, test } from "vitest";
import { specOf } from "../../src/api/scene/scene.ts";
import { Flag } from "../../src/health/flags.ts";
import { checkOf } from "../../src/health/report.ts";
import { Scene } from "../../src/index.ts";
import { compileModel } from "../../src/model/compile.ts";
import { Header, readoutLayout } from "../../src/model/readout.ts";
import { openSim } from "../support/sims.ts";

const CABLE = { length: 0.3, radius: 0.003, segments: 10, route: "rod_vbd" } as const;

/** A scene with a shape and a rod that have no part in what goes wrong. */
async function withBystanders(options = {}) {
  const sim = await openSim(options);
  sim.on("health", () => {});
  sim.add_box("shelf", { size: [0.1, 0.1, 0.1], pos: [5, 5, 1], static: true });
  sim.add_rod("spare", { ...CABLE, pos: [0, 5, 1], clamp: "start" });
  return sim;
}

const problemOf = (sim, flag: string) => sim.check().problems.find(({ what }) => what.startsWith(flag));
const loaded = (force, rod) => (sim) =>
  sim.apply_wrench(sim.add_rod("cable", { ...CABLE, clamp: "start", ...rod }), { force });

function sunk(sim, route = "rod_vbd") {
  sim.add_ground();
  sim.add_rod("cable", { ...CABLE, pos: [0, 0, 0.002], route });
  sim.add_rod("other", { ...CABLE, pos: [0, 1, 0.0025], route });
  sim.add_rod("clear", { ...CABLE, pos: [0, 2, 0.003], route });
}

function stamp(sim) {
  sim.add_ground();
  sim.add_rod("cable", { ...CABLE, pos: [0, 0, 0.003] });
  sim.add_box("plate", { size: [1, 0.1, 0.1], pos: [0, 0, 0.056], kinematic: true });
  sim.drive("plate", { velocity: [0, 0, -0.04], duration: 0.1 });
}

function tear(sim) {
  sim.add_rod("cable", { ...CABLE, clamp: "start" });
  sim.add_sphere("hand", { radius: 0.01, pos: [0.3, 0, 0], kinematic: true, collide: false });
  sim.attach("grip", { rod: "cable", at: "end", to: "hand" });
  sim.drive("hand", { velocity: [2, 0, 0] });
}

test.each([
  ["START_PEN", ["ground", "cable", "other"], sunk],
  ["START_PEN", ["ground", "cable", "other"], (sim) => sunk(sim, "chain")],
  ["PEN_WARN", ["ground", "cable", "plate"], stamp],
  ["JOINT_FAIL", ["cable", "hand"], tear],
  ["SPEED_FAIL", ["cable"], loaded([100, 0, 0], { EA: 1e6, clamp: undefined })],
  ["TUNNEL", ["cable"], loaded([0, 1e9, 0], {})],
  ["UNCONVERGED", ["cable"], loaded([0, 1e9, 0], {})],
  ["NONFINITE_Q", ["cable"], loaded([0, 1e30, 0], {})],
])("%s names %o and no bystander", async (flag, objects, provoke) => {
  const sim = await withBystanders();
  provoke(sim);
  await sim.run(0.3);
  expect(problemOf(sim, flag)).toMatchObject({ objects, what: expect.stringContaining('"cable"') });
});

test("each world has its own names, on worker threads too, until its reset", async () => {
  const sim = await withBystanders({ worlds: 2, threads: 2 });
  sim.add_rod("cable", { ...CABLE, clamp: "start" });
  const failed = async (names: string[]) => {
    names.forEach((name, world) => sim.apply_wrench(name, { force: [0, 1e30, 0], worlds: [world] }));
    await sim.step();
    const problems = sim.check().problems.filter(({ what }) => what.startsWith("NONFINITE_Q:"));
    sim.reset();
    return problems.map(({ objects }) => objects);
  };
  expect(await failed(["cable", "spare"])).toEqual([["cable"], ["spare"]]);
  expect(await failed(["spare", "cable"])).toEqual([["spare"], ["cable"]]);
});

test("where the solver names nobody, as on the GPU, a problem has all that it may concern", () => {
  const scene = new Scene();
  scene.add_ground();
  scene.add_sphere("marker", { radius: 0.01, static: true, collide: false });
  scene.add_rod("cable", CABLE);
  const spec = specOf(scene);
  const model = compileModel(spec);
  const layout = readoutLayout(model);
  const readout = new Float64Array(layout.size);
  readout[Header.SEEN_FLAGS] = Flag.TUNNEL | Flag.SPEED_FAIL;
  const { problems } = checkOf([readout], { spec, model, layout, routes: () => ["rod_vbd"] });
  expect(problems.map(({ objects }) => objects)).toEqual([["ground", "cable"], ["cable"]]);
});

test("segments that cut into a drum are told a count, whatever flags follow, and that count lies clear", async () => {
  const points = Array.from({ length: 61 }, (_, i) => [0.042 * Math.cos(i / 20), 0, 0.042 * Math.sin(i / 20)]);
  const problemsAt = async (segments: number) => {
    const sim = await withBystanders();
    sim.add_cylinder("drum", { radius: 0.04, height: 0.1, rpy: [Math.PI / 2, 0, 0], static: true });
    sim.add_rod("rope", { points, radius: 0.002, segments, route: "rod_vbd" });
    await sim.run(0.05);
    return sim.check().problems;
  };
  const problems = await problemsAt(4);
  expect(problems.map(({ level }) => level)).toContain("fail");
  const counts = problems.map(({ fix }) => /"rope" segments: (\d+)/.exec(fix)?.[1]);
  expect(new Set(counts).size).toBe(1);
  expect(await problemsAt(Number(counts[0]))).toEqual([]);
});

test("a kinematic body that crushes a rod is told to stop", async () => {
  const sim = await withBystanders();
  stamp(sim);
  await sim.run(0.2);
  expect(problemOf(sim, "PEN_WARN").fix).toMatch(/^stop "plate"/);
});

test("a chain that blows up is sent to the rod solver, which bears the load", async () => {
  const [chain, rod] = [await openSim(), await openSim()];
  chain.on("health", () => {});
  loaded([0, 50, 0], { route: "chain" })(chain);
  loaded([0, 50, 0], {})(rod);
  for (const sim of [chain, rod]) await sim.run(0.3);
  expect(problemOf(chain, "ENERGY_JUMP")).toMatchObject({
    objects: ["cable"],
    fix: expect.stringContaining(`"cable" route: "rod_vbd"`),
  });
  expect(rod.check().problems).toEqual([]);
});

test("a well damped, weightless wire that creeps up a ramp raises nothing", async () => {
  const sim = await openSim({ gravity: [0, 0, 0] });
  sim.add_box("ramp", { size: [0.1, 0.02, 0.002], pos: [0.005, 0, -0.002], rpy: [0, -0.5, 0], static: true });
  const wire = { length: 0.15, radius: 0.0004, EI: 1e-4, GJ: 8e-5, EA: 5e3, mass: 0.0005, segments: 150 };
  sim.add_rod("wire", { ...wire, pos: [-0.15, 0, 0], damping_ratio: 1, friction: 0.1 });
  sim.add_sphere("hand", { radius: 0.001, pos: [-0.15, 0, 0], kinematic: true, collide: false });
  sim.attach("grip", { rod: "wire", at: "start", to: "hand", joint: "weld" });
  sim.drive("hand", { velocity: [0.05, 0, 0] });
  await sim.run(0.4);
  expect(sim.get("wire.points").at(-1)[2]).toBeGreaterThan(0.003);
  expect(sim.check().problems).toEqual([]);
});

test("a scene without rods raises nothing", async () => {
  const sim = await openSim();
  sim.add_sphere("hand", { radius: 0.01, kinematic: true });
  sim.drive("hand", { velocity: [1, 0, 0] });
  await sim.run(0.05);
  expect(sim.check().problems).toEqual([]);
});
