/** When the stick anchor holds, lets go and takes hold again, what it leaves alone, and that it is part of the state. */
import type { Contact, Flags, GripEvent, Sim, Vec3 } from "../../index.ts";
import { grip_rig, twist_grip, type GripRigOptions } from "../../scenes/index.ts";
import { between, CpuOnly, law, logBetween, oneOf, wholeBetween, type Law } from "../law.ts";
import { CUBE, cubeOnTable, CUBES, gripEvents, limitOf, push, restingCube, travel, type Cube } from "../rigs/cube.ts";
import { last, sum } from "../rigs/curves.ts";
import { G, usb } from "../rigs/rods.ts";
import { addHandle, drift } from "../rigs/running.ts";
import type { Trial } from "../trial.ts";

const kinds = (events: { kind: string }[]): string => events.map(({ kind }) => kind).join(", ") || "none";

/** Anything that moves puts a chain under the chain-grip rule. */
const addBystander = (sim: Sim): string => addHandle(sim, "bystander", [0, 0, 5]);

/** How far the cube creeps in 2 s, in µm, under `load` times its limit, once it has slid and stopped. */
async function creepAfterSliding(
  trial: Trial,
  cube: Cube,
  anchor: Flags["stick_anchor"],
  load: number,
): Promise<number> {
  const sim = await restingCube(trial, cube, anchor);
  push(sim, cube, 1.2);
  await sim.run(0.2);
  push(sim, cube, load);
  await sim.run(1.5);
  return 1e6 * (await travel(sim, 2));
}

/** The pairs of objects among contacts or events, such as "box ground". */
function pairsOf(list: (Contact | GripEvent)[]): string[] {
  const objects = list.map(({ a, b }) => [a, b].map((name) => name.split("/")[0]));
  return [...new Set(objects.map((pair) => pair.sort().join(" ")))].sort();
}

const CABLES = { radius: between(0.002, 0.005) };

