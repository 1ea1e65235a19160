/** The inertia of a solid of uniform density. */
import { add, cross, dot, norm, scale, subtract, vec3At, type Vec3 } from "../../math/vec3.ts";
import type { Geometry } from "../types.ts";
import { volumeOf, type Mesh } from "./shapes.ts";

/** In the solid's frame, about its centre of mass. */
export interface Inertia {
  centre: Vec3;
  /** The tensor's diagonal in kg m², and its entries yz, zx and xy. */
  inertia: Vec3;
  products: Vec3;
}

const ZERO: Vec3 = [0, 0, 0];

/** From the mean squares of x, y and z, and the means of yz, zx and xy. */
function fromSpread(mass: number, centre: Vec3, [xx, yy, zz]: Vec3, mixed: Vec3 = ZERO): Inertia {
  return { centre, inertia: scale([yy + zz, zz + xx, xx + yy], mass), products: scale(mixed, -mass) };
}

const squares = ([x, y, z]: Vec3): Vec3 => [x * x, y * y, z * z];
const mixedProducts = ([x, y, z]: Vec3): Vec3 => [y * z, z * x, x * y];

/**
 * Sums the tetrahedra from the origin to each face, or for a `sheet` the faces themselves. Over one of n corners v, the
 * mean of p p' is (Σ v v' + (Σ v)(Σ v)') / (n (n + 1)).
 */
function meshInertia({ vertices, faces }: Mesh, mass: number, sheet: boolean): Inertia {
  const corners = sheet ? 3 : 4;
  let [volume, first, second, mixed] = [0, ZERO, ZERO, ZERO];
  for (let at = 0; at < faces.length; at += 3) {
    const [a, b, c] = [0, 1, 2].map((k) => vec3At(vertices, 3 * faces[at + k]));
    const [own, sum] = [sheet ? norm(cross(subtract(b, a), subtract(c, a))) : dot(a, cross(b, c)), add(add(a, b), c)];
    volume += own;
    first = add(first, scale(sum, own / corners));
    for (const point of [a, b, c, sum]) {
      second = add(second, scale(squares(point), own / (corners * (corners + 1))));
      mixed = add(mixed, scale(mixedProducts(point), own / (corners * (corners + 1))));
    }
  }
  const centre = scale(first, 1 / volume);
  const central = (moment: Vec3, ofCentre: Vec3): Vec3 => subtract(scale(moment, 1 / volume), ofCentre);
  return fromSpread(mass, centre, central(second, squares(centre)), central(mixed, mixedProducts(centre)));
}

/** `mass` is in kg. A plane has no inertia. */
export function inertiaOf(geometry: Geometry, mass: number): Inertia {
  switch (geometry.kind) {
    case "plane":
      return fromSpread(mass, ZERO, ZERO);
    case "mesh":
    case "surface":
      return meshInertia(geometry, mass, geometry.kind === "surface" && !geometry.closed);
    case "box":
      return fromSpread(mass, ZERO, scale(squares(geometry.halfExtents), 1 / 3));
    default: {
      // A cylinder between two half balls, either of which may be missing.
      const [r, h] = [geometry.radius, geometry.kind === "sphere" ? 0 : geometry.halfHeight];
      const straight = (2 * Math.PI * r * r * h) / volumeOf(geometry);
      const across = (straight * r * r) / 4 + ((1 - straight) * r * r) / 5;
      const along = (straight * h * h) / 3 + (1 - straight) * (h * h + (3 * h * r) / 4 + (r * r) / 5);
      return fromSpread(mass, ZERO, [across, across, along]);
    }
  }
}
