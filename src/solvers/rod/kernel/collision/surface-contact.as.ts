// A capsule against a surface of triangles: its manifold, and the proof that it does not pass through.
//
// The manifold is the places that are locally nearest (surface.as.ts), less those that repeat another. So a capsule that
// lies on a flat stretch has one point at each end, as on a box, whatever the triangles under it.
// The path is swept against each triangle that it comes near, as against any convex shape (continuous.as.ts).
import {
  CROSSED_DISTANCE,
  MAX_ROLLING_RADIUS,
  PROUD_DEPTH,
  SAFE_FRACTION,
  SAME_FACE_COSINE,
  SAME_WALL_COSINE,
  SPECULATIVE_DISTANCE,
} from "../../settings";
import { addContacts } from "../contact-rows.as";
import { clamp, List, Local, Vec3 } from "../math.as";
import { World } from "../world.as";
import { noteCrossing, timeOfImpact } from "./continuous.as";
import { Axis, collide, Manifold, ManifoldPoint, Pair } from "./manifold.as";
import { Shape, ShapeKind } from "./shapes.as";
import {
  encloses,
  findCreases,
  findFaces,
  insertTouch,
  meetWall,
  nearsPatch,
  Search,
  Surface,
  Touch,
  Touches,
  Triangle,
} from "./surface.as";

/** The most touches that a search keeps, and the most points of a manifold. */
const MOST_TOUCHES = 32;
const MOST_POINTS = 10;

@unmanaged
class SurfaceManifold {
  points: List<ManifoldPoint>;
  count: i32;
}

// eslint-disable-next-line @typescript-eslint/no-extraneous-class -- TypeScript allows @inline only on a method
class Fresh {
  /** Each place in the code that asks has its own memory. */
  @inline static touches(): Touches {
    const touches = Local.of<Touches>();
    touches.list = changetype<List<Touch>>(memory.data(MOST_TOUCHES * i32(offsetof<Touch>()), 16));
    touches.capacity = MOST_TOUCHES;
    touches.count = 0;
    return touches;
  }
}

/** Gives the pair its contacts, and counts it if it nearly or really crosses. */
export function meetSurface(world: World, pair: Pair): void {
  const axis = pair.a;
  const manifold = Local.of<SurfaceManifold>();
  manifold.points = changetype<List<ManifoldPoint>>(memory.data(MOST_POINTS * i32(offsetof<ManifoldPoint>()), 16));
  pair.range = pair.radiusSum + SPECULATIVE_DISTANCE * world.minRadius;
  const nearest = collideSurface(pair, 1, manifold);
  const travel = sqrt(max(axis.headMotion.squaredNorm(), axis.tailMotion.squaredNorm()));
  const isSafe = nearest - travel >= SAFE_FRACTION * pair.radiusSum && !world.contacts.depenetrating;
  const time = isSafe ? -1.0 : sweep(world, pair, travel);
  if (time >= 0) {
    // It takes the contacts of its first touch, which know the side that it came from, with their gaps at the step's end.
    collideSurface(pair, time, manifold);
    for (let i = 0; i < manifold.count; i++) {
      const point = manifold.points[i];
      point.distance += (1 - time) * point.normal.dot(axis.headMotion.lerp(axis.tailMotion, point.along));
    }
  }
  if (manifold.count > 0) addContacts(world, pair, manifold.points, manifold.count);
}

/** Finds the manifold at `time`. Gives the least distance, or the range if nothing is within it. */
function collideSurface(pair: Pair, time: f64, manifold: SurfaceManifold): f64 {
  const surface = changetype<Shape>(pair.shape).surface;
  const axis = pair.a;
  const found = Fresh.touches();
  axis.placeAt(time);
  manifold.count = 0;
  const length = axis.edge.norm();
  findFaces(surface, axis.head, 0, pair.range, found);
  if (length > 0) findFaces(surface, axis.tail, 1, pair.range, found);
  findCreases(surface, axis.head, axis.tail, pair.range, found);
  if (found.count === 0) return pair.range;

  const touches = Fresh.touches();
  for (let i = 0; i < found.count; i++) {
    const touch = found.list[i];
    if (touch.doubtful && isOvershadowed(surface, axis, found, i)) continue;
    if (touch.wall >= 0) followWall(surface, axis, touch);
    // A thick rod's range reaches through a thin wall to its other side.
    if (touch.distance < 0) continue;
    if (length > 0 || touch.along === 0) insertTouch(touches, touch);
  }
  // The ends come first, since they may make a point between them needless.
  for (let i = 0; i < touches.count; i++)
    if (isAtEnd(touches.list[i].along)) addPoint(manifold, touches.list[i], length);
  for (let i = 0; i < touches.count; i++) {
    const touch = touches.list[i];
    if (!isAtEnd(touch.along) && standsProud(manifold, touch, pair.radiusSum)) addPoint(manifold, touch, length);
  }
  for (let i = 0; i < manifold.count; i++) {
    const point = manifold.points[i];
    if (isAtEnd(point.along) && alikeAt(manifold, 1 - point.along, point.normal) >= 0) point.span = length / 2;
  }
  return found.list[0].distance;
}

