/** Turns a command into the samples that the handle or the arm follows. */
import type { Kinematics } from "../../index.ts";
import { dotAt, normalizeAt } from "../../math/flat.ts";
import { IDENTITY, multiply, normalizeQuat, shortestArc, toWxyz, type Quat } from "../../math/quat.ts";
import { add, scale, subtract, vec3At, type Vec3 } from "../../math/vec3.ts";
import { bezier, solve_ik_path, zero_phase_filter } from "../../motion/index.ts";
import type { ThrowCommand } from "./types.ts";

export const TIP_LINK = "handle_tip";
export const DOWN: Vec3 = [0, 0, -1];

/** Samples of a position or of the joints. Times count from the start of the settle. */
export interface Samples {
  times: number[];
  values: number[][];
}

/** Samples per second of the handle during the throw. */
export const HANDLE_RATE = 1000;
/** Seconds between samples while little happens. */
const CALM_INTERVAL = 0.02;
/** Seconds of close samples on each side of the throw, in which a filter's response dies away. */
const MARGIN = 0.2;
/** The steered root leans from straight down by the handle's speed over this, in m/s, up to MOST_LEAN. */
const FULL_LEAN_SPEED = 2.5;
const MAX_LEAN = 0.85;
/** Seconds over which the root's axis is averaged. */
const STEERING_WINDOW = 0.02;

function smoothstep(fraction: number): number {
  const s = Math.min(1, Math.max(0, fraction));
  return s * s * (3 - 2 * s);
}

/** Times at `rate` about the throw and the cinch, which are `times.slice(...close)`, and sparse ones elsewhere. */
export function sampleTimes(command: ThrowCommand, rate: number): { times: number[]; close: [number, number] } {
  const { duration, cinch, sequence } = command;
  const first = -Math.floor(Math.min(MARGIN, sequence.settle) * rate);
  const last = Math.ceil((duration + (cinch ? cinch.delay + cinch.duration : 0) + MARGIN) * rate);
  const close = Array.from({ length: last - first + 1 }, (_, i) => Math.max(0, sequence.settle + (first + i) / rate));
  const intervals = (seconds: number): number => Math.ceil(seconds / CALM_INTERVAL - 1e-6);
  const before = Array.from({ length: intervals(close[0]) }, (_, i) => (i * close[0]) / intervals(close[0]));
  const rest = duration + sequence.flight + sequence.lift + MARGIN - last / rate;
  const after = Array.from({ length: intervals(rest) }, (_, i) => close[close.length - 1] + (i + 1) * CALM_INTERVAL);
  return { times: [...before, ...close, ...after], close: [before.length, before.length + close.length] };
}

/** Where the handle's tip is at joint angles `q`. `arm` is the arm's kinematics at the origin. */
export function tipAt({ mount }: ThrowCommand, arm: Kinematics, q: number[]): Vec3 {
  return add(mount, arm.pose(q, TIP_LINK).pos);
}

/** Where the command wants the handle's tip at each time. Only a command in joint space needs `arm`. */
export function commandedPath(command: ThrowCommand, arm?: Kinematics): (time: number) => Vec3 {
  const { duration, cinch, sequence } = command;
  const curve = bezier(command.control_points, { duration });
  return (time) => {
    const point = curve.position(time - sequence.settle);
    const thrown = arm && command.space === "joint" ? tipAt(command, arm, point) : vec3At(point);
    const since = time - sequence.settle - duration;
    const lifted = add(thrown, scale(sequence.lift_offset, smoothstep((since - sequence.flight) / sequence.lift)));
    return cinch ? add(lifted, scale(cinch.offset, smoothstep((since - cinch.delay) / cinch.duration))) : lifted;
  };
}

