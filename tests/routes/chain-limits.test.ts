/** What the router keeps from the chain, and what it tells about a chain that stays. */
import { describe, expect, test } from "vitest";
import { routes, Scene } from "../../src/index.ts";

const FLAGS = { stick_anchor: true, chain_grip: true, impratio: 300, route: "auto" };

function report(rod, fill?, { flags = {}, ...options } = {}) {
  const scene = new Scene(options);
  scene.add_rod("wire", { length: 0.2, radius: 0.0005, ...rod });
  fill?.(scene);
  const { route, reasons } = routes(scene, { ...FLAGS, ...flags }).wire;
  return { route, why: reasons.join("; ") };
}

const ground = (scene) => scene.add_ground();
const pusher = (scene) => scene.add_sphere("pusher", { radius: 0.01, pos: [0, 1, 0], kinematic: true });
const peg = (scene, y = 0) =>
  scene.add_cylinder("peg", { radius: 0.002, height: 0.1, rpy: [Math.PI / 2, 0, 0], pos: [0.1, y, 0], static: true });

describe("a rod that would move too fast for a chain", () => {
  test("is a thread beside what can handle it, at the usual step", () => {
    const thread = { radius: 0.00025 };
    expect(report(thread, pusher)).toEqual({ route: "rod_vbd", why: expect.stringMatching(/pusher.* 5 radii/) });
    expect(report(thread, ground).route).toBe("chain");
    expect(report(thread, pusher, { physics_step: 1 / 1600 }).route).toBe("chain");
    expect(report({ ...thread, route: "chain" }, pusher).route).toBe("chain");
    expect(report({ radius: 0.00035 }, pusher, { physics_step: 0.005 }).route).toBe("chain");
  });

  test("falls far on something narrow", () => {
    const high = { pos: [0, 0, 1.0025] };
    expect(report(high, peg)).toEqual({
      route: "rod_vbd",
      why: expect.stringMatching(/peg.*4 mm.*fall of 1 m.*4\.43 m/),
    });
    const shelved = (scene) => {
      peg(scene);
      scene.add_box("shelf", { size: [1, 1, 0.01], pos: [0, 0, 0.99], static: true });
    };
    for (const fill of [ground, shelved, (scene) => peg(scene, 0.2)]) expect(report(high, fill).route).toBe("chain");
    expect(report(high, peg, { gravity: [0, 0, 0] }).route).toBe("chain");
    expect(report({ pos: [0, 0, 0.1] }, peg).route).toBe("chain");
    expect(report({ ...high, radius: 0.003 }, peg).route).toBe("chain");
  });
});

describe("a chain's reasons", () => {
  test("name stick_anchor where it would creep, and only there", () => {
    expect(report({}, ground).why).toMatch(/creeps.*stick_anchor: true/);
    for (const { why } of [report({}), report({}, pusher), report({ stick_anchor: true }, ground)]) {
      expect(why).not.toContain("stick_anchor: true");
    }
  });

  test("say how much cheaper rod_vbd would be", () => {
    expect(report({ segments: 36 }, ground).why).toMatch(/36 links.*rod_vbd.* 40 times cheaper/);
    expect(report({ segments: 8 }, ground).why).not.toContain("cheaper");
  });
});

describe("stick_anchor on a rod", () => {
  const marked = { stick_anchor: true };

  test.each([
    [{}, "stick anchor on"],
    [{ stick_anchor: false }, "stick anchor off"],
    [{ chain_grip: false }, "stick anchor off"],
    [{ route: "rod_vbd" }, "stick_anchor has no effect"],
  ])("under the flags %j says: %s", (flags, phrase) => {
    expect(report(marked, ground, { flags }).why).toContain(phrase);
  });

  test("survives a scene file", () => {
    const scene = new Scene();
    scene.add_rod("wire", { length: 0.2, radius: 0.002, ...marked });
    const copy = Scene.from_dict(JSON.parse(JSON.stringify(scene.to_dict())));
    expect(routes(copy, FLAGS).wire.reasons.join()).toContain("stick anchor on");
  });
});

test("a chain that another rod would strike too fast takes rod_vbd, and so do those that it would strike in turn", () => {
  const stack = (gap, radius, top = {}) => {
    const scene = new Scene();
    scene.add_ground();
    [{}, {}, top].forEach((own, i) => {
      const place = i % 2 ? { pos: [0, -0.05, 0], direction: [0, 1, 0] } : { pos: [-0.05, 0, 0] };
      scene.add_rod(`r${i}`, {
        length: 0.1,
        radius,
        ...place,
        pos: place.pos.with(2, radius + i * (2 * radius + gap)),
        ...own,
      });
    });
    return [0, 1, 2].map((i) => routes(scene)[`r${i}`]);
  };
  const copper = { material: "copper_c110" };
  expect(stack(0.03, 0.003).map(({ route }) => route)).toEqual(["chain", "chain", "chain"]);
  expect(stack(0, 0.001, copper).map(({ route }) => route)).toEqual(["chain", "chain", "rod_vbd"]);
  expect(stack(0.03, 0.003, copper).map(({ route }) => route)).toEqual(["rod_vbd", "rod_vbd", "rod_vbd"]);
  expect(stack(0.03, 0.003, copper)[1].reasons[0]).toMatch(/r2 after a fall of 0.03 m, at 0.767 m\/s/);
  expect(stack(0.03, 0.0003)[0].reasons[0]).toMatch(/radii in a step, over the chain's 2/);
});
