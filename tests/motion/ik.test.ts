import { beforeAll, describe, expect, test } from "vitest";
import { build } from "../../src/index.ts";
import { fromWxyz, rotate } from "../../src/math/quat.ts";
import { seededRandom } from "../../src/math/random.ts";
import { search_mount, solve_ik, solve_ik_path } from "../../src/motion/index.ts";

const range = (count, at) => Array.from({ length: count }, (_, i) => at(i));
const near = (values, digits = 5) => values.map((value) => expect.closeTo(value, digits));

async function kinematicsOf(robot) {
  using sim = await build();
  sim.add_robot("arm", robot);
  await sim.ready();
  return sim.kinematics("arm");
}

/** Links of 0.5 m that turn in the xy plane, one for each joint's range. */
function planarArm(...ranges) {
  const link = (i) =>
    i === ranges.length
      ? ""
      : `<body name="link${i}" pos="${i ? 0.5 : 0} 0 0"><joint name="joint${i}" axis="0 0 1" range="${ranges[i]}"/>
         <geom size="0.02"/>${link(i + 1)}</body>`;
  return kinematicsOf({ mjcf: `<mujoco><compiler angle="radian"/><worldbody>${link(0)}</worldbody></mujoco>` });
}
const tool = (links) => ({ link: `link${links - 1}`, offset: [0.5, 0, 0], local_axis: [1, 0, 0] });

let two, three, xarm;
beforeAll(async () => {
  two = await planarArm("-6 6", "-3 3");
  three = await planarArm("-3 3", "-3 3", "-3 3");
  xarm = await kinematicsOf({ model: "xarm7" });
});

describe("solve_ik", () => {
  test.each([1, -1])("gives the law of cosines' angles on the start's branch (%d)", (elbow) => {
    const { q } = solve_ik(two, { ...tool(2), position: [0.6, 0, 0], start: [0, 0.5 * elbow] });
    expect(q).toEqual(near([-elbow * Math.acos(0.6), 2 * elbow * Math.acos(0.6)]));
  });

  test("stretches toward a target out of reach, and says how far it is", () => {
    const { position, position_error } = solve_ik(two, { ...tool(2), position: [0, 1.5, 0] });
    expect(position).toEqual(near([0, 1, 0], 3));
    expect(position_error).toBeCloseTo(0.5, 5);
  });

  test("stops at a joint's limit, and does its best with the others", async () => {
    const stiff = await planarArm("-3 3", "0 1");
    const { q, position_error } = solve_ik(stiff, { ...tool(2), position: [0.5, 0, 0] });
    expect(q).toEqual([expect.closeTo(-0.5, 4), 1]);
    expect(position_error).toBeCloseTo(Math.cos(0.5) - 0.5, 6);
  });

  test("a redundant arm keeps out of a limit's margin", async () => {
    const tight = await planarArm("-3 3", "0 1", "-3 3");
    const solve = (limit_margin) => solve_ik(tight, { ...tool(3), position: [0.8, 0, 0], limit_margin });
    expect(solve(0).q[1]).toBeGreaterThan(0.8);
    expect(solve(0.3).q[1]).toBeLessThan(0.701);
    expect(solve(0.3).position_error).toBeLessThan(1e-5);
  });

  test("a redundant arm takes the posture if that reaches the target", () => {
    const posture = [-0.8, 1.6, 0.2];
    const { position } = solve_ik(three, { ...tool(3), position: [1, 0, 0], start: posture, axis_weight: 0 });
    const wanted = solve_ik(three, { ...tool(3), position, start: posture }).q;
    const { q } = solve_ik(three, { ...tool(3), position, start: [0, 0.2, 1.5], posture: wanted });
    expect(q).toEqual(near(wanted, 2));
  });

  test("the xArm7 reaches positions and axes that it is known to have", () => {
    const random = seededRandom(1);
    const start = [0, -0.3, 0, 1.2, 0, 0.6, 0];
    for (let i = 0; i < 20; i++) {
      const { pos, quat_wxyz } = xarm.pose(
        start.map((angle) => angle + 1.6 * (random.uniform() - 0.5)),
        "handle_tip",
      );
      const axis = rotate(fromWxyz(quat_wxyz), [0, 0, 1]);
      const found = xarm.pose(solve_ik(xarm, { link: "handle_tip", position: pos, axis, start }).q, "handle_tip");
      expect(found.pos).toEqual(near(pos));
      expect(rotate(fromWxyz(found.quat_wxyz), [0, 0, 1])).toEqual(near(axis, 4));
    }
  });

  test.each([
    ["start", { start: [0] }],
    ["axis", { axis: [0, 0, 0] }],
    ["link", { link: "link9" }],
    ["positon", { positon: [0, 0, 0] }],
  ])("a bad %s is refused", (field, change) => {
    expect(() => solve_ik(two, { ...tool(2), position: [0.5, 0, 0], ...change })).toThrow(
      expect.objectContaining({ field }),
    );
  });
});

test("a path stays on one branch: a whole lap in 8 samples turns the shoulder once and never flips the elbow", () => {
  const angles = range(9, (i) => (i * Math.PI) / 4 - 3);
  const positions = angles.map((angle) => [0.6 * Math.cos(angle), 0.6 * Math.sin(angle), 0]);
  const solved = solve_ik_path(two, { ...tool(2), positions, start: [-4, 2] });
  expect(solved.map(({ q }) => q)).toEqual(
    angles.map((angle) => near([angle - Math.acos(0.6), 2 * Math.acos(0.6)], 3)),
  );
});

describe("search_mount", () => {
  const times = range(11, (i) => i / 10);
  const path = { ...tool(2), times, positions: times.map((time) => [2, time - 0.5, 0]) };

  test("drops mounts out of reach or too near, and ranks the rest by error", () => {
    const candidates = [
      [5, 0, 0],
      [1.4, 0, 0.1],
      [1.9, 0, 0],
      [1.4, 0, 0],
    ];
    const { mounts, pruned } = search_mount(two, { ...path, candidates, clearance: 0.2 });
    expect(pruned).toBe(2);
    expect(mounts.map(({ pos }) => pos)).toEqual([
      [1.4, 0, 0],
      [1.4, 0, 0.1],
    ]);
    expect(mounts[1].peak_error_m).toBeCloseTo(0.1, 5);
  });

  test("by speed, prefers the grid's calmest mount that still tracks", () => {
    const { mounts } = search_mount(two, { ...path, objective: "speed", spacing: 0.25 });
    const tracking = mounts.filter(({ peak_error_m }) => peak_error_m <= 0.005);
    expect(tracking.length).toBeGreaterThan(2);
    expect(mounts[0].pos[2]).toBe(0);
    expect(mounts[0].peak_joint_speed).toBe(Math.min(...tracking.map((mount) => mount.peak_joint_speed)));
  });

  test("says so when the path is longer than the reach", () => {
    const positions = times.map((time) => [5 * time, 0, 0]);
    expect(() => search_mount(two, { ...path, positions })).toThrow(/no mount has the whole path/);
  });
});
