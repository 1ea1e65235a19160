/** The flying knot. */
import { flying_knot, throw_command, type ArmMode, type ThrowOptions } from "alloy-rods/scenes";
import { stream, takeOver, type Send } from "./stream.ts";

/** The seconds before the throw that are shown, and the frames for each control period, for slow motion. */
const LEAD_IN = 0.2;
const FRAMES_PER_PERIOD = 2;
/** `time_scale` is a share of this many seconds, and `bend_stiffness` is one joint's at this many segments. */
const DEMONSTRATION_SECONDS = 0.7;
const REFERENCE_SEGMENTS = 36;

/** The sliders' values in the command that an arm uses. */
export function throwDefaults(arm: ArmMode): { time_scale: number; tip_mass: number; bend_stiffness: number } {
  const { duration, tip_mass, rope } = throw_command({ arm });
  const bend_stiffness = (rope.EI * REFERENCE_SEGMENTS) / rope.length;
  return { time_scale: duration / DEMONSTRATION_SECONDS, tip_mass, bend_stiffness };
}

export async function throwKnot(options: ThrowOptions, send: Send) {
  const signal = takeOver();
  const command = throw_command(options);
  const knot = await flying_knot({ command: { ...command, dt: command.dt / FRAMES_PER_PERIOD } });
  const { sim, seconds } = knot;
  const started = performance.now();
  await sim.run(Math.max(0, command.sequence.settle - LEAD_IN));
  return stream(sim, send, {}, async () => {
    await sim.run(seconds - sim.t, { signal });
    const [trial] = (await knot.run()).trials;
    return { trial, seconds, wall: (performance.now() - started) / 1000 };
  });
}
