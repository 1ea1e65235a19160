/** A gripper whose URDF was written for planning closes on a cable, and holds it by Coulomb's law. */
import { expect, test } from "vitest";
import { inertial, joint, link, urdf } from "../api/robots.ts";
import { contactForce, dataPath, law, NO_DATA, NO_GRAVITY, quickOrFull, usb } from "../support/index.ts";
import { openSim } from "../support/sims.ts";

const MU = 0.5;
const ROUTES = [{ route: "chain" }, { route: "rod_vbd" }];

law(
  "ROS's Robotiq 2F-85 holds a cable against 80 % of 2 mu N, and not 120 %",
  { skip: NO_DATA, fixed: ROUTES },
  async (trial, { route }) => {
    const sim = await trial.build();
    const path = dataPath("robots/robotiq_2f_85_gripper_visualization/urdf/robotiq_arg2f_85_model.urdf");
    // It points down at a cable on the ground, which then drops away.
    sim.add_robot("hand", { path, pos: [0, 0, 0.166], rpy: [Math.PI, 0, 0] });
    sim.add_box("table", { size: [0.3, 0.3, 0.02], pos: [0, 0, -0.01], kinematic: true });
    sim.add_rod("cable", { ...usb().options, length: 0.12, pos: [-0.06, 0, usb().radius], segments: 8, route });
    sim.set_friction("hand", "cable", MU);
    await sim.run(0.5, { targets: { finger_joint: { to: 0.8 } } });
    await sim.run(0.2);
    sim.set_pose("table", { pos: [0, 0, -1] });
    await sim.run(0.1);
    const pads = ["left", "right"].map((side) => contactForce(sim, `hand/${side}_inner_finger_pad`, "cable"));
    const [left, right] = (await Promise.all(pads)).map(([, y]) => Math.abs(y));
    // Robotiq gives 20 to 235 N for the real one.
    trial.above("squeeze", left, 20, "N");
    trial.below("squeeze", left, 235, "N");
    const place = () => sim.get("cable.points")[4][0];
    const pull = (share: number) => sim.apply_wrench("cable", { force: [share * MU * (left + right), 0, 0] });
    for (let tenth = 1; tenth <= 8; tenth++) {
      pull(tenth / 10);
      await sim.run(0.02);
    }
    await sim.run(0.3);
    const held = place();
    await sim.run(quickOrFull(1, 10));
    trial.below("give", Math.abs(held), 5e-4, "m");
    trial.below("creep", Math.abs(place() - held), 1e-6, "m");
    expect(sim.check().ok).toBe(true);
    pull(1.2);
    await sim.run(sim.dt);
    trial.above("slip", place() - held, 1e-3, "m");
  },
);

/** Two sliding fingers, 20 mm apart along y. */
function jaws(effort: number, reach = 0.02) {
  const pad = `<collision><geometry><box size="${2 * reach} 0.01 0.02"/></geometry></collision>`;
  const finger = (name: string, side: number, rest = "") =>
    link(name, inertial(0.02, "0 0 0", 1e-6), pad) +
    joint(
      name,
      "prismatic",
      "palm",
      name,
      `<origin xyz="0 ${0.015 * side} 0"/><axis xyz="0 ${-side} 0"/>`,
      `<limit upper="0.01" effort="${effort}"/>`,
      rest,
    );
  return urdf(link("palm"), finger("left", 1), finger("right", -1, '<mimic joint="left"/>'));
}

law(
  "an effort that would crush a cable gives way to 50 N a finger, or to max_effort",
  { fixed: [{ squeeze: 50 }, { squeeze: 10, max_effort: 20 }, { squeeze: 80, max_effort: 160 }] },
  async (trial, { squeeze, max_effort }) => {
    const sim = await trial.build(NO_GRAVITY);
    sim.add_robot("hand", { urdf: jaws(1000), servos: { left: { max_effort } } });
    sim.add_rod("cable", { ...usb().options, length: 0.1, pos: [-0.05, 0, 0], segments: 6, route: "rod_vbd" });
    await sim.run(0.2, { targets: { left: { to: 0.01 } } });
    await sim.run(0.2);
    trial.near("squeeze", (await contactForce(sim, "hand/right", "cable"))[1], squeeze, { relative: 0.02, unit: "N" });
    expect(sim.routes().hand.reasons.join()).toMatch(/effort of 1000 N on the gripper's joint "left".* 100 N/);
  },
);

test.each([
  ["a gripper with a likely effort", jaws(200)],
  ["a machine too large to be a gripper", jaws(1000, 0.5)],
])("%s keeps its effort", async (_, text) => {
  const sim = await openSim();
  sim.add_robot("hand", { urdf: text });
  await sim.ready();
  expect(sim.routes().hand.reasons.slice(1)).toEqual(["servos are added to left"]);
});