const RELEASE: Law[] = [
  law("A1", "a pair lets go when its pull would pass the friction cone", {
    fixed: [{ ...CUBE, load: 1.02 }],
    ranges: { ...CUBES, load: between(1.02, 1.5) },
    draws: [2, 20],
    cpuOnly: CpuOnly.EVENTS,
    async check(trial, { load, ...cube }) {
      const sim = await restingCube(trial, cube);
      const events = gripEvents(sim);
      push(sim, cube, 0.9);
      await sim.run(0.3);
      trial.equal("events at 0.9 of the limit", kinds(events), "none");
      push(sim, cube, load);
      trial.above("slide over theory's", (await travel(sim, 0.3)) / (((load - 1) * cube.mu * G * 0.3 ** 2) / 2), 0.68);
      const [{ kind, world, a, b, t } = { t: NaN }] = events;
      trial.equal(
        "first event",
        kind ? `${kind} of ${b} on ${a} in world ${world}` : "none",
        "slip of cube on ground in world 0",
      );
      trial.below("delay", t - 0.6, 0.02, "s");
    },
  }),

  law("A1b", "it lets go at its cap too, and then creeps as it does unanchored", {
    fixed: [{ ...CUBE, load: 0.3 }],
    ranges: { ...CUBES, load: between(0.3, 0.9) },
    cpuOnly: CpuOnly.SETTINGS,
    async check(trial, { load, ...cube }) {
      const [capped, unanchored] = [
        await restingCube(trial, cube, { cap: 1e-5 }),
        await restingCube(trial, cube, false),
      ];
      const events = gripEvents(capped);
      for (const sim of [capped, unanchored]) {
        push(sim, cube, load);
        await sim.run(0.5);
      }
      trial.equal("events", kinds(events), "slip");
      trial.near("creep", await travel(capped, 1), await travel(unanchored, 1), { relative: 1e-3, unit: "m" });
    },
  }),

  law("A1c", "while a pair slides its rows are MuJoCo's own, bit for bit", {
    fixed: [{ ...CUBE, speed: 4 }],
    ranges: { ...CUBES, speed: between(5, 6) },
    cpuOnly: CpuOnly.ROWS,
    async check(trial, { speed, ...cube }) {
      const slide = async (anchored: boolean): Promise<unknown> => {
        const sim = await cubeOnTable(trial, cube, anchored);
        sim.drive("table", { velocity: [speed, 0, 0] });
        await sim.run(0.6);
        trial.near("dragged to", sim.get("cube.vel")[0], 0.6 * cube.mu * G, { relative: 0.01, unit: "m/s" });
        return sim.state(["cube"]);
      };
      trial.same("with the anchor off", await slide(true), await slide(false));
    },
  }),

  law("A2", "a pair that slid sticks again under its limit", {
    fixed: [0.7, 0.95].map((load) => ({ ...CUBE, load })),
    ranges: { ...CUBES, load: between(0.05, 0.95) },
    async check(trial, { load, ...cube }) {
      trial.below("creep", await creepAfterSliding(trial, cube, true, load), trial.cpuOrGpu(0.01, 0.1), "µm");
    },
  }),

  law("A2b", "with restick 0.5 it sticks under half its limit, and creeps on above that, as the report says", {
    fixed: [0.7, 0.95].map((load) => ({ ...CUBE, load })),
    ranges: { ...CUBES, load: between(0.55, 0.95) },
    cpuOnly: CpuOnly.SETTINGS,
    async check(trial, { load, ...cube }) {
      const unanchored = await creepAfterSliding(trial, cube, false, load);
      // There must be a creep to compare with, and creep goes as 1 / impratio.
      trial.above("unanchored, as at impratio 300", (unanchored * (cube.impratio ?? 300)) / 300, 0.1, "µm");
      trial.near("over half", await creepAfterSliding(trial, cube, { restick: 0.5 }, load), unanchored, {
        relative: 0.01,
        unit: "µm",
      });
      trial.below("under half", await creepAfterSliding(trial, cube, { restick: 0.5 }, 0.4), 0.01, "µm");
    },
  }),

  law("A3", "one step without contact drops a pair's anchor, and the next touch starts afresh", {
    fixed: [{ ...CUBE, load: 0.6, shift: 0.01 }],
    ranges: { ...CUBES, load: between(0.1, 0.8), shift: between(-0.05, 0.05) },
    async check(trial, { load, shift, ...cube }) {
      const sim = await restingCube(trial, cube, true, { dt: 1 / 800 });
      push(sim, cube, load);
      await sim.run(0.1);
      trial.equal("corners stuck", (await sim.contacts()).filter(({ stuck }) => stuck).length, 4);
      const [, , height] = sim.get("cube.pos");
      sim.set_pose("cube", { pos: [0, 0, 1] });
      await sim.step();
      trial.equal("contacts in the air", (await sim.contacts()).length, 0);
      push(sim, cube, 0);
      sim.set_pose("cube", { pos: [shift, 0, height], quat_wxyz: [1, 0, 0, 0] });
      await sim.step();
      // An anchor that had been kept would still pull against the old load.
      const pull = sum((await sim.contacts()).map(({ force }) => force[0]));
      trial.below("pull on landing over the limit", Math.abs(pull) / limitOf(cube), 0.001);
      push(sim, cube, 0.3);
      trial.below("moved on landing", await travel(sim, 0.2), 1e-4, "m");
      trial.below("creep", 1e6 * (await travel(sim, 0.3)), trial.cpuOrGpu(0.01, 0.1), "µm");
    },
  }),

  law("A3b", "losing contact is a slip event, and landing a stick event", {
    // The second cube is heavy enough to drag a kinematic table along within a step, if that has too little inertia.
    fixed: [CUBE, { ...CUBE, mass: 100, impratio: 1000 }].map((cube) => ({ ...cube, load: 0.3, shift: 0.01 })),
    ranges: { ...CUBES, load: between(0.1, 0.6), shift: between(-0.05, 0.05) },
    cpuOnly: CpuOnly.EVENTS,
    async check(trial, { load, shift, ...cube }) {
      const sim = await cubeOnTable(trial, cube, true, { dt: 1 / 800 });
      await sim.run(0.2);
      push(sim, cube, load);
      await sim.run(0.2);
      const events = gripEvents(sim);
      sim.set_pose("table", { pos: [0, 0, -1] });
      await sim.step();
      trial.equal("events in the air", kinds(events), "slip");
      sim.set_pose("table", { pos: [shift, 0, -0.05] });
      trial.below("moved on landing", await travel(sim, 0.3), 1e-4, "m");
      trial.equal("last event", last(events).kind, "stick");
      trial.below("creep", 1e6 * (await travel(sim, 0.5)), 0.01, "µm");
    },
  }),

  law("A7", "the anchor's work is booked, and is bounded by the cone's force times the held slip", {
    fixed: [{ ...CUBE, load: 0.6 }],
    ranges: { ...CUBES, load: between(0.2, 0.9) },
    cpuOnly: CpuOnly.ROWS,
    async check(trial, { load, ...cube }) {
      const sim = await restingCube(trial, cube);
      const [x, work, limit] = [sim.get("cube.pos")[0], sim.get("work"), limitOf(cube)];
      push(sim, cube, load);
      const takenByAnchor = (): number => work + load * limit * (sim.get("cube.pos")[0] - x) - sim.get("work");
      await sim.run(0.5);
      // The cube also tilts on its soft contacts, so the slip is that of its bottom face.
      const slip = sim.get("cube.pos")[0] - x - cube.size * sim.get("cube.quat_xyzw")[1];
      const taken = takenByAnchor();
      trial.above("least work over cone × slip", taken / (limit * slip), 0.01);
      trial.below("most work over cone × slip", taken / (limit * slip), 1);
      await sim.run(2);
      trial.near("after holding", takenByAnchor(), taken, { relative: 1e-3, unit: "J" });
    },
  }),

  law(
    "A7b",
    "the held slip is limited to the cone, so a jerk that breaks the hold costs no more than friction can do",
    {
      fixed: [false, true].map((turning) => ({ ...CUBE, turning, speed: 1 })),
      ranges: { ...CUBES, turning: oneOf(false, true), speed: between(0.3, 3) },
      draws: [2, 12],
      cpuOnly: CpuOnly.ROWS,
      async check(trial, { turning, speed, ...cube }) {
        const dt = 1 / 800;
        const jerk = async (anchored: boolean): Promise<number> => {
          const sim = await cubeOnTable(trial, cube, anchored, { dt });
          await sim.run(0.3);
          const before = sim.get("work");
          // Either way the table passes under the cube's corners at `speed`.
          sim.drive(
            "table",
            turning ? { angular_velocity: [0, 0, (Math.SQRT2 * speed) / cube.size] } : { velocity: [speed, 0, 0] },
          );
          await sim.step(2);
          return sim.get("work") - before;
        };
        const extra = Math.abs((await jerk(true)) - (await jerk(false)));
        trial.below("the anchor's work over cone × slip", extra / (limitOf(cube) * speed * 2 * dt), 1);
      },
    },
  ),
];

