import { expect, test } from "vitest";
import { flying_knot } from "../../src/scenes/index.ts";
import { quickOrFull } from "../support/index.ts";

const TRIALS = quickOrFull(3, 100);
const REPORT_ARM = {
  peak_joint_speed: 11,
  peak_joint_acceleration: 181,
  peak_joint_error_rad: 0.058,
  max_attachment_gap: 1e-4,
};
const REAL_ARM = { peak_joint_speed: 3.14, peak_joint_acceleration: 100, max_attachment_gap: 1e-4 };

// After the rope first touches itself only the topology converges, so these are rates. A quick run may miss once.
test.for(
  [
    { command: "tuned", rate: 95 },
    { command: "tuned", segments: 72, rate: 95 },
    { command: "tuned", arm: "kinematic", rate: 90, limits: { mean_tip_error_m: 1e-3 } },
    { command: "tuned-high", rate: 95, position: 0.8 },
    { command: "searched", rate: 95, limits: REPORT_ARM },
    { command: "searched-hires", rate: 95, limits: REPORT_ARM },
    { command: "paper", rate: 95, limits: REAL_ARM },
  ].map(({ rate, limits = {}, position = 1, ...options }) => ({
    name: Object.values(options).join(", "),
    options,
    rate,
    limits,
    position,
  })),
)("the flying knot ties: $name", async ({ options, rate, limits, position }, { annotate }) => {
  const knot = await flying_knot({ ...options, trials: TRIALS, seed: 11, threads: quickOrFull(1, undefined) });
  using sim = knot.sim;
  const { trials, arm } = await knot.run();
  const tied = trials.filter(({ knotted, knot_position }) => knotted && knot_position <= position);
  const peaks = Object.entries(arm ?? {}).map(([name, value]) => `${name} ${value.toPrecision(3)}`);
  await annotate([`${tied.length} of ${TRIALS}`, ...peaks].join("; "), "measured");
  expect(tied.length).toBeGreaterThanOrEqual(Math.floor((rate * TRIALS) / 100));
  for (const [peak, limit] of Object.entries(limits)) expect(arm[peak], peak).toBeLessThanOrEqual(limit);
  expect(sim.check().ok).toBe(true);
});
