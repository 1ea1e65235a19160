/** Small sims for tests of the interface itself. Each is closed when its test ends. */
import { expect, onTestFinished } from "vitest";
import { build } from "../../src/index.ts";

export async function openSim(options = {}, scene?) {
  const settings = { threads: 1, ...options };
  const sim = await (scene ? build(scene, settings) : build(settings));
  onTestFinished(() => sim.close());
  return sim;
}

/** A cable that sags from a clamp at a height of 0.5 m. */
export async function clampedCable(options = {}, rod = {}) {
  const sim = await openSim(options);
  sim.add_rod("cable", { length: 0.3, radius: 0.003, pos: [0, 0, 0.5], segments: 8, clamp: "start", ...rod });
  return sim;
}

/** A rope that hangs from the kinematic ball `hand` and falls onto the ground, so that it slides and sticks. */
export async function draggedRope(options = {}) {
  const sim = await openSim(options);
  sim.add_ground();
  sim.add_sphere("hand", { radius: 0.01, pos: [0, 0, 0.05], kinematic: true, collide: false });
  sim.add_rod("rope", { length: 0.3, radius: 0.003, pos: [0, 0, 0.05], segments: 10, EI: 2e-5, GJ: 2e-5 });
  sim.attach("grip", { rod: "rope", at: "start", to: "hand" });
  return sim;
}

/** Every readable number of one world, or of all. */
export const everything = (sim, world?: number) => ({
  ...sim.state(undefined, { world }),
  ...sim.state(["energy", "work"], { world }),
});

/** The error that `call` throws or rejects with, which has to be of this class and to have a fix. */
export async function refusal(call, Class) {
  const error = await (async () => call())().then(
    () => undefined,
    (thrown) => thrown,
  );
  expect(error).toBeInstanceOf(Class);
  expect(error.fix).toMatch(/\w/);
  return error;
}

/** Compares nested numbers. */
export function expectClose(actual, expected, tolerance = 1e-12) {
  const [got, wanted] = [[actual].flat(4), [expected].flat(4)];
  expect(got.length).toBe(wanted.length);
  const worst = Math.max(...got.map((value, i) => Math.abs(value - wanted[i])));
  expect(worst, `${JSON.stringify(actual)} against ${JSON.stringify(expected)}`).toBeLessThanOrEqual(tolerance);
}
