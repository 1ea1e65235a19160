/** Edits of the compiled model that a robot's file, with its classes of defaults, would make awkward as text. */
import { SCENE_BIT } from "../robot/review.ts";
import { sourceOf } from "../robot/source.ts";
import type { System } from "../system.ts";
import { ACTUATOR_PARAMS } from "../wasm/enums.ts";

/**
 * The inertia of every degree of freedom that is moved by command. MuJoCo's own kinematic bodies have no velocity, so
 * friction could not drag anything along; these are ordinary joints that no contact can slow measurably.
 */
export const POSED_INERTIA = 1e6;

/** Collision bits above those that a robot's file uses among its own geoms. */
const FILE_BITS = 2 ** 28 - 1;
const IMMOVABLE = 2 ** 28;
const MOVABLE = 2 ** 29;

/** MuJoCo's bodies whose geoms touch nothing. */
function ghostBodies({ model, ids }: System): Set<number> {
  const ghosts = model.shapes.filter(({ collide }) => !collide).map(({ body }) => ids.body[body]);
  for (const robot of model.robots) {
    const { collide, ghostLinks } = sourceOf(robot);
    ghosts.push(...ghostLinks.map((link) => ids.body[robot.firstBody + link]));
    if (!collide) ids.bodyObject.forEach((object, id) => object === robot.object && ghosts.push(id));
  }
  return new Set(ghosts);
}

/** Whether shapes and rods can touch a geom. */
export function touchesScene({ arrays }: System, geom: number): boolean {
  return (arrays.geom_contype[geom] & (MOVABLE | IMMOVABLE)) !== 0;
}

/**
 * Every pair collides, unless both sides are static or kinematic. Within and between dynamic robots their files decide,
 * and to a robot's masks everything else has MuJoCo's default bit.
 */
function setCollisionMasks(system: System): void {
  const { geom_bodyid, geom_contype, geom_conaffinity, body_contype, body_conaffinity } = system.arrays;
  const { lastDof, posed, bodyObject } = system.ids;
  const ghosts = ghostBodies(system);
  const dynamicRobots = new Set(system.model.robots.filter(({ kinematic }) => !kinematic).map(({ object }) => object));
  const masksOf = (body: number, movable: boolean, type: number, affinity: number): number[] => {
    const inScene = ((type | affinity) & SCENE_BIT) !== 0;
    if (ghosts.has(body)) return [0, 0];
    if (dynamicRobots.has(bodyObject[body]))
      return [
        (type & FILE_BITS) | (inScene ? MOVABLE : 0),
        (affinity & FILE_BITS) | (inScene && movable ? IMMOVABLE : 0),
      ];
    return !inScene ? [0, 0] : movable ? [MOVABLE, MOVABLE | IMMOVABLE] : [IMMOVABLE, 0];
  };
  body_contype.fill(0);
  body_conaffinity.fill(0);
  geom_bodyid.forEach((body, geom) => {
    const [type, affinity] = masksOf(
      body,
      lastDof[body] >= 0 && !posed[body],
      geom_contype[geom],
      geom_conaffinity[geom],
    );
    body_contype[body] |= geom_contype[geom] = type;
    body_conaffinity[body] |= geom_conaffinity[geom] = affinity;
  });
  const { nflex, flex_contype, flex_conaffinity, flex_vertadr, flex_vertbodyid, flex_nodeadr, flex_nodebodyid } =
    system.m;
  for (let flex = 0; flex < nflex; flex++) {
    const vertex: number = flex_vertbodyid[flex_vertadr[flex]];
    const body = vertex >= 0 ? vertex : flex_nodebodyid[flex_nodeadr[flex]];
    [flex_contype[flex], flex_conaffinity[flex]] = masksOf(body, true, flex_contype[flex], flex_conaffinity[flex]);
  }
}

function freePosedJoints(system: System): void {
  const a = system.arrays;
  a.dof_bodyid.forEach((body, dof) => {
    if (!system.ids.posed[body]) return;
    a.dof_armature[dof] = POSED_INERTIA;
    a.dof_damping[dof] = a.dof_frictionloss[dof] = 0;
    a.jnt_stiffness[a.dof_jntid[dof]] = a.jnt_limited[a.dof_jntid[dof]] = 0;
  });
}

/** A servo's gains and limit are those at its joint, whatever the actuator's gear. */
function setServos(system: System): void {
  const { model, ids, arrays: a } = system;
  for (const robot of model.robots) {
    const { servos, gravityCompensation } = sourceOf(robot);
    for (const { kp, kv, maxEffort, added, ...local } of servos) {
      const joint = ids.joint[robot.firstJoint + local.joint];
      const actuator = ids.actuator[robot.firstActuator + local.actuator];
      const params = ACTUATOR_PARAMS * actuator;
      const gear = a.actuator_gear[6 * a.actuator_outadr[actuator]];
      if (kp !== undefined) {
        // Without a spring the control is a velocity.
        a.actuator_gainprm[params] = (kp || (kv ?? 0)) / gear ** 2;
        a.actuator_biasprm[params + 1] = -kp / gear ** 2;
      }
      if (kv !== undefined) a.actuator_biasprm[params + 2] = -kv / gear ** 2;
      if (maxEffort !== undefined) {
        a.jnt_actfrclimited[joint] = 1;
        a.jnt_actfrcrange.set([-maxEffort, maxEffort], 2 * joint);
        if (!added) a.actuator_forcelimited[actuator] = 0;
      }
      // The motor holds the weight, so that counts against its limit.
      if (gravityCompensation) a.jnt_actgravcomp[joint] = 1;
    }
  }
}

export function tuneModel(system: System): void {
  setCollisionMasks(system);
  freePosedJoints(system);
  setServos(system);
}
