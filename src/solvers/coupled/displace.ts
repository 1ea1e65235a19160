/** Applies a small displacement of MuJoCo's degrees of freedom: to its own state, and to the poses that rods see. */
import { crossInto, normalizeAt, POSE_QUAT, POSE_SIZE, productInto } from "../../math/flat.ts";
import type { System } from "../mujoco/system.ts";
import { JointType } from "../mujoco/wasm/enums.ts";
import type { Frames } from "./frames.ts";
import type { Trees } from "./trees.ts";

const scratch = new Float64Array(8);
const [TURN, OWN] = [0, 4];

/** Moves `qpos` by `shift`, which is by slots, and `qvel` to match. A ball or free joint turns in its own frame. */
export function displaceJoints({ arrays: a, timeStep }: System, trees: Trees, shift: Float64Array): void {
  for (let slot = 0; slot < trees.size; slot++) {
    const dof = trees.dofOf[slot];
    if (dof < 0 || trees.posed[dof]) continue;
    const joint = a.dof_jntid[dof];
    const within = dof - a.jnt_dofadr[joint];
    const at = a.jnt_qposadr[joint] + within;
    const turnsFrom = a.jnt_type[joint] === JointType.FREE ? 3 : a.jnt_type[joint] === JointType.BALL ? 0 : 1;
    a.qvel[dof] += shift[slot] / timeStep;
    if (within < turnsFrom) a.qpos[at] += shift[slot];
    if (within !== turnsFrom) continue;
    for (let k = 0; k < 3; k++) {
      scratch[TURN + k] = shift[slot + k] / 2;
      scratch[OWN + k] = a.qpos[at + 1 + k];
    }
    scratch[TURN + 3] = 1;
    scratch[OWN + 3] = a.qpos[at];
    productInto(scratch, OWN, scratch, OWN, scratch, TURN, 1);
    normalizeAt(scratch, OWN, 4);
    for (let k = 0; k < 4; k++) a.qpos[at + ((k + 1) & 3)] = scratch[OWN + k];
  }
}

/**
 * Moves the frames to first order, without asking MuJoCo. `twists` holds, for each slot, the turn and the motion at
 * the tree's centre of mass of whatever that degree of freedom moves last.
 */
export function displaceFrames(
  system: System,
  trees: Trees,
  frames: Frames,
  twists: Float64Array,
  poses: Float64Array,
): void {
  const { subtree_com, body_rootid } = system.arrays;
  for (let i = 0; i < frames.moving.length; i++) {
    const body = frames.bodies[frames.moving[i]];
    const twist = 6 * trees.slotOf[system.ids.lastDof[body]];
    if (twist < 0) continue;
    const pose = POSE_SIZE * frames.moving[i];
    for (let k = 0; k < 3; k++) {
      scratch[OWN + k] = poses[pose + k] - subtree_com[3 * body_rootid[body] + k];
      scratch[TURN + k] = twists[twist + k] / 2;
    }
    scratch[TURN + 3] = 1;
    crossInto(scratch, OWN, twists, twist, scratch, OWN);
    for (let k = 0; k < 3; k++) poses[pose + k] += twists[twist + 3 + k] + scratch[OWN + k];
    productInto(poses, pose + POSE_QUAT, scratch, TURN, poses, pose + POSE_QUAT, 1);
    normalizeAt(poses, pose + POSE_QUAT, 4);
  }
}
