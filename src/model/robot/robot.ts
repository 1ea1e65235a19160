/** A robot as plain data: what MuJoCo read from its file, for the layers that must not import MuJoCo. */
import type { Quat } from "../../math/quat.ts";
import type { Vec3 } from "../../math/vec3.ts";
import type { CableDescription } from "./cable.ts";

export interface LinkDescription {
  name: string;
  /** An earlier link's index, or -1 for a link on the robot's mount. */
  parent: number;
  /** The pose in the parent's frame with the joints at their `reference`. */
  pos: Vec3;
  quat: Quat;
  mass: number;
  /** The centre of mass, and the turn to the principal axes, in the link's frame. */
  centre: Vec3;
  principal: Quat;
  /** The principal moments of inertia. */
  inertia: Vec3;
}

/** A hinge or a slide. Ball and free joints move their links too, but have no state keys of their own. */
export interface JointDescription {
  name: string;
  link: number;
  kind: "hinge" | "slide";
  /** In the link's frame. */
  axis: Vec3;
  pos: Vec3;
  /** The value at which the link has its described pose. */
  reference: number;
  /** The value it starts at. */
  start: number;
  /** Infinite without limits. */
  range: [number, number];
  /** The inertia that its drive adds. */
  armature: number;
  /** Whether `set_targets` reaches it. */
  servo: boolean;
}

/** A joint that follows another: follower - its reference = the polynomial of (leader - its reference). */
export interface Mimic {
  follower: number;
  leader: number;
  /** Lowest power first. */
  coefficients: number[];
}

export interface RobotDescription {
  links: LinkDescription[];
  joints: JointDescription[];
  /** Leaders come before their followers. */
  mimics?: Mimic[];
  actuators: string[];
  /** For each actuator, the joints whose targets drive it. `set_controls` takes it back from them. */
  actuatorJoints?: number[][];
  /** The cables of an MJCF file, which become rods. */
  cables?: CableDescription[];
  /** Sentences for `routes()`: what the file asked for and did not get. */
  notes: string[];
  /** Whatever `solvers/mujoco` needs to compile the robot again on any thread, without reading a file. */
  source: unknown;
}

export interface RobotModel extends RobotDescription {
  name: string;
  object: number;
  /** The mount's pose. */
  pos: Vec3;
  quat: Quat;
  kinematic: boolean;
  /** Where its links, joints and actuators start in the model's lists. */
  firstBody: number;
  firstJoint: number;
  firstActuator: number;
}
