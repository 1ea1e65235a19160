import { expect } from "vitest";
import { addGripper, DRIVE_NAMES } from "../support/grippers.ts";
import {
  contactForce,
  distance,
  G,
  law,
  NO_GRAVITY,
  nylon,
  quickOrFull,
  ramp,
  refine,
  smallest,
  sum,
  usb,
} from "../support/index.ts";

async function pinchedCable(trial) {
  const sim = await trial.build(NO_GRAVITY);
  sim.add_rod("cable", { ...usb().options, length: 0.3, segments: 30, route: "rod_vbd", damping_ratio: 0.7 });
  const hand = addGripper(sim, "hand", { pos: [0.25, 0, 0] });
  sim.set_friction("cable", "hand", 1);
  await sim.ready();
  hand.close(usb().radius, 4);
  await sim.run(0.4);
  const pull = (newtons) => sim.apply_wrench("cable", { force: [newtons, 0, 0], at: "end" });
  await ramp(sim, 0.4, (share) => pull(7.2 * share));
  await sim.run(0.3);
  const slipOver = async (seconds) => {
    const before = sim.get("cable/23.pos");
    await sim.run(seconds);
    return distance(before, sim.get("cable/23.pos"));
  };
  return { pull, slipOver };
}

law("F6 a cable pinched with an 8 N friction limit holds 7.2 N, and slides at 8.8 N", async (trial) => {
  const { pull, slipOver } = await pinchedCable(trial);
  trial.below("creep", await slipOver(quickOrFull(3, 60)), 1e-5, "m");
  pull(8.8);
  trial.above("slip in 0.03 s", await slipOver(0.03), 0.005, "m");
});

law("U1 a 2 m cable, pinched and lifted 0.3 m, slips under 0.1 mm", async (trial) => {
  const radius = 0.004;
  const sim = await trial.build();
  sim.add_ground();
  sim.add_rod("cable", { radius, length: 2, mass: 0.06, segments: 50, pos: [0, 0, radius], route: "rod_vbd" });
  const hand = addGripper(sim, "hand", { pos: [1.02, 0, 0.0105] });
  sim.set_friction("cable", "hand", 0.8);
  await sim.ready();
  hand.close(radius, 5);
  await sim.run(0.4);
  // The pads hold the middle of segment 25.
  const held = () => hand.locate(sim.get("cable/25.pos"));
  const gripped = held();
  await hand.move(1, { lift: 0.3 });
  await sim.run(quickOrFull(2, 10));
  trial.near("height", sim.get("cable/25.pos")[2], 0.3 + radius, { absolute: 0.001, unit: "m" });
  trial.below("slip", distance(held(), gripped), 1e-4, "m");
});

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
  "C4 a chain rod lying on rod_vbd rods sinks under 5 % of the smaller radius",
  { fixed: [{ radius: 0.003 }, { radius: 0.001 }] },
  async (trial, { radius }) => {
    const sim = await trial.build();
    const rail = { ...nylon(radius).options, length: 0.1, direction: [0, 1, 0], segments: 8, clamp: "both" };
    for (const x of [0.04, 0.16]) sim.add_rod(`rail ${x * 100}`, { ...rail, pos: [x, -0.05, 0] });
    const pos = [0, 0.003, radius + usb().radius + 0.001];
    sim.add_rod("cable", { ...usb().options, length: 0.2, pos, segments: 12, route: "chain", damping_ratio: 0.3 });
    await sim.run(1.5);
    const cable = refine(sim.get("cable.points"), 100);
    for (const name of ["rail 4", "rail 16"]) {
      const apart = smallest(
        refine(sim.get(`${name}.points`), 100).map((p) => smallest(cable.map((q) => distance(p, q)))),
      );
      trial.below("depth over the smaller radius", Math.abs(radius + usb().radius - apart) / radius, 0.05);
      const carried = (await contactForce(sim, "cable", name))[2];
      trial.near("load on a rail", -carried, (usb().lambda * 0.2 * G) / 2, { relative: 0.05, unit: "N" });
    }
  },
);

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
