/** Coulomb's law: under its friction limit a contact holds without creep, and over it the contact slides. */
import type { RodOptions, Sim } from "../../index.ts";
import { between, law, logBetween, oneOf, type Law } from "../law.ts";
import { CUBE, CUBES, limitOf, push, restingCube, travel } from "../rigs/cube.ts";
import { arcLength, overPeg } from "../rigs/curves.ts";
import { addGripper, DRIVE_NAMES } from "../rigs/gripper.ts";
import { G, limp, NO_GRAVITY, usb } from "../rigs/rods.ts";
import { drift, ramp, slip } from "../rigs/running.ts";
import type { Trial } from "../trial.ts";

/** A rod resting on ground that falls away along x at the angle `slope`. Tilting gravity makes the slope. */
export async function onSlope(trial: Trial, slope: number, mu: number, rod: RodOptions): Promise<Sim> {
  const sim = await trial.build({ gravity: [G * Math.sin(slope), 0, -G * Math.cos(slope)] });
  sim.add_ground();
  sim.add_rod("rod", { length: 0.2, segments: 12, pos: [0, 0, rod.radius], route: "rod_vbd", ...rod });
  sim.set_friction("rod", "ground", mu);
  await sim.run(0.5);
  return sim;
}

async function acceleration(sim: Sim): Promise<number> {
  const before = sim.get("rod/6.vel")[0];
  await sim.run(0.5);
  return (sim.get("rod/6.vel")[0] - before) / 0.5;
}

const LYING = {
  fixed: [0.003, 0.0002, 0.005].map((radius) => ({ radius, mu: 0.4, length: 0.2 })),
  ranges: { radius: logBetween(0.0002, 0.005), mu: between(0.2, 1), length: between(0.15, 0.6) },
  draws: [2, 12] as [number, number],
};

