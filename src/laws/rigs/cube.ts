/** A cube on the ground, marked for the stick anchor, and pushed at its centre. */
import type { BuildOptions, Flags, GripEvent, Sim } from "../../index.ts";
import { between, logBetween, overriding } from "../law.ts";
import type { Trial } from "../trial.ts";
import { G } from "./rods.ts";

export interface Cube {
  /** Its edge in metres. */
  size: number;
  mass: number;
  mu: number;
  impratio?: number;
}

/** The cube of the report on grip creep. */
export const CUBE: Cube = { size: 0.3, mass: 27, mu: 0.5 };

/** From μ = 1 on, a push at the centre would tip a cube before it slid. */
export const CUBES = {
  size: logBetween(0.03, 0.6),
  mass: logBetween(0.05, 100),
  mu: between(0.2, 0.8),
  impratio: overriding(logBetween(30, 1000)),
};

/** The friction limit μ m g in newtons. */
export const limitOf = ({ mass, mu }: Cube): number => mu * mass * G;

function addCube(sim: Sim, { size, mass, mu }: Cube): void {
  sim.add_box("cube", { size: [size, size, size], pos: [0, 0, size / 2], mass, friction: mu, stick_anchor: true });
}

/** A simulation in which the cube has come to rest on the ground. */
export async function restingCube(
  trial: Trial,
  cube: Cube,
  stick_anchor: Flags["stick_anchor"] = true,
  options: BuildOptions = {},
): Promise<Sim> {
  const sim = await trial.build({ flags: { stick_anchor, impratio: cube.impratio }, ...options });
  sim.add_ground("ground", { friction: cube.mu });
  addCube(sim, cube);
  await sim.run(0.3);
  return sim;
}

/** The cube as built on a kinematic `"table"`, whose top is at z = 0. */
export async function cubeOnTable(
  trial: Trial,
  cube: Cube,
  stick_anchor: Flags["stick_anchor"] = true,
  options: BuildOptions = {},
): Promise<Sim> {
  const sim = await trial.build({ flags: { stick_anchor, impratio: cube.impratio }, ...options });
  sim.add_box("table", { size: [10, 2, 0.1], pos: [0, 0, -0.05], kinematic: true, friction: cube.mu });
  addCube(sim, cube);
  return sim;
}

/** Pushes with `load` times the friction limit, `heading` radians from x. */
export function push(sim: Sim, cube: Cube, load: number, heading = 0): void {
  const force = load * limitOf(cube);
  sim.apply_wrench("cube", { force: [force * Math.cos(heading), force * Math.sin(heading), 0] });
}

/** How far the cube moves over the ground in the next `seconds`. */
export async function travel(sim: Sim, seconds: number): Promise<number> {
  const [x, y] = sim.get("cube.pos");
  await sim.run(seconds);
  return Math.hypot(sim.get("cube.pos")[0] - x, sim.get("cube.pos")[1] - y);
}

/** Collects `stick` and `slip` events as they come. */
export function gripEvents(sim: Sim): (GripEvent & { kind: string })[] {
  const events: (GripEvent & { kind: string })[] = [];
  for (const kind of ["stick", "slip"] as const) sim.on(kind, (event) => events.push({ kind, ...event }));
  return events;
}
