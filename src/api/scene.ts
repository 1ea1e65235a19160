import type { Vec3 } from "../math/vec3.ts";
import type { SceneOptions } from "../model/options.ts";
import { EMPTY_SPEC, type SceneSpec } from "../model/spec.ts";
import { routeScene, type RouteReport } from "../routes/router.ts";
import { SceneBuilder } from "./builder.ts";
import { withSceneOptions } from "./edits.ts";
import { resolveFlags, type Flags } from "./flags.ts";
import { readScene, writeScene, type FromJsonOptions, type SceneData } from "./scene-file.ts";

const specs = new WeakMap<object, SceneSpec>();

/** What to simulate, as plain data. `build` turns it into a `Sim`, any number of times. */
export class Scene extends SceneBuilder {
  /** An empty scene. */
  constructor(options: SceneOptions = {}) {
    super();
    specs.set(this, withSceneOptions(EMPTY_SPEC, options));
  }

  /** Reads what {@link Scene.to_json} wrote, as text or parsed. */
  static from_json(source: string | SceneData, options: FromJsonOptions = {}): Scene {
    const scene = new Scene();
    specs.set(scene, readScene(source, options));
    return scene;
  }

  /** How many copies of the scene step side by side. */
  get worlds(): number {
    return specOf(this).worlds;
  }

  /** The control period in seconds. */
  get dt(): number {
    return specOf(this).dt;
  }

  /** In m/s². */
  get gravity(): Vec3 {
    return [...specOf(this).gravity];
  }

  /** The solver's step in seconds, as given. */
  get physics_step(): number | "auto" {
    return specOf(this).physics_step;
  }

  /** The names of the rods, shapes and robots, in the order added. */
  names(): string[] {
    return specOf(this).objects.map(({ name }) => name);
  }

  /** The scene as the text of a scene file. Reading it back builds the same bits. */
  to_json(): string {
    return writeScene(specOf(this));
  }

  /** The scene as data, so that `JSON.stringify` writes a scene file. */
  toJSON(): SceneData {
    return JSON.parse(this.to_json()) as SceneData;
  }

  /** @internal */
  protected edit(_method: string, change: (spec: SceneSpec) => SceneSpec): void {
    specs.set(this, change(specOf(this)));
  }
}

/** Whether `value` is a `Scene` or its data, and not options. */
export function isScene(value: unknown): value is Scene | SceneData {
  return value instanceof Scene || (typeof value === "object" && value !== null && "schema" in value);
}

/** The validated spec of a `Scene` or of its data. Later edits of the scene do not reach it. */
export function specOf(scene: Scene | SceneData): SceneSpec {
  return specs.get(scene) ?? readScene(scene, {});
}

/**
 * Which solver would step each object of a scene, and why, without building it.
 * `flags` take the place of the environment's variables.
 */
export function routes(scene: Scene | SceneData, flags?: Flags): Record<string, RouteReport> {
  return routeScene(specOf(scene), resolveFlags(flags)).routes;
}
