/**
 * How the rods' nodes are numbered: all rods in one list. Node i also stands for the segment that starts there and
 * the joint that lies there. A rod's last node has no segment, and stands for its tip ball instead.
 * A ring's last node is tied to its first, and holds the joint that closes it.
 */
import type { RodModel } from "../../model/types.ts";

export interface Structure {
  rods: RodModel[];
  nodes: number;
  /** Each rod's first node, and at the end the number of nodes. */
  rodStart: Int32Array;
  rodOf: Int32Array;
  /** Where capsule i ends: at i + 1, or at i itself for a tip. */
  endNode: Int32Array;
  /** Of capsule i. It is 0 at the end of a rod without a ball. */
  radius: Float64Array;
  restLength: Float64Array;
  /** The rest arc length from the rod's start to each node. */
  arc: Float64Array;
  /** The last capsule before i that it may touch. Nearer ones on the same rod are kept apart by the bend stop. */
  lastPartner: Int32Array;
  /** The first capsule of its own rod that it may touch. Only a ring's start is too near to its end. */
  firstPartner: Int32Array;
  /** The lowest node that elasticity ties each node to. */
  bandStarts: Int32Array;
  thinnest: number;
}

/** Two parts of one rod collide only when this many contact distances of rod lie between them. */
const NEIGHBOUR_ARC = 1.25;

export function structureOf(rods: RodModel[]): Structure {
  const rodStart = new Int32Array(rods.length + 1);
  rods.forEach((rod, index) => (rodStart[index + 1] = rodStart[index] + rod.segments + 1));
  const nodes = rodStart[rods.length];
  const [rodOf, endNode, firstPartner, lastPartner, bandStarts] = Array.from(
    { length: 5 },
    () => new Int32Array(nodes),
  );
  const [radius, restLength, arc] = Array.from({ length: 3 }, () => new Float64Array(nodes));
  rods.forEach((rod, index) => {
    const first = rodStart[index];
    const last = first + rod.segments;
    radius.set(rod.radius, first);
    radius[last] = rod.tipRadius;
    restLength.set(rod.restLength, first);
    for (let node = first; node <= last; node++) {
      rodOf[node] = index;
      endNode[node] = Math.min(node + 1, last);
      bandStarts[node] = Math.max(node - 2, first);
      if (node > first) arc[node] = arc[node - 1] + restLength[node - 1];
      let partner = rod.selfContact ? node - 1 : first - 1;
      while (partner >= first && arc[node] - arc[partner + 1] < NEIGHBOUR_ARC * (radius[node] + radius[partner])) {
        partner--;
      }
      lastPartner[node] = partner;
      const toSeam = rod.length - arc[node] - restLength[node];
      partner = first;
      while (rod.closed && partner < node && toSeam + arc[partner] < NEIGHBOUR_ARC * (radius[node] + radius[partner])) {
        partner++;
      }
      firstPartner[node] = partner;
    }
  });
  const thinnest = radius.reduce((least, value) => (value > 0 ? Math.min(least, value) : least), Infinity);
  return {
    rods,
    nodes,
    rodStart,
    rodOf,
    endNode,
    radius,
    restLength,
    arc,
    firstPartner,
    lastPartner,
    bandStarts,
    thinnest,
  };
}

/** The segment whose frame carries a capsule: itself, or the one before a tip. */
export function segmentOf(structure: Structure, capsule: number): number {
  return structure.endNode[capsule] - 1;
}

/** The segment at a share of a rod's arc length, plus how far along that segment the point lies, from 0 to 1. */
export function locate(structure: Structure, rod: number, at: number): [segment: number, share: number] {
  const { rodStart, arc, restLength } = structure;
  const last = rodStart[rod + 1] - 1;
  const along = at * arc[last];
  let segment = rodStart[rod];
  while (segment < last - 1 && arc[segment + 1] <= along) segment++;
  return [segment, at >= 1 ? 1 : (along - arc[segment]) / restLength[segment]];
}
