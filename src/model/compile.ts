/** From a scene's spec to its model. */
import { SceneError, UnknownNameError } from "../base/errors.ts";
import { suggestNames } from "../base/suggest.ts";
import { IDENTITY, quatAt } from "../math/quat.ts";
import type { Vec3 } from "../math/vec3.ts";
import { compose, linkPoses, type Frame } from "./robot/kinematics.ts";
import type { RobotDescription, RobotModel } from "./robot/robot.ts";
import { compileRod } from "./rod/rod.ts";
import { geometryOf, volumeOf } from "./shape/shapes.ts";
import { materialOf } from "./spec/materials.ts";
import {
  bodyKindOf,
  fractionOf,
  isAnchored,
  labelOf,
  orientationOf,
  ownerName,
  parentOf,
  positionOf,
  substepsOf,
} from "./spec/spec.ts";
import type { AttachmentSpec, FrictionSpec, GroundSpec, RobotSpec, SceneSpec, ShapeSpec } from "./spec/spec.ts";
import { WORLD, type AttachmentModel, type BodyKind, type Geometry, type Model, type PairFriction } from "./types.ts";

/** What had to be read from files or worked out by a lazily loaded module, by object name. */
export interface Assets {
  robots: ReadonlyMap<string, RobotDescription>;
  /** Scaled convex hulls. */
  meshes: ReadonlyMap<string, Geometry>;
}

/** For each model, its first `count` bodies by name. */
const bodyIndices = new WeakMap<Model, { byName: Map<string, number>; count: number }>();

/** The index of the first body called `name`, or -1. The model may still be growing. */
export function findBody(model: Model, name: string): number {
  const known = bodyIndices.get(model) ?? { byName: new Map<string, number>(), count: 0 };
  bodyIndices.set(model, known);
  for (; known.count < model.bodies.length; known.count++) {
    const own = model.bodies[known.count].name;
    if (!known.byName.has(own)) known.byName.set(own, known.count);
  }
  return known.byName.get(name) ?? -1;
}

function bodyIndex(model: Model, name: string, subject: string, field: string): number {
  const index = findBody(model, name);
  if (index >= 0) return index;
  const names = model.bodies.map((body) => body.name);
  throw new UnknownNameError(`${subject}: ${field} is "${name}", but the robot has no such link or site.`, {
    field,
    fix: suggestNames(name, names),
  });
}

/** Appends a body that carries itself. */
function addCarrier(model: Model, name: string, object: number, kind: BodyKind, pose: Frame, parent = WORLD): void {
  const carrier = model.bodies.length;
  const local = { localPos: [0, 0, 0] as Vec3, localQuat: quatAt(IDENTITY) };
  model.bodies.push({ name, object, kind, ...pose, carrier, ...local, parent });
}

/** What is at `pose` in a body's frame: its carrier, its pose in that carrier's frame, and its built pose in the world. */
function placeOn(model: Model, body: number, pose: Frame): { carrier: number; local: Frame; built: Frame } {
  if (body === WORLD) return { carrier: WORLD, local: pose, built: pose };
  const { carrier, localPos, localQuat, ...built } = model.bodies[body];
  return { carrier, local: compose({ pos: localPos, quat: localQuat }, pose), built: compose(built, pose) };
}

/** Appends a body that is fixed in the body `on`. */
function addChild(model: Model, name: string, object: number, on: number, pose: Frame): void {
  const { carrier, local, built } = placeOn(model, on, pose);
  const fixed = { carrier, localPos: local.pos, localQuat: local.quat, parent: carrier };
  model.bodies.push({ name, object, kind: "child", ...built, ...fixed });
}

function addShape(
  model: Model,
  spec: SceneSpec,
  shape: ShapeSpec | GroundSpec,
  object: number,
  loaded?: Geometry,
): void {
  const { name } = shape;
  const solid = shape.add === "ground" ? undefined : shape;
  const pose = { pos: positionOf(shape), quat: orientationOf(shape) };
  if (solid?.parent === undefined) addCarrier(model, name, object, bodyKindOf(shape), pose);
  else addChild(model, name, object, bodyIndex(model, solid.parent, labelOf(shape), "parent"), pose);
  const material = materialOf(spec, shape);
  const geometry = geometryOf(shape, loaded);
  model.shapes.push({
    name,
    object,
    body: model.bodies.length - 1,
    geometry,
    mass: solid?.mass ?? (solid?.density ?? material.density) * volumeOf(geometry),
    restitution: material.restitution,
    collide: solid?.collide ?? true,
    stickAnchor: isAnchored(spec, shape),
  });
}

/** A robot whose file is not read yet: it has only the links that the scene names, all at its mount. */
function draftRobot(spec: SceneSpec, robot: RobotSpec): RobotDescription {
  const named = [
    ...spec.attachments.map(({ to }) => to),
    ...spec.objects.map(parentOf),
    ...[...spec.frictions, ...spec.collisions].flatMap(({ a, b }) => [a, b]),
  ];
  const prefix = `${robot.name}/`;
  const links = [...new Set(named)]
    .filter((body): body is string => body?.startsWith(prefix) ?? false)
    .map((body) => ({ name: body.slice(prefix.length), parent: -1, pos: [0, 0, 0] as Vec3, quat: quatAt(IDENTITY) }))
    .map((link) => ({ ...link, mass: 0, centre: link.pos, principal: link.quat, inertia: link.pos }));
  return { links, joints: [], sites: [], sensors: [], friction: 1, actuators: [], notes: [], source: undefined };
}

