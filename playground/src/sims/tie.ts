/** A rope on a table, in real time, with a hand that drags it and a pin that holds a part of it up. */
import { build, Scene, type Sim, type Vec3 } from "alloy-rods";
import { ARCH, laidOut, RADIUS } from "../table.ts";
import { stream, takeOver, type Send } from "./stream.ts";

/** The hand's top speed in m/s, how fast it closes in on its goal in 1/s, and how hard it can pull in N. */
const HAND = { speed: 0.9, gain: 18, force: 4 };

let sim: Sim | undefined;
let goal: Vec3 | undefined;
/** What the page has asked for since the last period. */
const requests: ((sim: Sim) => void)[] = [];

const distance = (a: Vec3, b: Vec3): number => Math.hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);

function tableScene(): Scene {
  const points = laidOut();
  const arcs = [0];
  points.slice(1).forEach((point, i) => arcs.push(arcs[i] + distance(point, points[i])));
  const top = points.reduce((best, point, i) => (distance(point, ARCH) < distance(points[best], ARCH) ? i : best), 0);
  const scene = new Scene({ dt: 1 / 60, physics_step: 1 / 480 });
  scene.add_ground("table", { friction: 0.4 });
  const cord = { material: "cotton_cord", friction: 0.4, EI: 2e-4, GJ: 2e-4, bend_damping: 2e-5 };
  scene.add_rod("rope", { ...cord, points, radius: RADIUS, segments: 96, rest: "straight", clamp: "start" });
  scene.add_cylinder("clamp", {
    radius: 0.025,
    height: 0.03,
    pos: [points[0][0], 0, 0.015],
    static: true,
    collide: false,
  });
  scene.add_sphere("hand", { radius: 0.013, pos: points[points.length - 1], kinematic: true, collide: false });
  scene.add_sphere("pin", { radius: 0.011, pos: points[top], kinematic: true, collide: false });
  scene.attach("hold", { rod: "rope", at: "end", to: "hand", active: false });
  scene.attach("pinned", { rod: "rope", at: arcs[top] / arcs[arcs.length - 1], to: "pin" });
  return scene;
}

function steer(sim: Sim): void {
  const from = sim.get("hand.pos");
  const to = goal ?? from;
  const rate = Math.min(HAND.gain, HAND.speed / distance(from, to));
  sim.drive("hand", { velocity: to.map((value, k) => rate * (value - from[k])) });
}

/** Runs until the next demonstration starts. */
export async function layRope(send: Send): Promise<void> {
  const signal = takeOver();
  const own = (sim = await build(tableScene()));
  [goal, requests.length] = [undefined, 0];
  return stream(own, send, {}, async () => {
    for (let due = performance.now(); !signal.aborted; due = Math.max(due + 1000 * own.dt, performance.now() - 50)) {
      for (const request of requests.splice(0)) request(own);
      steer(own);
      await own.step();
      await new Promise((resume) => setTimeout(resume, due - performance.now()));
    }
  });
}

/** The point of the rope at a share of its length. Its end segments are half as long as the others. */
function pointAt(sim: Sim, at: number): Vec3 {
  const points = sim.get("rope.points");
  const last = points.length - 1;
  const along = at * (last - 1);
  const place = along < 0.5 ? 2 * along : along > last - 1.5 ? last - 2 * (last - 1 - along) : along + 0.5;
  const i = Math.min(last - 1, Math.floor(place));
  return points[i].map((value, k) => value + (place - i) * (points[i + 1][k] - value)) as Vec3;
}

function hold(body: string, attachment: string, at: number): void {
  requests.push((sim) => {
    sim.detach(attachment);
    sim.set_pose(body, { pos: pointAt(sim, at) });
    sim.set_attachment(attachment, { active: true, at, max_force: HAND.force });
  });
}

/** Takes the rope at a share of its length, and gives that point. */
export function grab(at: number): Vec3 | undefined {
  hold("hand", "hold", at);
  return (goal = sim && pointAt(sim, at));
}

export function moveHand(to: Vec3): void {
  goal = to;
}

/** How far the hand is from its goal, in metres. */
export function handLag(): number {
  return sim && goal ? distance(sim.get("hand.pos"), goal) : 0;
}

export function letGo(): void {
  goal = undefined;
  requests.push((sim) => sim.detach("hold"));
}

/** Pins the rope where it now is, at a share of its length. Without one, it puts the pin away under the table. */
export function pin(at?: number): void {
  if (at !== undefined) return hold("pin", "pinned", at);
  requests.push((sim) => {
    sim.detach("pinned");
    sim.set_pose("pin", { pos: [0, 0, -0.02] });
  });
}
