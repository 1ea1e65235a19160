// The broad phase: finds the pairs that may touch along the step's present path, with a bounding volume hierarchy of
// boxes about each rod. Both other capsules and shapes are looked up in it.
//
// A rod is a connected line, so halving its run of capsules gives a good tree with nothing to sort or keep. The run
// from `first` to `last` splits after its middle capsule, and its box is stored under that capsule's index.
// Pairs are visited in rising order of their indices, so the order depends on the state alone.
import { EMBEDDED_FRACTION, SPECULATIVE_DISTANCE, SWEEP_SLACK } from "../../settings";
import { addContacts } from "../contact-rows.as";
import { List, Local, Pose, Vec3 } from "../math.as";
import { sharePlace } from "../places.as";
import { any, both, firstOf, firstOnly, halvesOf, Lanes, lanes, larger, smaller, sumOf } from "../simd.as";
import { Box, Rod, World } from "../world.as";
import { narrowPhase } from "./continuous.as";
import { Axis, collide, Manifold, Pair } from "./manifold.as";
import { keepsClear, leastDistance, Shape, ShapeKind } from "./shapes.as";
import { isSunkInSurface, meetSurface } from "./surface-contact.as";

/** A run of this many capsules is not worth halving. */
const SHORT_RUN = 3;

/** Adds contacts for the present path. Those that exist stay. */
export function findContacts(world: World): void {
  const contacts = world.contacts;
  contacts.nearMisses = contacts.crossings = 0;
  if (!world.collides) return;
  contacts.sweptDisplacement.copyFrom(world.context.displacement, world.nodeCount);
  contacts.sweptPoses.copyFrom(world.context.poses, world.bodyCount);
  for (let index = 0; index < world.rodCount; index++) {
    const rod = world.rods[index];
    boxCapsules(world, rod);
    boxRun(contacts.boxes, rod.first, rod.last);
    const box = boxOf(contacts.boxes, rod.first, rod.last);
    for (let earlier = 0; earlier < index; earlier++) {
      const other = world.rods[earlier];
      if (
        overlap(box, boxOf(contacts.boxes, other.first, other.last)) &&
        meets(world, rod, world.shapeCount + other.id)
      )
        visitRuns(world, rod.first, rod.last, other.first, other.last);
    }
    const touchesItself = max(world.nodes[rod.last - 1].lastPartner, world.nodes[rod.last].lastPartner) >= rod.first;
    if (touchesItself && meets(world, rod, world.shapeCount + rod.id))
      visitRuns(world, rod.first, rod.last, rod.first, rod.last);
  }
  for (let index = 0; index < world.shapeCount; index++) {
    const shape = world.shapes[index];
    const travel = travelOf(shape, world.state.poses, world.context.poses);
    const bounds = Local.of<Box>();
    const reach = shape.reach + travel + 0.5 * SPECULATIVE_DISTANCE * world.minRadius;
    boxAbout(bounds, world.state.poses[shape.poseIndex].position, reach);
    for (let i = 0; i < world.rodCount; i++) {
      const rod = world.rods[i];
      if (!meets(world, rod, index)) continue;
      if (shape.kind === ShapeKind.PLANE) visitPlane(world, index, rod);
      else if (overlap(bounds, boxOf(contacts.boxes, rod.first, rod.last)))
        visitShape(world, index, travel, rod.first, rod.last);
    }
  }
}

/** Whether `set_collision` lets a rod touch the shape or the rod in this column of the friction table. */
function meets(world: World, rod: Rod, column: i32): bool {
  return world.friction[rod.id * world.frictionStride + column] >= 0;
}

/** Whether anything has left the swept path far enough to meet something unseen. */
export function leftSweptBounds(world: World): bool {
  if (!world.collides) return false;
  let farthest: f64 = 0;
  for (let index = 0; world.hasBorder && index < world.shapeCount; index++) {
    farthest = max(farthest, travelOf(world.shapes[index], world.contacts.sweptPoses, world.context.poses));
  }
  const slack = SWEEP_SLACK * world.minRadius - farthest;
  if (slack < 0) return true;
  const now = halvesOf(world.context.displacement);
  const swept = halvesOf(world.contacts.sweptDisplacement);
  for (let i = 0, end = 2 * world.nodeCount; i < end; i += 2) {
    const xy = now[i] - swept[i];
    const z = firstOnly(now[i + 1] - swept[i + 1]);
    if (sumOf(xy * xy + z * z) > slack * slack) return true;
  }
  return false;
}

