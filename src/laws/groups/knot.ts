/**
 * An arm throws a rope into an overhand knot. After the rope first touches itself only its topology converges, so these
 * laws are rates over trials that differ slightly. The arms' limits are those of the report "Flying Knots in Newton",
 * and for the `paper` throw those of a real xArm7.
 */
import type { Vec3 } from "../../index.ts";
import { crossings, knot_type, writhe } from "../../knots/index.ts";
import { flying_knot, type ArmReport, type FlyingKnotOptions } from "../../scenes/index.ts";
import { between, law, wholeBetween, type Law } from "../law.ts";
import { arcLength, endToEnd, overhand, sample } from "../rigs/curves.ts";

interface Demands {
  /** The percentage of trials that must knot. */
  percent?: number;
  limits?: Partial<ArmReport>;
  /** How far along the rope the knot may lie, as a fraction. */
  position?: number;
}

const REPORT_ARM = {
  peak_joint_speed: 11,
  peak_joint_acceleration: 181,
  peak_joint_error_rad: 0.058,
  max_attachment_gap: 1e-4,
};
const REAL_ARM = { peak_joint_speed: 3.14, peak_joint_acceleration: 100, max_attachment_gap: 1e-4 };
const UNITS: Partial<Record<string, string>> = {
  peak_joint_speed: "rad/s",
  peak_joint_acceleration: "rad/s²",
  max_attachment_gap: "m",
};

/** The presets were searched with seeds below this one, and are not scored on those. */
const SEEDS_SEARCHED = 10;

function throwLaw(
  id: string,
  claim: string,
  options: FlyingKnotOptions,
  { percent = 95, limits = {}, position = 1 }: Demands = {},
): Law {
  return law(id, `${claim}, in ${percent} % of its trials`, {
    async check(trial) {
      const { device, threads, flags, seed } = trial.configuration;
      // Rounded down, a quick run may miss once.
      const trials = trial.quickOrFull(3, 100);
      const knot = await flying_knot({
        ...options,
        trials,
        seed: SEEDS_SEARCHED + seed,
        device,
        flags,
        threads: threads ?? trial.quickOrFull(1, undefined),
      });
      trial.sims.push(knot.sim);
      const result = await knot.run();
      const tied = result.trials.filter(({ knotted, knot_position }) => knotted && (knot_position ?? 1) <= position);
      trial.atLeast("knots", tied.length, Math.floor((percent * trials) / 100), `of ${trials}`);
      for (const [peak, limit] of Object.entries(limits)) {
        trial.below(peak, result.arm?.[peak as keyof ArmReport] ?? NaN, limit, UNITS[peak]);
      }
    },
  });
}

export const KNOT: Law[] = [
  throwLaw("K1", "the tuned throw ties an overhand knot", { command: "tuned" }),
  throwLaw("K1b", "it ties with twice the segments", { command: "tuned", segments: 72 }),
  throwLaw(
    "K2",
    "it ties on a kinematic arm",
    { command: "tuned", arm: "kinematic" },
    { percent: 90, limits: { mean_tip_error_m: 1e-3 } },
  ),
  throwLaw(
    "K3",
    "the tuned-high throw leaves its knot in the first 0.8 of the rope",
    { command: "tuned-high" },
    { position: 0.8 },
  ),
  throwLaw(
    "K4",
    "the searched throw ties on a dynamic arm, within the report's limits",
    { command: "searched" },
    { limits: REPORT_ARM },
  ),
  throwLaw(
    "K4b",
    "so does searched-hires, with twice the segments",
    { command: "searched-hires" },
    { limits: REPORT_ARM },
  ),
  throwLaw("K5", "the paper throw ties within a real xArm7's limits", { command: "paper" }, { limits: REAL_ARM }),

  law("K6", "the report's tests of a knot accept an overhand knot, and reject a slack rope", {
    fixed: [{ size: 0.011, waves: 3 }],
    ranges: { size: between(0.002, 0.2), waves: wholeBetween(1, 8) },
    check(trial, { size, waves }) {
      const knotted = overhand(size);
      trial.equal("knot type", knot_type(knotted).name, "3_1");
      trial.above("writhe of the knot", Math.abs(writhe(knotted)), 2);
      trial.atLeast("crossings of the knot", crossings(knotted), 3);
      trial.below("ends' distance over length", endToEnd(knotted) / arcLength(knotted), 0.95);
      const slack = sample(200, (s): Vec3 => [
        size * Math.sin(Math.PI * waves * s),
        size * s * (1 - s),
        -50 * size * s,
      ]);
      trial.equal("type of the slack rope", knot_type(slack).name, "0_1");
      trial.below("writhe of the slack rope", Math.abs(writhe(slack)), 0.1);
    },
  }),
];