const COVERAGE: Law[] = [
  law("A4", "a link anchors `partners` partners at a time", {
    fixed: [{ slats: 5, radius: 0.003 }] as { slats: number; radius: number; partners?: number }[],
    ranges: { ...CABLES, slats: wholeBetween(2, 6), partners: oneOf(undefined, 1, 2, 3, 5, 6) },
    draws: [3, 20],
    cpuOnly: CpuOnly.SETTINGS,
    async check(trial, { slats, radius, partners }) {
      const sim = await trial.build({ flags: { stick_anchor: partners === undefined || { partners } } });
      addBystander(sim);
      // The middle link is 0.1 m long, and lies across every slat.
      sim.add_rod("cable", { ...usb(radius).options, length: 0.11, segments: [1, 20, 1], pos: [-0.055, 0, radius] });
      for (let i = 0; i < slats; i++) {
        const x = 0.08 * (i / (slats - 1) - 0.5);
        sim.add_box(`slat${i}`, { size: [0.004, 0.05, 0.01], pos: [x, 0, -0.005], static: true });
      }
      await sim.run(0.5);
      const contacts = await sim.contacts();
      const allowed = partners ?? (sim.flags.stick_anchor ? sim.flags.stick_anchor.partners : 4);
      trial.equal("slats touched", pairsOf(contacts).length, slats);
      trial.equal("slats anchored", pairsOf(contacts.filter(({ stuck }) => stuck)).length, Math.min(slats, allowed));
    },
  }),

  law("A5", "link against link, and a pair with no link or marked shape, are not anchored; a body on a rod is marked", {
    fixed: [{ radius: 0.003, size: 0.1 }],
    ranges: { ...CABLES, size: logBetween(0.02, 0.5) },
    cpuOnly: CpuOnly.EVENTS,
    async check(trial, { radius, size }) {
      const sim = await trial.build();
      const short = { ...usb(radius).options, length: 0.1, segments: 6 };
      sim.add_ground();
      sim.add_rod("under", { ...short, pos: [-0.05, 0.01, radius] });
      sim.add_rod("over", { ...short, pos: [0.01, -0.05, 3 * radius], direction: [0, 1, 0] });
      sim.add_box("box", { size: [size, size, size], pos: [1, 0, size / 2] });
      sim.add_box("plug", { size: [size, size, size], pos: [-1, 0, size / 2] });
      sim.add_rod("lead", { ...short, length: 0.03, segments: 3, pos: [-1, 0, size], direction: [0, 0, 1] });
      sim.attach("crimp", { rod: "lead", at: "start", to: "plug", joint: "weld" });
      const events = gripEvents(sim);
      await sim.run(0.5);
      trial.equal(
        "touching",
        pairsOf(await sim.contacts()).join(", "),
        "box ground, ground over, ground plug, ground under, over under",
      );
      trial.equal("anchored", pairsOf(events).join(", "), "ground over, ground plug, ground under");
    },
  }),

  law("A5b", "a scene with neither is the same bit for bit with the anchor on and off", {
    fixed: [
      { body: "box", height: 0.1, mu: 0.5 },
      { body: "cable", height: 0.05, mu: 0.5 },
    ],
    ranges: { body: oneOf("box", "cable"), height: between(0.05, 0.2), mu: between(0.2, 1) },
    async check(trial, { body, height, mu }) {
      const drop = async (stick_anchor: boolean): Promise<unknown> => {
        const sim = await trial.build({ gravity: [1, 0, -G], flags: { stick_anchor } });
        sim.add_ground();
        if (body === "box") sim.add_box("box", { size: [0.05, 0.04, 0.03], pos: [0, 0, height], rpy: [0.2, 0.3, 0] });
        else sim.add_rod("cable", { ...usb().options, length: 0.2, segments: 8, pos: [0, 0, height] });
        sim.set_friction(body, "ground", mu);
        await sim.run(0.6);
        return sim.state();
      };
      trial.same("with the anchor off", await drop(true), await drop(false));
    },
  }),

  law("A6", "a gripped cable's links anchor to a table too", {
    fixed: [{ load: 0.3, mu: 0.4, radius: 0.003 }],
    ranges: { load: between(0.1, 0.3), mu: between(0.3, 0.8), radius: between(0.002, 0.003) },
    draws: [1, 6],
    async check(trial, { load, mu, radius }) {
      const creep = async (stick_anchor: boolean): Promise<number> => {
        // The side load is along the table's edge, over which the cable's end droops. Its bend keeps it from rolling.
        const sim = await trial.build({ gravity: [0, load * mu * G, -G], flags: { stick_anchor } });
        // It can collide, so MuJoCo has it as a body of huge inertia, which must not disturb the solve.
        sim.add_sphere("bystander", { radius: 0.005, pos: [0, 0, 5], kinematic: true });
        sim.add_box("table", { size: [1, 1, 0.1], pos: [-0.5, 0, -0.05], static: true });
        const points: Vec3[] = [
          [-0.15, 0.1, 0],
          [-0.15, 0, 0],
          [0.06, 0, 0],
        ];
        sim.add_rod("cable", { ...usb(radius).options, points, segments: 12, damping_ratio: 0.3, pos: [0, 0, radius] });
        sim.set_friction("cable", "table", mu);
        // A thinner cable swings for longer.
        await sim.run(radius < 0.003 ? 4 : 2);
        return 1e6 * (await drift(sim, "cable", trial.quickOrFull(2, 5)));
      };
      trial.below("anchored", await creep(true), 1, "µm");
      trial.above("unanchored", await creep(false), 1, "µm");
    },
  }),
];

