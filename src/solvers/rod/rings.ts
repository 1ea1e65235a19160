/**
 * Closes rings. Two links stand in for what lies outside the band: a stiff tie between the last node and the first,
 * and the stiffness of the joint between the last segment and the first.
 */
import { tieStiffness } from "./hold-links.ts";
import * as Layout from "./linear/layout.ts";
import type { RodWorld } from "./world.ts";

const { INVERSE_LENGTH, JOINT_MOMENT, JOINT_STIFFNESS, LINK_FORCE, LINK_SIZE, LINK_STIFFNESS } = Layout;
const { SEGMENT_SIZE, TANGENT, TERM_SIZE } = Layout;

export const RING_LINKS = 2;
/** The tie has two terms and the joint four. */
const RING_TERMS = 6;

export function createRingLinks({ structure, rings, system, work }: RodWorld): void {
  work.firstRingLink = system.linkCount;
  work.firstRingTerm = system.termCount;
  for (let i = 0; i < rings.length; i++) {
    const first = structure.rodStart[rings[i]];
    const last = structure.rodStart[rings[i] + 1] - 1;
    system.setActive(system.addLink(), true);
    for (let end = 0; end < 2; end++) {
      const term = system.addEmptyTerm(end === 0 ? first : last);
      for (let k = 0; k < 3; k++) system.terms[term + 5 * k] = end === 0 ? 1 : -1;
    }
    system.setActive(system.addLink(), true);
    for (let term = 0; term < 4; term++) system.addEmptyTerm((term < 2 ? first : last - 1) + (term & 1));
  }
}

/** Call it after the joints have been evaluated, and before their moments become forces. */
export function closeRings(world: RodWorld): void {
  const { structure, rings, system, work } = world;
  const { segments, links, terms } = system;
  for (let i = 0; i < rings.length; i++) {
    const first = structure.rodStart[rings[i]];
    const last = structure.rodStart[rings[i] + 1] - 1;
    const tie = LINK_SIZE * (work.firstRingLink + RING_LINKS * i);
    const joint = tie + LINK_SIZE;
    const stiffness = tieStiffness(world, first);
    for (let k = 0; k < 6; k++) {
      links[tie + LINK_STIFFNESS + k] = k === 0 || k === 2 || k === 5 ? stiffness : 0;
      links[joint + LINK_STIFFNESS + k] = segments[SEGMENT_SIZE * last + JOINT_STIFFNESS + k];
      segments[SEGMENT_SIZE * last + JOINT_STIFFNESS + k] = 0;
    }
    for (let k = 0; k < 3; k++) {
      links[tie + LINK_FORCE + k] = stiffness * (work.points[4 * last + k] - work.points[4 * first + k]);
      links[joint + LINK_FORCE + k] = 0;
      segments[SEGMENT_SIZE * first + JOINT_MOMENT + k] = segments[SEGMENT_SIZE * last + JOINT_MOMENT + k];
    }

    // The joint's rows are the first segment's turn, t x de / L + t dθ, less the last one's.
    for (let side = 0; side < 2; side++) {
      const record = SEGMENT_SIZE * (side === 0 ? first : last - 1);
      const head = TERM_SIZE * (work.firstRingTerm + RING_TERMS * i + 2 + 2 * side);
      for (let row = 0; row < 3; row++) {
        const along = (side === 0 ? 1 : -1) * segments[record + TANGENT + row];
        const across = along * segments[record + INVERSE_LENGTH];
        const below = 4 * ((row + 2) % 3) + ((row + 1) % 3);
        const above = 4 * ((row + 1) % 3) + ((row + 2) % 3);
        terms[head + 4 * row + 3] = along;
        terms[head + above] = terms[head + TERM_SIZE + below] = across;
        terms[head + below] = terms[head + TERM_SIZE + above] = -across;
      }
    }
  }
}
