/** The cube of the friction-limit laws: 0.3 m, 27 kg and μ 0.5 on the ground. */
import { G } from "../support/index.ts";

const MASS = 27;
export const MU = 0.5;
export const LIMIT = MU * MASS * G;

const CUBE = { size: [0.3, 0.3, 0.3], pos: [0, 0, 0.15], mass: MASS, friction: MU, stick_anchor: true };

export function addCubeOnTable(sim) {
  sim.add_box("table", { size: [10, 2, 0.1], pos: [0, 0, -0.05], kinematic: true, friction: MU });
  sim.add_box("cube", CUBE);
}

/** A simulation in which the cube has come to rest. */
export async function restingCube(trial, stick_anchor, options = {}) {
  const sim = await trial.build({ flags: { stick_anchor }, ...options });
  sim.add_ground("ground", { friction: MU });
  sim.add_box("cube", CUBE);
  await sim.run(0.3);
  return sim;
}

/** Pushes with a share of the friction limit, `heading` radians from x. */
export function push(sim, share: number, heading = 0) {
  sim.apply_wrench("cube", { force: [share * LIMIT * Math.cos(heading), share * LIMIT * Math.sin(heading), 0] });
}

/** How far the cube moves over the ground in the next `seconds`. */
export async function travel(sim, seconds: number) {
  const [x, y] = sim.get("cube.pos");
  await sim.run(seconds);
  return Math.hypot(sim.get("cube.pos")[0] - x, sim.get("cube.pos")[1] - y);
}

/** Collects `stick` and `slip` events as they come. */
export function gripEvents(sim) {
  const events = [];
  for (const kind of ["stick", "slip"]) sim.on(kind, (event) => events.push({ kind, ...event }));
  return events;
}
