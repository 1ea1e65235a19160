/** Robots as MJCF. Each is a model of its own, attached at its mount, with the shapes and robots on its links inside it. */
import type { Element } from "@xmldom/xmldom";
import { BuildError } from "../../../base/errors.ts";
import { toWxyz } from "../../../math/quat.ts";
import type { Model } from "../../../model/types.ts";
import { sourceOf } from "../robot/source.ts";
import { MOST_PARTS } from "../step/pace.ts";
import { filePath, type Files } from "../wasm/module.ts";
import { append, descendants, parseXml, serialize, tag } from "../xml.ts";
import { CARRIED_PREFIX, mountName, ownPrefix, shapeName } from "./names.ts";
import { carriedBy, shapeAsset, shapeBody } from "./shapes.ts";

/** What the model that holds a robot needs in its `<asset>`, and in the body that carries the robot. */
export interface Mount {
  asset: string;
  body: string;
}

/** A delay needs a sample for each step that it spans, and the file counted them for its own step. */
function lengthenHistories(root: Element, step: number): void {
  const elements = descendants(root, "*");
  const longest = elements.reduce((most, element) => Math.max(most, Number(element.getAttribute("delay"))), 0);
  const samples = Math.ceil((MOST_PARTS * longest) / step) + 2;
  for (const element of elements) {
    const own = Number(element.getAttribute("nsample"));
    if (own > 0 && own < samples) element.setAttribute("nsample", String(samples));
  }
}

/** The robot's MJCF with what is fixed to its links. */
function ladenXml(model: Model, index: number, files: Files): string {
  const robot = model.robots[index];
  const { xml } = sourceOf(robot);
  const loads = robot.links.map((_, link) => {
    const carrier = robot.firstBody + link;
    const shapes = carriedBy(model, carrier).map((shape): Mount => {
      const name = shapeName(shape.body);
      files[`${name}.xml`] = tag(
        "mujoco",
        {},
        tag("asset", {}, shapeAsset(shape)),
        tag("worldbody", {}, shapeBody(model, shape)),
      );
      return {
        asset: tag("model", { name: CARRIED_PREFIX + name, file: filePath(`${name}.xml`) }),
        body: tag("attach", { model: CARRIED_PREFIX + name, prefix: CARRIED_PREFIX, body: name }),
      };
    });
    return [...shapes, ...mountsOn(model, carrier, files)];
  });
  const delayed = xml.includes(" delay=");
  if (loads.flat().length === 0 && !delayed) return xml;
  const root = parseXml(xml);
  if (delayed) lengthenHistories(root, model.dt / model.substeps);
  const bodies = new Map(descendants(root, "body").map((body) => [body.getAttribute("name"), body]));
  robot.links.forEach(({ name }, link) => {
    const element = bodies.get(name);
    for (const { asset, body } of loads[link]) {
      if (!element) {
        throw new BuildError(
          `parent is on "${robot.name}/${name}", a link that the robot's file attaches or replicates.`,
          {
            field: "parent",
            fix: "choose a link that the file itself writes out, or put the part into the file.",
          },
        );
      }
      append(root, tag("asset", {}, asset));
      append(element, body);
    }
  });
  return serialize(root);
}

/** The mounts of the robots that a body, or the world, carries. `files` gains what they name. */
export function mountsOn(model: Model, carrier: number, files: Files): Mount[] {
  return model.robots.flatMap((robot, index) => {
    if (robot.carrier !== carrier) return [];
    const [source, name, { pos, quat }] = [sourceOf(robot), mountName(index), robot.local];
    Object.assign(files, source.files);
    files[`${name}.xml`] = ladenXml(model, index, files);
    const attach = tag("attach", { model: name, prefix: ownPrefix(index) });
    return {
      asset: tag("model", { name, file: filePath(`${name}.xml`) }),
      body: tag(source.inWorld ? "frame" : "body", { name, pos, quat: toWxyz(quat) }, attach),
    };
  });
}
