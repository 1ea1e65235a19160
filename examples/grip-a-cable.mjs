// A gripper twists a cable and holds it. Set ALLOY_ROUTE to chain, rod_vbd or coupled to compare the solvers.
import { build } from "alloy-rods";
import { grip_rig, read_grip, twist_grip } from "alloy-rods/scenes";

const sim = await build(grip_rig({ route: "auto" }));
console.log(`route: ${sim.routes().cable.route}`);

await twist_grip(sim, { roll: 0.3 });
await sim.run(2);
const { follow, squeeze, depth } = await read_grip(sim);
console.log(`follow: ${follow.toFixed(4)} of the wrist's turn`);
console.log(`squeeze: ${squeeze.toFixed(1)} N, ${(1e3 * depth).toFixed(3)} mm deep`);
