/** Users' own grip scripts, under the environment's variables. */
import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, test } from "vitest";

test.each(["chain", "rod_vbd", "coupled"])("one grip script holds the cable with ALLOY_ROUTE=%s", async (route) => {
  const script = fileURLToPath(new URL("../../examples/grip-a-cable.mjs", import.meta.url));
  const { stdout } = await promisify(execFile)(process.execPath, [script], {
    env: { ...process.env, ALLOY_ROUTE: route },
  });
  expect(stdout).toContain(`route: ${route}\n`);
  expect(Number(/follow: (\S+)/.exec(stdout)[1])).toBeCloseTo(1, 3);
});

test("one script prints 1.0000 after a 5 s hold, and 0.993 with ALLOY_STICK_ANCHOR=0", async () => {
  const script = `
    import { build } from "alloy-rods";
    import { grip_rig, read_grip, twist_grip } from "alloy-rods/scenes";
    const sim = await build(grip_rig());
    await twist_grip(sim);
    await sim.run(5);
    console.log((await read_grip(sim)).follow.toFixed(4), sim.routes().cable.reasons.join());`;
  const printed = async (ALLOY_STICK_ANCHOR) => {
    const options = { env: { ...process.env, ALLOY_STICK_ANCHOR }, cwd: import.meta.dirname };
    return (await promisify(execFile)(process.execPath, ["--input-type=module", "--eval", script], options)).stdout;
  };
  expect(await printed("")).toMatch(/^1\.0000 .*stick anchor on/);
  expect(await printed("0")).toMatch(/^0\.993\d .*stick anchor off.*ALLOY_STICK_ANCHOR/);
});
