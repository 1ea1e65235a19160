import fc from "fast-check";
import { between, comeToRest, elastica, G, law, NO_GRAVITY, sum, usb } from "../support/index.ts";

const MESHES = {
  fixed: [
    { segments: Array.from({ length: 30 }, (_, i) => 1.08 ** i) },
    { segments: Array.from({ length: 40 }, (_, i) => (i % 2 ? 4 : 1)) },
  ],
  ranges: { segments: { arbitrary: () => fc.array(between(1, 3).arbitrary(1), { minLength: 30, maxLength: 40 }) } },
  draws: [1, 10],
};
const LENGTH = 0.15;
const CANTILEVER = { ...usb().options, length: LENGTH, clamp: "start", damping_ratio: 0.7 };

law("a cantilever of unequal segments sags as the elastica does", MESHES, async (trial, { segments }) => {
  const sim = await trial.build();
  sim.add_rod("rod", { ...CANTILEVER, segments });
  const { drop } = elastica({ gamma: (usb().lambda * G * LENGTH ** 3) / usb().EI });
  trial.near("sag", -(await comeToRest(sim, "rod")).at(-1)[2], drop * LENGTH, { relative: 0.01, unit: "m" });
});

law("a rod of unequal segments twists by T L / GJ and stretches by F L / EA", MESHES, async (trial, { segments }) => {
  const [torque, force] = [2e-4, 0.5];
  const sim = await trial.build(NO_GRAVITY);
  sim.add_rod("rod", { ...CANTILEVER, segments });
  sim.apply_wrench("rod", { force: [force, 0, 0], torque: [torque, 0, 0], at: "end" });
  await sim.run(1.5);
  trial.near("twist", sum(sim.get("rod.twist")), (torque * LENGTH) / usb().GJ, { relative: 1e-4, unit: "rad" });
  // The clamp holds the first segment at its length.
  const free = LENGTH * (1 - segments[0] / sum(segments));
  trial.near("stretch", sim.get("rod.points").at(-1)[0] - LENGTH, (force * free) / usb().EA, {
    relative: 1e-3,
    unit: "m",
  });
});

law("a hanging rope of unequal segments carries the weight below each", MESHES, async (trial, { segments }) => {
  const sim = await trial.build();
  sim.add_rod("rope", { ...usb().options, length: 1, direction: [0, 0, -1], segments, damping_ratio: 0.7 });
  sim.attach("hook", { rod: "rope", at: "start", to: "world" });
  await comeToRest(sim, "rope", 1e-9);
  sim.get("rope.tension").forEach((tension, i) => {
    const below = (sum(segments.slice(i)) - segments[i] / 2) / sum(segments);
    trial.near("tension", tension, usb().lambda * G * below, { relative: 1e-3, unit: "N" });
  });
});
