// The families of rods that are tied together, and of rods in wind and water. See families.mjs.
import {
  builtToLength,
  finite,
  G,
  gainsNoEnergy,
  heightOfBody,
  keepsLength,
  lately,
  outsideShape,
  within,
} from "./checks.mjs";
import { centreOf, distance, lerp, segmentsOf, sum } from "./geometry.mjs";
import { propertiesOf } from "./stage.mjs";

const { PI, cos, sin, max, sqrt } = Math;

const CARDS = [
  "cotton_cord",
  "silicone_40a",
  "cable_usb_composite",
  "pvc_cable_jacket",
  "cable_harness_composite",
  "nylon_pa6",
];

function drawCable(random) {
  const radius = random.scale(0.0005, 0.006);
  return { material: random.pick(...CARDS), radius, length: random.scale(max(0.2, 60 * radius), 1) };
}

/** The point of a rod in a frame that was at the share `at` of its length as built. */
function pointAt(rod, at, frame, first) {
  const lengths = segmentsOf(first.points[rod.name]).map(([a, b]) => distance(a, b));
  let [i, left] = [0, at * sum(lengths)];
  while (i < lengths.length - 1 && left > lengths[i]) left -= lengths[i++];
  return lerp(frame.points[rod.name][i], frame.points[rod.name][i + 1], left / lengths[i]);
}

/** Two tied points stay as far apart as they were built. */
const staysTied = (rod, at, other, otherAt) => (frames) => {
  const gaps = frames.map((frame) =>
    distance(pointAt(rod, at, frame, frames[0]), pointAt(other, otherAt, frame, frames[0])),
  );
  const worst = max(...gaps.map((gap) => Math.abs(gap - gaps[0])));
  if (worst > rod.radius / 10) return `${rod.name} came ${(1e3 * worst).toPrecision(3)} mm off ${other.name}`;
};

/** What holds for rods that overlap where they are tied. */
const tiedChecks = (stage, tension) => [
  finite(),
  gainsNoEnergy(stage.moving),
  ...stage.rods.flatMap((rod) => [
    builtToLength(rod),
    keepsLength(rod, tension(rod)),
    ...stage.shapes.map((shape) => outsideShape(rod, shape)),
  ]),
];

/** As if the fall of `weight` by `height` went into stretching one rod. */
const jerk =
  (weight, height) =>
  ({ EA, length }) =>
    2 * weight + sqrt((2 * weight * height * EA) / length);

/** A trunk with branches swings down from a hook or a clamp, or falls on the floor. */
const branch = {
  draw: (random) => ({
    cable: drawCable(random),
    held: random.pick("pivot", "weld", "floor"),
    branches: Array.from({ length: random.pick(1, 2, 3) }, (_, i) => ({
      at: random.chance(0.3) ? 1 : random.between(0.2, 0.9),
      angle: (i === 1 ? -1 : 1) * (i === 2 ? random.between(1.6, 2.4) : random.between(0.2, 1.2)),
      rise: 0.3 * i,
      size: random.between(0.4, 1),
      joint: random.pick("pivot", "weld"),
    })),
  }),
  set(stage, { cable, held, branches }) {
    const height = 0.3 * cable.length;
    if (held === "floor") stage.floor();
    const trunk = stage.rod("trunk", cable, { pos: [0, 0, height] });
    if (held !== "floor") stage.attach("hook", { rod: "trunk", at: "start", joint: held });
    const ties = branches.map(({ at, angle, rise, size, joint }, i) => {
      const own = { ...cable, radius: size * cable.radius, length: 0.5 * size * cable.length };
      const rod = stage.rod(`branch${i}`, own, {
        pos: [at * cable.length, 0, height],
        direction: [cos(angle), sin(angle), rise],
      });
      stage.attach(`splice${i}`, { rod: rod.name, at: "start", to: "trunk", to_at: at, joint });
      return staysTied(rod, 0, trunk, at);
    });
    const weight = sum(stage.rods.map((rod) => rod.weight));
    return { checks: [...tiedChecks(stage, jerk(weight, 2 * cable.length)), ...ties], play: (_, run) => run(1) };
  },
};

