/** Free shapes and chain rods against static and kinematic shapes, with closed forms. */
import { expect } from "vitest";
import { between, contactForce, G, largest, law, NO_GRAVITY, sum, usb, watch } from "../support/index.ts";

const SLAB = { size: [0.1, 0.1, 0.02], pos: [0, 0, 0.01] };
const TETRAHEDRON = {
  vertices: [[0, 0, 0], [0.1, 0, 0], [0, 0.1, 0], [0, 0, 0.1]], // prettier-ignore
  faces: [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]], // prettier-ignore
};

law(
  "a dropped shape comes to rest on the ground, which carries its weight",
  {
    fixed: [
      { add: "add_box", shape: { size: [0.1, 0.08, 0.04] }, height: 0.02 },
      { add: "add_sphere", shape: { radius: 0.01 }, height: 0.01 },
      { add: "add_cylinder", shape: { radius: 0.05, height: 0.04 }, height: 0.02 },
      { add: "add_capsule", shape: { radius: 0.02, height: 0.1, rpy: [Math.PI / 2, 0, 0] }, height: 0.02 },
      { add: "add_mesh", shape: TETRAHEDRON, height: 0 },
    ],
  },
  async (trial, { add, shape, height }) => {
    const sim = await trial.build();
    sim.add_ground();
    sim[add]("shape", { ...shape, pos: [0, 0, 1], mass: 0.5 });
    await sim.run(1.5);
    trial.near("height", sim.get("shape.pos")[2], height, { absolute: 2e-5, unit: "m" });
    trial.near("support", (await contactForce(sim, "ground", "shape"))[2], 0.5 * G, { relative: 1e-4, unit: "N" });
    expect(sim.health().worlds[0].seen_flags).toEqual([]);
  },
);

law(
  "a slab slides at g (tan α - μ) without hopping, with μ the harmonic mean or set_friction's",
  {
    fixed: [
      { own: 0.2, ground: 0.6, set: undefined, mu: 0.3 },
      { own: 0.2, ground: 0.6, set: 0.45, mu: 0.45 },
      { own: 0, ground: 0.6, set: undefined, mu: 0 },
    ],
  },
  async (trial, { own, ground, set, mu }) => {
    const sim = await trial.build({ gravity: [0.7 * G, 0, -G] });
    sim.add_ground("ground", { friction: ground });
    sim.add_box("slab", { ...SLAB, friction: own });
    if (set) sim.set_friction("slab", "ground", set);
    const path = await watch(sim, 1, () => sim.get("slab.pos"));
    trial.near("slide", path.at(-1)[0], ((0.7 - mu) * G) / 2, { relative: 0.01, unit: "m" });
    trial.below("hop", largest(path.map(([, , z]) => z - 0.01)), 5e-4, "m");
  },
);

law(
  "a kinematic table carries a slab and a chain along by friction",
  { fixed: { speed: 0.3, rise: 0.5 }, ranges: { speed: between(-0.5, 0.5), rise: between(0, 1) } },
  async (trial, { speed, rise }) => {
    const sim = await trial.build();
    sim.add_box("table", { size: [2, 2, 0.1], pos: [0, 0, -0.05], kinematic: true });
    sim.add_box("slab", SLAB);
    sim.add_rod("cable", { ...usb().options, length: 0.2, segments: 6, pos: [0, 0.5, 0.003] });
    sim.drive("table", { velocity: [speed, 0, rise] });
    await sim.run(0.6);
    for (const body of ["slab", "cable/3"]) {
      trial.near("speed", sim.get(`${body}.vel`)[0], speed, { absolute: 1e-3, unit: "m/s" });
    }
    trial.near("height above the table", sim.get("slab.pos")[2] - 0.6 * rise, 0.01, { absolute: 2e-5, unit: "m" });
  },
);

law("a turntable spins a slab up to its own rate", async (trial) => {
  const sim = await trial.build();
  sim.add_cylinder("table", { radius: 0.3, height: 0.1, pos: [0, 0, -0.05], kinematic: true, rpy: [Math.PI, 0, 0] });
  sim.add_box("slab", SLAB);
  sim.drive("table", { angular_velocity: [0, 0, 2] });
  await sim.run(0.5);
  trial.near("spin", sim.get("slab.angvel")[2], 2, { relative: 1e-3, unit: "rad/s" });
});

