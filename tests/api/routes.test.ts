import fc from "fast-check";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { build, routes, Scene } from "../../src/index.ts";
import { shippedLaws } from "../support/index.ts";

shippedLaws(["routes"]);

const CABLE = { length: 0.4, radius: 0.003 };
const VARIABLES = [
  "ALLOY_STICK_ANCHOR",
  "ALLOY_CHAIN_GRIP",
  "ALLOY_IMPRATIO",
  "ALLOY_ROUTE",
  "ALLOY_DEVICE",
  "ALLOY_THREADS",
];

beforeEach(() => VARIABLES.forEach((name) => vi.stubEnv(name, undefined)));
afterEach(() => vi.unstubAllEnvs());

function sceneWith(rod = {}, fill?) {
  const scene = new Scene();
  scene.add_rod("cable", { ...CABLE, ...rod });
  fill?.(scene);
  return scene;
}

/** The robot's file does not exist: routing must not need it. */
const hand = (scene) => scene.add_robot("hand", { path: "hand.xml" });
const why = (scene, flags?, name = "cable") => routes(scene, flags)[name].reasons.join("; ");
const refusal = (field, fix = "") =>
  expect.objectContaining({ name: "SceneError", field, fix: expect.stringContaining(fix) });

describe("the routing rule", () => {
  test("a short, free, elastic rod is a chain, with the numbers that decided", () => {
    expect(routes(sceneWith()).cable).toEqual({
      route: "chain",
      solver: "mujoco",
      reasons: [expect.stringMatching(/0\.4 m.*0\.115 m.* 5,/)],
    });
  });

  test.each([
    [{ clamp: "start" }, "a clamp at the start"],
    [{ clamp: "end" }, "a clamp at the end"],
    [{ clamp: "both" }, "a clamp at both ends"],
    [{ material: "copper_c110" }, "copper_c110 yields at 69 MPa"],
    [{ tip: { mass: 0.02 } }, "tip"],
    [{ closed: true }, "closed"],
    [{ twist: 1 }, "twist"],
    [{ air_drag: 1.2 }, "air_drag"],
    [{ EA: 100 }, "EA"],
    [{ stretch_damping: 0 }, "stretch_damping"],
    [{ rest: "straight" }, "rest"],
    [
      {
        rest: [
          [0, 0, 0],
          [1, 0, 0],
          [1, 1, 0],
        ],
      },
      "rest",
    ],
    [{ length: 10 }, "is 89, over the chain's 40"],
  ])("%j needs rod_vbd", (options, reason) => {
    expect(routes(sceneWith(options)).cable).toMatchObject({ route: "rod_vbd", solver: "vbd" });
    expect(why(sceneWith(options))).toContain(reason);
  });

  test("options that ask for nothing, or that a chain has, leave it a chain", () => {
    const options = { twist: 0, air_drag: 0, closed: false, rest: "built", EI: 1e-3, GJ: 1e-3, bend_damping: 1e-6 };
    expect(routes(sceneWith(options)).cable.route).toBe("chain");
  });

  test("the chain ends at 39 bending lengths, whatever the segments, the gravity and the drawn values", () => {
    const holds = (bendingLength, segments, over) => {
      const length = bendingLength * (over ? 39.01 : 38.99);
      const scene = new Scene({ gravity: [0, 0, 0] });
      scene.add_rod("cable", { length, segments, radius: 0.001, mass: length / 9.81, EI: bendingLength ** 3 });
      scene.randomize("cable", "EI", 1e-9, 1e3);
      expect(routes(scene).cable.route).toBe(over ? "rod_vbd" : "chain");
    };
    const bendingLengths = fc.double({ min: 0.001, max: 2, noNaN: true });
    fc.assert(fc.property(bendingLengths, fc.integer({ min: 3, max: 128 }), fc.boolean(), holds), {
      seed: 1,
      numRuns: 40,
    });
  });

  test.each([
    ["world", "rod_vbd"],
    ["post", "rod_vbd"],
    ["handle", "rod_vbd"],
    ["grip", "rod_vbd"],
    ["weight", "coupled"],
    ["hook", "coupled"],
    ["hand/wrist", "coupled"],
    ["tool", "coupled"],
  ])("an attachment to %s, active or not, gives %s", (to, route) => {
    const scene = sceneWith({}, hand);
    const shapes = {
      post: { static: true },
      handle: { kinematic: true },
      grip: { parent: "handle" },
      weight: {},
      hook: { parent: "weight" },
      tool: { parent: "hand/wrist" },
    };
    for (const [name, options] of Object.entries(shapes)) scene.add_sphere(name, { radius: 0.01, ...options });
    scene.attach("tie", { rod: "cable", at: "end", to, active: false });
    const all = routes(scene);
    expect(all.cable).toMatchObject({
      route,
      solver: route === "coupled" ? "vbd+mujoco" : "vbd",
      coupled_with: ["hand", "weight"],
    });
    expect(Object.keys(shapes).map((name) => all[name].route)).toEqual([
      "static",
      "static",
      "static",
      "rigid",
      "rigid",
      "rigid",
    ]);
  });

  test("coupled_with lists chains too, and is absent when nothing moves", () => {
    expect(routes(sceneWith({ clamp: "start" }, (scene) => scene.add_ground())).cable).not.toHaveProperty(
      "coupled_with",
    );
    expect(routes(sceneWith({ clamp: "start" }, (scene) => scene.add_rod("loose", CABLE))).cable.coupled_with).toEqual([
      "loose",
    ]);
  });

  test("a curved rod says when it is stress-free as built", () => {
    const bent = {
      length: undefined,
      points: [
        [0, 0, 0],
        [0.2, 0, 0],
        [0.2, 0.2, 0],
      ],
    };
    expect(why(sceneWith(bent))).toContain("stress-free as built");
    expect(why(sceneWith({ ...bent, rest: "straight" }))).not.toContain("stress-free as built");
    expect(why(sceneWith({ direction: [1, 2, 3], pos: [100, 0, 0] }))).not.toContain("stress-free as built");
  });
});

