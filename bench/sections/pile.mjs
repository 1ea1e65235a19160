import { rod_pile } from "alloy-rods/scenes";
import { peerRows, rowsInTurns } from "../measure.mjs";

export const title = "Piles of cables: 0.3 m and 20 segments each, falling and settling for 1 s";

const RADIUS = 0.003;

const PILES = [5, 50];

async function accuracy(sim) {
  const { rods } = sim.names();
  const heights = rods.flatMap((rod) => sim.get(`${rod}.points`).map(([, , z]) => z));
  const crossings = (await sim.contacts()).filter(({ a, b }) => a !== "ground" && b !== "ground").length;
  return {
    rods: rods.length,
    "height (mm)": 1e3 * (Math.max(...heights) + RADIUS),
    "contacts between rods": crossings,
  };
}

export async function measure(peers) {
  const ours = await rowsInTurns(
    PILES.map((rods) => rod_pile({ rods })),
    (sim) => sim.run(1),
    accuracy,
    5,
    1,
  );
  const rows = PILES.flatMap((rods, i) => [
    ours[i],
    ...peerRows(peers.run("newton", "pile", "--rods", rods), ({ height }) => ({ rods, "height (mm)": 1e3 * height })),
  ]);
  return {
    rows,
    targets: [
      { what: "cost of a pile of 50 rods over 5", value: ours[1].cost / ours[0].cost, at_most: 15 },
      {
        what: "pile of 50: Newton's cost over ours",
        value: peers.run("newton", "pile", "--rods", 50)?.cost / ours[1].cost,
        at_least: 30,
      },
    ],
  };
}
