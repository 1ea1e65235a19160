import { deserialize, serialize } from "node:v8";
import { describe, expect, test } from "vitest";
import { SimulationError } from "../../src/index.ts";
import { law, wholeBetween } from "../support/index.ts";
import { clampedCable, draggedRope, everything, expectClose, refusal } from "../support/sims.ts";

/** Drags the rope over the ground and loads it, so that every kind of history is in play. */
async function play(sim, seconds: number, worlds?: number[]) {
  sim.follow("hand", {
    times: [0.3, 0.7, 1.9],
    pos: [
      [0.02, 0.05, 0.04],
      [-0.1, 0.1, 0.02],
      [0, 0, 0.03],
    ],
    worlds,
  });
  sim.apply_wrench("rope", { force: [0, 0.005, 0], at: 0.8, worlds });
  await sim.run(seconds);
}

const counts = { worlds: wholeBetween(2, 9), threads: wholeBetween(1, 3) };

law(
  "A9 identical worlds give identical results, at any world count and thread count",
  {
    fixed: [
      { worlds: 5, threads: 1 },
      { worlds: 5, threads: 2 },
    ],
    ranges: counts,
    draws: [1, 8],
  },
  async (trial, options) => {
    const sims = [await draggedRope(), await draggedRope(options)];
    trial.sims.push(...sims);
    for (const sim of sims) {
      await play(sim, 0.4);
      for (let i = 0; i < 10; i++) await sim.step();
    }
    const [alone, many] = sims;
    expect((await alone.contacts()).length).toBeGreaterThan(0);
    for (let world = 0; world < options.worlds; world++) {
      expect(everything(many, world)).toEqual(everything(alone, 0));
      expect(await many.contacts({ world })).toEqual(await alone.contacts());
    }
  },
);

law("U6 a reset after 2 s in contact replays the same bits", async (trial) => {
  const sim = await draggedRope();
  trial.sims.push(sim);
  await sim.ready();
  const built = everything(sim);
  await play(sim, 2);
  const first = everything(sim);
  expect((await sim.contacts()).length).toBeGreaterThan(0);
  sim.detach("grip");
  await sim.step();
  sim.reset();
  expect([sim.t, everything(sim)]).toEqual([0, built]);
  await play(sim, 2);
  expect(everything(sim)).toEqual(first);
});

law(
  "U6 a reset of world 3 of 8 replays its bits and leaves the others unchanged",
  { fixed: [{ threads: 1 }, { threads: 2 }] },
  async (trial, { threads }) => {
    const [sim, twin] = [await draggedRope({ worlds: 8, threads }), await draggedRope({ worlds: 8 })];
    trial.sims.push(sim, twin);
    for (const each of [sim, twin]) {
      each.randomize("rope", "friction", 0.2, 0.8);
      await play(each, 0.6);
    }
    const first = everything(sim, 3);
    sim.reset({ worlds: [3] });
    expect([sim.t, sim.get("t", { world: 3 }), sim.get("hand.pos", { world: 3 })]).toEqual([0.6, 0, [0, 0, 0.05]]);
    await play(sim, 0.6, [3]);
    await twin.run(0.6);
    for (let world = 0; world < 8; world++)
      expect(everything(sim, world)).toEqual(world === 3 ? first : everything(twin, world));
  },
);

describe("settle", () => {
  test("reset returns to the settled state, from which a replay is the same as the first time", async () => {
    const sim = await draggedRope();
    await sim.settle(0.53);
    const settled = sim.state(["rope", "energy"]);
    await play(sim, 0.5);
    const first = sim.state(["rope", "hand", "work"]);
    sim.reset();
    expect(sim.state(["rope", "energy"])).toEqual({ ...settled, t: [0] });
    await play(sim, 0.5);
    expect(sim.state(["rope", "hand", "work"])).toEqual({ ...first, t: [0.5] });
  });

  test("drives, paths and wrenches go on after it, and a reset drops them", async () => {
    const sim = await draggedRope();
    sim.drive("hand", { velocity: [0, 0.1, 0] });
    await sim.settle(0.2);
    await sim.run(0.1);
    expectClose(sim.get("hand.pos"), [0, 0.03, 0.05]);
    sim.reset();
    expect(sim.get("hand.vel")).toEqual([0, 0, 0]);
    await sim.run(0.1);
    expectClose(sim.get("hand.pos"), [0, 0.02, 0.05]);
  });

  test("new constants start from the settled state, and a new position from the built pose", async () => {
    const sim = await clampedCable({ worlds: 3 }, { damping_ratio: 1, EI: 0.02 });
    await sim.settle(1);
    const drops = () => sim.state()["cable.points"].map((points) => points[0][2] - points.at(-1)[2]);
    const [sag] = drops();
    sim.set_params("cable", { EI: 0.04, worlds: [1] });
    sim.set_params("cable", { z: 0.8 }, { worlds: [2] });
    await sim.run(0.2);
    expectClose(drops(), [sag, sag, sag], 1e-6);
    sim.reset();
    expectClose([drops(), sim.get("cable/0.pos", { world: 2 })[2]], [sag, sag, 0, 0.8]);
    await sim.run(1);
    expectClose(
      drops().map((drop) => drop / sag),
      [1, 0.5, 1],
      0.005,
    );
  });
});

