/**
 * A hold is a clamp or an attachment. It has a grip: a frame fixed in the holding body, at the held point. A pivot
 * ties one point of the rod to the grip's origin, and a weld ties a run of nodes and their segments' spins to it.
 * This file takes and changes holds between steps; `hold-links.ts` enforces them.
 */
import { IDENTITY } from "../../math/quat.ts";
import type { Vec3 } from "../../math/vec3.ts";
import { WORLD, type Model, type RodModel } from "../../model/types.ts";
import { overlapsGroup } from "./contact/search.ts";
import { POSE_QUAT, POSE_SIZE, productInto, toLocal, toWorld } from "../../math/flat.ts";
import { locate } from "./structure.ts";
import type { RodWorld } from "./world.ts";

/** Offsets into a hold's part of the state. */
export const Grip = {
  ACTIVE: 0,
  AT: 1,
  MAX_FORCE: 2,
  /** The first held node, and how many points are held. */
  FIRST: 3,
  POINTS: 4,
  /** How far a pivot lies from node `FIRST` towards the next. */
  SHARE: 5,
  /** The capsules in this range do not collide with the holder. */
  EMBEDDED_FROM: 6,
  EMBEDDED_TO: 7,
  /** Where the grip belongs in the body's frame. */
  OFFSET: 8,
  /** The pose that it has there now. When the two differ it is reeled in, so the rod is never yanked in one step. */
  POSE: 11,
  SIZE: 18,
} as const;

/** Offsets into the block of each held point, which follow the {@link Grip}. */
export const Held = {
  /** The point, and the frame of the segment that starts there, in the grip's frame. */
  POSE: 0,
  /** On the rod, in the last step. */
  FORCE: 7,
  TORQUE: 10,
  /** Whether the force is at its limit, so that the point lags. */
  YIELDING: 11,
  SIZE: 12,
} as const;

export interface Hold {
  /** The model's attachment, or -1 for a clamp. */
  attachment: number;
  rod: number;
  /** The index of the holder's pose. */
  frame: number;
  /** The holder's collision group. */
  group: number;
  weld: boolean;
  length: number | undefined;
  /** How it starts. */
  at: number;
  active: boolean;
  offset: Vec3 | undefined;
  /** Where its numbers start in `state.holds`, and the most points that it can hold. */
  base: number;
  capacity: number;
}

function pointCapacity(rod: RodModel, weld: boolean, length: number | undefined): number {
  if (!weld) return 1;
  const shortest = rod.restLength.reduce((a, b) => Math.min(a, b));
  return Math.min(rod.segments + 1, Math.ceil((length ?? 0) / shortest) + 2);
}

/** The clamps and attachments of the rods that `rodIndex` numbers. */
export function listHolds(model: Model, rodIndex: Int32Array, groupOf: (frame: number) => number): Hold[] {
  const clamps = model.rods.flatMap(({ clampStart, clampEnd }, rod) =>
    [...(clampStart ? [0] : []), ...(clampEnd ? [1] : [])].map((at) => ({
      ...({ attachment: -1, rod, at, body: WORLD, joint: "weld", active: true } as const),
      length: undefined,
      offset: undefined,
    })),
  );
  const attachments = model.attachments.map((attachment, index) => ({ ...attachment, attachment: index }));
  let used = 0;
  return [...clamps, ...attachments]
    .filter(({ rod }) => rodIndex[rod] >= 0)
    .map(({ attachment, rod, at, body, joint, active, length, offset }) => {
      const weld = joint === "weld";
      const capacity = pointCapacity(model.rods[rod], weld, length);
      const frame = body === WORLD ? model.bodies.length : body;
      const base = used;
      used += Grip.SIZE + Held.SIZE * capacity;
      const group = groupOf(frame);
      return { attachment, rod: rodIndex[rod], frame, group, weld, length, at, active, offset, base, capacity };
    });
}

