import { expect, test } from "vitest";
import { resolveFlags } from "../../src/api/flags.ts";
import { loadAssets } from "../../src/api/scene/assets.ts";
import { specOf } from "../../src/api/scene/scene.ts";
import { compileModel } from "../../src/model/compile.ts";
import { WorldParams } from "../../src/model/randomize.ts";
import { routeScene } from "../../src/routes/router.ts";
import { grip_rig } from "../../src/scenes/index.ts";
import { WorldInputs } from "../../src/solvers/cpu/inputs.ts";
import { createMujocoEngine } from "../../src/solvers/mujoco/index.ts";

// The rod solver rejects a step that it will redo in halves.
test("a step that is rolled back leaves no slip in the anchors", async () => {
  const spec = specOf(grip_rig({ pads: "welded", segments: 10 }));
  const model = compileModel(spec, await loadAssets(spec));
  const params = new WorldParams(spec, model, 0).resolve(0);
  const inputs = new WorldInputs(model, params);
  const engine = await createMujocoEngine(model, routeScene(spec, resolveFlags()).plan, inputs);
  const stateAfter = (rejections) => {
    engine.configure(params);
    engine.initialise();
    for (let step = 0; step < 5; step++) {
      for (let i = 0; i < rejections; i++) {
        engine.checkpoint();
        engine.step();
        engine.rollBack();
      }
      engine.step();
    }
    const state = new Float64Array(engine.stateSize());
    engine.save(state, 0);
    expect(engine.contacts().some(({ stuck }) => stuck)).toBe(true);
    return state;
  };
  expect(stateAfter(1)).toEqual(stateAfter(0));
  engine.close();
});
