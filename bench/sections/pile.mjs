import { rod_pile } from "alloy-rods/scenes";
import { ourRow, peerRows } from "../measure.mjs";

export const title = "Piles of cables: 0.3 m and 20 segments each, falling and settling for 1 s";

const RADIUS = 0.003;

export async function measure(peers) {
  const rows = [];
  const costs = {};
  for (const rods of [5, 50]) {
    const columns = ({ height }) => ({ rods, "height (mm)": 1e3 * height });
    const accuracy = (sim) => {
      const heights = sim.names().rods.flatMap((rod) => sim.get(`${rod}.points`).map(([, , z]) => z));
      return columns({ height: Math.max(...heights) + RADIUS });
    };
    const ours = await ourRow(rod_pile({ rods }), (sim) => sim.run(1), accuracy);
    costs[rods] = ours.cost;
    rows.push(ours, ...peerRows(peers.run("newton", "pile", "--rods", rods), columns));
  }
  return { rows, targets: [{ what: "cost of a pile of 50 rods over 5", value: costs[50] / costs[5], at_most: 15 }] };
}
