/** A throw as the learner varies it: the joints' Bézier control points and the base's position, in one list. */
import type { Kinematics } from "../../index.ts";
import { add, subtract, vec3At, type Vec3 } from "../../math/vec3.ts";
import { bezier, solve_ik_path, type Motion } from "../../motion/index.ts";
import { TIP_LINK } from "../scene/plan.ts";
import type { ThrowCommand } from "../scene/types.ts";
import { markersAt, type Demonstration } from "./markers.ts";
import { bestChange, linearise, type Bounded } from "./program.ts";

/** What the learned command may ask of the arm. */
export interface JointLimits {
  /** In rad/s. @defaultValue 11 */
  max_joint_speed: number;
  /** In rad/s². @defaultValue 181 */
  max_joint_acceleration: number;
  /** For each joint in N m, the arm's own weight included. @defaultValue [130, 130, 40, 40, 40, 20, 20] */
  max_joint_torque: number[];
}

/** Which of the free control points each of the 8 is. The first two are one, as are the last two: from rest to rest. */
const FREE_POINT = [0, 0, 1, 2, 3, 4, 5, 5];
const FREE_POINTS = 6;
/** The throw is sampled at this many equal intervals, to track the hand and to impose the limits. */
const INTERVALS = 40;
/** The base stays within this many metres of the first command's, along each axis. */
const BASE_TRAVEL = 0.2;
/** Joints stay this many radians inside their ranges. */
const RANGE_MARGIN = 0.02;
/** Gauss–Newton steps of the first command, those of them under limits, and the weight that shortens each in m²/rad². */
const [TRACKING_STEPS, LIMITED_STEPS, TRACKING_CAUTION] = [30, 3, 1e-3];
/** The fit to the joints' path is linear, and needs no caution. */
const FIT_CAUTION = 1e-7;
const NO_LIMITS: Bounded = { values: [], slopes: [], bounds: [] };

export class ArmThrow {
  readonly #arm: Kinematics;
  readonly #setup: ThrowCommand;
  readonly #limits: JointLimits;
  readonly #times: number[];

  /** `setup` gives the duration, and everything else that is not learned. */
  constructor(arm: Kinematics, setup: ThrowCommand, limits: JointLimits) {
    [this.#arm, this.#setup, this.#limits] = [arm, setup, limits];
    this.#times = Array.from({ length: INTERVALS + 1 }, (_, i) => setup.duration * (i / INTERVALS));
  }

  /** The command, rounded to 0.01 mrad and 0.01 mm. */
  command(unknowns: number[]): ThrowCommand {
    const rounded = unknowns.map((value) => Number(value.toFixed(5)));
    const learned = {
      space: "joint",
      control_points: this.#points(rounded),
      mount: vec3At(rounded.slice(-3)),
    } as const;
    return { ...structuredClone(this.#setup), ...learned };
  }

  /** Where the handle's tip is at each time, if the joints follow exactly. */
  hand(unknowns: number[], times: number[]): Vec3[] {
    const [motion, base] = [this.#motion(unknowns), vec3At(unknowns.slice(-3))];
    return times.map((time) => add(base, this.#arm.pose(motion.position(time), TIP_LINK).pos));
  }

  /** The base's position and the joints' angles, speeds, accelerations and torques, linearised, with their bounds. */
  limits(unknowns: number[]): Bounded {
    const { max_joint_speed, max_joint_acceleration, max_joint_torque } = this.#limits;
    const within = (reach: number, middle = 0): [number, number] => [middle - reach, middle + reach];
    const atOneTime: [number, number][] = [
      ...this.#arm.limits.map(([low, high]) => within((high - low) / 2 - RANGE_MARGIN, (high + low) / 2)),
      ...this.#arm.joints.map(() => within(max_joint_speed)),
      ...this.#arm.joints.map(() => within(max_joint_acceleration)),
      ...max_joint_torque.map((torque) => within(torque)),
    ];
    const demands = (values: number[]): number[] => {
      const { position, velocity, acceleration } = this.#motion(values);
      const joints = this.#times.flatMap((time) => {
        const [q, qd, qdd] = [position(time), velocity(time), acceleration(time)];
        return [...q, ...qd, ...qdd, ...this.#arm.torques(q, qd, qdd)];
      });
      return [...values.slice(-3), ...joints];
    };
    const base = this.#setup.mount.map((middle) => within(BASE_TRAVEL, middle));
    return { ...linearise(demands, unknowns), bounds: [...base, ...this.#times.flatMap(() => atOneTime)] };
  }

  /** The throw within the limits whose hand best tracks a demonstration's. */
  async tracking(demonstration: Demonstration): Promise<number[]> {
    const { mount, ik, space, control_points } = this.#setup;
    const wanted = this.#times.map((time) => vec3At(markersAt(demonstration, time)));
    const positions = wanted.map((point) => subtract(point, mount));
    const start = space === "joint" ? control_points[0] : ik.start;
    const path = solve_ik_path(this.#arm, { link: TIP_LINK, positions, start });
    const offPath = (values: number[]): number[] => {
      const { position } = this.#motion(values);
      return this.#times.flatMap((time, i) => position(time).map((angle, j) => angle - path[i].q[j]));
    };
    const straight = [...new Array<number>(FREE_POINTS * this.#arm.joints.length).fill(0), ...mount];
    const fitted = await bestChange(linearise(offPath, straight), FIT_CAUTION, NO_LIMITS);
    let unknowns = straight.map((value, j) => value + fitted[j]);
    const misses = (values: number[]): number[] =>
      this.hand(values, this.#times).flatMap((point, i) => subtract(point, wanted[i]));
    for (let step = 0; step < TRACKING_STEPS; step++) {
      const limits = step < TRACKING_STEPS - LIMITED_STEPS ? NO_LIMITS : this.limits(unknowns);
      const change = await bestChange(linearise(misses, unknowns), TRACKING_CAUTION, limits);
      unknowns = unknowns.map((value, j) => value + change[j]);
    }
    return unknowns;
  }

  #points(unknowns: number[]): number[][] {
    const { length } = this.#arm.joints;
    return FREE_POINT.map((point) => unknowns.slice(point * length, (point + 1) * length));
  }

  #motion(unknowns: number[]): Motion {
    return bezier(this.#points(unknowns), { duration: this.#setup.duration });
  }
}
