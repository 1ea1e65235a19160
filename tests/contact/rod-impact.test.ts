import { describe } from "vitest";
import {
  addHandle,
  addSpringSteel,
  arcLength,
  between,
  followPath,
  G,
  largest,
  largestJump,
  law,
  linking,
  moved,
  quickOrFull,
  ROUTES,
  smallest,
  steel,
  usb,
  watch,
} from "../support/index.ts";

/** Drops a level rod on the ground. Returns its rebound over the drop's height, and its gain over the fall's energy. */
async function drop(trial, { options, radius, lambda }, height) {
  const length = 0.4;
  const sim = await trial.build({ dt: 0.0025 });
  addSpringSteel(sim);
  sim.add_ground();
  sim.add_rod("rod", { ...options, length, segments: 20, pos: [0, 0, radius + height], route: "rod_vbd" });
  await sim.ready();
  const fall = Math.sqrt((2 * height) / G);
  const frames = await watch(sim, fall + 0.4, () => ({
    top: largest(sim.get("rod.points").map(([, , z]) => z - radius)),
    energy: sim.get("energy"),
  }));
  return {
    rebound: largest(frames.slice(Math.ceil(fall / sim.dt) + 1).map(({ top }) => top)) / height,
    gain: largest(frames.map(({ energy }) => energy - frames[0].energy)) / (lambda * length * G * height),
  };
}

const HEIGHTS = { fixed: [{ height: 0.02 }, { height: 0.2 }], ranges: { height: between(0.02, 0.2) }, draws: [4, 40] };

law("R14 a dropped cable hardly rebounds, and never gains energy", HEIGHTS, async (trial, { height }) => {
  const { rebound, gain } = await drop(trial, usb(), height);
  trial.below("rebound over height", rebound, 0.1);
  trial.below("energy gained over the fall's", gain, 0.001);
});

law("a dropped steel bar gains no energy either", { ...HEIGHTS, draws: [1, 20] }, async (trial, { height }) => {
  const { rebound, gain } = await drop(trial, steel(0.003), height);
  trial.below("rebound over height", rebound, 0.15);
  trial.below("energy gained over the fall's", gain, 0.001);
});

describe.each(ROUTES)("on %s", (route) => {
  law(
    "U5 a cable dropped on the ground stays where it lands",
    { fixed: [{ degrees: 0 }, { degrees: 10 }], ranges: { degrees: between(0, 90) }, draws: [0, 3] },
    async (trial, { degrees }) => {
      const yaw = (degrees * Math.PI) / 180;
      const sim = await trial.build();
      sim.add_ground();
      sim.add_rod("cable", {
        ...usb().options,
        length: 0.5,
        pos: [0, 0, 0.05],
        direction: [Math.cos(yaw), Math.sin(yaw), 0],
        route,
      });
      await sim.run(2);
      const shapes = await watch(sim, quickOrFull(3, 28), () => sim.get("cable.points"));
      trial.below("motion", largest(shapes.map((shape) => moved(shapes[0], shape))), 1e-4, "m");
      trial.near("height", shapes.at(-1)[0][2], usb().radius, { relative: 0.1, unit: "m" });
    },
  );
});

const SPEED = 5;
const RUN_UP = 0.25;
/** How far the rope's ends are carried past the obstacle. */
const OVERSHOOT = 0.05;

/**
 * A span of rope, held by its ends, falls with its frame to meet an obstacle that lies along x at 5 m/s. The frame stops
 * below the obstacle, so the rope must end up hooked over it. Strong gravity keeps the run-up short and the span straight.
 */
async function sweep(trial, { obstacle, phase, shift, skew }) {
  // The span sways a little as it falls, so the frame is 5 % faster.
  const gravity = (1.05 * SPEED) ** 2 / (2 * RUN_UP);
  const height = RUN_UP + phase;
  const sim = await trial.build({ dt: 1 / 600, gravity: [0, 0, -gravity] });
  const bar = [
    [-0.1, 0, 0],
    [0.1, 0, 0],
  ];
  const span = [
    [-skew, shift - 0.2, height],
    [skew, shift + 0.2, height],
  ];
  const points = obstacle === "itself" ? [...bar, [0.15, -0.1, 0.05], ...span] : span;
  const length = arcLength(points);
  const thin = usb(0.002).options;
  sim.add_rod("rope", { ...thin, points, segments: Math.round(length / 0.02) });
  addHandle(sim, "frame", [0, 0, height]);
  sim.attach("left", { rod: "rope", at: 1 - arcLength(span) / length, to: "frame" });
  sim.attach("right", { rod: "rope", at: "end", to: "frame" });
  if (obstacle === "bar")
    sim.add_cylinder("bar", { radius: 0.005, height: 0.2, rpy: [0, Math.PI / 2, 0], static: true });
  if (obstacle === "rope") sim.add_rod("bar", { ...thin, points: bar, segments: 12, clamp: "both" });
  if (obstacle === "itself") {
    sim.attach("first", { rod: "rope", at: "start", to: "world" });
    sim.attach("second", { rod: "rope", at: 0.19 / length, to: "world" });
  }
  const fall = Math.sqrt((2 * (height + OVERSHOOT)) / gravity);
  followPath(sim, "frame", fall, (t) => [0, 0, height - (gravity * t * t) / 2]);
  await sim.ready();
  const frames = await watch(sim, fall + 0.15, () => {
    const rope = sim.get("rope.points");
    const below = { bar: () => bar, rope: () => sim.get("bar.points"), itself: () => rope.slice(0, 10) }[obstacle]();
    return { link: linking(below, rope.slice(-19)), speed: sim.get(`rope/${rope.length - 11}.vel`)[2] };
  });
  return {
    jump: largestJump(frames.map(({ link }) => link)),
    speed: -smallest(frames.map(({ speed }) => speed)),
    frames,
  };
}

for (const obstacle of ["bar", "rope", "itself"]) {
  law(
    `U3 a thin rope swept at 5 m/s never passes through ${{ bar: "a bar", rope: "another rope", itself: "itself" }[obstacle]}`,
    {
      fixed: { obstacle, phase: 0, shift: 0, skew: 0 },
      ranges: { phase: between(0, 0.01), shift: between(-0.02, 0.02), skew: between(-0.1, 0.1) },
      draws: [3, 40],
    },
    async (trial, input) => {
      const { jump, speed, frames } = await sweep(trial, input);
      trial.above("speed", speed, SPEED, "m/s");
      trial.below("jump in the linking integral", jump, 0.5);
      // Hooked over the obstacle, the rope wraps more than half way round it; had it passed, the sign would have turned.
      trial.above("wrap", Math.sign(frames[0].link) * frames.at(-1).link, 0.4, "turns");
    },
  );
}
