import { execFile } from "node:child_process";
import { once } from "node:events";
import { availableParallelism } from "node:os";
import { promisify } from "node:util";
import { expect, onTestFinished, test, vi } from "vitest";
import { SimulationError } from "../../src/index.ts";
import { clampedCable, draggedRope, everything, refusal } from "../support/sims.ts";

/** The workers that start during this test. */
function watchWorkers() {
  const workers = [];
  const note = (worker) => workers.push(worker);
  process.on("worker", note);
  onTestFinished(() => void process.off("worker", note));
  return workers;
}

test("commands, recordings and events reach the right worlds across workers", async () => {
  const workers = watchWorkers();
  const results = [];
  for (const threads of [1, 2]) {
    const sim = await draggedRope({ worlds: 5, threads, seed: 3 });
    const events = [];
    sim.on("health", (event) => events.push(event));
    sim.randomize("rope", "mass", 0.005, 0.02);
    sim.drive("hand", {
      velocity: [
        [0.1, 0, 0],
        [0, 0.1, 0],
        [0, 0, 0.1],
      ],
      worlds: [4, 0, 2],
    });
    await sim.step(3);
    sim.apply_wrench("rope", { force: [0, 0, 1e9], worlds: [3] });
    const trajectory = await sim.run(0.2, {
      record: ["rope.points", "rope.writhe"],
      record_worlds: [4, 1, 3, 0],
      every: 3,
    });
    expect(events).toMatchObject([{ world: 3, t: 0.04, severity: "INVALID" }]);
    results.push([everything(sim), sim.health(), events, trajectory.keys().map((key) => trajectory.array(key))]);
  }
  expect(results[1]).toEqual(results[0]);
  expect(workers.length).toBe(2);
});

test("closing ends each worker once, however many others then exit", async () => {
  const workers = watchWorkers();
  const sim = await clampedCable({ worlds: 2, threads: 2 });
  await sim.step();
  const terminations = workers.map((worker) => vi.spyOn(worker, "terminate"));
  sim.close();
  await Promise.all(workers.map((worker) => once(worker, "exit")));
  expect(terminations.map(({ mock }) => mock.calls.length)).toEqual([1, 1]);
});

test("by default small jobs stay on the calling thread, and a large one moves to workers with the same bits", async () => {
  const workers = watchWorkers();
  const [sim, alone] = [
    await clampedCable({ worlds: 40, threads: undefined }, { segments: 30 }),
    await clampedCable({}, { segments: 30 }),
  ];
  await sim.step(5);
  expect(workers).toEqual([]);
  await sim.step(70);
  await alone.step(75);
  expect(workers.length > 1).toBe(availableParallelism() > 1);
  expect(everything(sim, 39)).toEqual(everything(alone, 0));
});

test("a worker that dies is an error and no hang, and close stops the others", async () => {
  const workers = watchWorkers();
  const sim = await clampedCable({ worlds: 2, threads: 2 });
  await sim.step();
  const endless = sim.run(1e6, { every: 1e6 });
  await workers[1].terminate();
  expect((await refusal(() => endless, SimulationError)).message).toContain("the worker for worlds 1 to 1 stopped");
  sim.reset();
  await refusal(() => sim.step(), SimulationError);
  const stopped = workers[0].threadId < 0 || new Promise((resolve) => workers[0].once("exit", resolve));
  sim.close();
  await stopped;
});

test.each(["module", "commonjs"])(
  "a %s script given as text ends by itself, after the step it awaits",
  async (type) => {
    const script = `import("alloy-rods").then(async ({ build }) => {
    const sim = (globalThis.kept = await build({ worlds: 2, threads: 2 }));
    let workers = 0;
    process.on("worker", () => workers++);
    sim.add_rod("cable", { length: 0.3, radius: 0.003, clamp: "start" });
    await sim.run(0.5);
    console.log(JSON.stringify([workers, sim.t, sim.check().ok]));
  });`;
    const { stdout } = await promisify(execFile)(process.execPath, [`--input-type=${type}`, "-e", script], {
      timeout: 120_000,
    });
    expect(JSON.parse(stdout)).toEqual([2, 0.5, true]);
  },
);
