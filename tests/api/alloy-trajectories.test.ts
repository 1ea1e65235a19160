/** alloy's spellings of what `run` records. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { unzipSync } from "fflate";
import { expect, test } from "vitest";
import { decodeNumbers } from "../../src/base/npy.ts";
import { SceneError, UnknownNameError } from "../../src/index.ts";
import { clampedCable, refusal } from "../support/sims.ts";
import { folderWith } from "./robots.ts";

async function recorded(record = "cable.points") {
  const sim = await clampedCable({ worlds: 3 });
  sim.set_params("cable", { x: [0, 1, 2] });
  return { sim, trajectory: await sim.run(0.05, { record, every: 2, record_worlds: [2, 1] }) };
}

test("a key indexes the trajectory by frame and recorded world", async () => {
  const { sim, trajectory } = await recorded("cable");
  expect(trajectory.keys()).toEqual(Object.keys(sim.state("cable")));
  expect(trajectory["cable.points"].at(-1)).toEqual([2, 1].map((world) => sim.get("cable.points", { world })));
  expect(trajectory["cable.points"]).toBe(trajectory["cable.points"]);
  expect(trajectory["cable.pos"]).toEqual(trajectory["cable/0.pos"]);
  expect(trajectory["t"]).toEqual([0, 0.02, 0.04, 0.05]);
  await refusal(() => trajectory["cable.writhe"], UnknownNameError);
  expect(Object.keys(structuredClone(trajectory))).toEqual(["frames", "t", "meta"]);
});

test("world drops the world axis, and takes the sim's index", async () => {
  const { sim, trajectory } = await recorded();
  const one = trajectory.world(1);
  expect(one["cable.points"]).toEqual(trajectory["cable.points"].map((worlds) => worlds[1]));
  expect(one.frame(-1)).toEqual(sim.state("cable.points", { world: 1 }));
  expect([...one.array("t").data]).toEqual(one.t);
  expect([one.array("cable.points").shape, one.meta.world, one.frames]).toEqual([[4, 9, 3], 1, 4]);
  expect((await refusal(() => trajectory.world(0), SceneError)).field).toBe("world");
});

test("the summary has the shapes and the periods", async () => {
  const { trajectory } = await recorded();
  expect(trajectory.summary()).toEqual({
    frames: 4,
    keys: { t: [4], "cable.points": [4, 2, 9, 3] },
    meta: trajectory.meta,
  });
  expect(trajectory.meta.periods).toBe(5);
});

test("save writes an array for each key", async () => {
  const { trajectory } = await recorded();
  const path = join(folderWith({}), "new", "run.npz");
  for (const saved of [trajectory, trajectory.world(2)]) {
    expect(await saved.save(path)).toBe(path);
    const files = unzipSync(new Uint8Array(readFileSync(path)));
    expect(Object.keys(files)).toEqual(["t.npy", "cable.points.npy"]);
    expect(decodeNumbers(files["t.npy"])).toEqual({ data: Float64Array.from(saved.t), shape: [4] });
    expect(decodeNumbers(files["cable.points.npy"])).toEqual(saved.array("cable.points"));
  }
  expect((await refusal(() => trajectory.save(`${path}.csv`), SceneError)).fix).toContain(".npz");
});
