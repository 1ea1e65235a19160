// A drum winds up a rope with a 0.5 kg weight on it.
import { build } from "alloy-rods";

const [drumRadius, ropeRadius] = [0.03, 0.002];
const arm = drumRadius + ropeRadius;

const sim = await build();
sim.add_cylinder("drum", { radius: drumRadius, height: 0.1, rpy: [Math.PI / 2, 0, 0], kinematic: true });
sim.add_rod("rope", {
  material: "cotton_cord",
  radius: ropeRadius,
  length: 0.5,
  pos: [arm, 0, 0],
  direction: [0, 0, -1],
  segments: 80,
  stretch_damping: 20,
  tip: { mass: 0.5, radius: 0.01 },
});
sim.attach("anchor", { rod: "rope", at: "start", to: "drum" });
await sim.run(0.3);

const height = () => sim.get("rope.points").at(-1)[2];
const before = height();
// One turn a second. The drum also slides along its axis, so that each turn lies beside the last.
sim.drive("drum", { angular_velocity: [0, -2 * Math.PI, 0], velocity: [0, 3 * ropeRadius, 0] });
await sim.run(1.5);
console.log(`lifted ${(height() - before).toFixed(3)} m; 1.5 turns hold ${(3 * Math.PI * arm).toFixed(3)} m`);