export const FRICTION_LIMIT: Law[] = [
  law("F1", "under its friction limit an anchored cube stays, and an unanchored one creeps", {
    fixed: [0.3, 0.05, 0.9].map((load) => ({ ...CUBE, load, heading: 0 })),
    ranges: { ...CUBES, load: between(0.05, 0.9), heading: between(0, 2 * Math.PI) },
    draws: [3, 30],
    async check(trial, { load, heading, ...cube }) {
      const creep = async (anchored: boolean): Promise<number> => {
        const sim = await restingCube(trial, cube, anchored);
        push(sim, cube, load, heading);
        await sim.run(0.5);
        return 1e6 * (await travel(sim, 2));
      };
      const anchored = await creep(true);
      trial.below("anchored", anchored, trial.cpuOrGpu(0.01, 0.1), "µm");
      trial.above("unanchored", await creep(false), Math.max(0.01, 100 * anchored), "µm");
    },
  }),

  law("F1b", "an anchored cube does not turn under a torque inside its limit either", {
    fixed: [{ ...CUBE, load: 0.6 }],
    ranges: { ...CUBES, load: between(0.05, 0.9) },
    draws: [2, 20],
    async check(trial, { load, ...cube }) {
      const sim = await restingCube(trial, cube);
      // It stands on its corners, this far from its middle.
      const arm = cube.size / Math.SQRT2;
      sim.apply_wrench("cube", { torque: [0, 0, load * limitOf(cube) * arm] });
      await sim.run(0.5);
      const before = sim.get("cube.quat_xyzw")[2];
      await sim.run(2);
      const turn = 2 * (sim.get("cube.quat_xyzw")[2] - before);
      trial.below("a corner's creep", 1e6 * Math.abs(turn) * arm, trial.cpuOrGpu(0.01, 0.1), "µm");
    },
  }),

  law("F2", "over the limit it slides and coasts as Coulomb says, anchored or not", {
    fixed: [1.3, 1.1, 2].map((load) => ({ ...CUBE, load })),
    ranges: { ...CUBES, load: between(1.1, 2) },
    draws: [3, 30],
    async check(trial, { load, ...cube }) {
      const slide = async (anchored: boolean): Promise<number> => {
        const sim = await restingCube(trial, cube, anchored);
        push(sim, cube, load);
        const distance = await travel(sim, 0.6);
        const [speed] = sim.get("cube.vel");
        push(sim, cube, 0);
        trial.near("deceleration", speed ** 2 / (2 * (await travel(sim, 1))), cube.mu * G, {
          relative: 0.05,
          unit: "m/s²",
        });
        return distance;
      };
      const anchored = await slide(true);
      trial.near("against theory", anchored, ((load - 1) * cube.mu * G * 0.6 ** 2) / 2, { relative: 0.03, unit: "m" });
      trial.near("against unanchored", anchored, await slide(false), { relative: 0.005, unit: "m" });
    },
  }),

  law("F3", "a rod lying along a slope holds at 0.98 of the friction limit", {
    ...LYING,
    async check(trial, { radius, mu, length }) {
      const sim = await onSlope(trial, Math.atan(0.98 * mu), mu, { ...usb(radius).options, length });
      trial.below("creep", await drift(sim, "rod", trial.quickOrFull(3, 10)), 1e-6, "m");
    },
  }),

  law("F3b", "at 1.1 of the limit it slides at g (sin α − μ cos α)", {
    ...LYING,
    async check(trial, { radius, mu, length }) {
      const slope = Math.atan(1.1 * mu);
      const sim = await onSlope(trial, slope, mu, { ...usb(radius).options, length });
      const expected = G * (Math.sin(slope) - mu * Math.cos(slope));
      trial.near("acceleration", await acceleration(sim), expected, { relative: 0.02, unit: "m/s²" });
    },
  }),

  law("F4", "a rope half way round a drum holds without creep at 0.96 exp(μπ), and slips at 1.04", {
    fixed: [0.2, 0.4].map((mu) => ({ mu, drum: 0.05, pull: 1 })),
    ranges: { mu: between(0.2, 0.4), drum: between(0.04, 0.08), pull: between(1, 3) },
    draws: [1, 8],
    async check(trial, { mu, drum, pull }) {
      const radius = 0.0005;
      // The chords between the rope's points must clear the drum too.
      const points = overPeg(1.0013 * (drum + radius), 0.04, 0.02);
      const length = arcLength(points);
      const sim = await trial.build(NO_GRAVITY);
      sim.add_cylinder("drum", { radius: drum, height: 0.1, rpy: [Math.PI / 2, 0, 0], static: true });
      const segments = Math.ceil(length / (drum / 10)) + 1;
      sim.add_rod("rope", { ...limp(0.05, length), radius, points, segments, stretch_damping: 5, bend_damping: 1e-7 });
      sim.set_friction("rope", "drum", mu);
      const load = (at: "start" | "end", times: number): void =>
        sim.apply_wrench("rope", { force: [0, 0, -times * pull], at });
      const limit = Math.exp(mu * Math.PI);
      await ramp(sim, 0.2, (s) => (["start", "end"] as const).forEach((at) => load(at, s)));
      await ramp(sim, 0.4, (s) => load("end", 1 + s * (0.96 * limit - 1)));
      await sim.run(0.3);
      const onTop = `rope/${Math.round(segments / 2)}`;
      trial.below("creep", await slip(sim, onTop, trial.quickOrFull(1, 10)), 1e-6, "m");
      load("end", 1.04 * limit);
      trial.above("slip in 0.15 s", await slip(sim, onTop, 0.15), 0.005, "m");
    },
  }),

  law("F5", "a rod across a slope rolls at (2/3) g sin α", {
    fixed: [{ slope: 0.35, radius: 0.003, mu: 1 }],
    ranges: { slope: between(0.05, 0.5), radius: between(0.002, 0.005), mu: between(0.3, 1) },
    async check(trial, { slope, radius, mu }) {
      const sim = await onSlope(trial, slope, mu, { ...usb(radius).options, direction: [0, 1, 0] });
      trial.near("acceleration", await acceleration(sim), (2 / 3) * G * Math.sin(slope), {
        relative: 0.01,
        unit: "m/s²",
      });
      trial.near("surface speed", sim.get("rod/6.angvel")[1] * radius, sim.get("rod/6.vel")[0], {
        relative: 0.01,
        unit: "m/s",
      });
    },
  }),

  law("F6", "a pinched cable holds 0.9 of 2 μ N, and slides at 1.1", {
    fixed: [{ squeeze: 4, mu: 1, radius: 0.003, pad_mass: 0.2, drive: "servos" }],
    ranges: {
      squeeze: between(2, 6),
      mu: between(0.4, 1),
      radius: between(0.003, 0.004),
      pad_mass: logBetween(0.05, 0.5),
      drive: oneOf(...DRIVE_NAMES.filter((name) => name !== "linkage")),
    },
    draws: [1, 8],
    async check(trial, { squeeze, mu, radius, pad_mass: padMass, drive }) {
      const sim = await trial.build(NO_GRAVITY);
      sim.add_rod("cable", { ...usb(radius).options, length: 0.3, segments: 30, route: "rod_vbd", damping_ratio: 0.7 });
      const hand = addGripper(sim, "hand", { pos: [0.25, 0, 0], padMass, drive });
      sim.set_friction("cable", "hand", mu);
      await sim.ready();
      hand.close(radius, squeeze);
      await sim.run(0.4);
      const pull = (load: number): void =>
        sim.apply_wrench("cable", { force: [load * 2 * mu * squeeze, 0, 0], at: "end" });
      await ramp(sim, 0.4, (s) => pull(0.9 * s));
      await sim.run(0.3);
      trial.below("creep", await slip(sim, "cable/23", trial.quickOrFull(3, 60)), 1e-5, "m");
      pull(1.1);
      trial.above(
        "slip in 0.03 s",
        await slip(sim, "cable/23", 0.03),
        0.005 * ((mu * squeeze) / 4) * (0.003 / radius) ** 2,
        "m",
      );
    },
  }),
];