describe("a rod's own route", () => {
  test("comes first, and a clamped chain welds its first link", () => {
    const scene = sceneWith({ clamp: "start", route: "chain" });
    expect(routes(scene, { route: "rod_vbd" }).cable.route).toBe("chain");
    expect(why(scene, { route: "rod_vbd" })).toMatch(/has no effect.*link 0 welded/);
    expect(routes(sceneWith({ route: "coupled" }, hand)).cable.route).toBe("coupled");
  });

  test("a chain of a metal says that it will not yield", () => {
    expect(why(sceneWith({ material: "steel_carbon", route: "chain" }))).toMatch(/yields.*stays elastic/);
  });

  test("is refused when it cannot work", () => {
    expect(() => sceneWith({ route: "chain", clamp: "end" })).toThrow(refusal("clamp", 'route: "rod_vbd"'));
    expect(() => sceneWith({ route: "chain", tip: { mass: 1 } })).toThrow(refusal("tip"));
    expect(() => sceneWith({ route: "chain" }).attach("tie", { rod: "cable", at: 0 })).toThrow(refusal("route"));
    expect(() => routes(sceneWith({ route: "coupled" }))).toThrow(refusal("route"));
  });

  test("a chain takes 128 segments and no more", () => {
    expect(routes(sceneWith({ segments: 128 })).cable.route).toBe("chain");
    expect(() => routes(sceneWith({ segments: 129 }))).toThrow(refusal("segments", 'route: "rod_vbd"'));
    expect(routes(sceneWith({ segments: 129, route: "rod_vbd" })).cable.route).toBe("rod_vbd");
  });
});

