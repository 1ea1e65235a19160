/** Extra arguments, assignments, rounded times and the events behind a listener that throws. */
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { build, estimate, materials, routes, Scene, SceneError, Sim } from "../../src/index.ts";
import { clampedCable, openSim, refusal } from "../support/sims.ts";

function watchWarnings() {
  const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
  onTestFinished(() => warn.mockRestore());
  return warn;
}

function methodsOf(object) {
  const names: string[] = [];
  for (
    let level = object;
    level && level !== Function.prototype && level !== Object.prototype;
    level = Object.getPrototypeOf(level)
  ) {
    const members = Object.entries(Object.getOwnPropertyDescriptors(level));
    names.push(...members.filter(([, { value }]) => typeof value === "function").map(([name]) => name));
  }
  return names.filter((name) => !["constructor", "edit", "shapeOf", "numbers", "toJSON", "close"].includes(name));
}

describe("an extra argument", () => {
  test("is refused by every method and function", async () => {
    const sim = await clampedCable();
    const trajectory = await sim.run(0.01);
    const functions = { build, estimate, materials, routes, construct: (...args) => new Scene(...args) };
    for (const owner of [Scene, new Scene(), sim, trajectory, trajectory.world(0), functions]) {
      expect(methodsOf(owner).length).toBeGreaterThan(2);
      for (const method of methodsOf(owner)) {
        const error = await refusal(() => owner[method](...new Array(5), "extra"), SceneError);
        expect(error.message, method).toContain("argument 6 is one too many");
      }
    }
  });

  test("is refused from the first one on, and changes nothing", async () => {
    const sim = await clampedCable();
    const error = await refusal(() => sim.apply_wrench("cable", { force: [0, 0, 1] }, { world: 0 }), SceneError);
    expect(error.fix).toBe("call apply_wrench(name, options), with all options in one object.");
    expect(() => sim.health({ world: 0 })).toThrow("argument 1");
    expect(() => sim.params("cable", "x", { world: 0 })).toThrow("argument 3");
    await expect(sim.step(1, { worlds: [0] })).rejects.toThrow("argument 2");
    expect(sim.t).toBe(0);
  });

  test("is let through when it is empty, or what a callback is handed", async () => {
    const sim = await clampedCable();
    const trajectory = await sim.run(0.01, { record: "all" });
    expect(["t", "cable.points"].map(trajectory.array, trajectory).map(({ shape }) => shape.length)).toEqual([2, 4]);
    expect((await sim.run(0.01).then(sim.check.bind(sim))).ok).toBe(true);
    await sim.step(1, undefined, null);
    expect(JSON.parse(JSON.stringify({ scene: new Scene() })).scene.dt).toBe(0.01);
    sim.close("SIGINT", 2);
  });
});

describe("an assignment", () => {
  test("to a scene's own option is checked and honoured", async () => {
    const scene = Object.assign(new Scene(), { worlds: 2, dt: 0.02, physics_step: 0.005, gravity: [0, 0, -1] });
    expect(() => (scene.dt = 0.012)).toThrow("must divide dt");
    const sim = await openSim({}, scene);
    expect([sim.worlds, sim.dt, sim.physics_step, JSON.parse(sim.to_json()).gravity]).toEqual([
      2,
      0.02,
      0.005,
      [0, 0, -1],
    ]);
  });

  test("to any other setting is refused, even outside strict mode", async () => {
    const assign = new Function("owner", "name", "owner[name] = 1;");
    const sim = await openSim();
    expect((await refusal(() => assign(new Scene(), "rigid_step"), SceneError)).fix).toContain("physics_step");
    expect((await refusal(() => assign(new Scene(), "seed"), SceneError)).field).toBe("seed");
    for (const name of ["t", "dt", "worlds", "device", "flags", "gravity", "threads", "rigid_step"]) {
      expect((await refusal(() => assign(sim, name), SceneError)).field).toBe(name);
    }
  });

  test("of a user's own property is kept, with one warning unless it is plainly theirs", async () => {
    const warn = watchWarnings();
    class Rig extends Scene {
      constructor() {
        super();
        this.seed = 3;
      }
    }
    const sim = Object.assign(await openSim(), { _tag: 1, step: async () => "mine" });
    expect([new Rig().seed, sim._tag, await sim.step(), sim instanceof Sim]).toEqual([3, 1, "mine", true]);
    expect(warn).not.toHaveBeenCalled();
    expect([1, 2].map((timestep) => Object.assign(new Scene(), { timestep }).timestep)).toEqual([1, 2]);
    expect(warn.mock.calls).toEqual([[expect.stringContaining('"timestep" is no setting')]]);
  });
});

test.each([
  ["run", 1 / 60, 1],
  ["run", 1 / 240, 1],
  ["settle", 0.104, 1],
  ["run", 0.102, 0],
  ["run", 0.1 + 0.2 - 0.3, 0],
  ["run", 0, 0],
])("%s(%d) twice warns of rounding %d time(s)", async (method, seconds, count) => {
  const [warn, sim] = [watchWarnings(), await clampedCable()];
  await sim[method](seconds);
  await sim[method](seconds);
  expect(warn.mock.calls).toEqual(new Array(count).fill([expect.stringContaining("whole periods of 0.01 s")]));
});

describe("a listener that throws", () => {
  const fail = () => {
    throw new Error("my bug");
  };

  test("fails the call once every event of its periods has reached every listener", async () => {
    const sim = await clampedCable({ worlds: 3 });
    const [failed, times] = [[], []];
    sim.on("health", fail).on("health", ({ world, severity }) => severity === "INVALID" && failed.push(world));
    sim.on("step", ({ t }) => times.push(t));
    sim.apply_wrench("cable", { force: [1e4, 0, 0] });
    await expect(sim.run(0.1)).rejects.toThrow("my bug");
    expect([failed, times.at(-1)]).toEqual([[0, 1, 2], sim.t]);
    await sim.run(0.1);
  });

  test.each([
    ["route", 2],
    ["step", 1],
    ["progress", 1],
    ["reset", 1],
  ])("on %s costs the next listener nothing, and can be removed", async (name, count) => {
    const sim = await clampedCable();
    sim.add_ground();
    const next = vi.fn();
    sim.on(name, fail).on(name, next);
    await expect(sim.step(3).then(() => sim.reset())).rejects.toThrow("my bug");
    expect(next).toHaveBeenCalledTimes(count);
    await sim.off(name, fail).reset().step();
  });
});
