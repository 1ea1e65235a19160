// Rods that are held at one place, by a junction, a body or a common hook, overlap there and must not be pushed apart.
//
// Each such place gets a number, which the attachments' ends carry together with the run of capsules about them. Two
// capsules do not collide if they lie in the runs of two ends with the same number. An end that is let go stays in
// its place until its run has come clear of the others.
import { EMBEDDED_FRACTION, MAX_PLACE_ARC, PLACE_ARC } from "../settings";
import { clamp, Local, Vec3 } from "./math.as";
import { Attachment, AttachmentEnd, World } from "./world.as";

/** Ends are counted two to an attachment. */
function endAt(world: World, index: i32): AttachmentEnd {
  const attachment = world.state.attachments[index >> 1];
  return index & 1 ? attachment.onHolder : attachment.onRod;
}

/** Whether an end is on a rod, and held by something other than a ring's seam. */
function isHeld(world: World, index: i32): bool {
  const attachment = world.state.attachments[index >> 1];
  return attachment.active && (attachment.isJunction || ((index & 1) === 0 && attachment.onHolder.poseIndex >= 0));
}

/** Where an end is held, once its anchor has got to its offset. */
function findPoint(world: World, index: i32, point: Vec3): void {
  const state = world.state;
  const attachment = state.attachments[index >> 1];
  const holder = attachment.onHolder;
  if (!attachment.isJunction) {
    point.copy(state.poses[holder.poseIndex].toWorld(attachment.offset));
    return;
  }
  point.copy(state.position[holder.node].xyz.lerp(state.position[holder.node + 1].xyz, holder.fraction));
  if ((index & 1) === 0) point.copy(point + state.frames[holder.node].rotate(attachment.offset));
}

/** Whether an end has been let go, and has yet to leave its place. */
export function anyParting(world: World): bool {
  for (let i = 0; i < 2 * world.attachmentCount; i++) {
    if (endAt(world, i).place > 0 && !world.state.attachments[i >> 1].active) return true;
  }
  return false;
}

/** Between steps: finds the places, after an attachment has changed or while rods part. */
export function findPlaces(world: World): void {
  const count = 2 * world.attachmentCount;
  for (let i = 0; i < count; i++) {
    const end = endAt(world, i);
    if (end.place === 0) end.before = end.after = 0;
    end.lastPlace = end.place;
    end.place = 0;
  }
  for (let i = 0; i < count; i++) {
    const own = endAt(world, i);
    for (let j = 0; j < i; j++) {
      const other = endAt(world, j);
      const radiusSum = world.nodes[own.node].radius + world.nodes[other.node].radius;
      if (areHeldTogether(world, i, j, radiusSum)) {
        mergePlaces(world, i, j);
        widen(world, world.state.attachments[i >> 1], own, other, radiusSum);
        widen(world, world.state.attachments[j >> 1], other, own, radiusSum);
      } else if (isSeamBeside(world, i, j)) {
        mergePlaces(world, i, j);
        widen(world, world.state.attachments[i >> 1], own, other, 2 * world.nodes[other.node].radius);
      } else if (own.lastPlace > 0 && own.lastPlace === other.lastPlace && runsOverlap(world, own, other, radiusSum)) {
        mergePlaces(world, i, j);
      }
    }
  }
}

function areHeldTogether(world: World, first: i32, second: i32, radiusSum: f64): bool {
  if (!isHeld(world, first) || !isHeld(world, second)) return false;
  const own = world.state.attachments[first >> 1];
  const other = world.state.attachments[second >> 1];
  if (!own.isJunction && !other.isJunction && own.group !== other.group) return false;
  const point = Local.of<Vec3>();
  const otherPoint = Local.of<Vec3>();
  findPoint(world, first, point);
  findPoint(world, second, otherPoint);
  // Rods that are only held side by side, as in a twisted pair, go on touching.
  return (point - otherPoint).norm() < (own === other ? PLACE_ARC : EMBEDDED_FRACTION) * radiusSum;
}

/** Whether an end is a ring's seam, across which a place goes on. Seams come after all other attachments. */
function isSeamBeside(world: World, index: i32, held: i32): bool {
  const node = endAt(world, index).node;
  const other = endAt(world, held);
  if (!world.state.attachments[index >> 1].isSeam || other.place === 0 || !isHeld(world, held)) return false;
  if (world.nodes[node].rod !== world.nodes[other.node].rod) return false;
  const point = Local.of<Vec3>();
  findPoint(world, held, point);
  return (point - world.state.position[node].xyz).norm() < PLACE_ARC * 2 * world.nodes[other.node].radius;
}

