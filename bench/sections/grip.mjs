import { Scene } from "alloy-rods";
import { grip_rig, twist_grip } from "alloy-rods/scenes";
// The bare loop needs the very model that the library steps, which no public call gives.
import { resolveFlags } from "../../dist/api/flags.js";
import { loadAssets } from "../../dist/api/scene/assets.js";
import { specOf } from "../../dist/api/scene/scene.js";
import { compileModel } from "../../dist/model/compile.js";
import { WorldParams } from "../../dist/model/randomize.js";
import { routeScene } from "../../dist/routes/router.js";
import { WorldInputs } from "../../dist/solvers/cpu/inputs.js";
import { createMujocoEngine } from "../../dist/solvers/mujoco/index.js";
import { buildOnOneCore, cpuSeconds, medians, timeRollout } from "../measure.mjs";

export const title = "The chain beside a robot: what the grip rule and the stick anchor cost, over 2 s";

const SECONDS = 2;
const SETTINGS = {
  "rule and anchor": {},
  "rule alone": { stick_anchor: false },
  neither: { chain_grip: false },
};

async function twistAndHold(sim) {
  await twist_grip(sim);
  await sim.run(SECONDS - sim.t);
}

function armBesideCable() {
  const scene = new Scene();
  scene.add_ground();
  scene.add_robot("arm", { model: "xarm7", q: [0, 0, 0, 1, 0, 1, 0] });
  scene.add_rod("cable", { length: 0.4, radius: 0.003, pos: [0, 0.4, 0.003], segments: 20 });
  return scene;
}

const sweepArm = (sim) => sim.run(SECONDS, { targets: { joint1: { to: -1 } } });

/** Times the rig's motion as `mj_step` calls and nothing else. */
async function bareLoop() {
  const spec = specOf(grip_rig());
  const model = compileModel(spec, await loadAssets(spec));
  const params = new WorldParams(spec, model, 0).resolve(0);
  const inputs = new WorldInputs(model, params);
  const engine = await createMujocoEngine(model, routeScene(spec, resolveFlags()).plan, inputs);
  engine.configure(params);
  const { mj, m, d, timeStep } = engine.system;
  return () => {
    mj.mj_resetData(m, d);
    const { ctrl } = d;
    const began = cpuSeconds();
    ctrl[1] = ctrl[2] = 0.02;
    for (let step = 0; step < SECONDS / timeStep; step++) {
      ctrl[0] = 0.3 * Math.max(0, Math.min(1, (step * timeStep - 0.2) / 0.5));
      mj.mj_step(m, d);
    }
    return (cpuSeconds() - began) / SECONDS;
  };
}

async function timersOf(scene, rollout) {
  const timers = {};
  for (const [name, flags] of Object.entries(SETTINGS)) {
    const sim = await buildOnOneCore(scene, { flags });
    timers[name] = () => (sim.reset(), timeRollout(sim, rollout));
  }
  return timers;
}

const row = (scene, costs) => ({
  scene,
  ...costs,
  "rule on over off": costs["rule alone"] / costs.neither,
  "anchor on over off": costs["rule and anchor"] / costs["rule alone"],
});

export async function measure() {
  const grip = await medians({ ...(await timersOf(grip_rig(), twistAndHold)), "bare mj_step": await bareLoop() });
  const arm = await medians(await timersOf(armBesideCable(), sweepArm));
  const value = grip["rule and anchor"] / grip["bare mj_step"];
  return {
    rows: [row("grip rig", grip), row("arm beside a resting cable", arm)],
    targets: [{ what: "anchored grip rig: our cost over a bare mj_step loop's", value, at_most: 1.3 }],
  };
}
