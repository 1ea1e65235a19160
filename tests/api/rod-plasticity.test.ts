import { expect } from "vitest";
import { between, bisect, largest, law, NO_GRAVITY, pairwise, ramp, scale, sum } from "../support/index.ts";

const [LENGTH, RADIUS] = [0.2, 0.001];
const [YOUNGS, SHEAR, YIELD, HARDENING] = [115e9, 115e9 / 2.68, 69e6, 603e6];

/**
 * For each kind of load: the moment and the strain (curvature, or twist per length) at which the surface yields, the
 * stiffness that is left beyond that as a share of the elastic one, and a round section's moment without hardening
 * at `k` times the yield strain, over the yield moment.
 */
const KINDS = {
  bend: {
    axis: [0, 0, 1],
    moment: (YIELD * Math.PI * RADIUS ** 3) / 4,
    strain: YIELD / (YOUNGS * RADIUS),
    left: HARDENING / (YOUNGS + HARDENING),
    ideal: (k) => (2 / Math.PI) * (k * Math.asin(1 / k) + ((5 - 2 / k ** 2) / 3) * Math.sqrt(1 - 1 / k ** 2)),
    read(sim) {
      const headings = pairwise(sim.get("wire.points"), (a, b) => Math.atan2(b[1] - a[1], b[0] - a[0]));
      return (headings.at(-1) - headings[0]) / LENGTH;
    },
  },
  twist: {
    axis: [1, 0, 0],
    moment: ((YIELD / Math.sqrt(3)) * Math.PI * RADIUS ** 3) / 2,
    strain: YIELD / Math.sqrt(3) / (SHEAR * RADIUS),
    left: HARDENING / (3 * SHEAR + HARDENING),
    ideal: (k) => 4 / 3 - 1 / (3 * k ** 3),
    read: (sim) => sum(sim.get("wire.twist")) / LENGTH,
  },
};

function strainAt({ strain, left, ideal }, share) {
  return strain * (share <= 1 ? share : bisect((k) => (1 - left) * ideal(k) + left * k - share, 1, 100));
}

async function buildWire(trial) {
  const sim = await trial.build(NO_GRAVITY);
  sim.add_rod("wire", { material: "copper_c110", radius: RADIUS, length: LENGTH, segments: 12, clamp: "start" });
  return sim;
}

/** Takes the end moment from `from` to `to` times the yield moment, and returns the strain there. */
async function load(sim, kind, from, to, seconds = 4) {
  const { axis, moment, read } = KINDS[kind];
  await ramp(sim, seconds, (s) =>
    sim.apply_wrench("wire", { torque: scale(axis, moment * (from + s * (to - from))), at: "end" }),
  );
  await sim.run(0.5);
  return read(sim);
}

law("R10 a copper wire bent with 1.5 times its yield moment keeps a curve", async (trial) => {
  const sim = await buildWire(trial);
  trial.near("curvature held", await load(sim, "bend", 0, 1.5), 1.2113, { relative: 0.01, unit: "/m" });
  trial.near("curvature kept", await load(sim, "bend", 1.5, 0), 0.3113, { absolute: 0.012113, unit: "/m" });
  expect(strainAt(KINDS.bend, 1.5)).toBeCloseTo(1.2113, 2);
});

for (const [kind, nearlyPlastic] of [
  ["bend", 1.68],
  ["twist", 1.32],
]) {
  law(
    `R10 under ${kind} it yields as a round section does, up to nearly the fully plastic moment`,
    { fixed: [{ share: 1.25 }, { share: nearlyPlastic }], ranges: { share: between(1, nearlyPlastic) }, draws: [0, 8] },
    async (trial, { share }) => {
      const sim = await buildWire(trial);
      const held = strainAt(KINDS[kind], share);
      const bound = { absolute: 0.01 * held, unit: "/m" };
      trial.near("held", await load(sim, kind, 0, share), held, bound);
      trial.near("kept", await load(sim, kind, share, 0, 1), held - share * KINDS[kind].strain, bound);
    },
  );

  law(`R10 at 0.8 of yield it keeps no ${kind}`, async (trial) => {
    const sim = await buildWire(trial);
    const held = await load(sim, kind, 0, 0.8, 1);
    trial.below("kept over held", Math.abs((await load(sim, kind, 0.8, 0, 1)) / held), 1e-3);
    expect(largest(sim.get("wire.plastic_strain").map(Math.abs))).toBe(0);
  });
}

law("a snapshot keeps a wire's set, and a reset takes it away", async (trial) => {
  const sim = await buildWire(trial);
  await load(sim, "bend", 0, 1.5, 0.5);
  const snapshot = await sim.snapshot();
  const [kept, strain] = [await load(sim, "bend", 1.5, 0, 0.5), sim.get("wire.plastic_strain")];
  trial.above("plastic strain", largest(strain), 1e-4);
  sim.reset();
  expect(largest(sim.get("wire.plastic_strain"))).toBe(0);
  await sim.run(0.1);
  trial.below("curvature after the reset", Math.abs(KINDS.bend.read(sim)), 1e-9, "/m");
  await sim.restore(snapshot);
  expect(await load(sim, "bend", 1.5, 0, 0.5)).toBe(kept);
  expect(sim.get("wire.plastic_strain")).toEqual(strain);
});
