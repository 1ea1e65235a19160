/** Building a scene takes work in proportion to its size. Work is counted as the entries of arrays that are gone through. */
import { expect, test } from "vitest";
import { build, Scene } from "../../src/index.ts";

const SCANS = [
  ...["concat", "every", "filter", "find", "findIndex", "flatMap", "forEach", "includes", "indexOf", "map"],
  ...["reduce", "slice", "some", Symbol.iterator],
];

async function entriesScanned(work) {
  let entries = 0;
  const originals = SCANS.map((name) => Array.prototype[name]);
  for (let i = 0; i < SCANS.length; i++) {
    Array.prototype[SCANS[i]] = function (...args) {
      entries += this.length;
      return Reflect.apply(originals[i], this, args);
    };
  }
  try {
    await work();
  } finally {
    for (let i = 0; i < SCANS.length; i++) Array.prototype[SCANS[i]] = originals[i];
  }
  return entries;
}

/** The work of each stage for this many free balls, every fourth of which carries another. */
async function stagesFor(balls) {
  const sim = await build({ threads: 1 });
  const add = await entriesScanned(() => {
    sim.add_ground();
    for (let i = 0; i < balls; i++) {
      sim.add_sphere(`ball${i}`, { radius: 0.01, pos: [0.1 * i, 0, 1] });
      if (i % 4 === 0) sim.add_sphere(`knob${i}`, { radius: 0.01, pos: [0, 0, 0.02], parent: `ball${i}` });
    }
  });
  const route = await entriesScanned(() => sim.routes());
  const compile = await entriesScanned(() => sim.names());
  const ready = await entriesScanned(() => sim.ready());
  const read = await entriesScanned(() => sim.state());
  sim.close();
  return { add, route, compile, ready, read };
}

test("four times the free bodies take four times the work, at every stage", async () => {
  await stagesFor(4);
  const [few, many] = [await stagesFor(100), await stagesFor(400)];
  for (const stage of Object.keys(few)) expect.soft(many[stage] / few[stage], stage).toBeLessThan(4.2);
});

test("a scene and the sims built from it grow apart, and a refused object leaves its name free", async () => {
  const scene = new Scene();
  scene.add_ground();
  scene.add_sphere("first", { radius: 0.01, pos: [0, 0, 1], kinematic: true });
  const sim = await build(scene);
  scene.add_box("second", { size: [1, 1, 1], static: true });
  expect(() => sim.add_sphere("knob", { radius: 0.01, parent: "second" })).toThrow(/nothing of that name/);
  const chain = { length: 1, radius: 0.002, segments: 500, route: "chain" };
  expect(() => scene.add_rod("third", chain)).toThrow(/chain/);
  scene.add_sphere("third", { radius: 0.01 });
  sim.add_sphere("second", { radius: 0.01, pos: [1, 0, 1] });
  expect(scene.summary().objects).toEqual({ ground: "ground", first: "sphere", second: "box", third: "sphere" });
  expect(Object.keys(sim.routes())).toEqual(["ground", "first", "second"]);
  expect(sim.get("second.pos")).toEqual([1, 0, 1]);
  sim.close();
});
