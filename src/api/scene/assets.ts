/** Reads the files that a scene names. What does the reading loads only when a scene needs it. */
import { BuildError } from "../../base/errors.ts";
import { locate } from "../../base/files.ts";
import type { Assets } from "../../model/compile.ts";
import { meshVolume, type Mesh } from "../../model/shape/shapes.ts";
import { labelOf, type MeshSpec, type SceneSpec } from "../../model/spec/spec.ts";

/** Loads the scene's robots and meshes. Those in `known`, from an earlier state of the same scene, are kept. */
export async function loadAssets(spec: SceneSpec, known?: Assets): Promise<Assets> {
  const robots = new Map(known?.robots);
  const meshes = new Map(known?.meshes);
  for (const object of spec.objects) {
    if (object.add === "robot" && !robots.has(object.name)) {
      const { describeRobot } = await import("../../solvers/mujoco/robot/describe.ts");
      robots.set(object.name, await describeRobot(object.name, object, spec.base));
    } else if (object.add === "mesh" && !meshes.has(object.name)) {
      meshes.set(object.name, await loadHull(object, spec.base));
    }
  }
  return { robots, meshes };
}

/** A hull with this many times the mesh's volume has filled in something that matters, such as a hook's opening. */
const SUSPECT_GROWTH = 1.5;

async function readMesh(shape: MeshSpec, base?: string): Promise<Mesh> {
  const { path, vertices = [], faces = [] } = shape;
  if (path === undefined) return { vertices: Float64Array.from(vertices.flat()), faces: Int32Array.from(faces.flat()) };
  const { readMeshFile } = await import("../../model/shape/mesh-files.ts");
  try {
    return await readMeshFile(locate(path, base));
  } catch (cause) {
    if (!(cause instanceof BuildError)) throw cause;
    throw new BuildError(`${labelOf(shape)}: ${cause.message}`, { cause, field: "path", fix: cause.fix });
  }
}

/** The convex hull that is simulated for a mesh. */
async function loadHull(shape: MeshSpec, base?: string): Promise<Mesh> {
  const { convexHull } = await import("../../model/shape/hull.ts");
  const { vertices, faces } = await readMesh(shape, base);
  const { scale = 1 } = shape;
  const scaled = vertices.map((value, i) => value * (typeof scale === "number" ? scale : scale[i % 3]));
  const hull = convexHull(scaled);
  if (!hull) {
    throw new BuildError(`${labelOf(shape)}: the mesh is flat, so it has no volume.`, {
      field: shape.path === undefined ? "vertices" : "path",
      fix: "give it a thickness, or use add_box for a plate.",
    });
  }
  const growth = meshVolume(hull) / meshVolume({ vertices: scaled, faces });
  if (faces.length > 0 && growth > SUSPECT_GROWTH && shape.collide !== false) {
    const size = growth < 1000 ? `${growth.toFixed(1)} times` : "far more than";
    console.warn(
      `alloy-rods: ${labelOf(shape)} collides as its convex hull, which has ${size} its volume. ` +
        "To keep its hollows, add it as several convex parts joined by parent.",
    );
  }
  return hull;
}
