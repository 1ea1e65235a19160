/** Reads a robot's description from its compiled MJCF, and applies `add_robot`'s options to it. */
import { SceneError, UnknownNameError } from "../../../base/errors.ts";
import { quotedList, shortList, suggestNames } from "../../../base/suggest.ts";
import { fromWxyz } from "../../../math/quat.ts";
import { vec3At } from "../../../math/vec3.ts";
import { mimicValue } from "../../../model/robot/mimic.ts";
import type {
  JointDescription,
  LinkDescription,
  Mimic,
  RobotDescription,
  SiteDescription,
} from "../../../model/robot/robot.ts";
import type { RobotSpec } from "../../../model/spec/spec.ts";
import { JointType } from "../wasm/enums.ts";
import type { Instance } from "../wasm/instance.ts";
import { guarded } from "../wasm/module.ts";
import { loadKeyframe, startOf, turnLinks } from "./keyframes.ts";
import { actuatorsOn, bodiesBesideBase, governedJoints, mimicsOf, overlappingBodies } from "./mechanism.ts";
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
  const {
    body_parentid,
    body_pos,
    body_quat,
    body_mass,
    body_ipos,
    body_iquat,
    body_inertia,
    body_dofnum,
    body_jntnum,
  } = instance.arrays;
  const links = instance.names("body").map((name, body) => ({
    name,
    parent: body_parentid[body] - 1,
    pos: vec3At(body_pos, 3 * body),
    quat: fromWxyz(body_quat.subarray(4 * body)),
    mass: body_mass[body],
    centre: vec3At(body_ipos, 3 * body),
    principal: fromWxyz(body_iquat.subarray(4 * body)),
    inertia: vec3At(body_inertia, 3 * body),
    free: body_jntnum[body] === 1 && body_dofnum[body] === 6,
  }));
  return links.slice(1);
}

/** The named sites. One that has a link's name could not be told from it, and is left out. */
function sitesOf(instance: Instance, links: LinkDescription[], notes: string[]): SiteDescription[] {
  const { site_bodyid, site_pos, site_quat } = instance.arrays;
  const [names, taken] = [instance.names("site"), new Set(links.map(({ name }) => name))];
  const hidden = names.filter((name) => taken.has(name));
  if (hidden.length > 0) notes.push(`a name that a site shares with a link means the link: ${shortList(hidden)}`);
  return names.flatMap((name, id) => {
    if (name === "" || taken.has(name)) return [];
    return {
      name,
      link: site_bodyid[id] - 1,
      pos: vec3At(site_pos, 3 * id),
      quat: fromWxyz(site_quat.subarray(4 * id)),
    };
  });
}

/** A joint that MuJoCo made for a flex has no name, and is called after its link. */
function jointsOf(instance: Instance, ids: number[]): JointDescription[] {
  const a = instance.arrays;
  const [names, bodies] = [instance.names("jnt"), instance.names("body")];
  return ids.map((id) => {
    const range: [number, number] = a.jnt_limited[id]
      ? [a.jnt_range[2 * id], a.jnt_range[2 * id + 1]]
      : [-Infinity, Infinity];
    const reference = a.qpos0[a.jnt_qposadr[id]];
    return {
      name: names[id] || `${bodies[a.jnt_bodyid[id]]}_joint${id - a.body_jntadr[a.jnt_bodyid[id]]}`,
      link: a.jnt_bodyid[id] - 1,
      kind: a.jnt_type[id] === JointType.SLIDE ? "slide" : "hinge",
      axis: vec3At(a.jnt_axis, 3 * id),
      pos: vec3At(a.jnt_pos, 3 * id),
      reference,
      start: reference,
      range,
      armature: a.dof_armature[a.jnt_dofadr[id]],
      servo: false,
      actuators: [],
    };
  });
}

/** A joint whose reference is outside its range starts at the nearest limit, rather than being thrown there. */
function clampStarts(joints: JointDescription[]): JointDescription[] {
  for (const joint of joints) joint.start = Math.max(joint.range[0], Math.min(joint.range[1], joint.reference));
  return joints.filter(({ start, reference }) => start !== reference);
}

