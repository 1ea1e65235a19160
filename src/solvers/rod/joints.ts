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
import { addBendStop, addOrientedSprings, joint, Joint } from "./joint-springs.ts";
import * as Layout from "./linear/layout.ts";
import { Property } from "./properties.ts";
import { Strain } from "./state.ts";
import type { RodWorld } from "./world.ts";

const { INVERSE_LENGTH, JOINT_MOMENT, JOINT_STIFFNESS, SEGMENT_SIZE, TANGENT } = Layout;
const { BEND_DAMPING, BEND_X, SIZE: PROPERTY_SIZE } = Property;
const { STOP_ANGLE, TWIST, TWIST_DAMPING } = Property;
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
    const { closed, seamTwist } = structure.rods[rod];
    let ax = 0, ay = 0, az = 0, turnAX = 0, turnAY = 0, turnAZ = 0;
    for (let node = first, end = closed ? last + 1 : last; node < end; node++) {
      const b = node < last ? node : first;
      const at = 4 * b, before = 4 * node - 4, record = SEGMENT_SIZE * node, own = PROPERTY_SIZE * node;
      const tangent = SEGMENT_SIZE * b + TANGENT;
      const bx = segments[tangent], by = segments[tangent + 1], bz = segments[tangent + 2];
      // BDF2's velocity is (move - lastMove / 3) / h', so this turn is h' times the angular velocity.
      const inverse = segments[SEGMENT_SIZE * b + INVERSE_LENGTH];
      const edgeX = move[at + 4] - move[at] - (lastMove[at + 4] - lastMove[at]) * (1 / 3);
      const edgeY = move[at + 5] - move[at + 1] - (lastMove[at + 5] - lastMove[at + 1]) * (1 / 3);
      const edgeZ = move[at + 6] - move[at + 2] - (lastMove[at + 6] - lastMove[at + 2]) * (1 / 3);
      const spin = move[at + 3] - lastMove[at + 3] * (1 / 3);
      const turnBX = (by * edgeZ - bz * edgeY) * inverse + spin * bx;
      const turnBY = (bz * edgeX - bx * edgeZ) * inverse + spin * by;
      const turnBZ = (bx * edgeY - by * edgeX) * inverse + spin * bz;
      if (node > first) {
        const px = frames[before], py = frames[before + 1], pz = frames[before + 2], pw = frames[before + 3];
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
        const seam = node < last ? 0 : seamTwist;
        twist -= seam;
        const jump = strains[4 * node + LAST_TWIST] - twist;
        if (jump > 6 || jump < -6) twist += 4 * Math.PI * Math.round(jump / (4 * Math.PI));
        twists[node] = twist;

        const bendSpring = oriented ? 0 : values[own + BEND_X], twistSpring = oriented ? 0 : values[own + TWIST];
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
          joint[Joint.BEND] = Math.sqrt(bend2);
          joint[Joint.BEND_RATIO] = bendRatio;
          joint[Joint.HALF_COSINE] = 1 / inverseCosine;
          joint[Joint.TURN] = twist + seam;
          if (oriented) addOrientedSprings(world, node, b);
          if (bend2 > stop * stop) addBendStop(world, node, b);
        }
      }
      ax = bx; ay = by; az = bz;
      turnAX = turnBX; turnAY = turnBY; turnAZ = turnBZ;
    }
  }
  work.jointEnergy += energy / 2;
}
