import { cantilever } from "alloy-rods/scenes";
import { ourRow, peerRows } from "../measure.mjs";

export const title = "Cantilever under its own weight: 0.1 m, 20 segments, 3 s";

/** The tip's drop in metres by the elastica, at λ g L³ / EI = 0.66136. */
const EXACT_SAG = 8.22225e-3;

/** Newton's step in seconds and its iterations, from cheap to dear. */
const LADDER = [
  [1.25e-3, 10],
  [1.25e-4, 2],
  [2.5e-5, 1],
  [1e-4, 20],
];
const TOLERANCE = 0.01;

const columns = ({ sag_error }) => ({ "error in sag (%)": 100 * sag_error });

export async function measure(peers) {
  const accuracy = (sim) => columns({ sag_error: -sim.get("cable.points").at(-1)[2] / EXACT_SAG - 1 });
  const ours = await ourRow(cantilever(), (sim) => sim.run(3), accuracy);
  const rows = [ours, ...peerRows(peers.run("mujoco", "cantilever"), columns)];
  let newton;
  for (const [dt, iterations] of LADDER) {
    newton = peers.run("newton", "cantilever", "--dt", dt, "--iterations", iterations);
    rows.push(...peerRows(newton, (result) => ({ ...columns(result), iterations })));
    if (Math.abs(newton?.sag_error) <= TOLERANCE) break;
  }
  const what =
    Math.abs(newton?.sag_error) > TOLERANCE ? "Newton's dearest setting, which still misses," : "Newton's cost";
  return {
    rows,
    targets: [
      { what: "cantilever: our error in sag (%)", value: Math.abs(ours["error in sag (%)"]), at_most: 100 * TOLERANCE },
      { what: `cantilever to 1 %: ${what} over ours`, value: newton?.cost / ours.cost, at_least: 200 },
    ],
  };
}