/** The first and last node of a weld. Its length is centred on the held point, and rounded to the nearest joints. */
export function weldedNodes(
  { structure }: Pick<RodWorld, "structure">,
  hold: Hold,
  at: number,
): [first: number, last: number] {
  const [segment] = locate(structure, hold.rod, at);
  if (hold.length === undefined) return [segment, segment + 1];
  const share = Math.min(1, hold.length / structure.rods[hold.rod].length);
  const from = Math.max(0, Math.min(at - share / 2, 1 - share));
  const [first, last] = [from, from + share].map((end) => {
    const [endSegment, along] = locate(structure, hold.rod, end);
    return endSegment + Math.round(along);
  });
  return last > first ? [first, last] : [segment, segment + 1];
}

/** Makes a hold active at its present `AT`, holding the rod just where it is. */
export function takeHold(world: RodWorld, hold: Hold): void {
  const { structure, state } = world;
  const grip = state.holds.subarray(hold.base, hold.base + Grip.SIZE + Held.SIZE * hold.capacity);
  const body = POSE_SIZE * hold.frame;
  const [segment, share] = locate(structure, hold.rod, grip[Grip.AT]);
  const [first, last] = hold.weld ? weldedNodes(world, hold, grip[Grip.AT]) : [segment, segment];
  grip.fill(0, Grip.FIRST);
  grip[Grip.ACTIVE] = 1;
  grip.set([first, last - first + 1, hold.weld ? 0 : share], Grip.FIRST);

  const point = Float64Array.from({ length: 3 }, (_, k) => {
    return (1 - share) * state.position[4 * segment + k] + share * state.position[4 * segment + 4 + k];
  });
  toLocal(grip, Grip.OFFSET, state.poses, body, point, 0);
  grip.copyWithin(Grip.POSE, Grip.OFFSET, Grip.OFFSET + 3);
  grip.set(IDENTITY, Grip.POSE + POSE_QUAT);
  for (let node = first; hold.weld && node <= last; node++) {
    const pose = Grip.SIZE + Held.SIZE * (node - first) + Held.POSE;
    toLocal(grip, pose, state.poses, body, state.position, 4 * node);
    toLocal(grip, pose, grip, Grip.POSE, grip, pose);
    productInto(grip, pose + POSE_QUAT, state.poses, body + POSE_QUAT, state.frames, 4 * node, -1);
  }

  // A rod that is held on or inside a body must not be pushed out of it.
  let from = first;
  let to = hold.weld ? last - 1 : first;
  const [rodFirst, rodLast] = [structure.rodStart[hold.rod], structure.rodStart[hold.rod + 1] - 1];
  while (from > rodFirst && overlapsGroup(world, from - 1, hold.group)) from--;
  while (to < rodLast - 1 && overlapsGroup(world, to + 1, hold.group)) to++;
  grip[Grip.EMBEDDED_FROM] = from;
  grip[Grip.EMBEDDED_TO] = to === rodLast - 1 ? rodLast : to;
}

/** Keeps the grip where it was in the world while its body jumps from the pose `before` to its present one. */
export function keepGripInPlace({ state }: RodWorld, hold: Hold, before: Float64Array): void {
  const { holds, poses } = state;
  const [pose, body] = [hold.base + Grip.POSE, POSE_SIZE * hold.frame];
  toWorld(holds, pose, before, body, holds, pose);
  toLocal(holds, pose, poses, body, holds, pose);
  productInto(holds, pose + POSE_QUAT, before, body + POSE_QUAT, holds, pose + POSE_QUAT, 1);
  productInto(holds, pose + POSE_QUAT, poses, body + POSE_QUAT, holds, pose + POSE_QUAT, -1);
}

/** Marks the segments that a weld with a `length` holds. */
export function markRigid({ holds, state }: RodWorld, rigid: Uint8Array): void {
  rigid.fill(0);
  for (const { base, weld, length } of holds) {
    if (!weld || length === undefined || !state.holds[base + Grip.ACTIVE]) continue;
    const first = state.holds[base + Grip.FIRST];
    rigid.fill(1, first, first + state.holds[base + Grip.POINTS] - 1);
  }
}
