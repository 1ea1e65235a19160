/** Loads on single segments: wrenches from outside, and the tip ball's resistance to turning. */
import { crossInto, dotAt } from "../../math/flat.ts";
import { INVERSE_LENGTH, SEGMENT_SIZE, TANGENT } from "./linear/layout.ts";
import { Property } from "./properties.ts";
import { addEdgeSpring, edgeSpring } from "./segments.ts";
import { Scalar } from "./state.ts";
import type { RodWorld } from "./world.ts";

/** A wrench as forces on the two blocks of its segment, after its torque. */
const spread = new Float64Array(11);
const [TORQUE, BLOCKS] = [0, 3];

/** Fills `spread` for one held wrench and gives its segment, or -1 if it acts on something else. */
function spreadWrench({ inputs, rodIndex, structure, system }: RodWorld, index: number): number {
  const wrench = inputs.wrenches[index];
  const rod = wrench.on === "rod" ? rodIndex[wrench.index] : -1;
  if (rod < 0) return -1;
  const { rodStart, arc, restLength } = structure;
  const along = wrench.at * arc[rodStart[rod + 1] - 1];
  let segment = rodStart[rod + 1] - 2;
  while (arc[segment] > along) segment--;
  const share = (along - arc[segment]) / restLength[segment];

  // A torque τ is the forces ± τ x t / L on the two nodes, and τ . t on the spin.
  const record = SEGMENT_SIZE * segment;
  for (let k = 0; k < 3; k++) spread[TORQUE + k] = wrench.torque[k];
  crossInto(spread, BLOCKS, spread, TORQUE, system.segments, record + TANGENT);
  spread[BLOCKS + 3] = dotAt(spread, TORQUE, system.segments, record + TANGENT);
  for (let k = 0; k < 3; k++) {
    const couple = spread[BLOCKS + k] * system.segments[record + INVERSE_LENGTH];
    spread[BLOCKS + k] = (1 - share) * wrench.force[k] - couple;
    spread[BLOCKS + 4 + k] = share * wrench.force[k] + couple;
  }
  return segment;
}

export function addLoads(world: RodWorld): void {
  const { inputs, structure, properties, work, system } = world;
  for (let index = 0; index < inputs.wrenches.length; index++) {
    const segment = spreadWrench(world, index);
    if (segment >= 0) for (let k = 0; k < 7; k++) system.vector[4 * segment + k] += spread[BLOCKS + k];
  }
  // A ball of inertia I turns with the last segment, which is a mass I / l² on that segment's edge vector.
  for (let rod = 1; rod < structure.rodStart.length; rod++) {
    const last = structure.rodStart[rod] - 1;
    const inertia = properties.values[Property.SIZE * last + Property.TIP_INERTIA];
    if (inertia === 0) continue;
    const lever = structure.restLength[last - 1] * work.effectiveStep;
    edgeSpring[0] = inertia / (lever * lever);
    addEdgeSpring(world, last - 1, work.coast);
  }
}

/** Books the work that the wrenches did over an accepted step. */
export function bookWrenches(world: RodWorld): void {
  const { inputs, state, work } = world;
  for (let index = 0; index < inputs.wrenches.length; index++) {
    const segment = spreadWrench(world, index);
    if (segment < 0) continue;
    for (let k = 0; k < 7; k++) state.scalars[Scalar.WORK] += spread[BLOCKS + k] * work.move[4 * segment + k];
  }
}
