/** Checks the commands for robots. */
import * as z from "zod";
import { parseOptions, show } from "../../base/validate.ts";
import { withFollowers } from "../../model/robot/mimic.ts";
import type { Command } from "../../solvers/backend.ts";
import type { Names } from "../state/names.ts";
import { Arguments, commandOptions, perWorld, type Request, type Varying } from "./arguments.ts";
import { readCommand } from "./body.ts";

export const byName = z
  .record(z.string(), z.unknown())
  .describe("an object from names to values, for example { roll: 0.3 }");
const targetOptions = commandOptions.extend({ kind: z.enum(["position", "velocity", "torque"]).optional() });
const trackOptions = commandOptions.extend({ times: perWorld, q: byName });
const rampOptions = z.strictObject({ from: perWorld, to: perWorld });

/** A command that takes one number for each of some names. `inRows` is false if `command` works out more numbers. */
function valuesRequest(
  args: Arguments,
  values: unknown,
  lookUp: (names: Names, name: string) => number,
  command: (indices: number[], values: number[], names: Names) => Command,
  inRows = true,
): Request {
  const entries = Object.entries(parseOptions(byName, values, args.subject));
  const scalars = entries.map(([name, value]) => args.scalar(name, value));
  const resolve = (names: Names): Varying<Command> => {
    const indices = entries.map(([name]) => lookUp(names, name));
    const valuesAt = (slot: number): number[] => scalars.map((scalar) => scalar(slot));
    return (slot) => command(indices, valuesAt(slot), names);
  };
  if (inRows) return args.rowsRequest(scalars, resolve);
  return args.request((names) => {
    const commandFor = resolve(names);
    return (slot) => [commandFor(slot)];
  });
}

export function targetsRequest(all: readonly number[], values: unknown, options: unknown): Request {
  const { kind: mode = "position", ...choice } = parseOptions(targetOptions, options, "set_targets");
  return valuesRequest(
    new Arguments("set_targets", all, choice),
    values,
    (names, name) => (mode === "torque" ? names.torqueJoint(name) : names.servo(name)),
    (joints, values) => ({ kind: "targets", joints, values, mode }),
  );
}

export function controlsRequest(all: readonly number[], values: unknown, options: unknown): Request {
  return valuesRequest(
    new Arguments("set_controls", all, parseOptions(commandOptions, options, "set_controls")),
    values,
    (names, name) => names.part("actuator", name),
    (actuators, values) => ({ kind: "controls", actuators, values }),
  );
}

export function jointsRequest(all: readonly number[], values: unknown, options: unknown): Request {
  return valuesRequest(
    new Arguments("set_joints", all, parseOptions(commandOptions, options, "set_joints")),
    values,
    (names, name) => names.part("joint", name),
    (joints, values, { model }) => ({ kind: "joints", ...withFollowers(model, joints, values) }),
    false,
  );
}

export function trackRequest(all: readonly number[], robot: string, options: unknown): Request {
  const [given, args] = readCommand("track", trackOptions, all, robot, options);
  const { count, times } = args.times(given.times);
  const entries = Object.entries(given.q);
  const samples = entries.map(([name, value]) => args.numbers(`q.${name}`, value, [count]));
  return args.request((names) => {
    const prefix = `${names.robot(robot).name}/`;
    const joints = entries.map(([name]) => names.servo(name.startsWith(prefix) ? name : prefix + name));
    return (slot) => [{ kind: "track", joints, times: times(slot), q: samples.map((q) => Float64Array.from(q(slot))) }];
  });
}

/** A run's `targets`, which ramp over its `periods`. */
export function runTargetsRequest(all: readonly number[], targets: Record<string, unknown>, periods: number): Request {
  const args = new Arguments("run", all);
  const entries = Object.entries(targets).map(([name, target]) => {
    const field = `targets.${name}`;
    // With two worlds, two numbers are a target for each.
    if (Array.isArray(target) && target.length === 2 && (all.length !== 2 || target.some(Array.isArray))) {
      const [from, to] = target.map((value) => show(value));
      throw args.refuse(field, `is a pair, but a ramp is { from, to }`, `write { from: ${from}, to: ${to} }.`);
    }
    if (typeof target !== "object" || target === null || Array.isArray(target))
      return { name, ramps: false, to: args.scalar(field, target) };
    const given = parseOptions(rampOptions, target, `run: ${field}`);
    const from = given.from === undefined ? undefined : args.scalar(`${field}.from`, given.from);
    return { name, ramps: periods > 0, from, to: args.scalar(`${field}.to`, given.to) };
  });
  return args.request((names) => {
    const joints = entries.map(({ name }) => names.servo(name));
    return (slot) =>
      entries.map(({ ramps, from, to }, i): Command => {
        if (ramps) return { kind: "ramp", joint: joints[i], from: from?.(slot), to: to(slot), periods };
        return { kind: "targets", joints: [joints[i]], values: [to(slot)], mode: "position" };
      });
  });
}
