// A task for threads and workers. It waits a little, so that a worker can be caught in the middle of a job.
import { setTimeout } from "node:timers/promises";

export default {
  name: "parabola",
  params: { x: { start: 0, sigma: 1, min: -5 }, y: { start: 0, sigma: 1 } },
  async evaluate(candidates) {
    await setTimeout(Number(process.env.PARABOLA_WAIT ?? 0));
    return candidates.map(({ params: { x, y }, seed }) => ({
      score: -((x - 1) ** 2) - (y + 2) ** 2,
      success: seed % 4 < x,
    }));
  },
};
