/** Watches MuJoCo's solves: it counts them, and turns what MuJoCo does silently, or by throwing, into diagnostics. */
import { Diagnostic } from "../../../health/vitals.ts";
import type { SolverStats } from "../../engine.ts";
import type { System } from "../system.ts";
import { SolverStat } from "../wasm/arrays.ts";
import { Warning } from "../wasm/enums.ts";

/** The diagnostic that each of MuJoCo's warnings raises. It drops constraints that do not fit, and zeroes bad controls. */
const WARNINGS = [
  [Warning.INERTIA, Diagnostic.UNCONVERGED],
  [Warning.CONTACTS_FULL, Diagnostic.CONTACT_OVERFLOW],
  [Warning.ROWS_FULL, Diagnostic.CONTACT_OVERFLOW],
  [Warning.BAD_ACCELERATION, Diagnostic.NONFINITE_QD],
  [Warning.BAD_CONTROL, Diagnostic.NONFINITE_QD],
] as const;

/** MuJoCo's own bound on a sane number. */
const HUGE = 1e10;

function allSane(values: Float64Array, bound: number): boolean {
  for (let i = 0; i < values.length; i++) if (!(Math.abs(values[i]) < bound)) return false;
  return true;
}

export class Faults {
  /** Whether a step failed, which leaves MuJoCo's data unusable until a state is loaded. */
  broken = false;
  readonly #system: System;
  readonly #iterationLimit: number;
  /** Since the last report. */
  readonly #solved = { steps: 0, iterations: 0, residual: NaN };
  readonly #counts = new Float64Array(Diagnostic.SIZE);
  readonly #warningsSeen = new Float64Array(WARNINGS.length);

  constructor(system: System) {
    this.#system = system;
    this.#iterationLimit = system.m.opt.iterations;
  }

  /** Call it after each solve. MuJoCo's solver swallows a NaN in an applied force and keeps its last answer. */
  checkSolve(): void {
    const { solver, solver_niter, qfrc_applied } = this.#system.arrays;
    let iterations = 0;
    let residual = 0;
    if (!allSane(qfrc_applied, Infinity)) this.#counts[Diagnostic.NONFINITE_QD]++;
    for (let island = 0; island < solver_niter.length; island++) {
      const count = solver_niter[island];
      if (count === 0) continue;
      if (count >= this.#iterationLimit) this.#counts[Diagnostic.UNCONVERGED]++;
      // MuJoCo stops once either the cost's improvement or its gradient is under the tolerance.
      const last = SolverStat.SIZE * (SolverStat.PER_ISLAND * island + Math.min(count, SolverStat.PER_ISLAND) - 1);
      residual = Math.max(
        residual,
        Math.min(solver[last + SolverStat.IMPROVEMENT], solver[last + SolverStat.GRADIENT]),
      );
      iterations = Math.max(iterations, count);
      solver_niter[island] = 0;
    }
    this.#solved.steps++;
    this.#solved.iterations += iterations;
    this.#solved.residual = residual;
  }

  count(stats: SolverStats): void {
    stats.steps += this.#solved.steps;
    stats.iterations += this.#solved.iterations;
    stats.residual = this.#solved.residual / this.#system.m.opt.tolerance;
  }

  /** Records an error that MuJoCo threw, and pops what the step left on the data's stack. */
  fail(error: Error): void {
    const { d } = this.#system;
    d.pstack = d.pbase = 0;
    this.broken = true;
    this.#counts[
      /memory|overflow|arena/i.test(error.message) ? Diagnostic.CONTACT_OVERFLOW : Diagnostic.NONFINITE_QD
    ]++;
  }

  /** Call it when `mj_resetData` has cleared MuJoCo's own counts. */
  reset(): void {
    this.broken = false;
    this.#counts.fill(0);
    this.#warningsSeen.fill(0);
  }

  /** Adds what happened since the last report. */
  report(vitals: Float64Array): void {
    const { qpos, qvel } = this.#system.arrays;
    WARNINGS.forEach(([warning, vital], i) => {
      const count = this.#system.warningCount(warning);
      vitals[vital] += count - this.#warningsSeen[i];
      this.#warningsSeen[i] = count;
    });
    if (!allSane(qpos, HUGE)) vitals[Diagnostic.NONFINITE_Q]++;
    if (!allSane(qvel, HUGE)) vitals[Diagnostic.NONFINITE_QD]++;
    for (let vital = 0; vital < Diagnostic.SIZE; vital++) vitals[vital] += this.#counts[vital];
    this.#counts.fill(0);
    this.#solved.steps = this.#solved.iterations = 0;
  }
}
