import { describe, expect, test } from "vitest";
import { build, Scene, SceneError, SimulationError, UnknownNameError } from "../../src/index.ts";
import { clampedCable, draggedRope, everything, expectClose, openSim, refusal } from "../support/sims.ts";

describe("build", () => {
  test("options override the scene's, and later edits of the scene do not reach the sim", async () => {
    const scene = new Scene({ worlds: 2, dt: 0.02 });
    scene.add_rod("cable", { length: 0.3, radius: 0.003, clamp: "start" });
    for (const source of [scene, JSON.parse(scene.to_json())]) {
      const sim = await openSim({ worlds: 3 }, source);
      expect([sim.worlds, sim.dt, sim.physics_step, sim.device, sim.t]).toEqual([3, 0.02, 0.00125, "cpu", 0]);
    }
    const sim = await openSim({}, scene);
    scene.add_ground();
    expect(Object.keys(sim.routes())).toEqual(["cable"]);
  });

  test('"auto" says that it took the CPU for one world', async () => {
    const sim = await clampedCable({ device: "auto" });
    expect(sim.routes().cable.reasons.join()).toContain('device "auto" chose the CPU');
  });

  test("bad options name the field", async () => {
    expect((await refusal(() => build({ thread: 2 }), SceneError)).fix).toContain('"threads"');
    expect((await refusal(() => build({ threads: 0 }), SceneError)).field).toBe("threads");
    expect((await refusal(() => build("scene.json"), SceneError)).fix).toContain("from_json");
  });

  test("an empty sim steps", async () => {
    const sim = await openSim();
    await sim.step(3);
    expect(sim.state()).toEqual({ t: [0.03] });
  });
});

describe("stepping", () => {
  test("step and run count whole periods", async () => {
    const sim = await clampedCable();
    await sim.step();
    await sim.step(2);
    await sim.run(0.074);
    expect([sim.t, sim.get("t"), sim.physics_steps]).toEqual([0.1, 0.1, 80]);
    for (const call of [() => sim.step(1.5), () => sim.step(-1), () => sim.run(NaN), () => sim.settle("1")]) {
      await refusal(call, SceneError);
    }
    expect(sim.t).toBe(0.1);
  });

  test("the result does not depend on how the time is cut into calls, or on who listens", async () => {
    const [whole, pieces] = [await draggedRope(), await draggedRope()];
    for (const sim of [whole, pieces]) sim.drive("hand", { velocity: [0.1, 0.2, 0], duration: 0.255 });
    await whole.run(0.4);
    await pieces.step(7);
    await pieces.contacts();
    await pieces.snapshot();
    await pieces.run(0.13, { record: "all", signal: new AbortController().signal });
    pieces.on("step", () => {});
    await pieces.step(20);
    expect(everything(pieces)).toEqual(everything(whole));
  });

  test("in flight, reads give the last state and commands wait for the next call", async () => {
    const sim = await draggedRope();
    const flight = sim.step(5);
    sim.set_pose("hand", { pos: [0, 0, 0.051] });
    sim.drive("hand", { velocity: [0, 1, 0] });
    expect([sim.t, sim.get("hand.pos")]).toEqual([0, [0, 0, 0.05]]);
    await flight;
    expect(sim.get("hand.pos")).toEqual([0, 0, 0.051]);
    await sim.step();
    expectClose(sim.get("hand.pos"), [0, 0.01, 0.051]);
  });

  test("in flight, a second step, reset, restore and add_* say to await", async () => {
    const sim = await clampedCable();
    const saved = await sim.snapshot();
    const flight = sim.run(0.05);
    const calls = [
      () => sim.step(),
      () => sim.run(1),
      () => sim.reset(),
      () => sim.restore(saved),
      () => sim.add_ground(),
    ];
    for (const error of await Promise.all(calls.map((call) => refusal(call, SimulationError)))) {
      expect(error.message).toContain("await");
    }
    await flight;
    expect(sim.t).toBe(0.05);
  });

  test("awaited reads wait their turn", async () => {
    const sim = await draggedRope({ worlds: 2 });
    const [, first, second, saved] = await Promise.all([
      sim.run(0.5),
      sim.contacts(),
      sim.contacts({ world: 1 }),
      sim.snapshot(),
    ]);
    expect(first.length).toBeGreaterThan(0);
    expect([second, saved.t]).toEqual([first, 0.5]);
  });

  test("the scene can change before the first step and after a full reset, and queued commands survive that", async () => {
    const sim = await openSim({ worlds: 2 });
    sim.add_box("cart", { size: [0.1, 0.1, 0.1], kinematic: true });
    sim.drive("cart", { velocity: [1, 0, 0] });
    await sim.ready();
    sim.add_ground("floor", { z: -1 });
    await sim.step(10);
    expectClose(sim.get("cart.pos"), [0.1, 0, 0]);
    expect((await refusal(() => sim.add_ground(), SimulationError)).fix).toContain("reset");
    sim.reset({ worlds: [0, 1] });
    await refusal(() => sim.add_ground(), SimulationError);
    sim.reset();
    sim.add_rod("cable", { length: 0.3, radius: 0.003, pos: [0, 0, 1], clamp: "start" });
    await sim.step(10);
    expect(sim.get("cart.pos")).toEqual([0, 0, 0]);
    expect(sim.get("cable.points").at(-1)[2]).toBeLessThan(0.99);
  });

  test("an abort rejects with its reason at a period's end, and the sim goes on as if never stopped", async () => {
    const [sim, other] = [await clampedCable(), await clampedCable()];
    const stop = new AbortController();
    sim.on("step", ({ t }) => t > 0.065 && stop.abort("enough"));
    await expect(sim.run(1, { signal: stop.signal })).rejects.toBe("enough");
    await expect(sim.run(1, { signal: stop.signal })).rejects.toBe("enough");
    expect(sim.t).toBe(0.07);
    await sim.step(3);
    await other.step(10);
    expect(everything(sim)).toEqual(everything(other));
  });

  test("a timer can abort a run that would take days", async () => {
    const sim = await clampedCable();
    await expect(sim.run(1e7, { every: 1e6, signal: AbortSignal.timeout(30) })).rejects.toThrow(/timeout/);
    expect(sim.get("t")).toBe(sim.t);
  });

  test("a closed sim can be read but not used, and closing ends a run", async () => {
    const sim = await clampedCable();
    sim.on("step", ({ t }) => t > 0.015 && sim[Symbol.dispose]());
    expect((await refusal(() => sim.run(1), SimulationError)).message).toContain("closed");
    for (const call of [
      () => sim.step(),
      () => sim.reset(),
      () => sim.apply_wrench("cable", {}),
      () => sim.contacts(),
    ]) {
      await refusal(call, SimulationError);
    }
    expect(sim.get("t")).toBe(0.02);
  });
});

