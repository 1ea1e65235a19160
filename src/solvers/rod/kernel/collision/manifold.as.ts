// The narrow phase: the contact manifold of one capsule A and its partner, a shape or another capsule B.
// Distances are from the capsules' axes, and everything is in the shape's frame, or else in the world's.
//
// Along A the distance d(s) to anything convex is convex. A single nearest point would jump from end to end of a
// segment that lies flat, so the two points where d has the slopes -ε and +ε are taken instead. They mark the ends of
// the stretch that lies on a face, whatever the shape, and they fall together on a peg or an edge.
// A segment that is tilted against a face by more than ε also gets that face's far end, or it would rock between the two.
import { FLAT_SLOPE, MAX_FACE_SLOPE, MAX_REFINEMENTS, PARALLEL_SINE_SQUARED } from "../../settings";
import { clamp, List, Local, Vec3 } from "../math.as";
import { ContactKey } from "../world.as";
import { distanceToShape, Shape, SurfacePoint } from "./shapes.as";

/** Two axes nearer than this many radii meet, and have no normal between them. */
const MEETING = 1e-9;

/** A capsule's axis. Each end moves in a straight line through the step. */
@unmanaged
export class Axis {
  startHead: Vec3;
  startTail: Vec3;
  headMotion: Vec3;
  tailMotion: Vec3;
  /** Its ends, and the vector between them, at the time of the last {@link collide}. */
  head: Vec3;
  tail: Vec3;
  edge: Vec3;

  @inline placeAt(time: f64): void {
    this.head = this.startHead.plusTimes(this.headMotion, time);
    this.tail = this.startTail.plusTimes(this.tailMotion, time);
    this.edge = this.tail - this.head;
  }
}

@unmanaged
export class Pair {
  key: ContactKey;
  a: Axis;
  /** The partner is `shape` if there is one, and else `b`. */
  b: Axis;
  shape: Shape | null;
  /** The distance at which the two touch, and the thinner one's radius. */
  radiusSum: f64;
  minRadius: f64;
  /** Points farther apart than this are of no interest. */
  range: f64;
}

@unmanaged
export class ManifoldPoint {
  /** How far along A and B it lies, from 0 to 1. */
  along: f64;
  alongPartner: f64;
  /** From the partner towards A. */
  normal: Vec3;
  distance: f64;
  curvatureRadius: f64;
  /** d'(s), for each metre along A. */
  slope: f64;
  /** The length of rod that the point stands for if it is one end of a flat stretch, and else 0. */
  span: f64;
}

@unmanaged
export class Manifold {
  first: ManifoldPoint;
  second: ManifoldPoint;
  count: i32;

  @inline @operator("[]") get(i: i32): ManifoldPoint {
    return i === 0 ? this.first : this.second;
  }

  @inline get points(): List<ManifoldPoint> {
    return changetype<List<ManifoldPoint>>(this);
  }

  @inline setOnly(point: ManifoldPoint): void {
    this.first = point;
    this.first.span = 0;
    this.count = 1;
  }
}

/** What is known of d(s) before its lowest part is looked for: A's direction and length, and d at its two ends. */
@unmanaged
class Profile {
  tangent: Vec3;
  length: f64;
  head: ManifoldPoint;
  tail: ManifoldPoint;
}

/** Finds the pair's manifold, of one point or two, at a fraction `time` of the step. */
export function collide(pair: Pair, time: f64, manifold: Manifold): void {
  const shape = pair.shape;
  pair.a.placeAt(time);
  manifold.count = 1;
  if (shape) shape.lastFace = -1;
  else {
    pair.b.placeAt(time);
    const sideBySide = nearestOfCapsules(pair, manifold.first);
    if (!sideBySide) return;
  }
  const profile = Local.of<Profile>();
  profile.length = pair.a.edge.norm();
  profile.tangent = pair.a.edge / (profile.length + 1e-300);
  measure(pair, profile, 0, profile.head);
  if (profile.length === 0) return manifold.setOnly(profile.head);
  measure(pair, profile, 1, profile.tail);
  findLowest(pair, profile, manifold);
  // A round shape is flat only along its own axis, z.
  const mayLieFlat = manifold.first.curvatureRadius === 0 || abs(profile.tangent.z) > 1 - PARALLEL_SINE_SQUARED;
  if (manifold.count === 1 && mayLieFlat && manifold.first.distance < pair.range) addFarEnd(pair, profile, manifold);
}

