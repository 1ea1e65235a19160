import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";

const asModule = (code: string) => `data:text/javascript,${encodeURIComponent(code)}`;
const REFUSE_MUJOCO = asModule(`export function resolve(name, context, next) {
  if (/mujoco/.test(name)) throw new Error("loads MuJoCo");
  return next(name, context);
}`);

test("elastic rods with static and kinematic shapes never load MuJoCo, and a free body does", async () => {
  const script = `import { register } from "node:module";
    register(${JSON.stringify(REFUSE_MUJOCO)});
    const sim = await (await import("alloy-rods")).build();
    sim.add_ground();
    sim.add_box("cart", { size: [0.1, 0.1, 0.1], pos: [1, 0, 1], kinematic: true });
    sim.add_rod("cable", { length: 0.3, radius: 0.003, pos: [0, 0, 1], clamp: "start" });
    await sim.step();
    console.log(sim.t);
    sim.reset();
    sim.add_sphere("ball", { radius: 0.1, pos: [2, 0, 1] });
    await sim.step().catch((error) => console.log(error.message));`;
  const { stdout } = await promisify(execFile)(process.execPath, ["--input-type=module", "-e", script]);
  expect(stdout).toBe("0.01\nloads MuJoCo\n");
});
