/** The cable of an MJCF file is a rod like any other: it is saved, reset, randomized, attached and run on threads. */
import { join } from "node:path";
import { expect, test } from "vitest";
import { CASES, composite, file, level } from "../../bench/mjcf-cables.mjs";
import { AlloyError, estimate, routes, Scene, SimulationError, UnknownNameError } from "../../src/index.ts";
import { everything, expectClose, openSim, refusal } from "../support/sims.ts";
import { folderWith } from "./robots.ts";

const CANTILEVER = file(composite(level(6, 0.3), { bend: 2e9, damping: 0.3 }));
const tipOf = (sim, world = 0) => sim.get("file_cable.points", { world }).at(-1);

/** A file with a cable and a moving link, and each kind of rule that can name the cable before the file is read. */
function sceneOf(source: object = { mjcf: CASES["on a sprung link"] }) {
  const scene = new Scene({ worlds: 3 });
  scene.add_robot("file", { ...source, pos: [0, 0, 0.05] });
  scene.add_ground();
  scene.attach("hook", { rod: "file_cable", at: "end", active: false });
  scene.set_friction("file_cable", "ground", 0.2);
  scene.randomize("file_cable", "EI", 0.01, 0.03);
  return scene;
}

async function after(sim, seconds = 0.1) {
  await sim.run(seconds);
  return everything(sim);
}

test("a scene file names the MJCF file and not the rod, and gives the same bits", async () => {
  const folder = folderWith({ "cable.xml": CASES["on a sprung link"] });
  const sim = await openSim({}, sceneOf({ path: join(folder, "cable.xml") }));
  const expected = await after(sim);
  await Scene.from_json(sim.to_json()).save(join(folder, "scene.json"));
  const copy = await Scene.load(join(folder, "scene.json"));
  expect(copy.names()).toEqual(["file", "ground"]);
  expect(await after(await openSim({}, copy))).toEqual(expected);
  expect(Object.keys(expected)).toEqual(expect.arrayContaining(["file_cable.points", "hook.force"]));
});

test("a reset, a snapshot and threads give the same bits", async () => {
  const [sim, threaded] = [await openSim({}, sceneOf()), await openSim({ threads: 2 }, sceneOf())];
  const first = await after(sim);
  const snapshot = await sim.snapshot();
  const second = await after(sim);
  expect(second).not.toEqual(first);
  expect(await after(threaded)).toEqual(first);
  for (const each of [sim, threaded]) {
    each.reset();
    expect(await after(each)).toEqual(first);
    await after(each, 0.05);
    await each.restore(snapshot);
    expect(await after(each)).toEqual(second);
  }
});

test("a randomized cable sags in inverse proportion to its EI, and moves with its robot's drawn place", async () => {
  const sim = await openSim({ worlds: 3 });
  sim.add_robot("file", { mjcf: CANTILEVER });
  sim.randomize("file_cable", "EI", 0.5, 2);
  sim.randomize("file", "y", -1, 1);
  for (const redraw of [false, true]) {
    sim.reset({ redraw });
    await sim.run(1);
    const [EI, y] = [sim.params("file_cable", "EI"), sim.params("file", "y")];
    expect(new Set([...EI, ...y]).size).toBe(6);
    for (const world of [0, 1, 2]) {
      expectClose(tipOf(sim, world)[1], y[world], 1e-9);
      expectClose((tipOf(sim, world)[2] * EI[world]) / (tipOf(sim)[2] * EI[0]), 1, 1e-3);
    }
  }
});

test("each world's cable starts at that world's pos", async () => {
  const sim = await openSim({ worlds: 2 });
  const pos = [
    [0, 1, 0],
    [2, 0, 3],
  ];
  sim.add_robot("file", { mjcf: CANTILEVER, pos });
  await sim.run(0.2);
  for (const world of [0, 1]) expectClose(sim.get("file_cable.points", { world })[0], pos[world], 1e-6);
});

test("commands may name the cable and its attachments before the file is read", async () => {
  const sim = await openSim();
  sim.add_robot("file", { mjcf: CANTILEVER });
  sim.set_attachment("file_cable_start", { active: false });
  await sim.run(0.2);
  expectClose(tipOf(sim)[2], -0.5 * 9.81 * 0.2 ** 2, 0.003);
});

test("reading the cable or setting its parameters before that says to wait", async () => {
  const sim = await openSim();
  sim.add_robot("file", { mjcf: CANTILEVER });
  for (const call of [
    () => sim.get("file_cable.points"),
    () => sim.state(["file_cable"]),
    () => sim.params("file_cable", "EI"),
    () => sim.set_params("file_cable", { EI: 1 }),
  ]) {
    expect((await refusal(call, SimulationError)).fix).toContain("await sim.ready()");
  }
});

test("what was set on the cable outlasts a later add_rod", async () => {
  const sim = await openSim();
  sim.add_robot("file", { mjcf: CANTILEVER });
  await sim.ready();
  sim.set_params("file_cable", { EI: 0.25 });
  sim.add_rod("other", { length: 0.1, radius: 0.003, pos: [0, 1, 0], clamp: "start" });
  await sim.run(0.05);
  expect(sim.params("file_cable", "EI")).toEqual([0.25]);
  expect(sim.names().rods).toEqual(["other", "file_cable"]);
});

test("routes and estimate read no file, so they know nothing of the cable", () => {
  expect(Object.keys(routes(sceneOf()))).toEqual(["file", "ground"]);
  expect(Object.keys(estimate(sceneOf()).routes)).toEqual(["file", "ground"]);
});

test("a misspelt cable is refused when the file is read, or at once after that", async () => {
  const [early, late] = [await openSim(), await openSim()];
  for (const sim of [early, late]) sim.add_robot("file", { mjcf: CANTILEVER });
  const misspell = (sim) => sim.attach("hook", { rod: "file_cabel", at: "end" });
  misspell(early);
  expect((await refusal(() => early.ready(), UnknownNameError)).fix).toContain("file_cable");
  await late.ready();
  expect((await refusal(() => misspell(late), UnknownNameError)).fix).toContain("file_cable");
  const taken = await refusal(() => late.add_sphere("file_cable", { radius: 0.1 }), AlloyError);
  expect(taken.message).toContain("file_cable");
  await late.run(0.05);
  expect(late.names().attachments).toEqual(["file_cable_start"]);
});
