/** Driving a simulation and reading it. */
import type { Sim } from "../../index.ts";
import { conjugate, rotate } from "../../math/quat.ts";
import { add, distance, scale, subtract, type Vec3 } from "../../math/vec3.ts";
import { moved, sample } from "./curves.ts";

export const smoothstep = (s: number): number => s * s * (3 - 2 * s);

/** Runs for `seconds`, and returns `read()` from before the first control period and after each. */
export async function watch<Reading>(
  sim: Sim,
  seconds: number,
  read: () => Reading | Promise<Reading>,
): Promise<Reading[]> {
  const readings: Reading[] = [await read()];
  for (let period = Math.round(seconds / sim.dt); period > 0; period--) {
    await sim.step();
    readings.push(await read());
  }
  return readings;
}

/** Runs for `seconds`, calling `command(fraction)` before each control period as the fraction rises smoothly to 1. */
export async function ramp(sim: Sim, seconds: number, command: (fraction: number) => void): Promise<void> {
  const periods = Math.round(seconds / sim.dt);
  for (let period = 1; period <= periods; period++) {
    command(smoothstep(period / periods));
    await sim.step();
  }
}

/** Raises a wrench on the rod's end from nothing. */
export function loadEnd(
  sim: Sim,
  rod: string,
  { force = [0, 0, 0], torque = [0, 0, 0] }: { force?: Vec3; torque?: Vec3 },
  seconds = 0.5,
): Promise<void> {
  return ramp(sim, seconds, (fraction) =>
    sim.apply_wrench(rod, { force: scale(force, fraction), torque: scale(torque, fraction), at: "end" }),
  );
}

/** Runs until no point of the rod moves by `tolerance` metres in a quarter of a second, and returns its points. */
export async function comeToRest(sim: Sim, rod: string, tolerance = 1e-7): Promise<Vec3[]> {
  const deadline = sim.t + 30;
  for (;;) {
    const motion = await drift(sim, rod, 0.25);
    if (motion < tolerance) return sim.get(`${rod}.points`);
    if (sim.t >= deadline) throw new Error(`${rod} still moves ${motion} m in a quarter of a second after 30 s`);
  }
}

/** Runs for `seconds`, and returns how far the rod's points moved at most. */
export async function drift(sim: Sim, rod: string, seconds: number): Promise<number> {
  const before = sim.get(`${rod}.points`);
  await sim.run(seconds);
  return moved(before, sim.get(`${rod}.points`));
}

/** Runs for `seconds`, and returns how far a body or a segment moved. */
export async function slip(sim: Sim, body: string, seconds: number): Promise<number> {
  const before = sim.get(`${body}.pos`);
  await sim.run(seconds);
  return distance(before, sim.get(`${body}.pos`));
}

export function inFrameOf(sim: Sim, body: string, point: Vec3): Vec3 {
  return rotate(conjugate(sim.get(`${body}.quat_xyzw`)), subtract(point, sim.get(`${body}.pos`)));
}

/** A kinematic body that touches nothing, to attach rods to. */
export function addHandle(sim: Sim, name: string, pos: Vec3): string {
  return sim.add_sphere(name, { radius: 0.005, pos, kinematic: true, collide: false });
}

/** Sends a kinematic body along `at(t)` for the next `seconds`. */
export function followPath(sim: Sim, body: string, seconds: number, at: (t: number) => Vec3): void {
  const times = sample(200, (s) => s * seconds);
  sim.follow(body, { times, pos: times.map(at) });
}

/** Moves a kinematic body by `offset` over the next `seconds`, from rest to rest. */
export function glide(sim: Sim, body: string, offset: Vec3, seconds: number): void {
  const start = sim.get(`${body}.pos`);
  followPath(sim, body, seconds, (t) => add(start, scale(offset, smoothstep(t / seconds))));
}

/** The sum of the contact forces that `from` puts on anything whose name starts with `on`. */
export async function contactForce(sim: Sim, from: string, on: string): Promise<Vec3> {
  const total: Vec3 = [0, 0, 0];
  for (const { a, b, force } of await sim.contacts({ world: 0 })) {
    const sign = Number(a.startsWith(from) && b.startsWith(on)) - Number(b.startsWith(from) && a.startsWith(on));
    force.forEach((part, axis) => (total[axis] += sign * part));
  }
  return total;
}

export async function touchesItself(sim: Sim, rod: string): Promise<boolean> {
  return (await sim.contacts({ world: 0 })).some(({ a, b }) => a.startsWith(`${rod}/`) && b.startsWith(`${rod}/`));
}
