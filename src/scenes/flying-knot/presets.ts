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
    control_points: [
      [0.7997, -0.0955, 1.292],
      [0.3638, -0.1805, 1.2947],
      [2.1398, 0.0604, 0.74],
      [-1.3009, -0.9484, 3.6916],
      [1.7862, 1.609, 0.7618],
      [0.8386, -1.3575, 1.6134],
      [0.657, 0.0333, 1.066],
      [0.7684, -0.2457, 1.1479],
    ],
    duration: 0.5182,
    tip_mass: 0.05,
    root: "steered",
  },
};
