import { expect, onTestFinished, test } from "vitest";
import { Instance } from "../../src/solvers/mujoco/wasm/instance.ts";
import { guarded, loadMujoco, MujocoError } from "../../src/solvers/mujoco/wasm/module.ts";

async function fallingBall() {
  const xml = '<mujoco><worldbody><body><freejoint/><geom size="0.1"/></body></worldbody></mujoco>';
  const ball = new Instance(await loadMujoco(), xml, {});
  onTestFinished(() => ball.close());
  return ball;
}

test("the module still steps after far more engine errors than its stack could lose", async () => {
  const ball = await fallingBall();
  const { mj, m, d } = ball;
  for (let i = 0; i < 500; i++) expect(() => guarded(mj, () => mj.mj_stateSize(m, -1))).toThrow(MujocoError);
  guarded(mj, () => mj.mj_step(m, d));
  expect(ball.arrays.qvel[2]).toBeCloseTo(-9.81 * 0.002, 12);
  expect((await fallingBall()).nv).toBe(6);
});

test("the arrays outlive the heap's growth, and unnamed parts have empty names", async () => {
  const ball = await fallingBall();
  const before = ball.arrays.qpos;
  before[2] = 7;
  new ball.mj.DoubleBuffer(before.buffer.byteLength / 8).delete();
  expect([before.length, ball.arrays.qpos[2], ball.names("body")]).toEqual([0, 7, ["world", ""]]);
});
