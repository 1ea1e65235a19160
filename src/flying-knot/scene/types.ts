/** The command file: a throw, and everything that its result depends on. */
import type { Vec3 } from "../../math/vec3.ts";

/** What carries the rope: nothing but a moving handle, an xArm7 posed exactly, or one with torque-limited servos. */
export type ArmMode = "none" | "kinematic" | "dynamic";

/** The rope that is thrown. */
export interface ThrowRope {
  /** In metres. @defaultValue 1.1 */
  length: number;
  /** In metres. @defaultValue 0.005 */
  radius: number;
  /** In kg/m. @defaultValue 0.05 */
  mass_per_length: number;
  /** Stretching stiffness in N. @defaultValue 6111 */
  EA: number;
  /** Bending stiffness in N m². @defaultValue 6.11e-5 */
  EI: number;
  /** Twisting stiffness in N m². @defaultValue 6.11e-5 */
  GJ: number;
  /** In N s. @defaultValue 0.0153 */
  stretch_damping: number;
  /** In N m² s. @defaultValue 3.06e-6 */
  bend_damping: number;
  /** The friction coefficient. @defaultValue 1 */
  friction: number;
  /** The radius of the ball on its end, in metres. @defaultValue 0.014 */
  tip_radius: number;
}

/** What happens before and after the throw. */
export interface ThrowSequence {
  /** Seconds that the rope hangs before the throw. @defaultValue 1.5 */
  settle: number;
  /** Seconds from the throw's end to the lift. @defaultValue 2 */
  flight: number;
  /** Seconds that the lift takes. @defaultValue 2.5 */
  lift: number;
  /** How far the lift moves the handle, in metres. @defaultValue [0.12, 0, 0.55] */
  lift_offset: Vec3;
  /** Seconds from the lift's end until the knot is judged. @defaultValue 1.5 */
  hold: number;
}

/** A quick pull after the throw that tightens the knot. */
export interface ThrowCinch {
  /** How far it moves the handle, in metres. */
  offset: Vec3;
  /** Seconds from the throw's end to its start. */
  delay: number;
  /** Seconds that it takes. */
  duration: number;
}

/** How the handle's path becomes the arm's joint reference. */
export interface ThrowIk {
  /** Solves per second during the throw. @defaultValue 480 */
  rate: number;
  /** Moves are cut into steps of at most this many metres. @defaultValue 0.02 */
  max_step: number;
  /** The weight that ties each solve to the last, in m/rad. @defaultValue 0.01 */
  damping: number;
  /** The 7 joint angles from which the first solve starts, in radians. @defaultValue [0, -0.3, 0, 1.2, 0, 0.6, 0] */
  start: number[];
  /** The cutoff of the zero-phase filter in Hz, or 0 for no filter. @defaultValue 0 */
  cutoff: number;
}

/** A command with every setting filled in. `JSON.stringify` makes it a command file. */
export interface ThrowCommand {
  /** The format and its version: `"alloy-rods.command/1"`. */
  schema: string;
  /** What the throw is, for people. */
  description?: string;
  /** The command lines that made it, in order. */
  derived_by: string[];
  /** Whether the control points are positions of the handle's tip in metres, or the xArm7's 7 angles in radians. */
  space: "task" | "joint";
  /** The throw's Bézier curve. Neighbours that are equal stay equal in trials and searches. */
  control_points: number[][];
  /** Seconds that the throw takes. */
  duration: number;
  /** The mass of the ball on the rope's end, in kg. */
  tip_mass: number;
  /**
   * `"pivot"` moves only the rope's first point. `"steered"` also turns the first 1/36 of the rope to trail the
   * handle's velocity, faster than any wrist could. @defaultValue "pivot"
   */
  root: "pivot" | "steered";
  /** The rope. */
  rope: ThrowRope;
  /** How many segments the rope has. @defaultValue 36 */
  segments: number;
  /** What happens before and after the throw. */
  sequence: ThrowSequence;
  /** An optional pull after the throw. */
  cinch?: ThrowCinch;
  /** The control period in seconds. An arm's peaks are measured once a period. @defaultValue 1/60 */
  dt: number;
  /** The solver's step in seconds. It divides `dt`. @defaultValue 1/960 */
  physics_step: number;
  /**
   * Runs the scene under `physics_step: "auto"`, as long as `physics_step` is the nominal step of that. Any other
   * `physics_step` is a fixed one. The presets have it. @defaultValue false
   */
  error_control?: boolean;
  /** What carries the rope. @defaultValue "none" */
  arm: ArmMode;
  /** Where the arm's base is bolted to its pedestal, in metres. @defaultValue [0.3, -0.2, 1.3] */
  mount: Vec3;
  /** How the arm follows the path. */
  ik: ThrowIk;
}

/** A command file, parsed. What it leaves out takes the defaults of its format's version. */
export interface ThrowData extends Partial<Omit<ThrowCommand, "rope" | "sequence" | "ik">> {
  /** The format and its version: `"alloy-rods.command/1"`. */
  schema: string;
  /** The throw's Bézier curve. */
  control_points: number[][];
  /** Seconds that the throw takes. */
  duration: number;
  /** The mass of the ball on the rope's end, in kg. */
  tip_mass: number;
  /** The rope. */
  rope?: Partial<ThrowRope>;
  /** What happens before and after the throw. */
  sequence?: Partial<ThrowSequence>;
  /** How the arm follows the path. */
  ik?: Partial<ThrowIk>;
}

/** Chooses a command, and changes parts of it. */
export interface ThrowOptions {
  /** A preset's name, or a command. @defaultValue "tuned", or "searched" for the dynamic arm */
  command?: string | ThrowData;
  /** What carries the rope. The dynamic arm holds it by a pivot, whatever the command's root. */
  arm?: ArmMode;
  /** One of the paper's seven ropes, from 1 to 7, with its end weight. See `paper_ropes`. */
  rope?: number;
  /** How many segments the rope has. */
  segments?: number;
  /** The throw's duration over the paper's 0.7 s. */
  time_scale?: number;
  /** The mass of the ball on the rope's end, in kg. */
  tip_mass?: number;
  /** The stiffness of one joint of a 36-segment rope against bending and twisting, in N m/rad. The usual is 0.002. */
  bend_stiffness?: number;
}
