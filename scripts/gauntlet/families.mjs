// Each family has `draw(random)`, which gives plain parameters, and `set(stage, parameters)`, which builds the scene and
// gives its `checks` and its `play(sim, run)`. No rod is given a route or a segment count.
import { drawCable, lasting, RADII, SOFT, steps, timeToFall } from "./cables.mjs";
import {
  fallsFreely,
  G,
  gainsNoEnergy,
  hardlyRebounds,
  heightOfBody,
  heightOfRod,
  heldAt,
  lately,
  staysAhead,
  staysClosed,
  staysOver,
  within,
  workOf,
} from "./checks.mjs";
import { centreOf, distanceToSegment, lengthOf, segmentsOf } from "./geometry.mjs";
import { HARNESS_FAMILIES } from "./harnesses.mjs";
import { PART_FAMILIES } from "./parts.mjs";
import { propertiesOf } from "./stage.mjs";

const { PI, cos, sin, min, max, sqrt } = Math;

const lying = ({ length, radius }, y = 0) => ({ pos: [-length / 2, y, radius] });
/** Critical for `mass` on the end of a cable, as the manual advises for a heavy load. */
const stretchDamping = (cable, mass) => 2 * sqrt(propertiesOf(cable).EA * cable.length * mass);
const steelBall = (mass, rodRadius) => ({ mass, radius: max(rodRadius, Math.cbrt(mass / 7870 / ((4 * PI) / 3))) });

/** Points over the top of a bar at the origin, from the angle `from` to `to` off the vertical. Their chords clear `radius`. */
function overBar(radius, from, to) {
  const clear = radius / cos((to - from) / 120);
  return steps(60, (s) => from + s * (to - from)).map((angle) => [clear * sin(angle), 0, clear * cos(angle)]);
}

/** A straight or curved cable falls on the floor, or on something that stands there. */
const drop = {
  draw: (random) => ({
    cable: drawCable(random),
    height: random.scale(0.01, 0.6),
    tilt: random.chance(0.5) ? 0 : random.between(0.05, 1.2),
    heading: random.between(-0.5, 0.5),
    curve: random.chance(0.25) ? random.between(0.5, 4) : 0,
    obstacle: random.pick("none", "none", "box", "sphere", "pipe"),
    size: random.scale(0.01, 0.1),
    offset: random.between(-0.2, 0.2),
  }),
  set(stage, { cable, height, tilt, heading, curve, obstacle, size, offset }) {
    const { length, radius } = cable;
    const pos = [offset * length, 0, size / 2];
    stage.floor();
    if (obstacle === "box") stage.shape("box", "box", { size: [size, 0.6, size], pos, static: true });
    if (obstacle === "sphere") stage.shape("sphere", "ball", { radius: size / 2, pos, static: true });
    if (obstacle === "pipe") stage.bar("pipe", size / 2, pos);
    const z = (obstacle === "none" ? 0 : size) + height + radius;
    const direction = [cos(tilt) * cos(heading), cos(tilt) * sin(heading), sin(tilt)];
    const arc = (s) => [(length / curve) * sin(curve * (s - 0.5)), (length / curve) * (1 - cos(curve * (s - 0.5))), 0];
    const shape = curve
      ? { points: steps(40, arc), pos: [0, 0, z] }
      : { direction, pos: [(-length / 2) * direction[0], (-length / 2) * direction[1], z] };
    const rod = stage.rod("cable", cable, shape);
    const top = z + (curve ? 0 : length * sin(tilt));
    const checks = [...stage.passiveChecks(top), fallsFreely(rod, height)];
    if (obstacle === "none" && (curve || !tilt)) checks.push(hardlyRebounds(heightOfRod(rod), radius, radius));
    return { checks, play: lasting(timeToFall(top) + 0.2) };
  },
};

