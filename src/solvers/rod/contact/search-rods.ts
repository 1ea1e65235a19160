/** The pairs between capsules. The kernel finds those whose boxes overlap, and each is then followed along its path. */
import * as Figure from "../kernel/figure.ts";
import type { RodWorld } from "../world.ts";
import { pair, Pair } from "./pair.ts";
import { examinePair, MARGIN } from "./sweep.ts";

const { MOTION, START, THINNER, TOUCH } = Pair;

export function searchRods({ structure, work, kernel }: RodWorld): void {
  work.figures[Figure.MARGIN] = MARGIN * structure.thinnest;
  kernel.searchPairs(structure.rods.length);
}

/** What the kernel calls for each pair that it finds. */
export function examineCapsules(world: RodWorld, a: number, b: number): void {
  const { endNode, radius } = world.structure;
  const { position } = world.state;
  const { move } = world.work;
  for (let end = 0; end < 4; end++) {
    const capsule = end < 2 ? a : b;
    const at = 4 * (end & 1 ? endNode[capsule] : capsule);
    for (let k = 0; k < 3; k++) {
      pair[START + 3 * end + k] = position[at + k];
      pair[MOTION + 3 * end + k] = move[at + k];
    }
  }
  pair[TOUCH] = radius[a] + radius[b];
  pair[THINNER] = Math.min(radius[a], radius[b]);
  examinePair(world, a, b, undefined);
}
