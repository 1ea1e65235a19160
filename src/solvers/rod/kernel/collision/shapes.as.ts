// The shapes that rods can touch, and the signed distance from a point to each convex one, in the shape's own frame.
import { clamp, List, Local, Vec3 } from "../math.as";
import { nearestOnTriangle, Surface, Triangle } from "./surface.as";

export enum ShapeKind {
  PLANE,
  /** A sphere is a capsule of no height. */
  CAPSULE,
  BOX,
  CYLINDER,
  HULL,
  /** It need not be convex, and has no inside: see surface.as.ts. */
  SURFACE,
  /** One of a surface's, while it is swept. */
  TRIANGLE,
}

@unmanaged
export class HullEdge {
  start: Vec3;
  vector: Vec3;
  /** In the face's plane, away from the face. */
  outward: Vec3;
}

/** A triangle of a convex mesh. */
@unmanaged
export class HullFace {
  normal: Vec3;
  offset: f64;
  edges: List<HullEdge>;
  /** The faces that share a vertex with it. */
  neighbours: List<i32>;
  neighbourCount: i32;

  @inline heightOf(point: Vec3): f64 {
    return this.normal.dot(point) - this.offset;
  }
}

/** Capsules and cylinders stand along z, and a plane faces it. */
@unmanaged
export class Shape {
  kind: i32;
  poseIndex: i32;
  /** Shapes that cannot move against each other share a group. */
  group: i32;
  /** A box about it, and its farthest point's distance from its origin. */
  centre: Vec3;
  halfExtents: Vec3;
  reach: f64;
  radius: f64;
  halfHeight: f64;
  /** Whether its surface runs like a conveyor's, and then its velocity at the origin and its spin, in its own frame. */
  conveys: bool;
  surfaceVelocity: Vec3;
  surfaceSpin: Vec3;
  faces: List<HullFace>;
  faceCount: i32;
  /** Where the next walk over a hull starts, or -1. A run of queries resets it first, so that no run depends on another. */
  lastFace: i32;
  /** The face that last kept something clear of a hull. It is tried first, which changes no result. */
  clearingFace: i32;
  surface: Surface;
}

/** The surface's nearest point to some point. */
@unmanaged
export class SurfacePoint {
  /** Outwards. */
  normal: Vec3;
  /** Negative inside. */
  distance: f64;
  /** The surface's radius there if it is round, and 0 on faces and edges. */
  curvatureRadius: f64;
}

export function distanceToShape(shape: Shape, point: Vec3, nearest: SurfacePoint): void {
  nearest.curvatureRadius = 0;
  if (shape.kind === ShapeKind.BOX) distanceToBounds(shape, point, nearest);
  else if (shape.kind === ShapeKind.CAPSULE) distanceToCapsule(shape, point, nearest);
  else if (shape.kind === ShapeKind.CYLINDER) distanceToCylinder(shape, point, nearest);
  else if (shape.kind === ShapeKind.HULL) distanceToHull(shape, point, nearest);
  else if (shape.kind === ShapeKind.TRIANGLE) distanceToTriangle(shape.surface.triangles[0], point, nearest);
  else {
    nearest.normal = Vec3.axis(2);
    nearest.distance = point.z;
  }
}

/** A lower bound on the distance that is quick for every kind of shape. */
export function leastDistance(shape: Shape, point: Vec3): f64 {
  const nearest = Local.of<SurfacePoint>();
  if (shape.kind >= ShapeKind.HULL) distanceToBounds(shape, point, nearest);
  else distanceToShape(shape, point, nearest);
  return nearest.distance;
}

/** Whether one side of a box, or one face of a hull, has all four points beyond it by more than `range`. */
export function keepsClear(shape: Shape, a: Vec3, b: Vec3, c: Vec3, d: Vec3, range: f64): bool {
  for (let k = 0; k < 3; k++) {
    const reach = shape.halfExtents[k] + range;
    if (min(min(a[k], b[k]), min(c[k], d[k])) - shape.centre[k] > reach) return true;
    if (shape.centre[k] - max(max(a[k], b[k]), max(c[k], d[k])) > reach) return true;
  }
  for (let tried = 0, index = shape.clearingFace; tried < shape.faceCount; tried++) {
    const face = shape.faces[index];
    if (face.heightOf(a) > range && face.heightOf(b) > range && face.heightOf(c) > range && face.heightOf(d) > range) {
      shape.clearingFace = index;
      return true;
    }
    if (++index === shape.faceCount) index = 0;
  }
  return false;
}

function beyondSide(coordinate: f64, beyond: f64): f64 {
  return beyond > 0 ? (coordinate < 0 ? -beyond : beyond) : 0;
}

