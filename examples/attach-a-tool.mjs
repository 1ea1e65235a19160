// A 0.5 kg tool hangs from a cable that a robot holds. The robot swings it, and feels its pull.
import { build } from "alloy-rods";

const sim = await build();
sim.add_robot("arm", { model: "xarm7", pos: [0, 0, 0.8] });
await sim.ready();
const [x, y, z] = sim.get("arm/handle_tip.pos");

sim.add_rod("cable", {
  material: "cable_harness_composite",
  length: 0.5,
  radius: 0.004,
  pos: [x, y, z],
  direction: [0, 0, -1],
});
sim.add_box("tool", { size: [0.04, 0.04, 0.1], mass: 0.5, pos: [x, y, z - 0.555] });
sim.attach("wrist", { rod: "cable", at: "start", to: "arm/handle_tip" });
sim.attach("plug", { rod: "cable", at: "end", to: "tool", joint: "weld" });
console.log(sim.routes().cable.route);

await sim.run(1, { targets: { joint1: { to: 0.8 } } });
await sim.run(1);
console.log(`the arm holds ${Math.hypot(...sim.get("wrist.force")).toFixed(2)} N`);

sim.detach("plug");
await sim.run(0.3);
console.log(`let go, the tool falls at ${-sim.get("tool.vel")[2].toFixed(1)} m/s`);
