/** The names of the model's parts inside MuJoCo. They are made from indices, so no name of the user's can clash. */
import type { Model } from "../../../model/types.ts";
import { sourceOf } from "../robot/source.ts";

export const mountName = (robot: number): string => `mount${robot}`;
export const shapeName = (body: number): string => `shape${body}`;
export const segmentName = (rod: number, segment: number): string => `rod${rod}.${segment}`;

/** A shape on a robot's link is a model of its own, attached with this prefix, so that it escapes the file's defaults. */
export const CARRIED_PREFIX = "carried/";

/** The index of the robot that has `body` as a link, or -1. */
function robotOfBody(model: Model, body: number): number {
  return model.robots.findIndex(({ firstBody, links }) => body >= firstBody && body < firstBody + links.length);
}

/** What a robot's mount is attached with, inside the model that holds it. */
export const ownPrefix = (robot: number): string => `robot${robot}/`;

/** What comes before the name of whatever is in or on a body: nothing, unless it is a robot's link. */
export function prefixWithin(model: Model, body: number): string {
  const robot = robotOfBody(model, body);
  return robot < 0 ? "" : robotPrefix(model, robot);
}

/** What comes before the names in a robot's file. */
export function robotPrefix(model: Model, robot: number): string {
  return prefixWithin(model, model.robots[robot].carrier) + ownPrefix(robot);
}

/** The body that takes the place of the world body of a robot's file. */
export function mountBodyName(model: Model, robot: number): string {
  const own = model.robots[robot];
  return sourceOf(own).inWorld ? "world" : prefixWithin(model, own.carrier) + mountName(robot);
}

export function bodyName(model: Model, body: number): string {
  const { kind, carrier } = model.bodies[body];
  const robot = robotOfBody(model, carrier);
  if (robot < 0) return shapeName(body);
  const { links, firstBody } = model.robots[robot];
  return (
    robotPrefix(model, robot) + (kind === "link" ? links[body - firstBody].name : CARRIED_PREFIX + shapeName(body))
  );
}
