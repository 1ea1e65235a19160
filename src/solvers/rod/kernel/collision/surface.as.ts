// A surface of triangles, and the places where it is locally nearest to a capsule's axis. Only those are contacts.
//
// Such a place is either on a face, straight under one of the axis's ends, or on a crease: an edge at which the surface
// folds away, seen from within the wedge between its two faces' normals. An edge inside a flat or a hollow stretch is
// never locally nearest, so nothing catches on it. (Compare the active edges of Jolt Physics.) Neither test asks which
// side is outside, so a surface may be open or have flipped faces.
//
// Faces and creases each have a tree of patches (model/shape/patch-tree.ts). A search enters only those whose cone of
// normals can point at the axis, so it visits a handful of leaves however fine the triangles are.
import { WEDGE_SLACK } from "../../settings";
import { clamp, List, Local, Vec3 } from "../math.as";

/** A disc with a thickness that holds a run of items, and the sine of the cone about its axis that holds their normals. */
@unmanaged
export class Patch {
  centre: Vec3;
  axis: Vec3;
  radius: f64;
  halfThickness: f64;
  coneSine: f64;
  first: i32;
  end: i32;
  /** The index of its second half, or 0 for a leaf. The first half follows it. */
  second: i32;
}

@unmanaged
export class Triangle {
  a: Vec3;
  b: Vec3;
  c: Vec3;
  normal: Vec3;
  /** The round wall that it stands in for, or -1. */
  wall: i32;
}

@unmanaged
export class Crease {
  start: Vec3;
  vector: Vec3;
  /** Unit vectors across it into each of its faces. At an open border they are the same. */
  intoFirst: Vec3;
  intoSecond: Vec3;
  /** The radius of the curve that a row of shallow creases stands for, or 0 at a sharp one. */
  curvatureRadius: f64;
  wall: i32;
  /** Whether it has one face alone. More of the surface may lie beside it, unwelded. */
  open: bool;
}

/** `Wall` of model/types.ts. */
@unmanaged
export class Wall {
  point: Vec3;
  tangent: Vec3;
  curvature: Vec3;
  radius: f64;
}

@unmanaged
export class Surface {
  triangles: List<Triangle>;
  triangleCount: i32;
  trianglePatches: List<Patch>;
  creases: List<Crease>;
  creaseCount: i32;
  creasePatches: List<Patch>;
  walls: List<Wall>;
  closed: bool;
}

/** A place that is locally nearest: a fraction along the axis, and the way and the distance from the surface to there. */
@unmanaged
export class Touch {
  along: f64;
  normal: Vec3;
  distance: f64;
  curvatureRadius: f64;
  wall: i32;
  /** Whether it is at a crease's end or an open border, where the neighbours may be nearer still. */
  doubtful: bool;
}

/** The nearest so many that a search has found. A tight bore has one on every face. */
@unmanaged
export class Touches {
  list: List<Touch>;
  count: i32;
  capacity: i32;
}

/** Keeps a touch in order of distance, if there is room or it is nearer than the last. */
export function insertTouch(touches: Touches, touch: Touch): void {
  let at = min(touches.count, touches.capacity - 1);
  if (at < touches.count && touches.list[at].distance <= touch.distance) return;
  touches.count = at + 1;
  for (; at > 0 && touches.list[at - 1].distance > touch.distance; at--) touches.list[at] = touches.list[at - 1];
  touches.list[at] = touch;
}

/** The patches that a search has still to enter. */
@unmanaged
export class Search {
  waiting: List<i32>;
  count: i32;

  /** Each place in the code that starts one has its own stack, deep enough for any tree. */
  @inline static start(): Search {
    const search = Local.of<Search>();
    search.waiting = changetype<List<i32>>(memory.data(256));
    search.waiting[0] = 0;
    search.count = 1;
    return search;
  }

  @inline next(): i32 {
    return this.waiting[--this.count];
  }

  /** True for a leaf. Any other patch's halves join the search. */
  @inline enter(patch: Patch, index: i32): bool {
    if (patch.second === 0) return true;
    this.waiting[this.count++] = patch.second;
    this.waiting[this.count++] = index + 1;
    return false;
  }
}

