import { cantilever } from "alloy-rods/scenes";
import { ourRow, peerRows } from "../measure.mjs";

export const title = "Cantilever under its own weight: 0.1 m, 20 segments, 3 s";

/** The tip's drop in metres by the elastica, at λ g L³ / EI = 0.66136. */
const EXACT_SAG = 8.22225e-3;

const columns = ({ sag_error }) => ({ "error in sag (%)": 100 * sag_error });

export async function measure(peers) {
  const accuracy = (sim) => columns({ sag_error: -sim.get("cable.points").at(-1)[2] / EXACT_SAG - 1 });
  const ours = await ourRow(cantilever(), (sim) => sim.run(3), accuracy);
  return { rows: [ours, ...["mujoco", "newton"].flatMap((peer) => peerRows(peers.run(peer, "cantilever"), columns))] };
}
