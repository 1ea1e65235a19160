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
// prettier-ignore
export function examineCapsules(world: RodWorld, a: number, b: number): void {
  const { endNode, radius } = world.structure;
  const { position } = world.state;
  const { move } = world.work;
  const aHead = 4 * a, aTail = 4 * endNode[a], bHead = 4 * b, bTail = 4 * endNode[b];
  for (let k = 0; k < 3; k++) {
    pair[START + k] = position[aHead + k]; pair[MOTION + k] = move[aHead + k];
    pair[START + 3 + k] = position[aTail + k]; pair[MOTION + 3 + k] = move[aTail + k];
    pair[START + 6 + k] = position[bHead + k]; pair[MOTION + 6 + k] = move[bHead + k];
    pair[START + 9 + k] = position[bTail + k]; pair[MOTION + 9 + k] = move[bTail + k];
  }
  pair[TOUCH] = radius[a] + radius[b];
  pair[THINNER] = Math.min(radius[a], radius[b]);
  examinePair(world, a, b, undefined);
}
