import { conjugate, fromRpy, rotate } from "../../src/math/quat.ts";
import {
  between,
  contactForce,
  G,
  glide,
  law,
  limp,
  NO_GRAVITY,
  norm,
  refine,
  smallest,
  subtract,
  usb,
} from "../support/index.ts";

const SIZE = 0.02;
const QUARTER = Math.PI / 2;
const beyond = (...excess) => Math.hypot(...excess.map((x) => Math.max(0, x))) + Math.min(0, Math.max(...excess));
const CORNERS = [0, 1, 2, 3, 4, 5, 6, 7].map((bits) => [1, 2, 4].map((bit) => (bits & bit ? SIZE : -SIZE)));
const SIDES = [
  [0, 2, 3, 1],
  [4, 5, 7, 6],
  [0, 1, 5, 4],
  [2, 6, 7, 3],
  [0, 4, 6, 2],
  [1, 3, 7, 5],
];
const boxDistance = (p) => beyond(...p.map((x) => Math.abs(x) - SIZE));

/** Each shape's options, and the signed distance to it in its own frame. */
const SHAPES = {
  box: [{ half_extents: [SIZE, SIZE, SIZE] }, boxDistance],
  mesh: [
    {
      vertices: CORNERS,
      faces: SIDES.flatMap(([a, b, c, d]) => [
        [a, b, c],
        [a, c, d],
      ]),
    },
    boxDistance,
  ],
  sphere: [{ radius: SIZE }, (p) => norm(p) - SIZE],
  cylinder: [{ radius: SIZE, height: 2 * SIZE }, ([x, y, z]) => beyond(Math.hypot(x, y) - SIZE, Math.abs(z) - SIZE)],
  capsule: [
    { radius: SIZE, height: 2 * SIZE },
    ([x, y, z]) => Math.hypot(x, y, Math.max(0, Math.abs(z) - SIZE)) - SIZE,
  ],
};

/** The shape, its roll and pitch, and how far its top then lies ahead of and above its centre, in sizes. */
const FEATURES = {
  "a box's face": ["box", 0, 0, 1],
  "a box's edge": ["box", 0, QUARTER / 2, Math.SQRT2],
  "a box's corner": ["box", QUARTER / 2, Math.atan(Math.SQRT1_2), Math.sqrt(3)],
  "a mesh's face": ["mesh", 0, 0, 1],
  "a mesh's edge": ["mesh", 0, QUARTER / 2, Math.SQRT2],
  "a sphere": ["sphere", 0, 0, 1],
  "a cylinder's cap": ["cylinder", 0, 0, 1],
  "a cylinder's side": ["cylinder", QUARTER, 0, 1],
  "a cylinder's rim": ["cylinder", 0, QUARTER / 2, Math.SQRT2],
  "a capsule's side": ["capsule", QUARTER, 0, 1],
  "a capsule's end": ["capsule", 0, 0, 2],
};

/** The least distance from the rod's centre line to the shape. */
function clearance(sim, kind) {
  const [pos, inverse] = [sim.get("shape.pos"), conjugate(sim.get("shape.quat_xyzw"))];
  return smallest(
    refine(sim.get("rod.points"), 400).map((point) => SHAPES[kind][1](rotate(inverse, subtract(point, pos)))),
  );
}

