/** Saves and restores a sim's whole state. */
import { SimulationError } from "../base/errors.ts";
import { digest } from "../base/hash.ts";
import { show } from "../base/validate.ts";
import { SOLVER_VERSION } from "../generated/version.ts";
import type { SavedWorld } from "../solvers/backend.ts";
import type { Runtime } from "./runtime.ts";
import type { CompiledScene } from "./scene/compiled-scene.ts";
import type { SavedRandomizer } from "./scene/randomizer.ts";
import type { SavedReadouts } from "./state/readout-cache.ts";

const SCHEMA = "alloy-rods.snapshot/1";

/**
 * The whole state of every world. It survives `structuredClone`, `postMessage` and `v8.serialize`, but not JSON, and
 * fits any sim of the same scene, flags and device, whatever its number of threads. It is for the version of the
 * library that made it, and any other refuses it.
 */
export interface Snapshot {
  /** The format and its version. */
  readonly schema: "alloy-rods.snapshot/1";
  /** Names the version of the solvers whose state it holds. */
  readonly version?: string;
  /** A digest of the compiled scene, the flags in force and the device. */
  readonly scene: string;
  /** The sim's time in seconds. */
  readonly t: number;
  /** A digest of `data`. */
  readonly checksum: string;
  /** The state, which only `restore` reads. */
  readonly data: unknown;
}

interface Contents {
  periods: number;
  worlds: SavedWorld[];
  cache: SavedReadouts;
  randomizer: SavedRandomizer;
}

const sceneDigests = new WeakMap<CompiledScene, string>();

function sceneDigest(runtime: Runtime): string {
  const { compiled } = runtime;
  const known =
    sceneDigests.get(compiled) ?? digest([SOLVER_VERSION, compiled.model, runtime.route().plan, runtime.choice.device]);
  sceneDigests.set(compiled, known);
  return known;
}

export function snapshot(runtime: Runtime): Promise<Snapshot> {
  return runtime.queue.take("snapshot", false, async () => {
    await runtime.ready();
    if (runtime.fault) throw runtime.fault;
    await runtime.sync();
    const { periods, compiled } = runtime;
    const worlds = await runtime.backend.save();
    const data: Contents = { periods, worlds, cache: compiled.cache.save(), randomizer: compiled.randomizer.save() };
    return {
      schema: SCHEMA,
      version: SOLVER_VERSION,
      scene: sceneDigest(runtime),
      t: periods * compiled.model.dt,
      checksum: digest(data),
      data,
    };
  });
}

export function restore(runtime: Runtime, saved: Snapshot): Promise<void> {
  const refuse = (problem: string, fix: string): SimulationError =>
    new SimulationError(`restore: ${problem}.`, { field: "snapshot", fix });
  return runtime.queue.take("restore", true, async () => {
    if (saved?.schema !== SCHEMA) {
      const problem = `this is no snapshot of the format "${SCHEMA}", got ${show(saved?.schema ?? saved)}`;
      throw refuse(problem, "give the result of await sim.snapshot(), from this version of the library.");
    }
    if (saved.version !== SOLVER_VERSION) {
      throw refuse(
        "the snapshot is from another version of the library",
        "restore it with the version that made it, or run the scene again. Scene files and recordings open in every version.",
      );
    }
    await runtime.ready();
    if (saved.scene !== sceneDigest(runtime)) {
      throw refuse(
        "the snapshot is of another scene",
        "restore it into a sim with the same scene, worlds, flags and device.",
      );
    }
    if (saved.checksum !== digest(saved.data)) {
      throw refuse(
        "the snapshot is damaged",
        "keep a snapshot unchanged; store it with v8.serialize or structuredClone, not as JSON.",
      );
    }
    const { periods, worlds, cache, randomizer } = saved.data as Contents;
    runtime.flushCommands();
    await runtime.backend.restore(worlds);
    runtime.compiled.cache.restore(cache);
    runtime.compiled.randomizer.restore(randomizer);
    runtime.periods = periods;
    runtime.fault = undefined;
  });
}