/** The most that any point of a shape moves between two sets of poses. */
function travelOf(shape: Shape, fromPoses: List<Pose>, toPoses: List<Pose>): f64 {
  const from = fromPoses[shape.poseIndex];
  const to = toPoses[shape.poseIndex];
  const halfCosine = to.rotation.xyz.dot(from.rotation.xyz) + to.rotation.w * from.rotation.w;
  return (to.position - from.position).norm() + 2 * shape.reach * sqrt(max(0, 1 - halfCosine * halfCosine));
}

// ---- The tree.

/** Each capsule has two boxes: its own, and that of the run which splits after it. */
function boxOf(boxes: List<Box>, first: i32, last: i32): Box {
  return boxes[((first + last) & ~1) + i32(first < last)];
}

/** A box as its least x and y, its negated greatest x and y, and its least and negated greatest z. */
function sidesOf(box: Box): List<Lanes> {
  return changetype<List<Lanes>>(box);
}

/** Grows `box` to hold `other`. */
export function enclose(box: Box, other: Box): void {
  for (let k = 0; k < 3; k++) sidesOf(box)[k] = smaller(sidesOf(box)[k], sidesOf(other)[k]);
}

/** Makes `box` the cube of half width `reach` about a point. */
export function boxAbout(box: Box, point: Vec3, reach: f64): void {
  sidesOf(box)[0] = lanes(point.x, point.y) - both(reach);
  sidesOf(box)[1] = lanes(-point.x, -point.y) - both(reach);
  sidesOf(box)[2] = lanes(point.z, -point.z) - both(reach);
}

/** Adds the path of the step just solved to where each rod has been in this window. */
export function addSweptBoxes(world: World): void {
  for (let index = 0; index < world.rodCount; index++) {
    const rod = world.rods[index];
    enclose(world.members[rod.id].swept, boxOf(world.contacts.boxes, rod.first, rod.last));
  }
}

export function overlap(first: Box, second: Box): bool {
  const a = sidesOf(first);
  const b = sidesOf(second);
  const swapped: Lanes = v128.shuffle<f64>(b[2], b[2], 1, 0);
  return !any(larger(larger(a[0] + b[1], a[1] + b[0]), a[2] + swapped) > 0);
}

/** z and minus z, from the upper half of a node's vector. */
function heightsOf(zSpin: Lanes): Lanes {
  return both(firstOf(zSpin)) * lanes(1, -1);
}

/** Boxes each capsule's path, with half of the speculative distance. An end without a ball gets an empty box. */
function boxCapsules(world: World, rod: Rod): void {
  const start = halvesOf(world.state.position);
  const moved = halvesOf(world.context.displacement);
  const margin = 0.5 * (SPECULATIVE_DISTANCE * world.minRadius);
  for (let node = rod.first, last = rod.last; node <= last; node++) {
    const head = 2 * node;
    const tail = 2 * min(node + 1, last);
    const radius = world.nodes[node].radius;
    const reach = both(radius > 0 ? radius + margin : -Infinity);
    const a = start[head];
    const b = start[tail];
    const c = a + moved[head];
    const d = b + moved[tail];
    const e = heightsOf(start[head + 1]);
    const f = heightsOf(start[tail + 1]);
    const heights = smaller(smaller(e, f), smaller(e + heightsOf(moved[head + 1]), f + heightsOf(moved[tail + 1])));
    const sides = sidesOf(boxOf(world.contacts.boxes, node, node));
    sides[0] = smaller(smaller(a, b), smaller(c, d)) - reach;
    sides[1] = -larger(larger(a, b), larger(c, d)) - reach;
    sides[2] = heights - reach;
  }
}

function boxRun(boxes: List<Box>, first: i32, last: i32): void {
  const middle = (first + last) >> 1;
  if (first < middle) boxRun(boxes, first, middle);
  if (middle + 1 < last) boxRun(boxes, middle + 1, last);
  const whole = sidesOf(boxOf(boxes, first, last));
  const low = sidesOf(boxOf(boxes, first, middle));
  const high = sidesOf(boxOf(boxes, middle + 1, last));
  whole[0] = smaller(low[0], high[0]);
  whole[1] = smaller(low[1], high[1]);
  whole[2] = smaller(low[2], high[2]);
}

