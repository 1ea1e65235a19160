/**
 * The laws that both devices must meet, with the same set-ups. A software adapter steps four worlds for the price of
 * one, so a law's cases are its worlds where they can be, and the static ones take long steps.
 */
import { describe, expect } from "vitest";
import { grip_rig, read_grip, twist_grip } from "../../src/scenes/index.ts";
import { LIMIT, MU, restingCube } from "../contact/cube.ts";
import { inFrameOf } from "../support/grippers.ts";
import * as support from "../support/index.ts";
import { BALL, buildPendulum, ROPE } from "../support/pendulum.ts";
import { everything } from "../support/sims.ts";
import { NO_GPU } from "./support.ts";

const { addHandle, arc, arcLength, bisect, distance, elastica, G, largest, limp, mean, moved } = support;
const { NO_GRAVITY, nodeShares, nylon, overPeg, pairwise, quickOrFull, ramp, smallest, sum, swingOf, usb } = support;

/** Where a bound differs, the CPU's and then float32's. All other bounds are the same on both. */
const BOUNDS = {
  /** A float32 resolves 0.007 µm of a position near 0.1 m. */
  cubeCreep: { cpu: 0.01e-6, gpu: 0.1e-6 },
  /** A hold on a light body must be softer in float32. */
  holdGap: { cpu: 1e-5, gpu: 1e-4 },
};

const STATIC = { physics_step: 0.005 };
const CLAMPED = { clamp: "start", damping_ratio: 0.7, route: "rod_vbd" };
const each = (sim, key) => sim.state([key])[key];

/** Runs for `seconds`, and gives how far `key` moved in each world. */
async function movement(sim, key, seconds) {
  const before = each(sim, key);
  await sim.run(seconds);
  return each(sim, key).map((now, world) => (key.endsWith("points") ? moved : distance)(before[world], now));
}

async function restingPoints(sim, rod, tolerance = 1e-6) {
  while (largest(await movement(sim, `${rod}.points`, 0.25)) > tolerance) expect(sim.t).toBeLessThan(30);
  return each(sim, `${rod}.points`);
}

