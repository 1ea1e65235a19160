import { swinging_rope } from "alloy-rods/scenes";
import { ourRow, peerRows } from "../measure.mjs";

export const title = "Swinging rope without contact: 0.1 s";

export async function measure(peers) {
  const rows = [];
  const costs = {};
  for (const segments of [36, 144, 576]) {
    const columns = ({ tip_travel }) => ({ segments, "tip travel (mm)": 1e3 * tip_travel });
    const ours = await ourRow(
      swinging_rope({ segments }),
      (sim) => sim.run(0.1),
      (sim) => columns({ tip_travel: tipTravel(sim) }),
    );
    costs[segments] = ours.cost;
    rows.push(ours, ...peerRows(peers.run("newton", "scale", "--segments", segments), columns));
  }
  const newton = peers.run("newton", "scale", "--segments", 576);
  return {
    rows,
    targets: [
      { what: "cost of 576 segments over 36", value: costs[576] / costs[36], at_most: 20 },
      { what: "576 segments: Newton's cost over ours", value: newton?.cost / costs[576], at_least: 80 },
    ],
  };
}

function tipTravel(sim) {
  const end = sim.get("rope.points").at(-1);
  sim.reset();
  return Math.hypot(
    ...sim
      .get("rope.points")
      .at(-1)
      .map((start, axis) => end[axis] - start),
  );
}
