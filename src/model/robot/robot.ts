/** A robot as plain data: what MuJoCo read from its file, for the layers that must not import MuJoCo. */
import type { Quat } from "../../math/quat.ts";
import type { Vec3 } from "../../math/vec3.ts";
import type { Frame } from "./kinematics.ts";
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
  /** The inertia tensor's entries yz, zx and xy, where the axes are not truly principal. */
  products?: Vec3;
  /** Whether it hangs from the world by a free joint. */
  free?: boolean;
}

/** A named frame that is fixed in a link. */
export interface SiteDescription extends Frame {
  name: string;
  /** The link's index, or -1 for the robot's mount. */
  link: number;
}

/** An MJCF sensor, and how many numbers it reads. */
export interface Sensor {
  name: string;
  size: number;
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
  /** Whether position and velocity targets reach it. */
  servo: boolean;
  /** The actuators that act on it alone, its servo first. */
  actuators: number[];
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
  sites: SiteDescription[];
  sensors: Sensor[];
  /** The largest sliding friction of its geoms. */
  friction: number;
  /** The `impratio` that its file asks for, if any. */
  impratio?: number;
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
  /** The mount's built pose in the world. */
  pos: Vec3;
  quat: Quat;
  /** The body that carries the mount, or `WORLD`, and the mount's pose in that body's frame. */
  carrier: number;
  local: Frame;
  kinematic: boolean;
  /** Where its links, joints and actuators start in the model's lists. */
  firstBody: number;
  firstJoint: number;
  firstActuator: number;
  /** How many links the robots before it have. */
  firstLink: number;
}
