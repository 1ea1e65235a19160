/** From a mesh's options to the convex hull that is simulated. */
import { BuildError } from "../math/errors.ts";
import { locate, readBytes } from "../base/files.ts";
import { convexHull } from "../model/hull.ts";
import { parseMesh } from "../model/mesh-files.ts";
import { meshVolume, type Mesh } from "../model/shapes.ts";
import { labelOf, type MeshSpec } from "../model/spec.ts";

/** A hull with this many times the mesh's volume has filled in something that matters, such as a hook's opening. */
const SUSPECT_GROWTH = 1.5;

async function readMesh(shape: MeshSpec, base?: string): Promise<Mesh> {
  const { path, vertices = [], faces = [] } = shape;
  if (path === undefined) return { vertices: Float64Array.from(vertices.flat()), faces: Int32Array.from(faces.flat()) };
  try {
    const location = locate(path, base);
    return parseMesh(await readBytes(location), location);
  } catch (cause) {
    if (!(cause instanceof BuildError)) throw cause;
    throw new BuildError(`${labelOf(shape)}: ${cause.message}`, { cause, field: "path", fix: cause.fix });
  }
}

export async function loadHull(shape: MeshSpec, base?: string): Promise<Mesh> {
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
