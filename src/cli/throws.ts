/** What the commands about the flying knot share: choosing a command, and printing one. */
import { Option, type Command } from "commander";
import { SceneError } from "../base/errors.ts";
import { suggestNames } from "../base/suggest.ts";
import type { ArmMode, ThrowData, ThrowOptions } from "../scenes/index.ts";
import { count, positive, type JsonOption } from "./command.ts";

export interface ThrowFlags extends JsonOption {
  command?: string;
  arm?: ArmMode;
  rope?: number;
  timeScale?: number;
  tipMass?: number;
  bendStiffness?: number;
}

/** Adds the options of {@link ThrowFlags}. `usual` is the command that is used if none is given. */
export function withThrowFlags(command: Command, usual: string): Command {
  return command
    .option("--command <name or file>", `a preset or a command file (default: ${usual})`)
    .addOption(new Option("--arm <mode>", "what carries the rope").choices(["none", "kinematic", "dynamic"]))
    .option("--rope <1..7>", "one of the paper's seven ropes, with its end weight", count)
    .option("--time-scale <scale>", "the throw's duration over the paper's 0.7 s", positive)
    .option("--tip-mass <kg>", "the mass of the ball on the rope's end", positive)
    .option("--bend-stiffness <Nm/rad>", "one joint's stiffness at 36 segments (usually 0.002)", positive);
}

/** A preset's name as it is, or the data of a command file. */
export async function loadCommand(source: string | undefined): Promise<string | ThrowData | undefined> {
  const [{ throw_presets }, { readText }, { parseJson }, { existsSync }] = await Promise.all([
    import("../scenes/index.ts"),
    import("../base/files.node.ts"),
    import("../base/json.ts"),
    import("node:fs"),
  ]);
  if (source === undefined || throw_presets().includes(source)) return source;
  if (source !== "-" && !/[./\\]/.test(source) && !existsSync(source)) {
    const details = { field: "command", fix: suggestNames(source, throw_presets()) };
    throw new SceneError(`there is no preset or file "${source}".`, details);
  }
  return parseJson(await readText(source), source) as ThrowData;
}

export async function throwOptionsOf({
  command,
  arm,
  rope,
  timeScale,
  tipMass,
  bendStiffness,
}: ThrowFlags): Promise<Omit<ThrowOptions, "segments">> {
  return {
    command: await loadCommand(command),
    arm,
    rope,
    time_scale: timeScale,
    tip_mass: tipMass,
    bend_stiffness: bendStiffness,
  };
}
