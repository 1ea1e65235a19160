/**
 * Bend and twist at the joint between segments a and b.
 *
 * The relative rotation p = conj(q_a) q_b = (x, y, z, w) splits into a bend φ = 2 atan2(|(x, y)|, |(z, w)|) about an
 * axis n across the rod, and a twist m = 2 atan2(z, w) about u, the unit vector along t_a + t_b. One rotation vector
 * for both would pass every closed form, but Newton's method then diverges at the sharp joints of a tight knot.
 *
 *   energy     k_b φ²/2 + k_t m²/2
 *   moment     k_b φ n + k_t m u / cos(φ/2) + dampers on the relative angular velocity
 *   stiffness  (k_b + c_b/h') (I - u u') + (k_t / cos²(φ/2) + c_t/h') u u'
 *
 * The stiffness is Gauss-Newton's, so it is always positive.
 */
import { crossInto, normalizeAt, productInto, rotateInto } from "../../math/flat.ts";
import * as Layout from "./linear/layout.ts";
import { Property } from "./properties.ts";
import { Strain } from "./state.ts";
import type { RodWorld } from "./world.ts";

const { INVERSE_LENGTH, JOINT_MOMENT, JOINT_STIFFNESS, SEGMENT_SIZE, TANGENT } = Layout;
const { BEND_DAMPING, BEND_X, BEND_Y, REST_BEND, SIZE: PROPERTY_SIZE } = Property;
const { STOP_ANGLE, STOP_STIFFNESS, TWIST, TWIST_DAMPING } = Property;
const LAST_TWIST = Strain.TWIST;
/** Keeps a joint that is folded right back finite. */
const SMALLEST_HALF_COSINE = 0.02;
/** Up to here the series below is exact to 1e-13. */
const SERIES_LIMIT = 0.04;

/** atan(x) / x from x², for x² up to {@link SERIES_LIMIT}. It is several times faster than `Math.atan`. */
function atanOverX(x2: number): number {
  const x4 = x2 * x2;
  const even = 1 + x4 * (1 / 5 + x4 * (1 / 9 + x4 * (1 / 13 + x4 * (1 / 17))));
  return even - x2 * (1 / 3 + x4 * (1 / 7 + x4 * (1 / 11 + x4 * (1 / 15))));
}

