// A 10 kg crate hangs from three ropes. The upright one stretches most, so it carries most.
import { build } from "alloy-rods";

const sim = await build();
sim.add_box("crate", { size: [0.2, 0.2, 0.1], mass: 10, pos: [0, 0, -0.06] });
for (const [name, side] of Object.entries({ left: -1, middle: 0, right: 1 })) {
  const points = [
    [side * 0.55, 0, 0.5],
    [side * 0.05, 0, 0],
  ];
  sim.add_rod(name, { material: "cotton_cord", radius: 0.003, points, segments: 10, EA: 1e5, stretch_damping: 500 });
  sim.attach(`${name} beam`, { rod: name, at: "start", to: "world" });
  sim.attach(`${name} eye`, { rod: name, at: "end", to: "crate" });
}
await sim.run(1);
for (const name of sim.names().rods) console.log(`${name}: ${sim.get(`${name}.tension`)[5].toFixed(1)} N`);
