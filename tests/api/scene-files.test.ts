import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { build, Scene } from "../../src/index.ts";

const SAMPLE = new URL("scenes/sample-1.json", import.meta.url);
const TEXT = readFileSync(SAMPLE, "utf8");
const SCHEMA = "alloy-rods.scene/1";

async function stateAfter(scene, seconds) {
  using sim = await build(scene, { seed: 3, threads: 1, device: "cpu", flags: { route: "auto" } });
  await sim.run(seconds);
  expect(sim.check().ok).toBe(true);
  return sim.state();
}

test("the stored version 1 sample opens, finds its mesh, and swings from its hook", async () => {
  const scene = Scene.from_json(TEXT, { base: SAMPLE });
  expect(scene.names()).toEqual(["ground", "post", "arm", "wedge", "cable"]);
  expect(JSON.parse(scene.to_json())).toEqual(JSON.parse(TEXT));
  const [first, second] = (await stateAfter(scene, 0.2))["cable.points"];
  expect(first[0]).toEqual([0.21, 0, 0.5].map((value) => expect.closeTo(value, 5)));
  expect(first[16][2]).toBeLessThan(0.4);
  expect(second).not.toEqual(first);
});

test("a round trip builds the same bits", async () => {
  const scene = new Scene({ worlds: 2, dt: 1 / 60, gravity: [-0, 1e-7, -9.81] });
  const points = Array.from({ length: 30 }, (_, i) =>
    Float32Array.of(-0, Math.sin(i / 9) / 7, 0.1 - Math.cos(i / 9) / 11),
  );
  scene.add_rod("rope", {
    points,
    radius: 0.01 / 3,
    clamp: "start",
    rest: "straight",
    segments: [1, Math.PI, 2, Math.E, 3, 1],
  });
  scene.add_capsule("bar", {
    radius: 0.01,
    height: 0.1 + 0.2,
    pos: [0, 0.3, -0],
    quat_wxyz: [3, 0, 4, 0],
    static: true,
  });
  scene.randomize("rope", "youngs", 1e6, 1e7);
  const expected = await stateAfter(scene, 0.1);
  for (const copy of [
    Scene.from_json(scene.to_json()),
    JSON.parse(scene.to_json()),
    JSON.parse(JSON.stringify(scene)),
  ]) {
    expect(await stateAfter(copy, 0.1)).toEqual(expected);
  }
});

test("a robot's files survive as text and as bytes", () => {
  const scene = new Scene();
  const bytes = Uint8Array.from({ length: 20_000 }, (_, i) => i % 256).subarray(3);
  scene.add_robot("arm", {
    urdf: "<robot>[\n 1,\n 2 ]</robot>",
    files: { "a.stl": bytes, "b.obj": "v 0 0 0" },
    q: Float64Array.of(1, 2),
  });
  const [robot] = JSON.parse(Scene.from_json(scene.to_json()).to_json()).objects;
  expect(robot).toMatchObject({ urdf: "<robot>[\n 1,\n 2 ]</robot>", q: [1, 2] });
  expect(robot.files).toEqual({ "a.stl": { base64: Buffer.from(bytes).toString("base64") }, "b.obj": "v 0 0 0" });
});

test("a byte order mark, Windows line ends and an editor's $schema change nothing", () => {
  const edited = `\uFEFF${TEXT.replace("{", '{ "$schema": "scene.schema.json",').replaceAll("\n", "\r\n")}`;
  expect(Scene.from_json(edited).to_json()).toBe(Scene.from_json(TEXT).to_json());
});

test("all but the schema may be left out", () => {
  expect(Scene.from_json({ schema: SCHEMA }).to_json()).toBe(new Scene().to_json());
});

test.each([
  [TEXT.slice(0, 100), "is not JSON"],
  ["", "is not JSON"],
  ["scene.json", "pass its text instead of its name"],
  ["null", "it has no schema"],
  [undefined, "it has no schema"],
  [{ objects: [] }, "it has no schema"],
  [{ schema: "alloy-rods.scene/2" }, "upgrade"],
  [{ schema: "alloy-rods.command/1" }, 'got "alloy-rods.command/1"'],
  [{ schema: SCHEMA, object: [] }, 'did you mean "objects"?'],
  [{ schema: SCHEMA, objects: {} }, "objects must be a list"],
  [{ schema: SCHEMA, objects: [null] }, "objects[0] must be an object"],
  [{ schema: SCHEMA, objects: [{ add: "rods", name: "a" }] }, 'did you mean "rod"?'],
  [{ schema: SCHEMA, objects: [{ add: "rod" }] }, "objects[0].name is missing"],
  [TEXT.replace('"radius": 0.003', '"radius": 0'), 'rod "cable": radius must be above 0'],
  [TEXT.replace('"mu": 0.2', '"nu": 0.2'), 'unknown option "nu"'],
])("bad file %# is a SceneError that says why", (source, words) => {
  const says = (error) => error.name === "SceneError" && String(error).includes(words);
  expect(() => Scene.from_json(source)).toThrow(expect.toSatisfy(says, words));
});