/** Writes every joint's moment and stiffness, its twist, and the joints' energy. */
// prettier-ignore
export function evaluateJoints(world: RodWorld): void {
  const { structure, properties, state, work, system } = world;
  const { rodStart } = structure;
  const { values } = properties;
  const { lastMove, strains } = state;
  const { move, frames, twist: twists } = work;
  const { segments } = system;
  const rate = 1 / work.effectiveStep;
  let energy = 0;
  work.jointEnergy = 0;
  for (let rod = 0; rod + 1 < rodStart.length; rod++) {
    const first = rodStart[rod], last = rodStart[rod + 1] - 1;
    const oriented = properties.oriented[rod] !== 0;
    let ax = 0, ay = 0, az = 0, turnAX = 0, turnAY = 0, turnAZ = 0;
    for (let node = first; node < last; node++) {
      const at = 4 * node, record = SEGMENT_SIZE * node, own = PROPERTY_SIZE * node;
      const bx = segments[record + TANGENT], by = segments[record + TANGENT + 1], bz = segments[record + TANGENT + 2];
      // BDF2's velocity is (move - lastMove / 3) / h', so this turn is h' times the angular velocity.
      const inverse = segments[record + INVERSE_LENGTH];
      const edgeX = move[at + 4] - move[at] - (lastMove[at + 4] - lastMove[at]) * (1 / 3);
      const edgeY = move[at + 5] - move[at + 1] - (lastMove[at + 5] - lastMove[at + 1]) * (1 / 3);
      const edgeZ = move[at + 6] - move[at + 2] - (lastMove[at + 6] - lastMove[at + 2]) * (1 / 3);
      const spin = move[at + 3] - lastMove[at + 3] * (1 / 3);
      const turnBX = (by * edgeZ - bz * edgeY) * inverse + spin * bx;
      const turnBY = (bz * edgeX - bx * edgeZ) * inverse + spin * by;
      const turnBZ = (bx * edgeY - by * edgeX) * inverse + spin * bz;
      if (node > first) {
        const px = frames[at - 4], py = frames[at - 3], pz = frames[at - 2], pw = frames[at - 1];
        const qx = frames[at], qy = frames[at + 1], qz = frames[at + 2], qw = frames[at + 3];
        const z = pw * qz - px * qy + py * qx - pz * qw, w = pw * qw + px * qx + py * qy + pz * qz;
        const halfCosine = Math.sqrt(z * z + w * w);
        const inverseCosine = 1 / (halfCosine > SMALLEST_HALF_COSINE ? halfCosine : SMALLEST_HALF_COSINE);

        // With tan(φ/4) = sin(φ/2) / (1 + cos(φ/2)), `bendRatio` is φ / sin(φ/2).
        const halfSine2 = 0.25 * ((bx - ax) * (bx - ax) + (by - ay) * (by - ay) + (bz - az) * (bz - az));
        const quarter = 1 / (1 + halfCosine), tangent2 = halfSine2 * quarter * quarter;
        let bendRatio = 4 * quarter * atanOverX(tangent2);
        if (tangent2 > SERIES_LIMIT) bendRatio = (4 * Math.atan(Math.sqrt(tangent2))) / Math.sqrt(halfSine2);
        const bend2 = bendRatio * bendRatio * halfSine2;

        const twistTangent = z / (halfCosine + w), twistTangent2 = twistTangent * twistTangent;
        let twist = 4 * twistTangent * atanOverX(twistTangent2);
        if (!(twistTangent2 < SERIES_LIMIT && w > 0)) twist = 2 * Math.atan2(z, w);
        const jump = strains[at + LAST_TWIST] - twist;
        if (jump > 6 || jump < -6) twist += 4 * Math.PI * Math.round(jump / (4 * Math.PI));
        twists[node] = twist;

        const bendSpring = oriented ? 0 : values[own + BEND_X], twistSpring = values[own + TWIST];
        const bendDamper = values[own + BEND_DAMPING] * rate, twistDamper = values[own + TWIST_DAMPING] * rate;
        energy += bendSpring * bend2 + twistSpring * twist * twist;
        const half = 0.5 * inverseCosine;
        const ux = (ax + bx) * half, uy = (ay + by) * half, uz = (az + bz) * half;
        const turnX = turnBX - turnAX, turnY = turnBY - turnAY, turnZ = turnBZ - turnAZ;
        const bending = bendSpring * bendRatio * half;
        const twisting =
          twistSpring * twist * inverseCosine + (twistDamper - bendDamper) * (ux * turnX + uy * turnY + uz * turnZ);
        segments[record + JOINT_MOMENT] = bending * (ay * bz - az * by) + twisting * ux + bendDamper * turnX;
        segments[record + JOINT_MOMENT + 1] = bending * (az * bx - ax * bz) + twisting * uy + bendDamper * turnY;
        segments[record + JOINT_MOMENT + 2] = bending * (ax * by - ay * bx) + twisting * uz + bendDamper * turnZ;

        const across = bendSpring + bendDamper;
        const excess = twistSpring * inverseCosine * inverseCosine + twistDamper - across;
        const stiffness = record + JOINT_STIFFNESS;
        segments[stiffness] = across + excess * ux * ux;
        segments[stiffness + 1] = excess * uy * ux;
        segments[stiffness + 2] = across + excess * uy * uy;
        segments[stiffness + 3] = excess * uz * ux;
        segments[stiffness + 4] = excess * uz * uy;
        segments[stiffness + 5] = across + excess * uz * uz;

        const stop = values[own + STOP_ANGLE];
        if (oriented || bend2 > stop * stop) {
          joint[BEND] = Math.sqrt(bend2);
          joint[BEND_RATIO] = bendRatio;
          joint[HALF_COSINE] = halfCosine;
          if (oriented) addOrientedBend(world, node);
          if (bend2 > stop * stop) addBendStop(world, node);
        }
      }
      ax = bx; ay = by; az = bz;
      turnAX = turnBX; turnAY = turnBY; turnAZ = turnBZ;
    }
  }
  work.jointEnergy += energy / 2;
}

