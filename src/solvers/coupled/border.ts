/**
 * MuJoCo's bodies as a border of the rods' solve, with one exchange a step.
 *
 * MuJoCo first steps as if the rods' generalised force f stayed as it was, to a pose q*. The displacement dq from
 * there is then solved for together with the rods:
 *
 *   (9/4) A dq / h² + G dq + f = Σ J' (forces on the bodies)
 *
 * A is the effective mass. G is the stiffness of steady loads, without which a light swivel under tension diverges.
 * The Jacobians are taken at q*; at the old pose, a pendulum gains energy.
 *
 * MuJoCo's scheme has one step and the rods' has two. Passing f through the filter g = (4 f + 6 g₁ - g₂) / 9, where
 * g₁ and g₂ are the last two values of g, makes a body answer the rods exactly as a BDF2 body would. That is where 9/4
 * comes from. Without the filter a pendulum loses a fifth of its energy in 20 s.
 */
import { crossInto, dotAt } from "../../math/flat.ts";
import type { MujocoEngine } from "../mujoco/engine.ts";
import { PointWrench, type System } from "../mujoco/system.ts";
import { JointType } from "../mujoco/wasm/enums.ts";
import { WRENCH_ROW, type Border } from "../rod/border.ts";
import type { Collider } from "../rod/contact/collider.ts";
import type { LinearSystem } from "../rod/linear/system.ts";
import type { Workspace } from "../rod/state.ts";
import { displaceFrames, displaceJoints } from "./displace.ts";
import { EffectiveMass } from "./effective-mass.ts";
import { Frames } from "./frames.ts";
import { Trees } from "./trees.ts";

/** The filter's gain on the present force. */
const GAIN = 4 / 9;
/** The state's first numbers: the work of kinematic robots on the rods, and the last step's length. */
const [WORK, LAST_STEP, HEADER] = [0, 1, 2];

/** A load's arm, and a point's velocity. */
const scratch = new Float64Array(6);
const wrench = new Float64Array(PointWrench.SIZE);

export class MujocoBorder implements Border {
  readonly size: number;
  readonly termsPerLink: number;
  readonly extraPoses: number;
  readonly colliders: Collider[];
  /** What a world must save beside MuJoCo's state and the rods'. */
  readonly state: Float64Array;
  /** f, by degree of freedom. */
  readonly force: Float64Array;
  private readonly applied: Float64Array;
  private readonly appliedBefore: Float64Array;
  /** Impulses from impacts, which the next step delivers. */
  private readonly impulse: Float64Array;

  private readonly engine: MujocoEngine;
  private readonly system: System;
  private readonly frames: Frames;
  private readonly trees: Trees;
  private readonly mass: EffectiveMass;
  /** How many slots the effective mass and G have been set up for in this step, and how many the rods have reached. */
  private massSlots = 0;
  private loadSlots = 0;
  private readonly reached: Uint8Array;
  /** By slot: G, dq, and the twist that the last correction gave. */
  private readonly loadStiffness: Float64Array;
  private readonly shift: Float64Array;
  private readonly twists: Float64Array;

  constructor(engine: MujocoEngine) {
    const system = (this.system = engine.system);
    const { nv } = system;
    this.engine = engine;
    this.frames = new Frames(system);
    this.trees = new Trees(system);
    this.mass = new EffectiveMass(system, this.trees);
    this.size = nv;
    this.termsPerLink = 1 + Math.ceil(this.trees.end.reduce((most, end, dof) => Math.max(most, end - dof), 0) / 4);
    this.colliders = this.frames.colliders;
    this.extraPoses = this.colliders.length;
    this.state = new Float64Array(HEADER + 4 * nv);
    [this.force, this.applied, this.appliedBefore, this.impulse] = [0, 1, 2, 3].map((part) =>
      this.state.subarray(HEADER + part * nv, HEADER + (part + 1) * nv),
    );
    this.reached = new Uint8Array(nv);
    this.loadStiffness = new Float64Array(nv * nv);
    this.shift = new Float64Array(nv);
    this.twists = new Float64Array(6 * nv);
  }

  /** The work that kinematic robots have done on the rods. */
  get work(): number {
    return this.state[WORK];
  }

  carries(frame: number): boolean {
    return this.frames.moves(frame);
  }

  groupOf(frame: number): number {
    return this.frames.groupOf(frame);
  }

