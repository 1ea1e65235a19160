import { checkCall, checkCalls, type Signatures } from "../../base/calls.ts";
import type { Vec3 } from "../../math/vec3.ts";
import type { SceneOptions } from "../../model/spec/options.ts";
import { EMPTY_SPEC, type SceneSpec } from "../../model/spec/spec.ts";
import { routeScene, type RouteReport } from "../../routes/router.ts";
import { createSim, type BuildOptions } from "../create-sim.ts";
import { resolveFlags, type Flags } from "../flags.ts";
import type { Sim } from "../sim.ts";
import { SceneBuilder } from "./builder.ts";
import { withSceneOptions } from "./edits.ts";
import { loadScene, saveScene } from "./scene-disk.ts";
import {
  readRecipe,
  readScene,
  writeScene,
  type FromJsonOptions,
  type SceneData,
  type SceneRecipe,
} from "./scene-file.ts";

/** A scene at a glance. */
export interface SceneSummary {
  /** How many copies of the scene step side by side. */
  worlds: number;
  /** The control period in seconds. */
  dt: number;
  /** Each object's kind by its name: `"rod"`, `"box"`, `"robot"` and so on. */
  objects: Record<string, string>;
  /** The names of the scene's own materials, sorted. */
  materials: string[];
  /** How many pairs `set_friction` has fixed. */
  pairs: number;
}

const specs = new WeakMap<object, SceneSpec>();

function sceneOf(spec: SceneSpec): Scene {
  const scene = new Scene();
  specs.set(scene, spec);
  return scene;
}

/** What to simulate, as plain data. `build` turns it into a `Sim`, any number of times. */
export class Scene extends SceneBuilder {
  static {
    checkCalls(this, {
      from_json: "source, options?",
      from_dict: "data, options?",
      load: "async path, options?",
    } satisfies Signatures<typeof Scene>);
    // `JSON.stringify` hands `toJSON` a key.
    checkCalls(this.prototype, {
      names: "",
      summary: "",
      build: "async options?",
      to_json: "",
      to_dict: "",
      save: "async path",
    } satisfies Signatures<Scene, keyof SceneBuilder | "toJSON">);
  }

  /** An empty scene. */
  constructor(options?: SceneOptions);
  constructor(...args: unknown[]) {
    super();
    const [options = {}] = checkCall("new Scene", ["options?"], args);
    specs.set(this, withSceneOptions(EMPTY_SPEC, options));
  }

  /** Reads what {@link Scene.to_json} wrote, as text or parsed. */
  static from_json(source: string | SceneData | SceneRecipe, options: FromJsonOptions = {}): Scene {
    return sceneOf(readScene(source, options));
  }

  /** Reads what {@link Scene.to_dict} gave, or a recipe without `schema`. */
  static from_dict(data: Partial<SceneData>, options: FromJsonOptions = {}): Scene {
    return sceneOf(readRecipe(data, options));
  }

  /** Reads a scene file, in a browser from a URL. Its relative paths start at it, and `options` override its own. */
  static async load(path: string, options: SceneOptions = {}): Promise<Scene> {
    return sceneOf(await loadScene(path, options));
  }

  /** How many copies of the scene step side by side. */
  get worlds(): number {
    return specOf(this).worlds;
  }

  /** Sets the number of worlds, checked as in the constructor. */
  set worlds(worlds: number) {
    this.#set({ worlds });
  }

  /** The control period in seconds. */
  get dt(): number {
    return specOf(this).dt;
  }

  /** Sets the control period in seconds. */
  set dt(dt: number) {
    this.#set({ dt });
  }

  /** In m/s². */
  get gravity(): Vec3 {
    return [...specOf(this).gravity];
  }

  /** Sets the gravity in m/s². */
  set gravity(gravity: ArrayLike<number>) {
    this.#set({ gravity });
  }

  /** The solver's step in seconds, as given. */
  get physics_step(): number | "auto" {
    return specOf(this).physics_step;
  }

  /** Sets the solver's step in seconds, which must divide `dt`. */
  set physics_step(physics_step: number | "auto") {
    this.#set({ physics_step });
  }

  /** The names of the rods, shapes and robots, in the order added. */
  names(): string[] {
    return specOf(this).objects.map(({ name }) => name);
  }

  /** What the scene holds, in short. */
  summary(): SceneSummary {
    const { worlds, dt, objects, materials, frictions } = specOf(this);
    return {
      worlds,
      dt,
      objects: Object.fromEntries(objects.map(({ name, add }) => [name, add])),
      materials: materials.map(({ name }) => name).sort(),
      pairs: frictions.length,
    };
  }

  /** The same as `build(scene, options)`. */
  build(options?: BuildOptions): Promise<Sim> {
    return createSim(() => specOf(this), options);
  }

  /** Writes the scene file, with its relative paths rewritten to start there, and gives `path`. It needs Node. */
  save(path: string): Promise<string> {
    return saveScene(specOf(this), path);
  }

  /** The scene as data, which {@link Scene.from_dict} reads. */
  to_dict(): SceneData {
    return this.toJSON();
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

  /** As in the constructor, `null` and `undefined` stand for the default. */
  #set(option: SceneOptions): void {
    const given = Object.entries(option).map(([key, value]) => [key, value ?? EMPTY_SPEC[key as keyof SceneOptions]]);
    specs.set(this, withSceneOptions(specOf(this), Object.fromEntries(given)));
  }
}

/** Whether `value` is a `Scene` or its data, and not options. */
export function isScene(value: unknown): value is Scene | SceneData | SceneRecipe {
  return (
    value instanceof Scene || (typeof value === "object" && value !== null && ("schema" in value || "objects" in value))
  );
}

/** The validated spec of a `Scene` or of its data. Later edits of the scene do not reach it. */
export function specOf(scene: Scene | SceneData | SceneRecipe): SceneSpec {
  return specs.get(scene) ?? (isScene(scene) ? readRecipe : readScene)(scene, {});
}

/**
 * Which solver would step each object of a scene, and why, without building it.
 * `flags` take the place of the environment's variables.
 */
export function routes(scene: Scene | SceneData | SceneRecipe, flags?: Flags): Record<string, RouteReport>;
export function routes(...args: unknown[]): Record<string, RouteReport> {
  const [scene, flags] = checkCall("routes", ["scene", "flags?"], args);
  return routeScene(specOf(scene as Scene), resolveFlags(flags)).routes;
}
