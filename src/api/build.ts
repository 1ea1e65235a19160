/** The public `build`, which tells a scene from options. */
import { checkCall } from "../base/calls.ts";
import { SceneError } from "../base/errors.ts";
import { EMPTY_SPEC } from "../model/spec/spec.ts";
import { createSim, type BuildOptions } from "./create-sim.ts";
import type { SceneData, SceneRecipe } from "./scene/scene-file.ts";
import { isScene, specOf, type Scene } from "./scene/scene.ts";
import type { Sim } from "./sim.ts";

/** Makes an empty sim, to which rods, shapes and robots are then added. */
export function build(options?: BuildOptions): Promise<Sim>;
/** Makes a sim of a scene or its data. Later changes to the scene do not reach the sim. */
export function build(scene: Scene | SceneData | SceneRecipe, options?: BuildOptions): Promise<Sim>;
export async function build(...args: unknown[]): Promise<Sim> {
  const [first, second] = checkCall("build", ["scene?", "options?"], args);
  if (first !== undefined && !isScene(first) && (second !== undefined || typeof first === "string")) {
    throw new SceneError("build: the first argument is neither a Scene nor its data.", {
      field: "scene",
      fix: "call build(options) or build(scene, options); Scene.load(path) and Scene.from_json(text) read a scene file.",
    });
  }
  return isScene(first) ? createSim(() => specOf(first), second) : createSim(() => EMPTY_SPEC, first ?? second);
}
