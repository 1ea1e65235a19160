/** The `rod_vbd` solver as an {@link Engine}: every rod that is not a chain, among static and kinematic shapes. */
import { IDENTITY } from "../../math/quat.ts";
import { pairFriction, Param } from "../../model/params.ts";
import type { Plan } from "../../model/plan.ts";
import { Body, readoutLayout, type ReadoutLayout } from "../../model/readout.ts";
import type { Model } from "../../model/types.ts";
import type { EngineCommand } from "../commands.ts";
import type { Contact, Engine, Inputs } from "../engine.ts";
import type { Border } from "./border.ts";
import { Memory } from "./contact/contact-set.ts";
import { rememberContacts } from "./contact/memory.ts";
import { findContacts } from "./contact/search.ts";
import { createWorld } from "./create-world.ts";
import { bodiesStay, isAtRest } from "./doze.ts";
import { copyAt, POSE_QUAT, POSE_SIZE } from "../../math/flat.ts";
import { HoldLinks } from "./hold-links.ts";
import { Grip, keepGripInPlace, markRigid, takeHold } from "./hold.ts";
import { evaluateAtRest, listContacts, measureRods, readRods } from "./report.ts";
import { Strain } from "./state.ts";
import { stepRods } from "./step.ts";
import type { RodWorld } from "./world.ts";

export class RodEngine implements Engine {
  private readonly world: RodWorld;
  private readonly holdLinks: HoldLinks;
  private readonly layout: ReadoutLayout;
  private readonly params: Float64Array;
  /** The segments that welds make rigid: those that the properties were made for, and scratch. */
  private readonly rigid: Uint8Array;
  private readonly nextRigid: Uint8Array;
  /** Every period ends in {@link measure}, which wakes the rods. */
  private dozing = false;

  /** With a `border`, rigid bodies that have their own dynamics are solved together with the rods. */
  constructor(model: Model, plan: Plan, inputs: Inputs, border?: Border) {
    this.world = createWorld(model, plan, inputs, border);
    this.holdLinks = new HoldLinks(this.world);
    this.layout = readoutLayout(model);
    this.params = new Float64Array(Param.SIZE * model.objects.length);
    this.rigid = new Uint8Array(this.world.structure.nodes);
    this.nextRigid = new Uint8Array(this.world.structure.nodes);
  }

  configure(params: Float64Array): void {
    const { model, structure, properties, contacts } = this.world;
    this.params.set(params);
    properties.update(params, this.rigid);
    const row = structure.rods.length + contacts.colliders.length;
    structure.rods.forEach((rod, index) => {
      const rods = structure.rods.map((other) => pairFriction(model, params, rod.object, other.object));
      const shapes = contacts.colliders.map(({ placement }) => placement.friction(model.rods.indexOf(rod), params));
      contacts.friction.set([...rods, ...shapes], row * index);
    });
  }

  initialise(): void {
    const { model, structure, state, contacts, holds, troubles } = this.world;
    state.all.fill(0);
    contacts.forget();
    troubles.clear();
    structure.rods.forEach((rod, index) => {
      for (let i = 0, at = 4 * structure.rodStart[index]; i <= rod.segments; i++, at += 4) {
        const shift = Param.SIZE * rod.object + Param.SHIFT;
        for (let k = 0; k < 3; k++) state.position[at + k] = rod.nodes[3 * i + k] + this.params[shift + k];
        state.strains[at + Strain.TWIST] = rod.builtTwist[i - 1] ?? 0;
        if (i === rod.segments) break;
        copyAt(state.frames, at, rod.frames, 4 * i, 4);
        state.strains[at + Strain.LENGTH] = state.strains[at + Strain.LAST_LENGTH] = rod.restLength[i];
      }
    });
    state.poses.set(IDENTITY, POSE_SIZE * model.bodies.length + POSE_QUAT);
    this.readPoses();
    evaluateAtRest(this.world);
    for (const hold of holds) {
      state.holds[hold.base + Grip.AT] = hold.at;
      state.holds[hold.base + Grip.MAX_FORCE] = Infinity;
      if (hold.active) takeHold(this.world, hold);
      if (hold.active && hold.offset) state.holds.set(hold.offset, hold.base + Grip.OFFSET);
    }
    this.refreshJoints();
    this.takeStock();
  }

