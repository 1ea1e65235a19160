/** Finds the pairs that may touch along the step's present path, and does the broad phase against shapes. */
import { copyAt, dotAt, POSE_QUAT, POSE_SIZE, rotateInto, toLocal } from "../../../math/flat.ts";
import { Grip } from "../hold.ts";
import { ALLOWED_STRAY } from "../kernel/figure.ts";
import type { RodWorld } from "../world.ts";
import { Ball, placeBalls } from "./balls.ts";
import { Kind, type Collider } from "./collider.ts";
import { addContacts } from "./create.ts";
import { findSpots, pair, Pair, Spot, spots } from "./pair.ts";
import { probe, Probe } from "./probe.ts";
import { searchRods } from "./search-rods.ts";
import { examinePair, MARGIN, STRAY } from "./sweep.ts";

const { EXTENT_SIZE, LARGEST_BALL, LONGEST_MOTION, RADIUS: BALL_RADIUS, SIZE: BALL_SIZE, STRIDE } = Ball;
const { MOTION, RANGE, START, THINNER, TIME, TOUCH } = Pair;

const scratch = new Float64Array(3);
const UP = Float64Array.of(0, 0, 1);

/** Adds contacts for the present path. Those that exist stay. */
export function findContacts(world: RodWorld): void {
  const { contacts, work, system } = world;
  if (contacts.count === 0) contacts.firstLink = system.linkCount;
  contacts.narrowEscapes = contacts.crossings = 0;
  if (!contacts.searches) return;
  copyAt(contacts.searchedPoses, 0, work.poses, 0, work.poses.length);
  contacts.searchedMove.set(work.move);
  contacts.ballsPlaced = false;
  searchRods(world);
  for (let index = 0; index < contacts.colliders.length; index++) {
    if (contacts.colliders[index].kind === Kind.PLANE) searchPlane(world, index);
    else searchCollider(world, index);
  }
}

/** Whether anything has left the searched path far enough to meet something unseen. */
export function hasStrayed({ structure, contacts, work, border, kernel }: RodWorld): boolean {
  if (!contacts.searches) return false;
  const { colliders } = contacts;
  let allowed = STRAY * structure.thinnest;
  if (border) {
    let farthest = 0;
    for (let index = 0; index < colliders.length; index++) {
      measureTravel(colliders[index], contacts.searchedPoses, work.poses);
      farthest = Math.max(farthest, scratch[0]);
    }
    allowed -= farthest;
    if (allowed < 0) return true;
  }
  work.figures[ALLOWED_STRAY] = allowed;
  return kernel.hasStrayed(structure.nodes) !== 0;
}

/** Leaves in `scratch[0]` the most that any point of a collider moves between two sets of poses. */
function measureTravel(collider: Collider, from: Float64Array, to: Float64Array): void {
  const pose = POSE_SIZE * collider.placement.frame;
  let shift = 0;
  let cosine = 0;
  for (let k = 0; k < 3; k++) shift += (to[pose + k] - from[pose + k]) * (to[pose + k] - from[pose + k]);
  for (let k = POSE_QUAT; k < POSE_SIZE; k++) cosine += to[pose + k] * from[pose + k];
  scratch[0] = Math.sqrt(shift) + 2 * collider.reach * Math.sqrt(Math.max(0, 1 - cosine * cosine));
}

/** Whether an active hold keeps this capsule on or inside a body of this group. */
function isEmbedded({ holds, state }: RodWorld, capsule: number, group: number): boolean {
  for (let index = 0; index < holds.length; index++) {
    const { base } = holds[index];
    if (holds[index].group !== group || state.holds[base + Grip.ACTIVE] === 0) continue;
    if (capsule >= state.holds[base + Grip.EMBEDDED_FROM] && capsule <= state.holds[base + Grip.EMBEDDED_TO])
      return true;
  }
  return false;
}

