/** The order in which `kernel/linear/sparse.as.ts` eliminates the nodes of rods that junctions tie. */
import { segmentAt, type BodyAttachment, type Topology } from "./topology.ts";

/** For each node, those that it shares a block of the matrix with. */
function neighboursOf(topology: Topology, attachments: BodyAttachment[]): Set<number>[] {
  const { nodes, rodOf } = topology;
  const neighbours = Array.from({ length: nodes }, () => new Set<number>());
  const tie = (group: number[]): void => {
    for (const a of group) for (const b of group) if (a !== b) neighbours[a].add(b);
  };
  for (let node = 0; node + 2 < nodes; node++) if (rodOf[node] === rodOf[node + 2]) tie([node, node + 1, node + 2]);
  for (const { rod, at, junction } of attachments) {
    if (!junction) continue;
    const [[own], [holder]] = [segmentAt(topology, rod, at), segmentAt(topology, junction.rod, junction.at)];
    tie([own, own + 1, holder, holder + 1]);
  }
  return neighbours;
}

/** Each node's rank by the rule of minimum degree: the next to go is the one with the fewest neighbours left. */
export function eliminationRanks(topology: Topology, attachments: BodyAttachment[]): Int32Array {
  const neighbours = neighboursOf(topology, attachments);
  const ranks = new Int32Array(topology.nodes).fill(-1);
  // A node is filed again whenever its degree changes, and its older entries are passed over.
  const byDegree: number[][] = [];
  const file = (node: number): number => (byDegree[neighbours[node].size] ??= []).push(node);
  for (let node = topology.nodes - 1; node >= 0; node--) file(node);
  for (let rank = 0, degree = 0; rank < topology.nodes;) {
    const node = byDegree[degree]?.pop();
    if (node === undefined) degree++;
    if (node === undefined || ranks[node] >= 0 || neighbours[node].size !== degree) continue;
    ranks[node] = rank++;
    for (const other of neighbours[node]) {
      neighbours[other].delete(node);
      for (const third of neighbours[node]) if (third !== other) neighbours[other].add(third);
      file(other);
    }
    degree = Math.max(0, degree - 1);
  }
  return ranks;
}
