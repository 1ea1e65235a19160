/** `Scene.save` and `Scene.load`. */
import { SceneError } from "../../base/errors.ts";
import { locate, readBytes } from "../../base/files.ts";
import { checkFileName, writeFileAt } from "../../base/save.ts";
import { parseOptions } from "../../base/validate.ts";
import type { ObjectSpec, SceneSpec } from "../../model/spec/spec.ts";
import { withSceneOptions } from "./edits.ts";
import { readScene, writeScene } from "./scene-file.ts";
import { sceneOptions } from "./schemas.ts";

/** The object with `move` applied to each path on disk that it names. */
function withPaths(object: ObjectSpec, move: (path: string) => string): ObjectSpec {
  if (object.add !== "mesh" && object.add !== "robot") return object;
  const moved = { ...object };
  const inMemory = moved.add === "robot" && Object.hasOwn(moved.files ?? {}, moved.path ?? "");
  if (moved.path !== undefined && !inMemory) moved.path = move(moved.path);
  if (moved.add === "robot" && moved.packages) {
    moved.packages = Object.fromEntries(Object.entries(moved.packages).map(([name, folder]) => [name, move(folder)]));
  }
  return moved;
}

/** Relative paths are rewritten to start at the new file, where `loadScene` and the command line look for them. */
export async function saveScene(spec: SceneSpec, path: string): Promise<string> {
  checkFileName(path, "save", '"scene.json"');
  if (!/\.json$/i.test(path)) {
    throw new SceneError(`save: a scene is one JSON file, so its name must end in .json, got "${path}".`, {
      field: "path",
      fix: 'write save("scene.json").',
    });
  }
  await writeFileAt(path, "get the file's text from to_json().", (folder, { isAbsolute, relative, sep }) => {
    const move = (given: string): string => {
      if (isAbsolute(given) || URL.canParse(given)) return given;
      return relative(folder, locate(given, spec.base)).replaceAll(sep, "/") || ".";
    };
    return writeScene({ ...spec, objects: spec.objects.map((object) => withPaths(object, move)) });
  });
  return path;
}

export async function loadScene(path: string, options: unknown): Promise<SceneSpec> {
  checkFileName(path, "load", '"scene.json"');
  const overrides = parseOptions(sceneOptions, options, "load");
  const location = locate(path);
  const { decodeText } = await import("../../base/text.ts");
  const text = decodeText(await readBytes(location), location);
  return withSceneOptions(readScene(text, { base: location.replace(/[^\\/]*$/, "") }), overrides, "load");
}
