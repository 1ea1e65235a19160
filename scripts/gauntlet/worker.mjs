// Runs the scenes that main.mjs sends, one at a time.
import { runScene } from "./trial.mjs";

process.on("message", async ({ seed, index, step }) => process.send(await runScene(seed, index, step)));
process.send("ready");
