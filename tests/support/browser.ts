/** Runs a page in headless Chromium. */
import { existsSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";
import { build, preview } from "vite";
import { onTestFinished } from "vitest";

const browserPath = (process.env.PATH ?? "")
  .split(delimiter)
  .flatMap((folder) => ["chromium", "chromium-browser", "google-chrome"].map((name) => join(folder, name)))
  .find((path) => existsSync(path));

const OFFLINE = [
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

/** What Chromium itself remarks when it draws WebGL without a GPU. */
const SOFTWARE_DRAWING = /GPU stall due to ReadPixels|Automatic fallback to software WebGL/;

/** Bundles a page that depends on the built package, with no Vite configuration, and serves it on loopback. */
async function serve(html: string, files) {
  const root = mkdtempSync(join(tmpdir(), "alloy-rods-page-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  mkdirSync(join(root, "node_modules"));
  symlinkSync(fileURLToPath(new URL("../..", import.meta.url)), join(root, "node_modules/alloy-rods"), "junction");
  writeFileSync(join(root, "index.html"), html);
  for (const [name, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(root, "public", name)), { recursive: true });
    writeFileSync(join(root, "public", name), contents);
  }
  await build({ root, configFile: false, logLevel: "error" });
  const server = await preview({ root, configFile: false, preview: { host: "127.0.0.1", port: 0 } });
  onTestFinished(() => server.close());
  return server.resolvedUrls.local[0];
}

/** Opens `url` in a browser of its own. It collects the page's workers and requests, and its errors and console lines. */
export async function visit(skip, url: string, { switches = [], ...device } = {}) {
  if (!browserPath) skip("there is no chromium on the PATH");
  const browser = await chromium.launch({ executablePath: browserPath, args: [...OFFLINE, ...switches] });
  onTestFinished(() => browser.close());
  const page = await browser.newPage(device);
  page.setDefaultTimeout(120_000);
  const [workers, requests, complaints] = [[], [], []];
  page.on("worker", (worker) => workers.push(worker));
  page.on("request", (request) => requests.push(request.url()));
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("console", (message) => SOFTWARE_DRAWING.test(message.text()) || complaints.push(message.text()));
  await page.goto(url);
  return { page, workers, requests, complaints };
}

/** The same for `html`, served beside `files`. */
export async function openPage(skip, html: string, files = {}, switches = []) {
  if (!browserPath) skip("there is no chromium on the PATH");
  return visit(skip, await serve(html, files), { switches });
}
