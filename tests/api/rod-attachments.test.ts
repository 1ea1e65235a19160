import {
  add,
  addHandle,
  between,
  comeToRest,
  distance,
  drift,
  elastica,
  G,
  glide,
  largest,
  law,
  mean,
  NO_GRAVITY,
  norm,
  nylon,
  scale,
  sum,
  usb,
  watch,
} from "../support/index.ts";

const SETTLING = { ...usb().options, damping_ratio: 0.7 };
const HANGING = { ...SETTLING, length: 0.5, direction: [0, 0, -1], segments: 20 };
const WEIGHT = usb().lambda * 0.5 * G;
const fallSpeed = (sim) => -mean([5, 10, 15].map((segment) => sim.get(`rod/${segment}.vel`)[2]));
const cantileverSag = (length) => length * elastica({ gamma: (usb().lambda * G * length ** 3) / usb().EI }).drop;

async function hang(trial, attachment = {}) {
  const sim = await trial.build();
  sim.add_rod("rod", HANGING);
  sim.attach("hook", { rod: "rod", at: "start", to: "world", ...attachment });
  return sim;
}

law("a stiff rod on a pivot swings down as a rigid pendulum does", async (trial) => {
  const length = 0.2;
  const sim = await trial.build({ dt: 0.0025 });
  sim.add_rod("rod", { ...nylon(0.004).options, length, segments: 20 });
  sim.attach("pin", { rod: "rod", at: "start", to: "world" });
  await sim.ready();
  const frames = await watch(sim, 0.3, () => ({
    spin: norm(sim.get("rod/10.angvel")),
    force: sim.get("pin.force")[2],
    gap: norm(sim.get("rod.points")[0]),
  }));
  const peak = (key) => largest(frames.map((frame) => frame[key]));
  trial.near("spin at the bottom", peak("spin"), Math.sqrt((3 * G) / length), { relative: 0.005, unit: "rad/s" });
  trial.near("pull at the bottom", peak("force"), 2.5 * nylon(0.004).lambda * length * G, {
    relative: 0.01,
    unit: "N",
  });
  trial.below("gap", peak("gap"), 1e-6, "m");
});

law(
  "a pivot carries no twist, and a weld carries it all",
  { fixed: [{ joint: "pivot" }, { joint: "weld" }] },
  async (trial, { joint }) => {
    const sim = await trial.build(NO_GRAVITY);
    sim.add_rod("rod", { ...SETTLING, length: 0.15, segments: 15, clamp: "start" });
    addHandle(sim, "handle", [0.15, 0, 0]);
    sim.attach("hold", { rod: "rod", at: "end", to: "handle", joint });
    sim.drive("handle", { angular_velocity: [8, 0, 0], duration: 0.5 });
    await sim.run(1.5);
    trial.near(`twist by a ${joint}`, sum(sim.get("rod.twist")), joint === "weld" ? 4 : 0, {
      absolute: 1e-4,
      unit: "rad",
    });
  },
);

law(
  "a weld at either end holds a cantilever as a clamp does",
  { fixed: [{ at: "start" }, { at: "end" }] },
  async (trial, { at }) => {
    const length = 0.15;
    const sim = await trial.build();
    sim.add_rod("rod", { ...SETTLING, length, segments: 30 });
    sim.attach("wall", { rod: "rod", at, to: "world", joint: "weld" });
    const tip = (await comeToRest(sim, "rod")).at(at === "start" ? -1 : 0);
    trial.near("sag", -tip[2], cantileverSag(length), { relative: 0.005, unit: "m" });
    trial.near("force", sim.get("wall.force")[2], usb().lambda * length * G, { relative: 1e-3, unit: "N" });
  },
);

law(
  "a weld with a length leaves the same overhang at any resolution",
  { fixed: [{ count: 20 }, { count: 40 }, { count: 80 }] },
  async (trial, { count }) => {
    const sim = await trial.build();
    sim.add_rod("rod", { ...SETTLING, length: 0.2, segments: Array(count).fill(1) });
    sim.attach("sleeve", { rod: "rod", at: "start", to: "world", joint: "weld", length: 0.05 });
    const points = await comeToRest(sim, "rod");
    trial.below("sag inside the sleeve", Math.abs(points[count / 4][2]), 1e-6, "m");
    trial.near("sag of the overhang", -points.at(-1)[2], cantileverSag(0.15), { relative: 0.01, unit: "m" });
  },
);

