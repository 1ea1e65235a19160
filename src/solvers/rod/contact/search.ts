/**
 * The broad phase: finds the pairs that may touch along the step's present path, and hands each to the sweep.
 *
 * It needs no grid. A rod is a connected line, so if one of its segments is a distance d out of reach, so are the
 * next d / l of them. Whatever replaces it must visit the pairs in an order that depends on the state alone.
 */
import { copyAt, dotAt, POSE_QUAT, POSE_SIZE, rotateInto, toLocal } from "../../../math/flat.ts";
import { Grip } from "../hold.ts";
import * as Layout from "../linear/layout.ts";
import { Strain } from "../state.ts";
import type { RodWorld } from "../world.ts";
import { Kind, type Collider } from "./collider.ts";
import { addContacts } from "./create.ts";
import { findSpots, pair, Pair, Spot, spots } from "./pair.ts";
import { probe, Probe } from "./probe.ts";
import { MARGIN, STRAY, Sweep, sweepPair, sweepResult } from "./sweep.ts";

const { LENGTH, SEGMENT_SIZE } = Layout;
const { MOTION, RANGE, START, THINNER, TIME, TOUCH } = Pair;
const START_LENGTH = Strain.LENGTH;

/** A capsule's ball: its centre when the step begins, its radius, and the centre's motion. */
const [BALL_RADIUS, BALL_MOTION, BALL_SIZE] = [3, 4, 7];
/** For each rod: the largest ball, the inverse of the most that neighbouring centres differ, and the longest motion. */
const [LARGEST_BALL, INVERSE_STRIDE, LONGEST_MOTION, ROD_SIZE] = [0, 1, 2, 3];
let balls = new Float64Array(0);
let extents = new Float64Array(0);
const scratch = new Float64Array(3);
const UP = Float64Array.of(0, 0, 1);

/** Adds contacts for the present path. Those that exist stay. */
export function findContacts(world: RodWorld): void {
  const { contacts, work, system } = world;
  if (contacts.count === 0) contacts.firstLink = system.linkCount;
  contacts.narrowEscapes = contacts.crossings = 0;
  if (!contacts.searches) return;
  contacts.searchedMove.set(work.move);
  copyAt(contacts.searchedPoses, 0, work.poses, 0, work.poses.length);
  placeBalls(world);
  searchRods(world);
  for (let index = 0; index < contacts.colliders.length; index++) {
    if (contacts.colliders[index].kind === Kind.PLANE) searchPlane(world, index);
    else searchCollider(world, index);
  }
}