function distanceToBounds(shape: Shape, point: Vec3, nearest: SurfacePoint): void {
  const p = point - shape.centre;
  const beyond = Vec3.of(abs(p.x), abs(p.y), abs(p.z)) - shape.halfExtents;
  const outside = Vec3.of(beyondSide(p.x, beyond.x), beyondSide(p.y, beyond.y), beyondSide(p.z, beyond.z));
  if (outside.squaredNorm() > 0) {
    nearest.distance = outside.norm();
    nearest.normal = outside / nearest.distance;
    return;
  }
  const axis = beyond.x >= beyond.y && beyond.x >= beyond.z ? 0 : beyond.y >= beyond.z ? 1 : 2;
  nearest.distance = beyond[axis];
  nearest.normal = Vec3.zero();
  nearest.normal[axis] = p[axis] < 0 ? -1 : 1;
}

function distanceToCapsule(shape: Shape, point: Vec3, nearest: SurfacePoint): void {
  const fromAxis = Vec3.of(point.x, point.y, point.z - clamp(point.z, -shape.halfHeight, shape.halfHeight));
  const distance = fromAxis.norm();
  nearest.normal = distance > 0 ? fromAxis / distance : Vec3.axis(0);
  nearest.distance = distance - shape.radius;
  nearest.curvatureRadius = shape.radius;
}

function distanceToTriangle(triangle: Triangle, point: Vec3, nearest: SurfacePoint): void {
  nearestOnTriangle(triangle, point, nearest.normal);
  const offset = point - nearest.normal;
  nearest.distance = offset.norm();
  nearest.normal = nearest.distance > 0 ? offset / nearest.distance : triangle.normal;
}

function distanceToCylinder(shape: Shape, point: Vec3, nearest: SurfacePoint): void {
  const fromAxis = sqrt(point.x * point.x + point.y * point.y);
  const side = fromAxis - shape.radius;
  const cap = abs(point.z) - shape.halfHeight;
  const onRim = side > 0 && cap > 0;
  nearest.distance = onRim ? sqrt(side * side + cap * cap) : max(side, cap);
  const outward = onRim ? side / nearest.distance : side > cap ? 1.0 : 0.0;
  const upward = onRim ? cap / nearest.distance : 1 - outward;
  nearest.normal.x = fromAxis > 0 ? (outward * point.x) / fromAxis : outward;
  nearest.normal.y = fromAxis > 0 ? (outward * point.y) / fromAxis : 0;
  nearest.normal.z = point.z < 0 ? -upward : upward;
  if (upward === 0) nearest.curvatureRadius = shape.radius;
}

/** The best that a walk over a hull has found: a face that the point lies over, or else the vector from an edge. */
@unmanaged
class HullWalk {
  overFace: bool;
  squaredDistance: f64;
  fromEdge: Vec3;
}

/** Walks downhill over the faces. Among those that see the point, distance has no minimum but the true one. */
function distanceToHull(shape: Shape, point: Vec3, nearest: SurfacePoint): void {
  const faces = shape.faces;
  const walk = Local.of<HullWalk>();
  let face = shape.lastFace;
  if (face < 0 || faces[face].heightOf(point) <= 0) face = outermostFace(shape, point);
  // From inside, the nearest face is the one that the point is least far behind.
  walk.overFace = faces[face].heightOf(point) <= 0;
  if (!walk.overFace) {
    walk.squaredDistance = Infinity;
    improves(faces[face], point, walk);
    for (let previous = -1; previous !== face && !walk.overFace;) {
      previous = face;
      const from = faces[face];
      for (let i = 0; i < from.neighbourCount && !walk.overFace; i++) {
        if (improves(faces[from.neighbours[i]], point, walk)) face = from.neighbours[i];
      }
    }
    shape.lastFace = face;
  }
  nearest.distance = walk.overFace ? faces[face].heightOf(point) : sqrt(walk.squaredDistance);
  nearest.normal = walk.overFace ? faces[face].normal : walk.fromEdge / nearest.distance;
}

function outermostFace(shape: Shape, point: Vec3): i32 {
  let outermost = 0;
  let greatest = -Infinity;
  for (let face = 0; face < shape.faceCount; face++) {
    const height = shape.faces[face].heightOf(point);
    if (height <= greatest) continue;
    greatest = height;
    outermost = face;
  }
  return outermost;
}

/** Whether this face sees the point and is nearer than the best so far. If so it becomes the best. */
function improves(face: HullFace, point: Vec3, walk: HullWalk): bool {
  const height = face.heightOf(point);
  if (height <= 0 || height * height > walk.squaredDistance) return false;
  let improved = false;
  walk.overFace = true;
  for (let i = 0; i < 3; i++) {
    const edge = face.edges[i];
    const fromStart = point - edge.start;
    if (fromStart.dot(edge.outward) <= 0) continue;
    walk.overFace = false;
    const fromEdge = fromStart.plusTimes(
      edge.vector,
      -clamp(fromStart.dot(edge.vector) / edge.vector.squaredNorm(), 0, 1),
    );
    if (fromEdge.squaredNorm() >= walk.squaredDistance) continue;
    improved = true;
    walk.squaredDistance = fromEdge.squaredNorm();
    walk.fromEdge = fromEdge;
  }
  return walk.overFace || improved;
}
