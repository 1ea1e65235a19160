import { grip_rig, read_grip, twist_grip } from "alloy-rods/scenes";
import { rowsInTurns } from "../measure.mjs";
import { knotRow } from "./knot.mjs";

export const title = "A rod and a robot in one solve: the grip rig for 2 s, and the knot thrown by the dynamic arm";

async function gripRows(...routes) {
  const rollout = async (sim) => {
    await twist_grip(sim);
    await sim.run(1.3);
  };
  const accuracy = async (sim) => ({ "lost twist": Math.abs(1 - (await read_grip(sim)).follow) });
  const rows = await rowsInTurns(
    routes.map((route) => grip_rig({ route })),
    rollout,
    accuracy,
    11,
    6,
  );
  return rows.map((row, i) => ({ ...row, name: `grip on ${routes[i]}` }));
}

export async function measure(peers) {
  const [elastic, chain] = await gripRows("rod_vbd", "chain");
  const { step, cost, knot } = await knotRow("searched");
  const newton = peers.run("newton", "knot");
  return {
    rows: [elastic, chain, { name: "dynamic arm", step, cost, knot }],
    targets: [
      { what: "grip rig: cost on chain over cost on rod_vbd", value: chain.cost / elastic.cost, at_least: 4 },
      { what: "Newton's knot without an arm over ours with one", value: newton?.cost / cost, at_least: 60 },
    ],
  };
}
