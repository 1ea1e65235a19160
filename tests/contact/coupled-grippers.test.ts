import { expect } from "vitest";
import { addGripper, DRIVE_NAMES } from "../../src/laws/rigs/gripper.ts";
import { contactForce, G, law, NO_GRAVITY, nylon, quickOrFull, sum, usb } from "../support/index.ts";

for (const drive of DRIVE_NAMES) {
  law(
    `fingers driven by ${drive} twist a cable and hold it without creep`,
    { fixed: quickOrFull([{ squeeze: 4.2 }], [{ squeeze: 4.2 }, { squeeze: 21 }]) },
    async (trial, { squeeze }) => {
      const sim = await trial.build(NO_GRAVITY);
      sim.add_rod("cable", { ...usb().options, length: 0.4, segments: 20, clamp: "start" });
      const hand = addGripper(sim, "hand", { pos: [0.388, 0, 0], drive });
      await sim.ready();
      hand.close(usb().radius, squeeze);
      await sim.run(0.5);
      const pressing = await contactForce(sim, "hand/right_pad", "cable");
      trial.near("squeeze", pressing[1], squeeze, { relative: 0.1, unit: "N" });
      const before = sum(sim.get("cable.twist"));
      await hand.move(0.5, { roll: 0.3 });
      await sim.run(0.7);
      const follow = () => (sum(sim.get("cable.twist")) - before) / sim.get("hand/roll.q");
      const gripped = follow();
      await sim.run(quickOrFull(1, 20));
      trial.near("follow", gripped, 1, { absolute: 0.002 });
      trial.below("drift", Math.abs(follow() - gripped), 1e-5);
    },
  );
}

law("two robots each lift one end of two cables, and share their weight", async (trial) => {
  const [length, section] = [0.3, nylon(0.003)];
  const sim = await trial.build();
  sim.add_ground();
  // One cable lies on the other, and is held in the same pads.
  sim.add_rod("lower", { ...section.options, length, pos: [0, 0, 0.003], route: "rod_vbd", damping_ratio: 0.5 });
  sim.add_rod("upper", { ...section.options, length, pos: [0, 0, 0.0091], route: "rod_vbd", damping_ratio: 0.5 });
  const hands = [0.05, 0.25].map((x, i) => addGripper(sim, `hand${i}`, { pos: [x, 0, 0.0105] }));
  await sim.ready();
  for (const hand of hands) hand.close(section.radius, 5);
  await sim.run(0.4);
  await sim.run(0.5, { targets: { "hand0/lift": { to: 0.1 }, "hand1/lift": { to: 0.1 } } });
  await sim.run(0.5);
  for (const rod of ["lower", "upper"]) {
    trial.above("height", sim.get(`${rod}/5.pos`)[2], 0.1, "m");
    expect(sim.routes()[rod].coupled_with).toEqual(expect.arrayContaining(["hand0", "hand1"]));
  }
  for (const hand of ["hand0", "hand1"]) {
    trial.near("load", -sim.get(`${hand}/lift.load`), section.lambda * length * G, { relative: 0.02, unit: "N" });
  }
});

law(
  "a free shape rests on two taut ropes, which carry its weight",
  { fixed: ["box", "sphere", "cylinder", "capsule"].map((kind) => ({ kind })) },
  async (trial, { kind }) => {
    const [size, mass, apart] = [0.02, 0.02, 0.01];
    const sim = await trial.build();
    const rail = { ...nylon(0.002).options, length: 0.2, segments: 9, clamp: "both", damping_ratio: 0.7 };
    for (const side of [-1, 1]) sim.add_rod(`rail${side + 1}`, { ...rail, pos: [-0.1, side * apart, 0] });
    const along = { radius: size, height: 0.04, rpy: [0, Math.PI / 2, 0] };
    const shape = {
      box: { half_extents: [size, size, size] },
      sphere: { radius: size },
      cylinder: along,
      capsule: along,
    }[kind];
    const height = kind === "box" ? size + 0.002 : Math.sqrt((size + 0.002) ** 2 - apart ** 2);
    sim[`add_${kind}`]("shape", { ...shape, mass, pos: [0, 0, height + 0.001] });
    await sim.run(0.6);
    trial.near(`height of a ${kind}`, sim.get("shape.pos")[2], height, { absolute: 3e-4, unit: "m" });
    trial.near("support", (await contactForce(sim, "rail", "shape"))[2], mass * G, { relative: 0.01, unit: "N" });
  },
);
