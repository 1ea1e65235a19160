/** A bounding ball for each capsule, and what the search against shapes needs to know of each whole rod. */
import type { RodWorld } from "../world.ts";

export * as Ball from "../kernel/ball.ts";

/** Places them once for each search, when they are first needed. */
export function placeBalls({ structure: { rodStart }, contacts, kernel }: RodWorld): void {
  if (contacts.ballsPlaced) return;
  contacts.ballsPlaced = true;
  for (let rod = 0; rod + 1 < rodStart.length; rod++) kernel.placeBalls(rod, rodStart[rod], rodStart[rod + 1] - 1);
}
