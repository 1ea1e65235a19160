/** The contact law and the warm start, on one short rod that lies on the ground. */
import { expect, test } from "vitest";
import { KNEE } from "../../src/solvers/rod/settings.ts";
import { kernelOf } from "./support.ts";

const RADIUS = 0.003;

async function lying() {
  const parts = await kernelOf((scene) => {
    scene.add_ground();
    scene.add_rod("rod", { length: 0.1, radius: RADIUS, segments: 4, pos: [0, 0, RADIUS], route: "rod_vbd" });
  });
  for (let step = 0; step < 40; step++) parts.engine.step();
  return parts;
}

test("the force is the stated spring and damper along the normal, and the trial force scaled onto the cone across it", async () => {
  const { kernel, world } = await lying();
  const contact = world.contacts.list.at(0);
  const { force } = world.system.constraints.at(world.contacts.firstConstraint);
  const knee = KNEE * RADIUS;
  for (const depth of [0.3 * knee, 4 * knee]) {
    const springForce = contact.stiffness * (depth + (2 * Math.max(0, depth - knee) ** 2) / knee);
    const damped = { springForce, damper: 500, lastDepth: depth - 1e-4 };
    const normalForce = springForce + 0.05;
    const limit = contact.mu * normalForce;
    for (const share of [0.5, 3]) {
      const slip = (share * limit) / contact.frictionStiffness;
      const trial = { warmFriction1: 0.6 * share * limit, warmFriction2: 0, slip1: 0, slip2: -0.8 * slip };
      Object.assign(contact, { gap: -depth, normalForce, laggedNormalForce: normalForce, sticking: false, ...trial });
      Object.assign(contact, damped);
      kernel.assemble(world.address);
      const held = Math.min(share, 1);
      expect(force.x / normalForce).toBeCloseTo(1, 6);
      expect([force.y / limit, force.z / limit]).toEqual([
        expect.closeTo(-0.6 * held, 9),
        expect.closeTo(0.8 * held, 9),
      ]);
    }
  }
});

test("a cached force goes only to a contact with the same feature of its partner", async () => {
  const carriedOver = async (feature) => {
    const { kernel, world } = await lying();
    for (const { key } of world.state.cache.first(world.state.cacheCount)) key.feature = feature;
    kernel.refreshContacts(world.address);
    return world.contacts.list.first(world.contacts.count).filter(({ fresh }) => !fresh).length;
  };
  expect(await carriedOver(0)).toBeGreaterThan(4);
  expect(await carriedOver(1)).toBe(0);
});
