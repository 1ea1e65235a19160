import {
  arcLength,
  between,
  distance,
  drift,
  G,
  law,
  limp,
  logBetween,
  NO_GRAVITY,
  overPeg,
  quickOrFull,
  ramp,
  usb,
} from "../support/index.ts";

/** A rod resting on ground that falls away along x at the angle `slope`. Tilting gravity makes the slope. */
async function onSlope(trial, slope, mu, rod) {
  const sim = await trial.build({ gravity: [G * Math.sin(slope), 0, -G * Math.cos(slope)] });
  sim.add_ground();
  sim.add_rod("rod", { length: 0.2, segments: 12, pos: [0, 0, rod.radius], route: "rod_vbd", ...rod });
  sim.set_friction("rod", "ground", mu);
  await sim.run(0.5);
  return sim;
}

async function acceleration(sim) {
  const before = sim.get("rod/6.vel")[0];
  await sim.run(0.5);
  return (sim.get("rod/6.vel")[0] - before) / 0.5;
}

const LYING = {
  fixed: [0.003, 0.0002, 0.005].map((radius) => ({ radius, mu: 0.4 })),
  ranges: { radius: logBetween(0.0002, 0.005), mu: between(0.2, 1) },
};

law("F3 a rod lying along a slope holds at 0.98 of the friction limit", LYING, async (trial, { radius, mu }) => {
  const sim = await onSlope(trial, Math.atan(0.98 * mu), mu, usb(radius).options);
  trial.below("creep", await drift(sim, "rod", quickOrFull(3, 10)), 1e-6, "m");
});

law("F3 at 1.1 of the limit it slides at g (sin α − μ cos α)", LYING, async (trial, { radius, mu }) => {
  const slope = Math.atan(1.1 * mu);
  const sim = await onSlope(trial, slope, mu, usb(radius).options);
  const expected = G * (Math.sin(slope) - mu * Math.cos(slope));
  trial.near("acceleration", await acceleration(sim), expected, { relative: 0.02, unit: "m/s²" });
});

law("a 0.2 mm thread on a slope neither creeps nor sinks", async (trial) => {
  const radius = 0.0001;
  const sim = await onSlope(trial, 0.3, 0.4, { ...limp(6e-6, 0.2), EA: 50, radius, segments: 40 });
  trial.below("creep", await drift(sim, "rod", quickOrFull(2, 10)), 1e-6, "m");
  trial.near("height of its axis", sim.get("rod/20.pos")[2], radius, { relative: 0.01, unit: "m" });
});

law(
  "F5 a rod across a slope rolls at (2/3) g sin α",
  { fixed: { slope: 0.35, radius: 0.003 }, ranges: { slope: between(0.05, 0.5), radius: between(0.002, 0.005) } },
  async (trial, { slope, radius }) => {
    const sim = await onSlope(trial, slope, 1, { ...usb(radius).options, direction: [0, 1, 0] });
    trial.near("acceleration", await acceleration(sim), (2 / 3) * G * Math.sin(slope), {
      relative: 0.01,
      unit: "m/s²",
    });
    trial.near("surface speed", sim.get("rod/6.angvel")[1] * radius, sim.get("rod/6.vel")[0], {
      relative: 0.01,
      unit: "m/s",
    });
  },
);

/** A thin rope half way round a drum, pulled with 1 N at its start and `share` of exp(μπ) N at its end. */
async function capstan(trial, mu, share) {
  const [drum, radius] = [0.05, 0.0005];
  // The chords between the rope's points must clear the drum too.
  const points = overPeg(1.0013 * (drum + radius), 0.04, 0.02);
  const length = arcLength(points);
  const sim = await trial.build(NO_GRAVITY);
  sim.add_cylinder("drum", { radius: drum, height: 0.1, rpy: [Math.PI / 2, 0, 0], static: true });
  const segments = Math.ceil(length / (drum / 10)) + 1;
  sim.add_rod("rope", { ...limp(0.05, length), radius, points, segments, stretch_damping: 5, bend_damping: 1e-7 });
  sim.set_friction("rope", "drum", mu);
  const pull = (at, newtons) => sim.apply_wrench("rope", { force: [0, 0, -newtons], at });
  await ramp(sim, 0.2, (s) => ["start", "end"].forEach((at) => pull(at, s)));
  await ramp(sim, 0.4, (s) => pull("end", 1 + s * (Math.min(share, 0.96) * Math.exp(mu * Math.PI) - 1)));
  await sim.run(0.3);
  pull("end", share * Math.exp(mu * Math.PI));
  const onTop = `rope/${Math.round(segments / 2)}.pos`;
  return async (seconds) => {
    const before = sim.get(onTop);
    await sim.run(seconds);
    return distance(before, sim.get(onTop));
  };
}

const DRUMS = { fixed: [{ mu: 0.2 }, { mu: 0.4 }], ranges: { mu: between(0.2, 0.4) }, draws: [0, 8] };

law("F4 a rope on a capstan holds without creep at 0.96 exp(μπ)", DRUMS, async (trial, { mu }) => {
  const slipOver = await capstan(trial, mu, 0.96);
  trial.below("creep", await slipOver(quickOrFull(1, 10)), 1e-6, "m");
});

law("F4 it slips at 1.04 exp(μπ)", DRUMS, async (trial, { mu }) => {
  const slipOver = await capstan(trial, mu, 1.04);
  trial.above("slip in 0.15 s", await slipOver(0.15), 0.005, "m");
});
