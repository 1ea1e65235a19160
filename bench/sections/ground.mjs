import { cable_on_ground } from "alloy-rods/scenes";
import { ourRow, peerRows } from "../measure.mjs";

export const title = "Cable dropped on the ground: 0.4 m, 20 segments, from 5 cm, 1 s";

const RADIUS = 0.003;
const LANDED = 0.11;

const columns = ({ peak_overlap, rest_overlap, rebound }) => ({
  "peak overlap (mm)": 1e3 * peak_overlap,
  "overlap at rest (mm)": 1e3 * rest_overlap,
  "rebound (mm)": 1e3 * Math.max(0, rebound),
});

async function accuracy(sim) {
  const clearance = () => Math.min(...sim.get("cable.points").map(([, , z]) => z)) - RADIUS;
  let rebound = 0;
  sim.reset();
  sim.on("step", ({ t }) => void (t > LANDED && (rebound = Math.max(rebound, clearance()))));
  await sim.run(1);
  return columns({ peak_overlap: sim.health().worlds[0].peak_penetration_m, rest_overlap: -clearance(), rebound });
}

export async function measure(peers) {
  const ours = await ourRow(cable_on_ground(), (sim) => sim.run(1), accuracy);
  const mujoco = peers.run("mujoco", "ground");
  return {
    rows: [ours, ...peerRows(mujoco, columns), ...peerRows(peers.run("newton", "ground"), columns)],
    targets: [{ what: "cable on the ground: MuJoCo's cost over ours", value: mujoco?.cost / ours.cost, at_least: 8 }],
  };
}
