/** Sizes and connects the parts of a {@link RodWorld}. */
import { pairFriction } from "../../model/params.ts";
import type { Plan } from "../../model/plan.ts";
import { WORLD, type Model } from "../../model/types.ts";
import type { Inputs } from "../engine.ts";
import type { Border } from "./border.ts";
import { Collider } from "./contact/collider.ts";
import { contactCapacity, ContactSet } from "./contact/contact-set.ts";
import { examineCapsules } from "./contact/search-rods.ts";
import { HoldLinks } from "./hold-links.ts";
import { Grip, Held, listHolds } from "./hold.ts";
import { GRAVITY } from "./kernel/figure.ts";
import { Kernel } from "./kernel/memory.ts";
import { LinearSystem } from "./linear/system.ts";
import { plasticStateSize, yieldingJoints } from "./plasticity.ts";
import { Properties } from "./properties.ts";
import { RING_LINKS } from "./rings.ts";
import { createState, stateLength, Workspace } from "./state.ts";
import { structureOf } from "./structure.ts";
import { Troubles, type RodWorld } from "./world.ts";

/** How much tighter the `"precision"` profile solves each step. */
const PRECISE_TOLERANCE = 0.1;
/** A contact between two segments ties four blocks. */
const ROD_TERMS = 4;

export function createWorld(model: Model, plan: Plan, inputs: Inputs, border: Border | undefined): RodWorld {
  const rods = model.rods.filter((_, index) => plan.routes[index] !== "chain");
  const rodIndex = Int32Array.from(model.rods, (rod) => rods.indexOf(rod));
  const structure = structureOf(rods);

  // Poses: the model's bodies, then the world, then the border's own.
  const poses = model.bodies.length + 1 + (border?.extraPoses ?? 0);
  const carrierKind = (frame: number): string => model.bodies[model.bodies[frame]?.carrier]?.kind ?? "static";
  const groupOf = (frame: number): number => {
    if (border?.carries(frame)) return border.groupOf(frame);
    return carrierKind(frame) === "kinematic" ? model.bodies[frame].carrier : WORLD;
  };
  const kinematic = Int32Array.from(model.bodies.keys()).filter((body) => carrierKind(body) === "kinematic");
  const movable = Uint8Array.from({ length: poses }, (_, frame) =>
    Number(carrierKind(frame) === "kinematic" || (border?.carries(frame) ?? false)),
  );
  const shapes = model.shapes
    .filter((shape) => shape.collide)
    .map(({ name, object, body, geometry }) => {
      const friction = (rod: number, params: Float64Array): number =>
        pairFriction(model, params, model.rods[rod].object, object);
      return new Collider(geometry, { name, frame: body, group: groupOf(body), friction });
    });

  const holds = listHolds(model, rodIndex, groupOf);
  const holdNumbers = holds.reduce((sum, hold) => sum + Grip.SIZE + Held.SIZE * hold.capacity, 0);
  const rings = Int32Array.from(rods.keys()).filter((rod) => rods[rod].closed);
  const yielding = yieldingJoints(structure);
  const sizes = {
    nodes: structure.nodes,
    rods: rods.length,
    poses,
    holds: holdNumbers,
    plastic: plasticStateSize(yielding),
  };
  const links = HoldLinks.capacity(holds) + RING_LINKS * rings.length + contactCapacity(structure.nodes);
  const terms = links * Math.max(ROD_TERMS, ROD_TERMS / 2 + (border?.termsPerLink ?? 0));
  const capacity = { ...sizes, links, terms, border: border?.size ?? 0, state: stateLength(sizes) };
  const kernel = new Kernel(capacity, (capsule, partner) => examineCapsules(world, capsule, partner));
  const { arrays } = kernel;
  const state = createState(arrays.state, sizes);
  const { position, velocity, lastVelocity, lastMove, strains } = state;
  kernel.show({ position, velocity, lastVelocity, lastMove, strains, startFrames: state.frames });
  for (const name of ["restLength", "radius", "rodStart", "firstPartner", "lastPartner"] as const) {
    arrays[name].set(structure[name]);
  }
  arrays.figures.set(model.gravity, GRAVITY);
  const world: RodWorld = {
    model,
    inputs,
    structure,
    rodIndex,
    rings,
    yielding,
    gravity: Float64Array.from(model.gravity),
    kinematic,
    movable,
    properties: new Properties(structure, model.dt / model.substeps, arrays.properties),
    state,
    work: new Workspace(arrays, poses),
    kernel: kernel.calls,
    system: new LinearSystem(kernel, structure.bandStarts),
    holds,
    contacts: new ContactSet(structure, [...shapes, ...(border?.colliders ?? [])], state.poses.length, arrays),
    border,
    troubles: new Troubles(),
    tolerance: plan.precise ? PRECISE_TOLERANCE : 1,
  };
  return world;
}
