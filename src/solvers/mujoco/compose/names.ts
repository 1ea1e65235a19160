/** The names of the model's parts inside MuJoCo. They are made from indices, so no name of the user's can clash. */
import type { Model } from "../../../model/types.ts";

export const robotPrefix = (robot: number): string => `robot${robot}/`;
export const mountName = (robot: number): string => `mount${robot}`;
export const shapeName = (body: number): string => `shape${body}`;
export const segmentName = (rod: number, segment: number): string => `rod${rod}.${segment}`;

/** A shape on a robot's link is a model of its own, attached with this prefix, so that it escapes the file's defaults. */
export const CARRIED_PREFIX = "carried/";

/** The index of the robot that has `body` as a link, or -1. */
function robotOfBody(model: Model, body: number): number {
  return model.robots.findIndex(({ firstBody, links }) => body >= firstBody && body < firstBody + links.length);
}

export function bodyName(model: Model, body: number): string {
  const { kind, carrier } = model.bodies[body];
  const robot = robotOfBody(model, carrier);
  if (robot < 0) return shapeName(body);
  const { links, firstBody } = model.robots[robot];
  return robotPrefix(robot) + (kind === "link" ? links[body - firstBody].name : CARRIED_PREFIX + shapeName(body));
}
