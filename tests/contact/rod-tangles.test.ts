import { checkNoCrossing, COARSE } from "../../src/laws/groups/rod-contact.ts";
import { distance, glide, largest, law, overPeg, shippedLaws, usb } from "../support/index.ts";

shippedLaws(["R17", "U9"]);

law(
  "a cable pressed into a hairpin tighter than its segments never crosses itself",
  COARSE,
  async (trial, { segments }) => {
    const [open, closed] = [0.06, 2.2 * usb().radius];
    const sim = await trial.build({ dt: 0.0025 });
    sim.add_ground();
    const points = overPeg(0.05, 0.41, 0.43).map(([x, , y]) => [x, y, usb().radius]);
    sim.add_rod("rod", { ...usb().options, points, segments, rest: "straight", route: "rod_vbd" });
    for (const side of [-1, 1]) {
      sim.add_box(`jaw ${side}`, {
        half_extents: [0.02, 0.6, 0.1],
        pos: [side * (open + 0.02), -0.2, 0],
        kinematic: true,
      });
      // Rough jaws can catch the fold's segment square between them, and nothing stops a kinematic body crushing it.
      sim.set_friction("rod", `jaw ${side}`, 0);
      glide(sim, `jaw ${side}`, [side * (closed - open), 0, 0], 1.5);
    }
    await checkNoCrossing(trial, sim, 2);
    const folded = sim.get("rod.points");
    trial.below("half width", largest(folded.map(([x]) => Math.abs(x))), closed - 0.5 * usb().radius, "m");
    trial.below("distance between its ends", distance(folded[0], folded.at(-1)), 0.2, "m");
  },
);
