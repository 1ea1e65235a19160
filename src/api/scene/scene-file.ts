/** The scene file. Reading one replays the building methods, so a file is checked exactly as a script is. */
import * as z from "zod";
import { SceneError } from "../../base/errors.ts";
import { readableJson } from "../../base/json.ts";
import { isOptions, parseOptions, show } from "../../base/validate.ts";
import type { SceneOptions } from "../../model/spec/options.ts";
import { EMPTY_SPEC, type ObjectSpec, type SceneSpec } from "../../model/spec/spec.ts";
import {
  withAttachment,
  withCollision,
  withFriction,
  withMaterial,
  withObject,
  withRandomize,
  withSceneOptions,
} from "./edits.ts";
import { filesAsText, objectOptions, sceneOptions } from "./schemas.ts";
import { joinStarts } from "./starts.ts";

const FORMAT = "alloy-rods.scene/";
export const SCENE_SCHEMA = `${FORMAT}1`;

/** A scene file, parsed. `schemas/scene.schema.json` in the package describes every member. */
export interface SceneData extends SceneOptions {
  /** The format and its version: `"alloy-rods.scene/1"`. */
  schema: string;
  /** Each `{ name, ...options }` of `add_material`. */
  materials?: readonly Record<string, unknown>[];
  /** Each `{ add, name, ...options }`, where `add: "rod"` stands for `add_rod`, and so on. */
  objects?: readonly Record<string, unknown>[];
  /** Each `{ name, ...options }` of `attach`. */
  attachments?: readonly Record<string, unknown>[];
  /** Each `{ a, b, mu }` of `set_friction`. */
  frictions?: readonly Record<string, unknown>[];
  /** Each `{ a, b, collide }` of `set_collision`. */
  collisions?: readonly Record<string, unknown>[];
  /** Each `{ name, field, lo, hi }` of `randomize`. */
  randomize?: readonly Record<string, unknown>[];
}

/** A scene written by hand, which need not name its format. */
export interface SceneRecipe extends Omit<SceneData, "schema"> {
  /** Each `{ add, name, ...options }`, where `add: "rod"` stands for `add_rod`, and so on. */
  objects: readonly Record<string, unknown>[];
}

/** The options of `Scene.from_json` and `Scene.from_dict`. */
export interface FromJsonOptions {
  /** The folder or URL that relative paths resolve against. @defaultValue the working folder, or the page */
  base?: string | URL;
}

const kinds = Object.keys(objectOptions) as ObjectSpec["add"][];
const named = z.looseObject({ name: z.string().describe("each entry a name") });

/** As in `add_ground`, the ground's name may be left out. */
function nameGround(entry: unknown): unknown {
  return isOptions(entry) && entry.add === "ground" ? { ...entry, name: entry.name ?? "ground" } : entry;
}

/** The outline of a file. The building methods check what is inside the entries. */
const outline = sceneOptions.extend({
  $schema: z.string().optional(),
  schema: z.string().optional(),
  materials: z.array(named).optional(),
  objects: z.array(named.extend({ add: z.enum(kinds).describe('the kind of object, for example "rod"') })).optional(),
  attachments: z.array(named).optional(),
  frictions: z.array(z.unknown()).optional(),
  collisions: z.array(z.unknown()).optional(),
  randomize: z.array(z.unknown()).optional(),
});

const fromJsonOptions = z.strictObject({
  base: z
    .preprocess((base) => (base instanceof URL ? base.href : base), z.string())
    .describe("the folder or URL that relative paths resolve against")
    .optional(),
});

function parseText(text: string): unknown {
  try {
    return JSON.parse(text.replace(/^\uFEFF/, ""));
  } catch (cause) {
    throw new SceneError(`scene file: the text is not JSON (${(cause as Error).message}).`, {
      cause,
      fix: /^[^{\n]+\.json$/i.test(text)
        ? "read the file, and pass its text instead of its name."
        : "mend the text there: JSON is UTF-8, quotes its keys, and has no comments or trailing commas.",
    });
  }
}

/** Data that does not name its format has to show by its objects that it is a scene. */
function checkVersion(data: unknown): void {
  const given = isOptions(data) ? data : {};
  const schema = given.schema ?? undefined;
  if (schema === SCENE_SCHEMA || (schema === undefined && Array.isArray(given.objects) && given.objects.length > 0))
    return;
  const newer = typeof schema === "string" && schema.startsWith(FORMAT) && Number(schema.slice(FORMAT.length)) > 1;
  const problem =
    schema === undefined
      ? `${show(data)} is no scene: it has no schema and no objects`
      : `scene file: schema must be "${SCENE_SCHEMA}", got ${show(schema)}`;
  throw new SceneError(`${problem}.`, {
    field: "schema",
    fix: newer
      ? "a newer alloy-rods wrote this file: upgrade to read it."
      : `give a Scene, or what its to_json() wrote: an object with "schema": "${SCENE_SCHEMA}".`,
  });
}

export function readScene(source: unknown, options: FromJsonOptions): SceneSpec {
  const { base } = parseOptions(fromJsonOptions, options, "from_json");
  const data = typeof source === "string" ? parseText(source) : source;
  checkVersion(data);
  const { objects } = data as SceneData;
  const encoded = {
    ...(data as SceneData),
    objects: Array.isArray(objects) ? objects.map(nameGround).map(filesAsText) : objects,
  };
  const file = parseOptions(outline, encoded, "scene file");
  const { worlds, dt, gravity, physics_step, fluid } = file;
  let spec = withSceneOptions({ ...EMPTY_SPEC, base }, { worlds, dt, gravity, physics_step, fluid }, "scene file");
  for (const { name, ...rest } of file.materials ?? []) spec = withMaterial(spec, name, rest);
  for (const { add, name, ...rest } of file.objects ?? []) spec = withObject(spec, add, name, rest);
  for (const { name, ...rest } of file.attachments ?? []) spec = withAttachment(spec, name, rest);
  for (const rule of file.frictions ?? []) spec = withFriction(spec, rule);
  for (const rule of file.collisions ?? []) spec = withCollision(spec, rule);
  for (const rule of file.randomize ?? []) spec = withRandomize(spec, rule);
  return spec;
}

/** As {@link readScene}, for data that the caller says is a scene, whatever it holds. */
export function readRecipe(data: unknown, options: FromJsonOptions): SceneSpec {
  return readScene(isOptions(data) ? { ...data, schema: data.schema ?? SCENE_SCHEMA } : data, options);
}

export function writeScene(spec: SceneSpec): string {
  const { dt, worlds, gravity, physics_step, materials, attachments, frictions, randomize } = spec;
  const objects = spec.objects.map(joinStarts).map(filesAsText);
  const data = {
    schema: SCENE_SCHEMA,
    dt,
    worlds,
    gravity,
    physics_step,
    ...(spec.fluid && { fluid: spec.fluid }),
    materials,
    objects,
    attachments,
    frictions,
    ...(spec.collisions.length > 0 && { collisions: spec.collisions }),
    randomize,
  };
  return `${readableJson(data)}\n`;
}
