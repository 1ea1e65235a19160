/** Short scenes that between them run every part of the rod solver. Each takes `build`, and gives the sim at its end. */
import { overhand, overPeg, sample } from "../../src/laws/rigs/curves.ts";

const CABLE = { radius: 0.003, route: "rod_vbd" };
const HANDLE = { radius: 0.005, kinematic: true, collide: false };
const PYRAMID = [
  [-0.03, -0.03, 0],
  [0.03, -0.03, 0],
  [0.03, 0.03, 0],
  [-0.03, 0.03, 0],
  [0.005, 0, 0.02],
];

const scene =
  (seconds, fill, options = {}) =>
  async (build) => {
    const sim = await build({ threads: 1, ...options });
    await fill(sim);
    await sim.run(seconds);
    return sim;
  };

export const SCENES = {
  "a rope with a tip, whipped by a handle": scene(0.6, (sim) => {
    sim.add_sphere("hand", { ...HANDLE, pos: [0, 0, 1] });
    const rope = { material: "cotton_cord", radius: 0.005, length: 1, segments: 30, tip: { mass: 0.05 } };
    sim.add_rod("rope", { ...rope, pos: [0, 0, 1], direction: [0, 0, -1] });
    sim.attach("grip", { rod: "rope", at: "start", to: "hand", joint: "weld", length: 0.05 });
    const times = sample(50, (s) => 0.5 * s);
    sim.follow("hand", { times, pos: times.map((t) => [0.2 * (1 - Math.cos(14 * t)), 0.3 * t * t, 1 + 2 * t * t]) });
  }),

  "a cable that falls on every kind of shape": scene(0.5, (sim) => {
    sim.add_ground();
    sim.add_box("box", { size: [0.04, 0.1, 0.02], pos: [0.05, 0, 0.01], rpy: [0, 0.1, 0.3], static: true });
    sim.add_cylinder("peg", { radius: 0.01, height: 0.1, pos: [0.15, 0, 0.01], rpy: [1.5, 0, 0], static: true });
    sim.add_sphere("ball", { radius: 0.02, pos: [0.25, 0.002, 0], static: true });
    sim.add_mesh("pyramid", { vertices: PYRAMID, pos: [0.35, 0.01, 0], static: true });
    sim.add_rod("cable", { ...CABLE, length: 0.5, segments: 30, pos: [0, 0, 0.05] });
  }),

  "a rope hauled over a peg": scene(0.4, (sim) => {
    sim.add_cylinder("peg", { radius: 0.02, height: 0.1, rpy: [Math.PI / 2, 0, 0], static: true });
    const points = overPeg(0.0235, 0.2, 0.05);
    sim.add_rod("rope", { ...CABLE, EI: 1e-5, GJ: 1e-5, points, segments: 50, rest: "straight", tip: { mass: 0.03 } });
  }),

  "a knot pulled tight": scene(
    0.5,
    (sim) => {
      const points = overhand(0.011);
      sim.add_rod("rope", { material: "cotton_cord", radius: 0.005, points, segments: 60, rest: "straight" });
      sim.attach("hook", { rod: "rope", at: "start", to: "world" });
      sim.add_sphere("hand", { ...HANDLE, pos: points.at(-1) });
      sim.attach("grip", { rod: "rope", at: "end", to: "hand" });
      sim.drive("hand", { velocity: [-0.45, 0, 0] });
    },
    { gravity: [0, 0, 0] },
  ),

  "a pile": scene(0.3, (sim) => {
    sim.add_ground();
    for (let i = 0; i < 14; i++) {
      const direction = [Math.cos(1.1 * i), Math.sin(1.1 * i), 0];
      const pos = [
        0.01 * Math.sin(5 * i) - 0.1 * direction[0],
        0.01 * Math.cos(3 * i) - 0.1 * direction[1],
        0.007 * (i + 1),
      ];
      sim.add_rod(`cable${i}`, { ...CABLE, length: 0.2, segments: 16, pos, direction });
    }
  }),

  "a steel bar that lands on its end": scene(0.3, (sim) => {
    sim.add_ground();
    sim.add_material("steel", { density: 7870, youngs: 205e9 });
    sim.add_rod("bar", {
      ...CABLE,
      material: "steel",
      length: 0.3,
      segments: 12,
      pos: [0, 0, 0.05],
      direction: [1, 0, 0.2],
    });
  }),

  "a box that hangs from one cable and lands on another": scene(0.5, (sim) => {
    sim.add_rod("cord", { radius: 0.002, length: 0.2, segments: 10, pos: [0, 0, 0.2], direction: [1, 0, -0.2] });
    sim.add_box("box", { size: [0.03, 0.03, 0.03], mass: 0.02, pos: [0.21, 0, 0.16] });
    sim.attach("hook", { rod: "cord", at: "start", to: "world" });
    sim.attach("eye", { rod: "cord", at: "end", to: "box", joint: "weld" });
    sim.add_rod("rail", {
      ...CABLE,
      length: 0.2,
      segments: 12,
      pos: [0.1, -0.1, 0],
      direction: [0, 1, 0],
      clamp: "both",
    });
  }),

  "a copper wire, bent and twisted past yield": scene(0.3, (sim) => {
    sim.add_rod("wire", { material: "copper_c110", radius: 0.001, length: 0.2, segments: 12, clamp: "start" });
    sim.apply_wrench("wire", { torque: [0.03, 0, 0.05], force: [0, 0.05, 0], at: 0.9 });
  }),

  "a twisted ring in the air, on a hook that gives way": scene(0.3, async (sim) => {
    const points = sample(90, (s) => [0.05 * Math.cos(2 * Math.PI * s), 0.05 * Math.sin(2 * Math.PI * s), 0]);
    sim.add_rod("ring", { radius: 0.002, points, segments: 30, closed: true, twist: 3, air_drag: 1.2 });
    sim.attach("hook", { rod: "ring", at: 0.31, to: "world" });
    sim.set_attachment("hook", { max_force: 0.03 });
  }),
};
