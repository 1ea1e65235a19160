/** A cube pushed under and over its friction limit. */
import { between, G, law } from "../support/index.ts";
import { MU, push, restingCube, travel } from "./cube.ts";

law(
  "F1 under its friction limit an anchored cube stays, and an unanchored one creeps",
  {
    fixed: [0.3, 0.05, 0.9].map((share) => ({ share, heading: 0 })),
    ranges: { share: between(0.05, 0.9), heading: between(0, 2 * Math.PI) },
    draws: [3, 30],
  },
  async (trial, { share, heading }) => {
    const creep = async (anchored) => {
      const sim = await restingCube(trial, anchored);
      push(sim, share, heading);
      await sim.run(0.5);
      return 1e6 * (await travel(sim, 2));
    };
    const anchored = await creep(true);
    trial.below("anchored", anchored, 0.01, "µm");
    trial.above("unanchored", await creep(false), Math.max(0.01, 100 * anchored), "µm");
  },
);

law(
  "F2 over the limit it slides and coasts as Coulomb says, anchored or not",
  { fixed: [{ share: 1.3 }, { share: 1.1 }, { share: 2 }], ranges: { share: between(1.1, 2) }, draws: [3, 30] },
  async (trial, { share }) => {
    const slide = async (anchored) => {
      const sim = await restingCube(trial, anchored);
      push(sim, share);
      const distance = await travel(sim, 0.6);
      const [speed] = sim.get("cube.vel");
      push(sim, 0);
      trial.near("deceleration", speed ** 2 / (2 * (await travel(sim, 1))), MU * G, { relative: 0.05, unit: "m/s²" });
      return distance;
    };
    const anchored = await slide(true);
    trial.near("against theory", anchored, ((share - 1) * MU * G * 0.6 ** 2) / 2, { relative: 0.03, unit: "m" });
    trial.near("against unanchored", anchored, await slide(false), { relative: 0.005, unit: "m" });
  },
);
