/** Compiles one robot's MJCF by itself, to read from it what MuJoCo makes of the file. */
import type { Element } from "@xmldom/xmldom";
import { Instance } from "../wasm/instance.ts";
import { loadMujoco, type Files } from "../wasm/module.ts";
import { serialize, tag } from "../xml.ts";

/** With `discardvisual`, the geoms and meshes that remain are those that collide. */
export async function compileAlone(root: Element, files: Files, discardvisual: boolean): Promise<Instance> {
  const settings = tag("compiler", { discardvisual }) + tag("size", { memory: "32M" });
  return new Instance(await loadMujoco(), serialize(root).replace(/<\/mujoco>$/, `${settings}$&`), files);
}
