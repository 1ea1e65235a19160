import { between, comeToRest, G, law, loadEnd, NO_GRAVITY, nylon, sum, usb } from "../support/index.ts";

const LENGTH = 0.12;
const CANTILEVER = { length: LENGTH, segments: 24, clamp: "start", damping_ratio: 0.7 };

/** How far the end has turned from the x axis, about z. */
function endSlope(points) {
  const [[x0, y0], [x1, y1]] = points.slice(-2);
  return Math.atan2(y1 - y0, x1 - x0);
}

law(
  "under an end moment, a rod of two materials turns by M (L₁/EI₁ + L₂/EI₂), and twists likewise",
  { fixed: { split: 0.5 }, ranges: { split: between(0.2, 0.8) } },
  async (trial, { split }) => {
    const [soft, stiff] = [usb(), nylon(0.001)];
    const moment = 0.003;
    const load = async (torque) => {
      const sim = await trial.build(NO_GRAVITY);
      sim.add_rod("rod", { ...soft.options, ...CANTILEVER, sections: [{ to: split, ...stiff.options }] });
      await loadEnd(sim, "rod", { torque });
      await sim.run(1.5);
      return sim;
    };
    const expected = (key) => moment * LENGTH * (split / stiff[key] + (1 - split) / soft[key]);
    const [bent, twisted] = [await load([0, 0, moment]), await load([moment, 0, 0])];
    trial.near("slope", endSlope(bent.get("rod.points")), expected("EI"), { relative: 0.002, unit: "rad" });
    trial.near("twist", sum(twisted.get("rod.twist")), expected("GJ"), { relative: 0.002, unit: "rad" });
  },
);

law("a thicker stretch of rod weighs more, and lies higher on the ground", async (trial) => {
  const [thin, thick] = [usb(0.002), usb(0.005)];
  const rod = {
    ...thin.options,
    length: 0.6,
    segments: 30,
    damping_ratio: 0.1,
    sections: [{ from: 0.5, radius: thick.radius }],
  };
  const sim = await trial.build();
  sim.add_ground();
  sim.add_rod("lying", { ...rod, pos: [0, 0, 0.006] });
  sim.add_rod("hanging", { ...rod, pos: [0, 1, 1], direction: [0, 0, -1], stretch_damping: 1 });
  sim.attach("hook", { rod: "hanging", at: "start", to: "world" });
  await sim.run(1.5);
  trial.near("weight", sim.get("hook.force")[2], 0.3 * (thin.lambda + thick.lambda) * G, {
    relative: 0.001,
    unit: "N",
  });
  trial.near("height of the thin part", sim.get("lying/3.pos")[2], thin.radius, { relative: 0.01, unit: "m" });
  trial.near("height of the thick part", sim.get("lying/26.pos")[2], thick.radius, { relative: 0.01, unit: "m" });
});

law(
  "a flat cable bends by F L³ / 3EI towards its face, and by its ratio less in its plane",
  {
    fixed: [
      { ratio: 25, roll: 0 },
      { ratio: 25, roll: 0.6 },
    ],
    ranges: { ratio: between(2, 100), roll: between(0, Math.PI) },
  },
  async (trial, { ratio, roll }) => {
    const force = 1e-4;
    const [face, edge] = [
      [0, Math.sin(roll), Math.cos(roll)],
      [0, Math.cos(roll), -Math.sin(roll)],
    ];
    const deflection = async (along) => {
      const sim = await trial.build(NO_GRAVITY);
      sim.add_rod("rod", { ...usb().options, ...CANTILEVER, flat: { ratio, normal: face } });
      sim.apply_wrench("rod", { force: along.map((part) => force * part), at: "end" });
      const [, y, z] = (await comeToRest(sim, "rod", 1e-10)).at(-1);
      return y * along[1] + z * along[2];
    };
    const expected = (force * LENGTH ** 3) / (3 * usb().EI);
    trial.near("towards the face", await deflection(face), expected, { relative: 0.002, unit: "m" });
    trial.near("in the plane", await deflection(edge), expected / ratio, { relative: 0.002, unit: "m" });
  },
);
