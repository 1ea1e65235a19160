/** Checks a command, fills in its defaults and applies a caller's changes. */
import * as z from "zod";
import { SceneError } from "../../base/errors.ts";
import { unknownName } from "../../base/suggest.ts";
import { parseOptions, show } from "../../base/validate.ts";
import { PRESETS } from "./presets.ts";
import { swapRope } from "./ropes.ts";
import type { ThrowCommand, ThrowOptions } from "./types.ts";

const FORMAT = "alloy-rods.command/";
/** The demonstration's duration in seconds, which a time scale multiplies. */
export const DEMONSTRATION_SECONDS = 0.7;
/** The resolution at which the steered length is one segment and `bend_stiffness` is one joint's. */
export const REFERENCE_SEGMENTS = 36;
const ARM_JOINTS = 7;

const positive = (meaning: string, most: number): z.ZodNumber => z.number().positive().max(most).describe(meaning);
const atLeastZero = (meaning: string, most: number): z.ZodNumber => z.number().min(0).max(most).describe(meaning);
const coordinate = z.number().min(-100).max(100);
const vector = (meaning: string): z.ZodArray<z.ZodNumber> => z.array(coordinate).length(3).describe(meaning);

const arm = z
  .enum(["none", "kinematic", "dynamic"])
  .describe('what carries the rope: "none", "kinematic" or "dynamic"');
const segments = z.int().min(8).max(2000).describe("the number of the rope's segments, for example 36");
const tipMass = positive("the mass of the ball on the rope's end in kg, for example 0.05", 5);

const rope = z.strictObject({
  length: positive("the rope's length in metres, for example 1.1", 20).default(1.1),
  radius: positive("the rope's radius in metres, for example 0.005", 0.1).default(0.005),
  mass_per_length: positive("the rope's mass in kg/m, for example 0.05", 10).default(0.05),
  EA: positive("the stretching stiffness in N, for example 6111", 1e9).default(6111),
  EI: positive("the bending stiffness in N m², for example 6.11e-5", 1e3).default(6.11e-5),
  GJ: positive("the twisting stiffness in N m², for example 6.11e-5", 1e3).default(6.11e-5),
  stretch_damping: atLeastZero("the stretch damping in N s, for example 0.0153", 1e6).default(0.0153),
  bend_damping: atLeastZero("the bend damping in N m² s, for example 3.06e-6", 1e3).default(3.06e-6),
  friction: atLeastZero("the friction coefficient, for example 1", 10).default(1),
  tip_radius: positive("the radius of the ball on the end in metres, for example 0.014", 0.5).default(0.014),
});

const sequence = z.strictObject({
  settle: positive("the seconds that the rope hangs before the throw, for example 1.5", 60).min(0.05).default(1.5),
  flight: atLeastZero("the seconds from the throw's end to the lift, for example 2", 60).default(2),
  lift: positive("the seconds that the lift takes, for example 2.5", 60).default(2.5),
  lift_offset: vector("how far the lift moves the handle in metres, for example [0.12, 0, 0.55]").default([
    0.12, 0, 0.55,
  ]),
  hold: atLeastZero("the seconds from the lift's end until the knot is judged, for example 1.5", 60).default(1.5),
});

const cinch = z.strictObject({
  offset: vector("how far the pull moves the handle in metres, for example [0, 0, 0.2]"),
  delay: atLeastZero("the seconds from the throw's end to the pull, for example 0.3", 10),
  duration: positive("the seconds that the pull takes, for example 0.25", 10),
});

const ik = z.strictObject({
  rate: positive("the solves per second during the throw, for example 60", 2000).min(20).default(480),
  max_step: positive("the longest step between solves in metres, for example 0.02", 1).min(1e-4).default(0.02),
  damping: atLeastZero("the weight that ties each solve to the last in m/rad, for example 0.01", 1).default(0.01),
  start: z
    .array(coordinate)
    .length(ARM_JOINTS)
    .describe("the 7 joint angles from which the first solve starts, in radians")
    .default([0, -0.3, 0, 1.2, 0, 0.6, 0]),
  cutoff: atLeastZero("the zero-phase filter's cutoff in Hz, below half the rate, or 0 for none", 1000).default(0),
});

