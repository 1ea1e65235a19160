// A winch drags a weighted rope over a peg. Friction multiplies the tension by about exp(μ π).
import { build } from "alloy-rods";

const [pegRadius, ropeRadius, mu] = [0.04, 0.002, 0.3];
const reach = pegRadius + ropeRadius + 0.0002;
const overTheTop = Array.from({ length: 61 }, (_, i) => {
  const angle = (Math.PI * i) / 60;
  return [-reach * Math.cos(angle), 0, reach * Math.sin(angle)];
});

const sim = await build();
sim.add_cylinder("peg", { radius: pegRadius, height: 0.1, rpy: [Math.PI / 2, 0, 0], static: true });
sim.add_sphere("winch", { radius: 0.005, pos: [-reach, 0, -0.05], kinematic: true, collide: false });
sim.add_rod("rope", {
  material: "cotton_cord",
  radius: ropeRadius,
  points: [[-reach, 0, -0.05], ...overTheTop, [reach, 0, -0.2]],
  rest: "straight",
  segments: 60,
  stretch_damping: 5,
  tip: { mass: 0.2, radius: 0.01 },
});
sim.attach("hitch", { rod: "rope", at: "start", to: "winch" });
sim.set_friction("rope", "peg", mu);

await sim.run(0.5);
sim.drive("winch", { velocity: [0, 0, -0.05] });
await sim.run(1);

const tension = sim.get("rope.tension");
console.log(`winch side ${tension[0].toFixed(2)} N, weight side ${tension.at(-1).toFixed(2)} N`);
console.log(`ratio ${(tension[0] / tension.at(-1)).toFixed(2)}; exp(μ π) is ${Math.exp(mu * Math.PI).toFixed(2)}`);
