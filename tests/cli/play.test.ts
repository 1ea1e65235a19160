import { mkdirSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { load } from "../../src/io/index.ts";
import { workFolder } from "../support/cli.ts";

const { cli, path } = workFolder();

test("play wires the task board, and records it", async () => {
  const { code, out } = await cli("play task_board --seed 3 --expect-success --json --out board.npz");
  const { successes, worlds, simulated_s } = JSON.parse(out);
  expect([code, successes, worlds[0].clipped]).toEqual([0, 1, [true, true]]);
  expect((await load(path("board.npz"))).frames.at(-1).time).toBeCloseTo(simulated_s);
});

test("--options reaches the scene and its motion, with paths from the file, and a miss fails --expect-success", async () => {
  mkdirSync(path("robots"));
  const hand =
    '<mujoco><worldbody><body><geom size="0.01"/><site name="tip" pos="0 0 0.2"/></body></worldbody></mujoco>';
  writeFileSync(path("robots/fingerless.xml"), hand);
  const scene = { gripper: { path: "fingerless.xml", parent: "arm/link7" } };
  const script = { link: "gripper/tip", open: {}, closed: {} };
  writeFileSync(path("robots/mine.json"), JSON.stringify({ scene, script }));
  const { code, out } = await cli("play task_board --options robots/mine.json --expect-success");
  expect([code, out]).toEqual([1, expect.stringMatching(/World 0 missed[^]*Successes: 0 of 1/)]);
});

writeFileSync(path("wrong.json"), '{ "scenes": {} }');
test.each([
  ["play task_bord", /did you mean "task_board"/],
  ["play task_board --options wrong.json", /did you mean "scene"/],
  ["view task_board --seconds 2", /leave --seconds out/],
])("%s exits with 2", async (line, fix) => {
  expect(await cli(line)).toMatchObject({ code: 2, err: expect.stringMatching(fix) });
});