/** Whether a segment comes within `height` of a patch's slab, and within `sideways` of its disc as seen along the axis. */
export function nearsPatch(patch: Patch, head: Vec3, tail: Vec3, height: f64, sideways: f64): bool {
  const start = head - patch.centre;
  const edge = tail - head;
  const low = patch.axis.dot(start);
  const rise = patch.axis.dot(edge);
  const reach = patch.halfThickness + height;
  if (min(low, low + rise) > reach || max(low, low + rise) < -reach) return false;
  const towards = start.dot(edge) - low * rise;
  const level = edge.squaredNorm() - rise * rise;
  const along = towards >= 0 ? 0.0 : -towards >= level ? 1.0 : -towards / level;
  const width = patch.radius + sideways;
  return start.squaredNorm() - low * low + along * (2 * towards + along * level) <= width * width;
}

/** Whether a point is over a triangle, or at most `slack` beside it. */
function isOver(triangle: Triangle, point: Vec3, slack: f64): bool {
  const corners = changetype<List<Vec3>>(triangle);
  for (let k = 0; k < 3; k++) {
    const side = corners[k === 2 ? 0 : k + 1] - corners[k];
    const beyond = side.cross(triangle.normal).dot(point - corners[k]);
    if (beyond > 0 && beyond * beyond > slack * slack * side.squaredNorm()) return false;
  }
  return true;
}

export function nearestOnTriangle(triangle: Triangle, point: Vec3, nearest: Vec3): void {
  nearest.copy(point.plusTimes(triangle.normal, -triangle.normal.dot(point - triangle.a)));
  if (isOver(triangle, point, 0)) return;
  const corners = changetype<List<Vec3>>(triangle);
  let least = Infinity;
  for (let k = 0; k < 3; k++) {
    const side = corners[k === 2 ? 0 : k + 1] - corners[k];
    const onSide = corners[k].plusTimes(side, clamp(side.dot(point - corners[k]) / side.squaredNorm(), 0, 1));
    if ((point - onSide).squaredNorm() >= least) continue;
    least = (point - onSide).squaredNorm();
    nearest.copy(onSide);
  }
}

/** Adds the faces that lie straight under a point, within `range`. */
export function findFaces(surface: Surface, point: Vec3, along: f64, range: f64, touches: Touches): void {
  const touch = Local.of<Touch>();
  touch.clear();
  touch.along = along;
  for (const search = Search.start(); search.count > 0;) {
    const index = search.next();
    const patch = surface.trianglePatches[index];
    if (!nearsPatch(patch, point, point, range, range * (patch.coneSine + WEDGE_SLACK)) || !search.enter(patch, index))
      continue;
    for (let i = patch.first; i < patch.end; i++) {
      const triangle = surface.triangles[i];
      const height = triangle.normal.dot(point - triangle.a);
      touch.distance = abs(height);
      if (touch.distance >= range || !isOver(triangle, point, WEDGE_SLACK * range)) continue;
      touch.normal = triangle.normal * (height < 0 ? -1 : 1);
      touch.wall = triangle.wall;
      insertTouch(touches, touch);
    }
  }
}

/** Adds the creases that are locally nearest to the segment, or to either of its ends, within `range`. */
export function findCreases(surface: Surface, head: Vec3, tail: Vec3, range: f64, touches: Touches): void {
  if (surface.creaseCount === 0) return;
  const edge = tail - head;
  for (const search = Search.start(); search.count > 0;) {
    const index = search.next();
    const patch = surface.creasePatches[index];
    if (!nearsPatch(patch, head, tail, range, range * (patch.coneSine + WEDGE_SLACK)) || !search.enter(patch, index))
      continue;
    for (let i = patch.first; i < patch.end; i++) {
      const crease = surface.creases[i];
      const slack = WEDGE_SLACK * range;
      if (
        isOverFace(crease, crease.intoFirst, head, tail, slack) ||
        isOverFace(crease, crease.intoSecond, head, tail, slack)
      )
        continue;
      const along = nearestAlong(head, edge, crease);
      if (along > 0 && along < 1) addCrease(crease, head.plusTimes(edge, along), along, range, touches);
      addCrease(crease, head, 0, range, touches);
      addCrease(crease, tail, 1, range, touches);
    }
  }
}