/** The command file. Its descriptions are both the fixes of errors and the help text of its JSON Schema. */
export const commandSchema = z
  .strictObject({
    $schema: z.string().optional(),
    schema: z.literal(`${FORMAT}1`),
    description: z.string().describe("what the throw is, for people").optional(),
    derived_by: z.array(z.string()).describe("the command lines that made it, in order").default([]),
    space: z.enum(["task", "joint"]).describe('"task" for positions of the handle, "joint" for angles').default("task"),
    control_points: z
      .array(z.array(coordinate))
      .min(2)
      .max(32)
      .describe("the Bézier control points: [x, y, z] in metres in task space, 7 angles in radians in joint space"),
    duration: positive("the seconds that the throw takes, for example 0.56", 10).min(0.01),
    tip_mass: tipMass,
    root: z
      .enum(["pivot", "steered"])
      .describe('how the rope is held: "pivot", or "steered" without the dynamic arm')
      .default("pivot"),
    rope: rope.prefault({}),
    segments: segments.default(REFERENCE_SEGMENTS),
    sequence: sequence.prefault({}),
    cinch: cinch.optional(),
    dt: positive("the control period in seconds, for example 0.016666666666666666", 0.05).default(1 / 60),
    physics_step: positive("the solver's step in seconds, which divides dt", 0.05).default(1 / 960),
    error_control: z
      .boolean()
      .describe("whether steps are as long as their error allows, while physics_step is the nominal one")
      .optional(),
    arm: arm.default("none"),
    mount: vector("the position of the arm's base in metres, above the ground").default([0.3, -0.2, 1.3]),
    ik: ik.prefault({}),
  })
  .refine(
    ({ space, control_points }) => control_points.every(({ length }) => length === (space === "task" ? 3 : ARM_JOINTS)),
    {
      path: ["control_points"],
      message: "lists of 3 numbers in task space, and of 7 in joint space",
    },
  )
  .refine(({ arm, root }) => arm !== "dynamic" || root === "pivot", {
    path: ["root"],
    message: '"pivot" on the dynamic arm',
  })
  .refine(({ ik }) => ik.cutoff < ik.rate / 2, { path: ["ik", "cutoff"], message: "below half of ik.rate" })
  .refine(({ mount }) => mount[2] > 0, { path: ["mount"], message: "above the ground" });

export const throwOptions = z.strictObject({
  command: z.unknown().optional(),
  arm: arm.optional(),
  rope: z.int().min(1).max(7).describe("the number of one of the paper's ropes, from 1 to 7").optional(),
  segments: segments.optional(),
  time_scale: positive("the throw's duration over the paper's 0.7 s, for example 0.8", 10).min(0.1).optional(),
  tip_mass: tipMass.optional(),
  bend_stiffness: positive("one joint's stiffness at 36 segments in N m/rad, for example 0.002", 1e3).optional(),
});

function readCommand(source: unknown): ThrowCommand {
  if (typeof source === "string" && !Object.hasOwn(PRESETS, source)) {
    throw unknownName("preset", source, Object.keys(PRESETS), "command");
  }
  const data = typeof source === "string" ? PRESETS[source] : source;
  const version = (data as { schema?: unknown } | null)?.schema;
  if (version !== `${FORMAT}1`) {
    const newer = typeof version === "string" && version.startsWith(FORMAT) && Number(version.slice(FORMAT.length)) > 1;
    throw new SceneError(
      `command: schema must be "${FORMAT}1", got ${version === undefined ? "none" : show(version)}.`,
      {
        field: "schema",
        fix: newer
          ? "a newer alloy-rods wrote this file: upgrade to read it."
          : "start from what alloy-rods knot --print-command prints.",
      },
    );
  }
  const command = parseOptions(commandSchema, data, "command");
  delete command.$schema;
  return command as ThrowCommand;
}

/** The names of the built-in commands. */
export function throw_presets(): string[] {
  return Object.keys(PRESETS);
}

/** A preset or a command file's data, checked, with `options` applied and every default filled in. */
export function throw_command(options: ThrowOptions = {}): ThrowCommand {
  const given = parseOptions(throwOptions, options, "flying knot");
  const command = readCommand(
    given.command === undefined ? (given.arm === "dynamic" ? "searched" : "tuned") : given.command,
  );
  if (given.rope) Object.assign(command, swapRope(command.rope, given.rope));
  command.arm = given.arm ?? command.arm;
  command.segments = given.segments ?? command.segments;
  command.tip_mass = given.tip_mass ?? command.tip_mass;
  if (command.arm === "dynamic") command.root = "pivot";
  if (given.time_scale) command.duration = DEMONSTRATION_SECONDS * given.time_scale;
  if (given.bend_stiffness) {
    command.rope.EI = command.rope.GJ = (given.bend_stiffness * command.rope.length) / REFERENCE_SEGMENTS;
  }
  return command;
}

/** Seconds from the start of the settle until the knot is judged, in whole control periods. */
export function secondsOf({ duration, sequence, dt }: ThrowCommand): number {
  return dt * Math.round((sequence.settle + duration + sequence.flight + sequence.lift + sequence.hold) / dt);
}
