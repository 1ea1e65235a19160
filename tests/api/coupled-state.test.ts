import { expect } from "vitest";
import { addGripper } from "../../src/laws/rigs/gripper.ts";
import { inFrameOf } from "../../src/laws/rigs/running.ts";
import { distance, G, law, usb } from "../support/index.ts";

/** A gripper that lifts a cable, with a weight tied to its end, off the ground. */
async function liftingScene(trial, options = {}) {
  const sim = await trial.build(options);
  sim.add_ground();
  sim.add_rod("cable", { ...usb().options, length: 0.3, pos: [0, 0, usb().radius], segments: 16 });
  sim.add_box("plug", { size: [0.02, 0.01, 0.006], mass: 0.01, pos: [0.314, 0, 0.003] });
  sim.attach("boot", { rod: "cable", at: "end", to: "plug", joint: "weld" });
  const hand = addGripper(sim, "hand", { pos: [0.1, 0, 0.011] });
  sim.randomize("cable", "youngs", 5e6, 1e7);
  await sim.ready();
  const grip = async () => {
    hand.close(usb().radius, 5);
    await sim.run(0.2);
    await hand.move(0.2, { lift: 0.1 });
  };
  const carry = async () => {
    await hand.move(0.3, { lift: 0.3, carry: 0.05 });
    return sim.state();
  };
  return { sim, grip, carry };
}

law("a coupled scene replays bit for bit after a reset", async (trial) => {
  const { sim, grip, carry } = await liftingScene(trial);
  await grip();
  const first = await carry();
  trial.above("height of the plug", sim.get("plug.pos")[2], 0.02, "m");
  sim.reset();
  await grip();
  expect(await carry()).toEqual(first);
});

law("a coupled scene replays bit for bit from a snapshot taken in the grip", async (trial) => {
  const { sim, grip, carry } = await liftingScene(trial);
  await grip();
  const snapshot = await sim.snapshot();
  const first = await carry();
  sim.detach("boot");
  await sim.run(0.1);
  await sim.restore(snapshot);
  expect(await carry()).toEqual(first);
});

law(
  "coupled worlds give the same bits on any number of threads, and a reset of one leaves the rest alone",
  async (trial) => {
    const finish = async (threads, resetWorlds) => {
      const { sim, grip, carry } = await liftingScene(trial, { worlds: 3, threads });
      await grip();
      if (resetWorlds) sim.reset({ worlds: resetWorlds });
      await carry();
      return [0, 1, 2].map((world) => sim.state(["cable", "plug", "hand"], { world }));
    };
    const [plain, disturbed] = [await finish(1), await finish(2, [1])];
    expect([disturbed[0], disturbed[2]]).toEqual([plain[0], plain[2]]);
    expect(disturbed[1]).not.toEqual(plain[1]);
    expect(plain[0]).not.toEqual(plain[2]);
  },
);

law(
  "a robot grabs a rod mid-run where it lies, carries it, and drops it",
  { fixed: [{ joint: "pivot" }, { joint: "weld" }] },
  async (trial, { joint }) => {
    const sim = await trial.build();
    sim.add_ground();
    sim.add_rod("cable", { ...usb().options, length: 0.3, pos: [0, 0, 0.02], segments: 16, damping_ratio: 0.5 });
    const hand = addGripper(sim, "hand", { pos: [0.15, 0, 0.05] });
    sim.attach("grab", { rod: "cable", at: 0.5, to: "hand/wrist", joint, active: false });
    await sim.run(0.3);
    const middle = () => sim.get("cable.points")[8];
    const grabbed = inFrameOf(sim, "hand/wrist", middle());
    sim.set_attachment("grab", { active: true });
    await hand.move(1, { lift: 0.3, carry: 0.1 });
    await sim.run(2);
    trial.below("gap", distance(inFrameOf(sim, "hand/wrist", middle()), grabbed), 1e-5, "m");
    trial.near("load", -sim.get("hand/lift.load"), usb().lambda * 0.3 * G, { relative: 0.02, unit: "N" });
    sim.detach("grab");
    await sim.run(1);
    trial.below("height once dropped", middle()[2], 0.03, "m");
  },
);