describe("flags and variables", () => {
  test("ALLOY_ROUTE runs one grip scene on all three routes", () => {
    for (const route of ["chain", "rod_vbd", "coupled"]) {
      vi.stubEnv("ALLOY_ROUTE", ` ${route.toUpperCase()} `);
      const { cable } = routes(sceneWith({ clamp: "start" }, hand));
      expect([cable.route, cable.reasons[0]]).toEqual([route, expect.stringContaining("ALLOY_ROUTE")]);
    }
  });

  test.each([
    ["chain", { clamp: "both" }, "rod_vbd"],
    ["chain", { material: "copper_c110" }, "rod_vbd"],
    ["coupled", {}, "chain"],
  ])("ALLOY_ROUTE=%s passes over %j, and says so", (flagged, options, route) => {
    vi.stubEnv("ALLOY_ROUTE", flagged);
    expect(routes(sceneWith(options)).cable.route).toBe(route);
    expect(why(sceneWith(options))).toContain(`ALLOY_ROUTE=${flagged} has no effect`);
  });

  test("a chain beside a robot gets the rule and the anchor, and alone it gets neither", () => {
    expect(why(sceneWith({}, hand))).toMatch(/chain grip beside hand.*impratio 300.*stick anchor on/);
    expect(why(sceneWith({}, (scene) => scene.add_ground()))).not.toMatch(/chain grip|stick anchor/);
  });

  test.each([
    ...["0", "off", " False ", "NO"].map((value) => [value, "stick anchor off (ALLOY_STICK_ANCHOR=0)"]),
    ...["1", "On", "true", "yes\n"].map((value) => [value, "stick anchor on (ALLOY_STICK_ANCHOR=1)"]),
    ...["", " "].map((value) => [value, "stick anchor on:"]),
  ])("ALLOY_STICK_ANCHOR=%j gives %s", (value, reason) => {
    vi.stubEnv("ALLOY_STICK_ANCHOR", value);
    expect(why(sceneWith({}, hand))).toContain(reason);
  });

  test("ALLOY_CHAIN_GRIP=0 takes the anchor and the impratio with it", () => {
    vi.stubEnv("ALLOY_IMPRATIO", "3e1");
    expect(why(sceneWith({}, hand))).toContain("impratio 30 (ALLOY_IMPRATIO=30)");
    vi.stubEnv("ALLOY_CHAIN_GRIP", "0");
    expect(why(sceneWith({}, hand))).toMatch(/ALLOY_CHAIN_GRIP=0.*stick anchor off.*ALLOY_IMPRATIO=30 has no effect/);
    expect(why(sceneWith({}, hand))).not.toContain("chain grip beside");
  });

  test("a flag that does not reach a rod has no effect", () => {
    vi.stubEnv("ALLOY_STICK_ANCHOR", "0");
    for (const scene of [sceneWith(), sceneWith({ clamp: "start" }, hand)])
      expect(why(scene)).toContain("ALLOY_STICK_ANCHOR=0 has no effect");
  });

  test("a marked shape says whether it is anchored", () => {
    const scene = new Scene();
    scene.add_box("cube", { size: [1, 1, 1], stick_anchor: true });
    expect([why(scene, {}, "cube"), why(scene, { stick_anchor: 0 }, "cube")]).toEqual([
      expect.stringContaining("stick anchor on"),
      expect.stringContaining("stick anchor off"),
    ]);
  });

  test("an argument beats a variable, even a bad one", () => {
    vi.stubEnv("ALLOY_STICK_ANCHOR", "maybe");
    expect(why(sceneWith({}, hand), { stick_anchor: { restick: 0.5 } })).toMatch(/stick anchor on.*under 50 %/);
  });

  test.each([
    ["ALLOY_STICK_ANCHOR", "2"],
    ["ALLOY_CHAIN_GRIP", "maybe"],
    ...["0", "-3", "0x10", "1e999", "300x"].map((value) => ["ALLOY_IMPRATIO", value]),
    ["ALLOY_ROUTE", "vbd"],
    ["ALLOY_DEVICE", "cuda"],
    ["ALLOY_THREADS", "1.5"],
  ])("%s=%s is refused by name", async (name, value) => {
    vi.stubEnv(name, value);
    await expect(build()).rejects.toEqual(refusal(name, name));
  });

  test.each([
    [{ stickAnchor: 0 }, "stickAnchor", '"stick_anchor"'],
    [{ stick_anchor: { restick: 2 } }, "stick_anchor.restick", "0.5"],
    [{ chain_grip: "off" }, "chain_grip", "true or false"],
    [{ impratio: 0 }, "impratio", "positive"],
    [{ route: "vbd" }, "route", '"rod_vbd"'],
  ])("the flags %j are refused", (flags, field, fix) => {
    expect(() => routes(sceneWith(), flags)).toThrow(refusal(field, fix));
  });

  test("a Sim reads the variables at build, shows what is in force, and routes at once", async () => {
    vi.stubEnv("ALLOY_ROUTE", "rod_vbd");
    using sim = await build({ flags: { stick_anchor: 0 } });
    vi.stubEnv("ALLOY_ROUTE", "chain");
    sim.add_rod("cable", CABLE);
    expect(sim.routes().cable.route).toBe("rod_vbd");
    expect(sim.flags).toEqual({ stick_anchor: false, chain_grip: true, impratio: 300, route: "rod_vbd" });
    expect(routes(sceneWith(), sim.flags).cable.route).toBe("rod_vbd");
  });
});
