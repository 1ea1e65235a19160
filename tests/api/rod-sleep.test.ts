/** A rod at rest skips steps. It must still answer everything that happens to it, on time. */
import { addHandle, distance, G, law, NO_GRAVITY } from "../support/index.ts";

const CORD = { length: 0.2, radius: 0.003, segments: 8, mass: 0.01, route: "rod_vbd" };

law("a rod at rest follows a handle that sets off within a period", async (trial) => {
  const sim = await trial.build(NO_GRAVITY);
  addHandle(sim, "hand", [0, 0, 0]);
  sim.add_rod("rod", CORD);
  sim.attach("grip", { rod: "rod", at: "start", to: "hand" });
  const pos = [0, 0, -1e-4].map((x) => [x, 0, 0]);
  sim.follow("hand", { times: [0, 2.5 * sim.dt, 3 * sim.dt], pos });
  await sim.step(3);
  trial.near("the handle", sim.get("hand.pos")[0], -1e-4, { absolute: 1e-12, unit: "m" });
  trial.below("gap", distance(sim.get("rod.points")[0], sim.get("hand.pos")), 1e-7, "m");
});

law("a rod that has come to rest falls freely from the period in which it is let go", async (trial) => {
  const sim = await trial.build();
  sim.add_rod("rod", { ...CORD, direction: [0, 0, -1] });
  sim.attach("hook", { rod: "rod", at: "start", to: "world" });
  await sim.run(2);
  trial.below("speed", Math.abs(sim.get("rod/4.vel")[2]), 1e-9, "m/s");
  sim.detach("hook");
  await sim.run(0.2);
  trial.near("speed", -sim.get("rod/4.vel")[2], 0.2 * G, { relative: 0.01, unit: "m/s" });
});

law("the faintest push moves a rod as far as it should", async (trial) => {
  const sim = await trial.build(NO_GRAVITY);
  sim.add_rod("rod", CORD);
  sim.apply_wrench("rod", { force: [1e-8, 0, 0], at: 0.5 });
  await sim.run(2);
  trial.near("travel", sim.get("rod.points")[0][0], 2e-6, { relative: 0.03, unit: "m" });
});
