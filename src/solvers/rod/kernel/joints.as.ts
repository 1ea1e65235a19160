// Bend and twist at the joint between segments a and b.
//
// The relative rotation p = conj(q_a) q_b = (x, y, z, w) splits into a bend φ = 2 atan2(|(x, y)|, |(z, w)|) about an
// axis n across the rod, and a twist m = 2 atan2(z, w) about u, the unit vector along t_a + t_b. One rotation vector
// for both would pass every closed form, but Newton's method then diverges at the sharp joints of a tight knot.
//
//   energy     k_b φ²/2 + k_t m²/2
//   moment     k_b φ n + k_t m u / cos(φ/2) + dampers on the relative angular velocity
//   stiffness  (k_b + c_b/h') (I - u u') + (k_t / cos²(φ/2) + c_t/h') u u'
//
// The stiffness is Gauss-Newton's, so it is always positive.
import { COLUMN, DOUBLE } from "../linear/blocks.as";
import {
  BEND_SQUARED, INVERSE_COSINE, INVERSE_LENGTH, JOINT_MOMENT, JOINT_STIFFNESS, TANGENT, TURN,
} from "../linear/layout";
import { frames, lastMove, move, properties, segments, strains, twist } from "./arrays.as";
import { EFFECTIVE_STEP } from "./figure";
import {
  any, both, choose, field, figure, Lanes, larger, pairStart, part, PROPERTIES, property, RECORD, root,
  setField, setFields,
} from "./lanes.as";
import { BEND_DAMPING, BEND_X, SEAM_TWIST, STOP_ANGLE, TWIST, TWIST_DAMPING } from "./property";
import { TWIST as LAST_TWIST } from "./strain";

/** Keeps a joint that is folded right back finite. */
const SMALLEST_HALF_COSINE: f64 = 0.02;
/** Up to here the series below is exact to 1e-13. */
const SERIES_LIMIT: f64 = 0.04;
/** A quaternion repeats after this angle. */
const TWO_TURNS: f64 = 4 * Math.PI;

/** atan(x) / x from x², for x² up to SERIES_LIMIT. */
@inline function atanSeries(x2: Lanes): Lanes {
  const x4 = x2 * x2;
  const even = 1 + x4 * (1.0 / 5 + x4 * (1.0 / 9 + x4 * (1.0 / 13 + x4 * (1.0 / 17))));
  return even - x2 * (1.0 / 3 + x4 * (1.0 / 7 + x4 * (1.0 / 11 + x4 * (1.0 / 15))));
}

/** The same for x² up to 1, by halving the angle twice: tan(a/2) = tan a / (1 + sqrt(1 + tan² a)). */
@inline function atanOverX(x2: Lanes): Lanes {
  if (!any(x2 > SERIES_LIMIT)) return atanSeries(x2);
  const once = 1 / (1 + root(1 + x2)), twice = once / (1 + root(1 + x2 * once * once));
  return 4 * twice * atanSeries(x2 * twice * twice);
}

/** BDF2's velocity is (move - lastMove / 3) / h', so this is h' times a velocity. */
@inline function drift(moved: usize, before: usize, k: usize): Lanes {
  return part(moved, k) - part(before, k) * (1.0 / 3);
}

/** Writes h' times each segment's angular velocity, and its part along the tangent. */
function measureTurns(first: i32, last: i32): void {
  for (let next = first; next < last; next += 2) {
    const node = pairStart(next, last);
    const record = segments + RECORD * node, moved = move + COLUMN * node, before = lastMove + COLUMN * node;
    const inverse = field(record, INVERSE_LENGTH), spin = drift(moved, before, 3);
    const x = (drift(moved + COLUMN, before + COLUMN, 0) - drift(moved, before, 0)) * inverse;
    const y = (drift(moved + COLUMN, before + COLUMN, 1) - drift(moved, before, 1)) * inverse;
    const z = (drift(moved + COLUMN, before + COLUMN, 2) - drift(moved, before, 2)) * inverse;
    const tx = field(record, TANGENT), ty = field(record, TANGENT + 1), tz = field(record, TANGENT + 2);
    setFields(record, TURN, ty * z - tz * y + spin * tx, tz * x - tx * z + spin * ty);
    setFields(record, TURN + 2, tx * y - ty * x + spin * tz, spin);
  }
}

/** A ring's last node holds the joint that closes it, so it gets a copy of the first segment. */
function repeatFirstSegment(first: i32, last: i32): void {
  const source = segments + RECORD * first, target = segments + RECORD * last;
  memory.copy(target + DOUBLE * TANGENT, source + DOUBLE * TANGENT, 3 * DOUBLE);
  memory.copy(target + DOUBLE * TURN, source + DOUBLE * TURN, 3 * DOUBLE);
  memory.copy(frames + COLUMN * last, frames + COLUMN * first, COLUMN);
}

