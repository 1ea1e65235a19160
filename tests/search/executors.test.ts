/** A search gives the same result wherever its rollouts run. The Redis server here is the test's own, on loopback. */
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { fileURLToPath } from "node:url";
import { Redis } from "ioredis";
import { expect, onTestFinished, test } from "vitest";
import { cross_entropy, sweep } from "../../dist/search/index.js";
import { MAIN, workFolder } from "../support/cli.ts";

const { cli, folder } = workFolder();
const module = fileURLToPath(new URL("parabola.mjs", import.meta.url));
const search = (executor) => cross_entropy({ module }, { population: 16, generations: 3, seed: 5, executor });
const NO_REDIS = !process.env.CI && spawnSync("redis-server", ["--version"]).error !== undefined;

/** A server that takes connections and never answers. */
async function muteServer() {
  const server = createServer(() => undefined).listen(0, "127.0.0.1");
  await once(server, "listening");
  return server;
}

/** Starts a program for this test. `says` waits for a text in its output. */
function start(program, args, env = {}) {
  const child = spawn(program, args, { cwd: folder, env: { ...process.env, ...env } });
  onTestFinished(() => void child.kill("SIGKILL"));
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text));
  return { child, says: (text) => expect.poll(() => output, { timeout: 60_000 }).toContain(text) };
}

/** Starts a Redis server for this test, and gives its URL. */
async function startRedis() {
  const placeholder = await muteServer();
  const { port } = placeholder.address();
  await once(placeholder.close(), "close");
  await start("redis-server", ["--bind", "127.0.0.1", "--port", String(port), "--save", ""]).says("Ready to accept");
  return `redis://127.0.0.1:${port}`;
}

test("threads give the calling thread's result", async () => {
  expect(await search({ kind: "threads", threads: 2 })).toEqual(await search({ kind: "threads", threads: 1 }));
});

test.skipIf(NO_REDIS)("two workers give the local result, though one is killed in the middle of a job", async () => {
  const url = await startRedis();
  const worker = (PARABOLA_WAIT) =>
    start(process.execPath, [MAIN, "worker", "--redis", url, "--tasks", module, "--threads", "1"], { PARABOLA_WAIT });
  const [doomed, steady] = [worker("600000"), worker("50")];
  await Promise.all([doomed.says("Serving"), steady.says("Serving")]);

  const remote = search({ kind: "redis", url });
  await doomed.says("Job 1");
  doomed.child.kill("SIGKILL");
  expect(await remote).toEqual(await search({ kind: "threads", threads: 1 }));
});

test.skipIf(NO_REDIS)("a large sweep keeps 1,000 jobs in Redis, and an abort takes them back", async () => {
  const url = await startRedis();
  const redis = new Redis(url);
  onTestFinished(() => redis.disconnect());
  const stop = new AbortController();
  const options = { grid: { x: [0] }, repeats: 20_000, executor: { kind: "redis", url }, signal: stop.signal };
  const ended = sweep({ module }, options).catch((error) => error);
  await expect.poll(() => redis.llen("bull:alloy-rods:wait"), { timeout: 60_000 }).toBeGreaterThanOrEqual(1000);
  stop.abort();
  expect((await ended).name).toBe("AbortError");
  // The queue counts every job that it was ever given.
  expect([await redis.get("bull:alloy-rods:id"), await redis.llen("bull:alloy-rods:wait")]).toEqual(["1000", 0]);
});

test("a sweep of more jobs than may be under way at once gives the calling thread's result", async () => {
  const on = (threads) =>
    sweep({ module }, { grid: { x: [0, 0.5, 1] }, repeats: 1500, executor: { kind: "threads", threads } });
  expect(await on(2)).toEqual(await on(1));
});

test("a Redis that does not answer is an error that keeps the password to itself", async () => {
  const server = await muteServer();
  onTestFinished(() => void server.close());
  const { code, err } = await cli(`search --redis redis://me:secret@127.0.0.1:${server.address().port}`);
  expect([code, err]).toEqual([1, expect.stringMatching(/cannot reach Redis at 127.0.0.1:\d+: no answer/)]);
  expect(err).not.toContain("secret");
});
