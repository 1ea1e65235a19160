/** Everything that the stages of a step share. */
import type { Model } from "../../model/types.ts";
import type { Inputs } from "../engine.ts";
import type { Border } from "./border.ts";
import type { ContactSet } from "./contact/contact-set.ts";
import type { Hold } from "./hold.ts";
import type { KernelCalls } from "./kernel/memory.ts";
import type { LinearSystem } from "./linear/system.ts";
import type { Properties } from "./properties.ts";
import type { RodState, Workspace } from "./state.ts";
import type { Structure } from "./structure.ts";

/** What went wrong, or nearly, since the last health report. */
export class Troubles {
  nonFinite = 0;
  tunnels = 0;
  unconverged = 0;
  overflows = 0;
  peakDepth = NaN;
  /** Of the thinner part's radius. */
  peakDepthShare = NaN;

  clear(): void {
    this.nonFinite = this.tunnels = this.unconverged = this.overflows = 0;
    this.peakDepth = this.peakDepthShare = 0;
  }
}

export interface RodWorld {
  readonly model: Model;
  readonly inputs: Inputs;
  readonly structure: Structure;
  /** For each of the model's rods, its index in `structure`, or -1 if another solver steps it. */
  readonly rodIndex: Int32Array;
  /** The rods that are rings, and the nodes whose joints can yield. */
  readonly rings: Int32Array;
  readonly yielding: Int32Array;
  readonly gravity: Float64Array;
  /** The model's bodies that commands move. A body's pose has the body's own index. */
  readonly kinematic: Int32Array;
  /** For each pose, whether it can change within a step. */
  readonly movable: Uint8Array;
  readonly properties: Properties;
  readonly state: RodState;
  readonly work: Workspace;
  readonly kernel: KernelCalls;
  readonly system: LinearSystem;
  readonly holds: Hold[];
  readonly contacts: ContactSet;
  readonly border: Border | undefined;
  readonly troubles: Troubles;
  /** Scales the stopping tolerances. */
  readonly tolerance: number;
}
