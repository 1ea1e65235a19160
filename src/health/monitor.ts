/** Judges what a solver reports of each period, and keeps a world's record of it. */
import { Header } from "../model/readout.ts";
import type { Model } from "../model/types.ts";
import { DEGRADING, Flag } from "./flags.ts";
import { Diagnostic } from "./vitals.ts";

/** Offsets into a world's health record. It begins as the readout's header, whose time it leaves alone. */
export const HealthRecord = {
  ...Header,
  /** The energy in play after the last period, or infinity when the next gain is not to be judged. */
  ENERGY_SCALE: Header.SIZE,
  /** The flags that have been announced since the last reset. */
  ANNOUNCED: Header.SIZE + 1,
  SIZE: Header.SIZE + 2,
} as const;

/** Overlaps as fractions of the thinner part's radius. */
export const START_OVERLAP = 0.1;
export const WARN_OVERLAP = 0.5;
/** A centre line built exactly on a surface is at 1, and rounding must not decide its fate. */
export const FAIL_OVERLAP = 1 + 1e-9;
/** A period may gain this many times its work on top of that work: solvers book an abrupt start only roughly. */
export const WORK_SLACK = 2;
/** A gain is never a fault while it could not set the whole scene moving at this speed, in m/s. */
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

  /** Takes in a state that a command changed at once. The strain it leaves is nobody's work, so one period goes free. */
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
    // The other figures of a state that is not finite mean nothing.
    if (flags) return flags;
    if (vitals[Diagnostic.PENETRATION_RATIO] > WARN_OVERLAP) flags |= Flag.PEN_WARN;
    if (vitals[Diagnostic.PENETRATION_RATIO] > FAIL_OVERLAP) flags |= Flag.PEN_FAIL;
    if (vitals[Diagnostic.TUNNEL] > 0) flags |= Flag.TUNNEL;
    if (vitals[Diagnostic.SPEED_RATIO] > 1) flags |= Flag.SPEED_FAIL;
    if (vitals[Diagnostic.JOINT_RATIO] > 1) flags |= Flag.JOINT_FAIL;
    if (vitals[Diagnostic.UNCONVERGED] > 0) flags |= Flag.UNCONVERGED;
    if (vitals[Diagnostic.CONTACT_OVERFLOW] > 0) flags |= Flag.CONTACT_OVERFLOW;

    // The scale is the one from before the period: a blow-up inflates the new one.
    const work = vitals[Diagnostic.WORK] - health[HealthRecord.WORK];
    const gain = vitals[Diagnostic.ENERGY] - health[HealthRecord.ENERGY] - work;
    const allowed = Math.abs(health[HealthRecord.ENERGY_SCALE]) + WORK_SLACK * Math.abs(work) + this.harmlessGain;
    if (gain > allowed || !Number.isFinite(gain)) flags |= Flag.ENERGY_JUMP;
    return flags;
  }
}
