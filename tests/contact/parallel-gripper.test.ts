/** The built-in gripper, against the figures in its manual and Coulomb's law. */
import { dot, law } from "../support/index.ts";

const [SQUEEZE, MU] = [20, 0.8];

law("the built-in gripper opens as told, squeezes with 20 N, and holds up to 2 μ N", async (trial) => {
  const sim = await trial.build({ gravity: [0, 0, 0] });
  sim.add_robot("gripper", { model: "parallel_gripper" });
  sim.add_rod("cable", { length: 0.1, radius: 0.003, pos: [-0.05, 0, 0.185], segments: 11, route: "rod_vbd", EA: 1e5 });
  await sim.run(0.1);
  const gap = () => sim.get("gripper/left.q") + sim.get("gripper/right.q");
  trial.near("gap at the start", gap(), 0.08, { absolute: 1e-5, unit: "m" });
  sim.set_controls({ opening: 0.03 });
  await sim.run(0.3);
  trial.near("gap", gap(), 0.03, { absolute: 1e-5, unit: "m" });
  sim.set_controls({ opening: 0 });
  await sim.run(0.3);
  const pressing = (await sim.contacts()).reduce((sum, { force, normal }) => sum + dot(force, normal), 0);
  trial.near("squeeze", pressing / 2, SQUEEZE, { relative: 0.01, unit: "N" });

  const slipUnder = async (share, periods) => {
    sim.apply_wrench("cable/5", { force: [share * 2 * MU * SQUEEZE, 0, 0] });
    await sim.step(periods);
    return sim.get("cable/5.pos")[0];
  };
  trial.below("slip under 95 % of 2 μ N", await slipUnder(0.95, 30), 1e-4, "m");
  trial.above("slip under 102 %", await slipUnder(1.02, 1), 1e-3, "m");
});