function isAtEnd(along: f64): bool {
  return along === 0 || along === 1;
}

/** Whether more of the surface, on the same side, is nearer to a doubtful touch's point of the axis. */
function isOvershadowed(surface: Surface, axis: Axis, found: Touches, index: i32): bool {
  const touch = found.list[index];
  const point = axis.head.plusTimes(axis.edge, touch.along);
  const onSurface = point.plusTimes(touch.normal, -touch.distance);
  for (let i = 0; i < index; i++) {
    const nearer = found.list[i];
    const itsPoint = axis.head.plusTimes(axis.edge, nearer.along);
    // Behind the plane of a nearer touch that is close by, it cannot be reached first.
    const isBehind = nearer.normal.dot(onSurface - itsPoint) + nearer.distance < 1e-3 * nearer.distance;
    if (isBehind && (itsPoint - point).norm() < touch.distance) return true;
  }
  const under = Fresh.touches();
  if (!isAtEnd(touch.along)) findFaces(surface, point, 0, touch.distance * (1 - 1e-7), under);
  for (let i = 0; i < under.count; i++) if (under.list[i].normal.dot(touch.normal) > 0.5) return true;
  return false;
}

/** Moves a touch from its triangles to the round wall. Between the ends it also slides to where the axis is tangent to that. */
function followWall(surface: Surface, axis: Axis, touch: Touch): void {
  const wall = surface.walls[touch.wall];
  const beside = Local.of<Touch>();
  const length = axis.edge.norm();
  const stride = 1e-3 * abs(wall.radius);
  meetWall(wall, axis.head.plusTimes(axis.edge, touch.along), touch);
  touch.curvatureRadius = 0;
  for (let round = 0; round < 2 && touch.distance > 0 && !isAtEnd(touch.along); round++) {
    beside.copy(touch);
    meetWall(wall, axis.head.plusTimes(axis.edge, touch.along + stride / length), beside);
    const slope = touch.normal.dot(axis.edge) / length;
    const bend = (beside.normal.dot(axis.edge) / length - slope) / stride;
    if (!(bend > 0)) return;
    const shift = clamp(slope / bend, -abs(wall.radius), abs(wall.radius));
    touch.along = clamp(touch.along - shift / length, 0, 1);
    meetWall(wall, axis.head.plusTimes(axis.edge, touch.along), touch);
    touch.curvatureRadius = max(0, 1 / bend - touch.distance);
  }
}

/** The manifold's nearest point at one end whose normal is roughly this one, or -1. */
function alikeAt(manifold: SurfaceManifold, end: f64, normal: Vec3): i32 {
  for (let i = 0; i < manifold.count; i++) {
    if (manifold.points[i].along === end && manifold.points[i].normal.dot(normal) > SAME_WALL_COSINE) return i;
  }
  return -1;
}

/** Whether a touch between the ends is nearer than the straight line between their own, or faces another way. */
function standsProud(manifold: SurfaceManifold, touch: Touch, radius: f64): bool {
  const head = alikeAt(manifold, 0, touch.normal);
  const tail = alikeAt(manifold, 1, touch.normal);
  if (head < 0 || tail < 0) return true;
  const line = (1 - touch.along) * manifold.points[head].distance + touch.along * manifold.points[tail].distance;
  return touch.distance < line - PROUD_DEPTH * radius;
}

/** Adds a touch, unless it repeats a nearer one. The two faces of a shallow groove both count, but no third like them. */
function addPoint(manifold: SurfaceManifold, touch: Touch, length: f64): void {
  let alike = 0;
  for (let i = 0; i < manifold.count; i++) {
    const other = manifold.points[i];
    if (isAtEnd(touch.along) ? other.along !== touch.along : isAtEnd(other.along)) continue;
    const cosine = other.normal.dot(touch.normal);
    if (cosine > SAME_FACE_COSINE && abs(other.along - touch.along) * length < touch.distance) return;
    if (cosine > SAME_WALL_COSINE) alike++;
  }
  if (alike > 1 || manifold.count === MOST_POINTS) return;
  const point = manifold.points[manifold.count++];
  point.clear();
  point.along = touch.along;
  point.normal = touch.normal;
  point.distance = touch.distance;
  point.curvatureRadius = min(touch.curvatureRadius, MAX_ROLLING_RADIUS * length);
}