for (const [feature, [kind, roll, pitch, top]] of Object.entries(FEATURES)) {
  law(
    `${feature} lifts a taut rod by its surface, also between the rod's points`,
    { fixed: { along: 0, yaw: 0 }, ranges: { along: between(-0.025, 0.025), yaw: between(-0.5, 0.5) }, draws: [1, 10] },
    async (trial, { along, yaw }) => {
      const { radius, options } = usb();
      const sim = await trial.build(NO_GRAVITY);
      const pos = [along, 0, -top * SIZE - radius - 0.001];
      sim[`add_${kind}`]("shape", {
        ...SHAPES[kind][0],
        pos,
        quat_xyzw: fromRpy([roll, pitch, yaw]),
        kinematic: true,
        friction: 1,
      });
      // Segments are 50 mm long, and x = 0 is the middle of one.
      sim.add_rod("rod", { ...options, length: 0.4, pos: [-0.2, 0, 0], segments: 9, friction: 1, damping_ratio: 0.7 });
      for (const at of ["start", "end"]) sim.attach(at, { rod: "rod", at, to: "world" });
      glide(sim, "shape", [0, 0, 0.021], 0.3);
      await sim.run(1.2);
      trial.near("clearance", clearance(sim, kind), radius, { relative: 0.02, unit: "m" });
      const held = -sim.get("start.force")[2] - sim.get("end.force")[2];
      trial.above("load", held, 0.1, "N");
      trial.near("contact force", (await contactForce(sim, "shape", "rod"))[2], held, { relative: 0.01, unit: "N" });
    },
  );
}

law(
  "a rod that falls end first at 5 m/s does not pierce a 1 mm plate",
  { fixed: { height: 1.27 }, ranges: { height: between(1.2, 1.3) } },
  async (trial, { height }) => {
    const sim = await trial.build();
    sim.add_box("plate", { size: [2, 2, 0.001], pos: [0, 0, -0.0005], static: true });
    sim.add_rod("rod", {
      ...usb(0.002).options,
      length: 0.2,
      pos: [0, 0, height],
      direction: [0.1, 0, 1],
      route: "rod_vbd",
    });
    await sim.run(1);
    trial.above("lowest point", smallest(sim.get("rod.points").map(([, , z]) => z)), 0.0019, "m");
  },
);

law("a tip ball rests on the ground at its own radius, and the ground carries all the weight", async (trial) => {
  const tip = { mass: 0.05, radius: 0.014 };
  const sim = await trial.build();
  sim.add_ground();
  sim.add_rod("rod", { ...usb().options, length: 0.3, pos: [0, 0, 0.02], tip, damping_ratio: 0.3 });
  await sim.run(2);
  trial.near("height of the ball", sim.get("rod.points").at(-1)[2], tip.radius, { relative: 0.005, unit: "m" });
  const weight = G * (tip.mass + 0.3 * usb().lambda);
  trial.near("support", (await contactForce(sim, "ground", "rod"))[2], weight, { relative: 0.005, unit: "N" });
});

law(
  "a moving table carries a rod with it, until it accelerates faster than μ g",
  { fixed: [{ share: 0.8 }, { share: 1.5 }] },
  async (trial, { share }) => {
    const [mu, seconds] = [0.5, 0.4];
    const sim = await trial.build();
    sim.add_box("table", { size: [2, 0.2, 0.02], pos: [0, 0, -0.01], kinematic: true });
    sim.add_rod("rod", { ...usb().options, length: 0.2, pos: [0, 0, usb().radius], route: "rod_vbd" });
    sim.set_friction("rod", "table", mu);
    await sim.run(0.2);
    const times = Array.from({ length: 51 }, (_, i) => i / 100);
    sim.follow("table", { times, pos: times.map((t) => [(share * mu * G * t * t) / 2, 0, -0.01]) });
    await sim.run(seconds);
    const expected = (Math.min(1, share) * mu * G * seconds ** 2) / 2;
    trial.near("travel", sim.get("rod.points")[0][0], expected, { relative: 0.01, unit: "m" });
  },
);

law("a rope slides off a table over its edge without catching", async (trial) => {
  const radius = 0.003;
  const sim = await trial.build();
  sim.add_box("table", { size: [1, 1, 0.05], pos: [-0.5, 0, -0.025], static: true });
  sim.add_rod("rope", {
    ...limp(0.02, 0.4),
    radius,
    length: 0.4,
    pos: [-0.15, 0, radius],
    segments: 60,
    bend_damping: 1e-6,
  });
  sim.set_friction("rope", "table", 0.1);
  await sim.run(1);
  trial.below("height of the trailing end", sim.get("rope.points")[0][2], -0.5, "m");
});
