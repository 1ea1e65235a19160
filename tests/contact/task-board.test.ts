/** The task board, with the built-in robots and with the makers' own files. */
import { expect, test } from "vitest";
import { build } from "../../src/index.ts";
import { read_board, task_board, wire_board } from "../../src/scenes/index.ts";
import { dataPath, law, NO_DATA, quickOrFull } from "../support/index.ts";

const UR5E = { path: dataPath("robots", "ur5e", "ur5e.xml"), q: "home", rpy: [0, 0, -Math.PI / 2] };
const on = (...path) => ({ arm: UR5E, gripper: { path: dataPath("robots", ...path), parent: "arm/attachment_site" } });
const RIGS = {
  "the built-in robots": {},
  "a UR5e and the MJCF 2F-85": {
    skip: NO_DATA,
    robots: on("robotiq_2f85", "2f85.xml"),
    fingers: { reach: 0.018, open: { fingers_actuator: 165 }, closed: { fingers_actuator: 255 } },
  },
};

/** The cable's segments that lie in the clips. */
const IN_CLIPS = ["cable/5", "cable/17"];

for (const [name, { skip, robots, fingers }] of Object.entries(RIGS)) {
  law(`${name} wire the board in 95 % of starts`, { skip }, async (trial) => {
    const [seeds, worlds] = quickOrFull([1, 1], [20, 5]);
    let successes = 0;
    for (let seed = 0; seed < seeds; seed++) {
      const sim = await build(task_board({ ...robots, worlds, seed }), { seed, threads: 1 });
      await wire_board(sim, fingers);
      for (let world = 0; world < worlds; world++) successes += Number((await read_board(sim, world)).success);
      sim.close();
    }
    trial.above("success rate", successes / (seeds * worlds), 0.949, "");
  });
}

test("the clips and the socket hold against a light pull, and each part that a hard one frees is a miss", async () => {
  const sim = await build(task_board());
  await sim.ready();
  expect(await read_board(sim)).toMatchObject({ success: false, clipped: [false, false], seated: false });
  await wire_board(sim);
  const wired = await sim.snapshot();
  async function pulled(body, direction, newtons) {
    await sim.restore(wired);
    let reading = await read_board(sim);
    for (let period = 1; period <= 40 && reading.success; period++) {
      sim.apply_wrench(body, { force: direction.map((part) => part * newtons * Math.min(1, period / 25)) });
      await sim.step();
      reading = await read_board(sim);
    }
    return reading;
  }
  // The whole cable and its plug weigh 0.2 N.
  for (const [clip, segment] of IN_CLIPS.entries()) {
    expect((await pulled(segment, [0, 0, 1], 0.4)).success).toBe(true);
    const clipped = [clip !== 0, clip !== 1];
    expect(await pulled(segment, [0, 0, 1], 4)).toMatchObject({ success: false, clipped, seated: true });
  }
  const [w, , , z] = sim.get("socket/shell.quat_wxyz");
  const outwards = [z * z - w * w, -2 * w * z, 0];
  expect((await pulled("plug", outwards, 0.4)).success).toBe(true);
  expect(await pulled("plug", outwards, 4)).toMatchObject({ success: false, clipped: [true, true], seated: false });
  sim.close();
});

test("fingers without friction do not lift the cable", async () => {
  const scene = task_board();
  scene.set_friction("gripper", "cable", 0);
  const sim = await build(scene);
  await wire_board(sim);
  expect(await read_board(sim)).toMatchObject({ success: false, clipped: [false, false] });
  sim.close();
});

test("starts differ by world and by seed, and more worlds leave the first ones as they were", () => {
  const tails = (options) =>
    task_board(options)
      .to_dict()
      .objects.find(({ name }) => name === "cable").pos;
  const three = tails({ worlds: 3 });
  expect(new Set([...three, ...tails({ worlds: 3, seed: 1 })].map(String)).size).toBe(6);
  expect(tails({ worlds: 2 })).toEqual(three.slice(0, 2));
});

test.each([
  [{ arm: { model: "xarm7", pos: [-1, 0, 0] } }, {}, /no nearer to "clip1\/seat"/],
  [{}, { closed: { openin: 0 } }, /openin/],
  [{}, { link: "gripper/pinc" }, /pinc/],
])("wire_board refuses %j with %j before anything moves", async (robots, fingers, cause) => {
  const sim = await build(task_board(robots));
  await expect(wire_board(sim, fingers)).rejects.toThrow(cause);
  expect(sim.t).toBe(0);
  sim.close();
});
