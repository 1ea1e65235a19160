/** Driving a simulation and reading it. */
import { assert } from "vitest";
import { moved, sample, scale } from "./curves.ts";

export const smoothstep = (s: number) => s * s * (3 - 2 * s);

/** Runs for `seconds`, and returns `read()` from before the first control period and after each. */
export async function watch(sim, seconds: number, read) {
  const readings = [await read()];
  for (let period = Math.round(seconds / sim.dt); period > 0; period--) {
    await sim.step();
    readings.push(await read());
  }
  return readings;
}

/** Runs for `seconds`, calling `command(share)` before each control period as the share rises smoothly to 1. */
export async function ramp(sim, seconds: number, command) {
  const periods = Math.round(seconds / sim.dt);
  for (let period = 1; period <= periods; period++) {
    command(smoothstep(period / periods));
    await sim.step();
  }
}

/** Raises a wrench on the rod's end from nothing. */
export function loadEnd(sim, rod: string, { force = [0, 0, 0], torque = [0, 0, 0] }, seconds = 0.5) {
  return ramp(sim, seconds, (share) =>
    sim.apply_wrench(rod, { force: scale(force, share), torque: scale(torque, share), at: "end" }),
  );
}

/** Runs until no point of the rod moves by `tolerance` metres in a quarter of a second, and returns its points. */
export async function comeToRest(sim, rod: string, tolerance = 1e-7) {
  const deadline = sim.t + 30;
  for (;;) {
    const motion = await drift(sim, rod, 0.25);
    if (motion < tolerance) return sim.get(`${rod}.points`);
    assert(sim.t < deadline, `${rod} still moves ${motion} m in a quarter of a second after 30 s`);
  }
}

/** Runs for `seconds`, and returns how far the rod's points moved at most. */
export async function drift(sim, rod: string, seconds: number) {
  const before = sim.get(`${rod}.points`);
  await sim.run(seconds);
  return moved(before, sim.get(`${rod}.points`));
}

/** A kinematic body that touches nothing, to attach rods to. */
export function addHandle(sim, name: string, pos) {
  return sim.add_sphere(name, { radius: 0.005, pos, kinematic: true, collide: false });
}

/** Sends a kinematic body along `at(t)` for the next `seconds`. */
export function followPath(sim, body: string, seconds: number, at) {
  const times = sample(200, (s) => s * seconds);
  sim.follow(body, { times, pos: times.map(at) });
}

/** Moves a kinematic body by `offset` over the next `seconds`, from rest to rest. */
export function glide(sim, body: string, offset, seconds: number) {
  const start = sim.get(`${body}.pos`);
  followPath(sim, body, seconds, (t) => start.map((x, axis) => x + offset[axis] * smoothstep(t / seconds)));
}

/** The sum of the contact forces that `from` puts on anything whose name starts with `on`. */
export async function contactForce(sim, from: string, on: string) {
  const total = [0, 0, 0];
  for (const { a, b, force } of await sim.contacts({ world: 0 })) {
    const sign = Number(a.startsWith(from) && b.startsWith(on)) - Number(b.startsWith(from) && a.startsWith(on));
    force.forEach((part, axis) => (total[axis] += sign * part));
  }
  return total;
}