law("a shape and its child are one body, pushed at their common centre of mass", async (trial) => {
  const sim = await trial.build(NO_GRAVITY);
  sim.add_sphere("ball", { radius: 0.05, mass: 1 });
  sim.add_sphere("knob", { radius: 0.05, mass: 3, parent: "ball", pos: [0.4, 0, 0] });
  sim.apply_wrench("ball", { force: [0, 0, 2], torque: [0, 0, 0.1] });
  await sim.run(1);
  const inertia = 0.4 * 4 * 0.05 ** 2 + 1 * 0.3 ** 2 + 3 * 0.1 ** 2;
  trial.near("rise", sim.get("knob.vel")[2], 0.5, { relative: 1e-6, unit: "m/s" });
  trial.near("spin", sim.get("knob.angvel")[2], 0.1 / inertia, { relative: 1e-3, unit: "rad/s" });
  trial.near("energy", sim.get("energy"), 0.5 + 0.1 ** 2 / (2 * inertia), { relative: 1e-3, unit: "J" });
  trial.near("work", sim.get("work"), sim.get("energy"), { relative: 2e-3, unit: "J" });
});

law("each world has its own place, mass, friction and stiffness", async (trial) => {
  const sim = await trial.build({ worlds: 3, gravity: [0, 0, -G] });
  sim.add_ground("ground", { friction: 0.5 });
  sim.add_box("slab", SLAB);
  sim.add_rod("cable", {
    ...usb().options,
    length: 0.2,
    segments: 6,
    pos: [0, 0, 2],
    direction: [0, 0, -1],
    clamp: "start",
    route: "chain",
    damping_ratio: 0.5,
  });
  for (const [name, field, lo, hi] of [
    ["slab", "y", 1, 2],
    ["slab", "mass", 0.2, 0.5],
    ["slab", "friction", 0.1, 0.5],
    ["cable", "GJ", 2e-4, 6e-4],
    ["cable", "x", 1, 2],
  ]) {
    sim.randomize(name, field, lo, hi);
  }
  sim.apply_wrench("slab", { force: [4, 0, 0] });
  sim.apply_wrench("cable", { torque: [0, 0, -1e-4], at: "end" });
  await sim.run(1);
  for (let world = 0; world < 3; world++) {
    const of = (name, field) => sim.params(name, field)[world];
    const mu = 2 / (1 / 0.5 + 1 / of("slab", "friction"));
    const [x, y] = sim.get("slab.pos", { world });
    trial.near("slide", x, (4 / of("slab", "mass") - mu * G) / 2, { relative: 0.01, unit: "m" });
    trial.near("place", y + sim.get("cable.points", { world })[0][0], of("slab", "y") + of("cable", "x"), {
      absolute: 1e-6,
    });
    trial.near("twist", sum(sim.get("cable.twist", { world })), (1e-4 * 0.2) / of("cable", "GJ"), { relative: 1e-3 });
  }
});

law(
  "a hanging chain's tension is the load below each midpoint",
  { fixed: { pull: 1, at: 1 }, ranges: { pull: between(0, 2), at: between(0.05, 1) } },
  async (trial, { pull, at }) => {
    const sim = await trial.build();
    const { options, lambda } = usb();
    sim.add_rod("cable", {
      ...options,
      length: 0.4,
      segments: Array(8).fill(1),
      direction: [0, 0, -1],
      clamp: "start",
      route: "chain",
    });
    sim.apply_wrench("cable", { force: [0, 0, -pull], at });
    await sim.run(0.1);
    sim.get("cable.tension").forEach((tension, i) => {
      const share = (i + 0.5) / 8;
      trial.near("tension", tension, lambda * G * 0.4 * (1 - share) + (at > share ? pull : 0), {
        relative: 1e-6,
        unit: "N",
      });
    });
  },
);

law(
  "a chain lands no deeper than its radius at any speed, and stays on a thin plate",
  { fixed: [{ height: 0.28 }, { height: 3 }], ranges: { height: between(0.05, 1) }, draws: [4, 40] },
  async (trial, { height }) => {
    const sim = await trial.build();
    sim.add_box("plate", { size: [2, 2, 0.008], pos: [0, 0, -0.004], static: true });
    sim.add_rod("cable", { ...usb().options, length: 0.2, segments: 8, pos: [0, 0, height], direction: [0.3, 0, 1] });
    await sim.run(Math.sqrt((2 * height) / G) + 0.5);
    trial.below("deepest", sim.health().worlds[0].peak_penetration_m, 0.75 * 0.003, "m");
    trial.above("lowest point", -largest(sim.get("cable.points").map(([, , z]) => -z)), 0, "m");
  },
);

law(
  "a chain rests on itself, unless self_contact is off",
  { fixed: [{ self_contact: true }, { self_contact: false }] },
  async (trial, { self_contact }) => {
    const sim = await trial.build();
    sim.add_ground();
    const points = [[-0.1, 0, 0], [0.08, 0, 0], [0.08, 0.1, 0.004], [0, 0.1, 0.008], [0, -0.1, 0.008]]; // prettier-ignore
    sim.add_rod("cable", { ...usb().options, points, pos: [0, 0, 0.003], segments: 16, self_contact });
    await sim.run(0.3);
    const touches = (await sim.contacts({ world: 0 })).some(
      ({ a, b }) => a.startsWith("cable") && b.startsWith("cable"),
    );
    expect(touches).toBe(self_contact);
  },
);