/** A cable is let go over a bar or a table's edge, or is built hanging over a bar. */
const drape = {
  draw(random) {
    const cable = drawCable(random);
    const over = random.pick("bar", "edge", "hung");
    const least = over === "hung" ? max(0.005, 2 * cable.radius) : 0.001;
    return {
      cable,
      over,
      barRadius: random.scale(least, max(least, min(0.06, cable.length / 8))),
      gap: random.chance(0.5) ? 0 : random.scale(0.005, 0.3),
      offset: random.between(-0.15, 0.15),
    };
  },
  set(stage, { cable, over, barRadius, gap, offset }) {
    const { length, radius } = cable;
    if (over === "hung") return hungOverBar(stage, cable, barRadius);
    if (over === "bar") stage.bar("bar", barRadius, [0, 0, -barRadius]);
    else stage.shape("box", "table", { size: [2, 2, 0.03], pos: [-1, 0, -0.015], static: true });
    const rod = stage.rod("cable", cable, { pos: [(offset - 0.5) * length, 0, radius + gap] });
    const seconds = timeToFall(gap) + 0.35;
    return { checks: [...stage.passiveChecks((G * seconds ** 2) / 2), fallsFreely(rod, gap)], play: lasting(seconds) };
  },
};

/** With legs of one length, it stays there. */
function hungOverBar(stage, cable, barRadius) {
  const bend = barRadius + cable.radius;
  const { bending, EI } = propertiesOf(cable);
  const arc = overBar(bend, -PI / 2, PI / 2);
  const leg = (cable.length - PI * bend) / 2;
  // A limp cable is laid over the bar; a stiff one was bent to that shape.
  const limp = bending < bend;
  stage.bar("bar", barRadius, [0, 0, 0]);
  const points = [[arc[0][0], 0, -leg], ...arc, [arc.at(-1)[0], 0, -leg]];
  const rod = stage.rod("cable", cable, { points, rest: limp ? "straight" : "built" });
  const top = (frames) => max(...frames.at(-1).points.cable.map((point) => point[2]));
  const checks = [
    ...stage.passiveChecks(bend, limp ? (EI * PI) / (2 * bend) : 0),
    within("the height of its top", "m", top, [barRadius / 2, 2 * bend + rod.length / 20]),
  ];
  return { checks, play: lasting(0.3) };
}

/** Two to four cables fall across each other. */
const pile = {
  draw(random) {
    const first = drawCable(random);
    const radii = [max(RADII[0], first.radius / 2), min(RADII[1], 2 * first.radius)];
    const mixed = random.chance(0.5);
    const others = Array.from({ length: random.pick(1, 1, 2, 3) }, () =>
      mixed ? drawCable(random, { radii }) : first,
    );
    return {
      cables: [first, ...others].map((cable) => ({
        ...cable,
        aside: random.between(-0.05, 0.05),
        askew: random.between(-0.15, 0.15),
      })),
      gap: random.scale(0.002, 0.04),
    };
  },
  set(stage, { cables, gap }) {
    stage.floor();
    const shortest = min(...cables.map(({ length }) => length));
    let top = 0;
    const rods = cables.map(({ aside, askew, ...cable }, i) => {
      const heading = (PI * i) / cables.length + askew;
      const [x, y, back, side] = [cos(heading), sin(heading), cable.length / 2, aside * shortest];
      const pos = [-back * x - side * y, -back * y + side * x, top + gap + cable.radius];
      top += gap + 2 * cable.radius;
      return stage.rod(`cable${i}`, cable, { pos, direction: [x, y, 0] });
    });
    const order = rods.flatMap((rod, i) => rods.slice(0, i).map((lower) => staysOver(rod, lower)));
    return { checks: [...stage.passiveChecks(top), ...order], play: lasting(timeToFall(top) + 0.12) };
  },
};

/** A pin or a paddle sweeps a cable over the floor. */
const push = {
  draw: (random) => ({
    cable: drawCable(random),
    tool: random.pick("pin", "paddle"),
    width: random.scale(0.002, 0.05),
    speed: random.scale(0.05, 3),
    offset: random.between(-0.1, 0.1),
  }),
  set(stage, { cable, tool, width, speed, offset }) {
    const { length, radius } = cable;
    stage.floor();
    stage.rod("cable", cable, lying(cable));
    const depth = tool === "pin" ? width : 0.005;
    const placed = { pos: [offset * length, -radius - depth / 2 - 0.002, 0.1], kinematic: true };
    const pusher =
      tool === "pin"
        ? stage.shape("cylinder", "pin", { radius: width / 2, height: 0.2, ...placed })
        : stage.shape("box", "paddle", { size: [width, depth, 0.2], ...placed });
    const [rod] = stage.rods;
    const duration = min(0.3, (0.3 * length) / speed);
    // Friction's pull, and the stress wave of a blow at twice the pusher's speed.
    const tension = 2 * rod.weight + 2 * speed * sqrt(rod.EA * rod.perMetre);
    // The pusher does no more than throw the cable at twice its speed, and drag it.
    const work = 2 * rod.perMetre * length * speed ** 2 + rod.weight * speed * duration;
    return {
      checks: [...stage.commonChecks(() => tension), staysAhead(rod, pusher), gainsNoEnergy(stage.moving, () => work)],
      async play(sim, run) {
        await run(0.03);
        sim.drive(pusher.name, { velocity: [0, speed, 0] });
        await run(duration);
      },
    };
  },
};