/** A segment is nearest to a plane at a node, and a node that ends in front of it has not crossed it. */
function searchPlane(world: RodWorld, index: number): void {
  const { structure, work, contacts } = world;
  const { endNode, radius, restLength, rodStart, rodOf, nodes, thinnest } = structure;
  const { points, poses } = work;
  const { frame, group } = contacts.colliders[index].placement;
  rotateInto(scratch, 0, poses, POSE_SIZE * frame + POSE_QUAT, UP, 0, 1);
  const offset = dotAt(scratch, 0, poses, POSE_SIZE * frame);
  for (let node = 0; node < nodes; node++) {
    const isLast = endNode[node] === node;
    const size = isLast ? Math.max(radius[node], radius[node - 1]) : radius[node];
    const height = dotAt(scratch, 0, points, 4 * node) - offset;
    if (height >= size + MARGIN * thinnest || isEmbedded(world, node, group)) continue;
    pair[TOUCH] = pair[THINNER] = size;
    pair[RANGE] = Infinity;
    spots[Spot.ALONG] = spots[Spot.ALONG_PARTNER] = spots[Spot.ROUNDING] = 0;
    spots[Spot.DISTANCE] = height;
    spots[Spot.SPAN] = (restLength[node] + (node > rodStart[rodOf[node]] ? restLength[node - 1] : 0)) / 2;
    copyAt(spots, Spot.NORMAL, UP, 0, 3);
    addContacts(world, node, ~index, 1);
  }
}

function searchCollider(world: RodWorld, index: number): void {
  const { structure, state, work, contacts } = world;
  const { rodStart, radius, nodes, thinnest } = structure;
  placeBalls(world);
  const { balls, extents } = contacts;
  const collider = contacts.colliders[index];
  const { frame, group } = collider.placement;
  measureTravel(collider, state.poses, work.poses);
  const slack = scratch[0] + MARGIN * thinnest;
  for (let rod = 0; rod + 1 < rodStart.length; rod++) {
    const reach = slack + extents[EXTENT_SIZE * rod + LONGEST_MOTION];
    const widest = reach + extents[EXTENT_SIZE * rod + LARGEST_BALL];
    for (let capsule = rodStart[rod]; capsule < rodStart[rod + 1]; capsule++) {
      toLocal(probe, Probe.POINT, state.poses, POSE_SIZE * frame, balls, BALL_SIZE * capsule);
      if (collider.kind === Kind.HULL) collider.measureBounds();
      else collider.measure();
      const distance = probe[Probe.DISTANCE];
      if (distance > widest) capsule += Math.min((distance - widest) / extents[EXTENT_SIZE * rod + STRIDE], nodes) | 0;
      else if (distance < reach + balls[BALL_SIZE * capsule + BALL_RADIUS] && radius[capsule] > 0) {
        if (isEmbedded(world, capsule, group)) continue;
        placeInFrame(world, capsule, frame);
        examinePair(world, capsule, ~index, collider);
      }
    }
  }
}

/** Describes a capsule's path as a collider's frame sees it. */
function placeInFrame({ structure, state, work }: RodWorld, capsule: number, frame: number): void {
  for (let end = 0; end < 2; end++) {
    const at = 4 * (end === 0 ? capsule : structure.endNode[capsule]);
    toLocal(pair, START + 3 * end, state.poses, POSE_SIZE * frame, state.position, at);
    toLocal(pair, MOTION + 3 * end, work.poses, POSE_SIZE * frame, work.points, at);
  }
  for (let k = 0; k < 6; k++) pair[MOTION + k] -= pair[START + k];
  pair[TOUCH] = pair[THINNER] = structure.radius[capsule];
}

/** Between steps: whether a segment is sunk in a shape of this group by more than resting on it would explain. */
export function overlapsGroup(world: RodWorld, segment: number, group: number): boolean {
  return world.contacts.colliders.some((collider) => {
    if (collider.placement.group !== group || collider.kind === Kind.PLANE) return false;
    placeInFrame(world, segment, collider.placement.frame);
    pair[TIME] = 0;
    const last = Spot.SIZE * (findSpots(collider) - 1);
    return Math.min(spots[Spot.DISTANCE], spots[last + Spot.DISTANCE]) < 0.95 * pair[TOUCH];
  });
}
