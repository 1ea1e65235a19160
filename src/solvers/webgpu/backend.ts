/** The back end that steps worlds on a GPU, one invocation each. Between commands nothing leaves the device. */
import { SimulationError } from "../../base/errors.ts";
import { Flag } from "../../health/flags.ts";
import { Header } from "../../model/readout.ts";
import type { Backend, Command, Job, Order, Outcome, Recording, SavedWorld, Setup, WorldEvent } from "../backend.ts";
import type { Contact } from "../engine.ts";
import { Machine } from "./buffers.ts";
import { Commander, copyMoment, type World } from "./command-writer.ts";
import { listContacts } from "./contacts.ts";
import { openGpu } from "./device.ts";
import { InputTable } from "./input-table.ts";
import { drawBlueprint, type Blueprint } from "./layout.ts";

/** A recording comes back from the device in parcels of about this many numbers. */
const PARCEL_NUMBERS = 2 ** 23;

interface Saved {
  host: World;
  state: Float32Array;
  readout: Float32Array;
}

export class GpuBackend implements Backend {
  private readonly blueprint: Blueprint;
  private readonly machine: Machine;
  private readonly commander: Commander;
  private readonly inputTable: InputTable;
  private readonly queues: Command[][];
  /** The device's readouts as they lie there, in tiles. */
  private readouts = new Float32Array(0);
  private inputsChanged = true;

  /** Throws a `BuildError` without an adapter, and for a scene that the GPU cannot step or hold. */
  static async create(setup: Setup): Promise<GpuBackend> {
    const blueprint = await drawBlueprint(setup);
    return new GpuBackend(blueprint, await Machine.create(await openGpu(), blueprint), setup.params);
  }

  private constructor(blueprint: Blueprint, machine: Machine, params: Float64Array[]) {
    this.blueprint = blueprint;
    this.machine = machine;
    this.commander = new Commander(blueprint, params);
    this.inputTable = new InputTable(blueprint);
    this.queues = params.map(() => []);
  }

  command(orders: readonly Order[]): void {
    for (const { worlds, command } of orders) for (const world of worlds) this.queues[world].push(command);
    this.inputsChanged ||= orders.length > 0;
  }

  async advance({ periods, recording, gripEvents }: Job): Promise<Outcome> {
    if (gripEvents && this.blueprint.plan.anchor) {
      throw new SimulationError("the GPU back end does not report stick and slip events.", {
        fix: 'use device: "cpu"; or remove those listeners, reset, and read `stuck` from contacts().',
      });
    }
    await this.applyCommands();
    const starts = this.commander.worlds.map(({ period }) => period);
    const frames = await this.run(periods, recording);
    await this.fetchReadouts();
    return { frames, events: starts.flatMap((start, world) => this.announcements(world, start)) };
  }

  read(out: Float64Array): void {
    const { size } = this.blueprint.layout;
    for (let world = 0; world < this.queues.length; world++) this.readWorld(world, out.subarray(world * size));
  }

  async contacts(world: number): Promise<Contact[]> {
    const { lanes } = this.machine;
    const { stateSlots, goodAt } = this.blueprint.sizes;
    const lane = world % lanes;
    const tile = await this.machine.download("state", 4 * (world - lane) * stateSlots, 4 * lanes * goodAt);
    return listContacts(this.blueprint, this.untile(tile, lane, goodAt, 4));
  }

  async save(): Promise<SavedWorld[]> {
    const { stateSlots, readoutNumbers } = this.blueprint.sizes;
    const states = await this.machine.download("state", 0, 4 * this.machine.places * stateSlots);
    return this.commander.worlds.map((host, world): Saved => {
      const readout = this.untile(this.readouts, world, readoutNumbers, 1);
      return { host: copyMoment(host), state: this.untile(states, world, stateSlots, 4), readout };
    });
  }

  restore(worlds: SavedWorld[]): void {
    const saved = worlds as Saved[];
    this.readouts = this.tile(
      saved.map(({ readout }) => readout),
      1,
    );
    this.machine.upload("readout", this.readouts);
    this.machine.upload(
      "state",
      this.tile(
        saved.map(({ state }) => state),
        4,
      ),
    );
    this.commander.worlds = saved.map(({ host }) => copyMoment(host));
    for (const queue of this.queues) queue.length = 0;
    this.inputsChanged = true;
  }

  close(): void {
    this.machine.close();
  }

