/** Reads a robot's description from its compiled MJCF, and applies `add_robot`'s options to it. */
import { SceneError, UnknownNameError } from "../../../base/errors.ts";
import { quotedList, suggestNames } from "../../../base/suggest.ts";
import { fromWxyz } from "../../../math/quat.ts";
import { vec3At } from "../../../math/vec3.ts";
import { mimicValue } from "../../../model/robot/mimic.ts";
import type { JointDescription, LinkDescription, Mimic, RobotDescription } from "../../../model/robot/robot.ts";
import type { RobotSpec } from "../../../model/spec/spec.ts";
import { JointType } from "../wasm/enums.ts";
import type { Instance } from "../wasm/instance.ts";
import { guarded } from "../wasm/module.ts";
import { bodiesBesideBase, governedJoints, mimicsOf, overlappingBodies } from "./mechanism.ts";
import { overloaded, planServos } from "./servos.ts";
import type { RobotSource, ServoSource } from "./source.ts";

/** The index of a joint or link that an option names, with or without the robot's name before it. */
function indexOf(robot: RobotSpec, field: string, kind: string, known: string[], name: string): number {
  const index = known.includes(name) ? known.indexOf(name) : known.findIndex((own) => `${robot.name}/${own}` === name);
  if (index >= 0) return index;
  throw new UnknownNameError(`robot "${robot.name}": ${field} names "${name}", but the robot has no such ${kind}.`, {
    field,
    fix: suggestNames(name, known, `the robot has no ${kind}s, so leave out ${field}.`),
  });
}

function linksOf(instance: Instance): LinkDescription[] {
  const { body_parentid, body_pos, body_quat, body_mass, body_ipos, body_iquat, body_inertia } = instance.arrays;
  const links = instance.names("body").map((name, body) => ({
    name,
    parent: body_parentid[body] - 1,
    pos: vec3At(body_pos, 3 * body),
    quat: fromWxyz(body_quat.subarray(4 * body)),
    mass: body_mass[body],
    centre: vec3At(body_ipos, 3 * body),
    principal: fromWxyz(body_iquat.subarray(4 * body)),
    inertia: vec3At(body_inertia, 3 * body),
  }));
  return links.slice(1);
}

/** A joint starts at its reference, or at the nearest limit if that is outside its range. */
function jointsOf(instance: Instance, ids: number[]): JointDescription[] {
  const a = instance.arrays;
  const names = instance.names("jnt");
  return ids.map((id) => {
    const range: [number, number] = a.jnt_limited[id]
      ? [a.jnt_range[2 * id], a.jnt_range[2 * id + 1]]
      : [-Infinity, Infinity];
    const reference = a.qpos0[a.jnt_qposadr[id]];
    return {
      name: names[id],
      link: a.jnt_bodyid[id] - 1,
      kind: a.jnt_type[id] === JointType.SLIDE ? "slide" : "hinge",
      axis: vec3At(a.jnt_axis, 3 * id),
      pos: vec3At(a.jnt_pos, 3 * id),
      reference,
      start: Math.max(range[0], Math.min(range[1], reference)),
      range,
      armature: a.dof_armature[a.jnt_dofadr[id]],
      servo: false,
    };
  });
}

function followLeaders(joints: JointDescription[], mimics: Mimic[]): void {
  for (const mimic of mimics) {
    const [follower, leader] = [joints[mimic.follower], joints[mimic.leader]];
    follower.start = follower.reference + mimicValue(mimic, leader.start - leader.reference);
  }
}

/** Applies `q`. A list may leave out the mimic joints, which go where their leaders say. */
function setStart(robot: RobotSpec, joints: JointDescription[], mimics: Mimic[]): void {
  const { q = {} } = robot;
  const names = joints.map(({ name }) => name);
  const leading = names.filter((_, joint) => !mimics.some(({ follower }) => follower === joint));
  const listed = Array.isArray(q) ? [names, leading].find(({ length }) => length === q.length) : [];
  if (!listed) {
    throw new SceneError(
      `robot "${robot.name}": q must have ${leading.length} values, one for each joint, got ${q.length}.`,
      {
        field: "q",
        fix: `give values for ${quotedList(leading, "and") || "no joints"}, or give some by name as { joint: value }.`,
      },
    );
  }
  for (const [name, value] of Array.isArray(q) ? q.map((value, i) => [listed[i], value] as const) : Object.entries(q)) {
    const joint = joints[indexOf(robot, "q", "joint", names, name)];
    const [lowest, highest] = joint.range;
    if (value < lowest - 1e-9 || value > highest + 1e-9) {
      throw new SceneError(
        `robot "${robot.name}": q of "${joint.name}" must be from ${lowest} to ${highest}, got ${value}.`,
        {
          field: "q",
          fix: `give a value inside the joint's range, in ${joint.kind === "hinge" ? "radians" : "metres"}.`,
        },
      );
    }
    joint.start = value;
  }
  followLeaders(joints, mimics);
}

