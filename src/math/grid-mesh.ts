/** A mesh from a formula. */
import type { Vec3 } from "./vec3.ts";

export interface Triangles {
  vertices: Vec3[];
  faces: number[][];
}

/** The surface `at(u, v)`, for u and v from 0 to 1, as 2 × `rows` × `columns` triangles. */
export function gridMesh(rows: number, columns: number, at: (u: number, v: number) => Vec3): Triangles {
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
