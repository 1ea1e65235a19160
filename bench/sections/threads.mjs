import { build } from "alloy-rods";
import { swinging_rope } from "alloy-rods/scenes";
import { costOf, wallSeconds } from "../measure.mjs";

export const title = "Threads: 64 worlds of the swinging rope, 0.5 s, by the wall clock";

const WORLDS = 64;

export async function measure() {
  const rates = [];
  for (const threads of [1, 2]) {
    const sim = await build(swinging_rope({ worlds: WORLDS }), { device: "cpu", threads });
    rates.push(WORLDS / (await costOf(sim, () => sim.run(0.5), wallSeconds)));
    sim.close();
  }
  return {
    rows: rates.map((rate, i) => ({ threads: i + 1, "simulated seconds a second, all worlds": rate })),
    targets: [{ what: "64 worlds: speed of two threads over one", value: rates[1] / rates[0], at_least: 1.7 }],
  };
}
