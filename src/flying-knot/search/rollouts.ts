/** Scores throws, a few at a time in the worlds of one `Sim`. A world whose throw is decided takes the next one. */
import { build, type Kinematics, type Sim } from "../../index.ts";
import { knot_type } from "../../knots/index.ts";
import { cubic_spline } from "../../motion/index.ts";
import type { EvaluateContext, Outcome } from "../../search/task.ts";
import { armKeys, ArmMeter, arraysOf } from "../scene/arm-meter.ts";
import { secondsOf } from "../scene/command.ts";
import type { Samples } from "../scene/plan.ts";
import { createRig, launch } from "../scene/rig.ts";
import { judge } from "../scene/trial.ts";
import type { ThrowCommand } from "../scene/types.ts";

/** What a throw may ask of the arm. One that asks more loses score, and is no success. */
export interface ArmLimits {
  /** In rad/s. @defaultValue 11 */
  max_joint_speed: number;
  /** In rad/s². @defaultValue 181 */
  max_joint_acceleration: number;
  /** The dynamic arm's distance from its reference, in radians. @defaultValue 0.058 */
  max_joint_error: number;
}

/** What a throw must meet beside tying the knot. */
export interface Demands {
  arm?: ArmLimits;
  /** The furthest along the rope that the knot may end, from 0 to 1. */
  position: number;
  /** Whether a knot that is well clear of that and of the tip after the flight counts without the lift. */
  hasty: boolean;
}

/** How many throws fly at once on several threads. One thread takes them one by one, and a GPU all together. */
const THREADED_WORLDS = 4;
/** Seconds between looks at the ropes. */
const LOOK_INTERVAL = 0.05;
/** Seconds from the throw's end: the writhe counts between the first two, and from the third a slack rope is dropped. */
const [COUNT_FROM, COUNT_UNTIL, QUIT_FROM] = [-0.1, 1.6, 0.5];
/** The writhe of an overhand knot. More coiling earns nothing. */
const FULL_WRITHE = 3;
/** From the count's end until it is judged a knot slides tipwards by up to this fraction of the rope, and never far back. */
const SLIDE = 0.05;
/** A knot may slip over the tip if its middle gets further along the rope than the first, or its end than the second. */
const [SECURE_POSITION, SECURE_FRACTION] = [0.9, 0.85];
const PEAK_WEIGHT = 0.1;
/** The score lost by exceeding a limit by as much again. */
const EXCESS_WEIGHT = 4;

/** One throw under way. */
interface Flight {
  index: number;
  command: ThrowCommand;
  reference?: Samples;
  meter?: ArmMeter;
  /** The mean writhe over the counted time, so far. */
  persistence: number;
  peak: number;
  /** Whether it was a knot when the count ended. */
  threaded: boolean;
}

/** By what fractions of themselves the reference or the arm exceeds the limits, plus the radians out of a joint's range. */
function excessOf({ reference, meter }: Flight, limits: ArmLimits, arm: Kinematics): number {
  if (!reference) return 0;
  const motion = cubic_spline(reference.times, reference.values);
  const peak = (rate: (time: number) => number[], measured = 0): number =>
    reference.times.reduce((most, time) => Math.max(most, ...rate(time).map(Math.abs)), measured);
  const fractions = [
    peak(motion.velocity, meter?.report.peak_joint_speed) / limits.max_joint_speed,
    peak(motion.acceleration, meter?.report.peak_joint_acceleration) / limits.max_joint_acceleration,
    (meter?.report.peak_joint_error_rad ?? 0) / limits.max_joint_error,
  ];
  const beyond = (q: number[]): number[] => arm.limits.map(([low, high], j) => Math.max(low - q[j], q[j] - high));
  const outside = reference.values.reduce((most, q) => Math.max(most, ...beyond(q)), 0);
  return fractions.reduce((sum, fraction) => sum + Math.max(0, fraction - 1), outside);
}

/**
 * Looks at a flight, and gives its outcome if that is decided. The score is the threading persistence (the mean
 * writhe after the throw, which a collapsing coil soon loses), a little for the peak writhe, 1 for a knot in flight,
 * and 1 to 2 for one that outlasts the lift: the more, the further it is from sliding off the tip.
 */
