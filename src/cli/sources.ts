/** What `view` and `record` can show: a recording, a scene file, a scripted scene, or a throw. */
import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { SceneError } from "../base/errors.ts";
import type { SceneData } from "../index.ts";
import type { Recording } from "../io/index.ts";
import { MAX_RECORDING_BYTES } from "../model/spec/limits.ts";
import type { ScriptedScene, ThrowData } from "../scenes/index.ts";
import { remark } from "./command.ts";
import type { KnotFlags } from "./knot.ts";
import { extensionOf } from "./output.ts";
import { buildScripted } from "./play.ts";
import { loadCommand, throwOptionsOf } from "./throws.ts";

export interface SourceFlags extends KnotFlags {
  /** How long a scene is simulated. */
  seconds: number;
  worlds?: number;
  /** The one world to record. Without it, the first few. */
  world?: number;
}

const ZIP_SIGNATURE = "PK";
export const USUAL_SECONDS = 5;

async function recordScene(data: SceneData, path: string, flags: SourceFlags): Promise<Recording> {
  const [{ build, Scene }, { record }] = await Promise.all([import("../index.ts"), import("../io/index.ts")]);
  const { threads, device, worlds, seed, seconds, world } = flags;
  const sim = await build(Scene.from_json(data, { base: dirname(resolve(path)) }), { threads, device, worlds, seed });
  return record(sim, seconds, { worlds: world === undefined ? undefined : [world] }).finally(() => sim.close());
}

async function recordScripted(scripted: ScriptedScene, flags: SourceFlags): Promise<Recording> {
  const { seconds, world, worlds = (world ?? 0) + 1 } = flags;
  if (seconds !== USUAL_SECONDS) {
    const details = { field: "seconds", fix: "leave --seconds out." };
    throw new SceneError("--seconds is given, but a scripted scene runs to the end of its motion.", details);
  }
  const { start_recording } = await import("../io/index.ts");
  const sim = await buildScripted(scripted, { ...flags, worlds });
  try {
    const recorder = await start_recording(sim, { worlds: world === undefined ? undefined : [world] });
    await scripted.play(sim);
    return await recorder.stop();
  } finally {
    sim.close();
  }
}

/** For at least `rate` frames a second it shortens the control period, which leaves the physics steps as they are. */
async function recordThrow(
  source: string | ThrowData | undefined,
  flags: SourceFlags,
  rate: number,
): Promise<Recording> {
  const [{ flying_knot, throw_command }, { record }] = await Promise.all([
    import("../scenes/index.ts"),
    import("../io/index.ts"),
  ]);
  const options = await throwOptionsOf({ ...flags, command: undefined });
  const command = throw_command({ ...options, command: source, segments: flags.segments });
  const { seed, threads, device, world, trials = seed === undefined ? undefined : (world ?? 0) + 1 } = flags;
  const steps = Math.round(command.dt / command.physics_step);
  let parts = Math.min(steps, Math.max(1, Math.ceil(rate * command.dt - 1e-9)));
  while (steps % parts !== 0) parts++;
  const finer = { ...command, dt: command.dt / parts };
  const { sim, seconds } = await flying_knot({ command: finer, trials, seed, threads, device });
  sim.on("health", ({ world, severity }) => severity === "INVALID" && remark(`Trial ${world} failed.`));
  return record(sim, seconds, { worlds: world === undefined ? undefined : [world] }).finally(() => sim.close());
}

/**
 * `source` is a file, or the name of a scripted scene or a preset; without one it is the usual throw. `rate` is the
 * frames a second wanted.
 */
export async function recordingOf(source: string | undefined, flags: SourceFlags, rate: number): Promise<Recording> {
  const isFile = source !== undefined && (source === "-" || /[./\\]/.test(source) || existsSync(source));
  if (!isFile) {
    const scenes = (await import("../scenes/index.ts")).scripted_scenes();
    if (source !== undefined && Object.hasOwn(scenes, source)) return recordScripted(scenes[source], flags);
    return recordThrow(await loadCommand(source), flags, rate);
  }
  const [{ from_npz }, { readInput }, { parseJson }] = await Promise.all([
    import("../io/index.ts"),
    import("../base/files.node.ts"),
    import("../base/json.ts"),
  ]);
  const bytes = await readInput(source, MAX_RECORDING_BYTES);
  const zipped = String.fromCharCode(...bytes.subarray(0, ZIP_SIGNATURE.length)) === ZIP_SIGNATURE;
  if (zipped || !["json", ""].includes(extensionOf(source))) return from_npz(bytes, source);
  const { decodeText } = await import("../base/text.ts");
  const data = parseJson(decodeText(bytes, source), source) as { schema?: unknown } | null;
  return String(data?.schema).startsWith("alloy-rods.command/")
    ? recordThrow(data as ThrowData, flags, rate)
    : recordScene(data as SceneData, source, flags);
}