// ---- Capsules against capsules.

/** Visits the pairs between two runs whose boxes overlap. A partner comes before its capsule. */
function visitRuns(world: World, first: i32, last: i32, otherFirst: i32, otherLast: i32): void {
  const boxes = world.contacts.boxes;
  if (last - first < SHORT_RUN) {
    for (let capsule = first; capsule <= last; capsule++) {
      if (!overlap(boxOf(boxes, capsule, capsule), boxOf(boxes, otherFirst, otherLast))) continue;
      const own = world.nodes[capsule];
      if (own.rod !== world.nodes[otherFirst].rod)
        visitRun(world, capsule, otherFirst, otherLast, otherFirst, otherLast);
      else visitRun(world, capsule, otherFirst, otherLast, own.firstPartner, own.lastPartner);
    }
    return;
  }
  const own = boxOf(boxes, first, last);
  while (otherFirst < otherLast) {
    const middle = (otherFirst + otherLast) >> 1;
    const low = overlap(own, boxOf(boxes, otherFirst, middle));
    const high = middle < last && overlap(own, boxOf(boxes, middle + 1, otherLast));
    if (low && high) break;
    if (low) otherLast = middle;
    else if (high) otherFirst = middle + 1;
    else return;
  }
  const middle = (first + last) >> 1;
  const other = boxOf(boxes, otherFirst, otherLast);
  if (overlap(boxOf(boxes, first, middle), other)) visitRuns(world, first, middle, otherFirst, otherLast);
  if (overlap(boxOf(boxes, middle + 1, last), other)) visitRuns(world, middle + 1, last, otherFirst, otherLast);
}

/** Visits one capsule's partners from `lowest` to `highest`, within a run whose box it overlaps. */
function visitRun(world: World, capsule: i32, first: i32, last: i32, lowest: i32, highest: i32): void {
  const boxes = world.contacts.boxes;
  const own = boxOf(boxes, capsule, capsule);
  while (first < last) {
    const middle = (first + last) >> 1;
    if (middle >= lowest && overlap(own, boxOf(boxes, first, middle)))
      visitRun(world, capsule, first, middle, lowest, highest);
    first = middle + 1;
    if (first > highest || !overlap(own, boxOf(boxes, first, last))) return;
  }
  if (first >= lowest && first <= highest) visitCapsules(world, capsule, first);
}

function setAxis(world: World, capsule: i32, axis: Axis): void {
  const tail = world.nodes[capsule].endNode;
  axis.startHead = world.state.position[capsule].xyz;
  axis.startTail = world.state.position[tail].xyz;
  axis.headMotion = world.context.displacement[capsule].xyz;
  axis.tailMotion = world.context.displacement[tail].xyz;
}

function visitCapsules(world: World, capsule: i32, partner: i32): void {
  if (sharePlace(world, capsule, partner)) return;
  const pair = Local.of<Pair>();
  pair.key.set(capsule, partner, 0);
  pair.shape = null;
  setAxis(world, capsule, pair.a);
  setAxis(world, partner, pair.b);
  pair.radiusSum = world.nodes[capsule].radius + world.nodes[partner].radius;
  pair.minRadius = min(world.nodes[capsule].radius, world.nodes[partner].radius);
  narrowPhase(world, pair);
}

// ---- Capsules against shapes.

/** Whether an attachment, active or just broken, keeps this capsule on or inside a body of this group. */
function isEmbedded(world: World, capsule: i32, group: i32): bool {
  for (let index = 0; index < world.attachmentCount; index++) {
    const attachment = world.state.attachments[index];
    if (!(attachment.active || attachment.broken) || attachment.group !== group) continue;
    if (capsule >= attachment.embeddedFrom && capsule <= attachment.embeddedTo) return true;
  }
  return false;
}

function pairWithShape(world: World, capsule: i32, index: i32, radius: f64, pair: Pair): void {
  pair.key.set(capsule, ~index, 0);
  pair.shape = world.shapes[index];
  pair.radiusSum = pair.minRadius = radius;
}