/** A ball falls into a knotted net that is hooked at its edge. */
const net = {
  draw: (random) => ({
    material: random.pick("cotton_cord", "nylon_pa6", "cable_usb_composite"),
    radius: random.scale(0.0005, 0.002),
    strands: random.pick(2, 4),
    pitch: random.scale(0.04, 0.12),
    layered: random.chance(0.5),
    joint: random.pick("pivot", "pivot", "weld"),
    load: random.scale(0.01, 0.1),
    drop: random.scale(0.01, 0.2),
    offset: random.between(-0.15, 0.15),
  }),
  set(stage, { material, radius, strands, pitch, layered, joint, load, drop, offset }) {
    const cable = { material, radius, length: pitch * (strands + 1) };
    const shares = Array.from({ length: strands }, (_, i) => (i + 1) / (strands + 1));
    const xs = shares.map((s, i) => stage.rod(`x${i}`, cable, { pos: [0, s * cable.length, 0] }));
    const ys = shares.map((s, i) =>
      stage.rod(`y${i}`, cable, { pos: [s * cable.length, 0, layered ? 2 * radius : 0], direction: [0, 1, 0] }),
    );
    for (const { name } of stage.rods)
      for (const at of ["start", "end"]) stage.attach(`${name} ${at}`, { rod: name, at });
    const ties = xs.flatMap((x, j) =>
      ys.map((y, i) => {
        stage.attach(`knot ${i} ${j}`, { rod: x.name, at: shares[i], to: y.name, to_at: shares[j], joint });
        return staysTied(x, shares[i], y, shares[j]);
      }),
    );
    // The fall stretches the strands by a few percent at most.
    const mass = Math.min(1, (load * propertiesOf(cable).safeLoad) / G);
    const pos = [cable.length / 2 + offset * pitch, cable.length / 2, pitch + 3 * radius + drop];
    const ball = stage.shape("sphere", "ball", { radius: pitch, mass, pos });
    const weight = G * mass + sum(stage.rods.map((rod) => rod.weight));
    const seconds = sqrt((2 * drop) / G) + 0.2;
    const lowest = (frames) => Math.min(...frames.map(heightOfBody(ball)));
    return {
      checks: [
        ...tiedChecks(stage, jerk(weight, drop + cable.length)),
        ...ties,
        within("the ball's lowest height", "m", lowest, [pitch / 2 - 0.3 * cable.length, pitch]),
      ],
      play: (_, run) => run(seconds),
    };
  },
};

/** A cable is moored by one end in a wind or a current, or is let go in it. */
const flow = {
  draw(random) {
    const density = random.pick(1.2, 1000, 1025);
    const speed = density < 10 ? random.scale(2, 20) : random.scale(0.1, 2);
    return { cable: drawCable(random), density, speed, moored: random.chance(0.6) };
  },
  set(stage, { cable, density, speed, moored }) {
    stage.flood({ density, velocity: [speed, 0, 0] });
    const { radius, length } = cable;
    const { perMetre } = propertiesOf(cable);
    // For each metre: the weight less the buoyancy, and the drag at a speed of 1 m/s across the cable.
    const [sinking, drag] = [G * (perMetre - density * PI * radius ** 2), density * 1.2 * radius];
    const most = length * (Math.abs(sinking) + drag * speed ** 2);
    const common = (rod) => [finite(), builtToLength(rod), keepsLength(rod, 4 * most)];
    if (!moored) {
      const rod = stage.rod("cable", cable, { direction: [0, 1, 0] });
      // A level rod across the flow moves as one particle does, which small Euler steps integrate.
      const [place, velocity, h] = [[0, length / 2, 0], [-speed, 0], 1e-5];
      for (let step = 0; step < 1 / h; step++) {
        const damping = (drag * Math.hypot(...velocity) * h) / perMetre;
        velocity[0] -= damping * velocity[0];
        velocity[1] -= damping * velocity[1] + (sinking * h) / perMetre;
        place[0] += (velocity[0] + speed) * h;
        place[2] += velocity[1] * h;
      }
      const miss = (frames) => distance(centreOf(frames.at(-1).points.cable), place);
      const allowed = 0.02 * Math.hypot(place[0], place[2]);
      return {
        checks: [...common(rod), within("its miss after 1 s", "m", miss, [0, allowed])],
        play: (_, run) => run(1),
      };
    }
    // A straight cable streams at the angle from the level at which drag and weight balance across it.
    const ratio = Math.abs(sinking) / (2 * drag * speed ** 2);
    const angle = Math.sign(sinking) * Math.acos(sqrt(1 + ratio ** 2) - ratio);
    const rod = stage.rod("cable", cable, { direction: [cos(0.9 * angle), 0, -sin(0.9 * angle)] });
    stage.attach("mooring", { rod: "cable", at: "start" });
    const slope = lately(2, ({ points }) => Math.atan2(-points.cable.at(-1)[2], points.cable.at(-1)[0]));
    // It flutters about that angle when the flow along it outruns its waves (Phillips, NACA TN 1796, 1949).
    const waveSpeed = sqrt((Math.abs(sinking * sin(angle)) * length) / perMetre);
    const margin = (speed * cos(angle) < waveSpeed ? 0.06 : 0.3) * Math.abs(angle);
    return {
      checks: [...common(rod), within("its angle", "rad", slope, [angle - margin, angle + margin])],
      play: (_, run) => run(6 + (density > 10 ? (4 * length) / speed : 0)),
    };
  },
};

export const HARNESS_FAMILIES = { branch, net, flow };
