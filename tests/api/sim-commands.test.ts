import { describe, expect, test } from "vitest";
import { SceneError, UnknownNameError } from "../../src/index.ts";
import { clampedCable, draggedRope, everything, expectClose, openSim, refusal } from "../support/sims.ts";

/** A kinematic cart at (1, 0, 0) that carries a flag half a metre along its x axis. */
async function cart(options = {}) {
  const sim = await openSim(options);
  sim.add_box("cart", { size: [0.1, 0.1, 0.1], pos: [1, 0, 0], kinematic: true });
  sim.add_sphere("flag", { radius: 0.01, pos: [0.5, 0, 0], parent: "cart" });
  return sim;
}

const yaw = (angle: number) => [Math.cos(angle / 2), 0, 0, Math.sin(angle / 2)];
const series = (trajectory, key: string) => trajectory.t.map((_, i) => trajectory.frame(i, { world: 0 })[key]);

describe("kinematic bodies", () => {
  test("a drive turns about a pivot that travels, carries children, and stops after its duration", async () => {
    const sim = await cart();
    sim.drive("cart", { velocity: [0, 0, 0.5], angular_velocity: [0, 0, 2], pivot: [0, 0, 0], duration: 0.505 });
    await sim.run(0.3);
    const [cos, sin] = [Math.cos(0.6), Math.sin(0.6)];
    expectClose([sim.get("cart.pos"), sim.get("cart.vel")], [cos, sin, 0.15, -2 * sin, 2 * cos, 0.5]);
    expectClose([sim.get("flag.pos"), sim.get("flag.vel")], [1.5 * cos, 1.5 * sin, 0.15, -3 * sin, 3 * cos, 0.5]);
    await sim.run(0.5);
    expectClose(
      [sim.get("flag.quat_wxyz"), sim.get("cart.pos")[2], sim.get("flag.angvel")],
      [yaw(1.01), 0.2525, 0, 0, 0],
    );
  });

  test("set_pose shows at once, keeps what it leaves out, and ends a drive; so does stop_drives", async () => {
    const sim = await cart({ worlds: 2 });
    sim.drive("cart", { velocity: [1, 0, 0] });
    await sim.run(0.1);
    sim.set_pose("cart", { quat_wxyz: yaw(Math.PI / 2), worlds: [0] });
    sim.stop_drives({ worlds: [1] });
    const expected = [
      [1.1, 0.5, 0],
      [1.6, 0, 0],
    ];
    expectClose(sim.state()["flag.pos"], expected);
    await sim.run(0.1);
    expectClose(sim.state()["flag.pos"], expected);
  });

  test("follow passes through its samples, counts from now, and then holds", async () => {
    const sim = await cart();
    await sim.run(0.37);
    const at = (t: number) => [Math.cos(3 * t), Math.sin(3 * t), t * t];
    const times = Array.from({ length: 21 }, (_, i) => i / 20);
    sim.follow("cart", { times, pos: times.map(at), quat_wxyz: times.map((t) => yaw(9 * t)) });
    const trajectory = await sim.run(1.2, { record: ["cart"] });
    const elapsed = trajectory.t.map((t) => Math.min(t - 0.37, 1));
    expectClose(series(trajectory, "cart.pos"), elapsed.map(at), 3e-4);
    expectClose(series(trajectory, "cart.pos")[35], at(0.35));
    expectClose(
      series(trajectory, "cart.quat_wxyz"),
      elapsed.map((t) => yaw(9 * t)),
      1e-12,
    );
    expectClose([sim.get("cart.vel"), sim.get("cart.angvel")], [0, 0, 0, 0, 0, 0]);
  });

  test("between sparse samples, velocities are continuous and are the rates of the pose", async () => {
    const sim = await cart({ dt: 0.001, physics_step: 0.001 });
    const rpy = [
      [0, 0, 0],
      [0.9, 0.2, 0.5],
      [1.4, 1, 1.1],
      [1.6, 1.3, 2.4],
    ];
    sim.follow("cart", {
      times: [0, 0.3, 0.7, 1],
      pos: [
        [1, 0, 0],
        [1.2, 0.3, 0],
        [1.3, 0.5, 0.4],
        [2, 0, 0.5],
      ],
      rpy,
    });
    const trajectory = await sim.run(0.99, { record: ["flag"] });
    const [pos, vel, spin] = ["pos", "vel", "angvel"].map((key) => series(trajectory, `flag.${key}`).slice(1));
    const rates = pos.slice(2).map((next, i) => next.map((x, axis) => (x - pos[i][axis]) / 0.002));
    expectClose(rates, vel.slice(1, -1), 0.01);
    expectClose([vel.slice(1), spin.slice(1)], [vel.slice(0, -1), spin.slice(0, -1)], 0.04);
  });

  test("a path does not overshoot where it holds still or where it starts at speed", async () => {
    const sim = await cart();
    sim.follow("cart", {
      times: [0, 0.1, 0.5, 0.6, 1],
      pos: [
        [1, 0, 0],
        [2, 0, 0],
        [2, 0, 0],
        [2, 0, 1],
        [2, 0, 1],
      ],
    });
    const pos = series(await sim.run(1, { record: ["cart.pos"] }), "cart.pos");
    expect(pos.filter(([x, , z]) => x < 1 || x > 2 || z < 0 || z > 1)).toEqual([]);
    expectClose(pos.slice(10, 51), Array(41).fill([2, 0, 0]));
    expect(pos[1][0]).toBeGreaterThan(1.1);
  });

  test("a path that starts later sets out from each world's own pose, and keeps its orientation", async () => {
    const sim = await cart({ worlds: 2 });
    sim.set_pose("cart", { pos: [3, 0, 0], quat_wxyz: yaw(1), worlds: [1] });
    sim.follow("cart", { times: [1], pos: [[1, 2, 0]] });
    await sim.run(0.5);
    expectClose(sim.state()["cart.pos"], [
      [1, 1, 0],
      [2, 1, 0],
    ]);
    sim.follow("cart", { times: [0, 1], pos: Float32Array.of(0, 0, 0, 0, 0, 1) });
    await sim.run(0.25);
    expectClose([sim.state()["cart.pos"], sim.state()["cart.quat_wxyz"]], [0, 0, 0.25, 0, 0, 0.25, yaw(0), yaw(1)]);
  });
});

