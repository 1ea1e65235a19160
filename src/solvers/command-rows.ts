/**
 * The commands of a control loop travel as one command and one array, with a row of numbers for each world:
 *
 *   targets, controls   a value for each joint or actuator
 *   drive               velocity (3), angular velocity (3), duration, and the pivot (3) if the command has one
 *   wrench              force (3), torque (3), and `at` if the user gave it
 */
import { vec3At } from "../math/vec3.ts";
import type { Command, WorldsCommand } from "./backend.ts";

function valuesAt(rows: Float64Array, at: number, count: number): number[] {
  const values: number[] = [];
  for (let i = 0; i < count; i++) values.push(rows[at + i]);
  return values;
}

/** The command as its `slot`th world gets it. */
function commandAt({ worlds, command, rows }: WorldsCommand, slot: number): Command {
  if (!rows) return command;
  const width = rows.length / worlds.length;
  const at = slot * width;
  switch (command.kind) {
    case "targets":
      return { kind: "targets", joints: command.joints, values: valuesAt(rows, at, width), mode: command.mode };
    case "controls":
      return { kind: "controls", actuators: command.actuators, values: valuesAt(rows, at, width) };
    case "drive":
      return {
        kind: "drive",
        body: command.body,
        velocity: vec3At(rows, at),
        angularVelocity: vec3At(rows, at + 3),
        pivot: command.pivot && vec3At(rows, at + 7),
        duration: rows[at + 6],
      };
    case "wrench": {
      const { on, index } = command;
      const place = width > 6 ? rows[at + 6] : command.at;
      return { kind: "wrench", on, index, at: place, force: vec3At(rows, at), torque: vec3At(rows, at + 3) };
    }
    default:
      throw new Error(`a ${command.kind} command has no rows.`);
  }
}

/** Appends to each world's queue the commands that are for it. */
export function deal(commands: readonly WorldsCommand[], queues: Command[][]): void {
  for (const entry of commands) {
    const { worlds } = entry;
    for (let slot = 0; slot < worlds.length; slot++) queues[worlds[slot]].push(commandAt(entry, slot));
  }
}

/** The command for only those of its worlds that are `wanted`. */
export function forWorlds({ worlds, command, rows }: WorldsCommand, wanted: (world: number) => boolean): WorldsCommand {
  const kept = worlds.filter(wanted);
  if (!rows) return { worlds: kept, command };
  const width = rows.length / worlds.length;
  const own = new Float64Array(kept.length * width);
  for (let slot = 0, at = 0; slot < worlds.length; slot++) {
    if (wanted(worlds[slot])) for (let k = 0; k < width; k++) own[at++] = rows[slot * width + k];
  }
  return { worlds: kept, command, rows: own };
}