/** A force along a cable, well under or well over its friction, on the floor or on a row of pins. */
const pull = {
  draw(random) {
    const cable = drawCable(random);
    // A limp cable would sag between pins.
    const onPins = cable.length < 2.5 * propertiesOf(cable).bending && random.chance(0.6);
    const slides = onPins || random.chance(0.6);
    return {
      cable,
      pins: onPins ? random.pick(3, 4, 5) : 0,
      pinRadius: random.scale(0.001, 0.01),
      friction: random.between(0.1, 0.8),
      ofFriction: slides ? random.between(1.5, 3) : random.between(0.2, 0.6),
    };
  },
  set(stage, { cable, pins, pinRadius, friction, ofFriction }) {
    const { length } = cable;
    const rod = stage.rod("cable", cable, { ...lying(cable), ...(pins ? { damping_ratio: 0.5 } : {}) });
    if (!pins) stage.floor();
    for (let i = 0; i < pins; i++)
      stage.bar(`pin${i}`, pinRadius, [(-0.25 + (0.65 * i) / (pins - 1)) * length, 0, -pinRadius]);
    for (const name of pins ? stage.shapes.map(({ name }) => name) : ["ground"])
      stage.scene.set_friction("cable", name, friction);
    const force = ofFriction * friction * rod.weight;
    const acceleration = max(0, (ofFriction - 1) * friction * G);
    // It stops before its end leaves the first pin.
    const seconds = Math.floor(100 * min(0.25, sqrt((0.3 * length) / acceleration))) / 100;
    const expected = (acceleration * seconds ** 2) / 2;
    // Friction takes hold of the far end only when the stress wave gets there.
    const headStart = acceleration ? friction * G * seconds * length * sqrt(rod.perMetre / rod.EA) : 0;
    const slack = (3 * force * length) / rod.EA + 2e-4;
    const moved = (frames) => centreOf(frames.at(-1).points.cable)[0] - centreOf(frames[0].points.cable)[0];
    return {
      checks: [
        ...stage.commonChecks(() => 2 * force + rod.weight),
        within("its travel", "m", moved, [0.75 * expected - slack, 1.25 * expected + headStart + slack]),
      ],
      async play(sim, run) {
        await run(pins ? 0.15 : 0.05);
        sim.apply_wrench("cable", { force: [force, 0, 0], at: pins ? 0.5 : "end" });
        await run(seconds);
      },
    };
  },
};

/** A block is set down, or dropped, on one cable or on two. */
const load = {
  draw(random) {
    const cable = drawCable(random);
    const side = random.scale(max(0.03, 8 * cable.radius), 0.12);
    // More would squash a real cable flat.
    const bearable = (0.05 * propertiesOf(cable).youngs * 2 * cable.radius * side) / G;
    return {
      cable,
      cables: random.pick(1, 2),
      side,
      mass: Number(min(random.scale(300, 8000) * 0.6 * side ** 3, bearable).toPrecision(3)),
      height: random.scale(0.001, 0.05),
      along: random.between(-0.25, 0.25),
      across: random.between(-0.1, 0.1),
    };
  },
  set(stage, { cable, cables, side, mass, height, along, across }) {
    const { length, radius } = cable;
    stage.floor();
    for (const [i, y] of (cables === 1 ? [0] : [-0.3 * side, 0.3 * side]).entries())
      stage.rod(`cable${i}`, cable, lying(cable, y));
    const rest = 2 * radius + 0.3 * side;
    const pos = [along * (length - side), across * side, rest + height];
    const block = stage.shape("box", "block", { size: [side, side, 0.6 * side], mass, pos });
    const heightOf = heightOfBody(block);
    // On one cable it tips over on to the floor, and may roll the cable out.
    const lowest = cables === 1 ? 0.3 * side - 5e-4 : rest - radius;
    const highest = rest + radius / 4 + 0.4 * height + (cables === 1 ? (Math.abs(across) * side) / 2 : 0);
    const checks = [
      ...stage.passiveChecks(height + 2 * radius),
      within("the block's height", "m", lately(0.03, heightOf), [lowest, highest]),
    ];
    if (cables === 2) checks.push(hardlyRebounds(heightOf, rest, radius));
    return { checks, play: lasting(timeToFall(height) + 0.15) };
  },
};

