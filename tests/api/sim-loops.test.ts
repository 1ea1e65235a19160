/** A control loop gives each world its own values in every call, and goes back to each world's own constants. */
import { expect, onTestFinished, test } from "vitest";
import { build } from "../../dist/index.js";

/** Two arms of an MJCF file that are tied by a tendon and an equality, whose constants MuJoCo derives from the masses. */
const ARMS = `<mujoco><worldbody>
  <body name="a" pos="0 1 1"><joint name="a" axis="0 1 0" range="-1 1"/><geom size="0.02" pos="0.1 0 0"/></body>
  <body name="b" pos="0 2 1"><joint name="b" axis="0 1 0"/><geom size="0.03" pos="0.1 0 0"/></body>
  <body name="c" pos="0 3 1"><joint name="c" axis="0 1 0"/><geom size="0.03" pos="0.1 0 0"/></body></worldbody>
  <tendon><fixed name="tie" range="-0.01 0.01"><joint joint="a" coef="1"/><joint joint="b" coef="1"/></fixed></tendon>
  <equality><joint joint1="b" joint2="c"/></equality>
  <actuator><position joint="a" kp="1" kv="0.05"/><motor name="push" joint="b"/></actuator></mujoco>`;

async function rig(options) {
  const sim = await build({ worlds: 4, threads: 1, ...options });
  onTestFinished(() => sim.close());
  sim.add_ground();
  sim.add_sphere("hand", { radius: 0.01, pos: [0, 0, 0.1], kinematic: true, collide: false });
  sim.add_rod("cord", { length: 0.2, radius: 0.003, segments: 8, pos: [0, 0, 0.004], route: "rod_vbd" });
  sim.attach("hold", { rod: "cord", at: "start", to: "hand" });
  sim.add_box("block", { size: [0.05, 0.05, 0.05], pos: [1, 0, 0.025] });
  sim.add_robot("arms", { mjcf: ARMS });
  return sim;
}

/** Gives the `i`th values to `worlds`: all at once if `i` is a list. */
function act(sim, i, worlds) {
  const each = (value) => (Array.isArray(i) ? i.map(value) : value(i));
  const vector = (size) => each((n) => [size * (n + 1), -size * n, size / (n + 2)]);
  const turning = { angular_velocity: vector(0.3), pivot: vector(0.01), duration: each((n) => 0.02 + 0.01 * n) };
  sim.drive("hand", { velocity: vector(0.1), ...turning, worlds });
  sim.apply_wrench("cord", { force: vector(0.01), torque: vector(1e-5), at: each((n) => 0.2 * (n + 1)), worlds });
  sim.apply_wrench("cord/6", { force: vector(0.02), worlds });
  sim.apply_wrench("block", { force: vector(0.5), torque: [0, 0, 0.01], worlds });
  sim.set_targets({ a: each((n) => 0.1 * n) }, { worlds });
  sim.set_controls({ push: each((n) => 0.02 * n) }, { worlds });
}

test.each([1, 2])(
  "values for several worlds act as the same values given world by world, on %i thread(s)",
  async (threads) => {
    const [together, apart] = [await rig({ threads }), await rig()];
    const worlds = [3, 0, 2];
    // Before the robot is loaded commands wait, and a reset takes them from one world.
    act(together, [0, 1, 2], worlds);
    worlds.forEach((world, i) => act(apart, i, [world]));
    for (const sim of [together, apart]) await sim.reset({ world: 0 }).step(5);
    act(together, [3, 2, 1], worlds);
    worlds.forEach((world, i) => act(apart, 3 - i, [world]));
    for (const sim of [together, apart]) await sim.step(5);
    expect(together.state()).toEqual(apart.state());
    expect(new Set(together.state()["hand.pos"].map(String)).size).toBe(4);
  },
);

test("randomized worlds take the same steps in a loop as each does in a sim that only ever holds its constants", async () => {
  // Later worlds change what earlier ones leave alone.
  const changes = [
    [["block", { friction: 0.1 }]],
    [
      ["cord", { friction: 0.9 }],
      ["arms", { kp_scale: 2 }],
    ],
    [
      ["cord", { mass: 0.03, EI: 1e-3 }],
      ["block", { mass: 0.01, x: 2 }],
    ],
    [["arms", { mass_scale: 5, z: 0.5 }]],
  ];
  const batch = await rig();
  await batch.ready();
  changes.forEach((own, world) => own.forEach(([name, values]) => batch.set_params(name, values, { world })));
  act(batch, 1);
  for (let period = 0; period < 10; period++) await batch.step();
  for (const [world, own] of changes.entries()) {
    const alone = await rig({ worlds: 1 });
    await alone.ready();
    for (const [name, values] of own) alone.set_params(name, values);
    act(alone, 1);
    await alone.step(10);
    expect(batch.state({ world })).toEqual(alone.state({ world: 0 }));
  }
});

test.each([
  ["its own mass", undefined],
  ["a drawn mass", 20],
])("a free body with %s lands the same whether or not MuJoCo has derived its constants again", async (_, mass) => {
  const landing = async (worlds) => {
    const sim = await build({ worlds, threads: 1 });
    onTestFinished(() => sim.close());
    sim.add_ground();
    sim.add_box("block", { size: [0.05, 0.1, 0.05], pos: [0, 0, 0.08], rpy: [0.3, 0.2, 0] });
    if (mass) sim.randomize("block", "mass", mass, mass);
    await sim.ready();
    if (worlds > 1) sim.set_params("block", { mass: 3 }, { world: 1 });
    // After the first call the engine holds the last world, so it derives the first one again.
    for (const periods of [1, 29]) await sim.step(periods);
    expect(sim.check().ok).toBe(true);
    return sim.state({ world: 0 });
  };
  expect(await landing(1)).toEqual(await landing(2));
});