/**
 * Writes the moment, stiffness, bend and twist of one rod's joints, and says whether any has reached its stop.
 * An `oriented` rod gets only its dampers here.
 */
export function evaluateJoints(first: i32, last: i32, closed: bool, oriented: bool): bool {
  measureTurns(first, last);
  if (closed) repeatFirstSegment(first, last);
  const rate = both(1 / figure(EFFECTIVE_STEP)), sprung = both(oriented ? 0 : 1);
  const end = closed ? last + 1 : last;
  let stopped = false;
  for (let next = first + 1; next < end; next += 2) {
    const node = pairStart(next, end);
    const b = segments + RECORD * node, a = b - RECORD, q = frames + COLUMN * node, p = q - COLUMN;
    const own = properties + PROPERTIES * node;
    const z = part(p, 3) * part(q, 2) - part(p, 0) * part(q, 1) + part(p, 1) * part(q, 0) - part(p, 2) * part(q, 3);
    const w = part(p, 3) * part(q, 3) + part(p, 0) * part(q, 0) + part(p, 1) * part(q, 1) + part(p, 2) * part(q, 2);
    const halfCosine = root(z * z + w * w), inverseCosine = 1 / larger(both(SMALLEST_HALF_COSINE), halfCosine);

    // tan(m/4) = z / (cos(φ/2) + w). With w < 0, -p gives the angle a whole turn away.
    const flipped = w < 0, twistTangent = z / (w + choose(flipped, -halfCosine, halfCosine + 1e-300));
    const wrapped = 4 * twistTangent * atanOverX(twistTangent * twistTangent) + choose(flipped, both(TWO_TURNS / 2), both(0));
    let turned = wrapped - property(own, SEAM_TWIST);
    const jump = part(strains + COLUMN * node, LAST_TWIST) - turned;
    if (any(jump * jump > 36)) turned = turned + TWO_TURNS * rounded(jump * (1 / TWO_TURNS));
    v128.store(twist + DOUBLE * node, turned);

    // With tan(φ/4) = sin(φ/2) / (1 + cos(φ/2)), `bendRatio` is φ / sin(φ/2).
    const ax = field(a, TANGENT), ay = field(a, TANGENT + 1), az = field(a, TANGENT + 2);
    const bx = field(b, TANGENT), by = field(b, TANGENT + 1), bz = field(b, TANGENT + 2);
    const halfSine2 = 0.25 * ((bx - ax) * (bx - ax) + (by - ay) * (by - ay) + (bz - az) * (bz - az));
    const quarter = 1 / (1 + halfCosine), bendRatio = 4 * quarter * atanOverX(halfSine2 * quarter * quarter);
    const bend2 = bendRatio * bendRatio * halfSine2, stop = property(own, STOP_ANGLE);
    if (any(bend2 > stop * stop)) stopped = true;
    setFields(b, BEND_SQUARED, bend2, bendRatio);
    setField(b, INVERSE_COSINE, inverseCosine);

    const bendSpring = sprung * property(own, BEND_X), twistSpring = sprung * property(own, TWIST);
    const bendDamper = property(own, BEND_DAMPING) * rate, twistDamper = property(own, TWIST_DAMPING) * rate;
    const half = 0.5 * inverseCosine;
    const ux = (ax + bx) * half, uy = (ay + by) * half, uz = (az + bz) * half;
    const turnX = field(b, TURN) - field(a, TURN), turnY = field(b, TURN + 1) - field(a, TURN + 1);
    const turnZ = field(b, TURN + 2) - field(a, TURN + 2);
    const bending = bendSpring * bendRatio * half;
    const twisting = twistSpring * turned * inverseCosine + (twistDamper - bendDamper) * (ux * turnX + uy * turnY + uz * turnZ);
    const momentX = bending * (ay * bz - az * by) + twisting * ux + bendDamper * turnX;
    const momentY = bending * (az * bx - ax * bz) + twisting * uy + bendDamper * turnY;
    setFields(b, JOINT_MOMENT, momentX, momentY);
    setField(b, JOINT_MOMENT + 2, bending * (ax * by - ay * bx) + twisting * uz + bendDamper * turnZ);

    const across = bendSpring + bendDamper;
    const excess = twistSpring * inverseCosine * inverseCosine + twistDamper - across;
    setFields(b, JOINT_STIFFNESS, across + excess * ux * ux, excess * uy * ux);
    setFields(b, JOINT_STIFFNESS + 2, across + excess * uy * uy, excess * uz * ux);
    setFields(b, JOINT_STIFFNESS + 4, excess * uz * uy, across + excess * uz * uz);
  }
  return stopped;
}

@inline function rounded(value: Lanes): Lanes {
  return f64x2.nearest(value);
}