/** Makes the manifold's two points the ends of a flat stretch, and gives its length. */
function spanBetween(manifold: Manifold, profile: Profile): f64 {
  const span = (manifold.second.along - manifold.first.along) * profile.length;
  manifold.first.span = manifold.second.span = span / 2;
  manifold.count = 2;
  return span;
}

/** The ends of the stretch where the slope is within ε, or its middle if it is short. */
function findLowest(pair: Pair, profile: Profile, manifold: Manifold): void {
  const first = manifold.first;
  const second = manifold.second;
  const overOneFace = profile.head.normal.dot(profile.tail.normal) > 1 - FLAT_SLOPE * FLAT_SLOPE;
  if (!overOneFace && profile.head.slope >= FLAT_SLOPE) return manifold.setOnly(profile.head);
  if (!overOneFace && profile.tail.slope <= -FLAT_SLOPE) return manifold.setOnly(profile.tail);
  if (overOneFace || profile.head.slope >= -FLAT_SLOPE) first.copy(profile.head);
  else findSlope(pair, profile, -FLAT_SLOPE, first);
  if (overOneFace || profile.tail.slope <= FLAT_SLOPE) second.copy(profile.tail);
  else findSlope(pair, profile, FLAT_SLOPE, second);
  if (spanBetween(manifold, profile) > 0.5 * min(pair.minRadius, profile.length)) return;

  // Inside a shape the two can face different sides, and then have no mean.
  if (first.normal.dot(second.normal) >= 0.5) {
    first.along = (first.along + second.along) / 2;
    first.alongPartner = (first.alongPartner + second.alongPartner) / 2;
    first.normal = ((first.normal + second.normal) / 2).unit();
    first.distance = (first.distance + second.distance) / 2;
    first.curvatureRadius = (first.curvatureRadius + second.curvatureRadius) / 2;
  }
  manifold.setOnly(first);
}

/** Looks a little to each side of the one point, and follows the gentler side to where its slope changes. */
function addFarEnd(pair: Pair, profile: Profile, manifold: Manifold): void {
  const stride = min(pair.minRadius / profile.length, 0.5);
  const beside = Local.of<ManifoldPoint>();
  let gentlest = MAX_FACE_SLOPE;
  let side: f64 = 0;
  for (let way: f64 = -1; way <= 1; way += 2) {
    const along = manifold.first.along + way * stride;
    if (along < 0 || along > 1) continue;
    measure(pair, profile, along, beside);
    if (way * beside.slope >= gentlest) continue;
    gentlest = way * beside.slope;
    side = way;
  }
  if (side === 0) return;
  manifold.second = manifold.first;
  const far = side < 0 ? manifold.first : manifold.second;
  const end = side < 0 ? profile.head : profile.tail;
  const wanted = side * (max(gentlest, 0) + FLAT_SLOPE);
  if (side * (end.slope - wanted) <= 0) far.copy(end);
  else findSlope(pair, profile, wanted, far);
  spanBetween(manifold, profile);
}

/**
 * Writes the nearest points of two segments, as in Ericson, Real-Time Collision Detection (2005), section 5.1.9.
 * True if they lie side by side within range, so that one point is not enough.
 */
