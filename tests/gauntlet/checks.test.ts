/** The gauntlet's checks pass a right scene, and fail it once the scene or its result is spoiled. */
import { expect, test } from "vitest";
import { judge, passes, perform, setScene } from "../../scripts/gauntlet/trial.mjs";
import { Scene } from "../../src/index.ts";

const cable = { material: "cable_usb_composite", radius: 0.003, length: 0.4 };
const SCENES = {
  drop: { cable, height: 0.1, tilt: 0, heading: 0, curve: 0, obstacle: "none", size: 0.05, offset: 0 },
  drape: { cable, over: "bar", barRadius: 0.002, gap: 0.2, offset: 0 },
  pile: { cables: [0, 0.1].map((askew) => ({ ...cable, aside: 0.02, askew })), gap: 0.01 },
  push: { cable, tool: "paddle", width: 0.02, speed: 0.5, offset: 0 },
  pull: { cable, pins: 0, pinRadius: 0.002, friction: 0.4, ofFriction: 2 },
  load: { cable, cables: 2, side: 0.05, mass: 0.05, height: 0.001, along: 0, across: 0 },
  weight: { cable, mass: 0.1, hung: "tip", joint: "pivot", angle: 0 },
  haul: { cable, rollerRadius: 0.05, mass: 0.1, friction: 0.4, speed: 0.1 },
  shake: { cable, hertz: 3, amplitude: 0.03, upwards: 0, joint: "pivot" },
  ring: { cable, ringRadius: 0.05, pegRadius: 0.005, tilt: 0, height: 0.02 },
  grip: { cable, friction: 0.8, padWidth: 0.02, padMass: 0.03, squeeze: 3, at: 0.5, lift: 0.05 },
};

/** Plays a scene on finely cut elastic rods, after `spoil` has changed it behind the checks' backs. */
async function played(family, spoil?) {
  const set = setScene({ family, parameters: SCENES[family] });
  const data = structuredClone(set.stage.scene.to_dict());
  for (const object of data.objects)
    if (object.add === "rod") Object.assign(object, { route: "rod_vbd", segments: 48 });
  spoil?.(data, (name) => data.objects.find((object) => object.name === name));
  set.stage.scene = Scene.from_dict(data);
  return { checks: set.checks, ...(await perform(set)) };
}

const unflagged = ({ checks, frames }) => judge(checks, { frames, invalid: false, flags: [], problems: [] });

function expectCaught(run, reason) {
  expect(unflagged(run)).toEqual({
    outcome: "silently wrong",
    reasons: expect.arrayContaining([expect.stringMatching(reason)]),
  });
}

test.each(Object.keys(SCENES))("a right %s passes", async (family) => {
  expect(unflagged(await played(family))).toEqual({ outcome: "right", reasons: [] });
});

test.each([
  ["drop", "weak gravity", /fell/, (data) => (data.gravity = [0, 0, -6])],
  ["drop", "a lower floor", /into the floor/, (_, named) => (named("ground").z = -0.0025)],
  ["drape", "a bar that stops nothing", /passed through bar/, (_, named) => (named("bar").collide = false)],
  ["ring", "a peg that stops nothing", /passed through peg/, (_, named) => (named("peg").collide = false)],
  ["push", "a paddle that moves nothing", /behind paddle/, (_, named) => (named("paddle").collide = false)],
  ["pile", "a thinner cable", /into cable0/, (_, named) => (named("cable1").radius = 0.0005)],
  ["pull", "more friction", /travel/, (data) => (data.frictions[0].mu = 0.6)],
  ["load", "a block that is too thin", /into block/, (_, named) => (named("block").size = [0.05, 0.05, 0.024])],
  ["weight", "5 % more mass", /hook's force/, (_, named) => (named("cable").tip.mass = 0.105)],
  ["weight", "a softer cable", /stretch/, (_, named) => (named("cable").EA = 170)],
  ["haul", "more friction", /hand's pull/, (data) => (data.frictions[0].mu = 0.8)],
  ["grip", "slippery fingers", /from the grip/, (data) => (data.frictions[0].mu = 0.001)],
])("a %s with %s is caught", async (family, _, reason, spoil) => {
  expectCaught(await played(family, spoil), reason);
});

const moveRod = (name, move) => (frame) => (frame.points[name] = frame.points[name].map(move));
const raised =
  (by) =>
  ([x, y, z]) => [x, y, z + by];

test.each([
  ["drop", "a rise above its start", /gained the energy/, moveRod("cable", raised(0.12))],
  ["drop", "a bounce", /rebounds/, moveRod("cable", raised(0.05))],
  ["drop", "a shorter cable", /changed its length/, moveRod("cable", ([x, y, z]) => [0.9 * x, y, z])],
  ["drop", "a NaN", /not finite/, moveRod("cable", raised(NaN))],
  ["pile", "cables that swapped places", /ends under/, moveRod("cable0", raised(0.015))],
  ["load", "a bounce", /rebounds/, ({ poses }) => (poses.block.pos = raised(0.008)(poses.block.pos))],
  ["shake", "a cable that came loose", /where it is held/, moveRod("cable", raised(-0.005))],
  ["shake", "a cable thrown aside", /gained the energy/, moveRod("cable", ([x, y, z], i) => [x, y + 0.002 * i, z])],
  ["ring", "a gap", /is open/, moveRod("ring", (point, i) => raised(i ? 0 : 0.003)(point))],
])("a %s that ends with %s is caught", async (family, _, reason, doctor) => {
  const run = await played(family);
  doctor(run.frames.at(-1));
  expectCaught(run, reason);
});

test("health decides only whether the user was told", () => {
  const outcome = (said) =>
    judge([() => "wrong"], { frames: [], invalid: false, flags: [], problems: [], ...said }).outcome;
  expect(outcome({})).toBe("silently wrong");
  expect(outcome({ flags: ["PEN_WARN"] })).toBe("warned");
  expect(outcome({ problems: ["too few segments"] })).toBe("warned");
  expect(outcome({ invalid: true, flags: ["TUNNEL"] })).toBe("INVALID");
});

test("a run fails for one silently wrong scene, or for over 0.5 % INVALID", () => {
  const run = (outcome, count) => Array.from({ length: 1000 }, (_, i) => ({ outcome: i < count ? outcome : "warned" }));
  expect([run("INVALID", 5), run("INVALID", 6), run("silently wrong", 1)].map(passes)).toEqual([true, false, false]);
});
