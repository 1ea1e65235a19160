/** One compiled state of a sim's scene, with all that depends on it. An `add_*` makes a new one. */
import { compileModel, type Assets } from "../../model/compile.ts";
import { needsLoading, type SceneSpec } from "../../model/spec/spec.ts";
import type { Model } from "../../model/types.ts";
import { Keys } from "../state/keys.ts";
import { Names, NotReadyError } from "../state/names.ts";
import { ReadoutCache } from "../state/readout-cache.ts";
import { withCables } from "./cables.ts";
import { Randomizer } from "./randomizer.ts";

export interface CompiledScene {
  /** The scene as it was given, and with the cables of its robots' files. */
  given: SceneSpec;
  spec: SceneSpec;
  assets: Assets | undefined;
  model: Model;
  names: Names;
  keys: Keys;
  randomizer: Randomizer;
  cache: ReadoutCache;
}

/** Refuses what needs the shape of a mesh that is not loaded: the named one, or without a name any. */
export function assertMeshLoaded({ spec, assets }: CompiledScene, name?: string): void {
  const draft = spec.objects.find(
    (object) => needsLoading(object) && object.name === (name ?? object.name) && !assets?.meshes.has(object.name),
  );
  if (draft) throw new NotReadyError(draft.name);
}

/** Robots and meshes that `assets` lacks get placeholders. Parameters carry over from the `earlier` compilation. */
export function compileScene(
  given: SceneSpec,
  assets: Assets | undefined,
  seed: number,
  earlier?: CompiledScene,
): CompiledScene {
  const { spec } = withCables(given, assets);
  const model = compileModel(spec, assets);
  const unloaded = model.robots.map(({ name }) => name).filter((name) => !assets?.robots.has(name));
  const names = new Names(model, unloaded);
  const randomizer = new Randomizer(spec, model, seed, earlier?.randomizer);
  const params = Array.from({ length: spec.worlds }, (_, world) => randomizer.table.resolve(world));
  const cache = new ReadoutCache(model, params);
  return { given, spec, assets, model, names, keys: new Keys(names, cache.layout), randomizer, cache };
}
