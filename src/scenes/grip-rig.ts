/** The grip rig: a gripper squeezes the free end of a clamped cable, twists it and holds. */
import * as z from "zod";
import { parseOptions } from "../base/validate.ts";
import { Scene, type RodRoute, type Sim } from "../index.ts";
import { conjugate, multiply } from "../math/quat.ts";

/** The options of {@link grip_rig}. */
export interface GripRigOptions {
  /** The cable's route. `"auto"` leaves it to the router and its flags. @defaultValue "chain" */
  route?: RodRoute | "auto";
  /** Sliding pads close on the cable; welded ones are fixed to the wrist, pressed into it. @defaultValue "sliding" */
  pads?: "sliding" | "welded";
  /** Each pad's mass in kilograms. @defaultValue 0.2 */
  pad_mass?: number;
  /** Each pad's force on the cable in newtons. Welded pads give about this much. @defaultValue 4.2 */
  squeeze?: number;
  /** How far welded pads are pressed into the cable, in metres. It overrides `squeeze`. */
  pad_depth?: number;
  /** The cable's radius in metres, from 0.0005 to 0.008. @defaultValue 0.003 */
  radius?: number;
  /** The cable's segment count. @defaultValue 20 */
  segments?: number;
}

/** The options of {@link twist_grip}. */
export interface TwistOptions {
  /** How far the wrist rolls, in radians. @defaultValue 0.3 */
  roll?: number;
  /** How long it takes, in seconds. @defaultValue 0.5 */
  ramp?: number;
}

/** The grip rig at one moment. */
export interface GripReading {
  /** The cable end's turn about its axis over the wrist's angle: 1 when the grip holds. */
  follow: number;
  /** The wrist's angle in radians. */
  roll: number;
  /** The torque in N m with which the wrist twists the cable. */
  torque: number;
  /** How deep the pads sink into the cable, in metres. */
  depth: number;
  /** The mean of the two pads' normal forces, in newtons. */
  squeeze: number;
}

const LENGTH = 0.4;
const RADIUS = 0.003;
const HEIGHT = 0.3;
const WRIST_X = 0.388;
const PAD_HALF_SIZE = [0.01, 0.004, 0.01];
/** Sliding pads start this far from the axis, are told to travel this far, and get this many seconds. */
const PAD_START = 0.013;
const PAD_TRAVEL = 0.02;
const CLOSING_TIME = 0.2;
const SQUEEZE = 4.2;
/** How deep a welded pad sinks at that squeeze: the chain's contacts are softer than an elastic rod's. */
const CHAIN_DEPTH = 1e-4;
const ELASTIC_DEPTH = 1.05e-5;

const above0 = (what: string): z.ZodOptional<z.ZodNumber> => z.number().positive().describe(what).optional();
const rigOptions = z.strictObject({
  route: z.enum(["chain", "rod_vbd", "coupled", "auto"]).optional(),
  pads: z.enum(["sliding", "welded"]).optional(),
  pad_mass: above0("each pad's mass in kilograms, for example 0.2"),
  squeeze: above0("each pad's force in newtons, for example 4.2"),
  pad_depth: above0("the depth in metres, for example 0.0001"),
  radius: z.number().min(0.0005).max(0.008).describe("the cable's radius in metres, for example 0.003").optional(),
  segments: z.number().int().min(3).describe("the cable's segment count, for example 20").optional(),
});
const twistOptions = z.strictObject({
  roll: z.number().describe("the wrist's roll in radians, for example 0.3").optional(),
  ramp: above0("the roll's duration in seconds, for example 0.5"),
});