/** A ball or a box hangs from a cable, at rest or swinging. */
const weight = {
  draw(random) {
    const cable = drawCable(random);
    const most = min(20, propertiesOf(cable).safeLoad / G);
    return {
      cable,
      mass: random.scale(most / 50, most),
      hung: random.pick("tip", "box"),
      joint: random.pick("pivot", "weld"),
      angle: random.chance(0.6) ? 0 : random.between(0.1, 1.5),
    };
  },
  set(stage, { cable, mass, hung, joint, angle }) {
    const { length, radius } = cable;
    const direction = [sin(angle), 0, -cos(angle)];
    const hook = [0, 0, 2];
    const rod = stage.rod("cable", cable, {
      pos: hook,
      direction,
      ...(hung === "tip" ? { tip: steelBall(mass, radius) } : {}),
      ...(angle ? {} : { stretch_damping: stretchDamping(cable, mass + propertiesOf(cable).weight / G / 2) }),
    });
    stage.attach("hook", { rod: "cable", at: "start" });
    if (hung === "box") {
      const side = max(Math.cbrt(mass / 2700), 2 * radius);
      const pos = hook.map((value, k) => value + (length + 1.5 * radius + side / 2) * direction[k]);
      stage.shape("box", "box", { size: [side, side, side], mass, pos, rpy: [0, -angle, 0] });
      stage.attach("plug", { rod: "cable", at: "end", to: "box", joint });
    }
    const checks = [...stage.passiveChecks(1.2 * length * (1 - cos(angle))), heldAt(rod, () => hook)];
    if (angle) return { checks, play: lasting(0.5) };
    const total = mass * G + rod.weight;
    const stretch = ((total - rod.weight / 2) * length) / rod.EA;
    const stretchOf = ({ points }) => lengthOf(points.cable) - length;
    // A weld holds the last segment rigid.
    checks.push(
      within(
        "the hook's force",
        "N",
        lately(0.1, ({ forces }) => forces.hook[2]),
        [0.98 * total, 1.02 * total],
      ),
      within("the stretch", "m", lately(0.1, stretchOf), [0.9 * stretch - 1e-6, 1.1 * stretch + 1e-6]),
    );
    return { checks, play: lasting(0.25 + 8 * sqrt(stretch / G)) };
  },
};

