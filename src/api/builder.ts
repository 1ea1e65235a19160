import type { AttachOptions, BoxOptions, CylinderOptions, GroundOptions, MaterialOptions } from "../model/options.ts";
import type { MeshOptions, ParamField, RobotOptions, RodOptions, SphereOptions } from "../model/options.ts";
import type { ObjectSpec, SceneSpec } from "../model/spec.ts";
import { withAttachment, withFriction, withMaterial, withObject, withRandomize } from "./edits.ts";

/**
 * The building methods that `Scene` and `Sim` share. They only check and record, and each `add_*` returns the name.
 * Names hold no `.` or `/` and are not `world`. Whatever an option names must have been added before.
 */
export abstract class SceneBuilder {
  /**
   * Replaces the scene's spec with what `change` makes of it. `method` is the public method that asks.
   * @internal
   */
  protected abstract edit(method: string, change: (spec: SceneSpec) => SceneSpec): void;

  /** Adds a cable, rope or wire. */
  add_rod(name: string, options: RodOptions): string {
    return this.#add("rod", name, options);
  }

  /** Adds an endless, level floor. */
  add_ground(name = "ground", options?: GroundOptions): string {
    return this.#add("ground", name, options);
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

  /** Adds the convex hull of a mesh, with the mesh's origin at `pos`. Build concave parts from several with `parent`. */
  add_mesh(name: string, options: MeshOptions): string {
    return this.#add("mesh", name, options);
  }

  /** Adds a robot from MJCF or URDF. Its links and joints are called `<name>/<part>`. */
  add_robot(name: string, options: RobotOptions): string {
    return this.#add("robot", name, options);
  }

  /** Holds a point of a rod to the world or to a body, and returns the attachment's name. */
  attach(name: string, options: AttachOptions): string {
    this.edit("attach", (spec) => withAttachment(spec, name, options));
    return name;
  }

  /** Defines a material for the objects added after it. */
  add_material(name: string, options: MaterialOptions): string {
    this.edit("add_material", (spec) => withMaterial(spec, name, options));
    return name;
  }

  /** Fixes the friction coefficient between two objects. `a` and `b` may be the same rod. */
  set_friction(a: string, b: string, mu: number): void {
    this.edit("set_friction", (spec) => withFriction(spec, { a, b, mu }));
  }

  /** Gives each world its own value of a field, drawn uniformly from `lo` to `hi` with `build`'s seed. */
  randomize(name: string, field: ParamField, lo: number, hi: number): void {
    this.edit("randomize", (spec) => withRandomize(spec, { name, field, lo, hi }));
  }

  #add(kind: ObjectSpec["add"], name: string, options: unknown): string {
    this.edit(`add_${kind}`, (spec) => withObject(spec, kind, name, options));
    return name;
  }
}
