import { expect } from "vitest";
import { knot_type } from "../../src/knots/index.ts";
import {
  arcLength,
  between,
  comeToRest,
  endToEnd,
  law,
  NO_GRAVITY,
  quickOrFull,
  ramp,
  sample,
} from "../support/index.ts";

const RADIUS = 0.005;

/** A loose overhand knot: a trefoil with one lobe cut open, and tails that lead away along x. */
function overhand() {
  const body = sample(300, (s) => {
    const t = Math.PI + 0.45 + s * (2 * Math.PI - 0.9);
    return [Math.sin(t) + 2 * Math.sin(2 * t), Math.cos(t) - 2 * Math.cos(2 * t), -Math.sin(3 * t)];
  });
  const tail = [
    [5, -3.4, 1],
    [2.2, -3.4, 1],
    [1.4, -3, 1],
  ];
  const otherTail = tail.map(([x, y, z]) => [-x, y, -z]).reverse();
  return [...tail, ...body, ...otherTail].map((point) => point.map((x) => 2.2 * RADIUS * x));
}

law(
  "R12 an overhand knot pulled to 50 N stays a trefoil, does not creep, and takes up 10.1 diameters of rope",
  { fixed: { friction: 1 }, ranges: { friction: between(0.1, 1) }, draws: [1, 6] },
  async (trial, { friction }) => {
    const points = overhand();
    const segments = Math.ceil(arcLength(points) / (0.9 * RADIUS));
    const sim = await trial.build(NO_GRAVITY);
    const damping = { bend_damping: 5e-5, stretch_damping: 10 };
    sim.add_rod("rope", {
      material: "cotton_cord",
      radius: RADIUS,
      points,
      segments,
      friction,
      rest: "straight",
      ...damping,
    });
    sim.attach("hook", { rod: "rope", at: "start", to: "world" });
    await ramp(sim, 2, (share) => sim.apply_wrench("rope", { force: [-0.05 * 1000 ** share, 0, 0], at: "end" }));
    await comeToRest(sim, "rope", 3e-6);
    const takenUp = () => arcLength(sim.get("rope.points")) - endToEnd(sim.get("rope.points"));
    const tight = takenUp();
    await sim.run(quickOrFull(1, 20));
    expect(knot_type(sim.get("rope.points")).name).toBe("3_1");
    trial.near("tension", sim.get("rope.tension")[1], 50, { relative: 0.01, unit: "N" });
    trial.near("rope in the knot", takenUp() / (2 * RADIUS), 10.1, { relative: 0.1, unit: "diameters" });
    trial.below("creep", Math.abs(takenUp() - tight), 1e-6, "m");
  },
);