/** The arm's joint angles along the command: on one branch of its inverse kinematics, and filtered. */
export function jointReference(command: ThrowCommand, arm: Kinematics): Samples {
  const { ik, duration, sequence } = command;
  const { times, close } = sampleTimes(command, ik.rate);
  const curve = bezier(command.control_points, { duration });
  // In joint space the throw gives its own angles, and only what follows it is solved.
  const given = command.space === "joint" ? times.filter((time) => time <= sequence.settle + duration) : [];
  const path = commandedPath(command, arm);
  const solved = solve_ik_path(arm, {
    link: TIP_LINK,
    positions: times.slice(given.length).map((time) => subtract(path(time), command.mount)),
    damping: ik.damping,
    max_step: ik.max_step,
    ...(given.length > 0 ? { start: curve.position(duration), limit_margin: 0 } : { start: ik.start }),
  });
  const values = [...given.map((time) => curve.position(time - sequence.settle)), ...solved.map(({ q }) => q)];
  if (ik.cutoff === 0) return { times, values };
  const smooth = zero_phase_filter(values.slice(...close), { rate: ik.rate, cutoff: ik.cutoff });
  return { times, values: values.toSpliced(close[0], smooth.length, ...smooth) };
}

/** Starts the samples at `built` and eases into them early in the settle: all worlds are built alike, but trials differ. */
export function startingFrom(built: number[], { times, values }: Samples, settle: number): Samples {
  const eased = values.map((row, i) => {
    const left = 1 - smoothstep(times[i] / (settle / 2));
    return left > 0 ? row.map((value, k) => value + left * (built[k] - values[0][k])) : row;
  });
  return { times, values: eased };
}

/**
 * The handle's orientations, w first, that turn a hanging root to trail the velocity v without twisting it. Its axis is
 *
 * ```text
 * normalize((1 - w) down - w v / |v|)      w = min(|v| / FULL_LEAN_SPEED, MAX_LEAN)
 * ```
 *
 * averaged over STEERING_WINDOW.
 */
export function steering({ times, values }: Samples): Quat[] {
  const axes = new Float64Array(3 * (times.length - 1));
  for (let i = 0, at = 0; at < axes.length; i++, at += 3) {
    for (let k = 0; k < 3; k++) axes[at + k] = (values[i + 1][k] - values[i][k]) * (1 / (times[i + 1] - times[i]));
    const speed = Math.sqrt(dotAt(axes, at, axes, at));
    const lean = Math.min(speed / FULL_LEAN_SPEED, MAX_LEAN);
    for (let k = 0; k < 3; k++) axes[at + k] = DOWN[k] * (1 - lean) - axes[at + k] * (speed > 0 ? lean / speed : 0);
    normalizeAt(axes, at, 3);
  }
  /** The axis's integral from the start to `shift` seconds after each time. */
  const integrals = (shift: number): Float64Array => {
    const [out, sum] = [new Float64Array(3 * times.length), new Float64Array(3)];
    for (let sample = 0, i = 0; sample < times.length; sample++) {
      const end = times[sample] + shift;
      for (; 3 * i < axes.length && times[i + 1] <= end; i++) {
        for (let k = 0; k < 3; k++) sum[k] += axes[3 * i + k] * (times[i + 1] - times[i]);
      }
      const within = 3 * i < axes.length && end > times[i];
      for (let k = 0; k < 3; k++) out[3 * sample + k] = within ? sum[k] + axes[3 * i + k] * (end - times[i]) : sum[k];
    }
    return out;
  };
  const from = integrals(-STEERING_WINDOW / 2);
  const means = integrals(STEERING_WINDOW / 2).map((to, at) => to - from[at]);
  let [axis, turn] = [DOWN, [...IDENTITY] as Quat];
  return times.map((_, sample) => {
    normalizeAt(means, 3 * sample, 3);
    const next = sample > 0 ? vec3At(means, 3 * sample) : DOWN;
    [axis, turn] = [next, normalizeQuat(multiply(shortestArc(axis, next), turn))];
    return toWxyz(turn);
  });
}
