/** alloy's spellings of scenes, their randomizing and their materials. */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import * as z from "zod";
import { build, BuildError, materials, routes, Scene, SceneError } from "../../src/index.ts";
import { everything, expectClose, openSim, refusal } from "../support/sims.ts";
import { cubeObj, folderWith, lever } from "./robots.ts";

const CABLE = { length: 0.3, radius: 0.003, segments: 8, clamp: "start" } as const;
const ROWS = [
  [0, 0, 1],
  [0.5, 0, 1],
  [0, 2, 3],
];
const published = z.fromJSONSchema(
  JSON.parse(readFileSync(new URL("../../schemas/scene.schema.json", import.meta.url), "utf8")),
);

function varied() {
  const scene = new Scene({ worlds: 3 });
  scene.add_material("soft", { youngs: 1e6 });
  scene.add_ground();
  scene.add_rod("cable", { ...CABLE, pos: ROWS, material: "soft" });
  scene.set_friction("cable", "ground", 0.2);
  scene.randomize("cable", "mass", 0.01, 0.02, { when: "reset" });
  scene.randomize("cable", "friction", 0.2, 0.8);
  return scene;
}

describe("a scene", () => {
  test("goes to data and back, and fits the published schema", () => {
    const data = varied().to_dict();
    expect([data.objects[1].pos, data.randomize[0].when]).toEqual([ROWS, "reset"]);
    expect(Scene.from_dict(data).to_json()).toBe(varied().to_json());
    expect(published.safeParse(data).error).toBeUndefined();
  });

  test("sums itself up, and builds itself", async () => {
    const objects = { ground: "ground", cable: "rod" };
    expect(varied().summary()).toEqual({ worlds: 3, dt: 0.01, objects, materials: ["soft"], pairs: 1 });
    const sim = await varied().build({ seed: 4, threads: 1 });
    onTestFinished(() => sim.close());
    expect(sim.randomized()).toEqual((await openSim({ seed: 4 }, varied())).randomized());
  });

  test("may be a recipe without a schema", async () => {
    const recipe = { dt: 0.02, objects: [{ add: "ground" }, { add: "rod", name: "cable", ...CABLE, pos: ROWS[0] }] };
    expect(Scene.from_dict(recipe).names()).toEqual(["ground", "cable"]);
    expect(Scene.from_json(JSON.stringify(recipe)).dt).toBe(0.02);
    expect(routes(recipe).cable.route).toBe("rod_vbd");
    expect((await openSim({}, recipe)).get("cable.points")[0]).toEqual(ROWS[0]);
    expect(published.safeParse(recipe).error).toBeUndefined();
    expect(() => Scene.from_dict({ objcts: [] })).toThrow("objcts");
    expect(() => Scene.from_dict({ schema: "alloy.api.scene/1", items: {} })).toThrow("alloy.api.scene/1");
  });

  test("is saved and loaded, and finds its files from another folder", async () => {
    const folder = folderWith({ "cube.obj": cubeObj(0.1) });
    const part = { add: "mesh", name: "part", path: "cube.obj", density: 1000, static: true };
    const path = join(folder, "out", "deep", "scene.json");
    expect(await Scene.from_dict({ objects: [part] }, { base: folder }).save(path)).toBe(path);
    const loaded = await Scene.load(path, { worlds: 2 });
    expect(loaded.to_dict().objects[0].path).toBe("../../cube.obj");
    expectClose((await openSim({}, loaded)).params("part", "mass"), [1, 1], 1e-6);
    expect((await Scene.load(await varied().save(path))).to_json()).toBe(varied().to_json());
  });

  test("says why it cannot be saved or loaded, and leaves nothing behind", async () => {
    const folder = folderWith({ "taken/file": "", "bad.json": "{" });
    expect((await refusal(() => varied().save(join(folder, "taken")), SceneError)).field).toBe("path");
    expect(readdirSync(folder).sort()).toEqual(["bad.json", "taken"]);
    await refusal(() => varied().save(), SceneError);
    await refusal(() => Scene.load(join(folder, "bad.json")), SceneError);
    await refusal(() => Scene.load(join(folder, "none.json")), BuildError);
  });
});

describe("a pos for each world", () => {
  test("places rods, shapes and robots, nested or flat, and again after a reset", async () => {
    const sim = await openSim({ worlds: 3 });
    sim.add_rod("cable", { ...CABLE, pos: ROWS });
    sim.add_sphere("ball", { radius: 0.01, pos: Float64Array.from(ROWS.flat()), collide: false });
    sim.add_robot("arm", { mjcf: lever(), pos: ROWS, collide: false });
    await sim.step(2);
    const state = sim.reset({ redraw: true }).state(["cable.points", "ball.pos", "arm.pos"]);
    expectClose(
      [state["cable.points"].map(([start]) => start), state["ball.pos"], state["arm.pos"]],
      [ROWS, ROWS, ROWS],
    );
  });

  test("gives way to randomize in that coordinate alone", async () => {
    const scene = varied();
    scene.randomize("cable", "x", 7, 8);
    const sim = await openSim({}, scene);
    expect([sim.params("cable", "x").map(Math.floor), sim.params("cable", "y")]).toEqual([
      [7, 7, 7],
      [0, 0, 2],
    ]);
  });

  test("needs a whole row for each world", async () => {
    const scene = varied();
    expect(() => scene.add_sphere("ball", { radius: 1, pos: ROWS.slice(1) })).toThrow("2 row(s), but there are 3");
    expect(() => scene.add_sphere("ball", { radius: 1, pos: ROWS.with(2, [0, 0]) })).toThrow("pos[2] must be");
    expect((await refusal(() => build(scene, { worlds: 4 }), SceneError)).field).toBe("pos");
  });
});

