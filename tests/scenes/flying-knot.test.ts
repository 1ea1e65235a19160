import { describe, expect, test } from "vitest";
import { perturb } from "../../src/flying-knot/scene/trial.ts";
import { seededRandom } from "../../src/math/random.ts";
import { distance } from "../../src/math/vec3.ts";
import { bezier } from "../../src/motion/index.ts";
import { flying_knot, throw_command } from "../../src/scenes/index.ts";

const near = (values, digits) => values.map((value) => expect.closeTo(value, digits));
const brief = { settle: 0.1, flight: 0.1, lift: 0.2, hold: 0.1 };
const briefly = (name, change = {}) => ({ ...throw_command({ command: name }), sequence: brief, ...change });

async function withKnot(options, use) {
  const knot = await flying_knot({ threads: 1, ...options });
  try {
    return await use(knot);
  } finally {
    knot.sim.close();
  }
}

describe("the sequence", () => {
  test("the rope's root follows the curve, the cinch and the lift", async () => {
    const cinch = { offset: [0, 0.1, 0], delay: 0, duration: 0.05 };
    const command = briefly("digitized", { root: "pivot", cinch, sequence: { ...brief, lift: 1 } });
    const curve = bezier(command.control_points, { duration: 0.7 });
    await withKnot({ command }, async ({ sim, run }) => {
      await sim.run(0.4);
      expect(sim.get("rope.points")[0]).toEqual(near(curve.position(0.3), 4));
      const { simulated_s, trials } = await run();
      const [x, y, z] = curve.position(0.7);
      expect(simulated_s).toBeCloseTo(2, 9);
      expect(trials[0].points[0]).toEqual(near([x + 0.12, y + 0.1, z + 0.55], 4));
    });
  });

  test.each([20, 36, 50, 72])("at %d segments the steered length is 1/36 of the rope, and trails", async (segments) => {
    // At a steady 1.25 m/s along x the lean is 1/2, so the root points back and down at 45 degrees.
    const command = briefly("report", {
      control_points: [
        [0, 0, 2],
        [0.5, 0, 2],
      ],
      duration: 0.4,
      segments,
    });
    await withKnot({ command }, async ({ sim }) => {
      await sim.run(0.3);
      const points = sim.get("rope.points");
      const leg = 1.1 / 36 / Math.SQRT2;
      expect(points).toHaveLength(segments + 1);
      expect(points[Math.round(segments / 36)]).toEqual(near([0.25 - leg, 0, 2 - leg], 4));
    });
  });

  test("a throw in joint space moves the root as the arm's tip would move", async () => {
    // With these angles the handle points straight down, 0.206 m from joint 1's axis.
    const control_points = [
      [0, 0, 0, 0, 0, 0, 0],
      [Math.PI / 2, 0, 0, 0, 0, 0, 0],
    ];
    const command = briefly("report", {
      space: "joint",
      control_points,
      root: "pivot",
      duration: 0.5,
      mount: [0, 0, 2],
    });
    await withKnot({ command }, async ({ sim }) => {
      await sim.run(0.6);
      expect(sim.get("rope.points")[0]).toEqual(near([0, 0.206, 2 + 0.1205 - 0.15], 3));
    });
  });
});

describe("trials", () => {
  test("perturb points by 1 mm and masses by 2 %, and keep tied points tied", () => {
    const command = briefly("report", {
      control_points: [
        [0, 0, 2],
        [0, 0, 2],
        [1, 0, 2],
      ],
    });
    const drawn = Array.from({ length: 2000 }, (_, seed) => perturb(command, seededRandom(seed)));
    const spread = (of) => Math.sqrt(drawn.reduce((sum, one) => sum + (of(one) - of(command)) ** 2, 0) / drawn.length);
    expect(spread((one) => one.control_points[2][1]) / 1e-3).toBeCloseTo(1, 1);
    expect(spread((one) => one.tip_mass) / 1e-3).toBeCloseTo(1, 1);
    expect(spread((one) => one.rope.mass_per_length) / 1e-3).toBeCloseTo(1, 1);
    expect(drawn[0].control_points[1]).toEqual(drawn[0].control_points[0]);
  });

  test("differ by seed and index, but not by their number, the threads or a restart", async () => {
    const ends = ({ trials }) => trials.map(({ points }) => points.at(-1));
    const thrown = (options) =>
      withKnot({ command: briefly("report"), ...options }, async ({ run }) => ends(await run()));
    const three = await thrown({ trials: 3, seed: 1 });
    expect(distance(three[0], three[1])).toBeGreaterThan(1e-4);
    expect(await thrown({ trials: 1, seed: 2 })).not.toEqual(three.slice(0, 1));
    expect(await thrown({ trials: 2, seed: 1, threads: 2 })).toEqual(three.slice(0, 2));
    await withKnot({ command: briefly("report"), trials: 1, seed: 1 }, async ({ sim, run, restart }) => {
      expect(sim.params("rope", "tip_mass")[0]).not.toBe(0.05);
      await run();
      restart();
      expect(ends(await run())).toEqual(three.slice(0, 1));
    });
  });
});

describe("the arm", () => {
  test("a kinematic arm's peaks are those of its curve, and the rope stays on its tip", async () => {
    // Joint 1 turns by 1 rad on a smoothstep of 0.5 s: at most 1.5 / 0.5 rad/s and 6 / 0.25 rad/s².
    const control_points = [0, 0, 1, 1].map((angle) => [angle, -0.3, 0, 1.2, 0, 0.6, 0]);
    const sequence = { ...brief, lift_offset: [0, 0, 0] };
    const command = briefly("searched", {
      space: "joint",
      control_points,
      duration: 0.5,
      sequence,
      cinch: undefined,
      ik: {},
    });
    const { arm } = await withKnot({ command, arm: "kinematic" }, ({ run }) => run());
    expect(arm.peak_joint_speed).toBeCloseTo(3, 2);
    expect(arm.peak_joint_acceleration / 24).toBeCloseTo(1, 1);
    expect(arm.peak_tip_error_m).toBeLessThan(1e-5);
    expect(arm.max_attachment_gap).toBeLessThan(1e-5);
  });

  test("the dynamic arm carries the rope's weight on a base that never moves", async () => {
    await withKnot({ arm: "dynamic" }, async ({ sim, command }) => {
      const base = `${sim.kinematics("arm").links[0]}.pos`;
      await sim.run(1);
      const { links, joints, jacobian } = sim.kinematics("arm");
      const lever = jacobian(
        joints.map((joint) => sim.get(`${joint}.q`)),
        links.at(-1),
      )[2][1];
      expect(sim.get(`${joints[1]}.load`) / (-9.81 * (0.055 + command.tip_mass) * lever)).toBeCloseTo(1, 1);
      const { data } = (await sim.run(1.5, { record: [base] })).array(base);
      expect([...data]).toEqual([...data].map((_, i) => command.mount[i % 3]));
    });
  });
});
