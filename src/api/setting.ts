/** A sim's scene as the health reports take it. */
import type { Setting } from "../health/advice.ts";
import type { RodRoute } from "../model/plan.ts";
import type { Runtime } from "./runtime.ts";

export function settingOf(runtime: Runtime): Setting {
  const { model, layout } = runtime.compiled.cache;
  let routes: RodRoute[] | undefined;
  return { spec: runtime.compiled.spec, model, layout, routes: () => (routes ??= runtime.route().plan.routes) };
}