/** Whether anything has left the searched path far enough to meet something unseen. */
export function hasStrayed({ structure, contacts, work, border }: RodWorld): boolean {
  if (!contacts.searches) return false;
  const { move } = work;
  const { searchedMove, colliders } = contacts;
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
  for (let at = 0; at < move.length; at += 4) {
    const x = move[at] - searchedMove[at];
    const y = move[at + 1] - searchedMove[at + 1];
    const z = move[at + 2] - searchedMove[at + 2];
    if (x * x + y * y + z * z > allowed * allowed) return true;
  }
  return false;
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

// prettier-ignore
function placeBalls({ structure, state, work, system }: RodWorld): void {
  const { rodStart, endNode, radius, nodes } = structure;
  if (balls.length < BALL_SIZE * nodes) balls = new Float64Array(BALL_SIZE * nodes);
  if (extents.length < ROD_SIZE * rodStart.length) extents = new Float64Array(ROD_SIZE * rodStart.length);
  const { position, strains } = state;
  const { move } = work;
  const { segments } = system;
  const out = balls;
  for (let rod = 0; rod + 1 < rodStart.length; rod++) {
    let largest = 0, longest = 0, motion = 0;
    for (let node = rodStart[rod]; node < rodStart[rod + 1]; node++) {
      const head = 4 * node, tail = 4 * endNode[node], ball = BALL_SIZE * node;
      const startLength = strains[head + START_LENGTH], endLength = segments[SEGMENT_SIZE * node + LENGTH];
      const length = startLength > endLength ? startLength : endLength;
      const size = (out[ball + BALL_RADIUS] = 0.5 * length + radius[node]);
      out[ball] = 0.5 * (position[head] + position[tail]);
      out[ball + 1] = 0.5 * (position[head + 1] + position[tail + 1]);
      out[ball + 2] = 0.5 * (position[head + 2] + position[tail + 2]);
      const x = move[head], y = move[head + 1], z = move[head + 2];
      out[ball + BALL_MOTION] = 0.5 * (x + move[tail]);
      out[ball + BALL_MOTION + 1] = 0.5 * (y + move[tail + 1]);
      out[ball + BALL_MOTION + 2] = 0.5 * (z + move[tail + 2]);
      if (size > largest) largest = size;
      if (length > longest) longest = length;
      if (x * x + y * y + z * z > motion) motion = x * x + y * y + z * z;
    }
    extents[ROD_SIZE * rod + LARGEST_BALL] = largest;
    extents[ROD_SIZE * rod + INVERSE_STRIDE] = 1 / longest;
    extents[ROD_SIZE * rod + LONGEST_MOTION] = Math.sqrt(motion);
  }
}

// prettier-ignore
function searchRods(world: RodWorld): void {
  const { rodStart, rodOf, radius, firstPartner, lastPartner, nodes, thinnest } = world.structure;
  const all = balls, rods = extents;
  for (let a = 1; a < nodes; a++) {
    if (radius[a] === 0) continue;
    const ball = BALL_SIZE * a;
    const ax = all[ball], ay = all[ball + 1], az = all[ball + 2], reach = all[ball + BALL_RADIUS] + MARGIN * thinnest;
    const moveX = all[ball + BALL_MOTION], moveY = all[ball + BALL_MOTION + 1], moveZ = all[ball + BALL_MOTION + 2];
    for (let rod = 0; rod <= rodOf[a]; rod++) {
      const last = rod === rodOf[a] ? lastPartner[a] : rodStart[rod + 1] - 1;
      const widest = reach + rods[ROD_SIZE * rod + LARGEST_BALL], inverseStride = rods[ROD_SIZE * rod + INVERSE_STRIDE];
      for (let b = rod === rodOf[a] ? firstPartner[a] : rodStart[rod]; b <= last; b++) {
        // The centres' nearest approach within the step.
        const other = BALL_SIZE * b;
        let x = ax - all[other], y = ay - all[other + 1], z = az - all[other + 2];
        const u = moveX - all[other + BALL_MOTION], v = moveY - all[other + BALL_MOTION + 1];
        const w = moveZ - all[other + BALL_MOTION + 2];
        const closing = -(x * u + y * v + z * w);
        if (closing > 0) {
          const speed = u * u + v * v + w * w, time = closing < speed ? closing / speed : 1;
          x += time * u; y += time * v; z += time * w;
        }
        const distance = Math.sqrt(x * x + y * y + z * z);
        if (distance > widest) b += Math.min((distance - widest) * inverseStride, nodes) | 0;
        else if (distance < reach + all[other + BALL_RADIUS] && radius[b] > 0) examineRods(world, a, b);
      }
    }
  }
}

function examineRods(world: RodWorld, a: number, b: number): void {
  const { structure, state, work } = world;
  const { endNode, radius } = structure;
  for (let end = 0; end < 4; end++) {
    const capsule = end < 2 ? a : b;
    const at = 4 * (end & 1 ? endNode[capsule] : capsule);
    for (let k = 0; k < 3; k++) {
      pair[START + 3 * end + k] = state.position[at + k];
      pair[MOTION + 3 * end + k] = work.move[at + k];
    }
  }
  pair[TOUCH] = radius[a] + radius[b];
  pair[THINNER] = Math.min(radius[a], radius[b]);
  examine(world, a, b, undefined);
}

function examine(world: RodWorld, capsule: number, partner: number, collider: Collider | undefined): void {
  const { contacts } = world;
  pair[RANGE] = pair[TOUCH] + MARGIN * world.structure.thinnest;
  const count = sweepPair(collider);
  if (sweepResult.verdict !== Sweep.SAFE) contacts.narrowEscapes++;
  if (sweepResult.verdict === Sweep.CROSSING) contacts.crossings++;
  if (count > 0) addContacts(world, capsule, partner, count);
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
  const collider = contacts.colliders[index];
  const { frame, group } = collider.placement;
  measureTravel(collider, state.poses, work.poses);
  const slack = scratch[0] + MARGIN * thinnest;
  for (let rod = 0; rod + 1 < rodStart.length; rod++) {
    const reach = slack + extents[ROD_SIZE * rod + LONGEST_MOTION];
    const widest = reach + extents[ROD_SIZE * rod + LARGEST_BALL];
    for (let capsule = rodStart[rod]; capsule < rodStart[rod + 1]; capsule++) {
      toLocal(probe, Probe.POINT, state.poses, POSE_SIZE * frame, balls, BALL_SIZE * capsule);
      if (collider.kind === Kind.HULL) collider.measureBounds();
      else collider.measure();
      const distance = probe[Probe.DISTANCE];
      if (distance > widest)
        capsule += Math.min((distance - widest) * extents[ROD_SIZE * rod + INVERSE_STRIDE], nodes) | 0;
      else if (distance < reach + balls[BALL_SIZE * capsule + BALL_RADIUS] && radius[capsule] > 0) {
        if (isEmbedded(world, capsule, group)) continue;
        placeInFrame(world, capsule, frame);
        examine(world, capsule, ~index, collider);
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
