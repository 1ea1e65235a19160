/** From a scene's spec to its model. */
import { UnknownNameError } from "../base/errors.ts";
import { suggestNames } from "../base/suggest.ts";
import { IDENTITY, quatAt } from "../math/quat.ts";
import type { Vec3 } from "../math/vec3.ts";
import { compose, linkPoses, type Frame } from "./robot/kinematics.ts";
import type { RobotDescription, RobotModel } from "./robot/robot.ts";
import { compileRod } from "./rod/rod.ts";
import { geometryOf, volumeOf, type Mesh } from "./shape/shapes.ts";
import { materialOf } from "./spec/materials.ts";
import { bodyKindOf, isShape, labelOf, orientationOf, positionOf, substepsOf } from "./spec/spec.ts";
import type { AttachmentSpec, GroundSpec, RobotSpec, SceneSpec, ShapeSpec } from "./spec/spec.ts";
import { WORLD, type AttachmentModel, type BodyKind, type Model } from "./types.ts";

/** What had to be read from files or worked out by a lazily loaded module, by object name. */
export interface Assets {
  robots: ReadonlyMap<string, RobotDescription>;
  /** Scaled convex hulls. */
  meshes: ReadonlyMap<string, Mesh>;
}

function bodyIndex(model: Model, name: string, subject: string, field: string): number {
  const index = model.bodies.findIndex((body) => body.name === name);
  if (index >= 0) return index;
  const names = model.bodies.map((body) => body.name);
  throw new UnknownNameError(`${subject}: ${field} is "${name}", but the robot has no such link.`, {
    field,
    fix: suggestNames(name, names),
  });
}

/** Appends a body that carries itself. */
function addCarrier(model: Model, name: string, object: number, kind: BodyKind, pose: Frame): void {
  const carrier = model.bodies.length;
  model.bodies.push({ name, object, kind, ...pose, carrier, localPos: [0, 0, 0], localQuat: quatAt(IDENTITY) });
}

function addShape(model: Model, spec: SceneSpec, shape: ShapeSpec | GroundSpec, object: number, hull?: Mesh): void {
  const { name } = shape;
  const solid = shape.add === "ground" ? undefined : shape;
  const pose = { pos: positionOf(shape), quat: orientationOf(shape) };
  if (solid?.parent === undefined) {
    addCarrier(model, name, object, bodyKindOf(shape), pose);
  } else {
    const parent = model.bodies[bodyIndex(model, solid.parent, labelOf(shape), "parent")];
    const { pos: localPos, quat: localQuat } = compose({ pos: parent.localPos, quat: parent.localQuat }, pose);
    const { carrier } = parent;
    model.bodies.push({ name, object, kind: "child", ...compose(parent, pose), carrier, localPos, localQuat });
  }
  const material = materialOf(spec, shape);
  const geometry = geometryOf(shape, hull);
  model.shapes.push({
    name,
    object,
    body: model.bodies.length - 1,
    geometry,
    mass: solid?.mass ?? (solid?.density ?? material.density) * volumeOf(geometry),
    restitution: material.restitution,
    collide: solid?.collide ?? true,
    stickAnchor: solid?.stick_anchor ?? false,
  });
}

/** A robot whose file is not read yet: it has only the links that the scene names, all at its mount. */
function draftRobot(spec: SceneSpec, robot: RobotSpec): RobotDescription {
  const named = [...spec.attachments.map(({ to }) => to), ...spec.objects.filter(isShape).map(({ parent }) => parent)];
  const prefix = `${robot.name}/`;
  const links = [...new Set(named)]
    .filter((body): body is string => body?.startsWith(prefix) ?? false)
    .map((body) => ({ name: body.slice(prefix.length), parent: -1, pos: [0, 0, 0] as Vec3, quat: quatAt(IDENTITY) }))
    .map((link) => ({ ...link, mass: 0, centre: link.pos, principal: link.quat, inertia: link.pos }));
  return { links, joints: [], actuators: [], notes: [], source: undefined };
}

function addRobot(model: Model, robot: RobotSpec, object: number, description: RobotDescription): void {
  const { name } = robot;
  const compiled: RobotModel = {
    ...description,
    name,
    object,
    pos: positionOf(robot),
    quat: orientationOf(robot),
    kinematic: robot.kinematic ?? false,
    firstBody: model.bodies.length,
    firstJoint: model.joints.length,
    firstActuator: model.actuators.length,
  };
  model.robots.push(compiled);
  const start = description.joints.map((joint) => joint.start);
  linkPoses(compiled, start).forEach((pose, index) => {
    addCarrier(model, `${name}/${description.links[index].name}`, object, "link", pose);
  });
  model.joints.push(...description.joints.map((joint) => `${name}/${joint.name}`));
  model.actuators.push(...description.actuators.map((actuator) => `${name}/${actuator}`));
}

function compileAttachment(model: Model, attachment: AttachmentSpec): AttachmentModel {
  const { name, at, to = "world", offset, joint = "pivot", length, active = true } = attachment;
  return {
    name,
    rod: model.rods.findIndex((rod) => rod.name === attachment.rod),
    at: at === "start" ? 0 : at === "end" ? 1 : at,
    body: to === "world" ? WORLD : bodyIndex(model, to, `attachment "${name}"`, "to"),
    offset: offset && [...offset],
    joint,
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
    gravity: [...spec.gravity],
    objects,
    rods: [],
    bodies: [],
    shapes: [],
    robots: [],
    joints: [],
    actuators: [],
    attachments: [],
    frictions: spec.frictions.map(({ a, b, mu }) => ({ a: objects.indexOf(a), b: objects.indexOf(b), mu })),
  };
  spec.objects.forEach((entry, object) => {
    if (entry.add === "rod") model.rods.push(compileRod(spec, entry, object));
    else if (entry.add !== "robot") addShape(model, spec, entry, object, assets?.meshes.get(entry.name));
    else addRobot(model, entry, object, assets?.robots.get(entry.name) ?? draftRobot(spec, entry));
  });
  model.attachments = spec.attachments.map((attachment) => compileAttachment(model, attachment));
  return model;
}
