import { Scene } from "alloy-rods";
import { buildOnOneCore, medians, timeRollout } from "../measure.mjs";

export const title = "A loop of step() with an action and a read, beside one long run: 64 worlds, 0.3 s";

const WORLDS = 64;
const PERIODS = 30;
const DT = 0.01;

/** A cord that hangs from a hand, which moves at another speed in each world. */
function cord(scene) {
  const pos = [0, 0, 1];
  scene.add_sphere("hand", { radius: 0.01, pos, kinematic: true, collide: false });
  scene.add_rod("cord", {
    material: "cotton_cord",
    length: 0.5,
    radius: 0.004,
    segments: 24,
    pos,
    direction: [0, 0, -1],
  });
  scene.attach("hold", { rod: "cord", at: "start", to: "hand" });
  const velocity = Array.from({ length: WORLDS }, (_, world) => [0.2 + 0.003 * world, 0, 0]);
  return { act: (sim) => sim.drive("hand", { velocity }), key: "cord.points", vary: ["cord", "mass", 0.02, 0.03] };
}

/** An arm whose seven joints go to other targets in each world. */
function arm(scene) {
  scene.add_robot("arm", { model: "xarm7" });
  const angles = Float64Array.from({ length: WORLDS }, (_, world) => 0.1 + 0.001 * world);
  const targets = Object.fromEntries([1, 2, 3, 4, 5, 6, 7].map((joint) => [`joint${joint}`, angles]));
  return { act: (sim) => sim.set_targets(targets), key: "joint1.q", vary: ["arm", "mass_scale", 0.9, 1.1] };
}

async function compare(fill, physics_step, randomized) {
  const scene = new Scene({ worlds: WORLDS, dt: DT, physics_step });
  const { act, key, vary } = fill(scene);
  if (randomized) scene.randomize(...vary);
  const sim = await buildOnOneCore(scene);
  const timer = (rollout) => () => timeRollout(sim.reset(), rollout);
  const { run, loop } = await medians({
    run: timer(() => (act(sim), sim.run(PERIODS * DT))),
    loop: timer(async () => {
      for (let period = 0; period < PERIODS; period++) {
        act(sim);
        await sim.step();
        sim.array(key);
      }
    }),
  });
  sim.close();
  return {
    scene: `${fill.name}${randomized ? ", randomized" : ""}`,
    physics_step,
    run,
    loop,
    "loop over run": loop / run,
    "extra for a world and a call (µs)": (1e6 * DT * (loop - run)) / WORLDS,
  };
}

export async function measure() {
  const rows = [];
  for (const physics_step of ["auto", DT]) {
    for (const fill of [cord, arm]) {
      for (const randomized of [false, true]) rows.push(await compare(fill, physics_step, randomized));
    }
  }
  const usual = rows.filter(({ physics_step }) => physics_step === "auto");
  const value = Math.max(...usual.map((row) => row["loop over run"]));
  return { rows, targets: [{ what: "64 worlds: cost of a loop of step() over one run", value, at_most: 1.2 }] };
}
