/** `alloy-rods mount`: finds where to bolt the xArm7 for a throw. */
import { Option } from "commander";
import { readableJson } from "../base/json.ts";
import type { MountOptions } from "../motion/index.ts";
import { columns, count, defineCommand, positive, print, type JsonOption } from "./command.ts";
import { outOption, writeOut } from "./output.ts";
import { loadCommand } from "./throws.ts";

interface MountFlags extends JsonOption, Pick<MountOptions, "objective" | "spacing" | "clearance"> {
  command?: string;
  timeScale?: number;
  top: number;
  out?: string;
}

/** Samples per second of the throw from which a mount is scored. */
const RATE = 60;
/** Samples of what follows the throw. */
const LIFT_SAMPLES = 12;

async function run(flags: MountFlags): Promise<void> {
  const [{ search_mount }, { throw_command }, { commandedPath, TIP_LINK }, { armKinematics }] = await Promise.all([
    import("../motion/index.ts"),
    import("../scenes/index.ts"),
    import("../flying-knot/scene/plan.ts"),
    import("../flying-knot/scene/rig.ts"),
  ]);
  const command = throw_command({ command: await loadCommand(flags.command), time_scale: flags.timeScale });
  const { duration, sequence, ik } = command;
  const thrown = Array.from({ length: Math.ceil(duration * RATE) + 1 }, (_, i) => i / RATE);
  const after = (i: number): number =>
    thrown[thrown.length - 1] + ((i + 1) / LIFT_SAMPLES) * (sequence.flight + sequence.lift);
  const times = [...thrown, ...Array.from({ length: LIFT_SAMPLES }, (_, i) => after(i))].map(
    (time) => sequence.settle + time,
  );
  const arm = await armKinematics();
  const { objective, spacing, clearance } = flags;
  const { mounts, pruned } = search_mount(arm, {
    ...{ link: TIP_LINK, times, positions: times.map(commandedPath(command, arm)) },
    ...{ start: ik.start, damping: ik.damping, max_step: ik.max_step, objective, spacing, clearance },
  });
  const best = mounts.slice(0, flags.top);
  await writeOut(flags.out, () => readableJson({ ...command, mount: best[0].pos }));
  const rows = best.map(({ pos, mean_error_m, peak_error_m, peak_joint_speed }) => [
    `(${pos.map((value) => value.toFixed(3)).join(", ")})`,
    ...[1000 * mean_error_m, 1000 * peak_error_m, peak_joint_speed].map((value) => value.toFixed(2)),
  ]);
  print(flags, { mounts: best, scored: mounts.length, pruned }, [
    ...columns([["mount, m", "mean error, mm", "peak error, mm", "peak joint speed, rad/s"], ...rows]),
    `${mounts.length} mounts were scored, and ${pruned} were out of reach or too near the path.`,
  ]);
}

export const mountCommand = defineCommand(
  "mount",
  "find where to bolt the xArm7 for a throw",
  "--command report --objective speed",
)
  .option("--command <name or file>", "a preset or a command file (default: tuned)")
  .option("--time-scale <scale>", "the throw's duration over the paper's 0.7 s", positive)
  .addOption(
    new Option("--objective <what>", "rank by tracking error or by peak joint speed")
      .choices(["error", "speed"])
      .default("error"),
  )
  .option("--spacing <m>", "the spacing of the grid of mounts", positive, 0.1)
  .option("--clearance <m>", "the least horizontal distance from the pedestal's axis to the path", positive, 0.25)
  .option("--top <count>", "how many mounts to list", count, 5)
  .addOption(outOption("the command file with the best mount"))
  .action(run);
