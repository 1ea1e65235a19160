import { describe, expect, test } from "vitest";
import { SceneError, SimulationError, UnknownNameError } from "../../src/index.ts";
import { writhe } from "../../src/knots/index.ts";
import { clampedCable, draggedRope, expectClose, openSim, refusal } from "../support/sims.ts";

describe("state", () => {
  test("rods and shapes read their built pose before anything is compiled", async () => {
    const sim = await openSim({ worlds: 2 });
    sim.add_rod("cable", {
      length: 0.4,
      radius: 0.003,
      pos: [0, 0, 1],
      direction: [0, 1, 0],
      segments: 5,
      clamp: "end",
    });
    sim.add_box("post", { size: [1, 1, 1], pos: [3, 0, 0], rpy: [0, 0, Math.PI / 2], static: true });
    sim.add_sphere("knob", { radius: 0.1, pos: [1, 0, 0], parent: "post" });
    expectClose(
      sim.get("cable.points").map(([, y]) => y),
      [0, 0.05, 0.15, 0.25, 0.35, 0.4],
    );
    expectClose(sim.get("cable/1.pos"), [0, 0.1, 1]);
    expectClose(sim.get("cable/1.quat_wxyz"), [Math.SQRT1_2, -Math.SQRT1_2, 0, 0]);
    expectClose(sim.get("post.quat_xyzw"), [0, 0, Math.SQRT1_2, Math.SQRT1_2]);
    expectClose(sim.get("knob.pos"), [3, 1, 0]);
    const built = sim.state(["cable.points", "cable/2", "knob"]);
    await sim.ready();
    expect(sim.state(["cable.points", "cable/2", "knob"])).toEqual(built);
  });

  test("state, get and array give the same numbers in their own shapes", async () => {
    const sim = await clampedCable({ worlds: 3 });
    sim.apply_wrench("cable", {
      force: [
        [0, 0, 0],
        [0, 0.01, 0],
        [0, 0.02, 0],
      ],
    });
    await sim.step(5);
    const shapes = {
      t: [],
      energy: [],
      "cable.points": [9, 3],
      "cable.twist": [7],
      "cable.tension": [8],
      "cable/7.quat_wxyz": [4],
    };
    for (const [key, shape] of Object.entries(shapes)) {
      const each = [0, 1, 2].map((world) => sim.get(key, { world }));
      expect(sim.state([key])[key]).toEqual(each);
      expect(sim.state([key], { world: 2 })[key]).toEqual(each[2]);
      expect(sim.array(key)).toEqual({ data: Float64Array.from(each.flat(2)), shape: [3, ...shape] });
    }
    expect(sim.get("cable.points", { world: 1 })).not.toEqual(sim.get("cable.points"));
  });

  test("the caller owns what it reads, and array fills out", async () => {
    const sim = await clampedCable();
    sim.array("cable/0.pos").data.fill(9);
    const out = new Float64Array(3);
    expect(sim.array("cable/0.pos", { out }).data).toBe(out);
    expect(out[2]).toBe(0.5);
    expect((await refusal(() => sim.array("cable.points", { out }), SceneError)).field).toBe("out");
  });

  test("a name selects its own keys and its parts'; writhe, energy and work come only by key", async () => {
    const sim = await draggedRope();
    expect(Object.keys(sim.state(["grip", "hand"]))).toEqual([
      "t",
      "grip.force",
      "hand.pos",
      "hand.vel",
      "hand.angvel",
      "hand.quat_xyzw",
      "hand.quat_wxyz",
    ]);
    expect(Object.keys(sim.state(["rope"]))).toEqual(
      expect.arrayContaining(["rope.points", "rope.twist", "rope/9.vel"]),
    );
    expect(Object.keys(sim.state()).filter((key) => /writhe|energy|work|plastic/.test(key))).toEqual([]);
    expect(sim.names()).toMatchObject({ static: ["ground"], rods: ["rope"], joints: [], attachments: ["grip"] });
    expect(sim.names().bodies.slice(0, 2)).toEqual(["hand", "rope/0"]);
  });

  test("writhe is that of the centre line, read or recorded", async () => {
    const sim = await openSim({ gravity: [0, 0, 0] });
    const points = Array.from({ length: 60 }, (_, i) => [0.05 * Math.cos(i / 4), 0.05 * Math.sin(i / 4), 0.001 * i]);
    sim.add_rod("coil", { points, radius: 0.002, segments: 30, clamp: "start" });
    const { data } = (await sim.run(0.02, { record: ["coil.writhe"] })).array("coil.writhe");
    expect(sim.get("coil.writhe")).toBeCloseTo(writhe(sim.get("coil.points")), 12);
    expect([data[2], data[2] > 0.5]).toEqual([sim.get("coil.writhe"), true]);
  });

  test("wrong keys and worlds are refused with a suggestion", async () => {
    const sim = await clampedCable();
    expect((await refusal(() => sim.get("cable.point"), UnknownNameError)).fix).toContain('"cable.points"');
    expect((await refusal(() => sim.get("cable"), UnknownNameError)).fix).toContain("cable.");
    expect((await refusal(() => sim.state(["cabel"]), UnknownNameError)).fix).toContain('"cable"');
    for (const key of ["cable/8.pos", "cable/01.pos", "cable.plastic_strain", "constructor"]) {
      await refusal(() => sim.get(key), UnknownNameError);
    }
    for (const options of [{ world: 1 }, { world: -1 }, { worlds: 0 }, 0])
      await refusal(() => sim.get("t", options), SceneError);
  });
});

