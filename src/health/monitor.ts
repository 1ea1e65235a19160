/** Judges what a solver reports of each period, and keeps a world's record of it. */
import { Header } from "../model/readout.ts";
import type { Model } from "../model/types.ts";
import { DEGRADING, Flag } from "./flags.ts";
import { Vital } from "./vitals.ts";

/** Offsets into a world's health record. It begins as the readout's header, whose time it leaves alone. */
export const Chart = {
  ...Header,
  /** The energy in play after the last period, or infinity when the next gain is not to be judged. */
  ENERGY_SCALE: Header.SIZE,
  /** The flags that have been announced since the last reset. */
  ANNOUNCED: Header.SIZE + 1,
  SIZE: Header.SIZE + 2,
} as const;

/** Overlaps as shares of the thinner part's radius. */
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
  readonly vitals = new Float64Array(Vital.SIZE);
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
  start(chart: Float64Array, built: boolean): void {
    chart.fill(0);
    this.keep(chart);
    chart[Chart.PEAK_PENETRATION] = chart[Chart.PENETRATION];
    if (built && this.vitals[Vital.PENETRATION_RATIO] > START_OVERLAP) {
      chart[Chart.FLAGS] = chart[Chart.SEEN_FLAGS] = Flag.START_PEN;
      this.rebase(chart);
    }
  }

  /** Takes in a state that a command changed at once. The strain it leaves is nobody's work, so one period goes free. */
  rebase(chart: Float64Array): void {
    this.keep(chart);
    chart[Chart.ENERGY_SCALE] = Infinity;
  }

  /** Judges one period, and says whether its state is good. If not, the record keeps the last good energy. */
  judge(chart: Float64Array): boolean {
    const { vitals } = this;
    let flags = this.faults(chart) | (chart[Chart.FLAGS] & Flag.START_PEN);
    const good = (flags & ~DEGRADING) === 0;
    if (good) this.keep(chart);
    else flags |= Flag.LATCHED;
    if (vitals[Vital.PEAK_PENETRATION] > chart[Chart.PEAK_PENETRATION]) {
      chart[Chart.PEAK_PENETRATION] = vitals[Vital.PEAK_PENETRATION];
    }
    chart[Chart.FLAGS] = flags;
    chart[Chart.SEEN_FLAGS] |= flags;
    return good;
  }

  private keep(chart: Float64Array): void {
    chart[Chart.ENERGY] = this.vitals[Vital.ENERGY];
    chart[Chart.WORK] = this.vitals[Vital.WORK];
    chart[Chart.ENERGY_SCALE] = this.vitals[Vital.ENERGY_SCALE];
    chart[Chart.PENETRATION] = this.vitals[Vital.PENETRATION];
  }

  private faults(chart: Float64Array): number {
    const { vitals } = this;
    let flags = 0;
    if (vitals[Vital.NONFINITE_Q] > 0) flags |= Flag.NONFINITE_Q;
    if (vitals[Vital.NONFINITE_QD] > 0) flags |= Flag.NONFINITE_QD;
    // The other figures of a state that is not finite mean nothing.
    if (flags) return flags;
    if (vitals[Vital.PENETRATION_RATIO] > WARN_OVERLAP) flags |= Flag.PEN_WARN;
    if (vitals[Vital.PENETRATION_RATIO] > FAIL_OVERLAP) flags |= Flag.PEN_FAIL;
    if (vitals[Vital.TUNNEL] > 0) flags |= Flag.TUNNEL;
    if (vitals[Vital.SPEED_RATIO] > 1) flags |= Flag.SPEED_FAIL;
    if (vitals[Vital.JOINT_RATIO] > 1) flags |= Flag.JOINT_FAIL;
    if (vitals[Vital.UNCONVERGED] > 0) flags |= Flag.UNCONVERGED;
    if (vitals[Vital.CONTACT_OVERFLOW] > 0) flags |= Flag.CONTACT_OVERFLOW;

    // The scale is the one from before the period: a blow-up inflates the new one.
    const work = vitals[Vital.WORK] - chart[Chart.WORK];
    const gain = vitals[Vital.ENERGY] - chart[Chart.ENERGY] - work;
    const allowed = Math.abs(chart[Chart.ENERGY_SCALE]) + WORK_SLACK * Math.abs(work) + this.harmlessGain;
    if (gain > allowed || !Number.isFinite(gain)) flags |= Flag.ENERGY_JUMP;
    return flags;
  }
}
