/** `alloy-rods learn`: learns a throw from one demonstration, on the simulated arm. */
import { Option } from "commander";
import { readableJson } from "../base/json.ts";
import type { Demonstration, LearnOptions } from "../search/index.ts";
import {
  columns,
  commandLine,
  count,
  defineCommand,
  ExitCode,
  listOf,
  positive,
  print,
  remark,
  whole,
} from "./command.ts";
import type { JsonOption } from "./command.ts";
import { untilInterrupted } from "./executors.ts";
import { outOption, writeOut } from "./output.ts";
import { loadCommand } from "./throws.ts";

interface LearnFlags extends JsonOption, Pick<LearnOptions, "trials" | "weighting" | "seed"> {
  rope: number[];
  demonstration?: string;
  maxJointSpeed?: number;
  maxJointAcceleration?: number;
  out?: string;
}

/** A recording as it is, or that of a throw, which then also gives the arm's first mount and the sequence. */
async function demonstrationOf(source: string): Promise<Pick<LearnOptions, "demonstration" | "command">> {
  const { record_demonstration } = await import("../search/index.ts");
  const command = await loadCommand(source);
  const isRecording = typeof command === "object" && String(command?.schema).startsWith("alloy-rods.demonstration/");
  if (isRecording) return { demonstration: command as unknown as Demonstration };
  return { command, demonstration: await record_demonstration({ command }) };
}

async function run(flags: LearnFlags, signal: AbortSignal): Promise<void> {
  const { learn } = await import("../search/index.ts");
  const { paper_ropes, throw_command } = await import("../scenes/index.ts");
  for (const rope of flags.rope) throw_command({ rope });
  const shown = await demonstrationOf(flags.demonstration ?? "demonstration");
  const { trials, weighting, seed, maxJointSpeed, maxJointAcceleration } = flags;
  const limits = { max_joint_speed: maxJointSpeed, max_joint_acceleration: maxJointAcceleration };
  const mm = (metres: number): string => (1000 * metres).toFixed(0);
  const ropes = [];
  for (const rope of flags.rope) {
    const result = await learn({
      ...{ rope, ...shown, trials, weighting, seed, signal, ...limits },
      on_progress: ({ trial, success, marker_error }) =>
        remark(`Rope ${rope}, trial ${trial}: ${success ? "a knot" : "no knot"}, markers ${mm(marker_error)} mm off`),
    });
    ropes.push({ rope, ...result, command: { ...result.command, derived_by: [commandLine()] } });
  }
  const { command } = ropes[ropes.length - 1];
  await writeOut(flags.out, () => readableJson(command));
  const rows = ropes.map(({ rope, success, trials }) => [
    `${rope} ${paper_ropes()[rope - 1].name}`,
    success ? `tied in trial ${trials.length}` : `no knot in ${trials.length}`,
    trials.map(({ marker_error }) => mm(marker_error)).join(" "),
  ]);
  print(flags, { ropes }, columns([["rope", "result", "marker error of each trial (mm)"], ...rows]));
  if (ropes.some(({ success }) => !success)) process.exitCode = ExitCode.FAILED;
}

export const learnCommand = defineCommand(
  "learn",
  "learn to tie the knot on the paper's ropes from one demonstration",
  "--rope 2 --out throw.json",
  "--rope 1,2,3,4,5,6,7 --weighting equal",
)
  .option("--rope <numbers>", "the paper's ropes to learn on, from 1 to 7", listOf(count), [1])
  .option("--demonstration <name or file>", "a recorded demonstration, or a throw to record (default: demonstration)")
  .option("--trials <count>", "the most throws on each rope (default: 10)", count)
  .addOption(
    new Option("--weighting <when>", "when the markers count (default: critical)").choices(["critical", "equal"]),
  )
  .option("--seed <number>", "seed the throws' perturbations (default: 0)", whole)
  .option("--max-joint-speed <rad/s>", "a limit on the arm (default: 11)", positive)
  .option("--max-joint-acceleration <rad/s²>", "a limit on the arm (default: 181)", positive)
  .addOption(outOption("the last rope's command file"))
  .action((flags: LearnFlags) => untilInterrupted((signal) => run(flags, signal), "Stopped."));
