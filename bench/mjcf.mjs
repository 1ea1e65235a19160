// Gives MJCF files with a composite cable to native MuJoCo and to add_robot, and compares their shapes and costs.
// Usage: node bench/mjcf.mjs [--save FILE] [part of a case's name]
import { writeFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { Scene } from "alloy-rods";
import { buildOnOneCore, costOf } from "./measure.mjs";
import { CASES, farthest, SECONDS } from "./mjcf-cables.mjs";
import { findPeers, HOW_TO_GET_PEERS } from "./peers.mjs";
import { printSection } from "./report.mjs";

/** Native MuJoCo's steps in s. The last gives the reference, and the first that agrees with it gives the cost. */
const STEPS = [2e-3, 1e-3, 5e-4, 2e-4, 1e-4];
const AGREEMENT = 0.01;

const { values, positionals } = parseArgs({ options: { save: { type: "string" } }, allowPositionals: true });
const peers = findPeers({ wanted: true });
if (!peers.found) throw new Error(HOW_TO_GET_PEERS.replace(", so only alloy-rods was measured", ""));

const [rows, shapes] = [[], {}];
let source;
for (const [name, mjcf] of Object.entries(CASES).filter(([name]) => name.includes(positionals[0] ?? ""))) {
  const native = (step) => peers.run("mjcf", mjcf, SECONDS, step);
  const { start, points, stable, name: peer } = native(STEPS.at(-1));
  if (!stable) throw new Error(`${peer} is not stable on "${name}".`);
  const sag = farthest(start, points);
  const agrees = (run) => run.stable && farthest(run.points, points) <= AGREEMENT * sag;
  const cheapest = native(STEPS.find((step) => agrees(native(step))));

  const scene = new Scene();
  scene.add_robot("file", { mjcf });
  const sim = await buildOnOneCore(scene);
  const cost = await costOf(sim, () => sim.run(SECONDS));
  rows.push({
    case: name,
    "sag, mm": 1000 * sag,
    "apart, % of it": (100 * farthest(sim.get("file_cable.points"), points)) / sag,
    "our cost": cost,
    "MuJoCo's": cheapest.cost,
    step: cheapest.step,
    ratio: cheapest.cost / cost,
  });
  console.error(`${name}: ${rows.at(-1)["apart, % of it"].toFixed(3)} % apart`);
  sim.close();
  const toMicrons = (list) => list.map((point) => point.map((value) => Number(value.toFixed(6))).join(" ")).join(", ");
  shapes[name] = { start: toMicrons(start), end: toMicrons(points) };
  source = peer;
}
printSection({ title: `Composite cables beside native ${source}, in CPU seconds per simulated second`, rows });

if (values.save) {
  const method =
    `Computed by native ${source} (Google DeepMind, Apache 2.0) with its mujoco.elasticity.cable plugin, on the files ` +
    `of bench/mjcf-cables.mjs, by node bench/mjcf.mjs --save. The ends of the links in metres, as compiled and after ` +
    `${SECONDS} s in steps of ${STEPS.at(-1)} s.`;
  writeFileSync(values.save, `${JSON.stringify({ method, shapes }, null, 2)}\n`);
}
