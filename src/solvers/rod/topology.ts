/**
 * How the rods' nodes are numbered, which capsules may touch, and which nodes are attached. Both devices use it.
 *
 * All rods are in one list. Node i also stands for the segment that starts there, and for the joint that lies there.
 * A rod's last node has no segment, and stands for its tip ball instead. A ring's last node is tied to its first, and
 * holds the joint that closes it.
 */
import type { Vec3 } from "../../math/vec3.ts";
import { locate } from "../../model/rod/arc.ts";
import { WORLD, type AttachmentModel, type Model, type RodModel } from "../../model/types.ts";
import { NEIGHBOUR_ARC } from "./settings.ts";

export interface Topology {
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
  /** The last capsule before i that it may touch. Nearer ones on the same rod are kept apart by the bend limit. */
  lastPartner: Int32Array;
  /** The first capsule of its own rod that it may touch. Only a ring's start is too near to its end. */
  firstPartner: Int32Array;
  minRadius: number;
}

export function topologyOf(rods: RodModel[]): Topology {
  const rodStart = new Int32Array(rods.length + 1);
  rods.forEach((rod, index) => (rodStart[index + 1] = rodStart[index] + rod.segments + 1));
  const nodes = rodStart[rods.length];
  const [rodOf, endNode, firstPartner, lastPartner] = Array.from({ length: 4 }, () => new Int32Array(nodes));
  const [radius, restLength, arc] = Array.from({ length: 3 }, () => new Float64Array(nodes));
  const areNeighbours = (between: number, a: number, b: number): boolean =>
    between < NEIGHBOUR_ARC * (radius[a] + radius[b]);
  rods.forEach((rod, index) => {
    const first = rodStart[index];
    const last = first + rod.segments;
    radius.set(rod.radius, first);
    radius[last] = rod.tipRadius;
    restLength.set(rod.restLength, first);
    for (let node = first; node <= last; node++) {
      rodOf[node] = index;
      endNode[node] = Math.min(node + 1, last);
      if (node > first) arc[node] = arc[node - 1] + restLength[node - 1];
      let partner = rod.selfContact ? node - 1 : first - 1;
      while (partner >= first && areNeighbours(arc[node] - arc[partner + 1], node, partner)) partner--;
      lastPartner[node] = partner;
      const toSeam = rod.length - arc[node] - restLength[node];
      partner = first;
      while (rod.closed && partner < node && areNeighbours(toSeam + arc[partner], node, partner)) partner++;
      firstPartner[node] = partner;
    }
  });
  const minRadius = radius.reduce((least, value) => (value > 0 ? Math.min(least, value) : least), Infinity);
  return { rods, nodes, rodStart, rodOf, endNode, radius, restLength, firstPartner, lastPartner, minRadius };
}

/** A capsule's name, `<rod>/<i>`. A tip ball has that of the last segment. */
export function capsuleName({ rods, rodOf, rodStart, endNode }: Topology, capsule: number): string {
  return `${rods[rodOf[capsule]].name}/${endNode[capsule] - 1 - rodStart[rodOf[capsule]]}`;
}

/** The segment at a fraction of a rod's arc length, and how far along that segment the point lies, from 0 to 1. */
export function segmentAt({ rods, rodStart }: Topology, rod: number, at: number): [segment: number, fraction: number] {
  const [segment, fraction] = locate(rods[rod], at);
  return [rodStart[rod] + segment, fraction];
}

/** A clamp, or an attachment of a rod to a body or to a rod. */
export interface BodyAttachment {
  /** The model's attachment, or -1 for a clamp. */
  index: number;
  rod: number;
  /** The holder's pose. A body's has the body's own index, and the world's comes after them. */
  poseIndex: number;
  /** The holder's collision group. */
  group: number;
  weld: boolean;
  length: number | undefined;
  /** How it starts. */
  at: number;
  active: boolean;
  offset: Vec3 | undefined;
  breakForce: number;
  /** For a junction, the holding rod and the fraction of its length. */
  junction: { rod: number; at: number } | undefined;
  /** The most points that it can hold. */
  capacity: number;
}

/** A junction keeps the forces of three springs: see `kernel/junctions.as.ts`. */
const JUNCTION_POINTS = 3;

/** The clamps and attachments of those of the model's rods that are among `rods`. */
export function bodyAttachments(
  model: Model,
  rods: RodModel[],
  groupOf: (poseIndex: number) => number,
): BodyAttachment[] {
  const clamp = { name: "", index: -1, body: WORLD, joint: "weld", active: true } as const;
  const clamps = model.rods.flatMap(({ clampStart, clampEnd }, rod) =>
    [...(clampStart ? [0] : []), ...(clampEnd ? [1] : [])].map((at) => ({ ...clamp, rod, at })),
  );
  const all: (AttachmentModel & { index: number })[] = [
    ...clamps,
    ...model.attachments.map((attachment, index) => ({ ...attachment, index })),
  ];
  return all.flatMap(
    ({ index, rod: modelRod, at, body, joint, active, length, offset, toRod, breakForce = Infinity }) => {
      if (modelRod < 0) return [];
      const junction = toRod && { rod: rods.indexOf(model.rods[toRod.rod]), at: toRod.at };
      const { segments, restLength } = model.rods[modelRod];
      const [rod, weld, poseIndex] = [
        rods.indexOf(model.rods[modelRod]),
        joint === "weld",
        body === WORLD ? model.bodies.length : body,
      ];
      const shortest = restLength.reduce((a, b) => Math.min(a, b));
      const points = weld ? Math.min(segments + 1, Math.ceil((length ?? 0) / shortest) + 2) : 1;
      const capacity = junction ? JUNCTION_POINTS : points;
      return rod < 0
        ? []
        : {
            index,
            rod,
            poseIndex,
            group: groupOf(poseIndex),
            weld,
            length,
            at,
            active,
            offset,
            breakForce,
            junction,
            capacity,
          };
    },
  );
}

/** The first and last node of a weld. Its length is centred on the held point, and rounded to the nearest joints. */
export function weldedNodes(
  topology: Topology,
  { rod, length }: BodyAttachment,
  at: number,
): [first: number, last: number] {
  const [segment] = segmentAt(topology, rod, at);
  if (length === undefined) return [segment, segment + 1];
  const held = Math.min(1, length / topology.rods[rod].length);
  const from = Math.max(0, Math.min(at - held / 2, 1 - held));
  const [first, last] = [from, from + held].map((end) => {
    const [endSegment, fraction] = segmentAt(topology, rod, end);
    return endSegment + Math.round(fraction);
  });
  return last > first ? [first, last] : [segment, segment + 1];
}
