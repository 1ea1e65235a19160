import { checkCalls, type Signatures } from "../../base/calls.ts";
import { SceneError } from "../../base/errors.ts";
import { isOptions, parseOptions } from "../../base/validate.ts";
import type {
  AttachBodyOptions,
  AttachOptions,
  BlockWithHoleOptions,
  BoxOptions,
  CylinderOptions,
  GroundOptions,
  MaterialOptions,
} from "../../model/spec/options.ts";
import type {
  MeshOptions,
  OpenBoxOptions,
  OpenCylinderOptions,
  ParamField,
  RandomizeOptions,
  RobotOptions,
  RodOptions,
  SphereOptions,
  TorusOptions,
  TubeOptions,
} from "../../model/spec/options.ts";
import type { ObjectSpec, SceneSpec } from "../../model/spec/spec.ts";
import { watchAssignments } from "./assignments.ts";
import { withAttachment, withCollision, withFriction, withMaterial, withObject, withRandomize } from "./edits.ts";
import { randomizeOptions } from "./schemas.ts";

/**
 * The building methods that `Scene` and `Sim` share. They only check and record, and each `add_*` returns the name.
 * Names hold no `.` or `/` and are not `world`. Whatever an option names must have been added before.
 */
export abstract class SceneBuilder {
  static {
    checkCalls(this.prototype, {
      add_rod: "name, options",
      add_ground: "name?, options?",
      add_box: "name, options",
      add_sphere: "name, options",
      add_cylinder: "name, options",
      add_capsule: "name, options",
      add_mesh: "name, options",
      add_tube: "name, options",
      add_torus: "name, options",
      add_open_box: "name, options",
      add_open_cylinder: "name, options",
      add_block_with_hole: "name, options",
      add_robot: "name, options",
      attach: "name, options",
      add_material: "name, options",
      set_friction: "a, b, mu",
      set_collision: "a, b, collide",
      randomize: "name, field, lo, hi, options?",
    } satisfies Signatures<SceneBuilder>);
    watchAssignments(this.prototype);
  }

  /**
   * Replaces the scene's spec with what `change` makes of it. `method` is the public method that asks.
   * @internal
   */
  protected abstract edit(method: string, change: (spec: SceneSpec) => SceneSpec): void;

  /** Adds a cable, rope or wire. */
  add_rod(name: string, options: RodOptions): string {
    return this.#add("rod", name, options);
  }

  /** Adds an endless, level floor called `"ground"`. */
  add_ground(options: GroundOptions): string;
  /** Adds an endless, level floor. `name` defaults to `"ground"`. */
  add_ground(name?: string, options?: GroundOptions): string;
  add_ground(name: string | GroundOptions = "ground", options?: GroundOptions): string {
    if (!isOptions(name)) return this.#add("ground", name as string, options);
    if (options === undefined) return this.#add("ground", "ground", name);
    throw new SceneError("add_ground: options are given twice.", {
      field: "name",
      fix: "call add_ground(options) or add_ground(name, options).",
    });
  }

  /** Adds a box centred on `pos`. */
  add_box(name: string, options: BoxOptions): string {
    return this.#add("box", name, options);
  }

  /** Adds a ball centred on `pos`. */
  add_sphere(name: string, options: SphereOptions): string {
    return this.#add("sphere", name, options);
  }

  /** Adds a cylinder along its z axis, centred on `pos`. */
  add_cylinder(name: string, options: CylinderOptions): string {
    return this.#add("cylinder", name, options);
  }

  /** Adds a cylinder with rounded ends along its z axis, centred on `pos`. */
  add_capsule(name: string, options: CylinderOptions): string {
    return this.#add("capsule", name, options);
  }

  /** Adds a mesh with its origin at `pos`. It collides as its convex hull, unless `collision` is `"mesh"`. */
  add_mesh(name: string, options: MeshOptions): string {
    return this.#add("mesh", name, options);
  }

  /** Adds a pipe, sleeve or vessel with open ends, along a smooth curve. */
  add_tube(name: string, options: TubeOptions): string {
    return this.#add("tube", name, options);
  }

  /** Adds a ring or eyelet about its z axis, centred on `pos`. */
  add_torus(name: string, options: TorusOptions): string {
    return this.#add("torus", name, options);
  }

  /** Adds a bin. It is static unless it says otherwise. */
  add_open_box(name: string, options: OpenBoxOptions): string {
    return this.#add("open_box", name, options);
  }

  /** Adds a round cup. It is static unless it says otherwise. */
  add_open_cylinder(name: string, options: OpenCylinderOptions): string {
    return this.#add("open_cylinder", name, options);
  }

  /** Adds a block with a blind hole. It is static unless it says otherwise. */
  add_block_with_hole(name: string, options: BlockWithHoleOptions): string {
    return this.#add("block_with_hole", name, options);
  }

  /** Adds a robot from MJCF or URDF. Its links and joints are called `<name>/<part>`. */
  add_robot(name: string, options: RobotOptions): string {
    return this.#add("robot", name, options);
  }

  /** Holds a point of a rod to the world, a body or a rod, or holds a free body. It returns the attachment's name. */
  attach(name: string, options: AttachOptions | AttachBodyOptions): string {
    this.edit("attach", (spec) => withAttachment(spec, name, options));
    return name;
  }

  /** Defines a material for the objects added after it. */
  add_material(name: string, options: MaterialOptions): string {
    this.edit("add_material", (spec) => withMaterial(spec, name, options));
    return name;
  }

  /** Fixes the friction coefficient between two objects or robots' links. `a` and `b` may be the same rod. */
  set_friction(a: string, b: string, mu: number): void {
    this.edit("set_friction", (spec) => withFriction(spec, { a, b, mu }));
  }

  /** With `false`, two objects or robots' links pass through each other. `true` undoes that, also for one link. */
  set_collision(a: string, b: string, collide: boolean): void {
    this.edit("set_collision", (spec) => withCollision(spec, { a, b, collide }));
  }

  /** Gives each world its own value of a field, drawn uniformly from `lo` to `hi` with `build`'s seed. */
  randomize(name: string, field: ParamField, lo: number, hi: number, options: RandomizeOptions = {}): void {
    const { when } = parseOptions(randomizeOptions, options, "randomize");
    this.edit("randomize", (spec) => withRandomize(spec, { name, field, lo, hi, when }));
  }

  #add(kind: ObjectSpec["add"], name: string, options: unknown): string {
    this.edit(`add_${kind}`, (spec) => withObject(spec, kind, name, options));
    return name;
  }
}
