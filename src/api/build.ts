import * as z from "zod";
import { checkCall } from "../base/calls.ts";
import { SceneError } from "../base/errors.ts";
import { parseOptions } from "../base/validate.ts";
import type { SceneOptions } from "../model/spec/options.ts";
import { EMPTY_SPEC } from "../model/spec/spec.ts";
import { chooseDevice } from "./device.ts";
import { withSceneOptions } from "./scene/edits.ts";
import { deviceVariable, resolveFlags, threadsVariable, type Flags } from "./flags.ts";
import { Runtime } from "./runtime.ts";
import type { SceneData, SceneRecipe } from "./scene/scene-file.ts";
import { isScene, specOf, type Scene } from "./scene/scene.ts";
import { sceneOptions } from "./scene/schemas.ts";
import { Sim } from "./sim.ts";

/** How to build a sim. The scene's own options override those of a scene that is given. */
export interface BuildOptions extends SceneOptions {
  /** The seed of `randomize`'s draws. @defaultValue 0 */
  seed?: number;
  /** Where to step (`ALLOY_DEVICE`). `"auto"` says in `routes()` what it chose. @defaultValue "cpu" */
  device?: "cpu" | "gpu" | "auto";
  /**
   * How many threads step the worlds (`ALLOY_THREADS`); 1 is the calling thread. No result depends on it.
   * @defaultValue the cores available, once the work is large enough to pay for starting workers
   */
  threads?: number;
  /** Under `"precision"` a world that becomes `INVALID` makes the step throw. @defaultValue "standard" */
  profile?: "standard" | "precision";
  /** Switches that take the place of environment variables. */
  flags?: Flags;
}

/** More workers than this only use up memory. */
const MOST_THREADS = 256;

export const buildOptions = sceneOptions.extend({
  seed: z.int().describe("a whole number, for example 7").optional(),
  device: z.enum(["cpu", "gpu", "auto"]).optional(),
  threads: z.int().min(1).describe("a number of threads, for example 4").optional(),
  profile: z.enum(["standard", "precision"]).optional(),
  flags: z.unknown().optional(),
});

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
  const given = parseOptions(buildOptions, (isScene(first) ? second : (first ?? second)) ?? {}, "build");
  const { seed = 0, device = deviceVariable(), threads = threadsVariable(), profile, flags, ...overrides } = given;
  const spec = withSceneOptions(isScene(first) ? specOf(first) : EMPTY_SPEC, overrides, "build");
  const runtime = new Runtime(spec, {
    seed,
    threads: threads && Math.min(threads, MOST_THREADS),
    precise: profile === "precision",
    flags: resolveFlags(flags ?? undefined),
    device: await chooseDevice(device ?? "cpu", given.device ? "device" : "ALLOY_DEVICE", spec.worlds),
  });
  const sim = new Sim(runtime);
  // An empty scene is about to be added to, so compiling it would be wasted.
  if (runtime.spec.objects.length > 0) await sim.ready();
  return sim;
}