/** Whether the whole path stays beyond `level` on one side of a triangle's plane. */
function passesBy(triangle: Triangle, axis: Axis, level: f64): bool {
  const head = triangle.normal.dot(axis.startHead - triangle.a);
  const tail = triangle.normal.dot(axis.startTail - triangle.a);
  const lastHead = head + triangle.normal.dot(axis.headMotion);
  const lastTail = tail + triangle.normal.dot(axis.tailMotion);
  return (
    min(min(head, tail), min(lastHead, lastTail)) > level || max(max(head, tail), max(lastHead, lastTail)) < -level
  );
}

/** The time at which the capsule first touches any triangle that its axis comes unsafely near, or -1 if there is none. */
function sweep(world: World, pair: Pair, travel: f64): f64 {
  const whole = changetype<Shape>(pair.shape);
  const axis = pair.a;
  const safe = SAFE_FRACTION * pair.radiusSum;
  const head = axis.startHead.plusTimes(axis.headMotion, 0.5);
  const tail = axis.startTail.plusTimes(axis.tailMotion, 0.5);
  const one = Local.of<Shape>();
  const manifold = Local.of<Manifold>();
  one.kind = ShapeKind.TRIANGLE;
  pair.shape = one;
  let first: f64 = -1;
  let crosses = false;
  for (const search = Search.start(); search.count > 0;) {
    const index = search.next();
    const patch = whole.surface.trianglePatches[index];
    const rise = max(abs(patch.axis.dot(axis.headMotion)), abs(patch.axis.dot(axis.tailMotion)));
    if (!nearsPatch(patch, head, tail, safe + rise / 2, safe + travel / 2) || !search.enter(patch, index)) continue;
    for (let i = patch.first; i < patch.end; i++) {
      one.surface.triangles = changetype<List<Triangle>>(whole.surface.triangles[i]);
      if (passesBy(whole.surface.triangles[i], axis, safe) || timeOfImpact(pair, safe, manifold) < 0) continue;
      crosses = crosses || noteCrossing(world, pair);
      const time = max(0, timeOfImpact(pair, pair.radiusSum, manifold));
      first = first < 0 ? time : min(first, time);
      if (world.contacts.depenetrating && manifold.first.distance < CROSSED_DISTANCE * pair.minRadius)
        notePiercing(world, pair, whole.surface.triangles[i]);
    }
  }
  pair.shape = whole;
  if (first >= 0) world.contacts.nearMisses++;
  return first;
}

/** An axis that has been put through a face has no side to be pushed out to, so it counts as an overlap that is too deep. */
function notePiercing(world: World, pair: Pair, triangle: Triangle): void {
  const head = triangle.normal.dot(pair.a.startHead - triangle.a);
  const tail = triangle.normal.dot(pair.a.startTail - triangle.a);
  if (min(head, tail) > -CROSSED_DISTANCE * pair.minRadius || max(head, tail) < CROSSED_DISTANCE * pair.minRadius)
    return;
  world.stats.peakDepth = max(world.stats.peakDepth, 2 * pair.minRadius);
  world.stats.peakDepthFraction = max(world.stats.peakDepthFraction, 2);
  world.stats.deepestPair = pair.key;
}

/** Between steps: whether a capsule's axis is within `level` of a surface, or inside the solid that it encloses. */
export function isSunkInSurface(pair: Pair, level: f64): bool {
  const whole = changetype<Shape>(pair.shape);
  const axis = pair.a;
  const one = Local.of<Shape>();
  const manifold = Local.of<Manifold>();
  one.kind = ShapeKind.TRIANGLE;
  pair.shape = one;
  for (const search = Search.start(); search.count > 0;) {
    const index = search.next();
    const patch = whole.surface.trianglePatches[index];
    if (!nearsPatch(patch, axis.startHead, axis.startTail, level, level) || !search.enter(patch, index)) continue;
    for (let i = patch.first; i < patch.end; i++) {
      one.surface.triangles = changetype<List<Triangle>>(whole.surface.triangles[i]);
      collide(pair, 0, manifold);
      if (min(manifold.first.distance, manifold[manifold.count - 1].distance) < level) return true;
    }
  }
  return encloses(whole.surface, axis.startHead);
}
