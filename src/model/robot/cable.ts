/** A cable of an MJCF file as plain data. The scene gets a rod for it once the file has been read. */
import type { Vec3 } from "../../math/vec3.ts";
import type { RodSpec, SceneSpec } from "../spec/spec.ts";
import { findObject } from "../spec/roster.ts";
import type { Frame } from "./kinematics.ts";

/** The joint of a cable's first link, or an equality constraint on one of its links. */
export interface CableHold {
  /** The attachment is called `<robot>_<name>`. */
  name: string;
  /** How messages name it. */
  label: string;
  /** The link that holds, or nothing for the file's world body. */
  link?: string;
  joint: "pivot" | "weld";
  active: boolean;
  /** The held place: as a fraction of the arc length, and in the frame of the cable's `points`. */
  at: number;
  point: Vec3;
  /** Where the holder wants the frame of the cable's `points`, in its own frame. A pivot only minds `point`. */
  frame: Frame;
}

export interface CableDescription {
  /** The rod is called `<robot>_<name>`. */
  name: string;
  /** How messages name it. */
  label: string;
  /** The ends of its links in the file's world, with every joint at its reference. */
  points: Vec3[];
  /** The rod's other options. */
  options: Omit<RodSpec, "add" | "name" | "points">;
  /** Whether it slides on itself without friction. */
  slippery: boolean;
  holds: CableHold[];
  /** The index of the hold that says where the cable starts, or -1 if it starts where the file has it. */
  carrier: number;
  /** Sentences for `routes()`: how the rod differs from the file's cable. */
  notes: string[];
}

/** The robots whose files may hold a cable of this name, which nothing else in the scene has. */
export function possibleOwners(spec: SceneSpec, name: string): string[] {
  if (/[./]/.test(name) || findObject(spec, name)) return [];
  return spec.objects
    .filter((object) => object.add === "robot" && name.startsWith(`${object.name}_`) && (object.path ?? object.mjcf))
    .map((robot) => robot.name);
}

/** Whether only a robot's file can tell if there is a rod of this name. What names it is checked when that is read. */
export function mayBeCable(spec: SceneSpec, name: string): boolean {
  return possibleOwners(spec, name).length > 0;
}
