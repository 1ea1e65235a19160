/**
 * A gripper twists a cable and holds it. The rig and the figures of G1 to G5 are those of alloy's report on this creep.
 * "Follow" is the cable end's turn over the wrist's. The pads' depth on the chain is a calibration, not a prediction:
 * the contacts' softness was chosen to give the report's.
 */
import type { Flags, Sim } from "../../index.ts";
import { grip_rig, read_grip, twist_grip, type GripReading, type GripRigOptions } from "../../scenes/index.ts";
import { between, CpuOnly, law, logBetween, oneOf, overriding, wholeBetween, type Law } from "../law.ts";
import { mean } from "../rigs/curves.ts";
import { NO_GRAVITY, usb } from "../rigs/rods.ts";
import type { Trial } from "../trial.ts";

/** The rig's options, how far its wrist rolls, and the friction between the pads and the cable. */
interface Grip extends GripRigOptions {
  roll: number;
  mu?: number;
  impratio?: number;
}

const RIG = { pads: "sliding", radius: 0.003, pad_mass: 0.2, squeeze: 4.2, roll: 0.3 } satisfies Grip;
type Rig = Grip & Required<Pick<Grip, keyof typeof RIG>>;
const rig = (changes: Partial<Grip> = {}): Rig => ({ ...RIG, ...changes });

const PADS = oneOf("sliding", "welded");
const ROLL = between(0.1, 1);
const MU = overriding(between(0.4, 1.5));
const IMPRATIO = overriding(logBetween(100, 1000));
const RADIUS = between(0.002, 0.004);
const PAD_MASS = logBetween(0.02, 0.5);
/** Heavier pads sag on their rolled slides and bend the cable sideways, which turns its end by 0.0002 with no slip. */
const LIGHT_PADS = logBetween(0.02, 0.1);
const SQUEEZE = between(2, 20);

const LENGTH = 0.4;
/** From the clamp to the pads' edge. */
const FREE_SPAN = 0.378;
const UNANCHORED = { stick_anchor: false };

/** The rig once its wrist has rolled. */
async function twisted(trial: Trial, { roll, mu, impratio, ...options }: Grip, flags: Flags = {}): Promise<Sim> {
  const scene = grip_rig(options);
  if (mu !== undefined) scene.set_friction("cable", "hand", mu);
  const sim = await trial.build(scene, { flags: { impratio, ...flags } });
  await twist_grip(sim, { roll });
  return sim;
}

/** Readings now, and at each of `times` seconds from now. */
async function hold(sim: Sim, times: number[]): Promise<GripReading[]> {
  const [start, readings] = [sim.t, [await read_grip(sim)]];
  for (const seconds of times) {
    await sim.run(start + seconds - sim.t);
    readings.push(await read_grip(sim));
  }
  return readings;
}

/** The depth was calibrated for the report's pads and roll. With others, the pads' weight adds to the squeeze differently. */
function checkDepth(trial: Trial, grip: Grip, { depth }: GripReading, millimetres: number): void {
  if (grip.roll !== RIG.roll || grip.pad_mass !== RIG.pad_mass || grip.mu !== undefined || grip.impratio !== undefined)
    return;
  trial.near("pad depth (calibrated)", 1e3 * depth, millimetres, { absolute: 0.005, unit: "mm" });
}