/** A hand hauls a weight up over a fixed roller, with the force of the capstan law. */
const haul = {
  draw(random) {
    for (;;) {
      const cable = drawCable(random, { cards: SOFT });
      const { EI, safeLoad, weight } = propertiesOf(cable);
      const rollerRadius = random.scale(0.005, 0.15);
      // The law is for a rope that the weight pulls taut, and round the roller.
      const [least, most] = [max(3 * weight, (4 * EI) / rollerRadius ** 2), min(200, safeLoad)];
      if (least > most || rollerRadius < 3 * cable.radius || rollerRadius > cable.length / 6) continue;
      return {
        cable,
        rollerRadius,
        mass: random.scale(least / G, most / G),
        friction: random.between(0.1, 0.5),
        speed: random.between(0.05, 0.15),
      };
    }
  },
  set(stage, { cable, rollerRadius, mass, friction, speed }) {
    const arc = overBar(rollerRadius + cable.radius, 0, PI / 2);
    const tip = steelBall(mass, cable.radius);
    const straight = cable.length - lengthOf(arc);
    const start = [-0.4 * straight, 0, arc[0][2]];
    // The weight stays clear of the roller.
    const leg = max(0.6 * straight, rollerRadius + tip.radius + 0.5 * speed);
    stage.bar("roller", rollerRadius, [0, 0, 0]);
    stage.shape("sphere", "hand", { radius: 0.01, pos: start, kinematic: true, collide: false });
    const points = [start, ...arc, [arc.at(-1)[0], 0, -leg]];
    const rod = stage.rod("cable", cable, {
      points,
      rest: "straight",
      tip,
      stretch_damping: stretchDamping(cable, mass),
    });
    stage.attach("grip", { rod: "cable", at: "start", to: "hand" });
    stage.scene.set_friction("cable", "roller", friction);
    const expected = (mass + rod.perMetre * leg) * G * Math.exp((friction * PI) / 2);
    return {
      checks: [
        ...stage.commonChecks(() => 3 * expected),
        heldAt(rod, ({ poses }) => poses.hand.pos),
        within(
          "the hand's pull",
          "N",
          lately(0.15, ({ forces }) => -forces.grip[0]),
          [expected / 1.5, 1.5 * expected],
        ),
      ],
      async play(sim, run) {
        await run(0.05);
        for (const share of [0.2, 0.4, 0.6, 0.8, 1]) {
          sim.drive("hand", { velocity: [-share * speed, 0, 0] });
          await run(share < 1 ? 0.02 : 0.35);
        }
      },
    };
  },
};

/** A hand shakes a hanging cable. */
const shake = {
  draw(random) {
    const hertz = random.scale(2, 10);
    return {
      cable: drawCable(random),
      hertz,
      // A hand or an arm reaches about 3 g.
      amplitude: random.scale(0.003, min(0.1, (3 * G) / (2 * PI * hertz) ** 2)),
      upwards: random.chance(0.5) ? 0 : random.between(0, 1.2),
      joint: random.pick("pivot", "weld"),
    };
  },
  set(stage, { cable, hertz, amplitude, upwards, joint }) {
    const seconds = 0.5;
    stage.shape("sphere", "hand", { radius: 0.01, pos: [0, 0, 2], kinematic: true, collide: false });
    const rod = stage.rod("cable", cable, { pos: [0, 0, 2], direction: [0, 0, -1] });
    stage.attach("grip", { rod: "cable", at: "start", to: "hand", joint });
    const placeAt = (t) => {
      const aside = amplitude * (1 - cos(2 * PI * hertz * t));
      return [aside * cos(upwards), 0, 2 + aside * sin(upwards)];
    };
    const speed = 2 * PI * hertz * amplitude;
    const work = workOf("hand", "grip");
    return {
      checks: [
        ...stage.commonChecks(() => 4 * rod.weight + 2 * speed * sqrt(rod.EA * rod.perMetre)),
        heldAt(rod, ({ t }) => placeAt(t)),
        // The force is seen only once a frame.
        gainsNoEnergy(stage.moving, (frames) => 2 * work(frames)),
      ],
      async play(sim, run) {
        const times = steps(250, (s) => s * seconds);
        sim.follow("hand", { times, pos: times.map(placeAt) });
        await run(seconds);
      },
    };
  },
};

/** A ring falls on the floor, or on a peg that runs through it. */
const ring = {
  draw(random) {
    const { material, radius } = drawCable(random);
    const ringRadius = random.scale(max(0.015, 8 * radius), 0.2);
    return {
      cable: { material, radius },
      ringRadius,
      pegRadius: random.chance(0.5) ? 0 : random.scale(0.002, ringRadius / 3),
      tilt: random.chance(0.3) ? 0 : random.between(0.1, 1.5),
      height: random.scale(0.005, 0.3),
    };
  },
  set(stage, { cable, ringRadius, pegRadius, tilt, height }) {
    const lean = pegRadius ? PI / 2 : tilt;
    const points = steps(72, (s) =>
      [cos(2 * PI * s), sin(2 * PI * s) * cos(lean), sin(2 * PI * s) * sin(lean)].map((value) => ringRadius * value),
    );
    const fall = pegRadius ? min(height, ringRadius) : height;
    const z = pegRadius ? pegRadius + cable.radius + fall - ringRadius : ringRadius * sin(lean) + cable.radius + fall;
    if (pegRadius) stage.bar("peg", pegRadius, [0, 0, 0]);
    else stage.floor();
    const rod = stage.rod("ring", cable, { points, closed: true, pos: [0, 0, z] });
    const checks = [...stage.passiveChecks(fall + 2 * ringRadius), staysClosed(rod), fallsFreely(rod, fall)];
    if (!lean) checks.push(hardlyRebounds(heightOfRod(rod), cable.radius, cable.radius));
    return { checks, play: lasting(timeToFall(fall) + 0.25) };
  },
};

