/** A robot together with all that it carries, as its kinematics and dynamics see it. */
import { IDENTITY, quatAt } from "../../math/quat.ts";
import { scale } from "../../math/vec3.ts";
import { frameAt, mountFrame } from "../built.ts";
import { Param } from "../params.ts";
import { Body } from "../readout.ts";
import { inertiaOf } from "../shape/inertia.ts";
import type { Model } from "../types.ts";
import { compose, invert } from "./kinematics.ts";
import type { LinkDescription, RobotModel } from "./robot.ts";

type Mass = Omit<LinkDescription, "name" | "parent" | "pos" | "quat">;

function massOf(model: Model, params: Float64Array, body: number): Mass {
  const { object, kind } = model.bodies[body];
  const factor = params[Param.SIZE * object + Param.MASS_SCALE];
  const robot = kind === "link" ? model.robots.find((candidate) => candidate.object === object) : undefined;
  if (robot) {
    const { mass, centre, principal, inertia } = robot.links[body - robot.firstBody];
    return { mass: factor * mass, centre, principal, inertia: scale(inertia, factor) };
  }
  const shape = model.shapes.find((candidate) => candidate.body === body);
  const mass = factor * (shape?.mass ?? 0);
  return { mass, principal: quatAt(IDENTITY), ...inertiaOf(shape?.geometry ?? { kind: "plane" }, mass) };
}

/**
 * The robot on its mount in one world, whose bodies are now as in `bodies`. Every link has its full name. After its own
 * come its sites, the shapes on it and the links of the robots on it, each fixed to the link that carries it.
 */
export function ladenRobot(model: Model, robot: RobotModel, params: Float64Array, bodies: Float64Array): RobotModel {
  const { firstBody } = robot;
  const mount = mountFrame(robot, params, bodies);
  const links = robot.links.map((link, i) => {
    return { ...link, ...massOf(model, params, firstBody + i), name: model.bodies[firstBody + i].name };
  });
  const holders = new Map(links.map((_, link) => [firstBody + link, link]));
  for (let body = firstBody + robot.links.length; body < model.bodies.length; body++) {
    const { name, parent, object } = model.bodies[body];
    const holder = holders.get(parent) ?? (object === robot.object ? -1 : undefined);
    if (holder === undefined) continue;
    holders.set(body, holder);
    const outer = holder < 0 ? mount : frameAt(bodies, (firstBody + holder) * Body.SIZE);
    const local = compose(invert(outer), frameAt(bodies, body * Body.SIZE));
    links.push({ name, parent: holder, ...local, ...massOf(model, params, body) });
  }
  return { ...robot, ...mount, links };
}