/** Describes a capsule's path as a shape's frame sees it. */
function placeInShape(world: World, capsule: i32, index: i32, pair: Pair): void {
  const tail = world.nodes[capsule].endNode;
  const start = world.state.poses[world.shapes[index].poseIndex];
  const end = world.context.poses[world.shapes[index].poseIndex];
  pairWithShape(world, capsule, index, world.nodes[capsule].radius, pair);
  pair.a.startHead = start.toLocal(world.state.position[capsule].xyz);
  pair.a.startTail = start.toLocal(world.state.position[tail].xyz);
  pair.a.headMotion = end.toLocal(world.context.position[capsule].xyz) - pair.a.startHead;
  pair.a.tailMotion = end.toLocal(world.context.position[tail].xyz) - pair.a.startTail;
}

/** Visits the capsules of a run that come near a shape, which itself moves by at most `travel`. */
function visitShape(world: World, index: i32, travel: f64, first: i32, last: i32): void {
  if (first === last && world.nodes[first].radius === 0) return;
  const shape = world.shapes[index];
  const box = boxOf(world.contacts.boxes, first, last);
  const low = Vec3.of(box.minX, box.minY, box.minZ);
  const half = (Vec3.of(box.negatedMaxX, box.negatedMaxY, box.negatedMaxZ) + low) * -0.5;
  const distance = leastDistance(shape, world.state.poses[shape.poseIndex].toLocal(low + half));
  // The box has half of the speculative distance already.
  if (!(distance < half.norm() + travel + 0.5 * SPECULATIVE_DISTANCE * world.minRadius)) return;
  if (first < last) {
    const middle = (first + last) >> 1;
    visitShape(world, index, travel, first, middle);
    visitShape(world, index, travel, middle + 1, last);
  } else if (!isEmbedded(world, first, shape.group)) {
    const pair = Local.of<Pair>();
    placeInShape(world, first, index, pair);
    // In the shape's frame, a rod that it carries hardly moves, however fast the two go.
    const axis = pair.a;
    const range = pair.radiusSum + SPECULATIVE_DISTANCE * world.minRadius;
    if (
      keepsClear(
        shape,
        axis.startHead,
        axis.startTail,
        axis.startHead + axis.headMotion,
        axis.startTail + axis.tailMotion,
        range,
      )
    )
      return;
    if (shape.kind === ShapeKind.SURFACE) meetSurface(world, pair);
    else narrowPhase(world, pair);
  }
}

/** A plane needs no sweep. A segment is nearest to it at a node, and a node that ends in front of it has not crossed it. */
function visitPlane(world: World, index: i32, rod: Rod): void {
  const shape = world.shapes[index];
  const pose = world.context.poses[shape.poseIndex];
  const normal = pose.rotation.rotate(Vec3.axis(2));
  const offset = normal.dot(pose.position);
  const nodes = world.nodes;
  for (let node = rod.first; node <= rod.last; node++) {
    const radius = node === rod.last ? max(nodes[node].radius, nodes[node - 1].radius) : nodes[node].radius;
    const height = normal.dot(world.context.position[node].xyz) - offset;
    if (height >= radius + SPECULATIVE_DISTANCE * world.minRadius || isEmbedded(world, node, shape.group)) continue;
    const pair = Local.of<Pair>();
    pairWithShape(world, node, index, radius, pair);
    pair.range = Infinity;
    const manifold = Local.of<Manifold>();
    manifold.count = 1;
    manifold.first.clear();
    manifold.first.normal.z = 1;
    manifold.first.distance = height;
    manifold.first.span = (nodes[node].restLength + (node > rod.first ? nodes[node - 1].restLength : 0)) / 2;
    addContacts(world, pair, manifold.points, 1);
  }
}

/** Between steps: whether a segment is sunk in a shape of this group by more than resting on it would explain. */
export function overlapsGroup(world: World, segment: i32, group: i32): bool {
  const pair = Local.of<Pair>();
  const manifold = Local.of<Manifold>();
  for (let index = 0; index < world.shapeCount; index++) {
    if (world.shapes[index].group !== group || world.shapes[index].kind === ShapeKind.PLANE) continue;
    placeInShape(world, segment, index, pair);
    pair.range = 0;
    if (world.shapes[index].kind === ShapeKind.SURFACE) {
      if (isSunkInSurface(pair, EMBEDDED_FRACTION * pair.radiusSum)) return true;
      continue;
    }
    collide(pair, 0, manifold);
    if (min(manifold.first.distance, manifold[manifold.count - 1].distance) < EMBEDDED_FRACTION * pair.radiusSum)
      return true;
  }
  return false;
}