/** Whether a whole segment lies beyond a crease towards one of its faces, which is then nearer. */
function isOverFace(crease: Crease, into: Vec3, head: Vec3, tail: Vec3, slack: f64): bool {
  return min(into.dot(head), into.dot(tail)) > into.dot(crease.start) + slack;
}

/** The fraction along a segment that is nearest to a crease. It may lie outside 0 to 1. */
function nearestAlong(head: Vec3, edge: Vec3, crease: Crease): f64 {
  const between = head - crease.start;
  const aa = edge.squaredNorm();
  const ab = edge.dot(crease.vector);
  const bb = crease.vector.squaredNorm();
  const skew = aa * bb - ab * ab;
  if (aa === 0) return 0;
  // Side by side, a crease is met at whichever of its ends is nearer to the segment's middle.
  const onCrease =
    skew > 1e-12 * aa * bb
      ? clamp((aa * crease.vector.dot(between) - ab * edge.dot(between)) / skew, 0, 1)
      : f64(crease.vector.dot(between) + ab / 2 > bb / 2);
  return (ab * onCrease - edge.dot(between)) / aa;
}

function addCrease(crease: Crease, point: Vec3, along: f64, range: f64, touches: Touches): void {
  const fromStart = point - crease.start;
  const onCrease = crease.vector.dot(fromStart) / crease.vector.squaredNorm();
  const offset = fromStart.plusTimes(crease.vector, -clamp(onCrease, 0, 1));
  const slack = WEDGE_SLACK * range;
  if (
    offset.squaredNorm() >= range * range ||
    offset.dot(crease.intoFirst) > slack ||
    offset.dot(crease.intoSecond) > slack
  )
    return;
  const touch = Local.of<Touch>();
  touch.along = along;
  touch.distance = offset.norm();
  if (touch.distance === 0) return;
  touch.normal = offset / touch.distance;
  touch.curvatureRadius = crease.curvatureRadius;
  touch.wall = crease.wall;
  touch.doubtful = crease.open || onCrease < 1e-9 || onCrease > 1 - 1e-9;
  insertTouch(touches, touch);
}

/** Replaces a touch's normal and distance by those of the round wall itself, for the point `point`. Behind the wall the distance is negative. */
export function meetWall(wall: Wall, point: Vec3, touch: Touch): void {
  const offset = point - wall.point;
  let arc: f64 = 0;
  const outward = Local.of<Vec3>();
  outward.copy(offset);
  for (let round = 0; round < 3; round++) {
    const rate = wall.tangent.plusTimes(wall.curvature, arc);
    arc += outward.dot(rate) / max(0.1, rate.squaredNorm() - outward.dot(wall.curvature));
    outward.copy(offset.plusTimes(wall.tangent, -arc).plusTimes(wall.curvature, -0.5 * arc * arc));
  }
  // Round its axis a bore keeps its flats, each tangent to the circle. A normal that turned there would, being frozen
  // for the step, throw the rod from side to side.
  if (wall.radius < 0) touch.normal = touch.normal.across(wall.tangent.plusTimes(wall.curvature, arc).unit()).unit();
  else touch.normal = outward.unit();
  const isBehindBore = wall.radius < 0 && outward.dot(touch.normal) > -wall.radius;
  touch.distance = isBehindBore ? -wall.radius - outward.norm() : outward.dot(touch.normal) - wall.radius;
}

/** Between steps: whether a closed surface encloses a point, by the count of triangles that a ray from it passes. */
export function encloses(surface: Surface, point: Vec3): bool {
  const ray = Vec3.of(0.4801, 0.5997, 0.6402);
  let inside = false;
  for (let i = 0; surface.closed && i < surface.triangleCount; i++) {
    const triangle = surface.triangles[i];
    const reach = triangle.normal.dot(triangle.a - point) / triangle.normal.dot(ray);
    if (reach > 0 && reach < Infinity && isOver(triangle, point.plusTimes(ray, reach), 0)) inside = !inside;
  }
  return inside;
}
