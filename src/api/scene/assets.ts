/** Reads the files that a scene names. What does the reading loads only when a scene needs it. */
import type { Assets } from "../../model/compile.ts";
import { isHollow, rodsOf, type SceneSpec } from "../../model/spec/spec.ts";

/** The triangles of a round wall stay within this fraction of the thinnest rod's radius. */
const SAG = 0.1;

/** Loads the scene's robots and meshes. Those in `known`, from an earlier state of the same scene, are kept. */
export async function loadAssets(spec: SceneSpec, known?: Assets): Promise<Assets> {
  const robots = new Map(known?.robots);
  const meshes = new Map(known?.meshes);
  const radii = rodsOf(spec).flatMap((rod) => [
    rod.radius,
    ...(rod.sections ?? []).flatMap(({ radius }) => radius ?? []),
  ]);
  const thinnest = radii.reduce((least, radius) => Math.min(least, radius), Infinity);
  for (const object of spec.objects) {
    if (object.add === "robot" && !robots.has(object.name)) {
      const { describeRobot } = await import("../../solvers/mujoco/robot/describe.ts");
      robots.set(object.name, await describeRobot(object.name, object, spec.base));
    } else if (object.add === "mesh") {
      const { loadMesh, warnOfHollows } = await import("./meshes.ts");
      const geometry = meshes.get(object.name) ?? (await loadMesh(object, spec.base));
      meshes.set(object.name, geometry);
      warnOfHollows(object, geometry, thinnest);
    } else if (isHollow(object)) {
      const { hollowSurface } = await import("../../model/shape/hollow-shapes.ts");
      meshes.set(object.name, hollowSurface(object, SAG * thinnest));
    }
  }
  return { robots, meshes };
}
