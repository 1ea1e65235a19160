import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { visit } from "../support/browser.ts";
import { workFolder } from "../support/cli.ts";

const { cli, path } = workFolder();

test("the page that knot writes plays the throw offline, and reports the knot", async ({ skip }) => {
  expect((await cli("knot --arm kinematic --expect-knot --out knot.html")).code).toBe(0);
  const url = pathToFileURL(path("knot.html")).href;
  const { page, requests, complaints } = await visit(skip, url, {
    viewport: { width: 420, height: 360 },
    offline: true,
  });
  await page.getByText("Overhand knot (3_1)").waitFor();
  await page.getByRole("button", { name: "Pause" }).click();
  await page.getByLabel("Time", { exact: true }).fill("0");
  await page.getByText("Overhand knot (3_1)").waitFor({ state: "detached" });
  expect([requests, complaints]).toEqual([[url], []]);
});
