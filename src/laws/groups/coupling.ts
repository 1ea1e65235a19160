/** Rods and rigid bodies in one solve: each feels the other's force, and the coupling adds no momentum or energy. */
import { add, distance, norm, scale } from "../../math/vec3.ts";
import { law, logBetween, type Law } from "../law.ts";
import { arc, largest, last, pairwise, refine, smallest, swingOf } from "../rigs/curves.ts";
import { addGripper } from "../rigs/gripper.ts";
import { BALL, buildPendulum, ROPE } from "../rigs/pendulum.ts";
import { G, NO_GRAVITY, nodeFractions, nylon, usb } from "../rigs/rods.ts";
import { comeToRest, contactForce, inFrameOf, watch } from "../rigs/running.ts";

/** The body's mass over the rope's. */
const RATIOS = {
  fixed: [{ ratio: 0.1 }, { ratio: 1000 }],
  ranges: { ratio: logBetween(0.1, 1000) },
  draws: [1, 8] as [number, number],
};

const REACH = 0.3;
const BOOM = `<mujoco><worldbody><body name="boom">
  <joint name="lift" type="slide" axis="0 0 1"/><joint name="pitch" axis="0 1 0"/>
  <inertial pos="0 0 0" mass="1" diaginertia="0.01 0.01 0.01"/>
</body></worldbody><actuator><position joint="lift" kp="1e4" kv="200"/><position joint="pitch" kp="1e3" kv="10"/></actuator></mujoco>`;