describe("wrenches and attachments", () => {
  const hanging = (options) => clampedCable({ gravity: [0, 0, 0], ...options }, { damping_ratio: 1 });

  test("one wrench is held for each place until it is replaced", async () => {
    const sim = await hanging();
    sim.apply_wrench("cable", { force: [9, 0, 0] });
    sim.apply_wrench("cable", { force: [0.2, 0, 0], at: 1 });
    sim.apply_wrench("cable/3", { force: [0.1, 0, 0] });
    await sim.run(0.3);
    expectClose(
      [1, 6].map((i) => sim.get("cable.tension")[i]),
      [0.3, 0.2],
      1e-4,
    );
    sim.apply_wrench("cable", { at: "end" });
    await sim.run(0.3);
    expectClose(
      [1, 6].map((i) => sim.get("cable.tension")[i]),
      [0.1, 0],
      1e-4,
    );
  });

  test("detach and set_attachment release and grab in the worlds asked for", async () => {
    const sim = await draggedRope({ worlds: 3 });
    sim.detach("grip", { worlds: [1, 2] });
    await sim.run(0.5);
    sim.set_attachment("grip", { active: [true, false, true], max_force: Infinity });
    sim.drive("hand", { velocity: [0, 0, 0.1] });
    await sim.run(0.3);
    expectClose(
      sim.state()["rope.points"].map(([[, , z]]) => z),
      [0.08, 0.003, 0.033],
      1e-3,
    );
  });
});

