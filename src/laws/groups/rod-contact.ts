/** Rods in contact: they land without a bounce, slide without catching, hold a knot, and never pass through anything. */
import type { BuildOptions, Sim, Vec3 } from "../../index.ts";
import { knot_type } from "../../knots/index.ts";
import { between, law, oneOf, wholeBetween, type Law } from "../law.ts";
import {
  arcLength,
  endToEnd,
  largest,
  largestJump,
  last,
  linking,
  mean,
  moved,
  overhand,
  overPeg,
  sample,
  selfDistance,
  smallest,
  spread,
} from "../rigs/curves.ts";
import { addSpringSteel, G, limp, NO_GRAVITY, nylon, ROUTES, usb, type Section } from "../rigs/rods.ts";
import { addHandle, comeToRest, followPath, glide, ramp, touchesItself, watch } from "../rigs/running.ts";
import type { Trial } from "../trial.ts";

/** Drops a level rod on the ground. Returns its rebound over the drop's height, and its gain over the fall's energy. */
export async function drop(
  trial: Trial,
  { options, radius, lambda }: Section,
  height: number,
): Promise<{ rebound: number; gain: number }> {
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

interface Peg {
  peg: "cylinder" | "rope";
  pegRadius: number;
  segmentLength: number;
}

/** A limp rope over a frictionless peg, with `legs` of these lengths hanging down. `wrap` is its distance from the peg's axis. */
export async function ropeOverPeg(
  trial: Trial,
  scene: BuildOptions,
  { peg, pegRadius, segmentLength, legs, mass }: Peg & { legs: [number, number]; mass: number },
): Promise<{ sim: Sim; wrap: number; length: number }> {
  const radius = 0.002;
  const sim = await trial.build({ dt: 0.0025, ...scene });
  if (peg === "rope") {
    const across = { pos: [0, -0.093, 0], direction: [0, 1, 0], length: 0.2, segments: 8 };
    sim.add_rod("peg", { ...nylon(pegRadius).options, ...across, clamp: "both" });
  } else {
    sim.add_cylinder("peg", { radius: pegRadius, height: 0.2, rpy: [Math.PI / 2, 0, 0], static: true });
  }
  // Points on this circle leave the chords between them just clear of the peg.
  const wrap = Math.hypot(pegRadius + radius, segmentLength / 2);
  const points = overPeg(wrap, ...legs);
  const length = arcLength(points);
  const segments = Math.ceil(length / segmentLength) + 1;
  sim.add_rod("rope", {
    ...limp(mass, length),
    EA: 6000,
    stretch_damping: 2,
    bend_damping: 1e-8,
    radius,
    points,
    segments,
  });
  sim.set_friction("rope", "peg", 0);
  return { sim, wrap, length };
}

/** Hauls the rope over the peg at `speed` against a 2 N pull, and returns the tensions near its two ends. */
export async function haul(trial: Trial, peg: Peg, speed: number): Promise<{ trailing: number[]; leading: number[] }> {
  const { sim, wrap } = await ropeOverPeg(trial, NO_GRAVITY, {
    ...peg,
    legs: [0.34 * speed + 0.03, 0.03],
    mass: 0.005,
  });
  addHandle(sim, "winch", [wrap, 0, -0.03]);
  sim.attach("knot", { rod: "rope", at: "end", to: "winch" });
  await ramp(sim, 0.1, (s) => sim.apply_wrench("rope", { force: [0, 0, -2 * s], at: "start" }));
  followPath(sim, "winch", 0.4, (t) => [wrap, 0, -0.03 - speed * (t < 0.1 ? 5 * t * t : t - 0.05)]);
  await sim.run(0.15);
  const tensions = await watch(sim, 0.2, () => sim.get("rope.tension"));
  trial.near("speed", sim.get("rope/2.vel")[2], speed, { relative: 0.2, unit: "m/s" });
  return { trailing: tensions.map((along) => along[2]), leading: tensions.map((along) => along[along.length - 3]) };
}

const SWEEP_SPEED = 5;
const RUN_UP = 0.25;
/** How far the rope's ends are carried past the obstacle. */
const OVERSHOOT = 0.05;

/**
 * A span of rope, held by its ends, falls with its frame to meet an obstacle that lies along x at 5 m/s. The frame stops
 * below the obstacle, so the rope must end up hooked over it. Strong gravity keeps the run-up short and the span straight.
 */
function sweepLaw(id: string, obstacle: "a bar" | "another rope" | "itself"): Law {
  return law(id, `a thin rope swept at 5 m/s never passes through ${obstacle}`, {
    fixed: [{ phase: 0, shift: 0, skew: 0 }],
    ranges: { phase: between(0, 0.01), shift: between(-0.02, 0.02), skew: between(-0.1, 0.1) },
    draws: [3, 40],
    async check(trial, { phase, shift, skew }) {
      // The span sways a little as it falls, so the frame is 5 % faster.
      const gravity = (1.05 * SWEEP_SPEED) ** 2 / (2 * RUN_UP);
      const height = RUN_UP + phase;
      const sim = await trial.build({ dt: 1 / 600, gravity: [0, 0, -gravity] });
      const bar = [-0.1, 0.1].map((x): Vec3 => [x, 0, 0]);
      const span = [-1, 1].map((side): Vec3 => [side * skew, shift + side * 0.2, height]);
      const points: Vec3[] = obstacle === "itself" ? [...bar, [0.15, -0.1, 0.05], ...span] : span;
      const length = arcLength(points);
      const thin = usb(0.002).options;
      sim.add_rod("rope", { ...thin, points, segments: Math.round(length / 0.02) });
      addHandle(sim, "frame", [0, 0, height]);
      sim.attach("left", { rod: "rope", at: 1 - arcLength(span) / length, to: "frame" });
      sim.attach("right", { rod: "rope", at: "end", to: "frame" });
      let obstaclePoints = (): Vec3[] => bar;
      if (obstacle === "a bar") {
        sim.add_cylinder("bar", { radius: 0.005, height: 0.2, rpy: [0, Math.PI / 2, 0], static: true });
      } else if (obstacle === "another rope") {
        sim.add_rod("bar", { ...thin, points: bar, segments: 12, clamp: "both" });
        obstaclePoints = () => sim.get("bar.points");
      } else {
        sim.attach("first", { rod: "rope", at: "start", to: "world" });
        sim.attach("second", { rod: "rope", at: 0.19 / length, to: "world" });
        obstaclePoints = () => sim.get("rope.points").slice(0, 10);
      }
      const fall = Math.sqrt((2 * (height + OVERSHOOT)) / gravity);
      followPath(sim, "frame", fall, (t) => [0, 0, height - (gravity * t * t) / 2]);
      await sim.ready();
      const frames = await watch(sim, fall + 0.15, () => {
        const rope = sim.get("rope.points");
        return {
          turns: linking(obstaclePoints(), rope.slice(-19)),
          speed: -sim.get(`rope/${rope.length - 11}.vel`)[2],
        };
      });
      trial.above("speed", largest(frames.map(({ speed }) => speed)), SWEEP_SPEED, "m/s");
      trial.below("jump in the linking integral", largestJump(frames.map(({ turns }) => turns)), 0.5);
      // Hooked over the obstacle, the rope wraps more than half way round it; had it passed, the sign would have turned.
      trial.above("wrap", Math.sign(frames[0].turns) * last(frames).turns, 0.4, "turns");
    },
  });
}

/** Passing through itself changes a curve's writhe by 2 at once, and brings its centre line to touch. */
export async function checkNoCrossing(trial: Trial, sim: Sim, seconds: number): Promise<void> {
  await sim.ready();
  const frames = await watch(sim, seconds, () => ({
    coils: sim.get("rod.writhe"),
    gap: selfDistance(sim.get("rod.points")),
  }));
  trial.below("jump in writhe", largestJump(frames.map(({ coils }) => coils)), 1);
  trial.above("nearest approach", smallest(frames.map(({ gap }) => gap)) / usb().radius, 1.5, "radii");
}

export const COARSE = {
  fixed: [{ segments: 20 }, { segments: 45 }],
  ranges: { segments: wholeBetween(15, 60) },
  draws: [1, 8] as [number, number],
};

export const ROD_CONTACT: Law[] = [
  law("R12", "an overhand knot pulled to 50 N stays a trefoil, does not creep, and takes up 10.1 diameters of rope", {
    fixed: [{ friction: 1 }],
    ranges: { friction: between(0.1, 1) },
    draws: [1, 6],
    async check(trial, { friction }) {
      const radius = 0.005;
      const points = overhand(2.2 * radius);
      const segments = Math.ceil(arcLength(points) / (0.9 * radius));
      const sim = await trial.build(NO_GRAVITY);
      const damping = { bend_damping: 5e-5, stretch_damping: 10 };
      sim.add_rod("rope", {
        material: "cotton_cord",
        radius,
        points,
        segments,
        friction,
        rest: "straight",
        ...damping,
      });
      sim.attach("hook", { rod: "rope", at: "start", to: "world" });
      await ramp(sim, 2, (s) => sim.apply_wrench("rope", { force: [-0.05 * 1000 ** s, 0, 0], at: "end" }));
      await comeToRest(sim, "rope", 3e-6);
      const takenUp = (): number => arcLength(sim.get("rope.points")) - endToEnd(sim.get("rope.points"));
      const tight = takenUp();
      await sim.run(trial.quickOrFull(1, 20));
      trial.equal("knot type", knot_type(sim.get("rope.points")).name, "3_1");
      trial.near("tension", sim.get("rope.tension")[1], 50, { relative: 0.01, unit: "N" });
      trial.near("rope in the knot", takenUp() / (2 * radius), 10.1, { relative: 0.1, unit: "diameters" });
      trial.below("creep", Math.abs(takenUp() - tight), 1e-6, "m");
    },
  }),

  law("R14", "a dropped cable hardly rebounds, and never gains energy", {
    fixed: [{ height: 0.02 }, { height: 0.2 }],
    ranges: { height: between(0.02, 0.2) },
    draws: [4, 40],
    async check(trial, { height }) {
      const { rebound, gain } = await drop(trial, usb(), height);
      trial.below("rebound over height", rebound, 0.1);
      trial.below("energy gained over the fall's", gain, 0.001);
    },
  }),

  law("R16", "a rope sliding over a frictionless peg or rope has the same tension on both sides", {
    fixed: (["cylinder", "rope"] as const).map((peg) => ({ peg })),
    async check(trial, { peg }) {
      const { leading, trailing } = await haul(trial, { peg, pegRadius: 0.02, segmentLength: 0.004 }, 1);
      trial.near(`leading tension over a ${peg}`, mean(leading), mean(trailing), { relative: 0.03, unit: "N" });
    },
  }),

  sweepLaw("U3", "a bar"),
  sweepLaw("U3b", "another rope"),
  sweepLaw("U3c", "itself"),

  law("U5", "a cable dropped on the ground stays where it lands", {
    fixed: ROUTES.flatMap((route) => [0, 10].map((degrees) => ({ route, degrees }))),
    ranges: { route: oneOf(...ROUTES), degrees: between(0, 90) },
    draws: [1, 6],
    async check(trial, { route, degrees }) {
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
      const shapes = await watch(sim, trial.quickOrFull(3, 28), () => sim.get("cable.points"));
      trial.below(`motion on ${route}`, largest(shapes.map((shape) => moved(shapes[0], shape))), 1e-4, "m");
      trial.near(`height on ${route}`, last(shapes)[0][2], usb().radius, { relative: 0.1, unit: "m" });
    },
  }),

  law("U9", "a cable fed into a pile never crosses itself", {
    ...COARSE,
    async check(trial, { segments }) {
      const half = 0.04;
      const sim = await trial.build({ dt: 0.0025 });
      sim.add_ground();
      for (const [x, y] of [1, -1].map((side) => [side, 0]).concat([1, -1].map((side) => [0, side]))) {
        sim.add_box(`wall ${x} ${y}`, {
          half_extents: [half, half, 0.5],
          pos: [2 * half * x, 2 * half * y, 0.5],
          static: true,
        });
      }
      const points = sample(100, (s): Vec3 => [0.01 * Math.sin(9 * s), 0.01 * Math.cos(7 * s), 1.01 - s]);
      sim.add_rod("rod", { ...usb().options, EI: 1e-5, GJ: 1e-5, points, segments, rest: "straight" });
      addHandle(sim, "feeder", points[0]);
      sim.attach("grip", { rod: "rod", at: "start", to: "feeder" });
      glide(sim, "feeder", [0, 0, -0.92], 2);
      await checkNoCrossing(trial, sim, 2.5);
      trial.below("height of the pile", largest(sim.get("rod.points").map(([, , z]) => z)), 0.3, "m");
      trial.above("touches itself", Number(await touchesItself(sim, "rod")), 0);
    },
  }),

  law("U9b", "a cable fed through a hairpin tighter than its segments never crosses itself", {
    ...COARSE,
    async check(trial, { segments }) {
      const sim = await trial.build({ dt: 0.0025 });
      // It hangs by both ends, 8 mm apart. One rises as the other sinks, so segment after segment tumbles through the fold.
      const points: Vec3[] = [
        [0, 0, 0],
        [-0.02, 0.001, -0.2],
        [0.004, 0, -0.24],
        [0.02, -0.001, -0.2],
        [0.008, 0, 0.52],
      ];
      sim.add_rod("rod", { ...usb().options, EI: 1e-6, GJ: 1e-6, points, segments, rest: "straight" });
      for (const at of ["start", "end"] as const) {
        addHandle(sim, `${at} hand`, at === "start" ? points[0] : last(points));
        sim.attach(at, { rod: "rod", at, to: `${at} hand` });
      }
      glide(sim, "start hand", [0, 0, 0.5], 1.5);
      glide(sim, "end hand", [0, 0, -0.5], 1.5);
      await checkNoCrossing(trial, sim, 2);
      trial.below("width", spread(sim.get("rod.points").map(([x]) => x)), 0.1, "m");
    },
  }),
];
