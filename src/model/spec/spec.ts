/**
 * A scene as validated plain data: the options as given, with every list copied into an array.
 * A spec is never changed. Each building method makes a new one, so a refused call leaves nothing behind.
 */
import { nominalSubsteps } from "../../base/nominal-step.ts";
import { UnknownNameError } from "../../base/errors.ts";
import { suggestNames } from "../../base/suggest.ts";
import { fromRpy, fromWxyz, IDENTITY, normalizeQuat, quatAt, type Quat } from "../../math/quat.ts";
import type { Vec3 } from "../../math/vec3.ts";
import type { BodyKind } from "../types.ts";
import type * as Options from "./options.ts";
import { findObject } from "./roster.ts";

/** `Base` with the members of `Narrowed` in place of its own. */
type With<Base, Narrowed> = Omit<Base, keyof Narrowed> & Narrowed;

interface PoseSpec {
  pos?: Vec3;
  quat_xyzw?: Quat;
  quat_wxyz?: Quat;
  rpy?: Vec3;
}
type Entry<Kind, Given, Narrowed = unknown> = {
  add: Kind;
  name: string;
  /** Each world's `pos`, if they differ. `pos` is then the first. */
  starts?: Vec3[];
} & With<Given, Narrowed>;

export type RodSpec = Entry<
  "rod",
  Options.RodOptions,
  {
    pos?: Vec3;
    direction?: Vec3;
    points?: Vec3[];
    segments?: number | number[];
    rest?: "built" | "straight" | Vec3[];
    flat?: { ratio: number; normal?: Vec3 };
    /** The robot whose file has this rod as a cable. It is no option, and no scene file has it. */
    cableOf?: string;
  }
>;
export type GroundSpec = Entry<"ground", Options.GroundOptions>;
export type MeshSpec = Entry<
  "mesh",
  Options.MeshOptions,
  PoseSpec & { vertices?: Vec3[]; faces?: Vec3[]; scale?: number | Vec3 }
>;
/** The shapes with a hollow. */
export type HollowSpec =
  | Entry<"tube", Options.TubeOptions, PoseSpec & { points: Vec3[] }>
  | Entry<"torus", Options.TorusOptions, PoseSpec>
  | Entry<"open_box", Options.OpenBoxOptions, PoseSpec & { inner: Vec3 }>
  | Entry<"open_cylinder", Options.OpenCylinderOptions, PoseSpec>
  | Entry<"block_with_hole", Options.BlockWithHoleOptions, PoseSpec & { size: Vec3; hole: number[] }>;
export type ShapeSpec =
  | Entry<"box", Options.BoxOptions, PoseSpec & { size?: Vec3; half_extents?: Vec3 }>
  | Entry<"sphere", Options.SphereOptions, PoseSpec>
  | Entry<"cylinder", Options.CylinderOptions, PoseSpec>
  | Entry<"capsule", Options.CylinderOptions, PoseSpec>
  | MeshSpec
  | HollowSpec;
export type RobotSpec = Entry<
  "robot",
  Options.RobotOptions,
  PoseSpec & { q?: Record<string, number> | number[] | string }
>;
export type ObjectSpec = RodSpec | GroundSpec | ShapeSpec | RobotSpec;
export type AttachmentSpec = { name: string } & With<Partial<Options.AttachOptions>, { offset?: Vec3; body?: string }>;
export type MaterialSpec = { name: string } & Options.MaterialOptions;

export interface FrictionSpec {
  a: string;
  b: string;
  mu: number;
}

export interface CollisionSpec {
  a: string;
  b: string;
  collide: boolean;
}

export interface RandomizeSpec extends Options.RandomizeOptions {
  name: string;
  field: Options.ParamField;
  lo: number;
  hi: number;
}

export interface SceneSpec {
  readonly worlds: number;
  readonly dt: number;
  readonly gravity: Vec3;
  readonly physics_step: number | "auto";
  readonly materials: readonly MaterialSpec[];
  readonly objects: readonly ObjectSpec[];
  readonly attachments: readonly AttachmentSpec[];
  readonly frictions: readonly FrictionSpec[];
  readonly collisions: readonly CollisionSpec[];
  readonly fluid?: { density: number; velocity?: Vec3 };
  readonly randomize: readonly RandomizeSpec[];
  /** The folder or URL that relative paths resolve against. Without it, the working folder or the page. */
  readonly base?: string;
}

export const EMPTY_SPEC: SceneSpec = {
  worlds: 1,
  dt: 0.01,
  gravity: [0, 0, -9.81],
  physics_step: "auto",
  materials: [],
  objects: [],
  attachments: [],
  frictions: [],
  collisions: [],
  randomize: [],
};

/** A place on a rod, as a fraction of its arc length. */
export function fractionOf(at: "start" | "end" | number): number {
  return at === "start" ? 0 : at === "end" ? 1 : at;
}

