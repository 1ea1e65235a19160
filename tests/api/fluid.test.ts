import { expect, test } from "vitest";
import { Scene, SceneError } from "../../src/index.ts";
import { G } from "../support/index.ts";
import { openSim, refusal } from "../support/sims.ts";

test.each([20, 500, 2000])(
  "a ball of %d kg/m³ drifts with a current, and rises or sinks at its terminal speed",
  async (density) => {
    const scene = new Scene({ fluid: { density: 1000, velocity: [0.3, 0, 0] } });
    scene.add_sphere("ball", { radius: 0.01, density });
    const sim = await openSim({}, Scene.from_json(scene.to_json()));
    await sim.run(2);
    const terminal = Math.sqrt((8 * 0.01 * G * Math.abs(density / 1000 - 1)) / (3 * 0.47));
    expect(sim.get("ball.vel")[2] / terminal).toBeCloseTo(Math.sign(1000 - density), 2);
    expect(sim.get("ball.vel")[0]).toBeCloseTo(0.3, 3);
    expect(sim.health().worlds[0].seen_flags).toEqual([]);
  },
);

test("a wind drags a rod by ρ C r l U² across it and a hundredth of that along it, and air_drag overrides C", async () => {
  const sim = await openSim({ gravity: [0, 0, 0], fluid: { density: 1.2, velocity: [0, 10, 0] } });
  const rods = { across: {}, along: { direction: [0, 1, 0] }, smooth: { air_drag: 0.6 } };
  Object.entries(rods).forEach(([rod, options], i) => {
    sim.add_rod(rod, {
      length: 0.2,
      radius: 0.002,
      material: "nylon_pa6",
      pos: [0, 0, i],
      damping_ratio: 0.7,
      ...options,
    });
    sim.attach(`${rod} root`, { rod, at: "start", joint: "weld" });
  });
  await sim.run(1);
  const drag = 1.2 * 1.2 * 0.002 * 0.2 * 100;
  for (const [rod, share] of Object.entries({ across: 1, along: 0.01, smooth: 0.5 })) {
    expect(sim.get(`${rod} root.force`)[1] / (-share * drag)).toBeCloseTo(1, 2);
  }
});

test("a fluid takes a free cable off the chain, and refuses one that asks for it", async () => {
  const fluid = { density: 1000 };
  const sim = await openSim({ fluid });
  sim.add_rod("cable", { length: 0.2, radius: 0.003 });
  expect(sim.routes().cable).toMatchObject({
    route: "rod_vbd",
    reasons: ["a chain cannot simulate a fluid of 1000 kg/m³"],
  });
  const scene = new Scene();
  scene.add_rod("cable", { length: 0.2, radius: 0.003, route: "chain" });
  expect((await refusal(() => openSim({ fluid }, scene), SceneError)).field).toBe("fluid");
  await refusal(() => new Scene({ fluid: { density: 0 } }), SceneError);
});
