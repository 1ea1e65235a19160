// The families of rods in and through hollow parts. See families.mjs.
import { drawCable, lasting, steps, timeToFall } from "./cables.mjs";
import { G, heightOfRod, within } from "./checks.mjs";
import { distanceToSegment, segmentsOf } from "./geometry.mjs";

const { PI, abs, cos, hypot, max, min, sin } = Math;

const lowest = (rod) => (frames) => min(...frames.map(heightOfRod(rod)));

/** A cable falls into a trough of triangles: half a pipe along x, open and unwelded. */
const trough = {
  draw: (random) => ({
    cable: drawCable(random),
    width: random.scale(3, 30),
    sides: random.pick(4, 9, 24, 100),
    rings: random.pick(1, 7, 30),
    height: random.scale(0.01, 0.3),
    aside: random.between(-0.4, 0.4),
  }),
  set(stage, { cable, width, sides, rings, height, aside }) {
    const [bore, half] = [width * cable.radius, 2 * cable.length];
    // Its sides rise past the drop, or a cable could skate up one and out.
    const top = bore + height + 4 * cable.radius;
    const section = [
      [-bore, top],
      ...steps(sides, (s) => [-bore * cos(PI * s), bore * (1 - sin(PI * s))]),
      [bore, top],
    ];
    const vertices = segmentsOf(steps(rings, (s) => half * (2 * s - 1))).flatMap(([x, X]) =>
      segmentsOf(section).flatMap(([a, b]) => [
        [x, ...a],
        [X, ...a],
        [X, ...b],
        [x, ...a],
        [x, ...b],
        [X, ...b],
      ]),
    );
    const faces = steps(vertices.length / 3, (_, i) => [3 * i, 3 * i + 1, 3 * i + 2]).slice(0, -1);
    const walls = segmentsOf(section.map((point) => [0, ...point]));
    const distance = ([, y, z]) => min(...walls.map(([a, b]) => distanceToSegment([0, y, z], a, b)));
    stage.shape("mesh", "trough", { vertices, faces, collision: "mesh", static: true, scale: 1 }, distance);
    const rod = stage.rod("cable", cable, { pos: [-cable.length / 2, aside * bore, bore + height] });
    const checks = [
      ...stage.passiveChecks(bore + height),
      within("its lowest height", "m", lowest(rod), [0, bore + height]),
    ];
    return { checks, play: lasting(timeToFall(bore + height) + 0.15) };
  },
};

/** A cable slides out of the straight, upright part of a pipe into its bend. */
const conduit = {
  draw: (random) => ({
    cable: { ...drawCable(random), length: random.between(0.15, 0.4) },
    play: random.scale(0.3, 4),
    bend: random.scale(2, 10),
  }),
  set(stage, { cable, play, bend }) {
    const { length, radius } = cable;
    const inner = (1 + play) * radius;
    const turn = max(0.03, bend * (inner + 0.004));
    const lead = 8 * Math.ceil((length + 0.05) / turn);
    const run = (at) => steps(lead, (s) => at((s * lead * turn) / 8)).slice(1);
    const corner = (s) => [turn * (1 - cos((PI * s) / 2)), 0, -turn * sin((PI * s) / 2)];
    const [above, beyond] = [run((d) => [0, 0, d]).reverse(), run((d) => [turn + d, 0, -turn])];
    const axis = segmentsOf([above[0], ...steps(100, corner), beyond.at(-1)]);
    const distance = (point) => inner - min(...axis.map(([a, b]) => distanceToSegment(point, a, b)));
    const points = [...above, ...steps(13, corner), ...beyond];
    stage.shape("tube", "pipe", { points, inner_radius: inner, static: true }, distance);
    stage.rod("cable", cable, { pos: [0, 0, 0.02], direction: [0, 0, 1] });
    return { checks: stage.passiveChecks(length + turn), play: lasting(0.25) };
  },
};

/** A cable lies through an eyelet, and is let go. */
const eyelet = {
  draw: (random) => ({
    cable: drawCable(random),
    hole: random.scale(2, 15),
    thickness: random.scale(0.002, 0.02),
    offset: random.between(-0.1, 0.1),
  }),
  set(stage, { cable, hole, thickness, offset }) {
    const radius = hole * cable.radius + thickness / 2;
    const distance = ([x, y, z]) => hypot(hypot(x, y) - radius, abs(z)) - thickness / 2;
    stage.shape("torus", "ring", { radius, thickness, rpy: [0, PI / 2, 0], static: true }, distance);
    stage.rod("cable", cable, { pos: [(offset - 0.5) * cable.length, 0, 0] });
    const seconds = 0.35;
    return { checks: stage.passiveChecks((G * seconds ** 2) / 2), play: lasting(seconds) };
  },
};

export const PART_FAMILIES = { trough, conduit, eyelet };
