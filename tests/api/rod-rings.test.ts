import { circle, RING, RING_RADIUS as RADIUS } from "../../src/laws/groups/rod-stability.ts";
import { comeToRest, distance, law, NO_GRAVITY, shippedLaws, sum, usb } from "../support/index.ts";

shippedLaws(["R9"]);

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