/** What the two rarer terms need of the present joint. */
const joint = new Float64Array(16);
const [BEND, BEND_RATIO, HALF_COSINE, AXIS_MOMENT, AXIS_STIFFNESS, AXIS, MIDDLE, TURN] = [0, 1, 2, 3, 4, 5, 8, 12];

/** Adds a moment and a stiffness about one axis. */
function addAboutAxis(segments: Float64Array, node: number): void {
  const record = SEGMENT_SIZE * node;
  for (let row = 0, entry = record + JOINT_STIFFNESS; row < 3; row++) {
    segments[record + JOINT_MOMENT + row] += joint[AXIS_MOMENT] * joint[AXIS + row];
    for (let column = 0; column <= row; column++, entry++) {
      segments[entry] += joint[AXIS_STIFFNESS] * joint[AXIS + row] * joint[AXIS + column];
    }
  }
}

/** Stands in for the contact between neighbouring segments, which is not searched for. */
function addBendStop({ properties, work, system }: RodWorld, node: number): void {
  const { segments } = system;

  crossInto(joint, AXIS, segments, SEGMENT_SIZE * (node - 1) + TANGENT, segments, SEGMENT_SIZE * node + TANGENT);
  normalizeAt(joint, AXIS, 3);
  const excess = joint[BEND] - properties.values[PROPERTY_SIZE * node + STOP_ANGLE];
  joint[AXIS_STIFFNESS] = properties.values[PROPERTY_SIZE * node + STOP_STIFFNESS];
  joint[AXIS_MOMENT] = joint[AXIS_STIFFNESS] * excess;
  work.jointEnergy += (joint[AXIS_MOMENT] * excess) / 2;
  addAboutAxis(segments, node);
}

/**
 * Bending with a rest value and a stiffness for each material axis. The bend is κ = φ (x, y) / |(x, y)| in the frame
 * half way between the segments. A relative turn changes it in full along κ, and by g = (φ/2) / sin(φ/2) across.
 *
 *   moment = g M + (1 - g) (M . n) n        M = (k_x (κ_x - rest_x), k_y (κ_y - rest_y))
 */
// prettier-ignore
function addOrientedBend({ properties, work, system }: RodWorld, node: number): void {
  const { values } = properties;
  const own = PROPERTY_SIZE * node;
  productInto(joint, TURN, work.frames, 4 * node - 4, work.frames, 4 * node, -1);
  const x = joint[TURN], y = joint[TURN + 1];
  const strainX = joint[BEND_RATIO] * x - values[own + REST_BEND];
  const strainY = joint[BEND_RATIO] * y - values[own + REST_BEND + 1];
  const momentX = values[own + BEND_X] * strainX, momentY = values[own + BEND_Y] * strainY;
  work.jointEnergy += (momentX * strainX + momentY * strainY) / 2;
  const gain = joint[BEND_RATIO] / 2;
  const alongBend = ((1 - gain) * (momentX * x + momentY * y)) / (x * x + y * y + 1e-300);

  // The middle frame: segment a's, after half of the twist and then half of the bend.
  joint[TURN] = joint[TURN + 1] = 0;
  joint[TURN + 2] = Math.sin(work.twist[node] / 4);
  joint[TURN + 3] = Math.cos(work.twist[node] / 4);
  productInto(joint, MIDDLE, work.frames, 4 * node - 4, joint, TURN, 1);
  joint[TURN] = x;
  joint[TURN + 1] = y;
  joint[TURN + 2] = 0;
  joint[TURN + 3] = 1 + joint[HALF_COSINE];
  normalizeAt(joint, TURN, 4);
  productInto(joint, MIDDLE, joint, MIDDLE, joint, TURN, 1);

  for (let axis = 0; axis < 2; axis++) {
    joint[AXIS] = 1 - axis;
    joint[AXIS + 1] = axis;
    joint[AXIS + 2] = 0;
    rotateInto(joint, AXIS, joint, MIDDLE, joint, AXIS, 1);
    joint[AXIS_MOMENT] = axis === 0 ? gain * momentX + alongBend * x : gain * momentY + alongBend * y;
    joint[AXIS_STIFFNESS] = values[own + BEND_X + axis];
    addAboutAxis(system.segments, node);
  }
}
