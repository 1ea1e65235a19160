/** A recorded rod's material frames, which show its twist. */
import { fromRotationVector, multiply, normalizeQuat, quatAt, rotate, shortestArc, type Quat } from "../math/quat.ts";
import { norm, scale, subtract, vec3At, type Vec3 } from "../math/vec3.ts";

const ALONG: Vec3 = [0, 0, 1];

/**
 * Each segment's orientation, from the first segment's. A frame is carried to the next segment by the smallest
 * rotation between their tangents, and then turned about the new tangent by that joint's twist.
 */
export function segmentFrames(points: ArrayLike<number>, first: ArrayLike<number>, twist: ArrayLike<number>): Quat[] {
  const frames: Quat[] = [];
  let frame = normalizeQuat(quatAt(first));
  for (let i = 0; 3 * (i + 1) < points.length; i++) {
    const chord = subtract(vec3At(points, 3 * i + 3), vec3At(points, 3 * i));
    const length = norm(chord);
    if (length > 0) frame = multiply(shortestArc(rotate(frame, ALONG), scale(chord, 1 / length)), frame);
    if (i > 0) frame = multiply(frame, fromRotationVector(scale(ALONG, twist[i - 1])));
    frames.push((frame = normalizeQuat(frame)));
  }
  return frames;
}
