import { readFileSync, writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { routes, Scene } from "../../src/index.ts";
import { throw_command } from "../../src/scenes/index.ts";
import { torusKnot } from "../knots/curves.ts";
import { workFolder } from "../support/cli.ts";

const { cli, path } = workFolder();
const json = async (line) => JSON.parse((await cli(`${line} --json`)).out);
const save = (name, text) => writeFileSync(path(name), text);
const load = (name) => JSON.parse(readFileSync(path(name), "utf8"));

const scene = new Scene();
scene.add_rod("rope", { length: 0.2, radius: 0.003, segments: 4, pos: [0, 0, 1], route: "rod_vbd" });
save("scene.json", scene.to_json());
save("broken.json", '{\n"schema": "alloy-rods.scene/1",\n}');

test("every command's help has an example and --json", async () => {
  const names = [...(await cli("--help")).out.matchAll(/^ {2}(\w+) \[options\]/gm)].map(([, name]) => name);
  expect(names).toEqual(expect.arrayContaining(["knot", "run", "routes", "analyze", "search", "mount"]));
  for (const name of names) {
    const { code, out } = await cli(`${name} --help`);
    expect([code, out]).toEqual([0, expect.stringMatching(new RegExp(`--json[^]*Example:\\n  alloy-rods ${name}`))]);
  }
});

test.each([
  ["knott", /Did you mean knot\?/],
  ["knot --trials many", /--trials.*whole number above 0/],
  ["knot --command tunde", /did you mean "tuned"/],
  ["knot --command scene.json", /schema must be "alloy-rods.command\/1"/],
  ["knot --out nowhere/result.json", /folder must exist/],
  ["run missing.json", /cannot read missing.json/],
  ["routes broken.json", /not valid JSON at line 3/],
  ["analyze scene.json", /holds no points/],
])("%s exits with 2, and prints the cause and a fix", async (line, cause) => {
  const { code, out, err } = await cli(`${line} --json`);
  expect(code).toBe(2);
  expect(err).toMatch(cause);
  expect(err).toContain(`\n  fix: ${JSON.parse(out).error.fix}`);
});

test("analyze reads standard input", async () => {
  const table = torusKnot(2, 5)
    .map((point) => point.join("\t"))
    .join("\n");
  expect((await cli("analyze - --closed", {}, table)).out).toMatch(/ring +5_1 +5 /);
});

test("routes explains a scene", async () => {
  expect(await json("routes scene.json")).toEqual(routes(scene));
  expect((await cli("routes scene.json")).out).toContain("rope: rod_vbd (solver: vbd)");
});

test("run lets a rope fall, and records it", async () => {
  const { code, out } = await cli(
    "run scene.json --seconds 0.4 --worlds 2 --record rope.points --every 20 --out fall.json",
  );
  expect([code, out]).toEqual([0, expect.stringContaining("Health: OK")]);
  const { state, frames } = load("fall.json");
  expect(state["rope.points"][1][0][2]).toBeCloseTo(1 - (9.81 * 0.4 ** 2) / 2, 2);
  expect(frames.map(({ t }) => t)).toEqual([0, 0.2, 0.4]);
});

describe("knot", () => {
  test("ties the knot by default, and analyze agrees with what it wrote", async () => {
    const { code, out } = await cli("knot --expect-knot --out knot.json");
    expect([code, out]).toEqual([0, expect.stringMatching(/tied an overhand knot \(3_1\)[^]*times real time/)]);
    const { successes, trials } = load("knot.json");
    expect(successes).toBe(1);
    expect((await json("analyze knot.json")).curves[0]).toMatchObject({
      writhe: trials[0].writhe,
      knot_type: { name: "3_1" },
    });
  });

  test("--expect-knot exits with 1 for a throw too slow to tie", async () => {
    const { code, out } = await cli("knot --time-scale 4 --segments 12 --expect-knot");
    expect([code, out]).toEqual([1, expect.stringContaining("no knot")]);
  });

  test("--print-command gives a file that reads back, even as PowerShell redirects it", async () => {
    const { out } = await cli("knot --tip-mass 0.06 --segments 48 --print-command");
    save("throw.json", Buffer.from(`\ufeff${out.replaceAll("\n", "\r\n")}`, "utf16le"));
    expect(await json("knot --command throw.json --print-command")).toEqual(
      throw_command({ tip_mass: 0.06, segments: 48 }),
    );
  });
});

test("search writes a command that says how it was made, whatever the threads", async () => {
  const line = "search --command tuned --sigma 0.01 --population 4 --generations 1 --trials 2 --out found.json";
  expect((await cli(`${line} --threads 1`)).code).toBe(0);
  const found = load("found.json");
  expect(found.derived_by).toEqual([...throw_command().derived_by, `alloy-rods ${line}`]);
  expect((await json(`${line} --threads 2`)).command).toEqual(found);
});

test("mount finds a place from which the arm follows the throw", async () => {
  const { mounts, pruned } = await json("mount --spacing 0.3 --out mounted.json");
  expect(pruned).toBeGreaterThan(0);
  expect(mounts[0].mean_error_m).toBeLessThan(1e-3);
  expect(load("mounted.json").mount).toEqual(mounts[0].pos);
});
