/** Composes everything that MuJoCo steps, and what it can touch, into one MJCF model. */
import { toWxyz } from "../../../math/quat.ts";
import { sceneImpratio, type Plan } from "../../../model/plan.ts";
import { WORLD, type Model } from "../../../model/types.ts";
import { sourceOf, WORLD_BODY } from "../robot/source.ts";
import type { Files } from "../wasm/module.ts";
import { tag } from "../xml.ts";
import { chainBodies, chainExcludes } from "./chain.ts";
import { bodyHolds, holdEqualities } from "./holds.ts";
import { mountBodyName, robotPrefix, segmentName, shapeName } from "./names.ts";
import { mountsOn } from "./robots.ts";
import { carriedBy, partsOf, shapeAsset, shapeBody } from "./shapes.ts";

/** Up to this many degrees of freedom, one dense solve is faster than sparse islands. */
const DENSE_DOFS = 100;

/** Of a surface's convex parts, room is made for the contacts of this many. */
const TOUCHING_PARTS = 200;

interface Parts {
  assets: string[];
  bodies: string[];
  excludes: [string, string][];
  actuators: string[];
  files: Files;
  dofs: number;
  geoms: number;
}

/** The bodies of the mounts on a carrier that is no robot's link. Their assets join the scene's. */
function takeMounts(parts: Parts, model: Model, carrier: number): string[] {
  const mounts = mountsOn(model, carrier, parts.files);
  parts.assets.push(...mounts.map(({ asset }) => asset));
  return mounts.map(({ body }) => body);
}

function addRobots(parts: Parts, model: Model): void {
  parts.bodies.push(...takeMounts(parts, model, WORLD));
  model.robots.forEach((robot, index) => {
    const [source, prefix] = [sourceOf(robot), robotPrefix(model, index)];
    const named = (link: string): string => (link === WORLD_BODY ? mountBodyName(model, index) : prefix + link);
    for (const [a, b] of source.excludes) parts.excludes.push([named(a), named(b)]);
    for (const { added, joint, actuator } of source.servos) {
      const target = { name: prefix + robot.actuators[actuator], joint: prefix + robot.joints[joint].name };
      if (added) parts.actuators.push(tag("position", target));
    }
    parts.dofs += source.dofs;
    parts.geoms += source.geoms;
  });
}

function addShapes(parts: Parts, model: Model): void {
  const holders = new Set(bodyHolds(model).map(({ holder }) => holder));
  for (const shape of model.shapes) {
    const { kind } = model.bodies[shape.body];
    if (kind === "child") continue;
    const [group, mounts] = [[shape, ...carriedBy(model, shape.body)], takeMounts(parts, model, shape.body)];
    if (kind !== "free" && mounts.length === 0 && !holders.has(shape.body) && !group.some(({ collide }) => collide))
      continue;
    parts.assets.push(...group.map(shapeAsset));
    parts.bodies.push(shapeBody(model, shape, mounts));
    if (kind !== "static") parts.dofs += 6;
  }
  for (const shape of model.shapes) parts.geoms += Math.min(partsOf(shape).length, TOUCHING_PARTS);
}

/** A site that its file fixes to the world needs a body of its own only to carry something. */
function addFixedSites(parts: Parts, model: Model): void {
  model.bodies.forEach(({ site, kind, pos, quat }, body) => {
    if (!site || kind !== "static") return;
    const shapes = carriedBy(model, body);
    const carried = [...shapes.map((shape) => shapeBody(model, shape)), ...takeMounts(parts, model, body)];
    parts.assets.push(...shapes.map(shapeAsset));
    if (carried.length > 0) parts.bodies.push(tag("body", { name: shapeName(body), pos, quat: toWxyz(quat) }, carried));
  });
}

/** Room in bytes for eight contacts a geom, their Jacobians, and the solver's square matrices. */
function arenaSize({ dofs, geoms }: Parts, rowWidth: number): number {
  const rows = 24 * geoms + 3 * dofs;
  return Math.min(2 ** 29, 2 ** 21 + rows * (1000 + 32 * rowWidth) + 96 * dofs ** 2);
}

export function composeScene(model: Model, plan: Plan): { xml: string; files: Files } {
  const parts: Parts = { assets: [], bodies: [], excludes: [], actuators: [], files: {}, dofs: 0, geoms: 0 };
  addRobots(parts, model);
  const mounted = model.robots.some(({ carrier }) => carrier !== WORLD);
  let longestTree = Math.max(6, mounted ? 6 + parts.dofs : 0, ...model.robots.map((robot) => sourceOf(robot).dofs));
  addShapes(parts, model);
  addFixedSites(parts, model);
  model.rods.forEach((rod, index) => {
    if (plan.routes[index] !== "chain") return;
    parts.bodies.push(chainBodies(rod, index));
    for (const [i, j] of chainExcludes(rod)) parts.excludes.push([segmentName(index, i), segmentName(index, j)]);
    parts.dofs += 3 * rod.segments + 3;
    parts.geoms += rod.segments;
    longestTree = Math.max(longestTree, 3 * rod.segments + 3);
  });

  const dense = parts.dofs <= DENSE_DOFS;
  // An island scales its tolerance by its own inertia, which a kinematic body would swamp.
  const posed = model.bodies.some(({ kind }) => kind === "kinematic") || model.robots.some((robot) => robot.kinematic);
  // Robots by themselves run as their files do in MuJoCo.
  const speculative = model.shapes.length + model.rods.length > 0 ? "enable" : "disable";
  const option = tag(
    "option",
    {
      timestep: model.dt / model.substeps,
      gravity: model.gravity,
      integrator: "discrete",
      solver: "Newton",
      cone: "elliptic",
      impratio: sceneImpratio(plan, model.robots),
      jacobian: dense ? "dense" : "sparse",
    },
    tag("flag", { autoreset: "disable", speculative, island: dense || posed ? "disable" : "enable" }),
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
    tag("equality", {}, holdEqualities(model)),
    tag("actuator", {}, parts.actuators),
  );
  return { xml, files: parts.files };
}
