/** Reads the files that a scene names. What does the reading loads only when a scene needs it. */
import type { Assets } from "../model/compile.ts";
import type { SceneSpec } from "../model/spec.ts";

/** Loads the scene's robots and meshes. Those in `known`, from an earlier state of the same scene, are kept. */
export async function loadAssets(spec: SceneSpec, known?: Assets): Promise<Assets> {
  const robots = new Map(known?.robots);
  const meshes = new Map(known?.meshes);
  for (const object of spec.objects) {
    if (object.add === "robot" && !robots.has(object.name)) {
      const { describeRobot } = await import("../solvers/mujoco/robot/describe.ts");
      robots.set(object.name, await describeRobot(object.name, object, spec.base));
    } else if (object.add === "mesh" && !meshes.has(object.name)) {
      const { loadHull } = await import("./meshes.ts");
      meshes.set(object.name, await loadHull(object, spec.base));
    }
  }
  return { robots, meshes };
}
