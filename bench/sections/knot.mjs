import { analyze } from "alloy-rods/knots";
import { flying_knot } from "alloy-rods/scenes";
import { OURS, peerRows, timeRollout, warmMedian } from "../measure.mjs";

export const title = "Flying knot: 36 segments, the whole sequence";

function columns({ points, peak_overlap }) {
  const { knot_type, writhe } = analyze(points);
  return { knot: knot_type.name, writhe, "peak overlap (mm)": 1e3 * peak_overlap };
}

/** Our row for one of the flying knot's presets. */
export async function knotRow(command) {
  let row;
  const cost = await warmMedian(async () => {
    const { sim, seconds } = await flying_knot({ command, device: "cpu", threads: 1 });
    const once = await timeRollout(sim, () => sim.run(seconds));
    const end = { points: sim.get("rope.points"), peak_overlap: sim.health().worlds[0].peak_penetration_m };
    row = { step: sim.physics_step, steps: (await sim.stats()).steps, cost: once, throw: command, ...columns(end) };
    sim.close();
    return once;
  });
  return { name: OURS, ...row, cost };
}

export async function measure(peers) {
  const ours = [await knotRow("report"), await knotRow("tuned")];
  const theirs = ["newton", "mujoco"].flatMap((peer) =>
    peerRows(peers.run(peer, "knot"), (end) => ({ throw: "report", ...columns(end) })),
  );
  const ratio = peers.run("newton", "knot")?.cost / Math.max(...ours.map(({ cost }) => cost));
  return {
    rows: [...ours, ...theirs],
    targets: [{ what: "flying knot: Newton's cost over ours", value: ratio, at_least: 150 }],
  };
}
