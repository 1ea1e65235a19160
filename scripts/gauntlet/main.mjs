// Runs seeded, ordinary scenes at default settings, and judges them without the health monitor. See docs/contributing.md.
import { fork } from "node:child_process";
import { once } from "node:events";
import { Command, InvalidArgumentError, Option } from "commander";
import { Scene } from "../../src/index.ts";
import { lineOf, tableOf } from "./report.mjs";
import { drawScene, FAMILY_NAMES, indicesOf, passes, runScene, setScene } from "./trial.mjs";

const wholeFrom = (least) => (text) => {
  if (/^\d+$/.test(text) && Number(text) >= least) return Number(text);
  throw new InvalidArgumentError(`Give a whole number of ${least} or more.`);
};

function parseStep(text) {
  const [over, under = 1] = text.split("/").map(Number);
  try {
    return new Scene({ physics_step: over / under }).physics_step;
  } catch (error) {
    throw new InvalidArgumentError(error.message);
  }
}

const { count, seed, step, family, index, processes } = new Command("npm run gauntlet --")
  .option("--count <n>", "how many scenes", wholeFrom(1), 330)
  .option("--seed <n>", "chooses the scenes", wholeFrom(0), 1)
  .option("--step <seconds>", "the physics step, such as 1/6400", parseStep)
  .addOption(new Option("--family <name>", "only scenes of this family").choices(FAMILY_NAMES))
  .addOption(
    new Option("--index <n>", "one scene, with its parameters").argParser(wholeFrom(0)).conflicts(["count", "family"]),
  )
  .option("--processes <n>", "how many scenes run at once", wholeFrom(1), 1)
  .exitOverride(({ exitCode }) => process.exit(exitCode && 2))
  .parse()
  .opts();

const waiting = index === undefined ? indicesOf(count, family) : [index];
const results = [];

async function runWaiting(run) {
  while (waiting.length > 0) {
    const result = await run(waiting.shift());
    results.push(result);
    if (result.outcome !== "right" || index !== undefined) console.log(lineOf(result));
  }
}

async function runInWorker() {
  const worker = fork(new URL("worker.mjs", import.meta.url));
  let running;
  const died = (code, signal) => {
    throw new Error(`A worker ended with ${signal ?? code} in scene ${running}.`);
  };
  worker.on("exit", died);
  await once(worker, "message");
  await runWaiting(async (next) => {
    running = next;
    worker.send({ seed, index: next, step });
    return (await once(worker, "message"))[0];
  });
  worker.off("exit", died).disconnect();
}

if (index !== undefined) {
  const drawn = drawScene(seed, index);
  console.dir(drawn, { depth: null });
  console.log(JSON.stringify(setScene(drawn).stage.scene.to_dict()));
}
if (processes === 1) await runWaiting((next) => runScene(seed, next, step));
else await Promise.all(Array.from({ length: Math.min(processes, waiting.length) }, runInWorker));

const passed = passes(results);
if (index === undefined) {
  console.log(`\n${tableOf(results)}\n`);
  console.log(`Seed ${seed} ${passed ? "passes" : "fails"}: none may be silently wrong, and at most 0.5 % INVALID.`);
}
process.exitCode = passed ? 0 : 1;
