/** The flying knot: one throw ties an overhand knot in a weighted rope. */
import * as z from "zod";
import { parseOptions } from "../../base/validate.ts";
import { build, type BuildOptions, type Sim } from "../../index.ts";
import { seededRandom } from "../../math/random.ts";
import { armKeys, ArmMeter, arraysOf, combine, type ArmReport } from "./arm-meter.ts";
import { secondsOf, throw_command, throwOptions } from "./command.ts";
import { createRig, launch } from "./rig.ts";
import { judge, perturb, type KnotTrial } from "./trial.ts";
import type { ThrowCommand, ThrowOptions } from "./types.ts";

/** Options of {@link flying_knot}. */
export interface FlyingKnotOptions extends ThrowOptions, Pick<BuildOptions, "threads" | "device" | "flags"> {
  /**
   * How many perturbed throws to make, each in its own world. Every control point moves by a Gaussian of 1 mm (1 mrad
   * in joint space), and the tip's and the rope's masses by 2 %. @defaultValue one throw, exactly as commanded
   */
  trials?: number;
  /** Seeds the perturbations. A trial is the same however many others there are. @defaultValue 0 */
  seed?: number;
}

/** How the throws ended. */
export interface KnotResult {
  /** How many trials are knotted. */
  successes: number;
  /** The seconds that one trial simulated. */
  simulated_s: number;
  /** One for each world. */
  trials: KnotTrial[];
  /** The worst of the trials' peaks, if the scene has an arm and {@link FlyingKnot.run} stepped it. */
  arm?: ArmReport;
}

/** A flying knot that is ready to throw: stepping `sim` in any way plays the whole sequence. */
export interface FlyingKnot {
  /** It holds `rope`, the attachment `grip`, and `handle`, `arm` and `pedestal` as the command needs. Close it. */
  sim: Sim;
  /** The command, with the options applied. */
  command: ThrowCommand;
  /** How long the sequence takes. */
  seconds: number;
  /** Steps through what is left of the sequence, and judges the ropes. After `seconds` it only judges. */
  run(): Promise<KnotResult>;
  /** Resets `sim` and queues the same throws again. A plain `sim.reset()` drops them. */
  restart(): void;
}

const knotOptions = throwOptions.extend({
  trials: z.int().min(1).max(16_384).describe("the number of perturbed throws, for example 100").optional(),
  seed: z.int().min(0).describe("a whole number, for example 1").default(0),
  threads: z.unknown().optional(),
  device: z.unknown().optional(),
  flags: z.unknown().optional(),
});

/** Control periods that are recorded at a time to measure the arm, which bounds the memory. */
const STRETCH = 60;

/** Builds the flying knot's scene with its throw queued. */
export async function flying_knot(options: FlyingKnotOptions = {}): Promise<FlyingKnot> {
  const { trials, seed, threads, device, flags, ...choice } = parseOptions(knotOptions, options, "flying knot");
  const command = throw_command(choice as ThrowOptions);
  const seconds = secondsOf(command);
  const rig = await createRig(command, trials ?? 1);
  const sim = await build(rig.scene, { threads, device, flags } as BuildOptions);
  let meters: ArmMeter[] = [];
  let arm: ArmReport | undefined;
  function restart(): void {
    sim.reset();
    arm = undefined;
    meters = Array.from({ length: sim.worlds }).flatMap((_, world) => {
      const thrown = trials ? perturb(command, seededRandom(seed, world)) : command;
      const reference = launch(sim, rig, world, thrown);
      return rig.arm && reference ? [new ArmMeter(thrown, rig.arm, reference)] : [];
    });
  }

  const periodsLeft = (): number => Math.round((seconds - sim.t) / sim.dt);
  async function run(): Promise<KnotResult> {
    if (rig.arm && meters.length > 0 && sim.t === 0) {
      const record = armKeys(rig.arm);
      while (periodsLeft() > 0) {
        const recorded = arraysOf(await sim.run(Math.min(STRETCH, periodsLeft()) * sim.dt, { record }), record);
        meters.forEach((meter, world) => meter.observe(recorded, world));
      }
      arm = combine(meters.map(({ report }) => report));
    }
    if (periodsLeft() > 0) await sim.step(periodsLeft());
    const judged = sim.health().worlds.map(({ severity }, world) => judge(sim, world, severity !== "INVALID"));
    return {
      successes: judged.filter(({ knotted }) => knotted).length,
      simulated_s: sim.t,
      trials: judged,
      ...(arm && { arm }),
    };
  }
  restart();
  return { sim, command, seconds, run, restart };
}