/** How errors name an object: `rod "cable"`. */
export function labelOf(object: ObjectSpec): string {
  return `${object.add} "${object.name}"`;
}

export function isShape(object: ObjectSpec): object is ShapeSpec {
  return object.add !== "rod" && object.add !== "ground" && object.add !== "robot";
}

/** alloy's fixtures, which are static unless they say otherwise. */
const FIXTURES = ["open_box", "open_cylinder", "block_with_hole"];

export function isHollow(object: ObjectSpec): object is HollowSpec {
  return object.add === "tube" || object.add === "torus" || FIXTURES.includes(object.add);
}

/** Whether a shape's geometry is known only once the scene's assets are loaded. */
export function needsLoading(object: ObjectSpec): object is MeshSpec | HollowSpec {
  return object.add === "mesh" || isHollow(object);
}

/** Whether it collides as a surface that need not be convex. */
export function isConcave(object: ObjectSpec): boolean {
  return isHollow(object) || (object.add === "mesh" && (object.collision ?? "convex") !== "convex");
}

export function rodsOf(spec: SceneSpec): RodSpec[] {
  return spec.objects.filter((object) => object.add === "rod");
}

/** The object called `name`. An error says that `subject` gave that name as its `field`. */
export function objectNamed(spec: SceneSpec, name: string, subject: string, field: string): ObjectSpec {
  const object = findObject(spec, name);
  if (object) return object;
  const names = spec.objects.map((candidate) => candidate.name);
  throw new UnknownNameError(`${subject}: ${field} is "${name}", but the scene has nothing of that name.`, {
    field,
    fix: suggestNames(name, names, "add it first."),
  });
}

/** The object that a body's name belongs to: the robot of `<robot>/<link>`, else the name itself. */
export function ownerName(body: string): string {
  return body.split("/")[0];
}

/** The robot, or the shape without a parent, that the named body moves with. Nothing for `"world"`. */
export function carrierOf(spec: SceneSpec, body: string): ObjectSpec | undefined {
  const object = findObject(spec, ownerName(body));
  return object && isShape(object) && object.parent !== undefined ? carrierOf(spec, object.parent) : object;
}

/** The shape, link or site that a shape or a robot is fixed to. */
export function parentOf(object: ObjectSpec): string | undefined {
  return object.add === "rod" || object.add === "ground" ? undefined : object.parent;
}

/** For each spec, the free bodies that a rod is attached to. */
const connectors = new WeakMap<SceneSpec, Set<ObjectSpec | undefined>>();

/** Whether the stick anchor covers an object's contacts: as it says, or by default if it is on a free body that holds a rod. */
export function isAnchored(spec: SceneSpec, object: ObjectSpec): boolean {
  if (object.add === "robot" || object.add === "ground") return false;
  if (object.add === "rod" || object.stick_anchor !== undefined) return object.stick_anchor ?? false;
  let held = connectors.get(spec);
  if (!held) {
    const holders = spec.attachments.filter(({ rod }) => rod).map(({ to = "world" }) => carrierOf(spec, to));
    connectors.set(spec, (held = new Set(holders.filter((body) => body && isShape(body) && isRigid(body)))));
  }
  const carrier = object.parent === undefined ? object : carrierOf(spec, object.parent);
  return held.has(carrier) && (carrier as ShapeSpec).stick_anchor !== false;
}

export function bodyKindOf(shape: ShapeSpec | GroundSpec): Exclude<BodyKind, "link"> {
  if (shape.add === "ground" || shape.static) return "static";
  if (shape.parent !== undefined) return "child";
  if (shape.kinematic) return "kinematic";
  return FIXTURES.includes(shape.add) && shape.static === undefined ? "static" : "free";
}

/** Whether MuJoCo moves it: a robot or a free shape. */
export function isRigid(object: ObjectSpec): boolean {
  return object.add === "robot" || (isShape(object) && bodyKindOf(object) === "free");
}

/** The `pos` option, or its default. */
export function positionOf(object: ObjectSpec): Vec3 {
  return object.add === "ground" ? [0, 0, object.z ?? 0] : [...(object.pos ?? [0, 0, 0])];
}

/** The orientation, from whichever option gave it. */
export function orientationOf(object: ShapeSpec | GroundSpec | RobotSpec): Quat {
  if (object.add === "ground") return quatAt(IDENTITY);
  if (object.quat_xyzw) return normalizeQuat(object.quat_xyzw);
  if (object.quat_wxyz) return normalizeQuat(fromWxyz(object.quat_wxyz));
  return object.rpy ? fromRpy(object.rpy) : quatAt(IDENTITY);
}

/** Physics steps in one control period. */
export function substepsOf({ dt, physics_step }: Pick<SceneSpec, "dt" | "physics_step">): number {
  return physics_step === "auto" ? nominalSubsteps(dt) : Math.round(dt / physics_step);
}