function nearestOfCapsules(pair: Pair, point: ManifoldPoint): bool {
  const a = pair.a.edge;
  const b = pair.b.edge;
  const between = pair.a.head - pair.b.head;
  const aa = a.dot(a);
  const ab = a.dot(b);
  const bb = b.dot(b);
  const aw = a.dot(between);
  const bw = b.dot(between);
  const skew = aa * bb - ab * ab;
  let s = skew > 1e-12 * aa * bb ? clamp((ab * bw - bb * aw) / skew, 0, 1) : 0;
  let t = bb > 0 ? (ab * s + bw) / bb : -1;
  if (t < 0 || t > 1) {
    t = t < 0 ? 0 : 1;
    s = aa > 0 ? clamp((ab * t - aw) / aa, 0, 1) : 0;
  }
  const offset = between.plusTimes(a, s).plusTimes(b, -t);
  const distance = offset.norm();
  point.along = s;
  point.alongPartner = t;
  point.normal = offset * (1 / distance);
  point.distance = distance;
  point.curvatureRadius = point.span = 0;
  if (distance < MEETING * pair.minRadius) pickNormal(pair, point);
  const alongA = offset.dot(a);
  const parallel = skew < PARALLEL_SINE_SQUARED * aa * bb;
  return distance < pair.range && parallel && alongA * alongA <= PARALLEL_SINE_SQUARED * aa * distance * distance;
}

/** For two axes that meet, takes a normal across both, or failing that across A. */
function pickNormal(pair: Pair, point: ManifoldPoint): void {
  for (let k = -1; k < 3; k++) {
    const across = pair.a.edge.cross(k < 0 ? pair.b.edge : Vec3.axis(k));
    if (across.squaredNorm() <= 1e-24) continue;
    point.normal = across.unit();
    return;
  }
  point.normal = Vec3.axis(2);
}

/** Evaluates d and its slope at a fraction `along` of A. */
function measure(pair: Pair, profile: Profile, along: f64, point: ManifoldPoint): void {
  const onAxis = pair.a.head.plusTimes(pair.a.edge, along);
  const shape = pair.shape;
  point.along = along;
  if (shape) {
    const nearest = Local.of<SurfacePoint>();
    distanceToShape(shape, onAxis, nearest);
    point.alongPartner = 0;
    point.normal = nearest.normal;
    point.distance = nearest.distance;
    point.curvatureRadius = nearest.curvatureRadius;
  } else {
    const b = pair.b;
    point.alongPartner = clamp(b.edge.dot(onAxis - b.head) / b.edge.squaredNorm(), 0, 1);
    const offset = onAxis.plusTimes(b.head, -(1 - point.alongPartner)).plusTimes(b.tail, -point.alongPartner);
    point.distance = offset.norm();
    point.curvatureRadius = 0;
    if (point.distance < MEETING * pair.minRadius) pickNormal(pair, point);
    else point.normal = offset.unit();
  }
  point.slope = point.normal.dot(profile.tangent);
}

/**
 * Finds where the slope is `wanted`. Secants alternate with halving, since beside an edge the slope is flat on one
 * side and steep on the other. The normal is then made square to A, as it is for any contact between the nodes.
 */
function findSlope(pair: Pair, profile: Profile, wanted: f64, point: ManifoldPoint): void {
  const headError = profile.head.slope - wanted;
  let low: f64 = 0;
  let high: f64 = 1;
  let last: f64 = 1;
  let lastError = profile.tail.slope - wanted;
  let next = headError / (headError - lastError);
  for (let round = 0; round < MAX_REFINEMENTS; round++) {
    measure(pair, profile, next, point);
    const error = point.slope - wanted;
    if (abs(error) < 0.01 * FLAT_SLOPE || high - low < 1e-5) break;
    if (error < 0) low = next;
    else high = next;
    const secant = next - (error * (next - last)) / (error - lastError);
    last = next;
    lastError = error;
    next = round % 3 !== 2 && secant > low && secant < high ? secant : (low + high) / 2;
  }
  if (abs(point.slope) > 0.5) return;
  const cosine = sqrt(1 - point.slope * point.slope);
  point.normal = point.normal.plusTimes(profile.tangent, -point.slope) / cosine;
  point.distance = (point.distance + point.curvatureRadius) * cosine - point.curvatureRadius;
}
