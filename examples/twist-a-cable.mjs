// A clamped cable twists under a torque on its end, by T L / GJ.
import { build } from "alloy-rods";

const sim = await build();
sim.add_rod("cable", {
  length: 0.4,
  radius: 0.003,
  pos: [0, 0, 0.6],
  direction: [0, 0, -1],
  segments: 20,
  clamp: "start",
});
console.log(sim.routes().cable);

sim.apply_wrench("cable", { torque: [0, 0, 1e-4], at: "end" });
await sim.run(2);
const twist = sim.get("cable.twist").reduce((sum, joint) => sum + joint);
console.log(`twist: ${twist.toFixed(3)} rad`);
sim.reset();
