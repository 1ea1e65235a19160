/** One world of a recording at any time, between its frames too. */
import { frameAt, valuesOf, type RecordedFrame, type Recording } from "../io/recording.ts";

export interface Moment {
  /** The last frame at or before it. */
  frame: RecordedFrame;
  /** A state key's numbers. */
  read(key: string): Float64Array;
}

/** Positions follow a Catmull-Rom spline, so that a whip keeps its arc in slow motion. The rest is linear. */
export function momentAt(recording: Recording, slot: number, time: number): Moment {
  const { frames } = recording;
  const index = frameAt(recording, time);
  const around = [-1, 0, 1, 2].map((step) => frames[Math.max(0, Math.min(frames.length - 1, index + step))]);
  const [, frame, next] = around;
  const s = next === frame ? 0 : Math.max(0, (time - frame.time) / (next.time - frame.time));
  function read(key: string): Float64Array {
    if (s < 1e-6) return valuesOf(frame, key, slot);
    const [a, b, c, d] = around.map((each) => valuesOf(each, key, slot));
    if (key.endsWith(".points") || key.endsWith(".pos")) {
      return b.map((_, i) => {
        const [square, cube] = [2 * a[i] - 5 * b[i] + 4 * c[i] - d[i], 3 * (b[i] - c[i]) + d[i] - a[i]];
        return b[i] + (s / 2) * (c[i] - a[i] + s * (square + s * cube));
      });
    }
    const opposed = key.includes(".quat_") && b.reduce((sum, part, i) => sum + part * c[i], 0) < 0;
    return b.map((value, i) => value + s * ((opposed ? -c[i] : c[i]) - value));
  }
  return { frame, read };
}
