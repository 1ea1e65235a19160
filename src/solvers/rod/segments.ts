/** The segments' frames and forces. The maths is in `kernel/segments.as.ts`. */
import * as Layout from "./linear/layout.ts";
import type { RodWorld } from "./world.ts";

// Local constants are folded into the machine code, and imported ones are not.
const { LATERAL, SEGMENT_SIZE, TANGENT } = Layout;

/** Places the nodes at `move`, and gives each segment its tangent, length and frame. */
export function placeSegments({ structure: { rodStart }, kernel }: RodWorld): void {
  for (let rod = 1; rod < rodStart.length; rod++) kernel.placeSegments(rodStart[rod - 1], rodStart[rod] - 1);
}

/** Starts the right side and the diagonal from inertia, stretch and the joints' moments. */
export function addSegmentForces({ structure: { rodStart }, work, kernel }: RodWorld): void {
  for (let rod = 1; rod < rodStart.length; rod++) {
    kernel.addSegmentForces(rodStart[rod - 1], rodStart[rod] - 1, work.softens ? 1 : 0);
  }
}

/** The stiffness in N/m for the next {@link addEdgeSpring}. As an argument it would be boxed. */
export const edgeSpring = new Float64Array(1);

/** Adds a spring across a segment that pulls its edge vector towards the one that the displacement `goal` gives. */
export function addEdgeSpring({ work, system }: RodWorld, segment: number, goal: Float64Array): void {
  const { move } = work;
  const { segments, vector } = system;
  const at = 4 * segment;
  const tangent = SEGMENT_SIZE * segment + TANGENT;
  let along = 0;
  for (let k = 0; k < 3; k++) {
    along += segments[tangent + k] * (move[at + 4 + k] - move[at + k] - goal[at + 4 + k] + goal[at + k]);
  }
  for (let k = 0; k < 3; k++) {
    const offset = move[at + 4 + k] - move[at + k] - goal[at + 4 + k] + goal[at + k];
    const force = edgeSpring[0] * (offset - along * segments[tangent + k]);
    vector[at + k] += force;
    vector[at + 4 + k] -= force;
  }
  segments[SEGMENT_SIZE * segment + LATERAL] += edgeSpring[0];
}