describe("events", () => {
  test("they come in order, before the call resolves, with the state of their time", async () => {
    const sim = await clampedCable();
    const heard = [];
    sim.on("route", ({ name, route }) => heard.push(`${name} ${route}`));
    sim.on("step", ({ t }) => heard.push(`step ${t} ${sim.get("t")}`));
    sim.on("progress", ({ done, total }) => heard.push(`${done}/${total}`));
    sim.on("reset", ({ worlds }) => heard.push(`reset ${worlds} ${sim.t}`));
    await sim.step(2);
    sim.reset();
    await sim.step();
    expect(heard).toEqual([
      "cable rod_vbd",
      "step 0.01 0.01",
      "1/2",
      "step 0.02 0.02",
      "2/2",
      "reset 0 0",
      "step 0.01 0.01",
      "1/1",
    ]);
  });

  test("once hears one event, off removes a listener, and progress ends at the total", async () => {
    const sim = await clampedCable();
    const [times, progress] = [[], []];
    const never = () => times.push(NaN);
    sim
      .once("step", ({ t }) => times.push(t))
      .on("step", never)
      .off("step", never);
    sim.on("progress", ({ done }) => progress.push(done));
    await sim.step(251);
    expect(times).toEqual([0.01]);
    expect([progress.length <= 100, progress.at(-1)]).toEqual([true, 251]);
    expect((await refusal(() => sim.on("steps", never), UnknownNameError)).fix).toContain('"step"');
  });

  test("a listener that throws ends the call at that period", async () => {
    const sim = await clampedCable();
    sim.once("step", () => {
      throw new Error("mine");
    });
    await expect(sim.step(5)).rejects.toThrow("mine");
    await sim.step();
    expect(sim.get("t")).toBe(0.02);
  });
});
