// Runs a page of a project that has the package installed, under Vite's dev server and from Vite's build.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { build, createServer, preview } from "vite";
import { findChromium } from "../dist/cli/chromium.js";

const PAGE = '<link rel="icon" href="data:,"><script type="module" src="./page.mjs"></script>';

/** Bundlers most often lose the workers' script and MuJoCo's WebAssembly, so the page uses both. */
const SCRIPT = `import { build } from "alloy-rods";
const printed = [];
console.log = (value) => printed.push(JSON.stringify(value));
try {
  await import("./first.mjs");
  const sim = await build({ worlds: 2, threads: 2 });
  sim.add_ground();
  sim.add_sphere("ball", { radius: 0.01, pos: [0, 0, 0.02] });
  await sim.run(0.3);
  const height = sim.get("ball.pos", { world: 1 })[2];
  if (!(Math.abs(height - 0.01) < 1e-3)) throw new Error("the ball rests at " + height);
  window.outcome = { printed: printed.join("\\n") };
} catch (error) {
  window.outcome = { failure: String(error) };
}`;

async function visit(browser, server, where) {
  const page = await browser.newPage();
  try {
    const crashed = new Promise((_, reject) => page.once("pageerror", reject));
    await page.goto(server.resolvedUrls.local[0], { timeout: 180_000 });
    const ended = page.waitForFunction("window.outcome", undefined, { timeout: 180_000, polling: 100 });
    const { printed, failure } = await (await Promise.race([ended, crashed])).jsonValue();
    if (failure) throw new Error(`In ${where}: ${failure}`);
    return [where, printed];
  } finally {
    await page.close();
    await server.close();
  }
}

/** Yields where `code` ran, and what it printed there. Vite gets no configuration beyond its address. */
export async function* checkPages(root, code) {
  writeFileSync(join(root, "index.html"), PAGE);
  writeFileSync(join(root, "page.mjs"), SCRIPT);
  writeFileSync(join(root, "first.mjs"), code);
  const address = { host: "127.0.0.1", port: 0 };
  const config = { root, configFile: false, logLevel: "error", server: address, preview: address };
  const browser = await chromium.launch({ executablePath: findChromium(), args: ["--disable-quic"] });
  try {
    yield await visit(browser, await (await createServer(config)).listen(), "Vite's dev server");
    await build(config);
    yield await visit(browser, await preview(config), "Vite's build");
  } finally {
    await browser.close();
  }
}
