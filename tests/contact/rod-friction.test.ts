import { onSlope } from "../../src/laws/groups/friction-limit.ts";
import { drift, law, limp, quickOrFull } from "../support/index.ts";

law("a 0.2 mm thread on a slope neither creeps nor sinks", async (trial) => {
  const radius = 0.0001;
  const sim = await onSlope(trial, 0.3, 0.4, { ...limp(6e-6, 0.2), EA: 50, radius, segments: 40 });
  trial.below("creep", await drift(sim, "rod", quickOrFull(2, 10)), 1e-6, "m");
  trial.near("height of its axis", sim.get("rod/20.pos")[2], radius, { relative: 0.01, unit: "m" });
});
