import {
  between,
  contactForce,
  distance,
  glide,
  law,
  NO_GRAVITY,
  quickOrFull,
  ramp,
  smallest,
  sum,
  usb,
  wholeBetween,
} from "../support/index.ts";

const PADS = { left: 1, right: -1 };
const THICKNESS = 0.008;
const CLEAR = 0.002;

/** Two kinematic pads close along y on the rod at `pos`, until each is `depth` into it. Returns one pad's squeeze. */
async function pinch(sim, [x, y, z], { depth, mu }) {
  for (const [pad, side] of Object.entries(PADS)) {
    const pos = [x, y + side * (usb().radius + CLEAR + THICKNESS / 2), z];
    sim.add_box(pad, { size: [0.02, THICKNESS, 0.02], pos, kinematic: true });
    sim.set_friction("rod", pad, mu);
  }
  for (const [pad, side] of Object.entries(PADS)) glide(sim, pad, [0, -side * (CLEAR + depth), 0], 0.1);
  await sim.run(0.3);
  return (await contactForce(sim, "right", "rod"))[1];
}

law(
  "kinematic pads twist a clamped cable, and hold the twist without creep",
  { fixed: { roll: 0.3, segments: 20 }, ranges: { roll: between(0.1, 3), segments: wholeBetween(10, 40) } },
  async (trial, { roll, segments }) => {
    const sim = await trial.build(NO_GRAVITY);
    sim.add_rod("rod", { ...usb().options, length: 0.4, segments, clamp: "start" });
    await pinch(sim, [0.388, 0, 0], { depth: 2e-5, mu: 1 });
    for (const pad in PADS)
      sim.drive(pad, { angular_velocity: [roll / 0.5, 0, 0], pivot: [0.388, 0, 0], duration: 0.5 });
    await sim.run(1);
    const follow = () => sum(sim.get("rod.twist")) / roll;
    const gripped = follow();
    await sim.run(quickOrFull(3, 60));
    trial.near("follow", gripped, 1, { relative: 5e-4 });
    trial.below("drift", Math.abs(follow() - gripped), 1e-5);
  },
);

law("the squeeze of kinematic pads stays about the same from 10 to 80 segments", async (trial) => {
  const squeeze = async (segments) => {
    const sim = await trial.build(NO_GRAVITY);
    sim.add_rod("rod", { ...usb().options, length: 0.2, segments, clamp: "start" });
    return pinch(sim, [0.15, 0, 0], { depth: 2e-5, mu: 1 });
  };
  const fine = await squeeze(80);
  for (const segments of [10, 23]) trial.near("squeeze", await squeeze(segments), fine, { relative: 0.15, unit: "N" });
});

law(
  "a pinched rod holds at 0.9 of 2 μ N, and is pulled out at 1.1",
  { fixed: { mu: 0.5 }, ranges: { mu: between(0.1, 1) }, draws: [1, 8] },
  async (trial, { mu }) => {
    const sim = await trial.build(NO_GRAVITY);
    sim.add_rod("rod", { ...usb().options, EA: 1e5, mass: 0.2, length: 0.3, segments: 30, damping_ratio: 0.7 });
    const limit = 2 * mu * (await pinch(sim, [0.25, 0, 0], { depth: 1e-5, mu }));
    const pull = (share) => sim.apply_wrench("rod", { force: [share * limit, 0, 0], at: "end" });
    const slipOver = async (seconds) => {
      const before = sim.get("rod/24.pos");
      await sim.run(seconds);
      return distance(before, sim.get("rod/24.pos"));
    };
    await ramp(sim, 0.3, (share) => pull(0.9 * share));
    await sim.run(0.2);
    trial.below("creep", await slipOver(quickOrFull(2, 20)), 1e-6, "m");
    pull(1.1);
    // The excess tenth of the limit accelerates the rod's 0.2 kg. The squeeze ripples a little as joints pass the pads.
    const free = ((0.1 * limit) / 0.2) * (0.1 ** 2 / 2);
    trial.above("slip over theory's", (await slipOver(0.1)) / free, 0.5);
  },
);

law("kinematic pads lift a cable off the ground, hold it, and let it go", async (trial) => {
  const sim = await trial.build();
  sim.add_ground();
  sim.add_rod("rod", {
    ...usb().options,
    length: 0.5,
    pos: [0, 0, usb().radius],
    segments: 30,
    route: "rod_vbd",
    damping_ratio: 0.3,
  });
  await pinch(sim, [0.25, 0, 0.01], { depth: 2e-5, mu: 0.8 });
  const inPads = () => distance(sim.get("rod.points")[15], sim.get("left.pos"));
  const before = inPads();
  for (const pad in PADS) glide(sim, pad, [0.1, 0.1, 0.4], 1);
  await sim.run(quickOrFull(3, 11));
  trial.above("lowest point while held", smallest(sim.get("rod.points").map(([, , z]) => z)), 0.1, "m");
  trial.below("slip", Math.abs(inPads() - before), 1e-4, "m");
  for (const [pad, side] of Object.entries(PADS)) glide(sim, pad, [0, side * 0.01, 0], 0.1);
  await sim.run(2);
  trial.below("height once let go", sim.get("rod.points")[15][2], 0.05, "m");
});
