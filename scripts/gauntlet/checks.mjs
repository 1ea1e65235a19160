// A check reads the frames of a run, and returns what is wrong with them, or nothing. A frame has `t`, and by name the
// `points` of each rod, the `poses` of the shapes and the `forces` of the attachments. No check sees the sim.
import {
  centreOf,
  distance,
  distanceToSegment,
  distanceToShape,
  heightAtCrossing,
  inFrame,
  lengthOf,
  lerp,
  mean,
  nearest,
  norm,
  segmentsOf,
  sum,
  trimmed,
  turn,
} from "./geometry.mjs";

export const G = 9.81;
/** In radii. The manual promises a flag for any contact deeper than 0.5. */
const DEEPEST = 0.6;

const figure = (value) => Number(value.toPrecision(3));
const mm = (metres) => `${figure(1e3 * metres)} mm`;

/** Makes a check of a test of one frame. It reports the first frame that fails. */
const inEveryFrame = (test) => (frames) => {
  for (const [i, frame] of frames.entries()) {
    const wrong = test(frame, frames[Math.max(i - 1, 0)], frames[0]);
    if (wrong) return `${wrong} at ${frame.t.toFixed(2)} s`;
  }
};

const bodyOf = (rod, frame) => trimmed(frame.points[rod.name], rod.radius);

export const finite = () =>
  inEveryFrame(({ points, poses, forces }) => {
    const vectors = [
      ...Object.values(points).flat(),
      ...Object.values(poses).map(({ pos }) => pos),
      ...Object.values(forces),
    ];
    if (!vectors.every((vector) => vector.every(Number.isFinite))) return "a number is not finite";
  });

export const aboveFloor = (rod) =>
  inEveryFrame((frame) => {
    const depth = 1 - Math.min(...bodyOf(rod, frame).map((point) => point[2])) / rod.radius;
    if (depth > DEEPEST) return `${rod.name} is ${figure(depth)} r into the floor`;
  });

export const outsideShape = (rod, shape) =>
  inEveryFrame((frame) => {
    const segments = segmentsOf(bodyOf(rod, frame).map((point) => inFrame(point, frame.poses[shape.name])));
    const gaps = segments.map(([a, b]) => nearest((point) => distanceToShape(shape, point), a, b, rod.radius));
    const depth = 1 - Math.min(...gaps) / rod.radius;
    if (depth > DEEPEST) return `${rod.name} is ${figure(depth)} r into ${shape.name}`;
  });

export const apart = (one, other) =>
  inEveryFrame((frame) => {
    const touching = one.radius + other.radius;
    const others = segmentsOf(bodyOf(other, frame));
    let gap = Infinity;
    for (const [a, b] of segmentsOf(bodyOf(one, frame))) {
      for (const [c, d] of others) {
        if (Math.abs(a[0] - c[0]) + Math.abs(a[1] - c[1]) > 2 * (distance(a, b) + distance(c, d) + touching)) continue;
        gap = Math.min(
          gap,
          nearest((point) => distanceToSegment(point, c, d), a, b, touching),
        );
      }
    }
    const depth = (touching - gap) / Math.min(one.radius, other.radius);
    if (depth > DEEPEST) return `${one.name} is ${figure(depth)} r into ${other.name}`;
  });

/**
 * A rod sweeps an angle about a bar's axis, which changes only as its ends go round. A whole turn more or less means that
 * it passed through, however briefly it was inside.
 */
export const notThrough = (rod, bar) =>
  inEveryFrame((frame, previous) => {
    const [before, now] = [previous, frame].map(({ points, poses }) =>
      points[rod.name].map((point) => inFrame(point, poses[bar.name])),
    );
    const fromAxis = ([x, y]) => Math.hypot(x, y);
    const nearAxis = (i) => fromAxis(now[i]) < 2 * distance(now[i], before[i]);
    // An end that flies past the axis may have gone either way, and a rod beyond the bar's end may go round that.
    if (!rod.closed && (nearAxis(0) || nearAxis(now.length - 1))) return;
    if ([...before, ...now].some(([, , z]) => Math.abs(z) > bar.height / 2)) return;
    const swept = (points) => sum(segmentsOf(points).map(([a, b]) => turn(a, b)));
    const byEnds = turn(before.at(-1), now.at(-1)) - turn(before[0], now[0]);
    if (Math.abs(swept(now) - swept(before) - byEnds) > Math.PI) return `${rod.name} passed through ${bar.name}`;
  });

/** Where their middle halves cross, the rod that started higher is higher. */
export const staysOver = (upper, lower) => (frames) => {
  const middle = ({ name }) => {
    const segments = segmentsOf(frames.at(-1).points[name]);
    return segments.slice(segments.length / 4, (3 * segments.length) / 4);
  };
  const lowers = middle(lower);
  const heights = middle(upper).flatMap((a) => lowers.map((b) => heightAtCrossing(a, b)));
  if (heights.some((height) => height < 0)) return `${upper.name} ends under ${lower.name}`;
};

/** Within 1 %, and the stretch of the greatest `tension` that the scene can make. */
export const keepsLength = (rod, tension) =>
  inEveryFrame((frame, _, first) => {
    const strain = lengthOf(frame.points[rod.name]) / lengthOf(first.points[rod.name]) - 1;
    if (Math.abs(strain) > 0.01 + tension / rod.EA)
      return `${rod.name} changed its length by ${figure(100 * strain)} %`;
  });

/** A rod along a curve is made of chords, but is about as long as it was asked to be. */
export const builtToLength = (rod) => (frames) => {
  const length = lengthOf(frames[0].points[rod.name]);
  if (Math.abs(length / rod.length - 1) > 0.02) return `${rod.name} is ${mm(length)} long, not ${mm(rod.length)}`;
};

