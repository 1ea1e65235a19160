/** What `describeRobot` leaves in a description's `source`: enough to compile the robot again on any thread. */
import type { RobotDescription } from "../../../model/robot/robot.ts";
import type { Files } from "../wasm/module.ts";

/** A joint that `set_targets` reaches through an actuator. */
export interface ServoSource {
  /** Indices into the description's joints and actuators. */
  joint: number;
  actuator: number;
  /** Whether the actuator is ours rather than the file's. */
  added: boolean;
  /** Where they are given, they replace the file's. */
  kp?: number;
  kv?: number;
  maxEffort?: number;
}

export interface RobotSource {
  /** MJCF without includes, in which every body, joint and actuator has a name. */
  xml: string;
  /** The files that it names. */
  files: Files;
  /** Whether a root link has a free joint. */
  floating: boolean;
  servos: ServoSource[];
  /** Pairs of links that do not collide with each other. */
  excludes: [string, string][];
  /** Whether the robot touches anything, and the links that do not. */
  collide: boolean;
  ghostLinks: number[];
  gravityCompensation: boolean;
  /** For sizing MuJoCo's memory. */
  dofs: number;
  geoms: number;
}

export function sourceOf(robot: RobotDescription): RobotSource {
  return robot.source as RobotSource;
}