/** Two fingers pinch a cable on the floor, with friction for at least five times its weight, and lift it. */
const grip = {
  draw(random) {
    const cable = drawCable(random);
    const { weight, youngs } = propertiesOf(cable);
    const [friction, padWidth] = [random.between(0.4, 1), random.between(0.01, 0.03)];
    const needed = (random.between(5, 12) * weight) / (2 * friction);
    // A gripper has its own force, which is turned down for a cable that it would squash.
    const usual = min(random.scale(1, 40), 0.05 * youngs * 2 * cable.radius * padWidth);
    return {
      cable,
      friction,
      padWidth,
      padMass: random.scale(0.01, 0.1),
      squeeze: Number(max(needed, usual).toPrecision(3)),
      at: random.chance(0.4) ? 0.5 : random.between(0.3, 0.7),
      lift: random.between(0.03, 0.08),
    };
  },
  set(stage, { cable, friction, padWidth, padMass, squeeze, at, lift }) {
    const { length, radius } = cable;
    const [opening, overtravel, palmMass] = [0.002, 0.003, 0.4];
    stage.floor();
    const rod = stage.rod("cable", cable, { pos: [-at * length, 0, radius] });
    const finger = (name, side) => `
      <body name="${name}_finger" pos="0 ${side * (radius + opening + 0.003)} 0.02">
        <joint name="${name}" type="slide" axis="0 ${-side} 0"/>
        <geom type="box" size="${padWidth / 2} 0.003 0.02" mass="${padMass}"/>
      </body>`;
    const mjcf = `<mujoco><worldbody><body name="palm">
      <joint name="up" type="slide" axis="0 0 1"/>
      <inertial pos="0 0 0.05" mass="${palmMass}" diaginertia="5e-4 5e-4 5e-4"/>${finger("left", 1)}${finger("right", -1)}
    </body></worldbody></mujoco>`;
    const servo = (kp, mass) => ({ kp, kv: 2 * sqrt(kp * mass) });
    const pinch = servo(squeeze / overtravel, padMass);
    const up = servo(1e4 + rod.weight / 0.001, palmMass + 2 * padMass + rod.weight / G);
    // The fingertips reach below the cable's middle, and stop short of the floor.
    const pos = [0, 0, min(radius / 3, 0.001)];
    stage.scene.add_robot("gripper", {
      mjcf,
      pos,
      gravity_compensation: true,
      servos: { up, left: pinch, right: pinch },
    });
    stage.scene.set_friction("gripper", "cable", friction);
    const slip = (frames) =>
      min(...segmentsOf(frames.at(-1).points.cable).map(([a, b]) => distanceToSegment([0, 0, radius + lift], a, b)));
    return {
      checks: [
        ...stage.commonChecks(() => 4 * rod.weight),
        within("the cable's distance from the grip", "m", slip, [0, 0.2 * lift]),
      ],
      async play(sim, run) {
        const shut = { to: opening + overtravel };
        await run(0.12, { left: shut, right: shut });
        // A soft servo needs time to close.
        await run(0.03 + min(0.2, 4 * sqrt(padMass / pinch.kp)));
        const times = steps(30, (s) => 0.3 * s);
        sim.track("gripper", { times, q: { up: times.map((t) => (lift * (1 - cos((PI * t) / 0.3))) / 2) } });
        await run(0.35);
      },
    };
  },
};

export const FAMILIES = {
  drop,
  drape,
  pile,
  push,
  pull,
  load,
  weight,
  haul,
  shake,
  ring,
  grip,
  ...HARNESS_FAMILIES,
  ...PART_FAMILIES,
};
