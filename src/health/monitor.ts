/**
 * Turns a solver's diagnostics of each period into health flags, and keeps a world's record of them.
 *
 * The energy check raises `ENERGY_JUMP` when a period's gain in energy ΔE cannot be explained by the work W done in it:
 *
 *   ΔE - W is above |energy scale before the period| + WORK_SLACK |W| + harmless gain
 */
import { Header } from "../model/readout.ts";
import type { Model } from "../model/types.ts";
import { DEGRADING, Flag } from "./flags.ts";
import { Diagnostic } from "./vitals.ts";

/** Offsets into a world's health record. Its first numbers match the readout's `Header`; the slot for time is unused. The readout's `findings` follow them. */
export const HealthRecord = {
  ...Header,
  /** The last period's `Diagnostic.ENERGY_SCALE`, or infinity to skip the next period's energy check. */
  ENERGY_SCALE: Header.SIZE,
  /** The flags that have been announced since the last reset. */
  ANNOUNCED: Header.SIZE + 1,
  SIZE: Header.SIZE + 2,
} as const;

/** Overlaps as fractions of the thinner part's radius. */
export const START_OVERLAP = 0.1;
export const WARN_OVERLAP = 0.5;
/** Just above 1, the overlap of a centre line built exactly on a surface, so that rounding cannot fail such a rod. */
export const FAIL_OVERLAP = 1 + 1e-9;
/** The error allowed in a period's work, as a multiple of that work. Solvers estimate an abrupt start's only roughly. */
export const WORK_SLACK = 2;
/** A gain below the kinetic energy of the whole scene at this speed, in m/s, is never a fault. */
const HARMLESS_SPEED = 0.1;
/** Stands for a robot's mass in that bound, in kg. */
const ROBOT_MASS = 1;

export class Monitor {
  /** The solver's report, which the caller fills before each judgement. */
  readonly vitals = new Float64Array(Diagnostic.SIZE);
  /** In joules. */
  readonly harmlessGain: number;

  constructor({ rods, shapes, bodies, robots }: Model) {
    const masses = [
      ...rods.flatMap((rod) => Array.from(rod.restLength, (length, i) => length * rod.massPerLength[i])),
      ...shapes.filter((shape) => bodies[shape.body].kind === "free").map((shape) => shape.mass),
    ];
    this.harmlessGain =
      0.5 * masses.reduce((sum, mass) => sum + mass, ROBOT_MASS * robots.length) * HARMLESS_SPEED ** 2;
  }

  /** Starts a clean record. Only the `built` state can raise `START_PEN`, which then stays until the next reset. */
  start(health: Float64Array, built: boolean): void {
    health.fill(0);
    this.#keep(health);
    health[HealthRecord.PEAK_PENETRATION] = health[HealthRecord.PENETRATION];
    if (built && this.vitals[Diagnostic.PENETRATION_RATIO] > START_OVERLAP) {
      health[HealthRecord.FLAGS] = health[HealthRecord.SEEN_FLAGS] = Flag.START_PEN;
      this.rebase(health);
    }
  }

  /**
   * Accepts a state that a command set at once. Such a teleport adds energy without work,
   * so the next period's energy check is skipped.
   */
  rebase(health: Float64Array): void {
    this.#keep(health);
    health[HealthRecord.ENERGY_SCALE] = Infinity;
  }

  /** Judges one period, and says whether its state is good. If not, the record keeps the last good energy. */
  judge(health: Float64Array): boolean {
    const { vitals } = this;
    let flags = this.#faults(health) | (health[HealthRecord.FLAGS] & Flag.START_PEN);
    const good = (flags & ~DEGRADING) === 0;
    if (good) this.#keep(health);
    else flags |= Flag.LATCHED;
    if (vitals[Diagnostic.PEAK_PENETRATION] > health[HealthRecord.PEAK_PENETRATION]) {
      health[HealthRecord.PEAK_PENETRATION] = vitals[Diagnostic.PEAK_PENETRATION];
    }
    health[HealthRecord.FLAGS] = flags;
    health[HealthRecord.SEEN_FLAGS] |= flags;
    return good;
  }

  #keep(health: Float64Array): void {
    health[HealthRecord.ENERGY] = this.vitals[Diagnostic.ENERGY];
    health[HealthRecord.WORK] = this.vitals[Diagnostic.WORK];
    health[HealthRecord.ENERGY_SCALE] = this.vitals[Diagnostic.ENERGY_SCALE];
    health[HealthRecord.PENETRATION] = this.vitals[Diagnostic.PENETRATION];
  }

  #faults(health: Float64Array): number {
    const { vitals } = this;
    let flags = 0;
    if (vitals[Diagnostic.NONFINITE_Q] > 0) flags |= Flag.NONFINITE_Q;
    if (vitals[Diagnostic.NONFINITE_QD] > 0) flags |= Flag.NONFINITE_QD;
    // The other diagnostics of a state that is not finite mean nothing.
    if (flags) return flags;
    if (vitals[Diagnostic.PENETRATION_RATIO] > WARN_OVERLAP) flags |= Flag.PEN_WARN;
    if (vitals[Diagnostic.PENETRATION_RATIO] > FAIL_OVERLAP) flags |= Flag.PEN_FAIL;
    if (vitals[Diagnostic.TUNNEL] > 0) flags |= Flag.TUNNEL;
    if (vitals[Diagnostic.SPEED_RATIO] > 1) flags |= Flag.SPEED_FAIL;
    if (vitals[Diagnostic.JOINT_RATIO] > 1) flags |= Flag.JOINT_FAIL;
    if (vitals[Diagnostic.UNCONVERGED] > 0) flags |= Flag.UNCONVERGED;
    if (vitals[Diagnostic.CONTACT_OVERFLOW] > 0) flags |= Flag.CONTACT_OVERFLOW;

    // Use the scale from before the period, because a blow-up would inflate the new one and so hide itself.
    const work = vitals[Diagnostic.WORK] - health[HealthRecord.WORK];
    const gain = vitals[Diagnostic.ENERGY] - health[HealthRecord.ENERGY] - work;
    const allowed = Math.abs(health[HealthRecord.ENERGY_SCALE]) + WORK_SLACK * Math.abs(work) + this.harmlessGain;
    if (gain > allowed || !Number.isFinite(gain)) flags |= Flag.ENERGY_JUMP;
    return flags;
  }
}
