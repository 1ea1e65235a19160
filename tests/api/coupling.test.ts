import {
  add,
  arc,
  comeToRest,
  distance,
  G,
  largest,
  law,
  logBetween,
  NO_GRAVITY,
  nodeShares,
  nylon,
  pairwise,
  quickOrFull,
  scale,
  swingOf,
  usb,
  watch,
} from "../support/index.ts";
import { inFrameOf } from "../support/grippers.ts";
import { BALL, buildPendulum, ROPE } from "../support/pendulum.ts";

const RATIOS = { fixed: [{ ratio: 0.1 }, { ratio: 1000 }], ranges: { ratio: logBetween(0.1, 1000) }, draws: [1, 8] };

law("C1 a body hung on a rope pulls it with its weight", RATIOS, async (trial, { ratio }) => {
  const { sim, mass } = await buildPendulum(trial, ratio, 0);
  await sim.run(0.5);
  trial.near("pull on the end", -sim.get("eye.force")[2], mass * G, { relative: 0.001, unit: "N" });
  trial.near("pull on the top", sim.get("top.force")[2], (mass + ROPE.mass) * G, { relative: 0.001, unit: "N" });
  const lastHalfSegment = ROPE.mass / 35 / 4;
  trial.near("tension", sim.get("rope.tension").at(-1), (mass + lastHalfSegment) * G, { relative: 0.001, unit: "N" });
});

law("C1 it swings with theory's period, stays attached, and gains no energy", RATIOS, async (trial, { ratio }) => {
  const { sim, period } = await buildPendulum(trial, ratio, 0.05);
  const swingEnergy = sim.get("energy") - (await buildPendulum(trial, ratio, 0)).sim.get("energy");
  const frames = await watch(sim, quickOrFull(5, 20), () => ({
    x: sim.get("ball.pos")[0],
    gap: distance(inFrameOf(sim, "ball", sim.get("rope.points").at(-1)), [0, 0, BALL]),
    energy: sim.get("energy"),
  }));
  trial.near(
    "period",
    swingOf(
      frames.map(({ x }) => x),
      sim.dt,
    ).period,
    period,
    { relative: 0.005, unit: "s" },
  );
  trial.below("gap", largest(frames.map(({ gap }) => gap)), 1e-5, "m");
  trial.below(
    "energy gained over the swing's",
    largest(frames.map(({ energy }) => energy - frames[0].energy)) / swingEnergy,
    0.001,
  );
});

const REACH = 0.3;
const BOOM = `<mujoco><worldbody><body name="boom">
  <joint name="lift" type="slide" axis="0 0 1"/><joint name="pitch" axis="0 1 0"/>
  <inertial pos="0 0 0" mass="1" diaginertia="0.01 0.01 0.01"/>
</body></worldbody><actuator><position joint="lift" kp="1e4" kv="200"/><position joint="pitch" kp="1e3" kv="10"/></actuator></mujoco>`;

law(
  "C2 a robot carries a rope's weight and moment, and none once it lets go",
  {
    fixed: [
      { joint: "pivot", section: usb(), direction: [0, 0, -1] },
      { joint: "weld", section: nylon(0.005), direction: [1, 0, 0] },
    ],
  },
  async (trial, { joint, section, direction }) => {
    const length = 0.3;
    const sim = await trial.build();
    sim.add_robot("crane", { mjcf: BOOM, gravity_compensation: true });
    sim.add_rod("rope", { ...section.options, length, direction, pos: [REACH, 0, 0], damping_ratio: 0.7 });
    sim.attach("hook", { rod: "rope", at: "start", to: "crane/boom", joint });
    await sim.ready();
    await comeToRest(sim, "rope", 1e-5);
    const weight = section.lambda * length * G;
    const arm = REACH + (direction[0] * length) / 2;
    trial.near(`weight on a ${joint}`, -sim.get("crane/lift.load"), weight, { relative: 0.005, unit: "N" });
    trial.near(`moment on a ${joint}`, sim.get("crane/pitch.load"), weight * arm, { relative: 0.005, unit: "N m" });
    // The servo's own error shows that the load really reaches the robot.
    trial.near("servo's torque", 1e3 * sim.get("crane/pitch.q"), weight * arm, { relative: 0.005, unit: "N m" });
    sim.detach("hook");
    await sim.run(0.1);
    trial.below("load once released", Math.hypot(sim.get("crane/lift.load"), sim.get("crane/pitch.load")), 1e-9);
  },
);

law(
  "C3 a rope and a body keep the momentum of a kick in the very first step",
  {
    fixed: [
      { ratio: 0.1, joint: "pivot" },
      { ratio: 3, joint: "weld" },
    ],
    ranges: { ratio: logBetween(0.1, 1000) },
    draws: [1, 8],
  },
  async (trial, { ratio, joint }) => {
    const [length, segments, dt] = [0.5, 20, 0.00125];
    const [ropeMass, points] = [usb().lambda * length, arc(length, 1)];
    const sim = await trial.build({ ...NO_GRAVITY, dt });
    sim.add_rod("rope", { ...usb().options, points, segments });
    sim.add_box("body", { size: [0.02, 0.03, 0.04], mass: ratio * ropeMass, pos: [-0.015, 0, 0], collide: false });
    sim.attach("eye", { rod: "rope", at: "start", to: "body", joint });
    const impulse = scale([-0.2, 0.1, 0.05], ratio * ropeMass);
    sim.apply_wrench("body", { force: scale(impulse, 1 / dt) });
    await sim.step();
    sim.apply_wrench("body", { force: [0, 0, 0] });
    await sim.run(quickOrFull(1, 5));
    const momentum = pairwise(nodeShares(segments), (a, b) => b - a)
      .map((share, i) => scale(sim.get(`rope/${i}.vel`), share * ropeMass))
      .reduce(add, scale(sim.get("body.vel"), ratio * ropeMass));
    trial.below("error in momentum", distance(momentum, impulse) / Math.hypot(...impulse), 0.001);
  },
);
