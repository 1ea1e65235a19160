import { get } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { page, serve } from "../../src/cli/serve.ts";
import { workFolder } from "../support/cli.ts";

const { cli } = workFolder();

test("the server answers on loopback, with its own pages alone", async () => {
  const server = await serve({ "GET /": () => page("own") });
  onTestFinished(() => server.close());
  const status = (path, headers = {}) =>
    new Promise((resolve) => get(server.origin, { path, headers }, ({ statusCode }) => resolve(statusCode)));
  expect(server.origin).toMatch(/^http:\/\/127\.0\.0\.1:/);
  const answers = [
    status("/"),
    status("/package.json"),
    status("/../package.json"),
    status("/", { host: "a.invalid" }),
  ];
  expect(await Promise.all(answers)).toEqual([200, 404, 404, 403]);
});

test("without a browser, record says what to install", async () => {
  const { code, err } = await cli("record", { PATH: "" });
  expect([code, err]).toEqual([2, expect.stringMatching(/install.*chromium/i)]);
});