  mobility(frame: number): number {
    return this.system.arrays.body_invweight0[2 * this.frames.bodies[frame]];
  }

  writePoses(poses: Float64Array): void {
    this.engine.updatePoses();
    this.frames.write(this.frames.used, poses);
  }

  predict({ step, poses }: Workspace): void {
    const { engine, system, trees, force, applied, appliedBefore, impulse } = this;
    if (step < this.state[LAST_STEP]) {
      const ratio = step / this.state[LAST_STEP];
      for (let dof = 0; dof < force.length; dof++)
        appliedBefore[dof] += (1 - ratio) * (applied[dof] - appliedBefore[dof]);
    }
    this.state[LAST_STEP] = step;
    if (step !== system.timeStep) engine.setTimeStep(step);
    engine.checkpoint();
    engine.applyInputs();
    trees.clear();
    this.massSlots = this.loadSlots = 0;
    const { qfrc_applied } = system.arrays;
    for (let dof = 0; dof < force.length; dof++) {
      this.shift[dof] = this.reached[dof] = 0;
      // A tree that the rods have let go of joins once more, to be rid of its force.
      if (force[dof] !== 0) trees.join(dof);
      qfrc_applied[dof] += GAIN * force[dof] + (6 * applied[dof] - appliedBefore[dof]) / 9 + impulse[dof] / step;
    }
    engine.solve();
    if (engine.broken) return;
    system.mj.mj_kinematics(system.m, system.d);
    system.mj.mj_comPos(system.m, system.d);
    this.frames.write(this.frames.moving, poses);
  }

  /** A degree of freedom with the axis (w, v) about the centre c moves a row (d, m) by v . d + w . (m - c x d). */
  // prettier-ignore
  addTerms(linear: LinearSystem, frame: number, rows: Float64Array): void {
    const { trees } = this;
    const { cdof, subtree_com, body_rootid, dof_parentid } = this.system.arrays;
    const { terms } = linear;
    const body = this.frames.bodies[frame], last = this.system.ids.lastDof[body], centre = 3 * body_rootid[body];
    const cx = subtree_com[centre], cy = subtree_com[centre + 1], cz = subtree_com[centre + 2];
    trees.join(last);
    this.reached[trees.first[last]] = 1;
    for (let dof = last, block = -1, term = 0; dof >= 0; dof = dof_parentid[dof]) {
      const slot = trees.slotOf[dof], axis = 6 * dof;
      if (slot >> 2 !== block) term = linear.addEmptyTerm(linear.nodes + (block = slot >> 2));
      const wx = cdof[axis], wy = cdof[axis + 1], wz = cdof[axis + 2], vx = cdof[axis + 3], vy = cdof[axis + 4], vz = cdof[axis + 5];
      for (let at = 0, out = term + (slot & 3); at < 3 * WRENCH_ROW; at += WRENCH_ROW, out += 4) {
        const x = rows[at], y = rows[at + 1], z = rows[at + 2];
        const mx = y * cz - z * cy + rows[at + 3], my = z * cx - x * cz + rows[at + 4], mz = x * cy - y * cx + rows[at + 5];
        terms[out] = -(vx * x + vy * y + vz * z) - (wx * mx + wy * my + wz * mz);
      }
    }
  }

  /** G_ij = F . (w_j x J_i), for j at or above i, made symmetric within a joint that turns about three axes. */
  addLoad(frame: number, load: Float64Array): void {
    const { trees, loadStiffness, size } = this;
    const { cdof, subtree_com, body_rootid, dof_parentid, dof_jntid, jnt_type } = this.system.arrays;
    const body = this.frames.bodies[frame];
    this.clearLoadStiffness();
    for (let k = 0; k < 3; k++) scratch[k] = load[k] - subtree_com[3 * body_rootid[body] + k];
    for (let dof = this.system.ids.lastDof[body]; dof >= 0; dof = dof_parentid[dof]) {
      crossInto(scratch, 3, cdof, 6 * dof, scratch, 0);
      for (let k = 0; k < 3; k++) scratch[3 + k] += cdof[6 * dof + 3 + k];
      crossInto(scratch, 3, scratch, 3, load, 3);
      const joint = dof_jntid[dof];
      const turnsFreely = jnt_type[joint] === JointType.FREE || jnt_type[joint] === JointType.BALL;
      let other = dof;
      while (turnsFreely && other + 1 < size && dof_jntid[other + 1] === joint) other++;
      for (; other >= 0; other = dof_parentid[other]) {
        const share = dof_jntid[other] === joint ? 0.5 : 1;
        // A free joint's slides are along the world's axes, which its turns leave alone.
        const slides = dof_jntid[other] === joint && dotAt(cdof, 6 * dof, cdof, 6 * dof) === 0;
        const entry = slides ? 0 : share * dotAt(cdof, 6 * other, scratch, 3);
        loadStiffness[size * trees.slotOf[dof] + trees.slotOf[other]] += entry;
        loadStiffness[size * trees.slotOf[other] + trees.slotOf[dof]] += entry;
      }
    }
  }

