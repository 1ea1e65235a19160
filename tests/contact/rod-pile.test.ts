import { rod_pile } from "../../src/scenes/index.ts";
import { contactForce, G, law, quickOrFull, usb } from "../support/index.ts";

law("a pile of cables comes to rest with its whole weight on the ground", async (trial) => {
  const rods = quickOrFull(8, 50);
  const sim = await trial.build(rod_pile({ rods }));
  await sim.run(1.5);
  const weight = rods * 0.3 * usb().lambda * G;
  trial.near("support", (await contactForce(sim, "ground", "cable"))[2], weight, { relative: 0.01, unit: "N" });
  const between = (await sim.contacts({ world: 0 })).filter(({ a, b }) => a !== "ground" && b !== "ground");
  trial.above("contacts between cables", between.length, rods);
  trial.below("deepest overlap", sim.health().worlds[0].peak_penetration_m / usb().radius, 0.05, "radii");
});
