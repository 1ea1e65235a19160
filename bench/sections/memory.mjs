import { GCProfiler, getHeapStatistics } from "node:v8";
import { cable_on_ground, flying_knot, swinging_rope } from "alloy-rods/scenes";
import { buildOnOneCore, bytesInUse, timeRollout, warmMedian } from "../measure.mjs";

export const title = "Memory, with 36 segments";

const MANY_WORLDS = 65;

/** What the heap gained while `job` ran, counting what was collected on the way. */
async function bytesAllocatedBy(job) {
  const profiler = new GCProfiler();
  profiler.start();
  const before = getHeapStatistics().used_heap_size;
  await job();
  const kept = getHeapStatistics().used_heap_size - before;
  const freed = ({ beforeGC, afterGC }) => beforeGC.heapStatistics.usedHeapSize - afterGC.heapStatistics.usedHeapSize;
  return profiler.stop().statistics.reduce((total, collection) => total + freed(collection), kept);
}

/** `start(worlds)` builds a scene with its commands queued. */
async function memoryRow(name, start, seconds) {
  const withSim = async (worlds, use) => {
    const sim = await start(worlds);
    const result = await use(sim);
    sim.close();
    return result;
  };
  const rollout = (sim) => sim.run(seconds);
  await warmMedian(() => withSim(1, (sim) => timeRollout(sim, rollout)));
  const perStep = await withSim(1, async (sim) => {
    // The first period sets up the world.
    await sim.step();
    const before = sim.physics_steps;
    return (await bytesAllocatedBy(() => rollout(sim))) / (sim.physics_steps - before);
  });
  const bytesWith = (worlds) => withSim(worlds, (sim) => rollout(sim).then(bytesInUse));
  const one = await bytesWith(1);
  const perWorld = ((await bytesWith(MANY_WORLDS)) - one) / (MANY_WORLDS - 1);
  return { name, "kB a world": perWorld / 1e3, "bytes allocated a physics step": perStep };
}

export async function measure() {
  const knot = async (trials) => (await flying_knot({ trials, device: "cpu", threads: 1 })).sim;
  const plain = [
    await memoryRow("swinging rope", (worlds) => buildOnOneCore(swinging_rope({ worlds })), 1),
    await memoryRow("cable on the ground", (worlds) => buildOnOneCore(cable_on_ground({ segments: 36, worlds })), 1),
  ];
  // A path is the user's data and has any size, so the target is for worlds without one of their own.
  const most = Math.max(...plain.map((row) => row["kB a world"]));
  return {
    rows: [...plain, await memoryRow("flying knot, each world with its own sampled path", knot, 4)],
    targets: [{ what: "kB for a world of 36 segments, without a path of its own", value: most, at_most: 100 }],
  };
}
