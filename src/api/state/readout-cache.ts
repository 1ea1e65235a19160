/** The calling thread's copy of every world's readout, which shows resets and moves before a back end has seen them. */
import { Flag } from "../../health/flags.ts";
import { IDENTITY } from "../../math/quat.ts";
import { distance } from "../../math/vec3.ts";
import { builtReadout, frameAt, placeChildren, shiftOf, writeAtRest } from "../../model/built.ts";
import { Body, Header, Joint, readoutLayout, type ReadoutLayout } from "../../model/readout.ts";
import { afterJoints, compose, invert, type Frame } from "../../model/robot/kinematics.ts";
import { ladenRobot } from "../../model/robot/laden.ts";
import type { RobotModel } from "../../model/robot/robot.ts";
import type { Model } from "../../model/types.ts";
import type { Backend, Command, WorldsCommand } from "../../solvers/backend.ts";

/** What a world reads after a reset. It never changes once made. */
interface ResetState {
  readout: Float64Array;
  params: Float64Array;
  settled: boolean;
}

export interface SavedReadouts {
  data: Float64Array;
  resetStates: ResetState[];
  params: Float64Array[];
}

/** A solver's reading of the built state replaces ours where they differ by more than rounding. */
const ROUNDING = 1e-12;

export class ReadoutCache {
  readonly model: Model;
  readonly layout: ReadoutLayout;
  /** Every world's readout, one after the other. */
  readonly data: Float64Array;
  /** Each world's part of `data`. */
  readonly readouts: Float64Array[];
  /** The parameters in force in each world. */
  params: Float64Array[];
  #resetStates: ResetState[];

  constructor(model: Model, params: Float64Array[]) {
    this.model = model;
    this.layout = readoutLayout(model);
    const { size } = this.layout;
    this.params = params;
    this.data = new Float64Array(size * params.length);
    this.readouts = params.map((_, world) => this.data.subarray(world * size, (world + 1) * size));
    this.#resetStates = params.map((block) => this.#builtResetState(block));
    this.#resetStates.forEach((resetState, world) => this.readouts[world].set(resetState.readout));
  }

  /** Reads what only a solver can compute (energy, overlaps and forces) from a back end that is in the built state. */
  complete(backend: Backend): void {
    const known = this.data.slice();
    backend.read(this.data);
    for (let i = 0; i < known.length; i++) {
      if (i % this.layout.size >= Header.SIZE && Math.abs(this.data[i] - known[i]) < ROUNDING) this.data[i] = known[i];
    }
    this.#resetStates.forEach((resetState, world) => resetState.readout.set(this.readouts[world]));
  }

  /** Takes the energy and health from a back end that has applied commands, but not stepped. */
  refreshHeaders(backend: Backend): void {
    const latest = new Float64Array(this.data.length);
    backend.read(latest);
    const { findings, size } = this.layout;
    for (let at = 0; at < latest.length; at += size) {
      this.data.set(latest.subarray(at, at + Header.SIZE), at);
      this.data.set(latest.subarray(at + findings, at + size), at + findings);
    }
  }