function followLeaders(joints: JointDescription[], mimics: Mimic[]): void {
  for (const mimic of mimics) {
    const [follower, leader] = [joints[mimic.follower], joints[mimic.leader]];
    follower.start = follower.reference + mimicValue(mimic, leader.start - leader.reference);
  }
}

/** Applies `q`. A list may leave out the mimic joints, which go where their leaders say. */
function setStart(
  robot: RobotSpec,
  q: Record<string, number> | number[],
  joints: JointDescription[],
  mimics: Mimic[],
): void {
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
  const { "*": all, ...named } = robot.servos || {};
  const own = new Map(Object.keys(named).map((name) => [indexOf(robot, "servos", "joint", names, name), named[name]]));
  if (robot.kinematic) return [];
  const governed = governedJoints(instance);
  const requests = ids.map((id, i) => ({ id, name: names[i], own: own.get(i), all, governed: governed.has(id) }));
  actuators.push(...instance.names("actuator"));
  const servos = planServos(instance, requests, actuators, robot.servos !== false);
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
  const { q } = robot;
  const [plain, floating] = [robot.servos === false, types.includes(JointType.FREE)];
  if (floating && robot.parent !== undefined) {
    throw new SceneError(
      `robot "${robot.name}": parent is given, but its file has a free joint, which no mount can hold.`,
      {
        field: "parent",
        fix: "leave parent out, or take the free joint out of the file.",
      },
    );
  }
  const clamped = plain ? [] : clampStarts(joints).map(({ name }) => name);
  if (clamped.length > 0 && q === undefined)
    notes.push(`joints whose zero is outside their range start at the nearest limit: ${shortList(clamped)}`);
  if (!plain) followLeaders(joints, mimics);
  pose(instance, ids, joints);
  const excludes = rough ? jammingLinks(instance, links, notes) : [];
  if (typeof q === "string") {
    loadKeyframe(instance, robot.name, q);
    turnLinks(instance, links);
    ids.forEach((id, joint) => (joints[joint].start = instance.arrays.qpos[instance.arrays.jnt_qposadr[id]]));
  } else if (q !== undefined) setStart(robot, q, joints, mimics);
  pose(instance, ids, joints);
  const { ctrl, act, geom_friction, geom_contype, geom_conaffinity } = instance.arrays;
  const start = startOf(instance, (plain && typeof q !== "object") || ctrl.some(Boolean) || act.some(Boolean));

  const description: Inspection = {
    links,
    joints,
    mimics,
    sites: sitesOf(instance, links, notes),
    sensors: instance.names("sensor").map((name, id) => ({ name, size: instance.m.sensor_dim[id] })),
    friction: geom_contype.reduce(
      (most, type, geom) => (type | geom_conaffinity[geom] ? Math.max(most, geom_friction[3 * geom]) : most),
      0,
    ),
    actuators: [],
    notes,
  };
  const servos = servosOf(instance, robot, ids, description);
  description.actuatorJoints = description.actuators.map(() => []);
  for (const { joint, actuator } of servos) {
    joints[joint].servo = true;
    joints[joint].actuators.push(actuator);
    description.actuatorJoints[actuator].push(joint);
  }
  if (robot.kinematic) joints.forEach((joint, i) => (joint.servo = !mimics.some(({ follower }) => follower === i)));
  else
    joints.forEach(
      (joint, i) => (joint.actuators = [...new Set([...joint.actuators, ...actuatorsOn(instance, ids[i])])]),
    );

  const linkNames = links.map(({ name }) => name);
  const except = typeof robot.collide === "object" ? robot.collide.except : [];
  const source = {
    inWorld: floating || (instance.m.nflex > 0 && robot.parent === undefined),
    servos,
    plain,
    start: robot.kinematic ? { joints: start.joints.map((own) => ({ ...own, qvel: [] })), actuators: [] } : start,
    excludes,
    collide: robot.collide !== false,
    ghostLinks: except.map((name) => indexOf(robot, "collide.except", "link", linkNames, name)),
    gravityCompensation: robot.gravity_compensation ?? false,
    dofs: instance.nv,
    geoms: instance.m.ngeom,
  };
  return { ...description, source };
}
