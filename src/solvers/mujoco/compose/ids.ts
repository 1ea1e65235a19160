/** Maps between the model's indices and MuJoCo's ids. */
import type { Plan } from "../../../model/plan.ts";
import type { RobotModel } from "../../../model/robot/robot.ts";
import type { Model } from "../../../model/types.ts";
import { STAND_IN } from "../robot/source.ts";
import { JointType, ObjectType } from "../wasm/enums.ts";
import type { Instance } from "../wasm/instance.ts";
import { bodyName, mountBodyName, robotPrefix, segmentName } from "./names.ts";

/** A rod on the chain. Its links' bodies are consecutive, and so are their hinges. */
export interface ChainIds {
  /** Its index among the model's rods. */
  rod: number;
  firstBody: number;
  /** The first hinge of the joint between links 0 and 1: its joint, its position and its degree of freedom. */
  firstJoint: number;
  firstQpos: number;
  firstDof: number;
}

/** Every list holds -1 where there is no counterpart. */
export interface Ids {
  /** For each of the model's bodies. A static or kinematic shape that touches nothing has none, and nor have most sites. */
  body: Int32Array;
  /** For each of the model's bodies that is a site. */
  site: Int32Array;
  /** For each robot, all its joints in its file's order, ball and free ones too. */
  robotJoints: number[][];
  /** For each of the model's joints: its id, and its places in `qpos` and `qvel`. */
  joint: Int32Array;
  jointQpos: Int32Array;
  jointDof: Int32Array;
  /** For each of the model's actuators, and each of its sensors. */
  actuator: Int32Array;
  sensor: Int32Array;
  chains: ChainIds[];
  /** For each of MuJoCo's bodies: the model's body, the model's object, and its name in contacts and events. */
  modelBody: Int32Array;
  bodyObject: Int32Array;
  bodyLabel: string[];
  /** For each of MuJoCo's bodies, the last degree of freedom that moves it. `dof_parentid` leads to the others. */
  lastDof: Int32Array;
  /** For each of MuJoCo's bodies, 1 if it is moved by command alone: a kinematic shape or robot, or fixed to one. */
  posed: Uint8Array;
  /** For each of MuJoCo's bodies, 1 if its kinematic tree has a dynamic robot on something posed. */
  mixed: Uint8Array;
  /** For each geom, the model's object. */
  geomObject: Int32Array;
}

/** Finds the robots' actuators or sensors, in the model's order. */
function robotParts(
  instance: Instance,
  model: Model,
  type: number,
  namesOf: (robot: RobotModel) => string[],
): Int32Array {
  return Int32Array.from(
    model.robots.flatMap((robot, index) =>
      namesOf(robot).map((name) => instance.id(type, robotPrefix(model, index) + name)),
    ),
  );
}

export function findIds(instance: Instance, model: Model, plan: Plan): Ids {
  const { nbody } = instance;
  const {
    body_parentid,
    body_jntadr,
    body_dofadr,
    body_dofnum,
    jnt_qposadr,
    jnt_dofadr,
    jnt_bodyid,
    jnt_type,
    geom_bodyid,
    dof_bodyid,
  } = instance.arrays;
  const modelBody = new Int32Array(nbody).fill(-1);
  const bodyObject = new Int32Array(nbody).fill(-1);
  const bodyLabel = new Array<string>(nbody).fill("world");
  const posed = new Uint8Array(nbody);
  const own = (id: number, object: number, label: string): void => {
    bodyObject[id] = object;
    bodyLabel[id] = label;
  };

  const body = Int32Array.from(model.bodies, ({ object, name, kind }, index) => {
    const id = instance.id(ObjectType.BODY, bodyName(model, index));
    if (id < 0) return id;
    own(id, object, name);
    modelBody[id] = index;
    posed[id] = Number(
      kind === "kinematic" || model.robots.some((robot) => robot.kinematic && robot.object === object),
    );
    return id;
  });
  const site = new Int32Array(model.bodies.length).fill(-1);
  model.robots.forEach((robot, index) => {
    const prefix = robotPrefix(model, index);
    for (const name of [mountBodyName(model, index), prefix + STAND_IN]) {
      const id = instance.id(ObjectType.BODY, name);
      if (id >= 0) own(id, robot.object, robot.name);
    }
    const first = robot.firstBody + robot.links.length;
    robot.sites.forEach(({ name }, i) => (site[first + i] = instance.id(ObjectType.SITE, prefix + name)));
  });
  const chains = model.rods.flatMap(({ object, name, segments }, rod) => {
    if (plan.routes[rod] !== "chain") return [];
    const firstBody = instance.id(ObjectType.BODY, segmentName(rod, 0));
    for (let i = 0; i < segments; i++) own(firstBody + i, object, `${name}/${i}`);
    const firstJoint = body_jntadr[firstBody + 1];
    return { rod, firstBody, firstJoint, firstQpos: jnt_qposadr[firstJoint], firstDof: jnt_dofadr[firstJoint] };
  });

  const lastDof = new Int32Array(nbody).fill(-1);
  for (let id = 1; id < nbody; id++) {
    const parent = body_parentid[id];
    lastDof[id] = body_dofnum[id] > 0 ? body_dofadr[id] + body_dofnum[id] - 1 : lastDof[parent];
    if (body_dofnum[id] === 0) posed[id] |= posed[parent];
  }
  const trees = Int32Array.from(instance.m.body_treeid);
  const treesWith = (isPosed: number): Set<number> =>
    new Set(dof_bodyid.filter((id) => posed[id] === isPosed).map((id) => trees[id]));
  const [posedTrees, dynamicTrees] = [treesWith(1), treesWith(0)];

  const robotJoints = model.robots.map(({ object }) =>
    Array.from(jnt_bodyid.keys()).filter((id) => bodyObject[jnt_bodyid[id]] === object),
  );
  const joint = Int32Array.from(robotJoints.flat().filter((id) => jnt_type[id] >= JointType.SLIDE));
  return {
    body,
    site,
    robotJoints,
    joint,
    jointQpos: joint.map((id) => jnt_qposadr[id]),
    jointDof: joint.map((id) => jnt_dofadr[id]),
    actuator: robotParts(instance, model, ObjectType.ACTUATOR, ({ actuators }) => actuators),
    sensor: robotParts(instance, model, ObjectType.SENSOR, ({ sensors }) => sensors.map(({ name }) => name)),
    chains,
    modelBody,
    bodyObject,
    bodyLabel,
    lastDof,
    posed,
    mixed: Uint8Array.from(trees, (tree) => Number(posedTrees.has(tree) && dynamicTrees.has(tree))),
    geomObject: Int32Array.from(geom_bodyid, (id) => bodyObject[id]),
  };
}