/** Computes everything for the joints at their start values. */
function pose(instance: Instance, ids: number[], joints: JointDescription[]): void {
  const { mj, m, d, arrays } = instance;
  ids.forEach((id, joint) => (arrays.qpos[arrays.jnt_qposadr[id]] = joints[joint].start));
  guarded(mj, () => mj.mj_forward(m, d));
}

/** Pairs of links that would jam a URDF robot: its hulls are rough, and the format cannot exclude a pair. */
function jammingLinks(instance: Instance, links: LinkDescription[], notes: string[]): [string, string][] {
  const named = (pairs: [number, number][]): Map<string, [string, string]> =>
    new Map(
      pairs
        .filter((pair) => !pair.includes(0))
        .map(([a, b]) => [[a, b].sort().join(), [links[a - 1].name, links[b - 1].name]]),
    );
  const [beside, overlapping] = [named(bodiesBesideBase(instance)), named(overlappingBodies(instance))];
  const told = [...overlapping].filter(([key]) => !beside.has(key)).map(([, pair]) => pair.join(" and "));
  if (told.length > 0)
    notes.push(`links whose shapes overlap at rest do not collide with each other: ${told.join("; ")}`);
  return [...new Map([...beside, ...overlapping]).values()];
}

/** The servos of a dynamic robot. `actuators` gains the names of those that are added. */
function servosOf(
  instance: Instance,
  robot: RobotSpec,
  ids: number[],
  { joints, actuators, notes }: Inspection,
): ServoSource[] {
  const names = joints.map(({ name }) => name);
  const { "*": all, ...named } = robot.servos ?? {};
  const own = new Map(Object.keys(named).map((name) => [indexOf(robot, "servos", "joint", names, name), named[name]]));
  if (robot.kinematic) return [];
  const governed = governedJoints(instance);
  const requests = ids.map((id, i) => ({ id, name: names[i], own: own.get(i), all, governed: governed.has(id) }));
  actuators.push(...instance.names("actuator"));
  const servos = planServos(instance, requests, actuators);
  const listed = (some: ServoSource[]): string => some.map(({ joint }) => names[joint]).join(", ");
  const added = listed(servos.filter((servo) => servo.added));
  const weak = listed(servos.filter((servo) => overloaded(instance, ids[servo.joint], servo)));
  if (added) notes.push(`servos are added to ${added}`);
  if (weak) notes.push(`on Earth the start pose is too heavy for ${weak}: raise max_effort in servos`);
  return servos;
}

/** A description without the MJCF itself. */
type Inspection = Omit<RobotDescription, "source">;

/** `rough` says that the shapes came from a URDF. */
export function inspectRobot(
  instance: Instance,
  robot: RobotSpec,
  rough: boolean,
  notes: string[],
): Inspection & { source: Omit<RobotSource, "xml" | "files"> } {
  const types = Array.from(instance.arrays.jnt_type);
  const ids = types.flatMap((type, id) => (type === JointType.HINGE || type === JointType.SLIDE ? id : []));
  const [links, joints] = [linksOf(instance), jointsOf(instance, ids)];
  const mimics = mimicsOf(instance).map((mimic) => ({
    ...mimic,
    follower: ids.indexOf(mimic.follower),
    leader: ids.indexOf(mimic.leader),
  }));
  followLeaders(joints, mimics);
  pose(instance, ids, joints);
  const excludes = rough ? jammingLinks(instance, links, notes) : [];
  setStart(robot, joints, mimics);
  pose(instance, ids, joints);

  const description: Inspection = { links, joints, mimics, actuators: [], notes };
  const servos = servosOf(instance, robot, ids, description);
  description.actuatorJoints = description.actuators.map(() => []);
  for (const { joint, actuator } of servos) {
    joints[joint].servo = true;
    description.actuatorJoints[actuator].push(joint);
  }
  if (robot.kinematic) joints.forEach((joint, i) => (joint.servo = !mimics.some(({ follower }) => follower === i)));

  const linkNames = links.map(({ name }) => name);
  const except = typeof robot.collide === "object" ? robot.collide.except : [];
  const source = {
    floating: types.includes(JointType.FREE),
    servos,
    excludes,
    collide: robot.collide !== false,
    ghostLinks: except.map((name) => indexOf(robot, "collide.except", "link", linkNames, name)),
    gravityCompensation: robot.gravity_compensation ?? false,
    dofs: instance.nv,
    geoms: instance.m.ngeom,
  };
  return { ...description, source };
}
