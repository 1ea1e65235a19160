/** Shapes as MJCF: one body each, with its children inside it. */
import { IDENTITY, quatAt, toWxyz } from "../../../math/quat.ts";
import { convexParts } from "../../../model/shape/convex-parts.ts";
import { inertiaOf } from "../../../model/shape/inertia.ts";
import type { ConvexPart, Model, ShapeModel, Surface } from "../../../model/types.ts";
import { tag } from "../xml.ts";
import { shapeName } from "./names.ts";
import { GLIDE_MARGIN, restingSoftness } from "./softness.ts";

function sizeOf(geometry: ConvexPart["geometry"]): number[] | undefined {
  switch (geometry.kind) {
    case "plane":
      return [0, 0, 1];
    case "sphere":
      return [geometry.radius];
    case "box":
      return geometry.halfExtents;
    case "cylinder":
    case "capsule":
      return [geometry.radius, Math.max(geometry.halfHeight, 1e-9)];
    case "mesh":
      return undefined;
  }
}

const decomposed = new WeakMap<Surface, ConvexPart[]>();

/** A shape's geoms. */
export function partsOf({ geometry, collide }: ShapeModel): ConvexPart[] {
  if (geometry.kind !== "surface") return [{ geometry, pos: [0, 0, 0], quat: quatAt(IDENTITY) }];
  if (!collide) return [];
  if (!decomposed.has(geometry)) decomposed.set(geometry, geometry.parts ?? convexParts(geometry));
  return decomposed.get(geometry) as ConvexPart[];
}

/** The meshes that a shape's geoms need. A thin part of a surface has no volume to weigh. */
export function shapeAsset(shape: ShapeModel): string {
  const inertia = shape.geometry.kind === "surface" ? "shell" : "exact";
  const meshes = partsOf(shape).map(({ geometry }, part) =>
    geometry.kind === "mesh"
      ? tag("mesh", { name: meshName(shape, part), vertex: geometry.vertices, face: geometry.faces, inertia })
      : "",
  );
  return meshes.join("");
}

const meshName = ({ body }: ShapeModel, part: number): string => `${shapeName(body)}.${part}`;

/** A surface's parts overlap and leave gaps, so its inertia is written out. */
function solidOf(shape: ShapeModel): string[] {
  const { geometry: whole, mass, restitution } = shape;
  const weighed = mass > 0 && Number.isFinite(mass);
  const geoms = partsOf(shape).map(({ geometry, pos, quat }, part) =>
    tag("geom", {
      type: geometry.kind,
      size: sizeOf(geometry),
      mesh: geometry.kind === "mesh" ? meshName(shape, part) : undefined,
      ...(whole.kind === "surface" ? { pos, quat: toWxyz(quat) } : { mass: weighed ? mass : undefined }),
      margin: GLIDE_MARGIN,
      solref: restingSoftness(restitution),
    }),
  );
  if (whole.kind !== "surface") return geoms;
  const {
    centre,
    inertia,
    products: [yz, zx, xy],
  } = inertiaOf(whole, mass);
  // A flat sheet's moments only just satisfy the triangle inequality, which rounding must not break.
  const margin = 1e-6 * Math.max(...inertia);
  return [
    tag("inertial", { mass, pos: centre, fullinertia: [...inertia.map((moment) => moment + margin), xy, zx, yz] }),
    ...geoms,
  ];
}

/** For each model, the shapes on each of its bodies. */
const loads = new WeakMap<Model, ShapeModel[][]>();

/** The shapes that are fixed to a body. */
export function carriedBy(model: Model, carrier: number): readonly ShapeModel[] {
  let carried = loads.get(model);
  if (!carried) {
    loads.set(model, (carried = model.bodies.map(() => [])));
    for (const shape of model.shapes) {
      const on = model.bodies[shape.body].carrier;
      if (on !== shape.body) carried[on].push(shape);
    }
  }
  return carried[carrier] ?? [];
}

/** A shape's body, with the `mounts` of the robots on it. A kinematic one has a free joint, so that its velocity reaches its contacts. */
export function shapeBody(model: Model, shape: ShapeModel, mounts: string[] = []): string {
  const { kind, pos, quat, localPos, localQuat } = model.bodies[shape.body];
  const name = shapeName(shape.body);
  const geom = solidOf(shape);
  if (kind === "child") return tag("body", { name, pos: localPos, quat: toWxyz(localQuat) }, geom);
  const carried = carriedBy(model, shape.body).map((part) => shapeBody(model, part));
  return tag(
    "body",
    { name, pos, quat: toWxyz(quat) },
    kind === "static" ? "" : tag("freejoint"),
    geom,
    carried,
    mounts,
  );
}