export const COUPLING: Law[] = [
  law("C1", "a body hung on a rope pulls it with its weight", {
    ...RATIOS,
    async check(trial, { ratio }) {
      const { sim, mass } = await buildPendulum(trial, ratio, 0);
      await sim.run(0.5);
      const margin = { relative: 0.001, unit: "N" };
      trial.near("pull on the end", -sim.get("eye.force")[2], mass * G, margin);
      trial.near("pull on the top", sim.get("top.force")[2], (mass + ROPE.mass) * G, margin);
      const lastHalfSegment = ROPE.mass / 35 / 4;
      trial.near("tension", last(sim.get("rope.tension")), (mass + lastHalfSegment) * G, margin);
    },
  }),

  law("C1b", "it swings with theory's period, stays attached, and gains no energy", {
    ...RATIOS,
    async check(trial, { ratio }) {
      const { sim, period } = await buildPendulum(trial, ratio, 0.05);
      const swingEnergy = sim.get("energy") - (await buildPendulum(trial, ratio, 0)).sim.get("energy");
      const frames = await watch(sim, trial.quickOrFull(5, 20), () => ({
        x: sim.get("ball.pos")[0],
        gap: distance(inFrameOf(sim, "ball", last(sim.get("rope.points"))), [0, 0, BALL]),
        energy: sim.get("energy"),
      }));
      const series = (key: "x" | "gap" | "energy"): number[] => frames.map((frame) => frame[key]);
      trial.near("period", swingOf(series("x"), sim.dt).period, period, { relative: 0.005, unit: "s" });
      trial.below("gap", largest(series("gap")), trial.cpuOrGpu(1e-5, 1e-4), "m");
      trial.below(
        "energy gained over the swing's",
        (largest(series("energy")) - frames[0].energy) / swingEnergy,
        0.001,
      );
    },
  }),

  law("C2", "a robot carries a rope's weight and moment, and none once it lets go", {
    fixed: (["pivot", "weld"] as const).map((joint) => ({ joint })),
    async check(trial, { joint }) {
      const length = 0.3;
      // On a pivot a cable hangs down, and on a weld a stiff rod stands out level.
      const [section, direction] = joint === "pivot" ? [usb(), [0, 0, -1]] : [nylon(0.005), [1, 0, 0]];
      const sim = await trial.build();
      sim.add_robot("crane", { mjcf: BOOM, gravity_compensation: true });
      sim.add_rod("rope", { ...section.options, length, direction, pos: [REACH, 0, 0], damping_ratio: 0.7 });
      sim.attach("hook", { rod: "rope", at: "start", to: "crane/boom", joint });
      await sim.ready();
      await comeToRest(sim, "rope", 1e-5);
      const weight = section.lambda * length * G;
      const moment = weight * (REACH + (direction[0] * length) / 2);
      trial.near(`weight on a ${joint}`, -sim.get("crane/lift.load"), weight, { relative: 0.005, unit: "N" });
      trial.near(`moment on a ${joint}`, sim.get("crane/pitch.load"), moment, { relative: 0.005, unit: "N m" });
      // The servo's own error shows that the load really reaches the robot.
      trial.near("servo's torque", 1e3 * sim.get("crane/pitch.q"), moment, { relative: 0.005, unit: "N m" });
      sim.detach("hook");
      await sim.run(0.1);
      trial.below("load once released", Math.hypot(sim.get("crane/lift.load"), sim.get("crane/pitch.load")), 1e-9);
    },
  }),

  law("C3", "a rope and a body keep the momentum of a kick in the very first step", {
    ...RATIOS,
    fixed: [
      { ratio: 0.1, joint: "pivot" as "pivot" | "weld" },
      { ratio: 3, joint: "weld" as const },
    ],
    async check(trial, { ratio, joint }) {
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
      await sim.run(trial.quickOrFull(1, 5));
      const momentum = pairwise(nodeFractions(segments), (a, b) => b - a)
        .map((fraction, i) => scale(sim.get(`rope/${i}.vel`), fraction * ropeMass))
        .reduce(add, scale(sim.get("body.vel"), ratio * ropeMass));
      trial.below("error in momentum", distance(momentum, impulse) / norm(impulse), 0.001);
    },
  }),

  law("C4", "a chain rod lying on rod_vbd rods sinks under 5 % of the smaller radius", {
    fixed: [{ radius: 0.003 }, { radius: 0.001 }],
    async check(trial, { radius }) {
      const sim = await trial.build();
      const rail = { ...nylon(radius).options, length: 0.1, direction: [0, 1, 0], segments: 8 };
      for (const x of [0.04, 0.16]) sim.add_rod(`rail ${x * 100}`, { ...rail, clamp: "both", pos: [x, -0.05, 0] });
      const pos = [0, 0.003, radius + usb().radius + 0.001];
      sim.add_rod("cable", { ...usb().options, length: 0.2, pos, segments: 12, route: "chain", damping_ratio: 0.3 });
      await sim.run(1.5);
      const cable = refine(sim.get("cable.points"), 100);
      for (const name of ["rail 4", "rail 16"]) {
        const apart = smallest(
          refine(sim.get(`${name}.points`), 100).map((p) => smallest(cable.map((q) => distance(p, q)))),
        );
        trial.below("depth over the smaller radius", Math.abs(radius + usb().radius - apart) / radius, 0.05);
        const carried = (await contactForce(sim, "cable", name))[2];
        trial.near("load on a rail", -carried, (usb().lambda * 0.2 * G) / 2, { relative: 0.05, unit: "N" });
      }
    },
  }),

  law("U1", "a 2 m cable, pinched and lifted 0.3 m, slips under 0.1 mm", {
    async check(trial) {
      const radius = 0.004;
      const sim = await trial.build();
      sim.add_ground();
      sim.add_rod("cable", { radius, length: 2, mass: 0.06, segments: 50, pos: [0, 0, radius], route: "rod_vbd" });
      const hand = addGripper(sim, "hand", { pos: [1.02, 0, 0.0105] });
      sim.set_friction("cable", "hand", 0.8);
      await sim.ready();
      hand.close(radius, 5);
      await sim.run(0.4);
      // The pads hold the middle of segment 25.
      const gripped = hand.locate(sim.get("cable/25.pos"));
      await hand.move(1, { lift: 0.3 });
      await sim.run(trial.quickOrFull(2, 10));
      trial.near("height", sim.get("cable/25.pos")[2], 0.3 + radius, { absolute: 0.001, unit: "m" });
      trial.below("slip", distance(hand.locate(sim.get("cable/25.pos")), gripped), 1e-4, "m");
    },
  }),
];
