/** Ways in which joining a rod's solve to a robot's is known to go wrong. */
import { expect } from "vitest";
import { addGripper } from "../../src/laws/rigs/gripper.ts";
import {
  G,
  largest,
  law,
  limp,
  NO_GRAVITY,
  norm,
  quickOrFull,
  ramp,
  sum,
  swingOf,
  usb,
  watch,
} from "../support/index.ts";
import { buildPendulum } from "../../src/laws/rigs/pendulum.ts";

/** Grips the end of a clamped cable, and rolls the wrist. */
async function twist(trial, { scene = NO_GRAVITY, mu = 1, squeeze = 4.2, roll = 0.3, padMass = 0.2 }) {
  const sim = await trial.build(scene);
  sim.add_rod("cable", { ...usb().options, length: 0.4, segments: 20, clamp: "start" });
  const hand = addGripper(sim, "hand", { pos: [0.388, 0, 0], padMass });
  sim.set_friction("cable", "hand", mu);
  await sim.ready();
  hand.close(usb().radius, squeeze);
  await sim.run(0.3);
  const before = sum(sim.get("cable.twist"));
  await hand.move(0.5, { roll });
  await sim.run(0.7);
  return { sim, follow: (sum(sim.get("cable.twist")) - before) / sim.get("hand/roll.q") };
}

law("friction along a gripped cable carries its moment, so the wrist feels no false torque", async (trial) => {
  const { sim } = await twist(trial, { scene: {} });
  // The cable sags before it is caught, so this is only roughly GJ θ / L. Without that moment it is 21 times as much.
  trial.near("torque over GJ θ / L", -sim.get("hand/roll.load") / ((usb().GJ * 0.3) / 0.4), 1.4, { absolute: 0.7 });
});

law("a slippery grip holds up to its limit", async (trial) => {
  const limit = 2 * 0.02 * 4.2 * usb().radius;
  const { follow } = await twist(trial, { mu: 0.02, roll: (0.9 * limit * 0.36) / usb().GJ });
  trial.near("follow", follow, 1, { absolute: 0.001 });
});

law("a hard squeeze does not gear the cable's turn down by the pads' depth", async (trial) => {
  trial.near("follow", (await twist(trial, { squeeze: 21 })).follow, 1, { absolute: 5e-4 });
});

law(
  "very light pads do not gear it up",
  { fixed: [{ padMass: 0.02 }, { padMass: 0.002 }] },
  async (trial, { padMass }) => {
    trial.near("follow", (await twist(trial, { padMass })).follow, 1, { absolute: 5e-4 });
  },
);

law(
  "the exchange neither feeds nor drains a pendulum's swing",
  { fixed: [{ ratio: 1 }, { ratio: 100 }] },
  async (trial, { ratio }) => {
    const { sim } = await buildPendulum(trial, ratio, 0.05);
    const { kept } = swingOf(await watch(sim, quickOrFull(8, 20), () => sim.get("ball.pos")[0]), sim.dt);
    trial.near("amplitude kept", kept, 1, { absolute: 0.005 });
  },
);

law("a body far lighter than one segment does not shake on a stiff rope", async (trial) => {
  const { sim, mass } = await buildPendulum(trial, 0.005, 0);
  await sim.run(0.2);
  trial.below("speed", largest(await watch(sim, 0.5, () => norm(sim.get("ball.vel")))), 1e-6, "m/s");
  trial.near("pull", -sim.get("eye.force")[2], mass * G, { relative: 0.001, unit: "N" });
});

law("a light swivel under 50 N lines up with the load, and stays still", async (trial) => {
  const sim = await trial.build(NO_GRAVITY);
  const rope = { ...limp(0.02, 0.3), stretch_damping: 20, bend_damping: 1e-3, route: "coupled" };
  sim.add_rod("rope", { ...rope, radius: 0.002, length: 0.3, segments: 12, clamp: "start" });
  // Its natural frequency on the pivot, √(F a / I), is 12 radians a physics step.
  sim.add_sphere("swivel", { radius: 0.005, mass: 0.001, pos: [0.32, 0.002, 0], collide: false });
  sim.attach("eye", { rod: "rope", at: "end", to: "swivel" });
  await ramp(sim, 0.5, (share) => sim.apply_wrench("swivel", { force: [50 * share, 0, 0] }));
  await sim.run(1.5);
  trial.below(
    "distance from the line",
    largest(await watch(sim, 0.3, () => Math.abs(sim.get("swivel.pos")[1]))),
    1e-5,
    "m",
  );
  trial.near("pull", sim.get("eye.force")[0], 50, { relative: 0.001, unit: "N" });
});

law("building other scenes, which makes MuJoCo's memory grow, leaves a running one alone", async (trial) => {
  const swing = async (meanwhile) => {
    const { sim } = await buildPendulum(trial, 1, 0.05);
    await sim.run(0.1);
    await meanwhile();
    await sim.run(0.1);
    return sim.state();
  };
  const undisturbed = await swing(() => undefined);
  const crowd = async () => {
    for (let scene = 0; scene < 12; scene++) {
      const other = await trial.build();
      other.add_rod("cable", { ...usb().options, length: 0.5, segments: 100, route: "chain" });
      await other.step();
    }
  };
  expect(await swing(crowd)).toEqual(undisturbed);
});
