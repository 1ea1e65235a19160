/** Meshes for laws: a patch of any surface, and the same as a careless export would give it. */
import type { Vec3 } from "../../index.ts";

export interface Triangles {
  vertices: Vec3[];
  faces: number[][];
}

/** The surface `at(u, v)`, for u and v from 0 to 1, as 2 × `rows` × `columns` triangles. */
export function patch(rows: number, columns: number, at: (u: number, v: number) => Vec3): Triangles {
  const width = columns + 1;
  const vertices = Array.from({ length: (rows + 1) * width }, (_, i) =>
    at(Math.floor(i / width) / rows, (i % width) / columns),
  );
  const faces = Array.from({ length: rows * columns }, (_, cell) => {
    const corner = cell + Math.floor(cell / columns);
    return [
      [corner, corner + width, corner + width + 1],
      [corner, corner + width + 1, corner + 1],
    ];
  });
  return { vertices, faces: faces.flat() };
}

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