describe.each(["cpu", "gpu"])("on the %s", (device) => {
  function law(name, cases, claim) {
    support.law(name, { fixed: cases, skip: device === "gpu" && NO_GPU }, (trial, input) => {
      const build = trial.build.bind(trial);
      trial.build = (first = {}, options = {}) =>
        "add_rod" in first ? build(first, { ...options, device }) : build({ ...first, device });
      return claim(trial, input);
    });
  }
  const routes = ["rod_vbd", "chain"].map((route) => ({ route }));

  async function sagRatios(trial, section, gammas, options, physics_step = STATIC.physics_step) {
    const length = Math.cbrt(section.EI / (section.lambda * G));
    const sim = await trial.build({ physics_step, worlds: gammas.length });
    sim.add_rod("rod", { ...section.options, ...CLAMPED, length, segments: 30, ...options });
    sim.set_params("rod", { EI: gammas.map((gamma) => section.EI / gamma) });
    return (await restingPoints(sim, "rod")).map((points, world) => {
      const [[reach, , height], theory] = [points.at(-1), elastica({ gamma: gammas[world] })];
      return -height / reach / (theory.drop / theory.reach);
    });
  }

  law("R1 a cantilever sags as the elastica does", routes, async (trial, { route }) => {
    for (const ratio of await sagRatios(trial, usb(), [0.1, 1, 3, 10], { route })) {
      trial.near("sag over theory", ratio, 1, { relative: 0.005 });
    }
  });

  law("R1 halving the segments' length quarters the error", {}, async (trial) => {
    const error = async (segments) => (await sagRatios(trial, nylon(0.0005), [10], { segments }, 0.00125))[0] - 1;
    trial.near("error at 30 over error at 59 segments", (await error(30)) / (await error(59)), 4, { absolute: 0.5 });
  });

  law("R2 a tip load bends a cantilever as the elastica does", {}, async (trial) => {
    const [length, loads] = [0.2, [1, 2, 10]];
    const sim = await trial.build({ ...STATIC, ...NO_GRAVITY, worlds: loads.length });
    sim.add_rod("rod", { ...usb().options, ...CLAMPED, length, segments: 40, EA: 1e3 });
    const forces = (share) => loads.map((load) => [0, 0, (-share * load * usb().EI) / length ** 2]);
    await ramp(sim, 0.5, (share) => sim.apply_wrench("rod", { force: forces(share), at: "end" }));
    for (const [world, points] of (await restingPoints(sim, "rod")).entries()) {
      trial.near("drop over length", -points.at(-1)[2] / length, elastica({ load: loads[world] }).drop, {
        relative: 0.002,
      });
    }
  });

  law("R3 an end torque twists by T L / GJ, and GJ leaves the sag alone", routes, async (trial, { route }) => {
    const [length, torque, GJ] = [0.15, 1e-4, [usb().GJ, 2 * usb().GJ]];
    const build = async (options) => {
      const sim = await trial.build({ ...STATIC, ...options, worlds: 2 });
      sim.add_rod("rod", { ...usb().options, ...CLAMPED, length, segments: 20, route });
      sim.set_params("rod", { GJ });
      return sim;
    };
    const sim = await build(NO_GRAVITY);
    sim.apply_wrench("rod", { torque: [torque, 0, 0], at: "end" });
    await sim.run(1.5);
    for (const [world, twist] of each(sim, "rod.twist").entries()) {
      trial.near("twist", sum(twist), (torque * length) / GJ[world], { relative: 1e-4, unit: "rad" });
    }
    const [plain, doubled] = await restingPoints(await build(), "rod");
    trial.near("sag", doubled.at(-1)[2], plain.at(-1)[2], { relative: 1e-4, unit: "m" });
  });

  law("R4 a hanging rope's tension is the weight below, and it stretches by EA", {}, async (trial) => {
    const [mass, tip, segments] = [0.05, { mass: 0.2, radius: 0.01 }, 20];
    const sim = await trial.build(STATIC);
    sim.add_rod("rope", {
      ...usb().options,
      length: 1,
      direction: [0, 0, -1],
      mass,
      tip,
      segments,
      stretch_damping: 10,
    });
    sim.attach("hook", { rod: "rope", at: "start", to: "world" });
    const stretch = -(await restingPoints(sim, "rope"))[0].at(-1)[2] - 1;
    const weights = pairwise(nodeShares(segments), (a, b) => G * (tip.mass + mass * (1 - (a + b) / 2)));
    sim
      .get("rope.tension")
      .forEach((tension, i) => trial.near("tension", tension, weights[i], { relative: 0.001, unit: "N" }));
    trial.near("stretch", stretch, (G * (tip.mass + mass / 2)) / usb().EA, { relative: 0.001, unit: "m" });
  });

  const catenaries = [
    { span: 0.9, sag: 0.19071 },
    { span: 0.8, sag: 0.26544 },
    { span: 0.6, sag: 0.36278 },
  ].flatMap((curve) => [5e-5, 3e-4].map((damping) => ({ ...curve, damping })));
  const someCatenaries = quickOrFull([0, 3, 5], [0, 1, 2, 3, 4, 5]).map((index) => catenaries[index]);
  law("R5 a limp rope hangs as a catenary", someCatenaries, async (trial, { span, sag, damping }) => {
    const half = bisect((angle) => span - Math.sin(angle) / angle, 0.01, Math.PI);
    const [cos, sin] = [Math.cos(half), Math.sin(half)];
    const points = arc(1, 2 * half).map(([x, y]) => [x * cos + y * sin, 0, y * cos - x * sin]);
    const sim = await trial.build({ physics_step: 0.01 });
    const stiffness = { EA: 2e4, bend_damping: damping, stretch_damping: 10 };
    sim.add_rod("rope", { ...limp(0.05, 1), ...stiffness, radius: 0.003, points, segments: 50 });
    for (const at of ["start", "end"]) sim.attach(at, { rod: "rope", at, to: "world" });
    const [resting] = await restingPoints(sim, "rope", 1e-5);
    trial.near("sag", -smallest(resting.map(([, , z]) => z)), sag, { relative: 0.003, unit: "m" });
  });

  const push = (sim, shares) => sim.apply_wrench("cube", { force: shares.map((share) => [share * LIMIT, 0, 0]) });

  law("F1 under its friction limit an anchored cube stays, and an unanchored one creeps", {}, async (trial) => {
    const creep = async (anchored) => {
      const sim = await restingCube(trial, anchored, { worlds: 3 });
      push(sim, [0.05, 0.3, 0.9]);
      await sim.run(0.3);
      return movement(sim, "cube.pos", quickOrFull(1, 2));
    };
    const [anchored, unanchored] = [await creep(true), await creep(false)];
    for (const [world, held] of anchored.entries()) {
      trial.below("anchored", held, BOUNDS.cubeCreep[device], "m");
      trial.above("unanchored", unanchored[world], Math.max(0.01e-6, 100 * held), "m");
    }
  });

  law("F2 over the limit it slides and coasts as Coulomb says, anchored or not", {}, async (trial) => {
    const shares = [1.1, 1.3, 2];
    const slide = async (anchored) => {
      const sim = await restingCube(trial, anchored, { worlds: 3 });
      push(sim, shares);
      const slid = await movement(sim, "cube.pos", 0.6);
      push(sim, [0, 0, 0]);
      for (const [world, coasted] of (await movement(sim, "cube.pos", 0.7)).entries()) {
        trial.near("deceleration", ((2 * slid[world]) / 0.6) ** 2 / (2 * coasted), MU * G, {
          relative: 0.05,
          unit: "m/s²",
        });
      }
      return slid;
    };
    const [anchored, unanchored] = [await slide(true), await slide(false)];
    for (const [world, share] of shares.entries()) {
      trial.near("against theory", anchored[world], ((share - 1) * MU * G * 0.6 ** 2) / 2, {
        relative: 0.03,
        unit: "m",
      });
      trial.near("against unanchored", anchored[world], unanchored[world], { relative: 0.005, unit: "m" });
    }
  });

  /** The friction of one side for which the harmonic mean with 1 is `mu`. */
  const besideOne = (mu) => mu / (2 - mu);
  const lying = [0.003, 0.0002, 0.005].map((radius, i) => ({ radius, height: [0.8, 0, 0][i] }));
  law("F3 a rod on a slope holds at 0.98 of the limit, and slides at 1.1", lying, async (trial, { radius, height }) => {
    const slope = Math.atan(0.4);
    const mus = [0.4 / 0.98, 0.4 / 1.1];
    const sim = await trial.build({ gravity: [G * Math.sin(slope), 0, -G * Math.cos(slope)], worlds: 2 });
    sim.add_ground("ground", { z: height, friction: 1 });
    sim.add_rod("rod", {
      ...usb(radius).options,
      length: 0.2,
      segments: 12,
      pos: [0, 0, height + radius],
      route: "rod_vbd",
    });
    sim.set_params("rod", { friction: mus.map(besideOne) });
    await sim.run(0.3);
    const [speed, seconds] = [sim.get("rod/6.vel", { world: 1 })[0], quickOrFull(1, 10)];
    trial.below("creep", (await movement(sim, "rod.points", seconds))[0], 1e-6, "m");
    const acceleration = (sim.get("rod/6.vel", { world: 1 })[0] - speed) / seconds;
    trial.near("acceleration", acceleration, G * (Math.sin(slope) - mus[1] * Math.cos(slope)), {
      relative: 0.02,
      unit: "m/s²",
    });
  });

  law("F4 a rope on a capstan holds at 0.96 exp(μπ), and slips at 1.04", {}, async (trial) => {
    const [drum, radius, mus] = [0.05, 0.0005, [0.2, 0.4, 0.2, 0.4]];
    const points = overPeg(1.0013 * (drum + radius), 0.04, 0.02);
    const length = arcLength(points);
    const segments = Math.ceil(length / (drum / 10)) + 1;
    const sim = await trial.build({ ...NO_GRAVITY, worlds: 4 });
    sim.add_cylinder("drum", { radius: drum, height: 0.1, rpy: [Math.PI / 2, 0, 0], static: true, friction: 1 });
    sim.add_rod("rope", { ...limp(0.05, length), radius, points, segments, stretch_damping: 5, bend_damping: 1e-7 });
    sim.set_params("rope", { friction: mus.map(besideOne) });
    const pull = (at, newtons) =>
      sim.apply_wrench("rope", { force: mus.map((mu, world) => [0, 0, -newtons(mu, world)]), at });
    await ramp(sim, 0.2, (share) => ["start", "end"].forEach((at) => pull(at, () => share)));
    await ramp(sim, 0.4, (share) => pull("end", (mu) => 1 + share * (0.96 * Math.exp(mu * Math.PI) - 1)));
    await sim.run(0.3);
    const onTop = `rope/${Math.round(segments / 2)}.pos`;
    for (const creep of await movement(sim, onTop, quickOrFull(0.3, 10))) trial.below("creep", creep, 1e-6, "m");
    pull("end", (mu, world) => (world < 2 ? 0.96 : 1.04) * Math.exp(mu * Math.PI));
    for (const [world, slip] of (await movement(sim, onTop, 0.15)).entries()) {
      if (world < 2) trial.below("creep", slip, 1e-6, "m");
      else trial.above("slip in 0.15 s", slip, 0.005, "m");
    }
  });

  const anchors = [{ stick_anchor: true }, { stick_anchor: false }];
  law("G7 on the chain the wrist's torque is GJ θ / L, and the anchor adds none", anchors, async (trial, flags) => {
    const sim = await trial.build(grip_rig({ pads: "welded" }), { flags });
    await twist_grip(sim);
    await sim.run(0.7);
    const { torque, roll } = await read_grip(sim);
    // The free span ends at the pads' edge, and the last joint lies between them.
    trial.near("torque", torque, (usb().GJ * roll) / 0.378, { relative: 0.03, unit: "N m" });
    const twist = sim.get("cable.twist").slice(0, -1);
    for (const angle of twist) trial.near("a joint's twist", angle, mean(twist), { relative: 0.01, unit: "rad" });
    if (!flags.stick_anchor) return;
    await sim.run(quickOrFull(1, 10));
    trial.near("torque later", (await read_grip(sim)).torque, torque, { relative: 0.005, unit: "N m" });
  });

  const grips = [{}, { pads: "welded", route: "rod_vbd" }, ...quickOrFull([], [{ pad_mass: 0.02 }, { squeeze: 21 }])];
  law("G8 an elastic cable follows the wrist, and does not drift", grips, async (trial, rig) => {
    const sim = await trial.build(grip_rig({ route: "coupled", ...rig }));
    await twist_grip(sim);
    await sim.run(0.2);
    const gripped = await read_grip(sim);
    await sim.run(quickOrFull(1, 60));
    const { follow, torque } = await read_grip(sim);
    trial.near("follow", follow, 1, { relative: 5e-4 });
    trial.below("drift", Math.abs(follow - gripped.follow), 1e-5);
    const expected = (usb().GJ / (0.4 / 19)) * mean(sim.get("cable.twist").slice(0, -1));
    if (rig.pads) trial.near("torque", torque, expected, { relative: 0.03, unit: "N m" });
  });

  const ratios = [{ ratio: 1000 }, ...quickOrFull([], [{ ratio: 0.1 }])];
  law(
    "C1 a body hung on a rope pulls with its weight, and swings with theory's period",
    ratios,
    async (trial, { ratio }) => {
      const { sim: still, mass } = await buildPendulum(trial, ratio, 0);
      const restingEnergy = still.get("energy");
      await still.run(0.5);
      trial.near("pull on the end", -still.get("eye.force")[2], mass * G, { relative: 0.001, unit: "N" });
      trial.near("pull on the top", still.get("top.force")[2], (mass + ROPE.mass) * G, { relative: 0.001, unit: "N" });

      const { sim, period } = await buildPendulum(trial, ratio, 0.05);
      const frames = await support.watch(sim, quickOrFull(4.4, 20), () => ({
        x: sim.get("ball.pos")[0],
        gap: distance(inFrameOf(sim, "ball", sim.get("rope.points").at(-1)), [0, 0, BALL]),
        energy: sim.get("energy") - restingEnergy,
      }));
      const series = (key) => frames.map((frame) => frame[key]);
      trial.near("period", swingOf(series("x"), sim.dt).period, period, { relative: 0.005, unit: "s" });
      trial.below("gap", largest(series("gap")), BOUNDS.holdGap[device], "m");
      trial.below("energy gained over the swing's", largest(series("energy")) / frames[0].energy - 1, 0.001);
    },
  );

  law("A3 one step without contact drops an anchor, and the next touch starts afresh", {}, async (trial) => {
    const sim = await restingCube(trial, true, { dt: 1 / 800 });
    push(sim, [0.6]);
    await sim.run(0.1);
    expect((await sim.contacts({ world: 0 })).map(({ stuck }) => stuck)).toEqual([true, true, true, true]);
    const [, , height] = sim.get("cube.pos");
    sim.set_pose("cube", { pos: [0, 0, 1] });
    await sim.step();
    expect(await sim.contacts({ world: 0 })).toEqual([]);
    push(sim, [0]);
    sim.set_pose("cube", { pos: [0.01, 0, height], quat_wxyz: [1, 0, 0, 0] });
    await sim.step();
    // An anchor that had been kept would still pull with 0.6 of the limit.
    const pull = sum((await sim.contacts({ world: 0 })).map(({ force }) => force[0]));
    trial.below("pull on landing over the limit", Math.abs(pull) / LIMIT, 0.001);
    push(sim, [0.3]);
    trial.below("moved on landing", (await movement(sim, "cube.pos", 0.2))[0], 1e-4, "m");
    trial.below("creep", (await movement(sim, "cube.pos", 0.3))[0], BOUNDS.cubeCreep[device], "m");
  });

  law("A6 a gripped cable's links anchor to a table too", anchors, async (trial, flags) => {
    const sim = await trial.build({ gravity: [0, 0.3 * 0.4 * G, -G], flags });
    addHandle(sim, "bystander", [0, 0, 5]);
    sim.add_box("table", { size: [1, 1, 0.1], pos: [-0.5, 0, -0.05], static: true });
    const points = [
      [-0.15, 0.1],
      [-0.15, 0],
      [0.06, 0],
    ].map((point) => [...point, usb().radius]);
    sim.add_rod("cable", { ...usb().options, points, segments: 12, damping_ratio: 0.3 });
    sim.set_friction("cable", "table", 0.4);
    await sim.run(1.5);
    const [creep] = await movement(sim, "cable.points", quickOrFull(1, 5));
    trial[flags.stick_anchor ? "below" : "above"](flags.stick_anchor ? "anchored" : "unanchored", creep, 1e-6, "m");
  });

  law("A8 resets and restore take the anchors back, bit for bit", {}, async (trial) => {
    const sim = await trial.build(grip_rig({ pads: "welded", segments: 10 }), { worlds: 3 });
    const roll = async (to) => {
      await sim.run(0.1, { targets: { "hand/roll": { to } } });
      return everything(sim);
    };
    sim.set_targets({ "hand/roll": 0.1 });
    await sim.settle(0.1);
    sim.reset();
    const first = await roll(0.3);
    const saved = await sim.snapshot();
    const second = await roll(-0.2);
    await sim.restore(structuredClone(saved));
    expect(await roll(-0.2)).toEqual(second);
    sim.reset();
    expect(await roll(0.3)).toEqual(first);
    sim.reset({ worlds: [1] });
    await sim.run(0.1, { targets: { "hand/roll": { to: [-0.2, 0.3, -0.2] } } });
    const wanted = [second, first, second];
    for (const [key, values] of Object.entries(everything(sim))) {
      expect(values, key).toEqual(wanted.map((state, world) => state[key][world]));
    }
  });

  law("A9 identical worlds give identical results, at any world count", {}, async (trial) => {
    const gripped = async (worlds) => {
      const sim = await trial.build(grip_rig({ segments: 10 }), { worlds });
      await twist_grip(sim, { ramp: 0.1 });
      return Array.from({ length: worlds }, (_, world) => everything(sim, world));
    };
    const [alone] = await gripped(1);
    expect(await gripped(7)).toEqual(new Array(7).fill(alone));
  });
});
