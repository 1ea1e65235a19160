import { writhe } from "../../src/knots/index.ts";
import {
  add,
  between,
  comeToRest,
  cross,
  distance,
  dot,
  law,
  NO_GRAVITY,
  norm,
  pairwise,
  sample,
  spread,
  sum,
  usb,
} from "../support/index.ts";

const RADIUS = 0.05;
const circle = (warp = 0) =>
  sample(360, (s) =>
    [Math.cos(2 * Math.PI * s), Math.sin(2 * Math.PI * s), warp * Math.cos(4 * Math.PI * s)].map((x) => RADIUS * x),
  );
const RING = { ...usb(0.002).options, closed: true, rest: "straight", segments: 60 };

/** The ring's extent along the normal of its area, over its radius. */
function thickness(sim) {
  const points = sim.get("ring.points");
  const area = pairwise(points, cross).reduce(add);
  return spread(points.map((point) => dot(point, area))) / norm(area) / RADIUS;
}

/** A ring that is warped by a thousandth of its radius, two seconds after it is given `share` of Michell's twist. */
async function twistedRing(trial, ratio, share) {
  const { EI } = usb(0.002);
  const twist = share * 2 * Math.PI * Math.sqrt(3) * ratio;
  const sim = await trial.build(NO_GRAVITY);
  sim.add_rod("ring", { ...RING, points: circle(0.001), GJ: EI / ratio, twist });
  await sim.run(2);
  return { sim, twist };
}

const RATIOS = { fixed: [{ ratio: 0.7 }, { ratio: 1.5 }], ranges: { ratio: between(0.7, 1.5) }, draws: [0, 8] };

law("R9 a twisted ring stays flat at 0.95 of Michell's twist", RATIOS, async (trial, { ratio }) => {
  const { sim } = await twistedRing(trial, ratio, 0.95);
  trial.below("thickness over radius", thickness(sim), 1e-4);
});

law("R9 it buckles at 1.05, trading twist for writhe", RATIOS, async (trial, { ratio }) => {
  const { sim, twist } = await twistedRing(trial, ratio, 1.05);
  const coils = writhe(sim.get("ring.points").slice(0, -1), { closed: true });
  trial.above("writhe", coils, 0.1);
  // The twists are even, so the joint that closes the ring holds as much as any other.
  const joints = sim.get("ring.twist");
  const turns = ((sum(joints) / joints.length) * RING.segments) / (2 * Math.PI);
  trial.near("twist plus writhe", turns + coils, twist / (2 * Math.PI), { absolute: 0.01, unit: "turns" });
});

law("a ring pulled across a diameter lengthens by (π/4 − 2/π) F R³ / EI", async (trial) => {
  const force = 1e-3;
  const sim = await trial.build(NO_GRAVITY);
  sim.add_rod("ring", { ...RING, points: circle(), damping_ratio: 0.05 });
  const diameter = (points) => distance(points[0], points[30]);
  const before = diameter(await comeToRest(sim, "ring", 1e-9));
  sim.apply_wrench("ring", { force: [force, 0, 0], at: "start" });
  sim.apply_wrench("ring", { force: [-force, 0, 0], at: 0.5 });
  const gained = diameter(await comeToRest(sim, "ring", 1e-8)) - before;
  const expected = ((Math.PI / 4 - 2 / Math.PI) * force * RADIUS ** 3) / usb(0.002).EI;
  trial.near("lengthening", gained, expected, { relative: 0.02, unit: "m" });
});

law("a rod built with twist keeps it between two clamps, and sheds it from a free end", async (trial) => {
  const twistAfterASecond = async (clamp) => {
    const sim = await trial.build(NO_GRAVITY);
    sim.add_rod("rod", { ...usb().options, length: 0.1, segments: 12, twist: 5, clamp, damping_ratio: 0.3 });
    await sim.run(1);
    return sum(sim.get("rod.twist"));
  };
  trial.near("between clamps", await twistAfterASecond("both"), 5, { relative: 1e-6, unit: "rad" });
  trial.near("with a free end", await twistAfterASecond("start"), 0, { absolute: 1e-6, unit: "rad" });
});
