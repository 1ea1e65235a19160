// Pulls a loose overhand knot in a nylon line. The force rises as the loop shrinks.
import { build } from "alloy-rods";

// A trefoil with one lobe cut open, and a tail on each side.
const knot = Array.from({ length: 101 }, (_, i) => {
  const t = Math.PI + 0.45 + (i / 100) * (2 * Math.PI - 0.9);
  return [Math.sin(t) + 2 * Math.sin(2 * t), Math.cos(t) - 2 * Math.cos(2 * t), -Math.sin(3 * t)];
});
const points = [[8, -3, 0], [2, -3.2, 1], ...knot, [-2, -3.2, -1], [-8, -3, 0]].map((point) =>
  point.map((x) => 0.012 * x),
);

const sim = await build({ gravity: [0, 0, 0] });
sim.add_rod("line", { material: "nylon_pa6", radius: 0.0005, points, segments: 120, rest: "straight", friction: 0.1 });
sim.add_sphere("hand", { radius: 0.005, pos: points.at(-1), kinematic: true, collide: false });
sim.attach("anchor", { rod: "line", at: "start", to: "world" });
sim.attach("grip", { rod: "line", at: "end", to: "hand" });

const distance = (a, b) => Math.hypot(...a.map((x, axis) => x - b[axis]));
sim.drive("hand", { velocity: [-0.05, 0, 0] });
await sim.run(1);
for (let reading = 0; reading < 3; reading++) {
  await sim.run(0.8);
  const line = sim.get("line.points");
  const length = line.slice(1).reduce((sum, point, i) => sum + distance(point, line[i]), 0);
  const loop = (length - distance(line[0], line.at(-1))) / (2 * Math.PI);
  const force = -sim.get("grip.force")[0];
  console.log(`loop radius ${(1e3 * loop).toFixed(0)} mm: ${force.toFixed(3)} N`);
}
