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
  /** The other actuators that push on its joint. */
  rivals: number[];
}

/** What a robot starts with beside its hinges' and slides' positions, where that is not rest with every servo holding. */
export interface StartSource {
  /** By their place among all the robot's joints, ball and free ones too. A free joint's values are in the mount's frame. */
  joints: { joint: number; qpos: number[]; qvel: number[] }[];
  /** By their index in the description. */
  actuators: { actuator: number; ctrl: number[]; act: number[] }[];
}

/** In `excludes`, the geoms of the file's world body. */
export const WORLD_BODY = "world";

/** A body at the mount. It stands in for the world wherever the file names that. */
export const STAND_IN = "world/";

export interface RobotSource {
  /** MJCF without includes, in which every body, joint, actuator and sensor has a name. */
  xml: string;
  /** The files that it names. */
  files: Files;
  /**
   * Whether its bodies hang from the world itself, with no body for a mount. A free joint must, and a flex that does not
   * gets other constraint weights than in its file.
   */
  inWorld: boolean;
  servos: ServoSource[];
  /** Whether its actuators must be left exactly as MuJoCo runs them: `servos: false`. */
  plain: boolean;
  start: StartSource;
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
