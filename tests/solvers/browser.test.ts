import { existsSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";
import { build, preview } from "vite";
import { expect, onTestFinished, test } from "vitest";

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

const PAGE = `<link rel="icon" href="data:,"><script type="module">
  import { build } from "alloy-rods";
  window.swing = async (threads) => {
    const sim = await build({ worlds: 4, threads });
    sim.add_ground();
    sim.add_rod("cable", { length: 0.4, radius: 0.003, pos: [0, 0, 0.1], segments: 12, clamp: "start" });
    sim.randomize("cable", "EI", 1e-4, 5e-4);
    await sim.run(0.5);
    const result = { ok: sim.check().ok, points: sim.state()["cable.points"] };
    sim.close();
    return result;
  };
</script>`;

/** Bundles a page that depends on the built package, with no Vite configuration, and serves it on loopback. */
async function serve() {
  const root = mkdtempSync(join(tmpdir(), "alloy-rods-page-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  mkdirSync(join(root, "node_modules"));
  symlinkSync(fileURLToPath(new URL("../..", import.meta.url)), join(root, "node_modules/alloy-rods"), "junction");
  writeFileSync(join(root, "index.html"), PAGE);
  await build({ root, configFile: false, logLevel: "error" });
  const server = await preview({ root, configFile: false, preview: { host: "127.0.0.1", port: 0 } });
  onTestFinished(() => server.close());
  return server.resolvedUrls.local[0];
}

test("in a browser, workers give the same bits as the page's own thread", async ({ skip }) => {
  if (!browserPath) skip("there is no chromium on the PATH");
  const url = await serve();
  const browser = await chromium.launch({ executablePath: browserPath, args: OFFLINE });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  const [workers, complaints] = [[], []];
  page.on("worker", (worker) => workers.push(worker));
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("console", (message) => complaints.push(message.text()));
  await page.goto(url);

  const alone = await page.evaluate("swing(1)");
  expect(workers).toEqual([]);
  expect(await page.evaluate("swing(2)")).toEqual(alone);
  expect([workers.length, alone.ok, complaints]).toEqual([2, true, []]);
  expect(alone.points[0]).not.toEqual(alone.points[3]);
});
