// What a finer mesh costs: the guidewire in one vessel, made of few triangles and of many.
import { guidewire, push_wire } from "alloy-rods/scenes";
import { buildOnOneCore, medians, timeRollout } from "../measure.mjs";

export const title = "Real parts: a guidewire in a vessel";

const TRIANGLES = [1000, 100_000];

export async function measure() {
  const sims = [];
  for (const triangles of TRIANGLES) sims.push(await buildOnOneCore(guidewire({ triangles })));
  const costs = await medians(
    sims.map((sim) => () => (sim.reset(), timeRollout(sim, push_wire))),
    3,
    1,
  );
  for (const sim of sims) sim.close();
  return {
    rows: TRIANGLES.map((triangles, i) => ({ triangles, cost: costs[i] })),
    targets: [
      { what: "guidewire: cost in 100,000 triangles", value: costs[1], at_most: 1 },
      { what: "guidewire: that cost over the one in 1,000", value: costs[1] / costs[0], at_most: 2 },
    ],
  };
}