  private readPoses(): void {
    const { model, inputs, state, border } = this.world;
    for (let body = 0; body < model.bodies.length; body++) {
      copyAt(state.poses, POSE_SIZE * body, inputs.bodies, Body.SIZE * body + Body.POS, POSE_SIZE);
    }
    border?.writePoses(state.poses);
  }

  /** A joint's length depends on the welds beside it. */
  private refreshJoints(): void {
    markRigid(this.world, this.nextRigid);
    if (this.nextRigid.every((rigid, node) => rigid === this.rigid[node])) return;
    this.rigid.set(this.nextRigid);
    this.world.properties.update(this.params, this.rigid);
  }

  /** Finds the contacts after something has been put in place, and gives new overlaps time to open. */
  private takeStock(): void {
    const { system, contacts } = this.world;
    evaluateAtRest(this.world);
    system.clearLinks();
    contacts.begin();
    contacts.forgiving = true;
    findContacts(this.world);
    rememberContacts(this.world);
    contacts.forgiving = false;
  }

  stateSize(): number {
    return this.world.state.all.length + 1 + Memory.SIZE * this.world.contacts.remembered;
  }

  save(out: Float64Array, offset: number): void {
    const { state, contacts } = this.world;
    const end = offset + state.all.length;
    out.set(state.all, offset);
    out[end] = contacts.remembered;
    copyAt(out, end + 1, contacts.memory, 0, Memory.SIZE * contacts.remembered);
  }

  load(saved: Float64Array, offset: number): void {
    const { state, contacts, troubles } = this.world;
    const end = offset + state.all.length;
    state.all.set(saved.subarray(offset, end));
    contacts.forget();
    copyAt(contacts.memory, 0, saved, end + 1, Memory.SIZE * saved[end]);
    while (contacts.remembered < saved[end]) contacts.remember();
    troubles.clear();
    this.refreshJoints();
  }

  command(command: EngineCommand): void {
    if (command.kind !== "attachment") return;
    const hold = this.world.holds.find(({ attachment }) => attachment === command.index);
    if (!hold) return;
    const grip = this.world.state.holds.subarray(hold.base);
    const wasActive = grip[Grip.ACTIVE] !== 0;
    const active = command.active ?? wasActive;
    const moved = command.at !== undefined && command.at !== grip[Grip.AT];
    grip[Grip.AT] = command.at ?? grip[Grip.AT];
    grip[Grip.MAX_FORCE] = command.maxForce ?? grip[Grip.MAX_FORCE];
    grip[Grip.ACTIVE] = Number(active);
    if (active !== wasActive || (active && moved)) {
      evaluateAtRest(this.world);
      if (active) takeHold(this.world, hold);
      this.refreshJoints();
      this.takeStock();
    }
    if (active && command.offset) grip.set(command.offset, Grip.OFFSET);
  }

  /** It takes in every body that has been moved at once, so it needs no index. */
  teleported(): void {
    const { state, holds } = this.world;
    const before = state.poses.slice();
    this.readPoses();
    for (const hold of holds) {
      const pose = POSE_SIZE * hold.frame;
      const moved = before.subarray(pose, pose + POSE_SIZE).some((value, k) => value !== state.poses[pose + k]);
      if (moved && state.holds[hold.base + Grip.ACTIVE] !== 0) keepGripInPlace(this.world, hold, before);
    }
    this.takeStock();
  }

  step(): void {
    if (this.dozing && bodiesStay(this.world)) return;
    stepRods(this.world, this.holdLinks);
    this.dozing = isAtRest(this.world);
  }

  measure(vitals: Float64Array): void {
    this.dozing = false;
    measureRods(this.world, vitals);
  }

  read(readout: Float64Array): void {
    readRods(this.world, this.layout, readout);
  }

  contacts(): Contact[] {
    return listContacts(this.world);
  }

  /** The kernel's memory goes with the last reference to it. */
  close(): void {
    this.world.contacts.forget();
  }
}
