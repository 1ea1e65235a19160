// Sixteen copies of one cable, each with its own stiffness, step side by side.
import { build, Scene } from "alloy-rods";

const scene = new Scene({ worlds: 16 });
scene.add_rod("cable", { length: 0.15, radius: 0.003, clamp: "start", damping_ratio: 0.7 });
scene.randomize("cable", "youngs", 4e6, 2e7);

const sim = await build(scene, { seed: 7 });
await sim.run(1.5);

const sags = sim.params("cable", "youngs").map((youngs, world) => ({
  "modulus (MPa)": Number((youngs / 1e6).toFixed(1)),
  "sag (mm)": Number((-1e3 * sim.get("cable.points", { world }).at(-1)[2]).toFixed(1)),
}));
console.table(sags.sort((a, b) => a["modulus (MPa)"] - b["modulus (MPa)"]));
sim.close();
