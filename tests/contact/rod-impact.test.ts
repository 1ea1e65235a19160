import { drop } from "../../src/laws/groups/rod-contact.ts";
import { between, law, shippedLaws, steel } from "../support/index.ts";

shippedLaws(["R14", "R18", "U3", "U5"]);

const HEIGHTS = { fixed: [{ height: 0.02 }, { height: 0.2 }], ranges: { height: between(0.02, 0.2) }, draws: [1, 20] };

law("a dropped steel bar gains no energy either", HEIGHTS, async (trial, { height }) => {
  const { rebound, gain } = await drop(trial, steel(0.003), height);
  trial.below("rebound over height", rebound, 0.15);
  trial.below("energy gained over the fall's", gain, 0.001);
});
