import {
  buildColumn,
  COLUMN_LENGTH as LENGTH,
  COLUMNS,
  eulerLoad,
  tipDeflections,
} from "../../src/laws/groups/rod-stability.ts";
import {
  addHandle,
  between,
  G,
  largest,
  law,
  limp,
  loadEnd,
  moved,
  shippedLaws,
  spread,
  sum,
  usb,
  watch,
} from "../support/index.ts";

shippedLaws(["R15"]);

law(
  "a compressed steel rod bends under a side load as a beam-column does, without flutter",
  { fixed: [{ share: 0.5 }, { share: 0.9 }], ranges: { share: between(0.2, 0.9) } },
  async (trial, { share }) => {
    const load = share * eulerLoad(COLUMNS.steel);
    const side = 1e-3 * load;
    const sim = await buildColumn(trial, COLUMNS.steel);
    await loadEnd(sim, "rod", { force: [-load, side, 0] });
    const deflections = await tipDeflections(sim, 0.5);
    const k = Math.sqrt(load / COLUMNS.steel.EI);
    const expected = (side / (load * k)) * (Math.tan(k * LENGTH) - k * LENGTH);
    trial.near("deflection", deflections.at(-1), expected, { relative: 0.01, unit: "m" });
    trial.below("flutter over deflection", spread(deflections) / expected, 1e-3);
  },
);

law(
  "a steel rod twisted between two clamps stays straight below Greenhill's torque, without flutter",
  { fixed: [{ share: 0.5 }, { share: 0.9 }], ranges: { share: between(0.2, 0.9) }, draws: [1, 6] },
  async (trial, { share }) => {
    const { EI, GJ } = COLUMNS.steel;
    // Its own weight is the imperfection.
    const sim = await buildColumn(trial, COLUMNS.steel, {});
    addHandle(sim, "chuck", [LENGTH, 0, 0]);
    sim.attach("jaws", { rod: "rod", at: "end", to: "chuck", joint: "weld" });
    const angle = (share * 8.987 * EI) / GJ;
    sim.drive("chuck", { angular_velocity: [angle, 0, 0], duration: 1 });
    await sim.run(1.5);
    const shapes = await watch(sim, 0.5, () => sim.get("rod.points"));
    trial.near("twist", sum(sim.get("rod.twist")), angle, { relative: 1e-4, unit: "rad" });
    trial.below("distance from the axis", largest(shapes.flat().map(([, y, z]) => Math.hypot(y, z))), 1e-5, "m");
    trial.below("flutter", largest(shapes.map((shape) => moved(shapes[0], shape))), 1e-8, "m");
  },
);

law(
  "a slack rope that snaps taut under 1,000 times its weight gains no energy",
  { fixed: { span: 0.3 }, ranges: { span: between(0.1, 0.45) }, draws: [1, 8] },
  async (trial, { span }) => {
    const [length, mass] = [0.5, 0.01];
    const dip = Math.sqrt(length ** 2 - span ** 2) / 2;
    const points = [
      [0, 0, 0],
      [span / 2, 0.01, -dip],
      [span, 0, 0],
    ];
    const tip = { mass: 1000 * mass, radius: 0.02 };
    const sim = await trial.build();
    sim.add_rod("rope", { ...limp(mass, length), radius: 0.002, points, segments: 30, tip });
    sim.attach("hook", { rod: "rope", at: "start", to: "world" });
    await sim.ready();
    const [start, ...later] = await watch(sim, 2, () => ({
      energy: sim.get("energy"),
      z: sim.get("rope.points").at(-1)[2],
    }));
    const gain = largest(later.map(({ energy }) => energy - start.energy));
    trial.below("energy gained over the fall's", gain / (tip.mass * G * length), 0.001);
    trial.below("highest point of the weight", largest(later.map(({ z }) => z)), 0.001, "m");
    trial.above("deepest point of the weight", largest(later.map(({ z }) => -z)), 0.9 * length, "m");
  },
);

law("a straight cable that is pushed along a floor buckles, and keeps its length", async (trial) => {
  const { radius, options, EI } = usb();
  const sim = await trial.build();
  sim.add_ground();
  sim.add_rod("rod", { ...options, length: 0.3, pos: [0, 0, radius], clamp: "start" });
  sim.add_sphere("hand", { radius: 0.005, pos: [0.3, 0, radius], kinematic: true, collide: false });
  sim.attach("grip", { rod: "rod", at: "end", to: "hand", joint: "weld" });
  sim.drive("hand", { velocity: [-0.1, 0, 0], duration: 1 });
  await sim.run(2);
  const points = sim.get("rod.points");
  trial.above("bow", Math.max(...points.map(([, y, z]) => Math.hypot(y, z))), 0.08, "m");
  trial.below("push over Euler's load", -sim.get("grip.force")[0] / ((4 * Math.PI ** 2 * EI) / 0.3 ** 2), 2);
});