describe("trajectories", () => {
  test("frame 0 is the state before, every frame is the state of its time, and the last period is kept", async () => {
    const [sim, twin] = [await draggedRope({ worlds: 2 }), await draggedRope({ worlds: 2 })];
    for (const each of [sim, twin]) {
      await each.step(2);
      each.drive("hand", {
        velocity: [
          [0.1, 0, 0],
          [0, 0.1, 0],
        ],
      });
    }
    const trajectory = await sim.run(0.1, { record: "all", every: 4 });
    expectClose(trajectory.t, [0.02, 0.06, 0.1, 0.12]);
    for (const [frame, periods] of [0, 4, 4, 2].entries()) {
      await twin.step(periods);
      expect(trajectory.frame(frame)).toEqual(twin.state());
      expect(trajectory.frame(frame - 4, { world: 1 })).toEqual(twin.state(undefined, { world: 1 }));
    }
    expect(trajectory.frames).toBe(4);
    expect(trajectory.keys()).toEqual(Object.keys(sim.state()));
    expect(trajectory.meta).toMatchObject({ dt: 0.01, worlds: 2, physics_steps: 80, health: { ok: true } });
  });

  test("record_worlds keeps those worlds in the order given, also across the pieces of a watched run", async () => {
    const sim = await openSim({ worlds: 4 });
    sim.add_box("cart", { size: [1, 1, 1], kinematic: true });
    sim.drive("cart", { velocity: [0, 1, 2, 3].map((speed) => [speed, 0, 0]) });
    sim.on("step", () => {});
    const trajectory = await sim.run(0.05, { record: ["cart.pos"], record_worlds: [3, 1], every: 2 });
    const { data, shape } = trajectory.array("cart.pos");
    expect(shape).toEqual([4, 2, 3]);
    expectClose(
      [...data].filter((_, i) => i % 3 === 0),
      [0, 0, 0.06, 0.02, 0.12, 0.04, 0.15, 0.05],
    );
    expectClose(trajectory.frame(1, { world: 3 })["cart.pos"], [0.06, 0, 0]);
    await refusal(() => trajectory.frame(0, { world: 0 }), SceneError);
    await refusal(() => trajectory.frame(4), SceneError);
    expect((await refusal(() => trajectory.array("cart.vel"), UnknownNameError)).message).toContain("not recorded");
  });

  test("a run that is refused does not step", async () => {
    const sim = await clampedCable();
    await refusal(() => sim.run(1, { record: ["cabel"] }), UnknownNameError);
    await refusal(() => sim.run(1, { targets: { roll: 1 } }), UnknownNameError);
    for (const options of [{ every: 0 }, { record: 3 }, { record_worlds: [1] }, { signal: {} }]) {
      await refusal(() => sim.run(1, options), SceneError);
    }
    expect((await refusal(() => sim.run(1e6, { record: "all" }), SceneError)).field).toBe("record");
    expect((await sim.run(0)).t).toEqual([0]);
  });
});

describe("pick", () => {
  const DOWN = [0, 0, -2];

  test("a ray meets the nearest surface of each kind of shape", async () => {
    const sim = await openSim();
    const tilted = { static: true, rpy: [Math.PI / 4, 0, 0] };
    sim.add_ground("floor", { z: -1 });
    sim.add_sphere("ball", { radius: 0.5, static: true });
    sim.add_box("box", { size: [1, 1, 1], pos: [2, 0, 0], ...tilted });
    sim.add_cylinder("drum", { radius: 0.2, height: 1, pos: [4, 0, 0], ...tilted });
    sim.add_capsule("pill", { radius: 0.5, height: 1, pos: [6, 0, 0], static: true });
    sim.add_cylinder("post", { radius: 0.5, height: 1, pos: [8, 0, 0], static: true });
    const corners = [
      [0, 0, 0],
      [1, 0, 0],
      [0, 1, 0],
      [0, 0, 1],
    ];
    sim.add_mesh("wedge", {
      vertices: corners,
      faces: [
        [0, 2, 1],
        [0, 1, 3],
        [0, 3, 2],
        [1, 2, 3],
      ],
      pos: [10, -0.1, 0],
      static: true,
    });
    expect((await refusal(() => sim.pick([0, 0, 5], DOWN), SimulationError)).message).toContain("await sim.ready()");
    await sim.ready();
    const tops = {
      ball: [0.3, 0.4],
      box: [2, Math.SQRT1_2],
      drum: [4, 0.2 * Math.SQRT2],
      pill: [6.3, 0.9],
      post: [8.3, 0.5],
      wedge: [10.3, 0.6],
      floor: [1, -1],
    };
    for (const [name, [x, z]] of Object.entries(tops)) {
      const hit = sim.pick([x, 0, 5], DOWN);
      expect([hit.name, hit.at]).toEqual([name, undefined]);
      expectClose(hit.pos, [x, 0, z], 1e-9);
    }
    expect(sim.pick([0, 0, 5], [0, 0, 1])).toBeUndefined();
    await refusal(() => sim.pick([0, 0, 5], [0, 0, 0]), SceneError);
  });

  test("on a rod it gives the share of the length, in the world asked for", async () => {
    const sim = await clampedCable({ worlds: 2 }, { tip: { mass: 0.001, radius: 0.01 } });
    sim.set_params("cable", { z: [0.5, 0.7] });
    const hit = sim.pick([0.12, 0, 1], DOWN, { world: 1 });
    expect(hit.name).toBe("cable");
    expectClose([hit.at, hit.pos], [0.4, [0.12, 0, 0.703]], 1e-9);
    expectClose(sim.pick([0.306, 0, 1], DOWN).pos, [0.306, 0, 0.508], 1e-9);
    expect(sim.pick([0.12, 0.0031, 1], DOWN)).toBeUndefined();
  });
});
