import { expect, test } from "vitest";
import { resolveFlags } from "../../src/api/flags.ts";
import { Scene, specOf } from "../../src/api/scene/scene.ts";
import { routeScene } from "../../src/routes/router.ts";

const DEFAULTS = { stick_anchor: true, chain_grip: true, impratio: 300, route: "auto" };
const ANCHOR = { restick: 1, partners: 4, cap: 20 };
const UNCOVERED = { gripRule: false, impratio: 1, anchor: undefined };

function routed({ box, flags = {}, options = {}, chain = true }) {
  const scene = new Scene();
  scene.add_rod("held", { length: 0.4, radius: 0.003, clamp: "start" });
  if (chain) scene.add_rod("loose", { length: 0.4, radius: 0.003 });
  if (box) scene.add_box("box", { size: [1, 1, 1], ...box });
  else scene.add_robot("arm", { path: "arm.xml" });
  return routeScene(specOf(scene), resolveFlags({ ...DEFAULTS, ...flags }), options);
}

test("the rule and the anchor cover the chain rods beside something that moves", () => {
  const covered = {
    routes: ["rod_vbd", "chain"],
    chainGrip: [false, true],
    gripRule: true,
    impratio: 300,
    anchor: ANCHOR,
    precise: false,
  };
  for (const box of [undefined, {}, { kinematic: true }]) expect(routed({ box }).plan).toEqual(covered);
  expect(routed({ box: { static: true } }).plan).toMatchObject({ chainGrip: [false, false], ...UNCOVERED });
});

test("a marked shape brings the rule and the anchor without any chain", () => {
  expect(routed({ box: { stick_anchor: true }, chain: false }).plan).toMatchObject({ gripRule: true, anchor: ANCHOR });
});

test("a scene that nothing covers has the same plan whatever the grip flags say", () => {
  const { plan } = routed({ box: {}, chain: false });
  expect(plan).toMatchObject(UNCOVERED);
  expect(routed({ box: {}, chain: false, flags: { stick_anchor: 0, chain_grip: 0, impratio: 30 } }).plan).toEqual(plan);
});

test("flags reach the plan", () => {
  expect(routed({ flags: { stick_anchor: 0, impratio: 30 } }).plan).toMatchObject({
    gripRule: true,
    impratio: 30,
    anchor: undefined,
  });
  expect(routed({ flags: { stick_anchor: { restick: 0.5 } } }).plan.anchor).toEqual({ ...ANCHOR, restick: 0.5 });
  expect(routed({ flags: { chain_grip: 0 } }).plan).toMatchObject({ chainGrip: [false, false], ...UNCOVERED });
  expect(routed({ options: { precise: true } }).plan.precise).toBe(true);
});

test("a loaded robot's notes join its reasons", () => {
  const assets = { robots: new Map([["arm", { notes: ["its file asks for RK4"] }]]) };
  expect(routed({ options: { assets } }).routes.arm.reasons).toContain("its file asks for RK4");
});
