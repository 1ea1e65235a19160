import { grip_rig, read_grip, twist_grip } from "alloy-rods/scenes";
import { ourRow } from "../measure.mjs";
import { knotRow } from "./knot.mjs";

export const title = "A rod and a robot in one solve: the grip rig for 2 s, and the knot thrown by the dynamic arm";

async function gripRow(route) {
  const rollout = async (sim) => {
    await twist_grip(sim);
    await sim.run(1.3);
  };
  const accuracy = async (sim) => ({ "lost twist": Math.abs(1 - (await read_grip(sim)).follow) });
  return { ...(await ourRow(grip_rig({ route }), rollout, accuracy)), name: `grip on ${route}` };
}

export async function measure(peers) {
  const [elastic, chain] = [await gripRow("rod_vbd"), await gripRow("chain")];
  const { step, cost, knot } = await knotRow("searched");
  const newton = peers.run("newton", "knot");
  return {
    rows: [elastic, chain, { name: "dynamic arm", step, cost, knot }],
    targets: [
      { what: "grip rig: cost on chain over cost on rod_vbd", value: chain.cost / elastic.cost, at_least: 4 },
      { what: "Newton's knot without an arm over ours with one", value: newton?.cost / cost, at_least: 15 },
    ],
  };
}
