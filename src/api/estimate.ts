/** What a run would cost, without building anything. */
import * as z from "zod";
import { checkCall } from "../base/calls.ts";
import { threadsVariable } from "../base/environment.ts";
import { FeatureUnavailableError } from "../base/errors.ts";
import { parseOptions } from "../base/validate.ts";
import { compileModel } from "../model/compile.ts";
import { routeScene, type RouteReport } from "../routes/router.ts";
import { needsMujoco } from "../solvers/cpu/engines.ts";
import { costsOf } from "../solvers/threads/cost.ts";
import { buildOptions } from "./create-sim.ts";
import { resolveFlags, type Flags } from "./flags.ts";
import { withCables } from "./scene/cables.ts";
import { withSceneOptions } from "./scene/edits.ts";
import type { SceneData, SceneRecipe } from "./scene/scene-file.ts";
import { specOf, type Scene } from "./scene/scene.ts";

/** The run to estimate. */
export interface EstimateOptions {
  /** How many worlds. @defaultValue the scene's */
  worlds?: number;
  /** The simulated seconds, from 0 to 1e9. @defaultValue 1 */
  seconds?: number;
  /** How many threads share the worlds, each with a core of its own (`ALLOY_THREADS`). @defaultValue 1 */
  threads?: number;
  /** Only the CPU can be estimated. @defaultValue "cpu" */
  device?: "cpu";
  /** Switches that take the place of environment variables. */
  flags?: Flags;
}

/** A run's rough cost on the CPU. It goes by the scene's size, so contacts and rest can move the time severalfold. */
export interface Estimate {
  /** Which solver would step each object, and why. */
  routes: Record<string, RouteReport>;
  /** The wall-clock seconds of stepping, without building. */
  wall_time_s: number;
  /** The bytes that the sim would hold, without recordings and robots' meshes. */
  memory_bytes: number;
  /** The physics steps that each world would take. */
  physics_steps_per_world: number;
}

/** Bytes of each thread's engine, and of each world: by itself, and for each of its segments and bodies. */
const Bytes = { ROD_ENGINE: 1.5e6, MUJOCO_ENGINE: 25e6, WORLD: 6e3, PART: 1e3 } as const;

const estimateOptions = buildOptions.pick({ worlds: true, threads: true, device: true, flags: true }).extend({
  seconds: z.number().min(0).max(1e9).describe("the simulated time in seconds, for example 2").optional(),
});

/** The routes of a scene, and roughly the time and memory of running it. It reads no file and steps nothing. */
export function estimate(scene: Scene | SceneData | SceneRecipe, options?: EstimateOptions): Estimate;
export function estimate(...args: unknown[]): Estimate {
  const [scene, options = {}] = checkCall("estimate", ["scene", "options?"], args);
  const given = parseOptions(estimateOptions, options, "estimate");
  const { worlds, seconds = 1, threads = threadsVariable() ?? 1, device = "cpu" } = given;
  if (device !== "cpu") {
    throw new FeatureUnavailableError(`estimate: device "${device}" cannot be estimated.`, {
      field: "device",
      fix: "leave device out for the CPU's figures, or time a short run on the GPU.",
    });
  }
  const { spec } = withCables(withSceneOptions(specOf(scene as Scene), { worlds }, "estimate"));
  const { routes, plan } = routeScene(spec, resolveFlags(given.flags ?? undefined));
  const model = compileModel(spec);
  const periods = Math.round(seconds / spec.dt);
  const busy = Math.min(threads, spec.worlds);
  const parts = model.rods.reduce((sum, rod) => sum + rod.segments, model.bodies.length);
  const engine = needsMujoco(model, plan) ? Bytes.MUJOCO_ENGINE : Bytes.ROD_ENGINE;
  return {
    routes,
    wall_time_s: Math.ceil(spec.worlds / busy) * periods * costsOf(model, plan).period,
    memory_bytes: busy * engine + spec.worlds * (Bytes.WORLD + parts * Bytes.PART),
    physics_steps_per_world: periods * model.substeps,
  };
}
