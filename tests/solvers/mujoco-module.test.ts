import { expect, onTestFinished, test } from "vitest";
import { Warning } from "../../src/solvers/mujoco/wasm/enums.ts";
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

test("warnings are counted as the bindings count them", async () => {
  const xml = `<mujoco><worldbody><body><joint name="a"/><geom size="1"/></body></worldbody>
    <actuator><motor joint="a"/></actuator></mujoco>`;
  const wheel = new Instance(await loadMujoco(), xml, {});
  onTestFinished(() => wheel.close());
  for (let i = 0; i < 3; i++) {
    wheel.arrays.ctrl[0] = NaN;
    wheel.mj.mj_forward(wheel.m, wheel.d);
  }
  const kinds = Object.values(Warning);
  expect(kinds.map((kind) => wheel.warningCount(kind))).toEqual(kinds.map((kind) => wheel.d.warning.get(kind).number));
  expect(wheel.warningCount(Warning.BAD_CONTROL)).toBe(3);
});
