/** When the stick anchor holds, lets go and takes hold again, and what it leaves alone. */
import fc from "fast-check";
import { expect } from "vitest";
import { addHandle, between, drift, G, law, quickOrFull, usb } from "../support/index.ts";
import { addCubeOnTable, gripEvents, LIMIT, MU, push, restingCube, travel } from "./cube.ts";

const cable = usb();
const kinds = (events) => events.map(({ kind }) => kind);
/** Anything that moves puts a chain under the chain-grip rule. */
const addBystander = (sim) => addHandle(sim, "bystander", [0, 0, 5]);

law(
  "A1 a pair lets go when its pull would pass the friction cone",
  { fixed: { share: 1.02 }, ranges: { share: between(1.02, 1.5) } },
  async (trial, { share }) => {
    const sim = await restingCube(trial, true);
    const events = gripEvents(sim);
    push(sim, 0.9);
    await sim.run(0.3);
    expect(events).toEqual([]);
    push(sim, share);
    trial.above("slide", await travel(sim, 0.3), 0.003, "m");
    expect(events[0]).toMatchObject({ kind: "slip", world: 0, a: "ground", b: "cube" });
    trial.below("delay", events[0].t - 0.6, 0.02, "s");
  },
);

law("A1 or its cap, and then creeps as it does unanchored", { fixed: { share: 0.3 } }, async (trial, { share }) => {
  const [capped, unanchored] = [await restingCube(trial, { cap: 1e-5 }), await restingCube(trial, false)];
  const events = gripEvents(capped);
  for (const sim of [capped, unanchored]) {
    push(sim, share);
    await sim.run(0.5);
  }
  expect(kinds(events)).toEqual(["slip"]);
  trial.near("creep", await travel(capped, 1), await travel(unanchored, 1), { relative: 1e-3, unit: "m" });
});

law(
  "A1 while a pair slides its rows are MuJoCo's own, bit for bit",
  { fixed: { speed: 4 }, ranges: { speed: between(3.5, 6) } },
  async (trial, { speed }) => {
    const slide = async (stick_anchor) => {
      const sim = await trial.build({ flags: { stick_anchor } });
      addCubeOnTable(sim);
      sim.drive("table", { velocity: [speed, 0, 0] });
      await sim.run(0.6);
      trial.near("dragged to", sim.get("cube.vel")[0], 0.6 * MU * G, { relative: 0.01, unit: "m/s" });
      return sim.state(["cube"]);
    };
    expect(await slide(true)).toEqual(await slide(false));
  },
);

law(
  "A2 a pair that slid sticks again under restick times its limit",
  { fixed: [{ share: 0.7 }, { share: 0.95 }], ranges: { share: between(0.55, 0.95) } },
  async (trial, { share }) => {
    const creepAfterSliding = async (stick_anchor, load) => {
      const sim = await restingCube(trial, stick_anchor);
      push(sim, 1.2);
      await sim.run(0.2);
      push(sim, load);
      await sim.run(1.5);
      return 1e6 * (await travel(sim, 2));
    };
    const unanchored = await creepAfterSliding(false, share);
    trial.above("unanchored", unanchored, 0.1, "µm");
    trial.near("restick 0.5", await creepAfterSliding({ restick: 0.5 }, share), unanchored, {
      relative: 0.01,
      unit: "µm",
    });
    trial.below("restick 0.5, under half the limit", await creepAfterSliding({ restick: 0.5 }, 0.4), 0.01, "µm");
    trial.below("the default", await creepAfterSliding(true, share), 0.01, "µm");
  },
);

law(
  "A3 one step without contact drops a pair's anchor, and the next touch starts afresh",
  { fixed: { share: 0.3, shift: 0.01 }, ranges: { share: between(0.1, 0.6), shift: between(-0.05, 0.05) } },
  async (trial, { share, shift }) => {
    const sim = await trial.build({ dt: 1 / 800 });
    addCubeOnTable(sim);
    await sim.run(0.2);
    push(sim, share);
    await sim.run(0.2);
    const events = gripEvents(sim);
    sim.set_pose("table", { pos: [0, 0, -1] });
    await sim.step();
    expect(kinds(events)).toEqual(["slip"]);
    sim.set_pose("table", { pos: [shift, 0, -0.05] });
    trial.below("moved on landing", await travel(sim, 0.3), 1e-4, "m");
    expect(events.at(-1).kind).toBe("stick");
    trial.below("creep", 1e6 * (await travel(sim, 0.5)), 0.01, "µm");
  },
);

