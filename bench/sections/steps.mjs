// What error control and islands save: scenes of smooth motion, each beside its own fixed nominal step.
import { join } from "node:path";
import { Scene } from "alloy-rods";
import { buildOnOneCore, medians, timeRollout } from "../measure.mjs";

export const title =
  "Long steps: a cable dragged round two pegs, one that a UR5e carries, and pendulums that never touch";

const [NOMINAL, CONVERGED] = [1 / 800, 1 / 6400];
const RADIUS = 0.003;

function pegs() {
  const scene = new Scene();
  const way = [
    [0.15, 0],
    [0.19, 0.05],
    [0.12, 0.12],
    [-0.02, 0.14],
    [-0.07, 0.22],
    [0.02, 0.29],
    [0.2, 0.3],
  ].map((point) => [...point, RADIUS]);
  scene.add_ground();
  scene.add_cylinder("first", { radius: 0.015, height: 0.05, pos: [0.1, 0.03, 0.025], static: true });
  scene.add_cylinder("second", { radius: 0.015, height: 0.05, pos: [0, 0.2, 0.025], static: true });
  scene.add_rod("cable", { length: 0.8, radius: RADIUS, pos: way[0], direction: [-1, 0, 0], segments: 60 });
  scene.add_sphere("hand", { radius: 0.005, pos: way[0], kinematic: true, collide: false });
  scene.attach("grip", { rod: "cable", at: "start", to: "hand" });
  const rollout = (sim) => {
    sim.follow("hand", { times: way.map((_, i) => 0.7 * i), pos: way });
    return sim.run(4.2);
  };
  return { name: "pegs", scene, rollout };
}

/** The arm holds a cable in its fingers, and swings it out by a radian and back in 4 s. `robots` is the folder of their files. */
async function carry(robots) {
  const scene = new Scene();
  scene.add_ground();
  scene.add_robot("arm", { path: join(robots, "ur5e", "ur5e.xml"), q: "home" });
  scene.add_robot("gripper", { path: join(robots, "robotiq_2f85", "2f85.xml"), parent: "arm/attachment_site" });
  const bare = await buildOnOneCore(scene);
  const [pinch, left, right] = ["pinch", "left_pad", "right_pad"].map((name) => bare.get(`gripper/${name}.pos`));
  const home = Object.fromEntries(bare.kinematics("arm").joints.map((joint) => [joint, bare.get(`${joint}.q`)]));
  bare.close();
  const width = Math.hypot(left[0] - right[0], left[1] - right[1]);
  const direction = [(left[1] - right[1]) / width, (right[0] - left[0]) / width, 0];
  const pos = pinch.map((x, k) => x - 0.03 * direction[k]);
  scene.add_rod("cable", { length: 0.4, radius: RADIUS, segments: 30, pos, direction, route: "rod_vbd" });
  scene.attach("stand", { rod: "cable", at: "start", joint: "weld" });
  const prepare = async (sim) => {
    sim.set_controls({ fingers_actuator: 255 });
    await sim.run(0.8);
    sim.detach("stand");
    await sim.settle(1);
    sim.reset();
  };
  const times = Array.from({ length: 41 }, (_, i) => i / 10);
  const swings = [1, -0.3, 0.2, 0.2, 0, 0.8];
  const q = Object.entries(home).map(([joint, start], j) => [
    joint,
    times.map((t) => start + swings[j] * Math.sin((Math.PI * t) / 4) ** 2),
  ]);
  const rollout = (sim) => {
    sim.track("arm", { times, q: Object.fromEntries(q) });
    return sim.run(4);
  };
  return { name: "UR5e and 2F-85", scene, prepare, rollout };
}

async function compare({ name, scene, prepare, rollout }) {
  const sims = [];
  for (const physics_step of ["auto", NOMINAL, CONVERGED]) {
    sims.push(await buildOnOneCore(scene, { physics_step }));
    await prepare?.(sims.at(-1));
  }
  const converged = sims.pop();
  await rollout(converged);
  const costs = await medians(
    sims.map((sim) => () => (sim.reset(), timeRollout(sim, rollout))),
    7,
    4,
  );
  const rows = [];
  for (const [i, sim] of sims.entries()) {
    const errors = sim
      .get("cable.points")
      .map((point, n) => Math.hypot(...point.map((x, k) => x - converged.get("cable.points")[n][k])));
    const { steps } = await sim.stats();
    rows.push({
      scene: name,
      physics_step: i === 0 ? "auto" : "1/800 s",
      steps,
      cost: costs[i],
      "error (mm)": 1e3 * Math.max(...errors),
    });
  }
  for (const sim of [converged, ...sims]) sim.close();
  return rows;
}

async function pendulums(counts) {
  const sims = [];
  for (const count of counts) {
    const scene = new Scene();
    for (let i = 0; i < count; i++) {
      scene.add_rod(`cord${i}`, {
        length: 0.3,
        radius: 0.002,
        pos: [0, i / 10, 1],
        direction: [1, 0, -1],
        segments: 12,
      });
      scene.add_sphere(`ball${i}`, { radius: 0.01, pos: [0.225, i / 10, 0.775] });
      scene.attach(`hook${i}`, { rod: `cord${i}`, at: "start" });
      scene.attach(`tie${i}`, { rod: `cord${i}`, at: "end", to: `ball${i}` });
    }
    sims.push(await buildOnOneCore(scene));
  }
  const costs = await medians(
    sims.map((sim) => () => (sim.reset(), timeRollout(sim, () => sim.run(0.5)))),
    5,
    3,
  );
  for (const sim of sims) sim.close();
  return counts.map((count, i) => ({ scene: `${count} pendulums`, physics_step: "auto", cost: costs[i] }));
}

export async function measure() {
  const data = process.env.ALLOY_TEST_DATA;
  const dragged = await compare(pegs());
  const carried = data ? await compare(await carry(join(data, "robots"))) : [];
  const [few, many] = await pendulums([10, 100]);
  const saving = ([auto, fixed]) => fixed?.cost / auto?.cost;
  return {
    rows: [...dragged, ...carried, few, many],
    targets: [
      { what: "pegs: cost at the nominal step over that under error control", value: saving(dragged), at_least: 5 },
      { what: "pegs: error in mm", value: dragged[0]["error (mm)"], at_most: 1 },
      { what: "UR5e and 2F-85 (needs ALLOY_TEST_DATA): the same ratio", value: saving(carried), at_least: 2 },
      { what: "cost of 100 pendulums over 10", value: many.cost / few.cost, at_most: 13 },
    ],
  };
}
