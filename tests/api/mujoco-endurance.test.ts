/** MuJoCo's bindings leak, and its errors corrupt it, unless they are handled with care. */
import { expect } from "vitest";
import { build, BuildError } from "../../src/index.ts";
import { loadMujoco } from "../../src/solvers/mujoco/wasm/module.ts";
import { law, quickOrFull, usb } from "../support/index.ts";
import { cubeObj, lever } from "./robots.ts";

/** MuJoCo's free bytes under an address. Other tests leave gaps of any size, so large blocks fill them first. */
function freeUnder(mj, ceiling) {
  const blocks = [];
  let free = 0;
  for (const doubles of [120_000, 120]) {
    for (let room = Infinity; room > 8 * doubles; free += Math.max(0, Math.min(room, 8 * doubles + 16))) {
      blocks.push(new mj.DoubleBuffer(doubles));
      room = ceiling - blocks.at(-1).GetPointer();
    }
  }
  for (const block of blocks) block.delete();
  return free;
}

/** Bytes lost each time that `action` runs. */
async function leakOf(times: number, action) {
  for (let i = 0; i < 3; i++) await action(i);
  const mj = await loadMujoco();
  const probe = new mj.DoubleBuffer(1);
  const ceiling = probe.GetView().buffer.byteLength + 2 ** 24;
  probe.delete();
  const before = freeUnder(mj, ceiling);
  for (let i = 0; i < times; i++) await action(i);
  return (before - freeUnder(mj, ceiling)) / times;
}

async function busyScene(sim) {
  sim.add_ground();
  sim.add_robot("arm", {
    mjcf: lever("", '<asset><mesh file="cube.obj"/></asset><worldbody><geom type="mesh" mesh="cube"/></worldbody>'),
    files: { "cube.obj": cubeObj(0.1) },
    pos: [0, 0, 1],
  });
  sim.add_sphere("tool", { radius: 0.01, parent: "arm/lever", pos: [0.6, 0, 0] });
  sim.add_rod("cable", { ...usb().options, length: 0.1, segments: 3, pos: [0, 0, 0.003] });
  await sim.step();
  return sim;
}

law("U8 reading contacts at every step leaves memory flat", async (trial) => {
  const sim = await busyScene(await trial.build({ dt: 1 / 800 }));
  const leak = await leakOf(quickOrFull(2000, 100_000), async () => {
    await sim.step();
    expect((await sim.contacts({ world: 0 })).length).toBeGreaterThan(0);
  });
  trial.below("lost in a step", leak, 4, "bytes");
});

law("U8 building and closing scenes leaves memory flat", async (trial) => {
  const leak = await leakOf(quickOrFull(40, 1000), async () => (await busyScene(await build({ threads: 1 }))).close());
  trial.below("lost in a build", leak, 500, "bytes");
});

law("U8 after many failed builds memory is flat and the next build works", async (trial) => {
  const faults = [lever('stifness="1"'), lever("", '<actuator><motor joint="elbow"/></actuator>'), lever('axis2="')];
  const leak = await leakOf(quickOrFull(300, 1000), async (i) => {
    const sim = await build({ threads: 1 });
    sim.add_robot("arm", { mjcf: faults[i % faults.length] });
    await expect(sim.ready()).rejects.toThrow(BuildError);
    sim.close();
  });
  trial.below("lost in a failed build", leak, 500, "bytes");
  await busyScene(await trial.build());
});
