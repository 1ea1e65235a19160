/** The built-in commands. */
import type { ThrowData } from "./types.ts";

/** The Flying Knots in Newton report's fit to the figure of the throw in Suresh and Atkeson, raised by 1.1 m. */
const DIGITIZED_CURVE = [
  [0.7997, -0.0955, 1.292],
  [0.4014, -0.1201, 1.3392],
  [2.1393, 0.0938, 0.7662],
  [-1.378, -0.8675, 3.7763],
  [1.7898, 1.7733, 0.7195],
  [0.8518, -1.302, 1.5817],
  [0.716, 0.0488, 1.05],
  [0.7729, -0.2453, 1.1154],
];

export const PRESETS: Record<string, ThrowData> = {
  digitized: {
    schema: "alloy-rods.command/1",
    description: "The paper's throw and its rope 1, untuned.",
    control_points: DIGITIZED_CURVE,
    duration: 0.7,
    tip_mass: 0.018,
    root: "steered",
    rope: { radius: 0.0045, mass_per_length: 0.04 },
  },
  report: {
    schema: "alloy-rods.command/1",
    description: "The paper's throw, faster and with a heavier tip, as the Flying Knots in Newton report tuned it.",
    control_points: DIGITIZED_CURVE,
    duration: 0.56,
    tip_mass: 0.05,
    root: "steered",
  },
  tuned: {
    schema: "alloy-rods.command/1",
    description: "A throw with a steered root that ties the knot at 36 and at 72 segments.",
    derived_by: ["alloy-rods search --coarse --generations 24 --min-sigma 0.02 --trials 0 --seed 1 --out tuned.json"],
    control_points: [
      [0.7997, -0.0955, 1.292],
      [0.2098, -0.1166, 1.3758],
      [2.1428, 0.0703, 0.7122],
      [-1.3371, -0.9135, 3.7585],
      [1.8104, 1.7473, 0.7494],
      [0.8187, -1.4525, 1.553],
      [0.7043, 0.0475, 0.9853],
      [0.7458, -0.2463, 1.0556],
    ],
    duration: 0.6036,
    tip_mass: 0.05,
    root: "steered",
  },
};
