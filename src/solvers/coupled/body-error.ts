/**
 * The local error of MuJoCo's step. Its scheme is of first order, so a degree of freedom whose speed changes by Δv within
 * the step h ends up h Δv / 2 from its place. A servo takes that error back, and so may have far more of it than a body
 * that swings or falls, in which it adds up.
 */
import { Target, TargetMode } from "../engine.ts";
import { sourceOf } from "../mujoco/robot/source.ts";
import { levers } from "../mujoco/step/look-ahead.ts";
import type { System } from "../mujoco/system.ts";
import { FREE_BODY_ERROR, MAX_BODY_TRAVEL, SERVOED_BODY_ERROR } from "../rod/settings.ts";
import type { Trees } from "./trees.ts";

/** A turn counts as moving something at least this far from its axis, in metres. */
const SHORTEST_LEVER = 0.01;

export class BodyError {
  readonly #system: System;
  readonly #trees: Trees;
  /** By degree of freedom: how far a unit of it moves anything, its speed at the step's start, and its joint if a command steers it, or -1. */
  readonly #levers: Float64Array;
  readonly #before: Float64Array;
  readonly #steered: Int32Array;
  readonly #collides: boolean;

  constructor(system: System, trees: Trees) {
    const { model, ids, arrays, nv } = system;
    this.#system = system;
    this.#trees = trees;
    this.#levers = levers(system).map((lever) => Math.max(lever, SHORTEST_LEVER));
    this.#before = new Float64Array(nv);
    this.#steered = new Int32Array(nv).fill(-1);
    for (const robot of model.robots) {
      const own = robot.kinematic ? [...robot.joints.keys()] : sourceOf(robot).servos.map(({ joint }) => joint);
      for (const joint of own) this.#steered[ids.jointDof[robot.firstJoint + joint]] = robot.firstJoint + joint;
    }
    const solid = arrays.geom_bodyid.filter((_, geom) => arrays.geom_contype[geom] !== 0);
    this.#collides = solid.some((body) => ids.lastDof[body] >= 0);
  }

  start(): void {
    this.#before.set(this.#system.arrays.qvel);
  }

  /** Over its tolerance. `shift` is the rods' correction to the step, by slot. */
  estimate(shift: Float64Array): number {
    const { timeStep: h, inputs, arrays, nv } = this.#system;
    const { slotOf, posed } = this.#trees;
    let error = 0;
    for (let dof = 0; dof < nv; dof++) {
      const speed = arrays.qvel[dof] + (slotOf[dof] < 0 || posed[dof] ? 0 : shift[slotOf[dof]] / h);
      const joint = this.#steered[dof];
      const held = posed[dof] || (joint >= 0 && inputs.targets[Target.SIZE * joint + Target.MODE] !== TargetMode.TORQUE);
      const missed = (this.#levers[dof] * h * Math.abs(speed - this.#before[dof])) / 2;
      const travel = this.#collides ? (this.#levers[dof] * h * speed) / MAX_BODY_TRAVEL : 0;
      error = Math.max(error, missed / (held ? SERVOED_BODY_ERROR : FREE_BODY_ERROR), travel * travel);
    }
    return error;
  }
}
