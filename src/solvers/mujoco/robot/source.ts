/** What `describeRobot` leaves in a description's `source`: enough to compile the robot again on any thread. */
import type { RobotDescription } from "../../../model/robot.ts";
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

/** A joint that follows another: follower - its reference = the polynomial of (leader - its reference). */
export interface Mimic {
  follower: number;
  leader: number;
  /** Lowest power first. */
  coefficients: number[];
}

export interface RobotSource {
  /** MJCF without includes, in which every body, joint and actuator has a name. */
  xml: string;
  /** The files that it names. */
  files: Files;
  /** Whether a root link has a free joint. */
  floating: boolean;
  servos: ServoSource[];
  /** Leaders come before their followers. */
  mimics: Mimic[];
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

/** Where a follower is when its leader has moved by `x`, both counted from their references. */
export function mimicValue({ coefficients }: Mimic, x: number): number {
  let value = 0;
  for (let power = coefficients.length - 1; power >= 0; power--) value = value * x + coefficients[power];
  return value;
}
