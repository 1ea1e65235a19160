/** `alloy-rods view`: serves a page that plays a scene, a throw or a recording. */
import { statSync } from "node:fs";
import { basename } from "node:path";
import { count, defineCommand, deviceOption, positive, print, threadsOption, whole } from "./command.ts";
import { page, serve } from "./serve.ts";
import { recordingOf, USUAL_SECONDS, type SourceFlags } from "./sources.ts";

/** Frames a second of a throw, enough for slow motion. */
const FRAME_RATE = 120;

async function view(source: string, flags: SourceFlags & { port?: number }): Promise<void> {
  const { to_html } = await import("../io/index.ts");
  const changed = (): number | undefined => statSync(source, { throwIfNoEntry: false })?.mtimeMs;
  const make = async (): Promise<string> =>
    to_html(await recordingOf(source, flags, FRAME_RATE), { title: basename(source) });
  let made = { when: changed(), html: make() };
  await made.html;
  const current = (): Promise<string> =>
    (made = changed() === made.when ? made : { when: changed(), html: make() }).html;
  const { origin } = await serve({ "GET /": async () => page(await current()) }, flags.port);
  print(flags, { url: `${origin}/` }, [`${source} is at ${origin}/`, "Reload after changing the file. Ctrl-C stops."]);
}

export const viewCommand = defineCommand(
  "view",
  "serve a page that plays a recording, a scene file or a throw",
  "run.npz",
  "scene.json --seconds 3",
)
  .argument("<file>", "a recording (.npz), a scene file, a command file, or the name of a preset or a scripted scene")
  .option("--port <number>", "the port on 127.0.0.1 (default: a free one)", whole)
  .option("--seconds <s>", "how long to simulate a scene", positive, USUAL_SECONDS)
  .option("--worlds <count>", "how many copies of a scene to step (default: the scene's)", count)
  .option("--seed <number>", "seed a scene's randomized fields, or perturb a throw", whole)
  .addOption(threadsOption())
  .addOption(deviceOption())
  .action(view);
