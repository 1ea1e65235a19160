/** Builds the site, and uses each demonstration as a visitor would. */
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { preview } from "vite";
import { afterAll, beforeAll, expect, test } from "vitest";
import { visit } from "../support/browser.ts";
import { workFolder } from "../support/cli.ts";

const { folder, path } = workFolder();
/** Chromium draws in software here, so the window is small. */
const PHONE = { viewport: { width: 390, height: 640 } };
let server;

beforeAll(async () => {
  const script = fileURLToPath(new URL("../../playground/site.mjs", import.meta.url));
  execFileSync(process.execPath, [script, "--no-reference", "--out", path("dist")], { stdio: "pipe" });
  server = await preview({ root: folder, configFile: false, preview: { host: "127.0.0.1", port: 0 } });
});
afterAll(() => server.close());

async function open(skip, name) {
  const { page, complaints } = await visit(skip, server.resolvedUrls.local[0] + name, PHONE);
  const status = page.locator("#status");
  const says = (text) => status.filter({ hasText: text }).waitFor();
  return { page, complaints, status, says };
}

test("the throw reports its knot, and fits a phone's screen", async ({ skip }) => {
  const { page, complaints, says } = await open(skip, "index.html");
  await says("Tied an overhand knot (3_1)");
  expect(await page.evaluate("document.documentElement.scrollWidth")).toBeLessThanOrEqual(PHONE.viewport.width);
  expect(complaints).toEqual([]);
});

test("the grip creeps only once the anchor is switched off, by keyboard", async ({ skip }) => {
  const { page, complaints, status, says } = await open(skip, "grip.html");
  const creep = async () => Number(/crept ([\d.]+) mrad/.exec(await status.textContent())[1]);
  await says("With anchor on");
  expect(await creep()).toBeLessThan(0.02);
  await page.getByLabel("Stick anchor").press("Space");
  await says("With anchor off");
  expect(await creep()).toBeGreaterThan(1);
  expect(complaints).toEqual([]);
});

test("a rope follows the mouse, and can be tied", async ({ skip }) => {
  const { page, complaints, says } = await open(skip, "tie.html");
  const stage = page.locator("#stage");
  await expect.poll(() => stage.getAttribute("data-end"), { timeout: 120_000 }).toBeTruthy();
  const end = async () => JSON.parse(await stage.getAttribute("data-end"));
  const [x, y] = await end();
  await page.mouse.move(x, y);
  await page.mouse.down();
  await page.getByRole("button", { name: "Let go" }).waitFor();
  const behind = async () => {
    await page.mouse.move(x - 30, y + 10);
    return Math.abs((await end())[0] - (x - 30));
  };
  await expect.poll(behind, { timeout: 120_000 }).toBeLessThan(5);
  await page.mouse.up();

  await page.getByRole("button", { name: "Show me" }).click();
  await says("You tied an overhand knot (3_1)");
  expect(complaints).toEqual([]);
});

test("many worlds run on the CPU where there is no adapter", async ({ skip }) => {
  const { complaints, says } = await open(skip, "worlds.html");
  await says(/worlds ran on the CPU: [\d.]+ simulated seconds a second\.$/);
  expect(complaints.filter((line) => !/adapter/i.test(line))).toEqual([]);
});

test("the task board is wired, from the start that was chosen last", async ({ skip }) => {
  const { page, complaints, says } = await open(skip, "scenes.html");
  await says("Simulating");
  await page.getByLabel("Seed").press("ArrowRight");
  await says("It succeeded.");
  expect(complaints).toEqual([]);
});
