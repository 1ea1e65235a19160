/** A winding vessel of 6 mm bore that narrows to 4 mm, as an open surface such as a scan gives. */
import { add, cross, distance, normalize, scale, subtract, type Vec3 } from "../math/vec3.ts";
import { gridMesh, type Triangles } from "../math/grid-mesh.ts";

/** Its axis, for `s` from 0 to 1. It sets off from the origin along x, and winds in y and z. */
export function vesselAxis(s: number): Vec3 {
  return [0.24 * s, 0.05 * Math.sin(1.5 * Math.PI * s) ** 2 * s ** 0.5, 0.04 * Math.sin(Math.PI * s) ** 2];
}

/** In metres. */
export const VESSEL_LENGTH = Array.from({ length: 500 }, (_, i) =>
  distance(vesselAxis(i / 500), vesselAxis((i + 1) / 500)),
).reduce((sum, length) => sum + length);

export function vesselMesh(triangles: number): Triangles {
  const sides = Math.round(Math.sqrt(triangles / 8));
  return gridMesh(Math.round(triangles / (2 * sides)), sides, (s, turn) => {
    const tangent = normalize(subtract(vesselAxis(s + 1e-6), vesselAxis(s)));
    const across = normalize(cross([0, 0, 1], tangent));
    const [radius, angle] = [0.003 - 0.001 * s, 2 * Math.PI * turn];
    const outward = add(scale(across, Math.cos(angle)), scale(cross(tangent, across), Math.sin(angle)));
    return add(vesselAxis(s), scale(outward, radius));
  });
}
