import { readFileSync } from "node:fs";
import { DOMParser } from "@xmldom/xmldom";
import { expect, test } from "vitest";
import { workFolder } from "../support/cli.ts";

const { cli, path } = workFolder();

test("laws prints a table, and exits with 0", async () => {
  const { code, out } = await cli("laws F1 RT2 --seed 4");
  expect(code).toBe(0);
  expect(out).toMatch(/^friction-limit\nok +F1 +6 cases .*\n +anchored \S+ µm \(expected under 0.01\)/);
  expect(out).toMatch(/3 passed, 0 failed, 0 skipped on the CPU in \d+ s, with --seed 4\n$/);
});

test("under ALLOY_STICK_ANCHOR=0 the holds fail, it says why, and its line repeats that", async () => {
  const { code, out } = await cli("laws F1 F2 --junit laws.xml", { ALLOY_STICK_ANCHOR: "off" });
  expect(code).toBe(1);
  expect(out).toContain("ALLOY_STICK_ANCHOR=0 is why F1, F1b fail.");
  const [, variable, value, line] = /repeat: (\w+)=(\w+) npx alloy-rods (.*)/.exec(out);
  const again = JSON.parse((await cli(`${line} --json`, { [variable]: value })).out);
  expect(again).toMatchObject({ passed: 0, failed: 2, flags: { stick_anchor: false } });
  expect(out).toContain(again.laws[0].failure);

  const xml = new DOMParser().parseFromString(readFileSync(path("laws.xml"), "utf8"), "text/xml");
  expect(["tests", "failures"].map((name) => xml.documentElement.getAttribute(name))).toEqual(["3", "2"]);
  expect(xml.getElementsByTagName("property")[3].getAttribute("value")).toContain('"stick_anchor":false');
  expect(xml.getElementsByTagName("failure")[0].textContent).toContain("ALLOY_STICK_ANCHOR=0");
});

test("a misspelt variable gets a warning, and the table says which flags were judged", async () => {
  const { out, err } = await cli("laws RT1", { ALLOY_STICK_ANCHORS: "0", ALLOY_IMPRATIO: "30", ALLOY_CACHE_DIR: "x" });
  expect(err).toBe("alloy-rods: ALLOY_STICK_ANCHORS is not read. Did you mean ALLOY_STICK_ANCHOR?\n");
  expect(out).toMatch(/^flags: .*"impratio":30,/m);
});

test("--list gives every law of the three families a range", async () => {
  const listed = JSON.parse((await cli("laws grip-creep friction-limit anchor --list --json")).out);
  expect(listed.length).toBeGreaterThan(24);
  expect(listed.filter(({ ranges }) => Object.keys(ranges).length < 2)).toEqual([]);
});

test.each([
  ["laws anchors", 'did you mean "anchor"?'],
  ["laws --seed 3000000000", "seed"],
  ["laws --list --full", "--list"],
  ["laws --junit nowhere/laws.xml", "folder"],
])("%s is refused", async (line, words) => {
  const { code, out, err } = await cli(line);
  expect([code, out]).toEqual([2, ""]);
  expect(err).toContain(words);
});
