import { writhe } from "../../src/knots/index.ts";
import {
  addHandle,
  addSpringSteel,
  between,
  distance,
  glide,
  largest,
  largestJump,
  law,
  overPeg,
  quickOrFull,
  sample,
  selfDistance,
  smallest,
  spread,
  steel,
  sum,
  usb,
  watch,
} from "../support/index.ts";

/** Turns of twist plus writhe, with the rod's ends continued along the x axis. */
function linkingNumber(sim) {
  const turns = sum(sim.get("rod.twist")) / (2 * Math.PI);
  const coils = writhe([[-1e3, 0, 0], ...sim.get("rod.points"), [1e3, 0, 0]]);
  return { coils, total: turns + coils };
}

const touchesItself = async (sim) =>
  (await sim.contacts({ world: 0 })).some(({ a, b }) => a.startsWith("rod/") && b.startsWith("rod/"));

for (const [name, section, span] of [
  ["steel wire", steel(0.0005), 0.15],
  ["USB cable", usb(), 0.25],
]) {
  law(
    `R17 a ${name} twisted into a plectoneme keeps twist plus writhe at the turns put in`,
    { fixed: { turns: 6, slack: 0.75 }, ranges: { turns: between(5, 8), slack: between(0.6, 0.9) }, draws: [0, 4] },
    async (trial, { turns, slack }) => {
      const loop = sample(200, (s) => [span * (0.1 + 0.8 * s), 0, -slack * span * Math.sin(Math.PI * s) ** 2]);
      const sim = await trial.build({ dt: 0.05 });
      addSpringSteel(sim);
      const points = [[0, 0, 0], ...loop, [span, 0, 0]];
      sim.add_rod("rod", {
        ...section.options,
        points,
        segments: 60,
        rest: "straight",
        clamp: "start",
        damping_ratio: 0.1,
      });
      addHandle(sim, "chuck", [span, 0, 0]);
      sim.attach("jaws", { rod: "rod", at: "end", to: "chuck", joint: "weld" });
      const seconds = quickOrFull(3, 6);
      sim.drive("chuck", { angular_velocity: [(2 * Math.PI * turns) / seconds, 0, 0], duration: seconds });
      await sim.ready();
      const frames = await watch(sim, seconds + 0.5, async () => ({
        error: Math.abs(linkingNumber(sim).total - turns * Math.min(1, sim.t / seconds)),
        touching: await touchesItself(sim),
      }));
      trial.below("turns lost", largest(frames.map(({ error }) => error)), 0.05);
      trial.above("writhe", linkingNumber(sim).coils, 1.5);
      trial.above("frames in contact", frames.filter(({ touching }) => touching).length, 5);
    },
  );
}

/** Passing through itself changes a curve's writhe by 2 at once, and brings its centre line to touch. */
async function expectNoCrossing(trial, sim, seconds) {
  await sim.ready();
  const frames = await watch(sim, seconds, () => ({
    coils: sim.get("rod.writhe"),
    gap: selfDistance(sim.get("rod.points")),
  }));
  trial.below("jump in writhe", largestJump(frames.map(({ coils }) => coils)), 1);
  trial.above("nearest approach", smallest(frames.map(({ gap }) => gap)) / usb().radius, 1.5, "radii");
}

const COARSE = {
  fixed: [{ segments: 20 }, { segments: 45 }],
  ranges: { segments: between(15, 60).map(Math.round) },
  draws: [0, 8],
};

law("U9 a cable fed into a pile never crosses itself", COARSE, async (trial, { segments }) => {
  const half = 0.04;
  const sim = await trial.build({ dt: 0.0025 });
  sim.add_ground();
  for (const [x, y] of [
    [1, 0],
    [-1, 0],
    [0, 1],
    [0, -1],
  ]) {
    sim.add_box(`wall ${x} ${y}`, {
      half_extents: [half, half, 0.5],
      pos: [2 * half * x, 2 * half * y, 0.5],
      static: true,
    });
  }
  const points = sample(100, (s) => [0.01 * Math.sin(9 * s), 0.01 * Math.cos(7 * s), 1.01 - s]);
  sim.add_rod("rod", { ...usb().options, EI: 1e-5, GJ: 1e-5, points, segments, rest: "straight" });
  addHandle(sim, "feeder", points[0]);
  sim.attach("grip", { rod: "rod", at: "start", to: "feeder" });
  glide(sim, "feeder", [0, 0, -0.92], 2);
  await expectNoCrossing(trial, sim, 2.5);
  trial.below("height of the pile", largest(sim.get("rod.points").map(([, , z]) => z)), 0.3, "m");
  trial.above("touches itself", Number(await touchesItself(sim)), 0);
});

law(
  "U9 a cable fed through a hairpin tighter than its segments never crosses itself",
  COARSE,
  async (trial, { segments }) => {
    const sim = await trial.build({ dt: 0.0025 });
    // It hangs by both ends, 8 mm apart. One rises as the other sinks, so segment after segment tumbles through the fold.
    const points = [
      [0, 0, 0],
      [-0.02, 0.001, -0.2],
      [0.004, 0, -0.24],
      [0.02, -0.001, -0.2],
      [0.008, 0, 0.52],
    ];
    sim.add_rod("rod", { ...usb().options, EI: 1e-6, GJ: 1e-6, points, segments, rest: "straight" });
    for (const [at, pos] of [
      ["start", points[0]],
      ["end", points.at(-1)],
    ]) {
      addHandle(sim, `${at} hand`, pos);
      sim.attach(at, { rod: "rod", at, to: `${at} hand` });
    }
    glide(sim, "start hand", [0, 0, 0.5], 1.5);
    glide(sim, "end hand", [0, 0, -0.5], 1.5);
    await expectNoCrossing(trial, sim, 2);
    trial.below("width", spread(sim.get("rod.points").map(([x]) => x)), 0.1, "m");
  },
);

law(
  "a cable pressed into a hairpin tighter than its segments never crosses itself",
  COARSE,
  async (trial, { segments }) => {
    const [open, closed] = [0.06, 2.2 * usb().radius];
    const sim = await trial.build({ dt: 0.0025 });
    sim.add_ground();
    const points = overPeg(0.05, 0.41, 0.43).map(([x, , y]) => [x, y, usb().radius]);
    sim.add_rod("rod", { ...usb().options, points, segments, rest: "straight", route: "rod_vbd" });
    for (const side of [-1, 1]) {
      sim.add_box(`jaw ${side}`, {
        half_extents: [0.02, 0.6, 0.1],
        pos: [side * (open + 0.02), -0.2, 0],
        kinematic: true,
      });
      // Rough jaws can catch the fold's segment square between them, and nothing stops a kinematic body crushing it.
      sim.set_friction("rod", `jaw ${side}`, 0);
      glide(sim, `jaw ${side}`, [side * (closed - open), 0, 0], 1.5);
    }
    await expectNoCrossing(trial, sim, 2);
    const folded = sim.get("rod.points");
    trial.below("half width", largest(folded.map(([x]) => Math.abs(x))), closed - 0.5 * usb().radius, "m");
    trial.below("distance between its ends", distance(folded[0], folded.at(-1)), 0.2, "m");
  },
);
