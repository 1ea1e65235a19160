/** A bounding ball for each capsule along the step's path, and what the searches need to know of each whole rod. */
import * as Layout from "../linear/layout.ts";
import { Strain } from "../state.ts";
import type { RodWorld } from "../world.ts";

/** A ball's centre when the step begins comes first. */
export const Ball = { RADIUS: 3, MOTION: 4, SIZE: 7 } as const;
/** A rod's largest ball, the most that neighbouring centres differ, and its nodes' longest motion. */
export const Extent = { LARGEST_BALL: 0, STRIDE: 1, LONGEST_MOTION: 2, SIZE: 3 } as const;

const { LENGTH, SEGMENT_SIZE } = Layout;
const { MOTION, RADIUS, SIZE } = Ball;
const START_LENGTH = Strain.LENGTH;

/** Places them once for each search, when they are first needed. */
// prettier-ignore
export function placeBalls({ structure, state, work, system, contacts }: RodWorld): void {
  if (contacts.ballsPlaced) return;
  contacts.ballsPlaced = true;
  const { rodStart, endNode, radius } = structure;
  const { position, strains } = state;
  const { move } = work;
  const { segments } = system;
  const { balls, extents } = contacts;
  for (let rod = 0; rod + 1 < rodStart.length; rod++) {
    let largest = 0, longest = 0, motion = 0;
    for (let node = rodStart[rod]; node < rodStart[rod + 1]; node++) {
      const head = 4 * node, tail = 4 * endNode[node], ball = SIZE * node;
      const startLength = strains[head + START_LENGTH], endLength = segments[SEGMENT_SIZE * node + LENGTH];
      const length = startLength > endLength ? startLength : endLength;
      const size = (balls[ball + RADIUS] = 0.5 * length + radius[node]);
      balls[ball] = 0.5 * (position[head] + position[tail]);
      balls[ball + 1] = 0.5 * (position[head + 1] + position[tail + 1]);
      balls[ball + 2] = 0.5 * (position[head + 2] + position[tail + 2]);
      const x = move[head], y = move[head + 1], z = move[head + 2];
      balls[ball + MOTION] = 0.5 * (x + move[tail]);
      balls[ball + MOTION + 1] = 0.5 * (y + move[tail + 1]);
      balls[ball + MOTION + 2] = 0.5 * (z + move[tail + 2]);
      if (size > largest) largest = size;
      if (length > longest) longest = length;
      if (x * x + y * y + z * z > motion) motion = x * x + y * y + z * z;
    }
    extents[Extent.SIZE * rod + Extent.LARGEST_BALL] = largest;
    extents[Extent.SIZE * rod + Extent.STRIDE] = longest;
    extents[Extent.SIZE * rod + Extent.LONGEST_MOTION] = Math.sqrt(motion);
  }
}
