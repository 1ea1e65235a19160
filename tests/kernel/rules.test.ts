/** For each of the step's special rules, a case that fails without it. */
import { expect, test } from "vitest";
import { build } from "../../src/index.ts";
import { G, largest, watch } from "../support/index.ts";

const DENSITY = 2000;

/** Lets a rod of unequal segments fall. Gives the most energy that it gains, over m g L, and the steps that it was awake for, of 400. */
async function fall({ youngs, radius, length, uneven, tilt }, hold) {
  await using sim = await build({ threads: 1 });
  sim.add_material("stuff", { density: DENSITY, youngs, poisson: 0.3, friction: 0.5 });
  const segments = Array.from({ length: 16 }, (_, i) => (i % 3 === 1 ? uneven : 1));
  const place = { pos: [0, 0, radius + length / 4], direction: [Math.cos(tilt), 0, Math.sin(tilt)] };
  sim.add_rod("rod", { material: "stuff", radius, length, segments, ...place, route: "rod_vbd" });
  if (hold === "pivot") sim.attach("pin", { rod: "rod", at: "start", to: "world" });
  else sim.add_ground();
  await sim.ready();
  const start = sim.get("energy");
  const gained = largest(await watch(sim, 0.5, () => sim.get("energy") - start));
  const { steps } = await sim.stats();
  return { gain: gained / (DENSITY * Math.PI * radius ** 2 * length * G * length), steps };
}

const BRISTLE = { youngs: 1.2048e8, radius: 1.9319e-4, length: 0.010116, uneven: 3.9967, tilt: 0.637884 };

test("the restart after an impact: a stiff bristle that lands on its end gains no energy", async () => {
  expect((await fall(BRISTLE, "ground")).gain).toBeLessThan(1e-4);
});

test("the bound on the last correction: a steel pin that swings gains no energy", async () => {
  const pin = { youngs: 200e9, radius: 1e-4, length: 0.01, uneven: 10, tilt: 0.2 };
  expect((await fall(pin, "pivot")).gain).toBeLessThan(1e-4);
});

test("a stuck contact is first solved as stuck: a bristle that topples comes to rest", async () => {
  expect((await fall(BRISTLE, "ground")).steps).toBeLessThan(200);
});
