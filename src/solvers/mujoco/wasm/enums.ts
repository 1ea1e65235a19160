/** The values of MuJoCo's enums and its row lengths, so that hot code need not go through the bindings. */
export const JointType = { FREE: 0, BALL: 1, SLIDE: 2, HINGE: 3 } as const;
/** By a joint's type, how many numbers it has in `qpos` and in `qvel`. */
export const JOINT_SIZES = [
  [7, 6],
  [4, 3],
  [1, 1],
  [1, 1],
] as const;
export const GeomType = {
  PLANE: 0,
  HEIGHT_FIELD: 1,
  SPHERE: 2,
  CAPSULE: 3,
  ELLIPSOID: 4,
  CYLINDER: 5,
  BOX: 6,
  MESH: 7,
} as const;
export const ObjectType = { BODY: 1, JOINT: 3, SITE: 6, MESH: 10, EQUALITY: 17, ACTUATOR: 19, SENSOR: 20 } as const;
export const EqualityType = { CONNECT: 0, WELD: 1, JOINT: 2, TENDON: 3 } as const;
export const Transmission = { JOINT: 0, JOINT_IN_PARENT: 1, SLIDER_CRANK: 2, TENDON: 3, SITE: 4, BODY: 5 } as const;
export const Dynamics = { NONE: 0, INTEGRATOR: 1, FILTER: 2, EXACT_FILTER: 3 } as const;
export const Warning = { INERTIA: 0, CONTACTS_FULL: 1, ROWS_FULL: 2, BAD_ACCELERATION: 5, BAD_CONTROL: 6 } as const;
export const SensorType = {
  TOUCH: 0,
  FORCE: 4,
  TORQUE: 5,
  RANGEFINDER: 7,
  CONTACT: 42,
  POTENTIAL_ENERGY: 43,
  KINETIC_ENERGY: 44,
  TACTILE: 46,
} as const;
export const Wrap = { JOINT: 1, SITE: 3 } as const;
export const GAIN_FIXED = 0;
export const BIAS_NONE = 0;
export const BIAS_AFFINE = 1;
export const STAGE_VELOCITY = 2;
/** Numbers for each actuator in `actuator_gainprm` and `actuator_biasprm`. */
export const ACTUATOR_PARAMS = 10;
export const EQUALITY_PARAMS = 12;
/** The least friction coefficient that a contact may have. */
export const MIN_FRICTION = 1e-5;
