/** A change that should alter nothing must keep these bits. After one that should, update them: `npx vitest run hashes -u`. */
import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { build } from "../../src/index.ts";
import { SCENES } from "./scenes.ts";

test.each(Object.keys(SCENES))("%s ends in the stored state, after the stored count of iterations", async (name) => {
  const sim = await SCENES[name](build);
  const state = Object.values(sim.state(undefined, { world: 0 })).flat(3);
  const hash = createHash("sha256").update(Float64Array.from(state)).digest("hex").slice(0, 16);
  const { steps, iterations, halvings } = await sim.stats();
  expect(sim.check().ok).toBe(true);
  expect({ hash, steps, iterations, halvings }).toMatchSnapshot();
  await sim.close();
});