  /** Mostly one round. A command that depends on where an earlier one left its world waits for another. */
  private async applyCommands(): Promise<void> {
    const { commander, machine, inputTable, queues } = this;
    const readout = new Float64Array(this.blueprint.layout.size);
    while (this.inputsChanged) {
      queues.forEach((queue, world) => commander.apply(world, queue, () => this.readWorld(world, readout)));
      const curves = inputTable.curves(commander.worlds);
      if (curves) machine.upload("curves", curves);
      machine.upload("inputs", inputTable.table(commander.worlds));
      const edits = commander.takeEdits();
      if (edits) machine.edit(edits);
      this.inputsChanged = queues.some((queue) => queue.length > 0);
      if (this.inputsChanged) await this.fetchReadouts();
    }
  }

  /** Steps, and gives the recording's frames. */
  private async run(periods: number, recording: Recording | undefined): Promise<Float64Array> {
    const { machine } = this;
    const { worlds = [], columns = [], periods: wanted = [] } = recording ?? {};
    const size = worlds.length * columns.length;
    const frames = new Float64Array(size * wanted.length);
    let done = 0;
    const stepTo = async (period: number): Promise<void> => {
      for (; done < period; done++) await machine.stepPeriod();
    };
    if (frames.length > 0) {
      machine.upload("selection", Int32Array.from([worlds.length, columns.length, ...worlds, ...columns]));
      machine.reserve("recorded", 4 * size);
      const atOnce = Math.ceil(PARCEL_NUMBERS / size);
      for (let first = 0; first < wanted.length; first += atOnce) {
        const some = wanted.slice(first, first + atOnce);
        const parcel = machine.parcel(size * some.length);
        for (const [frame, period] of some.entries()) {
          await stepTo(period);
          machine.dispatch("record", worlds.length);
          machine.copyOut("recorded", 0, parcel, size * frame, size);
        }
        frames.set(await machine.collect(parcel), size * first);
      }
      for (const [column, source] of columns.entries()) {
        for (let at = column; source === Header.TIME && at < frames.length; at += columns.length)
          frames[at] *= this.blueprint.model.dt;
      }
    }
    await stepTo(periods);
    return frames;
  }

  private async fetchReadouts(): Promise<void> {
    this.readouts = await this.machine.download(
      "readout",
      0,
      this.machine.places * this.blueprint.sizes.readoutNumbers,
    );
    for (const [index, world] of this.commander.worlds.entries()) {
      world.period = world.origin + this.readNumber(index, Header.TIME);
      world.frozen = (this.readNumber(index, Header.FLAGS) & Flag.LATCHED) !== 0;
    }
  }

  /** The events that a world has announced since it was at the period `start`. */
  private announcements(index: number, start: number): WorldEvent[] {
    const { announcementsAt, substeps } = this.blueprint.sizes;
    const world = this.commander.worlds[index];
    const events: WorldEvent[] = [];
    for (; world.heard < this.readNumber(index, announcementsAt); world.heard++) {
      const [period, flags] = [1, 2].map((offset) =>
        this.readNumber(index, announcementsAt + 2 * world.heard + offset),
      );
      events.push({ kind: "health", world: index, step: (period - start) * substeps, flags });
    }
    return events;
  }

  private readNumber(world: number, index: number): number {
    return this.readouts[this.placeOf(world, this.blueprint.sizes.readoutNumbers) + this.machine.lanes * index];
  }

  private readWorld(world: number, out: Float64Array): Float64Array {
    const { layout, model, sizes } = this.blueprint;
    const { readouts } = this;
    const { lanes } = this.machine;
    for (let i = 0, at = this.placeOf(world, sizes.readoutNumbers); i < layout.size; i++, at += lanes)
      out[i] = readouts[at];
    out[Header.TIME] *= model.dt;
    return out;
  }

  /** Where the first of a world's `count` items lies. The next ones follow a tile's width apart. */
  private placeOf(world: number, count: number): number {
    const lane = world % this.machine.lanes;
    return (world - lane) * count + lane;
  }

  /** One world's `count` items of `width` numbers. */
  private untile(tiles: Float32Array, world: number, count: number, width: number): Float32Array {
    const [first, { lanes }] = [this.placeOf(world, count), this.machine];
    return new Float32Array(count * width).map(
      (_, i) => tiles[width * (first + lanes * Math.floor(i / width)) + (i % width)],
    );
  }

  private tile(worlds: Float32Array[], width: number): Float32Array<ArrayBuffer> {
    const { lanes, places } = this.machine;
    const tiles = new Float32Array(places * worlds[0].length);
    for (const [world, own] of worlds.entries()) {
      const first = this.placeOf(world, own.length / width);
      own.forEach((value, i) => (tiles[width * (first + lanes * Math.floor(i / width)) + (i % width)] = value));
    }
    return tiles;
  }
}
