// Notes who is behind a step that failed even at its shortest, so that a health report can name them.
import { World } from "./world.as";

/** The troubled rod is the one that the last correction turned most, or the first whose motion is not finite. */
export function noteCulprits(world: World): void {
  const delta = world.system.delta;
  if (world.contacts.crossings > 0) world.stats.crossedPair = world.contacts.lastCrossing;
  let largest: f64 = -1;
  for (let node = 0; node < world.nodeCount && largest < Infinity; node++) {
    const own = world.nodes[node];
    if (own.endNode === node) continue;
    const finite = world.context.displacement[node].xyz.norm() < Infinity;
    const turn = finite ? (delta[node + 1].xyz - delta[node].xyz).norm() / own.restLength : Infinity;
    if (!(turn > largest)) continue;
    largest = turn;
    world.stats.troubledRod = own.rod;
  }
}
