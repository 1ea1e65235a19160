/** Ropes over pegs, sheaves and drums, at the default step and damping. */
import {
  addHandle,
  arcLength,
  comeToRest,
  contactForce,
  G,
  largest,
  law,
  logBetween,
  mean,
  overPeg,
  smallest,
  watch,
} from "../support/index.ts";

const RADIUS = 0.002;
const CORD = { material: "cotton_cord", radius: RADIUS, rest: "straight" };
const ALONG_Y = { height: 0.2, rpy: [Math.PI / 2, 0, 0] };

/** A cord over a wheel of `radius` about the y axis, in segments a fifth of that radius. */
function drape(sim, radius, legs, options = {}) {
  const points = overPeg(1.005 * (radius + RADIUS), ...legs);
  const length = arcLength(points);
  sim.add_rod("rope", { ...CORD, points, segments: Math.ceil((5 * length) / radius), ...options });
  return points;
}

law(
  "a load of up to 1,000 times the rope's weight is hoisted over a frictionless peg by its own weight",
  { fixed: { ratio: 1000 }, ranges: { ratio: logBetween(10, 1000) }, draws: [1, 8] },
  async (trial, { ratio }) => {
    const [ropeMass, legs] = [0.004, [0.1, 0.25]];
    const tip = { mass: ratio * ropeMass, radius: 0.01 };
    const sim = await trial.build();
    sim.add_cylinder("peg", { ...ALONG_Y, radius: 0.03, static: true, friction: 0 });
    const points = drape(sim, 0.03, legs, { mass: ropeMass, tip, EA: 1e5, stretch_damping: 200 });
    addHandle(sim, "hand", points[0]);
    sim.attach("grip", { rod: "rope", at: "start", to: "hand" });
    await sim.run(0.5);
    const perLength = ropeMass / arcLength(points);
    const pull = (hauled) => G * (tip.mass + perLength * (legs[1] - legs[0] - 2 * hauled));
    trial.near("pull at rest", -sim.get("grip.force")[2], pull(0), { relative: 0.005, unit: "N" });
    const carried = pull(0) + G * (tip.mass + ropeMass);
    trial.near("load on the peg", (await contactForce(sim, "peg", "rope"))[2], carried, { relative: 0.005, unit: "N" });
    sim.drive("hand", { velocity: [0, 0, -0.05] });
    await sim.run(0.4);
    const pulls = await watch(sim, 0.6, () => -sim.get("grip.force")[2] / pull(0.05 * (sim.t - 0.5)));
    trial.near("mean pull while hoisting over theory's", mean(pulls), 1, { absolute: 0.02 });
    trial.below("ripple", largest(pulls) - smallest(pulls), 0.25);
  },
);

law("two weights on a rope turn a sheave as in Atwood's machine", async (trial) => {
  const [radius, inertia, ropeMass, masses] = [0.04, 8e-4, 0.005, { start: 0.8, end: 1 }];
  const sim = await trial.build();
  const mjcf = `<mujoco><worldbody><body name="wheel"><joint name="axle" axis="0 1 0"/>
    <inertial pos="0 0 0" mass="1" diaginertia="${inertia} ${inertia} ${inertia}"/>
    <geom type="cylinder" size="${radius} 0.02" zaxis="0 1 0" friction="1"/></body></worldbody></mujoco>`;
  sim.add_robot("sheave", { mjcf, servos: { axle: { kp: 0, kv: 0 } } });
  const points = drape(sim, radius, [0.25, 0.1], { mass: ropeMass, EA: 1e5, stretch_damping: 50 });
  for (const [at, pos] of [
    ["start", points[0]],
    ["end", points.at(-1)],
  ]) {
    sim.add_sphere(`${at} weight`, { radius: 0.02, mass: masses[at], pos, collide: false });
    sim.attach(at, { rod: "rope", at, to: `${at} weight` });
  }
  await sim.run(0.15);
  const before = -sim.get("end weight.vel")[2];
  await sim.run(0.3);
  const speed = -sim.get("end weight.vel")[2];
  const arm = radius + RADIUS;
  const expected = (G * (masses.end - masses.start)) / (masses.end + masses.start + ropeMass + inertia / arm ** 2);
  trial.near("acceleration", (speed - before) / 0.3, expected, { relative: 0.02, unit: "m/s²" });
  trial.near("speed of the rim", sim.get("sheave/axle.qd") * arm, speed, { relative: 0.02, unit: "m/s" });
});

law("a winch takes up one circumference of rope a turn", async (trial) => {
  const [radius, turns, pitch, seconds] = [0.03, 2.5, 3 * RADIUS, 2.5];
  const arm = radius + RADIUS;
  const sim = await trial.build();
  sim.add_cylinder("drum", { ...ALONG_Y, radius, kinematic: true });
  const rope = {
    length: 0.65,
    pos: [arm, 0, 0],
    direction: [0, 0, -1],
    segments: 110,
    tip: { mass: 0.5, radius: 0.01 },
  };
  sim.add_rod("rope", { ...CORD, ...rope, EA: 1e5, stretch_damping: 50 });
  sim.attach("anchor", { rod: "rope", at: "start", to: "drum" });
  await sim.run(0.2);
  const height = () => sim.get("rope.points").at(-1)[2];
  const before = height();
  // The drum slides along its axis, so that each turn lies beside the last.
  const rate = turns / seconds;
  sim.drive("drum", {
    angular_velocity: [0, -2 * Math.PI * rate, 0],
    velocity: [0, pitch * rate, 0],
    duration: seconds,
  });
  await sim.run(seconds + 0.3);
  trial.near("rope taken up", height() - before, turns * Math.hypot(2 * Math.PI * arm, pitch), {
    relative: 0.01,
    unit: "m",
  });
});

law(
  "three ropes share a load by their stiffness along it",
  { fixed: [{ angle: Math.PI / 4 }, { angle: Math.PI / 6 }] },
  async (trial, { angle }) => {
    const [height, mass] = [0.5, 10];
    const sim = await trial.build();
    sim.add_sphere("load", { radius: 0.02, mass, collide: false });
    // The ropes aim at the centre of the load, and end short of it so that they do not touch.
    for (const [name, side] of Object.entries({ left: -1, middle: 0, right: 1 })) {
      const points = [
        [side * height * Math.tan(angle), 0, height],
        [side * 0.01 * Math.tan(angle), 0, 0.01],
      ];
      sim.add_rod(name, { ...CORD, points, segments: 8, EA: 1e5, stretch_damping: 500 });
      sim.attach(`${name} top`, { rod: name, at: "start", to: "world" });
      sim.attach(`${name} eye`, { rod: name, at: "end", to: "load" });
    }
    await comeToRest(sim, "middle", 1e-6);
    const middle = (mass * G) / (1 + 2 * Math.cos(angle) ** 3);
    trial.near("middle rope", mean(sim.get("middle.tension")), middle, { relative: 0.005, unit: "N" });
    for (const name of ["left", "right"]) {
      trial.near("side rope", mean(sim.get(`${name}.tension`)), middle * Math.cos(angle) ** 2, {
        relative: 0.005,
        unit: "N",
      });
    }
  },
);
