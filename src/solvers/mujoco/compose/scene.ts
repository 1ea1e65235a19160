/** Composes everything that MuJoCo steps, and what it can touch, into one MJCF model. */
import { BuildError } from "../../../base/errors.ts";
import { toWxyz } from "../../../math/quat.ts";
import type { Plan } from "../../../model/plan.ts";
import type { RobotModel } from "../../../model/robot/robot.ts";
import type { Model } from "../../../model/types.ts";
import { sourceOf } from "../robot/source.ts";
import { filePath, type Files } from "../wasm/module.ts";
import { append, descendants, parseXml, serialize, tag } from "../xml.ts";
import { chainBodies, chainExcludes } from "./chain.ts";
import { CARRIED_PREFIX, mountName, robotPrefix, segmentName, shapeName } from "./names.ts";
import { carriedBy, shapeAsset, shapeBody } from "./shapes.ts";

/** Up to this many degrees of freedom, one dense solve is faster than sparse islands. */
const DENSE_DOFS = 100;

interface Parts {
  assets: string[];
  bodies: string[];
  excludes: [string, string][];
  actuators: string[];
  files: Files;
  dofs: number;
  geoms: number;
}

/** The robot's MJCF with the shapes that are fixed to its links. */
function withCarriedShapes(model: Model, robot: RobotModel, files: Files): string {
  const { xml } = sourceOf(robot);
  const carried = robot.links.map((_, link) => carriedBy(model, robot.firstBody + link));
  if (carried.flat().length === 0) return xml;
  const root = parseXml(xml);
  const bodies = new Map(descendants(root, "body").map((body) => [body.getAttribute("name"), body]));
  carried.forEach((shapes, link) => {
    const body = bodies.get(robot.links[link].name);
    for (const shape of shapes) {
      if (!body) {
        throw new BuildError(
          `shape "${shape.name}": its parent is a link that the robot's file attaches or replicates.`,
          {
            field: "parent",
            fix: "put the shape into the robot's file as a geom.",
          },
        );
      }
      const name = CARRIED_PREFIX + shapeName(shape.body);
      const file = `${shapeName(shape.body)}.xml`;
      files[file] = tag(
        "mujoco",
        {},
        tag("asset", {}, shapeAsset(shape)),
        tag("worldbody", {}, shapeBody(model, shape)),
      );
      append(root, tag("asset", {}, tag("model", { name, file: filePath(file) })));
      append(body, tag("attach", { model: name, prefix: CARRIED_PREFIX, body: shapeName(shape.body) }));
    }
  });
  return serialize(root);
}

function addRobot(parts: Parts, model: Model, robot: RobotModel, index: number): void {
  const source = sourceOf(robot);
  const prefix = robotPrefix(index);
  const name = mountName(index);
  Object.assign(parts.files, source.files);
  parts.files[`${name}.xml`] = withCarriedShapes(model, robot, parts.files);
  parts.assets.push(tag("model", { name, file: filePath(`${name}.xml`) }));
  // A free joint must hang from the world itself.
  const mount = source.floating ? "frame" : "body";
  parts.bodies.push(
    tag(mount, { name, pos: robot.pos, quat: toWxyz(robot.quat) }, tag("attach", { model: name, prefix })),
  );
  for (const [a, b] of source.excludes) parts.excludes.push([prefix + a, prefix + b]);
  for (const { added, joint, actuator } of source.servos) {
    const target = { name: prefix + robot.actuators[actuator], joint: prefix + robot.joints[joint].name };
    if (added) parts.actuators.push(tag("position", target));
  }
  parts.dofs += source.dofs;
  parts.geoms += source.geoms;
}

function addShapes(parts: Parts, model: Model): void {
  for (const shape of model.shapes) {
    const { kind } = model.bodies[shape.body];
    if (kind === "child") continue;
    const group = [shape, ...carriedBy(model, shape.body)];
    if (kind !== "free" && !group.some(({ collide }) => collide)) continue;
    parts.assets.push(...group.map(shapeAsset));
    parts.bodies.push(shapeBody(model, shape));
    if (kind !== "static") parts.dofs += 6;
  }
  parts.geoms += model.shapes.length;
}

/** Room in bytes for eight contacts a geom, their Jacobians, and the solver's square matrices. */
function arenaSize({ dofs, geoms }: Parts, rowWidth: number): number {
  const rows = 24 * geoms + 3 * dofs;
  return Math.min(2 ** 29, 2 ** 21 + rows * (1000 + 32 * rowWidth) + 96 * dofs ** 2);
}

export function composeScene(model: Model, plan: Plan): { xml: string; files: Files } {
  const parts: Parts = { assets: [], bodies: [], excludes: [], actuators: [], files: {}, dofs: 0, geoms: 0 };
  model.robots.forEach((robot, index) => addRobot(parts, model, robot, index));
  addShapes(parts, model);
  let longestTree = Math.max(6, ...model.robots.map((robot) => sourceOf(robot).dofs));
  model.rods.forEach((rod, index) => {
    if (plan.routes[index] !== "chain") return;
    parts.bodies.push(chainBodies(rod, index));
    for (const [i, j] of chainExcludes(rod)) parts.excludes.push([segmentName(index, i), segmentName(index, j)]);
    parts.dofs += 3 * rod.segments + 3;
    parts.geoms += rod.segments;
    longestTree = Math.max(longestTree, 3 * rod.segments + 3);
  });

  // The coupled solver reads the rows of one dense solve.
  const dense = parts.dofs <= DENSE_DOFS || plan.routes.some((route) => route !== "chain");
  // An island scales its tolerance by its own inertia, which a kinematic body would swamp.
  const posed = model.bodies.some(({ kind }) => kind === "kinematic") || model.robots.some((robot) => robot.kinematic);
  const option = tag(
    "option",
    {
      timestep: model.dt / model.substeps,
      gravity: model.gravity,
      integrator: "discrete",
      solver: "Newton",
      cone: "elliptic",
      impratio: plan.impratio,
      jacobian: dense ? "dense" : "sparse",
    },
    tag("flag", { autoreset: "disable", speculative: "enable", island: dense || posed ? "disable" : "enable" }),
  );
  const xml = tag(
    "mujoco",
    {},
    tag("compiler", { angle: "radian", discardvisual: true }),
    tag("size", { memory: arenaSize(parts, dense ? parts.dofs : 2 * longestTree) }),
    option,
    tag("asset", {}, parts.assets),
    tag("worldbody", {}, parts.bodies),
    tag(
      "contact",
      {},
      parts.excludes.map(([body1, body2]) => tag("exclude", { body1, body2 })),
    ),
    tag("actuator", {}, parts.actuators),
  );
  return { xml, files: parts.files };
}