/** Welded pads touch the cable from the first step on, so an anchor that outlived a reset would pull at once. */
const BOTH_PADS = [{ pads: "welded" as const }, { pads: "sliding" as const }] as Pick<
  Required<GripRigOptions>,
  "pads"
>[];
const GRIPS = { pads: oneOf("welded", "sliding"), squeeze: between(2, 20) };
const QUICK_RAMP = 0.1;
const shortRig = (options: GripRigOptions): ReturnType<typeof grip_rig> => grip_rig({ segments: 10, ...options });

/** All that can be read of one world of the grip rig, but for the time. */
async function everything(sim: Sim, world = 0): Promise<[object, Contact[]]> {
  return [{ ...sim.state(["cable", "hand", "energy", "work"], { world }), t: 0 }, await sim.contacts({ world })];
}

const REPLAY: Law[] = [
  law("A8", "reset, restore and settle take the anchors back, so a replay is the same bit for bit", {
    fixed: BOTH_PADS.map(({ pads }) => ({ pads, squeeze: 4.2, roll: 0.3 })),
    ranges: { ...GRIPS, roll: between(0.1, 1) },
    draws: [1, 8],
    async check(trial, { roll, ...options }) {
      const sim = await trial.build(shortRig(options));
      await twist_grip(sim, { roll, ramp: QUICK_RAMP });
      const [twisted, snapshot] = [await everything(sim), await sim.snapshot()];
      trial.above("contacts stuck", twisted[1].filter(({ stuck }) => stuck).length, 0);
      const untwist = async (): Promise<unknown> => {
        await sim.run(0.1, { targets: { roll: { to: -roll } } });
        return everything(sim);
      };
      const untwisted = await untwist();

      await sim.restore(structuredClone(snapshot));
      trial.same("after restore", [await everything(sim), await untwist()], [twisted, untwisted]);
      sim.reset();
      await twist_grip(sim, { roll, ramp: QUICK_RAMP });
      trial.same("after reset", await everything(sim), twisted);

      await sim.settle(0.05);
      const afterSettling = await untwist();
      sim.reset();
      trial.same("after settle and reset", await untwist(), afterSettling);
    },
  }),

  law("A8b", "a masked reset takes one world's anchors back and leaves the others alone", {
    fixed: BOTH_PADS.map(({ pads }) => ({ pads, squeeze: 4.2, world: 1 })),
    ranges: { ...GRIPS, world: wholeBetween(0, 2) },
    draws: [1, 4],
    async check(trial, { world, ...options }) {
      const worlds = trial.quickOrFull(3, 8);
      const twisted = async (): Promise<Sim> => {
        const sim = await trial.build(shortRig(options), { worlds });
        sim.randomize("cable", "youngs", 5e6, 1e7);
        sim.randomize("cable", "density", 1000, 1400);
        await twist_grip(sim, { ramp: QUICK_RAMP });
        return sim;
      };
      const [sim, untouched] = [await twisted(), await twisted()];
      const first = await everything(sim, world);
      for (const each of [sim, untouched]) await each.run(trial.quickOrFull(0.05, 2));
      sim.reset({ worlds: [world] });
      if (options.pads === "sliding") sim.set_targets({ left: 0.02, right: 0.02 }, { worlds: [world] });
      for (const each of [sim, untouched]) await each.run(0.2);
      for (let other = 0; other < worlds; other++) {
        if (other !== world)
          trial.same("in the others", await everything(sim, other), await everything(untouched, other));
      }
      await sim.run(QUICK_RAMP, { targets: { roll: { to: 0.3 } } });
      trial.same("in the replay", await everything(sim, world), first);
    },
  }),

  law("A9", "identical worlds grip identically, at any world count and thread count", {
    fixed: [{ ...BOTH_PADS[1], squeeze: 4.2, worlds: 3, threads: 2 }],
    ranges: { ...GRIPS, worlds: wholeBetween(2, 9), threads: wholeBetween(1, 3) },
    draws: [1, 6],
    async check(trial, { worlds, threads, ...options }) {
      const [alone, many] = [
        await trial.build(shortRig(options)),
        await trial.build(shortRig(options), { worlds, threads }),
      ];
      for (const sim of [alone, many]) await twist_grip(sim, { ramp: QUICK_RAMP });
      for (let world = 0; world < worlds; world++) {
        trial.same("from a world alone", await everything(many, world), await everything(alone));
      }
    },
  }),
];

export const ANCHOR: Law[] = [...RELEASE, ...COVERAGE, ...REPLAY];
