// The segments: their frames, their stretch, and the nodes' inertia. Each call takes one rod's nodes, `first` to `last`.
import { COLUMN, DOUBLE, HALF } from "../linear/blocks.as";
import { AXIAL, INVERSE_LENGTH, JOINT_MOMENT, LENGTH, SPIN, TANGENT, TURN } from "../linear/layout";
import {
  coast, diagonal, frames, move, points, position, properties, restLength, segments, startFrames, strains,
  stretchTension, tension, vector,
} from "./arrays.as";
import { EFFECTIVE_STEP } from "./figure";
import {
  any, both, field, figure, firstOf, lanes, larger, pairAt, pairStart, part, PROPERTIES, property, RECORD, root,
  secondOf, setField, setFields, setParts, smaller, zAt,
} from "./lanes.as";
import { BRACING, MASS, SPIN_INERTIA, STRETCH, STRETCH_DAMPING } from "./property";
import { LAST_LENGTH, LENGTH as START_LENGTH } from "./strain";

/** The gyroscopic force is not in the matrix, so it is kept under this share of the node's inertia. */
const GYROSCOPIC_LIMIT: f64 = 0.05;
/** Up to this squared angle, the series for the sine and the cosine are exact to 1e-12. */
const SERIES_LIMIT: f64 = 0.01;

/**
 * Places the nodes at `move`, and gives each segment its tangent, length and frame. The frame is the one that the
 * step began with, spun about its own z by the spin, and then carried to the new tangent by the smallest rotation.
 */
export function placeSegments(first: i32, last: i32): void {
  const starts = position, moves = move, ends = points;
  for (let at = COLUMN * first; at <= COLUMN * last; at += COLUMN) {
    v128.store(ends + at, pairAt(starts + at) + pairAt(moves + at));
    v128.store(ends + at + HALF, zAt(starts + at) + zAt(moves + at));
  }
  for (let next = first; next < last; next += 2) {
    const node = pairStart(next, last), at = COLUMN * node;
    const head = ends + at, tail = head + COLUMN, start = startFrames + at, end = frames + at;
    const record = segments + RECORD * node;
    const edgeX = part(tail, 0) - part(head, 0), edgeY = part(tail, 1) - part(head, 1), edgeZ = part(tail, 2) - part(head, 2);
    const length = root(edgeX * edgeX + edgeY * edgeY + edgeZ * edgeZ), inverse = 1 / length;
    const tx = edgeX * inverse, ty = edgeY * inverse, tz = edgeZ * inverse;
    setFields(record, TANGENT, tx, ty);
    setFields(record, TANGENT + 2, tz, inverse);
    setField(record, LENGTH, length);

    const half = 0.5 * part(moves + at, 3), squared = half * half;
    let sine = half * (1 - squared * (1.0 / 6 - squared * (1.0 / 120 - squared * (1.0 / 5040))));
    let cosine = 1 - squared * (0.5 - squared * (1.0 / 24 - squared * (1.0 / 720)));
    if (any(squared > SERIES_LIMIT)) {
      sine = lanes(Math.sin(firstOf(half)), Math.sin(secondOf(half)));
      cosine = lanes(Math.cos(firstOf(half)), Math.cos(secondOf(half)));
    }
    const qx = part(start, 0), qy = part(start, 1), qz = part(start, 2), qw = part(start, 3);
    const sx = qx * cosine + qy * sine, sy = qy * cosine - qx * sine;
    const sz = qz * cosine + qw * sine, sw = qw * cosine - qz * sine;
    const oldX = 2 * (qx * qz + qw * qy), oldY = 2 * (qy * qz - qw * qx), oldZ = 1 - 2 * (qx * qx + qy * qy);
    const rx = oldY * tz - oldZ * ty, ry = oldZ * tx - oldX * tz, rz = oldX * ty - oldY * tx;
    const rw = 1 + oldX * tx + oldY * ty + oldZ * tz;
    const fx = rw * sx + rx * sw + ry * sz - rz * sy, fy = rw * sy - rx * sz + ry * sw + rz * sx;
    const fz = rw * sz + rx * sy - ry * sx + rz * sw, fw = rw * sw - rx * sx - ry * sy - rz * sz;
    const unit = 1 / root(fx * fx + fy * fy + fz * fz + fw * fw);
    setParts(end, fx * unit, fy * unit, fz * unit, fw * unit);
  }
}

