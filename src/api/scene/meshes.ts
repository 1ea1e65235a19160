/** Reads a mesh, and makes of it the hull or the surface that is simulated. */
import { BuildError } from "../../base/errors.ts";
import { locate } from "../../base/files.ts";
import { hollowDepth } from "../../model/shape/hollows.ts";
import { convexHull } from "../../model/shape/hull.ts";
import { readMeshFile } from "../../model/shape/mesh-files.ts";
import { meshVolume, type Mesh } from "../../model/shape/shapes.ts";
import { cleanSurface } from "../../model/shape/surface.ts";
import { MAX_TRIANGLES } from "../../model/spec/limits.ts";
import { isConcave, labelOf, type MeshSpec } from "../../model/spec/spec.ts";
import type { Geometry } from "../../model/types.ts";
import { figure } from "../../routes/figure.ts";

/** A hull with this many times the mesh's volume has filled in something that matters, such as a hook's opening. */
const SUSPECT_GROWTH = 1.5;
/** A mesh with no `scale` that is more metres across than this was probably drawn in millimetres. */
const SUSPECT_SIZE = 5;

/** For each hull that nothing has been said of, its mesh, and the thinnest rod for which that has been looked at. */
const unwarned = new WeakMap<Geometry, { mesh: Mesh; radius?: number }>();

async function readMesh(shape: MeshSpec, base?: string): Promise<Mesh> {
  const { path, vertices = [], faces = [] } = shape;
  if (path === undefined) return { vertices: Float64Array.from(vertices.flat()), faces: Int32Array.from(faces.flat()) };
  try {
    return await readMeshFile(locate(path, base));
  } catch (cause) {
    if (!(cause instanceof BuildError)) throw cause;
    throw new BuildError(`${labelOf(shape)}: ${cause.message}`, { cause, field: "path", fix: cause.fix });
  }
}

function warnOfUnits(shape: MeshSpec, { vertices }: Mesh): void {
  const extent = (pick: typeof Math.min, k: number): number =>
    vertices.reduce((most, value, i) => (i % 3 === k ? pick(most, value) : most), vertices[k]);
  const size = Math.max(...[0, 1, 2].map((k) => extent(Math.max, k) - extent(Math.min, k)));
  if (shape.scale !== undefined || size <= SUSPECT_SIZE) return;
  console.warn(
    `alloy-rods: ${labelOf(shape)} is ${figure(size)} m across. If it is drawn in millimetres, give scale: 0.001, and otherwise scale: 1.`,
  );
}

export async function loadMesh(shape: MeshSpec, base?: string): Promise<Geometry> {
  const { vertices, faces } = await readMesh(shape, base);
  const { scale = 1 } = shape;
  const mesh = {
    vertices: vertices.map((value, i) => value * (typeof scale === "number" ? scale : scale[i % 3])),
    faces,
  };
  const refuse = (problem: string, fix: string): never => {
    throw new BuildError(`${labelOf(shape)}: ${problem}.`, {
      field: shape.path === undefined ? "vertices" : "path",
      fix,
    });
  };
  warnOfUnits(shape, mesh);
  if (isConcave(shape)) {
    if (faces.length > 3 * MAX_TRIANGLES)
      refuse(
        `the mesh has ${faces.length / 3} triangles, over the limit of ${MAX_TRIANGLES}`,
        "export it more coarsely.",
      );
    const surface = cleanSurface(mesh);
    return surface.faces.length > 0
      ? surface
      : refuse("the mesh has no triangle with an area", "export it again, with its faces.");
  }
  const flatFix = 'give it a thickness, use add_box for a plate, or give collision: "mesh" for a sheet.';
  const hull: Geometry = {
    kind: "mesh",
    ...(convexHull(mesh.vertices) ?? refuse("the mesh is flat, so it has no volume", flatFix)),
  };
  if (faces.length > 0 && shape.collide !== false && shape.collision === undefined) unwarned.set(hull, { mesh });
  return hull;
}

/** Says once that a hull, which nobody asked for, hides what matters. `radius` is the thinnest rod's, or infinite. */
export function warnOfHollows(shape: MeshSpec, hull: Geometry, radius: number): void {
  const known = unwarned.get(hull);
  if (!known || hull.kind !== "mesh" || known.radius === radius) return;
  known.radius = radius;
  const growth = meshVolume(hull) / meshVolume(known.mesh);
  const depth = growth > SUSPECT_GROWTH || radius === Infinity ? 0 : hollowDepth(known.mesh, hull, radius);
  if (!(growth > SUSPECT_GROWTH) && depth === 0) return;
  unwarned.delete(hull);
  const volume = `has ${growth < 1000 ? `${growth.toFixed(1)} times` : "far more than"} its volume`;
  const how = depth > 0 ? `fills a hollow ${figure(1e3 * depth)} mm deep that a rod could enter` : volume;
  console.warn(
    `alloy-rods: ${labelOf(shape)} collides as its convex hull, which ${how}. ` +
      'To keep its hollows give collision: "mesh", or to keep the hull, collision: "convex".',
  );
}
