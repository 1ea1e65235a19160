/** A parallel gripper on a gantry, with each of the usual ways of driving its fingers. */
import type { Sim, Vec3 } from "../../index.ts";
import { inFrameOf } from "./running.ts";

/** How far each pad's face is from the middle when the gripper is open. */
const OPEN = 0.009;
const FINGER_STIFFNESS = 300;
const CRANK = 0.05;
const SIDES = { left: 1, right: -1 };

const inertial = (mass: number): string =>
  `<inertial pos="0 0 0" mass="${mass}" diaginertia="${Array(3)
    .fill(mass * 3e-4)
    .join(" ")}"/>`;
const pad = (mass: number, pos = "0 0 0"): string =>
  `<geom type="box" size="0.01 0.004 0.01" pos="${pos}" mass="${mass}"/>`;
const servo = (target: [kind: string, name: string], kp: number, kv: number): string =>
  `<position name="${target[1]}" ${target[0]}="${target[1]}" kp="${kp}" kv="${kv}"/>`;
const MIRRORED = `<joint joint1="right" joint2="left" solref="0.005 1"/>`;

const slidingFinger = (name: string, side: number, mass: number): string => `
  <body name="${name}_pad" pos="0 ${side * (OPEN + 0.004)} 0">
    <joint name="${name}" type="slide" axis="0 ${-side} 0" damping="1"/>${pad(mass)}
  </body>`;

/** A parallelogram: two cranks hang from the wrist and keep the pad upright. */
const linkedFinger = (name: string, side: number, mass: number): string => `
  <body name="${name}_crank" pos="0 ${side * 0.02} ${CRANK}">
    <joint name="${name}" axis="${-side} 0 0" damping="0.003"/>${inertial(0.02)}
    <body name="${name}_pad" pos="0 0 ${-CRANK}">
      <joint name="${name}_tip" axis="1 0 0"/>${pad(mass, `0 ${side * (OPEN + 0.004 - 0.02)} 0`)}
    </body>
  </body>
  <body name="${name}_stay" pos="0 ${side * 0.04} ${CRANK}">
    <joint name="${name}_stay" axis="1 0 0"/>${inertial(0.02)}
  </body>`;

const closeLoop = (name: string): string =>
  `<connect body1="${name}_stay" body2="${name}_pad" anchor="0 0 ${-CRANK}" solref="0.005 1"/>`;

/** A way to drive the fingers: its parts as MJCF, and the controls that send each pad `target` metres inwards. */
interface Drive {
  finger?: typeof slidingFinger;
  equalities?: string[];
  tendon?: string;
  actuators: string[];
  controls(target: number): Record<string, number>;
  passive: string[];
}

export interface Gripper {
  /** Closes on a rod of this radius with `squeeze` newtons at each pad. */
  close(radius: number, squeeze: number): void;
  open(): void;
  move(seconds: number, to: Record<string, number>): Promise<unknown>;
  /** A point in the frame of the left pad. */
  locate(point: Vec3): Vec3;
}

const DRIVES: Record<string, Drive> = {
  servos: {
    actuators: Object.keys(SIDES).map((name) => servo(["joint", name], FINGER_STIFFNESS, 5)),
    controls: (target) => ({ left: target, right: target }),
    passive: [],
  },
  equality: {
    equalities: [MIRRORED],
    actuators: [servo(["joint", "left"], 2 * FINGER_STIFFNESS, 10)],
    controls: (target) => ({ left: target }),
    passive: ["right"],
  },
  tendon: {
    equalities: [MIRRORED],
    tendon: `<fixed name="cord"><joint joint="left" coef="0.5"/><joint joint="right" coef="0.5"/></fixed>`,
    actuators: [servo(["tendon", "cord"], 2 * FINGER_STIFFNESS, 10)],
    controls: (target) => ({ cord: target }),
    passive: ["left", "right"],
  },
  linkage: {
    finger: linkedFinger,
    equalities: [MIRRORED, ...Object.keys(SIDES).map(closeLoop)],
    actuators: [servo(["joint", "left"], 2 * FINGER_STIFFNESS * CRANK ** 2, 10 * CRANK ** 2)],
    controls: (target) => ({ left: target / CRANK }),
    passive: ["right", "left_tip", "right_tip", "left_stay", "right_stay"],
  },
};

export const DRIVE_NAMES = Object.keys(DRIVES);

/** Adds a gripper whose pads meet along y at `pos`. Its joints `carry` (y), `lift` (z) and `roll` (x) take targets. */
export function addGripper(
  sim: Sim,
  name: string,
  { pos, drive = "servos", padMass = 0.2 }: { pos: Vec3; drive?: string; padMass?: number },
): Gripper {
  const { finger = slidingFinger, equalities = [], tendon = "", actuators, controls, passive } = DRIVES[drive];
  const mjcf = `<mujoco>
    <worldbody>
      <body name="wrist">
        <joint name="carry" type="slide" axis="0 1 0"/>
        <joint name="lift" type="slide" axis="0 0 1"/>
        <joint name="roll" axis="1 0 0" damping="0.02"/>${inertial(0.3)}
        ${Object.entries(SIDES)
          .map(([side, sign]) => finger(side, sign, padMass))
          .join("")}
      </body>
    </worldbody>
    <equality>${equalities.join("")}</equality>
    <tendon>${tendon}</tendon>
    <actuator>
      ${servo(["joint", "carry"], 2e4, 200)}${servo(["joint", "lift"], 2e4, 200)}${servo(["joint", "roll"], 20, 0.5)}
      ${actuators.join("")}
    </actuator>
  </mujoco>`;
  const servos = Object.fromEntries(passive.map((joint) => [joint, { kp: 0, kv: 0 }]));
  sim.add_robot(name, { mjcf, pos, servos, gravity_compensation: true });
  const own = <Value>(values: Record<string, Value>): Record<string, Value> =>
    Object.fromEntries(Object.entries(values).map(([key, value]) => [`${name}/${key}`, value]));
  return {
    close: (radius, squeeze) => sim.set_controls(own(controls(OPEN - radius + squeeze / FINGER_STIFFNESS))),
    open: () => sim.set_controls(own(controls(-0.005))),
    move: (seconds, to) =>
      sim.run(seconds, {
        targets: own(Object.fromEntries(Object.entries(to).map(([joint, value]) => [joint, { to: value }]))),
      }),
    locate: (point) => inFrameOf(sim, `${name}/left_pad`, point),
  };
}
