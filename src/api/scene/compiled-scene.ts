/** One compiled state of a sim's scene, with all that depends on it. An `add_*` makes a new one. */
import { compileModel, type Assets } from "../../model/compile.ts";
import type { SceneSpec } from "../../model/spec/spec.ts";
import type { Model } from "../../model/types.ts";
import { Keys } from "../state/keys.ts";
import { Names, NotReadyError } from "../state/names.ts";
import { Mirror } from "../state/readout-cache.ts";
import { Variation } from "./randomizer.ts";

export interface Stage {
  spec: SceneSpec;
  assets: Assets | undefined;
  model: Model;
  names: Names;
  keys: Keys;
  variation: Variation;
  mirror: Mirror;
}

/** Refuses what needs the shape of a mesh that is not loaded: the named one, or without a name any. */
export function assertMeshLoaded({ spec, assets }: Stage, name?: string): void {
  const draft = spec.objects.find(
    (object) => object.add === "mesh" && object.name === (name ?? object.name) && !assets?.meshes.has(object.name),
  );
  if (draft) throw new NotReadyError(draft.name);
}

/** Robots and meshes that `assets` lacks are in draft. Parameters carry over from the `earlier` stage. */
export function createStage(spec: SceneSpec, assets: Assets | undefined, seed: number, earlier?: Stage): Stage {
  const model = compileModel(spec, assets);
  const unloaded = model.robots.map(({ name }) => name).filter((name) => !assets?.robots.has(name));
  const names = new Names(model, unloaded);
  const variation = new Variation(spec, model, seed, earlier?.variation);
  const params = Array.from({ length: spec.worlds }, (_, world) => variation.table.resolve(world));
  const mirror = new Mirror(model, params);
  return { spec, assets, model, names, keys: new Keys(names, mirror.layout), variation, mirror };
}