export const staysClosed = (ring) =>
  inEveryFrame(({ points: { [ring.name]: points } }) => {
    const gap = distance(points[0], points.at(-1));
    if (gap > ring.radius / 2) return `${ring.name} is open by ${mm(gap)}`;
  });

/** Every mass that moves, as `[kilograms, position]`. */
function massesOf({ rods, bodies }, frame, first) {
  const ofRod = ({ name, perMetre, tip }) => {
    const built = segmentsOf(first.points[name]);
    const segments = segmentsOf(frame.points[name]).map(([a, b], i) => [
      perMetre * distance(...built[i]),
      lerp(a, b, 0.5),
    ]);
    return tip ? [...segments, [tip.mass, frame.points[name].at(-1)]] : segments;
  };
  return [...rods.flatMap(ofRod), ...bodies.map(({ name, mass }) => [mass, frame.poses[name].pos])];
}

/**
 * Height and speed are paid for by the height at the start, and by what `supplied(frames)` says was stored or put in.
 * Speeds are means over a frame and spin is left out, so the energy found is a lower bound.
 */
export const gainsNoEnergy =
  (moving, supplied = () => 0) =>
  (frames) => {
    const masses = frames.map((frame) => massesOf(moving, frame, frames[0]));
    const weight = G * sum(masses[0].map(([mass]) => mass));
    const potential = masses.map((list) => G * sum(list.map(([mass, pos]) => mass * pos[2])));
    const fall = potential[0] - Math.min(...potential);
    const radius = Math.max(...moving.rods.map((rod) => rod.radius));
    const allowed = potential[0] + supplied(frames) + 0.05 * fall + weight * (radius / 2 + 5e-4);
    for (let i = 1; i < frames.length; i++) {
      const period = frames[i].t - frames[i - 1].t;
      const kinetic = sum(
        masses[i].map(([mass, pos], k) => (mass * (distance(pos, masses[i - 1][k][1]) / period) ** 2) / 2),
      );
      const energy = Math.max(potential[i], Math.min(potential[i], potential[i - 1]) + kinetic);
      if (energy > allowed) {
        return `it gained the energy of a rise by ${mm((energy - potential[0]) / weight)} at ${frames[i].t.toFixed(2)} s`;
      }
    }
  };

/** The most work that a hand can have done through an attachment. */
export const workOf = (hand, attachment) => (frames) =>
  sum(
    segmentsOf(frames).map(
      ([a, b]) =>
        Math.max(norm(a.forces[attachment]), norm(b.forces[attachment])) *
        distance(a.poses[hand].pos, b.poses[hand].pos),
    ),
  );

/** Until it has fallen by `clear`, a rod's centre falls by g t² / 2. */
export const fallsFreely = (rod, clear) =>
  inEveryFrame(({ t, points }, _, first) => {
    const expected = (G * t * t) / 2;
    if (expected > 0.8 * clear) return;
    const fallen = centreOf(first.points[rod.name])[2] - centreOf(points[rod.name])[2];
    // A first-order integrator is off by g t h / 2, and no step h is longer than 0.01 s.
    if (Math.abs(fallen - expected) > 0.02 * expected + G * t * 0.006)
      return `${rod.name} fell ${mm(fallen)}, not ${mm(expected)},`;
  });

export const heightOfRod = (rod) => (frame) => centreOf(frame.points[rod.name])[2];
export const heightOfBody = (body) => (frame) => frame.poses[body.name].pos[2];

/** After a flat landing at the height `rest`. The liveliest card here has a restitution of 0.5, which gives back 25 %. */
export const hardlyRebounds = (heightOf, rest, radius) => (frames) => {
  const drop = heightOf(frames[0]) - rest;
  const landed = frames.filter(({ t }) => t > Math.sqrt((2 * drop) / G));
  const rebound = Math.max(...landed.map(heightOf)) - rest;
  if (rebound > 0.4 * drop + radius / 4) return `it rebounds ${mm(rebound)} from a drop of ${mm(drop)}`;
};

/** `measure(frames)` lies between two bounds that come from a closed form. */
export const within =
  (what, unit, measure, [lo, hi]) =>
  (frames) => {
    const got = measure(frames);
    const show = (value) => (unit === "m" ? mm(value) : `${figure(value)} ${unit}`);
    if (!(got >= lo && got <= hi)) return `${what} is ${show(got)}, outside ${show(lo)} to ${show(hi)}`;
  };

/** A measure: the mean of `read(frame)` over the last `seconds`. */
export const lately = (seconds, read) => (frames) =>
  mean(frames.filter(({ t }) => t >= frames.at(-1).t - seconds).map(read));

export const heldAt = (rod, placeOf) =>
  inEveryFrame((frame) => {
    const gap = distance(frame.points[rod.name][0], placeOf(frame));
    if (gap > rod.radius / 2 + 1e-4) return `${rod.name} is ${mm(gap)} from where it is held`;
  });

/** Wherever the rod crosses the track of a pusher that moves along y, some of it is in front. */
export const staysAhead = (rod, pusher) =>
  inEveryFrame(({ points, poses }) => {
    const [x, y] = poses[pusher.name].pos;
    const crossings = segmentsOf(points[rod.name])
      .filter(([a, b]) => a[0] < x !== b[0] < x)
      .map(([a, b]) => lerp(a, b, (x - a[0]) / (b[0] - a[0]))[1]);
    const ahead = Math.max(...crossings) - y;
    if (crossings.length > 0 && ahead < 0) return `${rod.name} is ${mm(-ahead)} behind ${pusher.name}`;
  });
