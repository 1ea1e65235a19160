/** Measures how the arm moves in one world. */
import type { Kinematics, Trajectory } from "../../index.ts";
import { distance, vec3At, type Vec3 } from "../../math/vec3.ts";
import { cubic_spline, type Motion } from "../../motion/index.ts";
import { commandedPath, TIP_LINK, type Samples } from "./plan.ts";
import type { ThrowCommand } from "./types.ts";

/** How the arm moved, sampled once a control period. Peaks are over all joints and the whole sequence. */
export interface ArmReport {
  /** In rad/s. */
  peak_joint_speed: number;
  /** In rad/s², from the change of speed over a period. */
  peak_joint_acceleration: number;
  /** In rad/s³, from the change of acceleration over a period. */
  peak_joint_jerk: number;
  /** The furthest that a joint was from its reference. */
  peak_joint_error_rad: number;
  /** The mean distance of the handle's tip from the commanded path, during the throw alone. */
  mean_tip_error_m: number;
  /** The largest such distance. */
  peak_tip_error_m: number;
  /** The largest distance between the handle's tip and the rope's first point, in metres. */
  max_attachment_gap: number;
}

/** The state keys that a trajectory must hold for {@link ArmMeter.observe}. */
export function armKeys({ joints }: Kinematics): string[] {
  return ["t", "rope.points", `arm/${TIP_LINK}.pos`, ...joints.flatMap((joint) => [`${joint}.q`, `${joint}.qd`])];
}

export class ArmMeter {
  readonly report: ArmReport = {
    peak_joint_speed: 0,
    peak_joint_acceleration: 0,
    peak_joint_jerk: 0,
    peak_joint_error_rad: 0,
    mean_tip_error_m: 0,
    peak_tip_error_m: 0,
    max_attachment_gap: 0,
  };
  readonly #command: ThrowCommand;
  readonly #keys: string[];
  readonly #reference: Motion;
  readonly #path: (time: number) => Vec3;
  readonly #speeds: number[];
  readonly #accelerations: number[];
  #throwSamples = 0;

  constructor(command: ThrowCommand, arm: Kinematics, reference: Samples) {
    this.#command = command;
    this.#keys = armKeys(arm);
    this.#reference = cubic_spline(reference.times, reference.values);
    this.#path = commandedPath(command, arm);
    this.#speeds = arm.joints.map(() => 0);
    this.#accelerations = arm.joints.map(() => 0);
  }

  /** Takes in the next stretch of the run. Its frame 0 was the last one of the stretch before. */
  observe(recorded: Recorded, world: number): void {
    const { report } = this;
    const { dt, duration, sequence } = this.#command;
    const raise = (peak: keyof ArmReport, value: number): number =>
      (report[peak] = Math.max(report[peak], Math.abs(value)));
    const [times, ropes, tips, ...joints] = this.#keys.map((key) => recorded[key]);
    const [frames, worlds, points] = ropes.shape;
    for (let frame = 1; frame < frames; frame++) {
      const row = frame * worlds + world;
      const time = times.data[row];
      this.#reference.position(time).forEach((wanted, j) => {
        const speed = joints[2 * j + 1].data[row];
        const acceleration = (speed - this.#speeds[j]) / dt;
        raise("peak_joint_error_rad", joints[2 * j].data[row] - wanted);
        raise("peak_joint_speed", speed);
        raise("peak_joint_acceleration", acceleration);
        raise("peak_joint_jerk", (acceleration - this.#accelerations[j]) / dt);
        this.#speeds[j] = speed;
        this.#accelerations[j] = acceleration;
      });
      const tip = vec3At(tips.data, 3 * row);
      const error = distance(tip, this.#path(time));
      raise("peak_tip_error_m", error);
      raise("max_attachment_gap", distance(tip, vec3At(ropes.data, 3 * points * row)));
      if (time >= sequence.settle && time <= sequence.settle + duration) {
        report.mean_tip_error_m += (error - report.mean_tip_error_m) / ++this.#throwSamples;
      }
    }
  }
}

type Recorded = Record<string, ReturnType<Trajectory["array"]>>;

/** Every array of a trajectory, fetched once for all of its worlds. */
export function arraysOf(trajectory: Trajectory, keys: string[]): Recorded {
  return Object.fromEntries(keys.map((key) => [key, trajectory.array(key)]));
}

/** The worst peaks of several trials, and the mean of their means. */
export function combine(reports: ArmReport[]): ArmReport {
  const over = (key: keyof ArmReport): number =>
    reports.reduce(
      (all, report) => (key === "mean_tip_error_m" ? all + report[key] / reports.length : Math.max(all, report[key])),
      0,
    );
  const keys = Object.keys(reports[0]) as (keyof ArmReport)[];
  return keys.reduce((all, key) => ({ ...all, [key]: over(key) }), reports[0]);
}
