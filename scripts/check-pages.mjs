// Runs a page of a project that has the package installed, under Vite's dev server and from each bundler's build.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import * as esbuild from "esbuild";
import { chromium } from "playwright-core";
import { build, createServer, preview } from "vite";
import webpack from "webpack";
import { findChromium } from "../dist/cli/chromium.js";

const pageOf = (script) => `<link rel="icon" href="data:,"><script type="module" src="./${script}"></script>`;

/** Bundlers most often lose the workers' script and MuJoCo's WebAssembly, so the page uses both. */
const SCRIPT = `import { build } from "alloy-rods";
import * as parts from "./parts.mjs";
window.parts = parts;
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
  const chain = await build();
  chain.add_rod("cable", { length: 0.4, radius: 0.003, pos: [0, 0, 1], segments: 8, route: "chain" });
  await chain.run(0.2);
  const fallen = 1 - chain.get("cable.points").at(-1)[2];
  if (!(Math.abs(fallen - 0.196) < 0.02)) throw new Error("the chain falls by " + fallen);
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

/** Each gets only its input and output, and esbuild the worker's entry point as the manual says. It returns its complaints. */
const BUNDLERS = {
  async webpack(root, path) {
    const stats = await promisify(webpack)({
      context: root,
      entry: "./page.mjs",
      mode: "production",
      output: { path },
    });
    const { errors, warnings } = stats.compilation;
    // Its advice on sizes and caching says nothing about whether the bundle works.
    return [
      ...errors,
      ...warnings.filter(({ name }) => !/OverSizeLimit|LargeChunk|CircularRuntimeChunks/.test(name)),
    ].map(String);
  },
  async esbuild(root, outdir) {
    const entryPoints = { main: "./page.mjs", worker: "alloy-rods/worker" };
    const { warnings } = await esbuild.build({ absWorkingDir: root, entryPoints, outdir, bundle: true, format: "esm" });
    return warnings.map(({ text }) => text);
  },
};

/**
 * Yields where `code` ran, and what it printed there. The page also holds all of `importPaths`.
 * Vite gets no configuration beyond its address.
 */
export async function* checkPages(root, code, importPaths) {
  const parts = importPaths.map((path, i) => `export * as part${i} from "${path}";`);
  writeFileSync(join(root, "parts.mjs"), parts.join("\n"));
  writeFileSync(join(root, "index.html"), pageOf("page.mjs"));
  writeFileSync(join(root, "page.mjs"), SCRIPT);
  writeFileSync(join(root, "first.mjs"), code);
  const address = { host: "127.0.0.1", port: 0 };
  const config = { root, configFile: false, logLevel: "error", server: address, preview: address };
  const browser = await chromium.launch({ executablePath: findChromium(), args: ["--disable-quic"] });
  try {
    yield await visit(browser, await (await createServer(config)).listen(), "Vite's dev server");
    await build(config);
    yield await visit(browser, await preview(config), "Vite's build");
    for (const [name, bundle] of Object.entries(BUNDLERS)) {
      const outDir = join(root, `${name}-build`);
      const complaints = await bundle(root, outDir);
      if (complaints.length > 0) throw new Error(`${name} complains:\n${complaints.join("\n")}`);
      writeFileSync(join(outDir, "index.html"), pageOf("main.js"));
      yield await visit(browser, await preview({ ...config, build: { outDir } }), `${name}'s build`);
    }
  } finally {
    await browser.close();
  }
}
