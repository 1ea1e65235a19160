import { haul, ropeOverPeg } from "../../src/laws/groups/rod-contact.ts";
import { G, largest, law, shippedLaws, smallest } from "../support/index.ts";

shippedLaws(["R16"]);

law("a rope with segments half the peg's radius slides without catching on its joints", async (trial) => {
  const { leading } = await haul(trial, { peg: "cylinder", pegRadius: 0.01, segmentLength: 0.005 }, 0.2);
  trial.above("least tension over the load", smallest(leading) / 2, 0.7);
  trial.below("most tension over the load", largest(leading) / 2, 1.3);
});

law(
  "a rope runs off a frictionless peg under its own weight as fast as theory says",
  { fixed: [{ peg: "cylinder" }, { peg: "rope" }] },
  async (trial, { peg }) => {
    const legs = [0.1, 0.16];
    const { sim, length } = await ropeOverPeg(
      trial,
      {},
      { peg, pegRadius: 0.02, segmentLength: 0.004, legs, mass: 0.015 },
    );
    await sim.run(0.15);
    // L x'' = g (difference of the legs + 2 x)
    const expected = ((legs[1] - legs[0]) / 2) * (Math.cosh(0.15 * Math.sqrt((2 * G) / length)) - 1);
    trial.near("travel", -sim.get("rope.points").at(-1)[2] - legs[1], expected, { relative: 0.04, unit: "m" });
  },
);