  /**
   * Puts a world's reset state in the cache, and returns the command that resets the back end. If `params` shift an
   * object, the settled state no longer fits, so the world goes back to its built state.
   */
  reset(world: number, params: Float64Array): WorldsCommand {
    const before = this.#resetStates[world].params;
    if (this.model.objects.some((_, object) => distance(shiftOf(params, object), shiftOf(before, object)) > 0)) {
      this.#resetStates[world] = this.#builtResetState(params);
    }
    this.params[world] = params;
    this.readouts[world].set(this.#resetStates[world].readout);
    return { worlds: [world], command: { kind: "reset", params, built: !this.#resetStates[world].settled } };
  }

  /** Makes the present state every world's reset state: without drives, at time 0 and with a clean health record. */
  settle(): void {
    const { bodies } = this.model;
    this.#resetStates = this.readouts.map((present, world) => {
      const readout = present.slice().fill(0, this.layout.findings);
      readout[Header.TIME] = readout[Header.FLAGS] = readout[Header.SEEN_FLAGS] = 0;
      readout[Header.PEAK_PENETRATION] = readout[Header.PENETRATION];
      for (const [index, { carrier }] of bodies.entries()) {
        const at = this.layout.bodies + index * Body.SIZE;
        if (bodies[carrier].kind === "kinematic") writeAtRest(readout, at, frameAt(readout, at));
      }
      return { readout, params: this.params[world], settled: true };
    });
  }

  /** Applies a teleport to the cache, so that reads see it before the back end does. Other commands change nothing. */
  show({ worlds, command }: WorldsCommand): void {
    if (command.kind !== "placeFree" && command.kind !== "placeKinematic" && command.kind !== "joints") return;
    for (const world of worlds) {
      const readout = this.readouts[world];
      if (readout[Header.FLAGS] & Flag.LATCHED) continue;
      const bodies = readout.subarray(this.layout.bodies);
      const before = bodies.slice(0, this.model.robots.length > 0 ? this.model.bodies.length * Body.SIZE : 0);
      const moved = new Set<number>();
      if (command.kind !== "joints") {
        const { pos, quat } = frameAt(bodies, command.body * Body.SIZE);
        writeAtRest(bodies, command.body * Body.SIZE, { pos: command.pos ?? pos, quat: command.quat ?? quat });
        moved.add(command.body);
      }
      for (const robot of this.model.robots) {
        this.#moveLinks(readout, robot, before, moved, command.kind === "joints" ? command : undefined);
      }
      placeChildren(this.model, this.params[world], bodies);
    }
  }

  /** A robot with all that it carries, as it now is in one world. */
  laden(world: number, robot: RobotModel): RobotModel {
    return ladenRobot(this.model, robot, this.params[world], this.readouts[world].subarray(this.layout.bodies));
  }

  save(): SavedReadouts {
    return { data: this.data.slice(), resetStates: [...this.#resetStates], params: [...this.params] };
  }

  restore({ data, resetStates, params }: SavedReadouts): void {
    this.data.set(data);
    this.#resetStates = [...resetStates];
    this.params = [...params];
  }

  #builtResetState(params: Float64Array): ResetState {
    return { readout: builtReadout(this.model, this.layout, params), params, settled: false };
  }

  /**
   * Moves the links that hang from the `moved` bodies or whose joints are set, and adds them to `moved`. `old` has every
   * body as it was. Each link keeps its pose on its parent but for its own joints' change, so ball and free joints stay.
   */
  #moveLinks(
    readout: Float64Array,
    robot: RobotModel,
    old: Float64Array,
    moved: Set<number>,
    command: Extract<Command, { kind: "joints" }> | undefined,
  ): void {
    const bodies = readout.subarray(this.layout.bodies);
    const jointAt = (joint: number): number => this.layout.joints + (robot.firstJoint + joint) * Joint.SIZE;
    const before = robot.joints.map((_, joint) => readout[jointAt(joint) + Joint.Q]);
    const after = [...before];
    const bent = new Set<number>();
    command?.joints.forEach((index, i) => {
      const joint = index - robot.firstJoint;
      if (joint < 0 || joint >= after.length) return;
      readout[jointAt(joint) + Joint.Q] = after[joint] = command.values[i];
      readout[jointAt(joint) + Joint.QD] = 0;
      bent.add(robot.joints[joint].link);
    });
    const still: Frame = { pos: [0, 0, 0], quat: [...IDENTITY] };
    for (let link = 0, body = robot.firstBody; link < robot.links.length; link++, body++) {
      const { parent } = this.model.bodies[body];
      if (!bent.has(link) && !moved.has(parent)) continue;
      const [at, above] = [body * Body.SIZE, parent * Body.SIZE];
      const carried = moved.has(parent) ? compose(frameAt(bodies, above), invert(frameAt(old, above))) : still;
      const unbent = compose(compose(carried, frameAt(old, at)), invert(afterJoints(robot, link, still, before)));
      writeAtRest(bodies, at, afterJoints(robot, link, unbent, after));
      moved.add(body);
    }
  }
}