function addRobot(model: Model, robot: RobotSpec, object: number, description: RobotDescription): void {
  const { name } = robot;
  const on = robot.parent === undefined ? WORLD : bodyIndex(model, robot.parent, labelOf(robot), "parent");
  const pose = { pos: positionOf(robot), quat: orientationOf(robot) };
  const { carrier, local, built } = placeOn(model, on, pose);
  const firstBody = model.bodies.length;
  const compiled: RobotModel = {
    ...description,
    name,
    object,
    ...built,
    carrier,
    local,
    kinematic: robot.kinematic ?? false,
    firstBody,
    firstJoint: model.joints.length,
    firstActuator: model.actuators.length,
    firstLink: model.robots.reduce((sum, { links }) => sum + links.length, 0),
  };
  model.robots.push(compiled);
  const start = description.joints.map((joint) => joint.start);
  linkPoses(compiled, start).forEach((frame, index) => {
    const link = description.links[index];
    addCarrier(
      model,
      `${name}/${link.name}`,
      object,
      "link",
      frame,
      link.parent < 0 ? carrier : firstBody + link.parent,
    );
  });
  for (const site of description.sites) {
    const full = `${name}/${site.name}`;
    if (site.link >= 0) addChild(model, full, object, firstBody + site.link, site);
    else if (on !== WORLD) addChild(model, full, object, on, compose(pose, site));
    else addCarrier(model, full, object, "static", compose(pose, site));
    model.bodies[model.bodies.length - 1].site = true;
  }
  model.joints.push(...description.joints.map((joint) => `${name}/${joint.name}`));
  model.actuators.push(...description.actuators.map((actuator) => `${name}/${actuator}`));
  model.sensors.push(...description.sensors.map((sensor) => ({ ...sensor, name: `${name}/${sensor.name}` })));
}

/** The body of the link that one side of a pair's rule names, if it names a link. */
function linkIn(model: Model, rule: { a: string; b: string }, field: "a" | "b", method: string): number | undefined {
  if (rule[field] === ownerName(rule[field])) return undefined;
  const body = bodyIndex(model, rule[field], method, field);
  if (!model.bodies[body].site) return body;
  throw new SceneError(`${method}: ${field} is "${rule[field]}", a site, which touches nothing.`, {
    field,
    fix: "name the link whose geoms touch.",
  });
}

function compileFriction(model: Model, rule: FrictionSpec): PairFriction {
  const linkOf = (field: "a" | "b"): number | undefined => linkIn(model, rule, field, "set_friction");
  const [a, b] = [rule.a, rule.b].map((name) => model.objects.indexOf(ownerName(name)));
  return { a, b, linkA: linkOf("a"), linkB: linkOf("b"), mu: rule.mu };
}

function compileAttachment(model: Model, attachment: AttachmentSpec): AttachmentModel {
  const { name, at = 0, to = "world", to_at, offset, length, active = true, break_force } = attachment;
  const rodIndex = (rod?: string): number => model.rods.findIndex((own) => own.name === rod);
  const held = attachment.body === undefined ? undefined : findBody(model, attachment.body);
  return {
    name,
    rod: rodIndex(attachment.rod),
    held,
    toRod: to_at === undefined ? undefined : { rod: rodIndex(to), at: fractionOf(to_at) },
    breakForce: break_force,
    at: fractionOf(at),
    body: to === "world" || to_at !== undefined ? WORLD : bodyIndex(model, to, `attachment "${name}"`, "to"),
    offset: offset && [...offset],
    joint: attachment.joint ?? (held === undefined ? "pivot" : "weld"),
    length,
    active,
  };
}

/** Without `assets` the model is a draft, good for reading the built poses of rods and shapes but not for stepping. */
export function compileModel(spec: SceneSpec, assets?: Assets): Model {
  const objects = spec.objects.map(({ name }) => name);
  const model: Model = {
    worlds: spec.worlds,
    dt: spec.dt,
    substeps: substepsOf(spec),
    errorControl: spec.physics_step === "auto",
    gravity: [...spec.gravity],
    objects,
    rods: [],
    bodies: [],
    shapes: [],
    robots: [],
    joints: [],
    actuators: [],
    sensors: [],
    attachments: [],
    frictions: [],
    collisions: [...spec.collisions],
    fluid: spec.fluid && { density: spec.fluid.density, velocity: spec.fluid.velocity ?? [0, 0, 0] },
  };
  spec.objects.forEach((entry, object) => {
    if (entry.add === "rod") model.rods.push(compileRod(spec, entry, object));
    else if (entry.add !== "robot") addShape(model, spec, entry, object, assets?.meshes.get(entry.name));
    else addRobot(model, entry, object, assets?.robots.get(entry.name) ?? draftRobot(spec, entry));
  });
  model.attachments = spec.attachments.map((attachment) => compileAttachment(model, attachment));
  model.frictions = spec.frictions.map((rule) => compileFriction(model, rule));
  for (const rule of spec.collisions)
    for (const field of ["a", "b"] as const) linkIn(model, rule, field, "set_collision");
  return model;
}
