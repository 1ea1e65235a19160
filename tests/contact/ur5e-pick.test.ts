/** The makers' own files, unedited: a UR5e with either of Robotiq's 2F-85 grippers on its flange. */
import { solve_ik } from "../../src/motion/index.ts";
import { add, dataPath, distance, dot, inFrameOf, law, NO_DATA, quickOrFull, smallest, usb } from "../support/index.ts";

const GRIPPERS = {
  MJCF: {
    path: dataPath("robots", "robotiq_2f85", "2f85.xml"),
    palm: "gripper/base",
    close: (sim, share) => sim.set_controls({ fingers_actuator: 255 * share }),
  },
  URDF: {
    path: dataPath("robots", "robotiq_2f_85_gripper_visualization", "urdf", "robotiq_arg2f_85_model.urdf"),
    palm: "gripper/robotiq_arg2f_base_link",
    close: (sim, share) => sim.set_targets({ finger_joint: 0.8 * share }),
  },
};
/** From each palm's origin to the closed fingers' tips, in metres. */
const REACH = { MJCF: 0.163, URDF: 0.162 };
const SPOT = [-0.1, 0.5, 0];
const MU = 0.6;

const cases = Object.keys(GRIPPERS).flatMap((file) => ["chain", "rod_vbd"].map((route) => ({ file, route })));

for (const { file, route } of cases) {
  law(
    `a UR5e with the ${file} 2F-85 picks a cable off a table on ${route}, and holds 80 % of 2 μ N`,
    { skip: NO_DATA },
    async (trial) => {
      const { path, palm, close } = GRIPPERS[file];
      const sim = await trial.build();
      sim.add_robot("arm", { path: dataPath("robots", "ur5e", "ur5e.xml"), q: "home" });
      sim.add_robot("gripper", { path, parent: "arm/attachment_site" });
      sim.add_box("table", { size: [0.6, 0.4, 0.04], pos: add(SPOT, [0, 0, -0.02]), static: true });
      sim.add_rod("cable", {
        ...usb().options,
        length: 0.2,
        segments: 11,
        pos: add(SPOT, [-0.1, 0, usb().radius]),
        route,
      });
      // The wrist could not bear the pull of the stronger gripper's grip, so its reaction goes to the palm, by way of this point.
      sim.add_sphere("reaction", { radius: 0.001, parent: palm, pos: [0, 0, REACH[file] - 0.002], collide: false });
      sim.set_friction("cable", "gripper", MU);
      await sim.ready();
      const arm = sim.kinematics("arm");
      const above = (height) => {
        const start = arm.joints.map((joint) => sim.get(`${joint}.q`));
        const position = add(SPOT, [0, 0, height + REACH[file]]);
        const { q } = solve_ik(arm, { link: palm, position, quat_wxyz: [0, 1, 0, 0], start });
        return Object.fromEntries(arm.joints.map((joint, i) => [joint, q[i]]));
      };
      const moveTo = (q, seconds) =>
        sim.run(seconds, { targets: Object.fromEntries(Object.entries(q).map(([joint, to]) => [joint, { to }])) });

      // The file's servos droop by a centimetre, so the arm aims again by what it missed.
      sim.set_joints(above(0.05));
      await sim.run(0.3);
      const droop = 0.05 + REACH[file] - sim.get(`${palm}.pos`)[2];
      await moveTo(above(0.001 + droop), 0.4);
      for (let period = 1; period <= 50; period++) {
        close(sim, period / 50);
        await sim.step();
      }
      await sim.run(0.4);
      await moveTo(above(0.2), 0.8);
      await sim.run(0.5);
      trial.above("lowest point", smallest(sim.get("cable.points").map(([, , z]) => z)), 0.05, "m");

      const onCable = (await sim.contacts()).filter(
        ({ a, b }) => `${a} ${b}`.includes("cable") && `${a} ${b}`.includes("gripper"),
      );
      const squeeze = onCable.reduce((sum, { force, normal }) => sum + dot(force, normal), 0) / 2;
      trial.above("squeeze", squeeze, 10, "N");
      const held = () => inFrameOf(sim, palm, sim.get("cable/5.pos"));
      const gripped = held();
      for (let period = 1; period <= 50; period++) {
        const pull = (period / 50) * 0.8 * 2 * MU * squeeze;
        sim.apply_wrench("cable/5", { force: [pull, 0, 0] });
        sim.apply_wrench("reaction", { force: [-pull, 0, 0] });
        await sim.step();
      }
      await sim.run(0.5);
      const loaded = held();
      await sim.run(quickOrFull(0.5, 20));
      trial.below("give under the load", distance(loaded, gripped), 1e-3, "m");
      trial.below("creep", distance(held(), loaded), 5e-6, "m");
    },
  );
}
