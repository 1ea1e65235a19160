import { readdirSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { WebIO } from "@gltf-transform/core";
import { validateBytes } from "gltf-validator";
import Papa from "papaparse";
import { beforeAll, expect, test } from "vitest";
import { build, SceneError } from "../../src/index.ts";
import { charts, from_npz, load, record, recorded_array, save } from "../../src/io/index.ts";
import { to_csv, to_glb, to_html, to_npz, to_svg } from "../../src/io/index.ts";
import { workFolder } from "../support/cli.ts";
import { G } from "../support/index.ts";
import { clampedCable, refusal } from "../support/sims.ts";

const { folder, path } = workFolder();
const MARKUP = '=<b id="x">&';
let recording;

beforeAll(async () => {
  using sim = await build({ worlds: 2, threads: 1 });
  sim.add_ground();
  sim.add_robot("arm", { model: "xarm7", pos: [0, 1, 0] });
  sim.add_rod(MARKUP, { length: 0.2, radius: 0.003, segments: 5, pos: [0, 0, 0.05], route: "rod_vbd" });
  sim.set_targets({ joint1: 0.2 });
  recording = await record(sim, 0.2, { every: 2 });
});

test("a saved recording loads back equal, and leaves no other file", async () => {
  expect(recording.frames.at(-1).contacts[1].length).toBeGreaterThan(0);
  await save(recording, path("run.npz"));
  expect(await load(path("run.npz"))).toEqual(recording);
  expect(readdirSync(folder)).toEqual(["run.npz"]);
});

test.each([3, 130])("the back end records the same frames of %i worlds as a listener does", async (worlds) => {
  async function recorded(options) {
    using sim = await build({ worlds, threads: 1 });
    sim.add_ground();
    sim.add_rod("rope", { length: 0.2, radius: 0.003, segments: 5, pos: [0, 0, 0.05], route: "rod_vbd" });
    await sim.step(3);
    sim.reset({ worlds: [0] });
    sim.apply_wrench("rope", { force: [0, 0.01, 0], worlds: [2] });
    const keys = ["energy", "rope.writhe"];
    return await record(sim, 7 * sim.dt, { worlds: [2, 0], every: 3, keys, contacts: false, ...options });
  }
  const [inBackend, byListener] = [await recorded({}), await recorded({ on_frame: () => undefined })];
  expect(inBackend.frames).toHaveLength(4);
  expect(inBackend).toEqual(byListener);
});

test("the stored version 1 sample opens whole", async () => {
  const sample = await load(fileURLToPath(new URL("recording-1.npz", import.meta.url)));
  const { data, shape } = recorded_array(sample, "rope.points");
  expect(shape).toEqual([5, 1, 4, 3]);
  expect(data[12 + 2]).toBeCloseTo(0.05 - (G * 0.05 ** 2) / 2, 3);
  expect(sample.frames.at(-1).contacts[0][0].a).toBe("ground");
  using sim = await build(sample.scene);
  expect(sim.routes().rope.route).toBe(sample.routes.rope.route);
});

test.each([
  ["cut short", (bytes) => bytes.subarray(0, bytes.length >> 1), /cut short/],
  ["foreign", () => new TextEncoder().encode("t,x,y,z"), /no .npz file/],
  ["empty", () => new Uint8Array(0), /empty/],
])("a file that is %s is an error that says so", async (_, spoil, cause) => {
  expect((await refusal(() => from_npz(spoil(to_npz(recording))), SceneError)).message).toMatch(cause);
});

test("an exported GLB is valid, and animated for the recording's length", async () => {
  const bytes = await to_glb(recording);
  const { issues } = await validateBytes(bytes);
  expect(issues.messages.filter(({ severity }) => severity < 2)).toEqual([]);
  const [animation] = (await new WebIO().readBinary(bytes)).getRoot().listAnimations();
  expect(animation.listSamplers()[0].getInput().getArray().at(-1)).toBeCloseTo(0.2, 6);
});

test("a table has a row for each frame and world", () => {
  const { data } = Papa.parse(to_csv(recording), { header: true, skipEmptyLines: true, dynamicTyping: true });
  expect(data).toHaveLength(22);
  expect(data.at(-1)["arm/joint1.q"]).toBe(recording.frames.at(-1).state["arm/joint1.q"][1]);
});

test("names stay text in pages, plots and tables", async () => {
  expect(await to_html(recording, { title: MARKUP })).not.toContain(MARKUP);
  const svg = to_svg(charts(recording));
  expect(svg).toMatch(/writhe[^]*jerk/i);
  expect(svg).not.toContain("<b ");
  expect(Papa.parse(to_csv(recording)).data[0].filter((name) => name.startsWith("="))).toEqual([]);
});

test("a recording that would be too large is refused before a step", async () => {
  const sim = await clampedCable();
  expect((await refusal(() => record(sim, 1e7), SceneError)).message).toContain("over the limit");
  expect(sim.t).toBe(0);
});

test("a name that says no format writes nothing", async () => {
  await refusal(() => save(recording, path("run.txt")), SceneError);
  expect(() => readFileSync(path("run.txt"))).toThrow("ENOENT");
});