export const GRIP_CREEP: Law[] = [
  law("G1", "the anchored grip holds the cable at 1.0000", {
    fixed: [rig(), rig({ pads: "welded" })],
    ranges: { pads: PADS, roll: ROLL, mu: MU, pad_mass: LIGHT_PADS, impratio: IMPRATIO },
    async check(trial, grip) {
      for (const reading of await hold(await twisted(trial, grip), trial.quickOrFull([0.7, 2], [0.7, 5, 60]))) {
        trial.near("follow", reading.follow, 1, { absolute: 1e-4 });
        checkDepth(trial, grip, reading, 0.1);
      }
    },
  }),

  // Inside the friction cone the creep is viscous. It is in proportion to the twist, so follow depends on neither roll nor μ.
  law("G2", "without the anchor it creeps back to 0.9931 in 5 s", {
    fixed: [rig()],
    ranges: { roll: ROLL, mu: MU, pad_mass: LIGHT_PADS },
    cpuOnly: CpuOnly.ROWS,
    async check(trial, grip) {
      const [rampEnd, early, late] = await hold(await twisted(trial, grip, UNANCHORED), [0.7, 5]);
      trial.near("ramp's end", rampEnd.follow, 1, { absolute: 1e-4 });
      trial.near("0.7 s", early.follow, 0.9997, { absolute: 1e-4 });
      trial.near("5 s", late.follow, 0.9931, { absolute: 0.001 });
      checkDepth(trial, grip, late, 0.1);
    },
  }),

  law("G3", "without the anchor, at impratio 30, it creeps back to 0.8651", {
    fixed: [rig()],
    ranges: { roll: ROLL, mu: MU, pad_mass: LIGHT_PADS },
    cpuOnly: CpuOnly.ROWS,
    async check(trial, grip) {
      const sim = await twisted(trial, grip, { ...UNANCHORED, impratio: 30 });
      const [rampEnd, early, late] = await hold(sim, [0.7, 5]);
      trial.near("ramp's end", rampEnd.follow, 0.9976, { absolute: 0.001 });
      trial.near("0.7 s", early.follow, 0.9828, { absolute: 0.001 });
      trial.near("5 s", late.follow, 0.8651, { absolute: 0.01 });
      checkDepth(trial, grip, late, 0.1);
    },
  }),

  law("G4", "without the chain-grip rule it follows half the twist and loses it", {
    fixed: [rig()],
    ranges: { roll: ROLL, pad_mass: PAD_MASS },
    healthy: false,
    cpuOnly: CpuOnly.ROWS,
    async check(trial, grip) {
      const [rampEnd, early] = await hold(await twisted(trial, grip, { chain_grip: false }), [0.7]);
      trial.near("ramp's end", rampEnd.follow, 0.5, { absolute: 0.05 });
      trial.near("0.7 s", early.follow, 0.08, { absolute: 0.05 });
      checkDepth(trial, grip, early, 1.54);
    },
  }),

  law("G5", "unanchored creep over 5 s is the report's 0.69, 0.08 and 0.01 % at impratio 300, 1,000 and 3,000", {
    fixed: [rig()],
    ranges: { roll: ROLL, mu: MU },
    cpuOnly: CpuOnly.ROWS,
    async check(trial, grip) {
      let before = Infinity;
      for (const [impratio, percent] of Object.entries({ 300: 0.69, 1000: 0.08, 3000: 0.01 })) {
        const [, late] = await hold(await twisted(trial, grip, { ...UNANCHORED, impratio: Number(impratio) }), [5]);
        const creep = 100 * (1 - late.follow);
        trial.near(`creep at ${impratio}`, creep, percent, { absolute: Math.max(0.005, 0.05 * percent), unit: "%" });
        trial.below("creep × impratio over the one before", (creep * Number(impratio)) / before, 1);
        before = creep * Number(impratio);
      }
    },
  }),

  law("G6", "the anchored grip does not drift, whatever the cable, the pads, the squeeze and the roll", {
    // With 11 segments the pads straddle a joint.
    fixed: [
      { ...rig({ squeeze: 2, roll: 1 }), segments: 10 },
      { ...rig({ squeeze: 17, roll: 0.9, pad_mass: 0.04, mu: 0.45 }), segments: 11 },
    ],
    fixedInFull: [
      { ...rig({ squeeze: 2, roll: 1 }), segments: 30 },
      { ...rig({ squeeze: 20, roll: 1 }), segments: 10 },
      { ...rig({ squeeze: 20, roll: 1 }), segments: 30 },
    ],
    ranges: {
      pads: PADS,
      radius: RADIUS,
      pad_mass: PAD_MASS,
      mu: MU,
      impratio: IMPRATIO,
      squeeze: SQUEEZE,
      roll: ROLL,
      segments: wholeBetween(10, 30),
    },
    draws: [2, 30],
    async check(trial, grip) {
      const [rampEnd, held] = await hold(await twisted(trial, grip), [trial.quickOrFull(1.5, 5)]);
      trial.below("drift", Math.abs(held.follow - rampEnd.follow), 1e-4);
      trial.near("follow", held.follow, 1, { absolute: 0.01 });
    },
  }),

  law("G7", "with welded pads the wrist's torque is GJ θ / L, and the anchor adds none", {
    fixed: [true, false].map((anchored) => ({ ...rig({ pads: "welded" }), anchored })),
    ranges: { radius: RADIUS, mu: MU, impratio: IMPRATIO, squeeze: SQUEEZE, roll: ROLL },
    async check(trial, { anchored, ...grip }) {
      const sim = await twisted(trial, grip, { stick_anchor: anchored });
      const [, { torque, roll }] = await hold(sim, [0.7]);
      trial.near("torque", torque, (usb(grip.radius).GJ * roll) / FREE_SPAN, { relative: 0.03, unit: "N m" });
      // The last joint lies between the pads.
      const twist = sim.get("cable.twist").slice(0, -1);
      for (const angle of twist) trial.near("a joint's twist", angle, mean(twist), { relative: 0.01, unit: "rad" });
      if (!anchored) return;
      const [, later] = await hold(sim, [trial.quickOrFull(2, 60)]);
      trial.near("torque later", later.torque, torque, { relative: trial.cpuOrGpu(1e-4, 0.005), unit: "N m" });
    },
  }),

  law("G8", "on rod_vbd and coupled a gripped cable follows the wrist, and does not drift", {
    fixed: [
      rig({ route: "coupled" }),
      ...[{ pads: "welded" as const }, { pad_mass: 0.02, squeeze: 21 }].map((changes) =>
        rig({ route: "rod_vbd", ...changes }),
      ),
    ],
    fixedInFull: [{}, { pad_mass: 0.02 }, { squeeze: 21 }].map((changes) => rig({ route: "rod_vbd", ...changes })),
    ranges: {
      route: oneOf("coupled", "rod_vbd"),
      pads: PADS,
      radius: RADIUS,
      pad_mass: logBetween(0.02, 0.5),
      mu: MU,
      squeeze: between(2, 21),
      roll: ROLL,
    },
    async check(trial, grip) {
      const [rampEnd, gripped, held] = await hold(await twisted(trial, grip), [0.2, trial.quickOrFull(2.2, 60.2)]);
      trial.near("follow at the ramp's end", rampEnd.follow, 1, { relative: 5e-4 });
      trial.near("follow", held.follow, 1, { relative: 5e-4 });
      trial.below("drift", Math.abs(held.follow - gripped.follow), 1e-5);
    },
  }),

  law("G8b", "there, welded pads feel the torque of the free span's twist", {
    fixed: [rig({ route: "rod_vbd", pads: "welded" })],
    fixedInFull: [rig({ route: "coupled", pads: "welded" })],
    ranges: { route: oneOf("rod_vbd", "coupled"), radius: RADIUS, mu: MU, squeeze: SQUEEZE, roll: ROLL },
    async check(trial, grip) {
      const sim = await twisted(trial, grip);
      const [, { torque }] = await hold(sim, [trial.quickOrFull(2, 5)]);
      // The pads reach the last two segments, so the last joint is not free.
      const expected = (usb(grip.radius).GJ / (LENGTH / 19)) * mean(sim.get("cable.twist").slice(0, -1));
      trial.near("torque", torque, expected, { relative: 0.03, unit: "N m" });
    },
  }),

  law("G9", "twisted past the limit, a cable slips at 2 μ N r", {
    fixed: [0.02, 0.4].map((mu) => ({ mu, radius: 0.003, squeeze: 4.2 })),
    ranges: { mu: between(0.02, 0.4), radius: between(0.003, 0.004), squeeze: between(2, 4.2) },
    draws: [1, 8],
    async check(trial, { mu, radius, squeeze: asked }) {
      const scene = grip_rig({ route: "rod_vbd", pads: "welded", radius, squeeze: asked });
      scene.set_friction("cable", "hand", mu);
      const sim = await trial.build(scene, NO_GRAVITY);
      await sim.run(0.1);
      const limit = 2 * mu * (await read_grip(sim)).squeeze * radius;
      const roll = (1.2 * limit * LENGTH) / usb(radius).GJ;
      await twist_grip(sim, { roll, ramp: 5 });
      const { torque, squeeze } = await read_grip(sim);
      trial.near("squeeze", squeeze, asked, { relative: 0.05, unit: "N" });
      trial.near("torque", torque, 2 * mu * squeeze * radius, { relative: 0.01, unit: "N m" });
      trial.below("twist over the wrist's roll", (19 * mean(sim.get("cable.twist"))) / roll, 0.9);
    },
  }),
];
