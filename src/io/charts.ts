/** What there is to plot in a recording. */
import { flatWrithe } from "../knots/gauss.ts";
import { conjugate, multiply, quatAt, toRotationVector, type Quat } from "../math/quat.ts";
import { valuesOf, type RecordedFrame, type Recording } from "./recording.ts";
import { segmentFrames } from "./rod-frames.ts";
import type { Chart, Series } from "./svg.ts";

/** The plots that can be made of a recording. */
export type PlotName = "writhe" | "tension" | "creep" | "joint_speed" | "joint_acceleration" | "joint_jerk";

type Plotter = (recording: Recording, slot: number) => Series[];

/** Writhe costs the square of a rod's segments, so a long recording's is sampled at about this many frames. */
const WRITHE_SAMPLES = 600;
/** A contact is a grip once it has lasted through this many frames. */
const MIN_GRIP_FRAMES = 3;
const MILLI = 1000;

const timesOf = (frames: RecordedFrame[]): number[] => frames.map(({ time }) => time);

/** A live plot asks for the same frames again and again. */
const writhes = new WeakMap<RecordedFrame, Map<string, number>>();

const writhe: Plotter = ({ geometry, frames }, slot) => {
  const stride = 2 ** Math.max(0, Math.floor(Math.log2(frames.length / WRITHE_SAMPLES)));
  const sampled = frames.filter((_, i) => i % stride === 0 || i === frames.length - 1);
  return geometry.rods.map(({ name, radius, closed }) => {
    const [key, count] = [`${slot}/${name}`, radius.length + Number(!closed)];
    const y = sampled.map((frame) => {
      const known = writhes.get(frame) ?? new Map<string, number>();
      const value = known.get(key) ?? flatWrithe(valuesOf(frame, `${name}.points`, slot), 0, count, closed);
      writhes.set(frame, known.set(key, value));
      return value;
    });
    return { name, x: timesOf(sampled), y };
  });
};

const tension: Plotter = ({ geometry, frames }, slot) =>
  geometry.rods.map(({ name }) => {
    return {
      name,
      x: timesOf(frames),
      y: frames.map((frame) => Math.max(...valuesOf(frame, `${name}.tension`, slot))),
    };
  });

interface Grip {
  body: string;
  segment: number;
  /** The frames in which the two touch. */
  frames: Set<RecordedFrame>;
}

/** The segment of a rod and the robot's link or moving shape that touch for longest. */
function longestGrip({ frames, shapes }: Recording, rod: string, slot: number): Grip | undefined {
  const grips = new Map<string, Grip>();
  for (const frame of frames) {
    for (const { a, b } of frame.contacts[slot]) {
      const [part, body] = a.startsWith(`${rod}/`) ? [a, b] : [b, a];
      if (!part.startsWith(`${rod}/`) || !shapes[`${body}.pos`] || body.startsWith(`${rod}/`)) continue;
      const grip = grips.get(`${part}.${body}`) ?? {
        body,
        segment: Number(part.slice(rod.length + 1)),
        frames: new Set(),
      };
      grips.set(`${part}.${body}`, grip);
      grip.frames.add(frame);
    }
  }
  const pose = (frame: RecordedFrame, body: string): string =>
    [".pos", ".quat_xyzw"].map((key) => valuesOf(frame, body + key, slot)).join();
  const moved = (body: string): boolean => pose(frames[0], body) !== pose(frames[frames.length - 1], body);
  const held = [...grips.values()].filter((grip) => grip.frames.size >= MIN_GRIP_FRAMES && moved(grip.body));
  return held.sort((a, b) => b.frames.size - a.frames.size).at(0);
}

/** How far each gripped rod has turned about its own axis against what holds it, since they first touched. */
const creep: Plotter = (recording, slot) =>
  recording.geometry.rods.flatMap(({ name }) => {
    const grip = longestGrip(recording, name, slot);
    if (!grip) return [];
    const frames = [...grip.frames];
    const inBody = frames.map((frame): Quat => {
      const read = (key: string): Float64Array => valuesOf(frame, key, slot);
      const segments = segmentFrames(read(`${name}.points`), read(`${name}/0.quat_xyzw`), read(`${name}.twist`));
      return multiply(conjugate(quatAt(read(`${grip.body}.quat_xyzw`))), segments[grip.segment]);
    });
    let turned = 0;
    const y = inBody.map((now, i) => {
      return MILLI * (turned -= toRotationVector(multiply(conjugate(inBody[Math.max(0, i - 1)]), now))[2]);
    });
    return [{ name: `${name} in ${grip.body}`, x: timesOf(frames), y }];
  });

/** Backward differences. */
function rate({ name, x, y }: Series): Series {
  const slopes = Array.from(x, (_, i) => (y[i] - y[i - 1]) / (x[i] - x[i - 1]));
  return { name, x: Array.from(x).slice(1), y: slopes.slice(1) };
}

const speed: Plotter = ({ shapes, frames }, slot) =>
  Object.keys(shapes)
    .filter((key) => key.endsWith(".qd"))
    .map((key) => {
      return { name: key.replace(/\.qd$/, ""), x: timesOf(frames), y: frames.map((frame) => frame.state[key][slot]) };
    });

const PLOTS: Record<PlotName, [title: string, unit: string, Plotter]> = {
  writhe: ["Writhe", "turns", writhe],
  tension: ["Peak tension", "N", tension],
  creep: ["Creep in the grip", "mrad", creep],
  joint_speed: ["Joint speed", "rad/s or m/s", speed],
  joint_acceleration: ["Joint acceleration", "rad/s² or m/s²", (...given) => speed(...given).map(rate)],
  joint_jerk: [
    "Joint jerk",
    "rad/s³ or m/s³",
    (...given) =>
      speed(...given)
        .map(rate)
        .map(rate),
  ],
};

export const PLOT_NAMES = Object.keys(PLOTS) as PlotName[];

/** It has no series if the recording lacks what the plot is of. */
export function chartOf(recording: Recording, name: PlotName, slot: number): Chart {
  const [title, y_label, plotter] = PLOTS[name];
  return { title, x_label: "time (s)", y_label, series: plotter(recording, slot) };
}
