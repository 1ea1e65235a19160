/** `alloy-rods run` and `alloy-rods routes`: the commands that take a scene file. */
import { dirname, resolve } from "node:path";
import type { BuildOptions, Scene, SceneData, Sim } from "../index.ts";
import { columns, count, defineCommand, deviceOption, ExitCode, listOf, positive, print } from "./command.ts";
import { showProgress, threadsOption, whole, type JsonOption } from "./command.ts";
import { recordingOption, recordOut, writeOut } from "./output.ts";

interface RunFlags extends JsonOption, Pick<BuildOptions, "threads" | "device" | "worlds" | "seed"> {
  seconds: number;
  record?: string[];
  every?: number;
  out?: string;
}

async function loadScene(path: string): Promise<Scene> {
  const [{ Scene }, { readText }, { parseJson }] = await Promise.all([
    import("../index.ts"),
    import("../base/files.node.ts"),
    import("../base/json.ts"),
  ]);
  return Scene.from_json(parseJson(await readText(path), path) as SceneData, { base: dirname(resolve(path)) });
}

async function explainRoutes(path: string, flags: JsonOption): Promise<void> {
  const { routes } = await import("../index.ts");
  const reports = routes(await loadScene(path));
  const lines = Object.entries(reports).flatMap(([name, { route, solver, reasons, coupled_with }]) => [
    `${name}: ${route} (solver: ${solver})${coupled_with ? `, coupled with ${coupled_with.join(", ")}` : ""}`,
    ...reasons.map((reason) => `  ${reason}`),
  ]);
  print(flags, reports, lines.length > 0 ? lines : ["The scene is empty."]);
}

/** The state keys that describe a scene without a key for every segment. */
function summaryKeys(sim: Sim): string[] {
  const { rods, bodies, joints } = sim.names();
  const rigid = bodies.filter((body) => !rods.includes(body.split("/")[0]));
  return [
    ...rods.flatMap((rod) => [`${rod}.points`, `${rod}.tension`]),
    ...rigid.flatMap((body) => [`${body}.pos`, `${body}.quat_wxyz`]),
    ...joints.map((joint) => `${joint}.q`),
  ];
}

function describeState(sim: Sim): string[] {
  const point = (values: number[]): string => `(${values.map((value) => value.toFixed(4)).join(", ")}) m`;
  const rows = summaryKeys(sim).flatMap((key) => {
    const value = sim.get(key);
    if (typeof value === "number") return [[key, value.toFixed(4)]];
    if (key.endsWith(".pos")) return [[key, point(value as number[])]];
    if (key.endsWith(".tension")) return [[key, `at most ${Math.max(...(value as number[])).toPrecision(3)} N`]];
    const points = value as number[][];
    return key.endsWith(".points") ? [[key, `from ${point(points[0])} to ${point(points[points.length - 1])}`]] : [];
  });
  return [...(sim.worlds > 1 ? [`World 0 of ${sim.worlds}:`] : []), ...columns(rows)];
}

async function runScene(path: string, flags: RunFlags): Promise<void> {
  const { build } = await import("../index.ts");
  const { seconds, record, every, threads, device, worlds, seed } = flags;
  const sim = await build(await loadScene(path), { threads, device, worlds, seed });
  try {
    sim.on("health", () => undefined);
    if (process.stderr.isTTY) sim.on("progress", ({ done, total }) => showProgress(done / total));
    const writeRecording = await recordOut(sim, flags.out, { keys: record, every });
    const trajectory = await sim.run(seconds, { record, every }).finally(() => showProgress());
    const { wall_s } = trajectory.meta;
    const { ok, problems } = sim.check();
    const frames =
      record && Array.from({ length: trajectory.frames }, (_, i) => ({ ...trajectory.frame(i), t: trajectory.t[i] }));
    const data = {
      ok,
      problems,
      simulated_s: sim.t,
      wall_s,
      worlds: sim.worlds,
      state: sim.state(summaryKeys(sim)),
      frames,
    };
    await writeOut(flags.out, () => JSON.stringify(data));
    const simulated = `${sim.worlds > 1 ? `${sim.worlds} × ` : ""}${Number(sim.t.toPrecision(6))} s`;
    print(flags, data, [
      ...describeState(sim),
      ...problems.map(
        ({ world, what, fix, level }) =>
          `${level === "fail" ? "Failure" : "Warning"} in world ${world}: ${what}\n  fix: ${fix}`,
      ),
      ...(problems.length === 0 ? ["Health: OK"] : []),
      `Speed: ${simulated} simulated in ${wall_s.toFixed(2)} s, ${((sim.worlds * sim.t) / wall_s).toFixed(1)} times real time`,
    ]);
    await writeRecording();
    if (!ok) process.exitCode = ExitCode.FAILED;
  } finally {
    sim.close();
  }
}

export const routesCommand = defineCommand("routes", "explain which solver steps each object of a scene", "scene.json")
  .argument("<scene.json>", "a scene file; - reads standard input")
  .action(explainRoutes);

export const runCommand = defineCommand(
  "run",
  "simulate a scene file, and print its final state and health",
  "scene.json --seconds 2 --out run.html",
  "scene.json --seconds 2 --record cable.points --every 10 --out frames.json",
)
  .argument("<scene.json>", "a scene file; - reads standard input")
  .option("--seconds <s>", "how long to simulate", positive, 1)
  .option("--worlds <count>", "how many copies to step (default: the scene's)", count)
  .option("--seed <number>", "seed the scene's randomized fields (default: 0)", whole)
  .option("--record <keys>", "names or state keys, with commas between, to add to the JSON or to --out", listOf(String))
  .option("--every <periods>", "control periods between recorded frames (default: 1)", count)
  .addOption(threadsOption())
  .addOption(deviceOption())
  .addOption(recordingOption())
  .action(runScene);
