/** The two terms that only some joints have: springs in the material frame, and the bend stop. See `kernel/joints.as.ts`. */
import { crossInto, normalizeAt, productInto, rotateInto } from "../../math/flat.ts";
import * as Layout from "./linear/layout.ts";
import { Flow } from "./plasticity.ts";
import { Property } from "./properties.ts";
import type { RodWorld } from "./world.ts";

const { BEND_RATIO, BEND_SQUARED, INVERSE_COSINE, JOINT_MOMENT, JOINT_STIFFNESS, SEGMENT_SIZE, TANGENT } = Layout;
const { BEND_X, BEND_Y, REST_BEND, SEAM_TWIST, SIZE: PROPERTY_SIZE, STOP_ANGLE, STOP_STIFFNESS, TWIST } = Property;

const scratch = new Float64Array(32);
/** Two quaternions; the three moments; and for each of them its axis, and that axis times the root of its spring. */
const [RELATIVE, MIDDLE, MOMENTS, AXES, ROOT_AXES] = [0, 4, 8, 11, 20];

/** Stands in for the contact between neighbouring segments, which is not searched for. */
export function addBendStop({ properties, work, system }: RodWorld, node: number): void {
  const { segments } = system;
  const record = SEGMENT_SIZE * node;
  crossInto(scratch, AXES, segments, record - SEGMENT_SIZE + TANGENT, segments, record + TANGENT);
  normalizeAt(scratch, AXES, 3);
  const excess = Math.sqrt(segments[record + BEND_SQUARED]) - properties.values[PROPERTY_SIZE * node + STOP_ANGLE];
  const spring = properties.values[PROPERTY_SIZE * node + STOP_STIFFNESS];
  work.springEnergy += (spring * excess * excess) / 2;
  for (let row = 0, entry = record + JOINT_STIFFNESS; row < 3; row++) {
    segments[record + JOINT_MOMENT + row] += spring * excess * scratch[AXES + row];
    for (let column = 0; column <= row; column++)
      segments[entry++] += spring * scratch[AXES + row] * scratch[AXES + column];
  }
}

/**
 * Bend and twist with a rest value, a plastic part and a stiffness for each material axis. The bend is
 * κ = φ (x, y) / |(x, y)| in the frame half way between the segments. A relative turn changes it in full along κ,
 * and by g = (φ/2) / sin(φ/2) across.
 *
 *   bending moment = g M + (1 - g) (M . n) n        M_i = k_i (κ_i - rest_i - plastic_i)
 */
// prettier-ignore
export function addOrientedSprings({ properties, work, system }: RodWorld, node: number): void {
  const { values } = properties;
  const { flows, frames } = work;
  const { segments } = system;
  const own = PROPERTY_SIZE * node, flow = Flow.SIZE * node, record = SEGMENT_SIZE * node;
  const bendRatio = segments[record + BEND_RATIO], inverseCosine = segments[record + INVERSE_COSINE];
  const turn = work.twist[node] + values[own + SEAM_TWIST];
  productInto(scratch, RELATIVE, frames, 4 * node - 4, frames, 4 * node, -1);
  const x = scratch[RELATIVE], y = scratch[RELATIVE + 1];
  flows[flow + Flow.STRAIN] = bendRatio * x - values[own + REST_BEND];
  flows[flow + Flow.STRAIN + 1] = bendRatio * y - values[own + REST_BEND + 1];
  flows[flow + Flow.STRAIN + 2] = work.twist[node];

  // The middle frame: the earlier segment's, after half of the twist and then half of the bend.
  scratch[MIDDLE] = scratch[MIDDLE + 1] = 0;
  scratch[MIDDLE + 2] = Math.sin(turn / 4);
  scratch[MIDDLE + 3] = Math.cos(turn / 4);
  productInto(scratch, MIDDLE, frames, 4 * node - 4, scratch, MIDDLE, 1);
  scratch[RELATIVE + 2] = 0;
  scratch[RELATIVE + 3] = 1 + 1 / inverseCosine;
  productInto(scratch, MIDDLE, scratch, MIDDLE, scratch, RELATIVE, 1);
  normalizeAt(scratch, MIDDLE, 4);

  for (let i = 0; i < 3; i++) {
    const spring = values[own + (i === 0 ? BEND_X : i === 1 ? BEND_Y : TWIST)], root = Math.sqrt(spring);
    const elastic = flows[flow + Flow.STRAIN + i] - flows[flow + Flow.PLASTIC + i];
    const axis = AXES + 3 * i;
    scratch[MOMENTS + i] = spring * elastic;
    work.springEnergy += (spring * elastic * elastic) / 2;
    scratch[axis] = scratch[axis + 1] = scratch[axis + 2] = 0;
    scratch[axis + i] = i < 2 ? 1 : inverseCosine;
    rotateInto(scratch, axis, scratch, MIDDLE, scratch, axis, 1);
    for (let k = 0; k < 3; k++) scratch[ROOT_AXES + 3 * i + k] = root * scratch[axis + k];
  }
  const gain = bendRatio / 2;
  const alongBend = ((1 - gain) * (scratch[MOMENTS] * x + scratch[MOMENTS + 1] * y)) / (x * x + y * y + 1e-300);
  const aboutX = gain * scratch[MOMENTS] + alongBend * x, aboutY = gain * scratch[MOMENTS + 1] + alongBend * y;

  // The stiffness is R' (I - S) R, with the rows R above and the share S that yielding takes away.
  const lost = flow + Flow.SOFTENING;
  for (let row = 0, entry = record + JOINT_STIFFNESS; row < 3; row++) {
    segments[record + JOINT_MOMENT + row] +=
      aboutX * scratch[AXES + row] + aboutY * scratch[AXES + 3 + row] + scratch[MOMENTS + 2] * scratch[AXES + 6 + row];
    const a = scratch[ROOT_AXES + row], b = scratch[ROOT_AXES + 3 + row], c = scratch[ROOT_AXES + 6 + row];
    const keptA = a - flows[lost] * a - flows[lost + 1] * b - flows[lost + 3] * c;
    const keptB = b - flows[lost + 1] * a - flows[lost + 2] * b - flows[lost + 4] * c;
    const keptC = c - flows[lost + 3] * a - flows[lost + 4] * b - flows[lost + 5] * c;
    for (let column = ROOT_AXES; column <= ROOT_AXES + row; column++) {
      segments[entry++] += keptA * scratch[column] + keptB * scratch[column + 3] + keptC * scratch[column + 6];
    }
  }
}