describe("values for each world", () => {
  test("they may be nested, flat, or only for the listed worlds", async () => {
    const sim = await cart({ worlds: 3 });
    const xs = () => sim.state()["cart.pos"].map(([x]) => x);
    sim.set_pose("cart", { pos: [7, 8, 9] });
    expect(xs()).toEqual([7, 7, 7]);
    sim.set_pose("cart", { pos: Float64Array.of(1, 0, 0, 2, 0, 0, 3, 0, 0) });
    expect(xs()).toEqual([1, 2, 3]);
    sim.set_pose("cart", { pos: [[4, 0, 0], Float32Array.of(5, 0, 0)], worlds: Int32Array.of(2, 0) });
    expect(xs()).toEqual([5, 2, 4]);
    sim.set_pose("cart", {
      pos: [
        [6, 0, 0],
        [7, 0, 0],
        [8, 0, 0],
      ],
      worlds: [1],
    });
    sim.follow("cart", { times: [[0.1], [0.2]], pos: [[[6, 0, 0]], [[6, 0, 0]]], worlds: [0, 2] });
    await sim.run(0.1);
    expectClose(xs(), [6, 7, 5]);
  });

  test("a command keeps its own copy of its arguments", async () => {
    const sim = await cart();
    const velocity = [1, 0, 0];
    sim.drive("cart", { velocity });
    velocity[0] = 5;
    sim.add_ground();
    await sim.run(0.1);
    expectClose(sim.get("cart.pos"), [1.1, 0, 0]);
  });
});

test("a refused command names its field and changes nothing", async () => {
  const [sim, twin] = [await draggedRope({ worlds: 2 }), await draggedRope({ worlds: 2 })];
  const still = [
    [0, 0, 0],
    [0, 0, 0],
  ];
  const cases = [
    ["force", () => sim.apply_wrench("rope", { force: [0, NaN, 0] })],
    [
      "force",
      () =>
        sim.apply_wrench("rope", {
          force: [
            [1, 0, 0],
            [1, 0],
          ],
        }),
    ],
    ["torque", () => sim.apply_wrench("rope", { force: [1, 0, 0], torque: [[1, 0, 0], ...still] })],
    ["at", () => sim.apply_wrench("rope", { force: [1, 0, 0], at: [0.5, 1.5] })],
    ["at", () => sim.apply_wrench("rope", { at: "tip" })],
    ["at", () => sim.apply_wrench("rope/2", { at: 0.5 })],
    ["name", () => sim.apply_wrench("hand", { force: [1, 0, 0] })],
    ["name", () => sim.drive("ground", { velocity: [1, 0, 0] })],
    ["name", () => sim.drive("rope", { velocity: [1, 0, 0] })],
    ["name", () => sim.drive({ velocity: [1, 0, 0] })],
    ["vel", () => sim.drive("hand", { vel: [1, 0, 0] })],
    ["duration", () => sim.drive("hand", { velocity: [1, 0, 0], duration: -1 })],
    ["worlds", () => sim.drive("hand", { velocity: [1, 0, 0], worlds: [0, 2] })],
    ["worlds", () => sim.set_pose("hand", { pos: [1, 0, 0], worlds: [1, 1] })],
    ["quat_wxyz", () => sim.set_pose("hand", { pos: [1, 0, 0], quat_wxyz: [0, 0, 0, 0] })],
    ["rpy", () => sim.set_pose("hand", { quat_wxyz: [1, 0, 0, 0], rpy: [0, 0, 1] })],
    ["times", () => sim.follow("hand", { times: [0.2, 0.2], pos: still })],
    ["times", () => sim.follow("hand", { times: [], pos: [] })],
    ["pos", () => sim.follow("hand", { times: [0, 1, 2], pos: still })],
    ["active", () => sim.set_attachment("grip", { active: "no" })],
    ["max_force", () => sim.set_attachment("grip", { active: false, max_force: -1 })],
    ["mass", () => sim.set_params("rope", { z: 1, mass: [0.1, -1] })],
  ];
  for (const [field, call] of cases) expect((await refusal(call, SceneError)).field).toBe(field);
  expect((await refusal(() => sim.detach("grib"), UnknownNameError)).fix).toContain('"grip"');
  expect((await refusal(() => sim.drive("hands", {}), UnknownNameError)).fix).toContain('"hand"');
  await refusal(() => sim.set_targets({ roll: 1 }), UnknownNameError);
  for (const each of [sim, twin]) await each.step(3);
  expect(everything(sim)).toEqual(everything(twin));
});
