/** The cable of an MJCF file takes the shape that it takes in native MuJoCo, wherever the robot stands. */
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { arc, CASES, composite, farthest, file, level, SECONDS } from "../../bench/mjcf-cables.mjs";
import { expectClose, openSim } from "../support/sims.ts";

/** The file says how native MuJoCo computed these. */
const NATIVE = JSON.parse(readFileSync(new URL("mjcf-cable-shapes.json", import.meta.url), "utf8")).shapes;
const pointsOf = (text: string) => text.split(",").map((point) => point.trim().split(" ").map(Number));

async function loaded(mjcf: string, robot = {}, options = {}) {
  const sim = await openSim(options);
  sim.add_robot("file", { mjcf, ...robot });
  await sim.ready();
  return sim;
}

/** How far the rod ends from native MuJoCo's cable, as a share of that one's sag, and the reasons that it gives. */
async function compare(name: string) {
  const [start, end] = [pointsOf(NATIVE[name].start), pointsOf(NATIVE[name].end)];
  const sim = await loaded(CASES[name]);
  expectClose(sim.get("file_cable.points"), start, 1e-6);
  await sim.run(SECONDS);
  expect(sim.check().problems).toEqual([]);
  const apart = farthest(sim.get("file_cable.points"), end) / farthest(start, end);
  return { apart, reasons: sim.routes().file_cable.reasons.join() };
}

const COARSE_ARC = "a level arc, 20 links";

test.each(Object.keys(CASES).filter((name) => name !== COARSE_ARC))("%s: within 1 % of native MuJoCo", async (name) => {
  expect((await compare(name)).apart).toBeLessThan(0.01);
});

test("a coarse arc that twists differs from MuJoCo's by a share of its joints' bend, and says so", async () => {
  const [coarse, fine] = [await compare(COARSE_ARC), await compare("a level arc, 60 links")];
  expectClose(coarse.apart / fine.apart, 3, 0.5);
  expect(coarse.reasons).toContain("rest bent by up to 0.118 rad");
  expect(fine.reasons).not.toContain("rest bent");
});

test("that coarse arc gives as Castigliano's theorem says of an arc that is half a link shorter at each end", async () => {
  const sim = await loaded(file(composite(arc(20), { damping: 0.1 })), {}, { gravity: [0, 0, 0] });
  const [force, radius, whole] = [1e-3, 0.15, 0.75 * Math.PI];
  sim.apply_wrench("file_cable", { force: [0, 0, force] });
  await sim.run(SECONDS);
  const moment = (Math.PI * 0.005 ** 4) / 4;
  // At the angle a from the tip, the bending moment is F R sin a and the torque is F R (1 - cos a).
  const bending = (a: number) => (a / 2 - Math.sin(2 * a) / 4) / (5e7 * moment);
  const twisting = (a: number) => (1.5 * a - 2 * Math.sin(a) + Math.sin(2 * a) / 4) / (2e7 * 2 * moment);
  const give = (a: number) => force * radius ** 3 * (bending(a) + twisting(a));
  // The polygon is off the arc by the order of a joint's bend squared.
  expectClose(sim.get("file_cable.points").at(-1)[2] / (give(whole - whole / 40) - give(whole / 40)), 1, 0.005);
});

test("a welded cable keeps its EI, and sags as a beam that is half a link shorter", async () => {
  const [links, length, radius, modulus] = [40, 0.3, 0.005, 2e9];
  const geom = `type="cylinder" size="${radius}"`;
  const sim = await loaded(file(composite(level(links, length), { bend: modulus, damping: 2, geom })));
  await sim.run(1);
  const [EI, weight] = [(modulus * Math.PI * radius ** 4) / 4, 1000 * Math.PI * radius ** 2 * 9.81];
  const sag = (weight * (length - length / links / 2) ** 4) / (8 * EI);
  expectClose(sim.params("file_cable", "EI"), [EI]);
  expectClose(sim.get("file_cable.points").at(-1)[2] / -sag, 1, 0.002);
  expectClose(sim.get("file_cable_start.force")[2] / (weight * length), 1, 0.002);
});

test("the bodies that MuJoCo saves for a composite give the same rod", async () => {
  const link = (i: number): string =>
    i === 5
      ? ""
      : `<body pos="${i && 0.06} 0 0">${i ? '<joint type="ball" damping="0.02"/>' : ""}
         <geom type="capsule" size="0.005" fromto="0 0 0 0.06 0 0"/><plugin instance="e"/>${link(i + 1)}</body>`;
  const sim = await loaded(`<mujoco>
    <extension><plugin plugin="mujoco.elasticity.cable">
      <instance name="e"><config key="bend" value="5e7"/><config key="twist" value="2e7"/></instance>
    </plugin></extension>
    <worldbody>${link(0)}</worldbody>
  </mujoco>`);
  await sim.run(SECONDS);
  expectClose(sim.get("file_cable.points"), pointsOf(NATIVE["cantilever, 5 links"].end), 1e-4);
});

describe("the cable goes with its robot", () => {
  test.each(["a strip", "pinned to a slider", "carrying a plug"])("%s, moved and turned", async (name) => {
    const sim = await loaded(CASES[name], { pos: [1, 2, 3], quat_xyzw: [0, 0, Math.SQRT1_2, Math.SQRT1_2] });
    await sim.run(SECONDS);
    const [start, end] = [pointsOf(NATIVE[name].start), pointsOf(NATIVE[name].end)];
    const inFile = sim.get("file_cable.points").map(([x, y, z]) => [y - 2, 1 - x, z - 3]);
    expect(farthest(inFile, end) / farthest(start, end)).toBeLessThan(0.01);
  });

  test("it starts on its link where q puts that, and follows it", async () => {
    const stiff = composite(`${level(6, 0.3)} offset="0.1 0 0"`, { bend: 2e9, damping: 1 });
    const mjcf = file(`<body name="arm"><joint name="turn"/><geom size="0.05"/>${stiff}</body>`);
    const sim = await loaded(mjcf, { q: [Math.PI / 2] }, { gravity: [0, 0, 0] });
    expectClose(sim.get("file_cable.points").at(-1), [0, 0.4, 0], 1e-9);
    sim.set_targets({ "file/turn": Math.PI });
    await sim.run(2);
    expectClose(sim.get("file_cable.points").at(-1), [-0.4, 0, 0], 1e-3);
  });

  test("an end that is connected to a distant site is drawn there", async () => {
    const world = `${composite(level(12, 0.3, "ball"), { bend: 1e5 })}<site name="hook" pos="0.29 0 -0.02"/>`;
    const mjcf = file(world, '<equality><connect name="hung" site1="S_last" site2="hook"/></equality>');
    const sim = await loaded(mjcf, { pos: [0, 0, 1] });
    await sim.run(1);
    expectClose(sim.get("file_cable.points").at(-1), [0.29, 0, 0.98], 1e-4);
    expect(sim.routes().file_cable.reasons.join()).toMatch(/name="hung"> starts 0.022\d* m from its place/);
  });
});

test("a free cable comes to lie on the file's floor", async () => {
  const sim = await loaded(
    file(`<geom type="plane" size="1 1 1"/>${composite(`${level(8, 0.3, "free")} offset="0 0 0.02"`)}`),
  );
  await sim.run(0.5);
  for (const [, , z] of sim.get("file_cable.points")) expectClose(z, 0.005, 2e-4);
});
