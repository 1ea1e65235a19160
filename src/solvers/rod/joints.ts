/** The joints' moments and energy. The maths is in `kernel/joints.as.ts`. */
import { addBendStop, addOrientedSprings } from "./joint-springs.ts";
import * as Layout from "./linear/layout.ts";
import { Property } from "./properties.ts";
import type { RodWorld } from "./world.ts";

const { BEND_SQUARED, SEGMENT_SIZE } = Layout;
const { BEND_X, SIZE: PROPERTY_SIZE, STOP_ANGLE, TWIST } = Property;

/** Writes every joint's moment, stiffness and twist. */
export function evaluateJoints(world: RodWorld): void {
  const { structure, properties, work, system, kernel } = world;
  const { rodStart } = structure;
  work.springEnergy = 0;
  for (let rod = 0; rod + 1 < rodStart.length; rod++) {
    const first = rodStart[rod];
    const last = rodStart[rod + 1] - 1;
    const oriented = properties.oriented[rod];
    const closed = structure.rods[rod].closed ? 1 : 0;
    const stopped = kernel.evaluateJoints(first, last, closed, oriented);
    if (!stopped && !oriented) continue;
    for (let node = first + 1; node < last + closed; node++) {
      if (oriented) addOrientedSprings(world, node);
      const stop = properties.values[PROPERTY_SIZE * node + STOP_ANGLE];
      if (system.segments[SEGMENT_SIZE * node + BEND_SQUARED] > stop * stop) addBendStop(world, node);
    }
  }
}

/** The elastic energy in the joints, as last evaluated. */
export function jointEnergy({ structure, properties, work, system }: RodWorld): number {
  const { values, oriented } = properties;
  let doubled = 0;
  for (let node = 0; node < structure.nodes; node++) {
    if (oriented[structure.rodOf[node]]) continue;
    doubled += values[PROPERTY_SIZE * node + BEND_X] * system.segments[SEGMENT_SIZE * node + BEND_SQUARED];
    doubled += values[PROPERTY_SIZE * node + TWIST] * work.twist[node] * work.twist[node];
  }
  return work.springEnergy + doubled / 2;
}