/**
 * Starts the right side and the diagonal from inertia, stretch and the joints' moments.
 *
 *   inertia     -m (move - coast) / h'²                     h' = 2h/3
 *   tension     T = k (L - l) + c dL/dt                     L length, l rest length, t unit tangent
 *   edge force  T t + M x t / L, and M . t on the spin      M the start joint's moment minus the end joint's,
 *                                                           plus the gyroscopic I ω dt/dt of a spinning segment
 *   stiffness   k + c/h' along t, and T'/L across it
 *
 * T' is the tension that the last solve predicted. The iterate's own is far off for a stiff segment that has turned.
 * With `softens`, compression counts as far as bending can carry it; left out, a column flutters before it buckles.
 */
export function addSegmentForces(first: i32, last: i32, softens: bool): void {
  const rate = both(1 / figure(EFFECTIVE_STEP)), rateSquared = rate * rate, carried = both(softens ? -0.25 : 0);
  const forces = vector, values = properties;
  for (let next = first; next < last; next += 2) {
    const node = pairStart(next, last), single = DOUBLE * node;
    const record = segments + RECORD * node, own = values + PROPERTIES * node, strain = strains + COLUMN * node;
    const inverse = field(record, INVERSE_LENGTH), length = field(record, LENGTH), startLength = part(strain, START_LENGTH);
    const spring = property(own, STRETCH), damper = property(own, STRETCH_DAMPING) * rate;
    const lengthening = length - startLength - (startLength - part(strain, LAST_LENGTH)) * (1.0 / 3);
    const pull = spring * (length - pairAt(restLength + single)) + damper * lengthening;
    const lateral = larger(carried * inverse * property(own, BRACING), pairAt(tension + single)) * inverse;
    v128.store(stretchTension + single, pull);
    setFields(record, AXIAL, spring + damper, lateral);

    const tx = field(record, TANGENT), ty = field(record, TANGENT + 1), tz = field(record, TANGENT + 2);
    const mx = field(record, JOINT_MOMENT) - field(record + RECORD, JOINT_MOMENT);
    const my = field(record, JOINT_MOMENT + 1) - field(record + RECORD, JOINT_MOMENT + 1);
    const mz = field(record, JOINT_MOMENT + 2) - field(record + RECORD, JOINT_MOMENT + 2);
    const spin = field(record, SPIN), most = GYROSCOPIC_LIMIT * property(own, MASS);
    const whirl = larger(smaller(spin * property(own, SPIN_INERTIA) * inverse * inverse, most), -most);
    // The turn without its spin is t x (the edge's motion) / L.
    const gyroscopic = whirl * rateSquared * length, along = pull + gyroscopic * spin;
    const forceX = along * tx + (my * tz - mz * ty) * inverse - gyroscopic * field(record, TURN);
    const forceY = along * ty + (mz * tx - mx * tz) * inverse - gyroscopic * field(record, TURN + 1);
    const forceZ = along * tz + (mx * ty - my * tx) * inverse - gyroscopic * field(record, TURN + 2);
    setParts(forces + COLUMN * node, forceX, forceY, forceZ, -(mx * tx + my * ty + mz * tz));
  }

  // A node feels its own segment's force, and minus that of the segment before.
  const moves = move, coasts = coast, inertias = diagonal;
  let beforeTop = both(0), beforeLow = both(0);
  v128.store(forces + COLUMN * last, beforeTop);
  v128.store(forces + COLUMN * last + HALF, beforeTop);
  for (let at = COLUMN * first, own = values + PROPERTIES * first; at <= COLUMN * last; at += COLUMN, own += PROPERTIES) {
    const inertiaLow = pairAt(own + DOUBLE * MASS) * rateSquared, inertiaTop = both(firstOf(inertiaLow));
    const top = pairAt(forces + at), low = pairAt(forces + at + HALF), z = zAt(forces + at);
    v128.store(inertias + at, inertiaTop);
    v128.store(inertias + at + HALF, inertiaLow);
    v128.store(forces + at, top - beforeTop - inertiaTop * (pairAt(moves + at) - pairAt(coasts + at)));
    v128.store(forces + at + HALF, low - beforeLow - inertiaLow * (pairAt(moves + at + HALF) - pairAt(coasts + at + HALF)));
    beforeTop = top;
    beforeLow = z;
  }
}