describe('randomize with when: "reset"', () => {
  test("draws anew in the worlds that are reset, and leaves the other fields", async () => {
    const sim = await openSim({}, varied());
    const first = sim.randomized();
    expect(first).toEqual({
      "cable.mass": sim.params("cable", "mass"),
      "cable.friction": sim.params("cable", "friction"),
    });
    const second = sim.reset({ world: 1 }).randomized();
    expect(second["cable.mass"].map((mass, world) => mass === first["cable.mass"][world])).toEqual([true, false, true]);
    const third = sim.reset().randomized();
    expect(third["cable.friction"]).toEqual(first["cable.friction"]);
    const all = [first, third, sim.reset({ redraw: true }).randomized(), sim.reset().randomized()];
    expect(new Set(all.flatMap((drawn) => drawn["cable.mass"])).size).toBe(12);
  });

  test("reaches the solver, on any number of threads", async () => {
    const [drawn, fixed] = [
      await openSim({ threads: 2 }, varied()),
      await openSim({}, { ...varied().to_dict(), randomize: [] }),
    ];
    await drawn.step(2);
    const values = drawn.reset().randomized();
    fixed.set_params("cable", { mass: values["cable.mass"], friction: values["cable.friction"] });
    await Promise.all([drawn.step(5), fixed.step(5)]);
    expect(everything(drawn)).toEqual(everything(fixed));
  });

  test("goes on from a snapshot, and through a later addition", async () => {
    const sim = await openSim({}, varied());
    const saved = await sim.reset().snapshot();
    const next = sim.reset().randomized();
    await sim.restore(saved);
    expect(sim.reset().randomized()).toEqual(next);
    sim.add_sphere("ball", { radius: 0.01, pos: [5, 5, 5], static: true });
    expect(sim.randomized()).toEqual(next);
  });

  test("refuses a value that a reset would draw over, and an unknown time", async () => {
    const sim = await openSim({}, varied());
    expect(() => sim.set_params("cable", { density: 900 })).toThrow("every reset draws mass");
    expect((await refusal(() => sim.randomize("cable", "x", 0, 1, { when: "step" }), SceneError)).field).toBe("when");
    await refusal(() => sim.randomize("cable", "x", 0, 1, "reset"), SceneError);
  });
});

describe("alloy's materials", () => {
  test.each([
    ["stainless_304", 8000, true],
    ["brass_c360", 8500, true],
    ["steel_zinc_plated", 7850, true],
    ["hdpe", 959, false],
    ["ptfe", 2170, false],
    ["pom_acetal", 1410, false],
    ["polycarbonate", 1200, false],
    ["nitrile_70a", 1250, false],
    ["silicone_40a", 1150, false],
    ["glass_soda_lime", 2500, false],
    ["wood_beech", 720, false],
  ])("%s makes a rod that steps", async (material, density, yields) => {
    const sim = await openSim();
    sim.add_rod("rod", { ...CABLE, length: 0.1, material });
    await sim.step(5);
    expect([sim.params("rod", "density"), "rod.plastic_strain" in sim.state(), sim.check().ok]).toEqual([
      [density],
      yields,
      true,
    ]);
    const figures = Object.values(materials()[material]).filter((figure) => typeof figure === "object");
    expect(figures.every(({ source }) => source.includes("alloy"))).toBe(true);
  });

  test("a scene's own material wins over a card, unless the card is in use", async () => {
    const scene = new Scene();
    scene.add_material("ptfe", { like: "ptfe", friction: 0.11 });
    scene.add_rod("tube", { ...CABLE, material: "ptfe", sections: [{ from: 0.5, material: "hdpe" }] });
    const sim = await openSim({}, scene.to_dict());
    expect([sim.params("tube", "friction"), sim.params("tube", "density")]).toEqual([[0.11], [2170]]);
    expect(() => scene.add_material("hdpe", { density: 1 })).toThrow("the name is taken");
    expect(() => scene.add_material("ptfe", { density: 1 })).toThrow("the name is taken");
  });
});

test("what would replace or disguise a user's input is not silent", async () => {
  using warn = vi.spyOn(console, "warn").mockImplementation(() => undefined);
  const scene = new Scene({ worlds: 2 });
  scene.add_box("box", { size: [0.1, 0.1, 0.1], pos: [0, 0.2].map((x) => [x, 0, 1]) });
  for (const field of ["x", "y"]) scene.randomize("box", field, 0, 1);
  expect(warn.mock.calls).toEqual([[expect.stringContaining("each world's own x")]]);
  await expect(scene.save("scene.yaml")).rejects.toThrow("must end in .json");
});