law(
  "two pivots part way along share a rod's weight by the lever rule",
  { fixed: { near: 0.2, far: 0.65 }, ranges: { near: between(0.05, 0.4), far: between(0.6, 0.95) } },
  async (trial, { near, far }) => {
    const [length, section] = [0.2, nylon(0.004)];
    const sim = await trial.build();
    sim.add_rod("rod", { ...section.options, length, segments: 12, damping_ratio: 0.7 });
    sim.attach("near", { rod: "rod", at: near, to: "world" });
    sim.attach("far", { rod: "rod", at: far, to: "world" });
    await comeToRest(sim, "rod");
    const weight = section.lambda * length * G;
    const share = (0.5 - near) / (far - near);
    trial.near("far pivot", sim.get("far.force")[2], weight * share, { relative: 1e-3, unit: "N" });
    trial.near("near pivot", sim.get("near.force")[2], weight * (1 - share), { relative: 1e-3, unit: "N" });
  },
);

law("an offset is a point in the body's frame, which moves and turns with it", async (trial) => {
  const sim = await trial.build();
  sim.add_box("crank", { size: [0.01, 0.01, 0.01], pos: [0, -0.1, 0], rpy: [0, 0, Math.PI / 2], kinematic: true });
  sim.add_rod("rod", HANGING);
  sim.attach("pin", { rod: "rod", at: "start", to: "crank", offset: [0.1, 0, 0] });
  sim.drive("crank", { velocity: [0, 0, 0.1], angular_velocity: [0, 0, 2] });
  await sim.ready();
  const gaps = await watch(sim, 1, () => {
    const arm = scale([-Math.sin(2 * sim.t), Math.cos(2 * sim.t), 0], 0.1);
    return distance(sim.get("rod.points")[0], add([0, -0.1, 0.1 * sim.t], arm));
  });
  trial.below("gap", largest(gaps), 1e-6, "m");
});

law("an attachment's force is the rod's weight, and more while it lifts", async (trial) => {
  const sim = await trial.build();
  addHandle(sim, "crane", [0, 0, 0]);
  sim.add_rod("rod", HANGING);
  sim.attach("hook", { rod: "rod", at: "start", to: "crane" });
  await comeToRest(sim, "rod");
  trial.near("at rest", sim.get("hook.force")[2], WEIGHT, { relative: 1e-3, unit: "N" });
  glide(sim, "crane", [0, 0, 1], 1);
  await sim.run(0.25);
  // A quarter of the way through, a smoothstep of 1 m in 1 s accelerates at 3 m/s².
  trial.near("lifting", sim.get("hook.force")[2], WEIGHT * (1 + 3 / G), { relative: 0.01, unit: "N" });
});

law("a released rod falls freely, and one grabbed again is held where it then is", async (trial) => {
  const sim = await hang(trial);
  await comeToRest(sim, "rod");
  sim.detach("hook");
  await sim.run(0.2);
  trial.near("speed", fallSpeed(sim), 0.2 * G, { relative: 0.005, unit: "m/s" });
  trial.below("force once released", norm(sim.get("hook.force")), 1e-12, "N");
  const caught = sim.get("rod.points")[0];
  sim.set_attachment("hook", { active: true });
  await sim.run(2);
  trial.below("gap once grabbed", distance(sim.get("rod.points")[0], caught), 1e-6, "m");
});

law("an attachment can be moved along the rod while it runs", async (trial) => {
  const sim = await hang(trial, { active: false });
  sim.set_attachment("hook", { active: true, at: 0.5 });
  await sim.run(0.1);
  // With 20 segments, node 10 is the middle.
  trial.below("gap", distance(sim.get("rod.points")[10], [0, 0, -0.25]), 1e-6, "m");
  trial.below("tension above the hook", sim.get("rod.tension")[5], 0, "N");
});

law("an attachment holds below its max_force, and gives way at exactly that force", async (trial) => {
  const sim = await hang(trial);
  await comeToRest(sim, "rod");
  sim.set_attachment("hook", { max_force: 1.2 * WEIGHT });
  trial.below("motion while it holds", await drift(sim, "rod", 0.5), 1e-6, "m");
  sim.set_attachment("hook", { max_force: 0.6 * WEIGHT });
  await sim.run(0.3);
  trial.near("force", norm(sim.get("hook.force")), 0.6 * WEIGHT, { relative: 0.005, unit: "N" });
  trial.near("speed", fallSpeed(sim), 0.4 * G * 0.3, { relative: 0.01, unit: "m/s" });
});
