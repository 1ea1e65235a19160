/** Robots, free bodies and chain rods on MuJoCo. Nothing loads this folder unless a scene needs it. */
import { BuildError } from "../../base/errors.ts";
import type { Plan } from "../../model/plan.ts";
import type { Model } from "../../model/types.ts";
import type { Inputs } from "../engine.ts";
import { MujocoEngine } from "./engine.ts";
import { loadMujoco, MujocoError } from "./wasm/module.ts";

export type { MujocoEngine };

export async function createMujocoEngine(model: Model, plan: Plan, inputs: Inputs): Promise<MujocoEngine> {
  try {
    return new MujocoEngine(await loadMujoco(), model, plan, inputs);
  } catch (cause) {
    if (!(cause instanceof MujocoError)) throw cause;
    const fix = /memory/i.test(cause.message)
      ? 'close the simulations that are no longer needed, or give long rods route: "rod_vbd".'
      : /robot\d/.test(cause.message)
        ? "correct the element that MuJoCo names, in that robot's file. Robots are numbered from 0 in the order added."
        : "check the sizes and masses of the scene's free bodies and chain rods.";
    throw new BuildError(`MuJoCo cannot build the scene: ${cause.message}.`, { cause, fix });
  }
}
