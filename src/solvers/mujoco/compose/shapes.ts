/** Shapes as MJCF: one body each, with its children inside it. */
import { toWxyz } from "../../../math/quat.ts";
import type { Geometry, Model, ShapeModel } from "../../../model/types.ts";
import { tag } from "../xml.ts";
import { shapeName } from "./names.ts";
import { GLIDE_MARGIN, restingSoftness } from "./softness.ts";

function sizeOf(geometry: Geometry): number[] | undefined {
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

/** The mesh that a shape's geom needs, if any. */
export function shapeAsset({ geometry, body }: ShapeModel): string {
  if (geometry.kind !== "mesh") return "";
  return tag("mesh", { name: shapeName(body), vertex: geometry.vertices, face: geometry.faces, inertia: "exact" });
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
  const { geometry, mass, restitution } = shape;
  const { kind, pos, quat, localPos, localQuat } = model.bodies[shape.body];
  const name = shapeName(shape.body);
  const geom = tag("geom", {
    type: geometry.kind,
    size: sizeOf(geometry),
    mesh: geometry.kind === "mesh" ? name : undefined,
    mass: mass > 0 && Number.isFinite(mass) ? mass : undefined,
    margin: GLIDE_MARGIN,
    solref: restingSoftness(restitution),
  });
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