function runsOverlap(world: World, own: AttachmentEnd, other: AttachmentEnd, radiusSum: f64): bool {
  for (let a = own.node - own.before; a <= own.node + own.after; a++) {
    for (let b = other.node - other.before; b <= other.node + other.after; b++) {
      if (!areNeighbours(world, a, b) && distanceBetween(world, a, b) < radiusSum) return true;
    }
  }
  return false;
}

/** Whether two capsules are so near each other on one rod that they never collide. */
function areNeighbours(world: World, a: i32, b: i32): bool {
  return world.nodes[a].rod === world.nodes[b].rod && min(a, b) > world.nodes[max(a, b)].lastPartner;
}

/** How far along a capsule's axis, from 0 to 1, it is nearest to a point. */
function nearestOn(edge: Vec3, toPoint: Vec3): f64 {
  return edge.squaredNorm() > 0 ? clamp(toPoint.dot(edge) / edge.squaredNorm(), 0, 1) : 0;
}

/** Between two capsules' axes. */
function distanceBetween(world: World, a: i32, b: i32): f64 {
  const position = world.state.position;
  const edge = position[world.nodes[a].endNode].xyz - position[a].xyz;
  const otherEdge = position[world.nodes[b].endNode].xyz - position[b].xyz;
  const apart = position[b].xyz - position[a].xyz;
  const normal = edge.cross(otherEdge);
  const onLine = normal.squaredNorm() > 0 ? apart.cross(otherEdge).dot(normal) / normal.squaredNorm() : 0;
  const onOther = apart.plusTimes(otherEdge, nearestOn(otherEdge, edge * clamp(onLine, 0, 1) - apart));
  return onOther.plusTimes(edge, -nearestOn(edge, onOther)).norm();
}

function mergePlaces(world: World, first: i32, second: i32): void {
  if (endAt(world, second).place === 0) endAt(world, second).place = second + 1;
  const place = endAt(world, second).place;
  const old = endAt(world, first).place;
  endAt(world, first).place = place;
  for (let i = 0; old > 0 && i < first; i++) if (endAt(world, i).place === old) endAt(world, i).place = place;
}

/** Grows an end's run by `PLACE_ARC` each way, and further while it lies in the other rod, as at a shallow fork. */
function widen(world: World, attachment: Attachment, end: AttachmentEnd, other: AttachmentEnd, radiusSum: f64): void {
  const nodes = world.nodes;
  const rod = world.rods[nodes[end.node].rod];
  let first = end.node;
  let arc = end.fraction * nodes[first].restLength;
  while (first > rod.first && goesOn(world, first, arc, other, radiusSum)) arc += nodes[--first].restLength;
  let last = end.node + max(attachment.pointCount - 2, 0);
  arc = attachment.pointCount > 1 ? 0 : (1 - end.fraction) * nodes[last].restLength;
  while (last < rod.last && goesOn(world, last + 1, arc, other, radiusSum)) arc += nodes[++last].restLength;
  end.before = max(end.before, end.node - first);
  end.after = max(end.after, last - end.node);
}

/** Whether a run goes on beyond `node`, which is `arc` along the rod from the held point. */
function goesOn(world: World, node: i32, arc: f64, other: AttachmentEnd, radiusSum: f64): bool {
  if (arc < PLACE_ARC * radiusSum) return true;
  if (arc > MAX_PLACE_ARC * radiusSum) return false;
  const position = world.state.position;
  const rod = world.rods[world.nodes[other.node].rod];
  for (let segment = rod.first; segment < rod.last; segment++) {
    if (areNeighbours(world, node, segment)) continue;
    const edge = position[segment + 1].xyz - position[segment].xyz;
    const toNode = position[node].xyz - position[segment].xyz;
    if (toNode.plusTimes(edge, -nearestOn(edge, toNode)).norm() < radiusSum) return true;
  }
  return false;
}

function covers(end: AttachmentEnd, capsule: i32): bool {
  return end.place > 0 && capsule >= end.node - end.before && capsule <= end.node + end.after;
}

/** Whether two capsules are held at one place. */
export function sharePlace(world: World, capsule: i32, partner: i32): bool {
  const count = 2 * world.attachmentCount;
  for (let i = 0; i < count; i++) {
    const own = endAt(world, i);
    if (!covers(own, capsule)) continue;
    // The junction's own other end is the likeliest.
    if (endAt(world, i ^ 1).place === own.place && covers(endAt(world, i ^ 1), partner)) return true;
    for (let j = 0; j < count; j++) {
      if (j !== i && endAt(world, j).place === own.place && covers(endAt(world, j), partner)) return true;
    }
  }
  return false;
}
