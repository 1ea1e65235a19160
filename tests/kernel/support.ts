import { resolveFlags } from "../../src/api/flags.ts";
import { loadAssets } from "../../src/api/scene/assets.ts";
import { specOf } from "../../src/api/scene/scene.ts";
import { Scene } from "../../src/index.ts";
import { seededRandom } from "../../src/math/random.ts";
import { compileModel } from "../../src/model/compile.ts";
import { WorldParams } from "../../src/model/randomize.ts";
import { routeScene } from "../../src/routes/router.ts";
import { WorldInputs } from "../../src/solvers/cpu/inputs.ts";
import { RodEngine } from "../../src/solvers/rod/engine.ts";

/** The kernel, its world and its engine for the scene that `fill` writes, in the built state. */
export async function kernelOf(fill, options = {}) {
  const scene = new Scene(options);
  fill(scene);
  const spec = specOf(scene);
  const model = compileModel(spec, await loadAssets(spec));
  const params = new WorldParams(spec, model, 0).resolve(0);
  const engine = new RodEngine(model, routeScene(spec, resolveFlags()).plan, new WorldInputs(model, params));
  engine.configure(params);
  engine.initialise();
  return { engine, ...engine.scene };
}

/** Seeded numbers between -1 and 1. */
export function noise(seed) {
  const random = seededRandom(seed);
  return () => 2 * random.uniform() - 1;
}
