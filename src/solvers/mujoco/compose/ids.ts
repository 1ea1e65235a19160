/** Maps between the model's indices and MuJoCo's ids. */
import type { Plan } from "../../../model/plan.ts";
import type { Model } from "../../../model/types.ts";
import { sourceOf } from "../robot/source.ts";
import { ObjectType } from "../wasm/enums.ts";
import type { Instance } from "../wasm/instance.ts";
import { bodyName, mountName, robotPrefix, segmentName } from "./names.ts";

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
  /** For each of the model's bodies. A static or kinematic shape that touches nothing has none. */
  body: Int32Array;
  /** For each of the model's joints: its id, and its places in `qpos` and `qvel`. */
  joint: Int32Array;
  jointQpos: Int32Array;
  jointDof: Int32Array;
  /** For each of the model's actuators. */
  actuator: Int32Array;
  chains: ChainIds[];
  /** For each of MuJoCo's bodies: the model's body, the model's object, and its name in contacts and events. */
  modelBody: Int32Array;
  bodyObject: Int32Array;
  bodyLabel: string[];
  /** For each of MuJoCo's bodies, the last degree of freedom that moves it. `dof_parentid` leads to the others. */
  lastDof: Int32Array;
  /** For each of MuJoCo's bodies, 1 if it is moved by command alone: a kinematic shape or robot, or fixed to one. */
  posed: Uint8Array;
  /** For each geom, the model's object. */
  geomObject: Int32Array;
}

/** Finds the robots' joints or actuators, in the model's order. */
function robotParts(instance: Instance, type: number, names: string[][]): Int32Array {
  return Int32Array.from(
    names.flatMap((list, robot) => list.map((name) => instance.id(type, robotPrefix(robot) + name))),
  );
}

export function findIds(instance: Instance, model: Model, plan: Plan): Ids {
  const { nbody } = instance;
  const { body_parentid, body_jntadr, body_dofadr, body_dofnum, jnt_qposadr, jnt_dofadr, geom_bodyid } =
    instance.arrays;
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
  model.robots.forEach((robot, index) => {
    // What a floating robot's file puts in its world body, such as a floor, lands in ours.
    own(sourceOf(robot).floating ? 0 : instance.id(ObjectType.BODY, mountName(index)), robot.object, robot.name);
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
    posed[id] |= posed[parent];
  }

  const jointNames = model.robots.map(({ joints }) => joints.map(({ name }) => name));
  const joint = robotParts(instance, ObjectType.JOINT, jointNames);
  return {
    body,
    joint,
    jointQpos: joint.map((id) => jnt_qposadr[id]),
    jointDof: joint.map((id) => jnt_dofadr[id]),
    actuator: robotParts(
      instance,
      ObjectType.ACTUATOR,
      model.robots.map(({ actuators }) => actuators),
    ),
    chains,
    modelBody,
    bodyObject,
    bodyLabel,
    lastDof,
    posed,
    geomObject: Int32Array.from(geom_bodyid, (id) => bodyObject[id]),
  };
}