  /** Zeroes G for the slots that have joined since it was last used. */
  private clearLoadStiffness(): void {
    const { loadStiffness, size } = this;
    for (; this.loadSlots < this.trees.size; this.loadSlots++) {
      for (let other = 0; other <= this.loadSlots; other++) {
        loadStiffness[size * this.loadSlots + other] = loadStiffness[size * other + this.loadSlots] = 0;
      }
    }
  }

  addImpulse(frame: number, impulse: Float64Array): void {
    for (let k = 0; k < 6; k++) wrench[PointWrench.POINT + k] = impulse[k];
    this.system.addWrench(this.impulse, this.frames.bodies[frame], wrench, -1);
  }

  assemble(linear: LinearSystem, { step, softens }: Workspace): void {
    const { trees, size, shift, loadStiffness } = this;
    if (this.massSlots < trees.size) {
      this.mass.update();
      this.clearLoadStiffness();
      this.massSlots = trees.size;
    }
    const { matrix } = this.mass;
    const { border, borderStride, vector } = linear;
    const inertia = 1 / (GAIN * step * step);
    const padded = 4 * (linear.borderBlocks = (trees.size + 3) >> 2);
    for (let slot = 0; slot < padded; slot++) {
      let right = slot < trees.size ? -this.force[trees.dofOf[slot]] : 0;
      for (let other = 0; other < padded; other++) {
        let entry = slot === other ? 1 : 0;
        if (slot < trees.size && other < trees.size) {
          entry = inertia * matrix[size * slot + other] + (softens ? loadStiffness[size * slot + other] : 0);
          right -= entry * shift[other];
        }
        border[borderStride * slot + other] = entry;
      }
      vector[4 * linear.nodes + slot] = right;
    }
  }

  correct(linear: LinearSystem, { scale, poses }: Workspace): void {
    const { trees, twists } = this;
    const { cdof, dof_parentid } = this.system.arrays;
    for (let slot = 0; slot < trees.size; slot++) {
      const dof = trees.dofOf[slot];
      const change = scale * linear.vector[4 * linear.nodes + slot];
      const above = dof_parentid[dof] < 0 ? -1 : 6 * trees.slotOf[dof_parentid[dof]];
      this.shift[slot] += change;
      for (let k = 0; k < 6; k++)
        twists[6 * slot + k] = (above < 0 ? 0 : twists[above + k]) + cdof[6 * dof + k] * change;
    }
    displaceFrames(this.system, trees, this.frames, twists, poses);
  }

  accept(): void {
    const { system, trees, size, force, applied, appliedBefore, shift } = this;
    const { matrix } = this.mass;
    const step = system.timeStep;
    for (let dof = 0; dof < size; dof++) {
      const slot = trees.slotOf[dof];
      let extra = 0;
      for (let other = 0; slot >= 0 && slot < this.massSlots && other < this.massSlots; other++) {
        extra += (matrix[size * slot + other] * shift[other]) / (step * step);
      }
      const latest = GAIN * force[dof] + (6 * applied[dof] - appliedBefore[dof]) / 9 + extra;
      appliedBefore[dof] = applied[dof];
      applied[dof] = latest;
      force[dof] = this.reached[trees.first[dof]] ? force[dof] + extra / GAIN : 0;
      if (trees.posed[dof]) this.state[WORK] -= (force[dof] * step + this.impulse[dof]) * system.arrays.qvel[dof];
      this.impulse[dof] = 0;
    }
    displaceJoints(system, trees, shift);
    this.engine.finish();
  }

  reject(): void {
    this.engine.rollBack();
  }
}