function handXml(
  { route, pads, pad_mass = 0.2, squeeze = SQUEEZE, pad_depth }: GripRigOptions,
  radius: number,
): string {
  const touching = radius + PAD_HALF_SIZE[1];
  const depth = pad_depth ?? ((route === "chain" ? CHAIN_DEPTH : ELASTIC_DEPTH) * squeeze) / SQUEEZE;
  const kp = squeeze / (PAD_TRAVEL - (PAD_START - touching));
  const sliding = pads !== "welded";
  const sides = Object.entries({ left: 1, right: -1 });
  const bodies = sides.map(
    ([name, side]) => `
      <body name="${name}_pad" pos="0 ${side * (sliding ? PAD_START : touching - depth)} 0">
        ${sliding ? `<joint name="${name}" type="slide" axis="0 ${-side} 0" range="0 ${PAD_TRAVEL}" damping="1"/>` : ""}
        <geom type="box" size="${PAD_HALF_SIZE.join(" ")}" mass="${pad_mass}" friction="1"/>
      </body>`,
  );
  const servos = sides.map(([name]) => `<position name="${name}" joint="${name}" kp="${kp}" kv="${kp / 60}"/>`);
  return `<mujoco>
  <worldbody>
    <body name="wrist">
      <joint name="roll" axis="1 0 0" damping="0.02"/>
      <inertial pos="0 0 0" mass="0.3" diaginertia="2e-4 2e-4 2e-4"/>${bodies.join("")}
    </body>
  </worldbody>
  <actuator><position name="roll" joint="roll" kp="20" kv="0.5"/>${sliding ? servos.join("") : ""}</actuator>
</mujoco>`;
}

/**
 * A 0.4 m USB cable, `"cable"`, clamped at its start, with its end between the pads of a robot, `"hand"`.
 * The robot's joints are `roll` and, with sliding pads, `left` and `right`. Run it with {@link twist_grip}.
 */
export function grip_rig(options: GripRigOptions = {}): Scene {
  const { route = "chain", segments = 20, radius = RADIUS, ...hand } = parseOptions(rigOptions, options, "grip_rig");
  const scene = new Scene({ dt: 0.01 });
  scene.add_rod("cable", {
    length: LENGTH,
    radius,
    pos: [0, 0, HEIGHT],
    segments,
    clamp: "start",
    route: route === "auto" ? undefined : route,
  });
  scene.add_robot("hand", { mjcf: handXml({ route, ...hand }, radius), pos: [WRIST_X, 0, HEIGHT] });
  return scene;
}

/** Closes the pads of a {@link grip_rig} for 0.2 s, then rolls its wrist. The grip holds from then on. */
export async function twist_grip(sim: Sim, options: TwistOptions = {}): Promise<void> {
  const { roll = 0.3, ramp = 0.5 } = parseOptions(twistOptions, options, "twist_grip");
  if (sim.names().joints.includes("hand/left")) sim.set_targets({ "hand/left": PAD_TRAVEL, "hand/right": PAD_TRAVEL });
  await sim.run(CLOSING_TIME);
  await sim.run(ramp, { targets: { "hand/roll": { to: roll } } });
}

/** Measures one world of a {@link grip_rig}. */
export async function read_grip(sim: Sim, world = 0): Promise<GripReading> {
  const last = sim.get("cable.tension", { world }).length - 1;
  const built = sim.get("cable/0.quat_xyzw", { world });
  const [x, , , w] = multiply(sim.get(`cable/${last}.quat_xyzw`, { world }), conjugate(built));
  const roll = sim.get("hand/roll.q", { world });
  const behind = roll - 2 * Math.atan2(x, w);
  const contacts = (await sim.contacts({ world })).filter(({ a, b }) => `${a} ${b}`.includes("hand/"));
  const pressing = contacts.map(({ force, normal }) => force.reduce((sum, part, k) => sum + part * normal[k], 0));
  return {
    follow: 1 - (behind - 2 * Math.PI * Math.round(behind / (2 * Math.PI))) / roll,
    roll,
    torque: -sim.get("hand/roll.load", { world }),
    depth: Math.max(0, ...contacts.map(({ depth }) => depth)),
    squeeze: pressing.reduce((sum, force) => sum + force, 0) / 2,
  };
}
