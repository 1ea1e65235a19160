import { expect, test } from "vitest";
import { Scene, SceneError, UnknownNameError } from "../../src/index.ts";
import { openSim, refusal } from "../support/sims.ts";

const SHELF = `<mujoco><worldbody><body name="top" pos="0 0 0.1"><joint type="slide" axis="1 0 0"/>
  <geom type="box" size="0.1 0.1 0.002"/></body></worldbody></mujoco>`;
const rod = (route) => (scene) => scene.add_rod("thing", { length: 0.1, radius: 0.003, pos: [-0.05, 0, 0.11], route });
const THINGS = {
  chain: rod("chain"),
  rod: rod("rod_vbd"),
  ball: (scene) => scene.add_sphere("thing", { radius: 0.005, pos: [0, 0, 0.11] }),
};
const rail = (scene) => {
  const across = { direction: [0, 1, 0], clamp: "both", material: "steel_carbon" };
  return scene.add_rod("rail", { length: 0.1, radius: 0.003, pos: [0, -0.05, 0.1], ...across });
};
const SHELVES = {
  box: (scene) => scene.add_box("shelf", { size: [0.2, 0.2, 0.004], pos: [0, 0, 0.1], static: true }),
  link: (scene) => `${scene.add_robot("shelf", { mjcf: SHELF })}/top`,
  rail,
};

test.each(Object.keys(THINGS).flatMap((thing) => Object.keys(SHELVES).map((shelf) => [thing, shelf])))(
  "a %s falls through a %s that it ignores, and not through the floor",
  async (thing, shelf) => {
    for (const collide of [false, true]) {
      const scene = new Scene();
      scene.add_ground();
      THINGS[thing](scene);
      const name = SHELVES[shelf](scene);
      scene.set_collision("thing", name.split("/")[0], false);
      if (collide) scene.set_collision(name, "thing", true);
      const sim = await openSim({}, Scene.from_json(scene.to_json()));
      await sim.run(collide ? 0.08 : 0.5);
      const height = sim.get(thing === "ball" ? "thing.pos" : "thing/5.pos")[2];
      expect(Math.abs(height - (collide ? 0.105 : 0.004))).toBeLessThan(0.005);
      expect(sim.check().ok).toBe(true);
    }
  },
);

test("a name that is unknown, or a shape against itself, is refused", async () => {
  const scene = new Scene();
  SHELVES.link(scene);
  THINGS.ball(scene);
  expect((await refusal(() => scene.set_collision("thing", "nothing", false), UnknownNameError)).field).toBe("b");
  await refusal(() => scene.set_collision("thing", "thing", false), SceneError);
  scene.set_collision("shelf/bottom", "thing", false);
  expect((await refusal(() => openSim({}, scene), UnknownNameError)).field).toBe("a");
});