function look(sim: Sim, world: number, flight: Flight, interval: number, demands: Demands): Outcome | undefined {
  const { duration, sequence, dt } = flight.command;
  const time = sim.get("t", { world });
  const since = time - sequence.settle - duration;
  const writhe = Math.min(FULL_WRITHE, Math.abs(sim.get("rope.writhe", { world })));
  const counted = Math.min(since, COUNT_UNTIL) - Math.max(since - interval, COUNT_FROM);
  if (counted > 0) {
    flight.persistence += (writhe * counted) / (COUNT_UNTIL - COUNT_FROM);
    flight.peak = Math.max(flight.peak, writhe);
  }
  const earned = flight.persistence + PEAK_WEIGHT * flight.peak + Number(flight.threaded);
  if (time > secondsOf(flight.command) - dt / 2) {
    const { knotted, knot_position } = judge(sim, world, true);
    const position = knot_position ?? 1;
    return { score: earned + (knotted ? 2 - position : 0), success: knotted && position <= demands.position };
  }
  if (since > QUIT_FROM && writhe < 1) return { score: earned };
  if (since >= COUNT_UNTIL && !flight.threaded) {
    const { knot_type: type, knot_position, points } = judge(sim, world, true);
    if (type.name !== "3_1") return { score: earned };
    flight.threaded = true;
    const position = knot_position ?? 1;
    // Under a demand on its position, a knot without a margin is no success either, so the search keeps one.
    const inPlace = demands.position === 1 || position + SLIDE <= demands.position;
    // That demand also rewards loose knots, whose middle lies early. So under it all of the knot must be clear of the tip.
    const clear = points.slice(0, Math.round(SECURE_FRACTION * points.length));
    const secure = demands.position === 1 ? position + SLIDE <= SECURE_POSITION : knot_type(clear).name === "3_1";
    if (demands.hasty && (secure || !inPlace))
      return { score: earned + 2 + Number(secure) - position, success: inPlace };
  }
  return undefined;
}

/** The outcome of each of `commands`, which differ from `nominal` only in curve, timing and masses. */
export async function scoreThrows(
  nominal: ThrowCommand,
  commands: ThrowCommand[],
  demands: Demands,
  { device, threads, signal }: EvaluateContext,
): Promise<Outcome[]> {
  const worlds = device === "gpu" ? Infinity : threads === 1 ? 1 : THREADED_WORLDS;
  const rig = await createRig(nominal, Math.min(worlds, commands.length), false);
  const sim = await build(rig.scene, { threads, device: device ?? "cpu" });
  const record = rig.arm && rig.robot ? armKeys(rig.arm) : [];
  const interval = Math.round(LOOK_INTERVAL / sim.dt) * sim.dt;
  const outcomes: Outcome[] = [];
  let launched = 0;
  const launchNext = (world: number): Flight | undefined => {
    if (launched === commands.length) {
      // A rope that only hangs is the cheapest to step.
      sim.reset({ worlds: [world] });
      return undefined;
    }
    const command = commands[launched];
    const reference = launch(sim, rig, world, command);
    const meter = rig.robot && rig.arm && reference ? new ArmMeter(command, rig.arm, reference) : undefined;
    return { index: launched++, command, reference, meter, persistence: 0, peak: 0, threaded: false };
  };
  try {
    // A failed world is an ordinary result of a search, so it should not be announced.
    sim.on("health", () => undefined);
    const flights = Array.from({ length: sim.worlds }, (_, world) => launchNext(world));
    while (flights.some(Boolean)) {
      const recorded = arraysOf(await sim.run(interval, { record, signal }), record);
      const { invalid_worlds } = sim.health();
      flights.forEach((flight, world) => {
        if (!flight) return;
        flight.meter?.observe(recorded, world);
        const outcome = invalid_worlds.includes(world) ? { score: NaN } : look(sim, world, flight, interval, demands);
        if (!outcome) return;
        const excess = demands.arm && rig.arm ? excessOf(flight, demands.arm, rig.arm) : 0;
        outcomes[flight.index] = {
          score: outcome.score - EXCESS_WEIGHT * excess,
          success: outcome.success && excess === 0,
        };
        flights[world] = launchNext(world);
      });
    }
  } finally {
    sim.close();
  }
  return outcomes;
}
