import { describe, expect, test } from "vitest";
import {
  arc,
  between,
  comeToRest,
  distance,
  elastica,
  endToEnd,
  G,
  largest,
  law,
  loadEnd,
  logBetween,
  NO_GRAVITY,
  nylon,
  ROUTES,
  subtract,
  sum,
  usb,
} from "../support/index.ts";

const CLAMPED = { clamp: "start", damping_ratio: 0.7, route: "rod_vbd" };
/** Tip drop over reach, by Γ = λ g L³ / EI. */
const SELF_WEIGHT = [
  [0.1, 0.0125],
  [1, 0.12456],
  [3, 0.36462],
  [10, 1.0668],
];
/** Tip drop over length, by P L² / EI. */
const TIP_LOAD = [
  [1, 0.301721],
  [2, 0.493457],
  [10, 0.810609],
];

function heavyElastica(gamma) {
  const { drop, reach } = elastica({ gamma });
  return drop / reach;
}

async function dropOverReach(trial, section, gamma, options) {
  const sim = await trial.build();
  const length = Math.cbrt((gamma * section.EI) / (section.lambda * G));
  sim.add_rod("rod", { ...section.options, ...CLAMPED, length, segments: 30, ...options });
  const [reach, , height] = (await comeToRest(sim, "rod")).at(-1);
  return -height / reach;
}

test("the reference elastica gives the tabulated deflections", () => {
  for (const [gamma, ratio] of SELF_WEIGHT) expect(heavyElastica(gamma)).toBeCloseTo(ratio, 4);
  for (const [load, drop] of TIP_LOAD) expect(elastica({ load }).drop).toBeCloseTo(drop, 5);
});

describe.each(ROUTES)("on %s", (route) => {
  law(
    "R1 a cantilever sags under its own weight as the elastica does",
    { fixed: SELF_WEIGHT.map(([gamma]) => ({ gamma })), ranges: { gamma: logBetween(0.1, 10) }, draws: [1, 12] },
    async (trial, { gamma }) => {
      const ratio = await dropOverReach(trial, usb(), gamma, { route });
      trial.near("drop over reach", ratio, heavyElastica(gamma), { relative: 0.005 });
    },
  );

  law("R1 halving the segments' length quarters the error in sag", async (trial) => {
    // Thin nylon, because the reference does not stretch and a USB cable's stretch is as large as these errors.
    const error = async (segments) =>
      (await dropOverReach(trial, nylon(0.0005), 10, { route, segments })) - heavyElastica(10);
    trial.near("error at 30 over error at 59 segments", (await error(30)) / (await error(59)), 4, { absolute: 0.5 });
  });

  law(
    "R3 an end torque twists a rod by T L / GJ",
    {
      fixed: [
        { torque: 1e-4, length: 0.4, stiffer: 1 },
        { torque: 1e-4, length: 0.4, stiffer: 2 },
      ],
      ranges: { torque: logBetween(1e-5, 5e-4), length: between(0.1, 0.5) },
    },
    async (trial, { torque, length, stiffer }) => {
      const sim = await trial.build(NO_GRAVITY);
      const GJ = stiffer * usb().GJ;
      sim.add_rod("rod", { ...usb().options, ...CLAMPED, length, segments: 20, route, GJ });
      sim.apply_wrench("rod", { torque: [torque, 0, 0], at: "end" });
      // Twist relaxes with the time constant 2 ζ / ω₁, which is 0.8 s for the longest rod.
      await sim.run(48 * length ** 2);
      trial.near("twist", sum(sim.get("rod.twist")), (torque * length) / GJ, { relative: 1e-4, unit: "rad" });
    },
  );

  law("R3 doubling GJ leaves a cantilever's sag alone", async (trial) => {
    const sag = (GJ) => dropOverReach(trial, usb(), 3, { route, GJ });
    trial.near("drop over reach", await sag(2 * usb().GJ), await sag(usb().GJ), { relative: 1e-4 });
  });
});

law(
  "R2 a tip load bends a cantilever as the elastica does",
  { fixed: TIP_LOAD.map(([load]) => ({ load })), ranges: { load: between(1, 10) }, draws: [1, 12] },
  async (trial, { load }) => {
    const length = 0.3;
    const sim = await trial.build(NO_GRAVITY);
    sim.add_rod("rod", { ...usb().options, ...CLAMPED, length, segments: 40 });
    await loadEnd(sim, "rod", { force: [0, 0, (-load * usb().EI) / length ** 2] });
    const drop = -(await comeToRest(sim, "rod")).at(-1)[2];
    trial.near("drop over length", drop / length, elastica({ load }).drop, { relative: 0.002 });
  },
);

law("R7 an end moment of 2π EI / L closes a circle", async (trial) => {
  const length = 0.25;
  const radius = length / (2 * Math.PI);
  const sim = await trial.build(NO_GRAVITY);
  sim.add_rod("rod", { ...usb().options, ...CLAMPED, length, segments: 30, self_contact: false });
  await loadEnd(sim, "rod", { torque: [0, 0, usb().EI / radius] }, 1);
  const points = await comeToRest(sim, "rod");
  trial.below("gap over length", endToEnd(points) / length, 0.005);
  const offCircle = largest(points.map((point) => Math.abs(distance(point, [0, radius, 0]) - radius)));
  trial.below("distance from the circle over length", offCircle / length, 0.005);
});

law("R8 a 45° arc loaded out of its plane bends and twists as in Bathe and Bolourchi", async (trial) => {
  const sim = await trial.build(NO_GRAVITY);
  const points = arc(25 * Math.PI, Math.PI / 4);
  sim.add_rod("arc", { ...CLAMPED, points, radius: 0.5, mass: 1, segments: 40, EA: 1e7, EI: 8.333e5, GJ: 8.333e5 });
  await loadEnd(sim, "arc", { force: [0, 0, 600] }, 2);
  const [along, sideways, out] = subtract((await comeToRest(sim, "arc", 1e-4)).at(-1), points.at(-1));
  trial.near("out of plane", out, 53.47, { relative: 0.01 });
  trial.near("along the root", along, -23.56, { relative: 0.01 });
  trial.near("sideways", sideways, -13.6, { relative: 0.01 });
});

law("U2 a nylon rod with a tip mass sags the same at 30 and 90 segments", async (trial) => {
  const [length, tip, section] = [0.3, { mass: 0.001, radius: 0.002 }, nylon(0.0008)];
  const sag = async (segments) => {
    const sim = await trial.build();
    sim.add_rod("rod", { ...section.options, ...CLAMPED, length, tip, segments });
    return -(await comeToRest(sim, "rod", 1e-6)).at(-1)[2];
  };
  const fine = await sag(90);
  trial.near("sag at 30 segments", await sag(30), fine, { relative: 0.01, unit: "m" });
  const perKilogram = (G * length ** 2) / section.EI;
  const { drop } = elastica({ gamma: section.lambda * length * perKilogram, load: tip.mass * perKilogram });
  trial.near("sag against the elastica", fine, drop * length, { relative: 0.01, unit: "m" });
});