law(
  "A4 a link anchors `partners` partners at a time",
  {
    fixed: [{ slats: 5, partners: undefined }],
    ranges: { slats: fc.integer({ min: 2, max: 6 }), partners: fc.integer({ min: 1, max: 6 }) },
    draws: [3, 20],
  },
  async (trial, { slats, partners }) => {
    const sim = await trial.build({ flags: { stick_anchor: { partners } } });
    addBystander(sim);
    // The middle link is 0.1 m long, and lies across every slat.
    sim.add_rod("cable", { ...cable.options, length: 0.11, segments: [1, 20, 1], pos: [-0.055, 0, cable.radius] });
    for (let i = 0; i < slats; i++) {
      const x = 0.08 * (i / (slats - 1) - 0.5);
      sim.add_box(`slat${i}`, { size: [0.004, 0.05, 0.01], pos: [x, 0, -0.005], static: true });
    }
    await sim.run(0.5);
    const contacts = await sim.contacts({ world: 0 });
    const slatsOf = (some) => new Set(some.map(({ a, b }) => (a === "cable/1" ? b : a))).size;
    expect(slatsOf(contacts)).toBe(slats);
    expect(slatsOf(contacts.filter(({ stuck }) => stuck))).toBe(Math.min(slats, partners ?? 4));
  },
);

law("A5 link against link, and a pair with no link or marked shape, are not anchored", async (trial) => {
  const sim = await trial.build();
  const short = { ...cable.options, length: 0.1, segments: 6 };
  sim.add_ground();
  sim.add_rod("under", { ...short, pos: [-0.05, 0.01, cable.radius] });
  sim.add_rod("over", { ...short, pos: [0.01, -0.05, 3 * cable.radius], direction: [0, 1, 0] });
  sim.add_box("box", { size: [0.1, 0.1, 0.1], pos: [1, 0, 0.05] });
  const events = gripEvents(sim);
  await sim.run(0.5);
  const pairsOf = (list) =>
    new Set(
      list.map(({ a, b }) =>
        [a, b]
          .map((name) => name.split("/")[0])
          .sort()
          .join(" "),
      ),
    );
  expect([...pairsOf(await sim.contacts({ world: 0 }))]).toEqual(expect.arrayContaining(["over under", "box ground"]));
  expect(pairsOf(events)).toEqual(new Set(["ground under", "ground over"]));
});

law(
  "A5 a scene with neither is the same bit for bit with the anchor on and off",
  {
    fixed: [
      { body: "box", height: 0.1 },
      { body: "cable", height: 0.05 },
    ],
    ranges: { body: fc.constantFrom("box", "cable"), height: between(0.05, 0.2) },
  },
  async (trial, { body, height }) => {
    const drop = async (stick_anchor) => {
      const sim = await trial.build({ gravity: [1, 0, -G], flags: { stick_anchor } });
      sim.add_ground();
      if (body === "box") sim.add_box("box", { size: [0.05, 0.04, 0.03], pos: [0, 0, height], rpy: [0.2, 0.3, 0] });
      else sim.add_rod("cable", { ...cable.options, length: 0.2, segments: 8, pos: [0, 0, height] });
      await sim.run(0.6);
      return sim.state();
    };
    expect(await drop(true)).toEqual(await drop(false));
  },
);

law(
  "A6 a gripped cable's links anchor to a table too",
  { fixed: { share: 0.3, mu: 0.4 }, ranges: { share: between(0.1, 0.3), mu: between(0.3, 0.8) }, draws: [0, 6] },
  async (trial, { share, mu }) => {
    const creep = async (stick_anchor) => {
      // The side load is along the table's edge, over which the cable's end droops. Its bend keeps it from rolling.
      const sim = await trial.build({ gravity: [0, share * mu * G, -G], flags: { stick_anchor } });
      addBystander(sim);
      sim.add_box("table", { size: [1, 1, 0.1], pos: [-0.5, 0, -0.05], static: true });
      const points = [
        [-0.15, 0.1, 0],
        [-0.15, 0, 0],
        [0.06, 0, 0],
      ];
      sim.add_rod("cable", { ...cable.options, points, segments: 12, damping_ratio: 0.3, pos: [0, 0, cable.radius] });
      sim.set_friction("cable", "table", mu);
      await sim.run(2);
      return 1e6 * (await drift(sim, "cable", quickOrFull(2, 5)));
    };
    trial.below("anchored", await creep(true), 1, "µm");
    trial.above("unanchored", await creep(false), 1, "µm");
  },
);

law(
  "A7 the anchor's work is booked, and is bounded by the cone's force times the held slip",
  { fixed: { share: 0.6 }, ranges: { share: between(0.2, 0.9) } },
  async (trial, { share }) => {
    const sim = await restingCube(trial, true);
    const [x, work] = [sim.get("cube.pos")[0], sim.get("work")];
    push(sim, share);
    const anchorsWork = () => sim.get("work") - work - share * LIMIT * (sim.get("cube.pos")[0] - x);
    await sim.run(0.5);
    // The cube also tilts on its soft contacts, so the slip is that of its bottom face.
    const slip = sim.get("cube.pos")[0] - x - 0.15 * 2 * sim.get("cube.quat_xyzw")[1];
    const taken = -anchorsWork();
    trial.above("least work over cone x slip", taken / (LIMIT * slip), 0.01);
    trial.below("most work over cone x slip", taken / (LIMIT * slip), 1);
    await sim.run(2);
    trial.near("after holding", -anchorsWork(), taken, { relative: 1e-3, unit: "J" });
  },
);
