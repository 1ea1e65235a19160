/** A mesh as a careless export would give it. */
import type { Vec3 } from "../../index.ts";
import type { Triangles } from "../../math/grid-mesh.ts";

/** Unwelded and in single precision, with every third face flipped and every seventh followed by one of no area. */
export function carelessly({ vertices, faces }: Triangles): Triangles {
  const untidy = faces.flatMap((face, i) => [
    i % 3 === 0 ? face.toReversed() : face,
    ...(i % 7 === 0 ? [[face[0], face[1], face[0]]] : []),
  ]);
  return {
    vertices: untidy.flat().map((vertex) => vertices[vertex].map(Math.fround) as Vec3),
    faces: untidy.map((_, i) => [3 * i, 3 * i + 1, 3 * i + 2]),
  };
}
