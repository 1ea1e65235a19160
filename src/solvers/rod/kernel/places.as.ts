// Rods that are held at one place, by a junction, a body or a common hook, overlap there and must not be pushed apart.
//
// Each such place gets a number, which the attachments' ends carry together with the run of capsules about them. Two
// capsules do not collide if they lie in the runs of two ends with the same number.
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

/** Between steps: finds the places, after an attachment has changed. */
export function findPlaces(world: World): void {
  const attachments = world.state.attachments;
  const point = Local.of<Vec3>();
  const otherPoint = Local.of<Vec3>();
  const count = 2 * world.attachmentCount;
  for (let i = 0; i < count; i++) endAt(world, i).place = endAt(world, i).before = endAt(world, i).after = 0;
  for (let i = 0; i < count; i++) {
    if (!isHeld(world, i)) continue;
    findPoint(world, i, point);
    for (let j = 0; j < i; j++) {
      const own = attachments[i >> 1];
      const other = attachments[j >> 1];
      if (!isHeld(world, j) || !(own.isJunction || other.isJunction || own.group === other.group)) continue;
      findPoint(world, j, otherPoint);
      const radiusSum = world.nodes[endAt(world, i).node].radius + world.nodes[endAt(world, j).node].radius;
      // Rods that are only held side by side, as in a twisted pair, go on touching.
      if ((point - otherPoint).norm() >= (own === other ? PLACE_ARC : EMBEDDED_FRACTION) * radiusSum) continue;
      mergePlaces(world, i, j);
      widen(world, own, endAt(world, i), endAt(world, j), radiusSum);
      widen(world, other, endAt(world, j), endAt(world, i), radiusSum);
    }
  }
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
    const isNeighbour = segment <= world.nodes[node].lastPartner ? false : node > world.nodes[segment].lastPartner;
    if (isNeighbour && world.nodes[segment].rod === world.nodes[node].rod) continue;
    const edge = position[segment + 1].xyz - position[segment].xyz;
    const toNode = position[node].xyz - position[segment].xyz;
    const along = clamp(toNode.dot(edge) / edge.squaredNorm(), 0, 1);
    if (toNode.plusTimes(edge, -along).norm() < radiusSum) return true;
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
