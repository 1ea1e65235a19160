import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, test } from "vitest";

const MAIN = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));
const grip = (...args: string[]) =>
  promisify(execFile)(process.execPath, [MAIN, "grip", ...args], { env: { ...process.env, ALLOY_CHAIN_GRIP: "0" } });

test("grip measures each row beside the report's, whatever the environment holds", async () => {
  const { rows } = JSON.parse((await grip("--hold", "0.7", "--json")).stdout);
  expect(new Set(rows.map(({ route }) => route))).toEqual(new Set(["chain", "rod_vbd", "coupled"]));
  expect(rows.map(({ name }) => name)).toContain("chain, restick 0.5");
  for (const { route, early, report, ok } of rows) {
    const expected = route === "chain" ? report.early : 1;
    expect([ok, Math.abs(early - expected) < (expected < 0.5 ? 0.05 : 5e-4)]).toEqual([true, true]);
  }
});

test("grip refuses a hold that ends before its first reading", async () => {
  await expect(grip("--hold", "0.1")).rejects.toMatchObject({ code: 2, stderr: expect.stringContaining("--hold") });
});
