/** Has a headless Chromium draw a video. The page fetches its work from a loopback server and posts the result back. */
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { accessSync, constants, mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { BuildError, SimulationError } from "../base/errors.ts";
import type { VideoSpec } from "../viewer/video-spec.ts";
import { showProgress } from "./command.ts";
import { page, plain, serve, type Answers } from "./serve.ts";

const VARIABLE = "ALLOY_CHROMIUM";
const NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome.exe", "msedge.exe"];
/** Where installers put browsers without adding them to the PATH. */
const USUAL_PLACES = [
  "/Applications/Chromium.app/Contents/MacOS/Chromium",
  "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
  "C:\\Program Files\\Google\\Chrome\\Application\\chrome.exe",
  "C:\\Program Files (x86)\\Microsoft\\Edge\\Application\\msedge.exe",
];
const FLAGS = [
  "--headless",
  "--enable-unsafe-swiftshader",
  "--no-first-run",
  "--no-proxy-server",
  "--disable-quic",
  "--disable-sync",
  "--disable-extensions",
  "--disable-dev-shm-usage",
  "--disable-component-update",
  "--disable-background-networking",
  "--password-store=basic",
  "--use-mock-keychain",
];
/** The browser is given up after this many ms without a word from it, or this many after being told to stop. */
const LONGEST_SILENCE = 180_000;
const GRACE = 5000;
const LOG_KEPT = 400;

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** The browser's path. Without one it throws, and says what to install. */
export function findChromium(): string {
  const chosen = process.env[VARIABLE]?.trim();
  const folders = (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  const onPath = (name: string): string[] => folders.map((folder) => join(folder, name));
  const found = (chosen ? [chosen, ...onPath(chosen)] : [...NAMES.flatMap(onPath), ...USUAL_PLACES]).find(isProgram);
  if (found) return found;
  const problem = chosen ? `${VARIABLE} is "${chosen}", which is no program` : "there is none on the PATH";
  throw new BuildError(`record draws with Chromium or Chrome, and ${problem}.`, {
    field: VARIABLE,
    fix:
      "install one (sudo apt install chromium, brew install --cask google-chrome, winget install Google.Chrome), " +
      `or set ${VARIABLE} to its path. To watch without one, write a page with --out FILE.html on knot or run.`,
  });
}

/** Opens `url` until `outcome` settles, then ends the browser and removes its profile. */
async function browse<Result>(browser: string, url: string, outcome: Promise<Result>): Promise<Result> {
  const profile = mkdtempSync(join(tmpdir(), "alloy-rods-browser-"));
  // Chromium refuses to start its sandbox as root.
  const sandbox = process.getuid?.() === 0 ? ["--no-sandbox"] : [];
  const child = spawn(browser, [...FLAGS, ...sandbox, `--user-data-dir=${profile}`, url], {
    stdio: ["ignore", "ignore", "pipe"],
  });
  let log = "";
  child.stderr.on("data", (text) => (log = (log + text).slice(-LOG_KEPT)));
  const ended = new Promise<string>((resolve) => {
    child.on("error", ({ message }) => resolve(message));
    child.on("exit", (code, signal) => resolve(`it stopped with ${signal ?? `code ${code}`}. ${log}`.trim()));
  });
  let interrupt: (signal: string) => void = () => undefined;
  const interrupted = new Promise<string>((resolve) => (interrupt = (signal) => resolve(`${signal} interrupted it`)));
  process.once("SIGINT", interrupt).once("SIGTERM", interrupt);
  try {
    return await Promise.race([outcome, Promise.race([ended, interrupted]).then((why) => Promise.reject(Error(why)))]);
  } finally {
    process.off("SIGINT", interrupt).off("SIGTERM", interrupt);
    child.kill();
    const force = setTimeout(() => child.kill("SIGKILL"), GRACE);
    await ended;
    clearTimeout(force);
    child.stderr.destroy();
    rmSync(profile, { recursive: true, force: true, maxRetries: 10 });
  }
}

/** The bytes of the video's file. `files` holds each clip's recording. */
export async function shoot(browser: string, videoSpec: VideoSpec, files: Uint8Array[]): Promise<Uint8Array> {
  const { SCRIPT } = await import("../generated/video-page.ts");
  // Only the browser that is told this folder can read the recordings or post a result.
  const folder = `/${randomUUID()}/`;
  const answers: Answers = {};
  let watchdog: NodeJS.Timeout | undefined;
  const outcome = new Promise<Uint8Array>((resolve, reject) => {
    watchdog = setTimeout(() => reject(new Error(`it was silent for ${LONGEST_SILENCE / 1000} s`)), LONGEST_SILENCE);
    const listeners: Record<string, (body: Buffer) => void> = {
      progress: (body) => watchdog?.refresh() && showProgress(Number(body)),
      done: resolve,
      failed: (body) => reject(new Error(String(body))),
    };
    for (const [name, listener] of Object.entries(listeners)) {
      answers[`POST ${folder}${name}`] = (body) => plain(listener(body) ?? "");
    }
  });
  answers[`GET ${folder}`] = () => page(`<!doctype html><link rel="icon" href="data:,"><script>${SCRIPT}</script>`);
  answers[`GET ${folder}video.json`] = () => plain(JSON.stringify(videoSpec));
  files.forEach((body, clip) => (answers[`GET ${folder}${clip}.npz`] = () => ({ type: "application/zip", body })));
  const server = await serve(answers);
  try {
    return await browse(browser, server.origin + folder, outcome);
  } catch (cause) {
    throw new SimulationError(`${browser} could not draw the video: ${(cause as Error).message.replace(/\.$/, "")}.`, {
      cause,
      fix: `try a smaller --size or a .gif, or set ${VARIABLE} to a newer Chromium or Chrome.`,
    });
  } finally {
    clearTimeout(watchdog);
    showProgress();
    server.close();
  }
}
