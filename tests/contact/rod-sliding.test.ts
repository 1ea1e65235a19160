import {
  addHandle,
  arcLength,
  followPath,
  G,
  largest,
  law,
  limp,
  mean,
  NO_GRAVITY,
  nylon,
  overPeg,
  ramp,
  smallest,
  watch,
} from "../support/index.ts";

const RADIUS = 0.002;

/** A limp rope over a frictionless peg, which is a cylinder or another rope. */
async function ropeOverPeg(trial, scene, { peg, pegRadius, segmentLength, legs, mass }) {
  const sim = await trial.build({ dt: 0.0025, ...scene });
  if (peg === "rope") {
    const across = { pos: [0, -0.093, 0], direction: [0, 1, 0], length: 0.2, segments: 8, clamp: "both" };
    sim.add_rod("peg", { ...nylon(pegRadius).options, ...across });
  } else {
    sim.add_cylinder("peg", { radius: pegRadius, height: 0.2, rpy: [Math.PI / 2, 0, 0], static: true });
  }
  // Points on this circle leave the chords between them just clear of the peg.
  const wrap = Math.hypot(pegRadius + RADIUS, segmentLength / 2);
  const points = overPeg(wrap, ...legs);
  const length = arcLength(points);
  const segments = Math.ceil(length / segmentLength) + 1;
  sim.add_rod("rope", {
    ...limp(mass, length),
    EA: 6000,
    stretch_damping: 2,
    bend_damping: 1e-8,
    radius: RADIUS,
    points,
    segments,
  });
  sim.set_friction("rope", "peg", 0);
  return { sim, wrap, length };
}

/** Hauls the rope over the peg at `speed` against a 2 N pull, and returns the tensions near its two ends. */
async function haul(trial, setUp, speed) {
  const { sim, wrap } = await ropeOverPeg(trial, NO_GRAVITY, {
    ...setUp,
    legs: [0.34 * speed + 0.03, 0.03],
    mass: 0.005,
  });
  addHandle(sim, "winch", [wrap, 0, -0.03]);
  sim.attach("knot", { rod: "rope", at: "end", to: "winch" });
  await ramp(sim, 0.1, (share) => sim.apply_wrench("rope", { force: [0, 0, -2 * share], at: "start" }));
  followPath(sim, "winch", 0.4, (t) => [wrap, 0, -0.03 - speed * (t < 0.1 ? 5 * t * t : t - 0.05)]);
  await sim.run(0.15);
  const tensions = await watch(sim, 0.2, () => sim.get("rope.tension"));
  trial.near("speed", sim.get("rope/2.vel")[2], speed, { relative: 0.2, unit: "m/s" });
  return { trailing: tensions.map((along) => along[2]), leading: tensions.map((along) => along.at(-3)) };
}

law(
  "R16 a rope sliding over a frictionless peg or rope has the same tension on both sides",
  { fixed: [{ peg: "cylinder" }, { peg: "rope" }] },
  async (trial, { peg }) => {
    const { leading, trailing } = await haul(trial, { peg, pegRadius: 0.02, segmentLength: 0.004 }, 1);
    trial.near(`leading tension over a ${peg}`, mean(leading), mean(trailing), { relative: 0.03, unit: "N" });
  },
);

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