describe("parameters", () => {
  test("a change applies at once before the first step, keeps queued commands, and survives add_*", async () => {
    const sim = await draggedRope({ worlds: 2 });
    sim.drive("hand", { velocity: [0, 0.1, 0] });
    await sim.ready();
    sim.set_params("hand", { x: [0, 0.25] });
    sim.set_params("rope", { x: [0, 0.25] });
    expect(sim.get("rope.points", { world: 1 })[0]).toEqual([0.25, 0, 0.05]);
    sim.add_box("far", { size: [1, 1, 1], pos: [9, 9, 9], static: true });
    sim.set_params("rope", { mass: 0.02 });
    await sim.run(0.1);
    expect([sim.params("hand", "x"), sim.params("rope", "mass")]).toEqual([
      [0, 0.25],
      [0.02, 0.02],
    ]);
    expectClose(sim.state()["hand.pos"], [
      [0, 0.01, 0.05],
      [0.25, 0.01, 0.05],
    ]);
  });

  test("commands from before a world's reset stay dropped when its parameters change", async () => {
    const sim = await draggedRope({ worlds: 2 });
    sim.drive("hand", { velocity: [0, 0.1, 0] });
    sim.reset({ worlds: [1] });
    sim.set_params("rope", { friction: 0.1 });
    await sim.run(0.1);
    expectClose(sim.state()["hand.pos"], [
      [0, 0.01, 0.05],
      [0, 0, 0.05],
    ]);
  });

  test("redraw draws again for the reset worlds alone, by the seed", async () => {
    const draws = async (seed: number) => {
      const sim = await clampedCable({ worlds: 3, seed });
      sim.randomize("cable", "z", 1, 2);
      await sim.step();
      sim.reset();
      const first = sim.params("cable", "z");
      sim.reset({ worlds: [1], redraw: true });
      const second = sim.params("cable", "z");
      await sim.step();
      expectClose(
        sim.state()["cable.points"].map(([[, , z]]) => z),
        second,
        1e-9,
      );
      return [first, second];
    };
    const [first, second] = await draws(4);
    expect(second.map((z, world) => z === first[world])).toEqual([true, false, true]);
    expect(await draws(4)).toEqual([first, second]);
    expect((await draws(5))[0]).not.toEqual(first);
  });
});

describe("snapshots", () => {
  test("a replay is bit for bit the same, again and again, and in another sim on other threads", async () => {
    const [sim, other] = [await draggedRope({ worlds: 3 }), await draggedRope({ worlds: 3, threads: 2 })];
    sim.set_params("rope", { mass: [0.01, 0.02, 0.03] });
    await sim.settle(0.3);
    await play(sim, 0.2);
    sim.detach("grip", { worlds: [2] });
    const saved = await sim.snapshot();
    const replay = async (target) => {
      const before = [target.t, everything(target), target.params("rope", "mass")];
      await target.run(0.3);
      const after = everything(target);
      target.reset();
      await target.run(0.1);
      return [before, after, everything(target)];
    };
    const first = await replay(sim);
    await other.step();
    for (const [target, copy] of [
      [sim, saved],
      [sim, saved],
      [other, deserialize(serialize(saved))],
    ]) {
      target.drive("hand", { velocity: [1, 0, 0] });
      await target.restore(copy);
      expect(await replay(target)).toEqual(first);
    }
  });

  test("a foreign, damaged or later snapshot is refused, and changes nothing", async () => {
    const sim = await clampedCable();
    const saved = await sim.snapshot();
    await sim.step();
    const before = everything(sim);
    const cases = [
      [await (await clampedCable({}, { radius: 0.0031 })).snapshot(), "another scene"],
      [await (await clampedCable({ worlds: 2 })).snapshot(), "another scene"],
      [JSON.parse(JSON.stringify(saved)), "damaged"],
      [{ ...saved, schema: "alloy-rods.snapshot/2" }, "snapshot/2"],
      [{ ...saved, version: undefined }, "another version"],
      [{ ...saved, version: "0123456789abcdef" }, "another version"],
      [sim.snapshot, "no snapshot"],
      [undefined, "no snapshot"],
    ];
    for (const [wrong, words] of cases)
      expect((await refusal(() => sim.restore(wrong), SimulationError)).message).toContain(words);
    expect([sim.t, everything(sim)]).toEqual([0.01, before]);
  });
});
