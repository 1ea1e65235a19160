/**
 * The bodies around the rods, as the kernel calls on them within a step. Commands move the kinematic ones. Those with
 * their own dynamics join the rods' solve as a border after the rods' unknowns, which keeps the coupling implicit.
 */
import type { Integrator, StepContext, World } from "../../generated/structs.ts";
import { copyAt, POSE_SIZE } from "../../math/flat.ts";
import { Body } from "../../model/readout.ts";
import type { Model } from "../../model/types.ts";
import { Clock, type Inputs } from "../engine.ts";
import type { Kernel } from "./instance.ts";
import { SUB_TICKS } from "./settings.ts";
import type { Collider } from "./shapes.ts";

/** A constraint's row as a rigid body sees it: a direction, then its moment about the world's origin. */
export const WRENCH_ROW = 6;

/** The border's part of the step in progress. */
export interface BorderStep {
  readonly integrator: Integrator;
  readonly context: StepContext;
  /** Every pose at the step's end. */
  readonly poses: Float64Array;
  /**
   * Its own symmetric matrix, `stride` numbers a column, and its right side, which the solve turns into its solution.
   * Only the blocks from each row of four's `firstRows` up to the diagonal are read.
   */
  readonly matrix: Float64Array;
  readonly firstRows: Int32Array;
  readonly stride: number;
  readonly rhs: Float64Array;
  /** The kernel's memory, in which a call's `at` lies. */
  readonly numbers: Float64Array;
  /** Adds a Jacobian block of zeros, three rows of four, for the unknowns from 4 `row` on. Gives where it lies. */
  addBlock(row: number): number;
}

export interface Border {
  /** The most unknowns that it may add, and the most Jacobian blocks that it may add to one constraint. */
  readonly size: number;
  readonly blocksPerConstraint: number;
  /** How many poses it needs after those of the model's bodies and the world's. */
  readonly extraPoses: number;
  /** Its bodies' shapes, beside the model's own. */
  readonly colliders: Collider[];
  isDynamic(poseIndex: number): boolean;
  /** For a pose that it moves, a number shared by those that cannot move against it. */
  groupOf(poseIndex: number): number;
  /** Roughly the inverse of the mass that a body puts up against a push, in 1/kg. */
  inverseMass(poseIndex: number): number;
  /** Writes its present poses. */
  writePoses(poses: Float64Array): void;
  /** Steps its bodies from the inputs' clock as if the rods' force stayed the same, and writes where that leaves them. */
  predict(step: BorderStep): void;
  /** Adds to the newest constraint the Jacobian of minus a body's motion, along three {@link WRENCH_ROW}s at `at`. */
  addJacobian(step: BorderStep, poseIndex: number, at: number): void;
  /** Adds the stiffness of a steady force on the rod, given as point then force, whose point the body carries. */
  addLoad(step: BorderStep, poseIndex: number, at: number): void;
  /** Gives the body minus an impulse on the rod, as point then impulse, within the next step. */
  addImpulse(step: BorderStep, poseIndex: number, at: number): void;
  /** Restarts its integrator, because in the step just accepted this body struck a rod that could not give way. */
  restart(poseIndex: number): void;
  /** Writes its own matrix and right side, and gives how many rows of four unknowns are in use. */
  assemble(step: BorderStep): number;
  /** Applies its part of the solution, and moves its poses to match. True if that changed its matrix, so the solve assumed wrongly. */
  correct(step: BorderStep): boolean;
  /** Its local error in the step as now solved, over its tolerance. That grows with the square of the step. */
  error(): number;
  accept(step: BorderStep): void;
  /** Returns to the start of the step. */
  reject(): void;
}

/** The nominal steps that the kernel takes in one call: the index of the first in its period, and the bodies that commands move. */
export interface Window {
  first: number;
  readonly kinematic: number[];
}

/** What a host needs to know of the scene. */
export interface Surroundings {
  model: Model;
  inputs: Inputs;
  window: Window;
  border: Border | undefined;
  nodes: number;
  poses: number;
}

/** The functions that `kernel/host.as.ts` declares. The kernel calls those of the border only if there is one. */
export function hostOf(
  { model, inputs, window, border, nodes, poses }: Surroundings,
  world: World,
  kernel: () => Kernel,
): object {
  const { integrator, context, system, address } = world;
  const stride = 4 * Math.ceil((border?.size ?? 0) / 4);
  system.borderStride = stride;
  const step: BorderStep = {
    integrator,
    context,
    poses: context.poses.doubles(POSE_SIZE * poses),
    matrix: system.border.doubles(stride * stride),
    firstRows: system.borderFirstRows.ints(stride / 4),
    stride,
    rhs: system.rhs.from(nodes).doubles(stride),
    numbers: world.heap.doubles,
    addBlock: (row) => kernel().addBorderBlock(address, row) >> 3,
  };
  const { clock } = inputs;
  /** Sets the clock to so many sub-ticks into the window. */
  const startAt = (tick: number): void => {
    inputs.enterStep(window.first + Math.floor(tick / SUB_TICKS));
    clock[Clock.NOW] += ((tick % SUB_TICKS) * model.dt) / (SUB_TICKS * model.substeps);
  };
  return {
    /** Puts the kinematic bodies at their poses for the end of a step that is shorter than the nominal one. */
    moveBodies(tick: number): void {
      startAt(tick);
      clock[Clock.SAMPLE] = clock[Clock.NOW] + integrator.step;
      inputs.sample();
      for (const body of window.kinematic)
        copyAt(step.poses, POSE_SIZE * body, inputs.bodies, Body.SIZE * body + Body.POS, POSE_SIZE);
    },
    predictBodies(tick: number): void {
      startAt(tick);
      border?.predict(step);
    },
    bodyError: () => border?.error(),
    addBodyJacobian: (poseIndex: number, rows: number) => border?.addJacobian(step, poseIndex, rows >> 3),
    addBodyLoad: (poseIndex: number, load: number) => border?.addLoad(step, poseIndex, load >> 3),
    addBodyImpulse: (poseIndex: number, impulse: number) => border?.addImpulse(step, poseIndex, impulse >> 3),
    restartBody: (poseIndex: number) => border?.restart(poseIndex),
    inverseMassOf: (poseIndex: number) => border?.inverseMass(poseIndex),
    assembleBodies: () => border?.assemble(step),
    correctBodies: () => border?.correct(step),
    acceptBodies: () => border?.accept(step),
    rejectBodies: () => border?.reject(),
  };
}
