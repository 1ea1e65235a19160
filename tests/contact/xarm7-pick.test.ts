import { inFrameOf } from "../../src/laws/rigs/running.ts";
import { dataPath, distance, law, NO_DATA, quickOrFull, smallest, usb } from "../support/index.ts";

const REACH = 0.35;

/** Angles of the shoulder, elbow and wrist that put the tool point at (REACH, 0, height), pointing down. */
function reachDown({ joints, pose }, height) {
  const angles = ([shoulder, elbow]) => ({ joint2: shoulder, joint4: elbow, joint6: elbow - shoulder });
  const miss = (guess) => {
    const q = joints.map((joint) => angles(guess)[joint.replace("arm/", "")] ?? 0);
    const [x, , z] = pose(q, "link_tcp").pos;
    return [x - REACH, z - height];
  };
  let [shoulder, elbow] = [0, 0.5];
  for (let iteration = 0; iteration < 20; iteration++) {
    const [x, z] = miss([shoulder, elbow]);
    const slope = (nudged) => miss(nudged).map((value, axis) => (value - [x, z][axis]) / 1e-6);
    const [[a, c], [b, d]] = [slope([shoulder + 1e-6, elbow]), slope([shoulder, elbow + 1e-6])];
    shoulder -= (d * x - b * z) / (a * d - b * c);
    elbow -= (a * z - c * x) / (a * d - b * c);
  }
  return angles([shoulder, elbow]);
}

const rampTo = (values) => ({
  targets: Object.fromEntries(Object.entries(values).map(([joint, to]) => [joint, { to }])),
});

law("the real xArm7's mesh fingers pick a cable off the ground, and hold it", { skip: NO_DATA }, async (trial) => {
  const sim = await trial.build();
  sim.add_ground();
  sim.add_rod("cable", {
    ...usb().options,
    length: 0.3,
    pos: [REACH - 0.15, 0, usb().radius],
    segments: 20,
    route: "rod_vbd",
  });
  const q = { joint2: -0.3, joint4: 0.6, joint6: 0.9 };
  sim.add_robot("arm", { path: dataPath("xarm_description", "xarm7.urdf"), q, gravity_compensation: true });
  await sim.ready();
  const arm = sim.kinematics("arm");
  sim.set_joints({ ...reachDown(arm, 0.05), drive_joint: 0 });
  await sim.run(0.5, rampTo(reachDown(arm, 0.0035)));
  await sim.run(0.6, rampTo({ drive_joint: 0.85 }));
  await sim.run(0.3);
  const held = () => inFrameOf(sim, "arm/left_finger", sim.get("cable.points")[10]);
  const gripped = held();
  await sim.run(1, rampTo(reachDown(arm, 0.25)));
  await sim.run(quickOrFull(1, 10));
  trial.above("lowest point", smallest(sim.get("cable.points").map(([, , z]) => z)), 0.05, "m");
  trial.below("slip", distance(held(), gripped), 1e-4, "m");
});
