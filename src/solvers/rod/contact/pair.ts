/**
 * Where one capsule A is nearest to its partner: a collider, or another capsule B. The caller fills {@link pair},
 * in the collider's frame or the world's. Distances are from the capsules' axes.
 *
 * Along A the distance d(s) to anything convex is convex. A single nearest point would jump from end to end of a
 * segment that lies flat, so the two points where d has the slopes -ε and +ε are taken instead. They mark the ends of
 * the stretch that lies on a face, whatever the shape, and they fall together on a peg or an edge.
 * A segment that is tilted against a face by more than ε also gets that face's far end, or it would rock between the two.
 */
import { copyAt, dotAt, normalizeAt } from "../../../math/flat.ts";
import type { Collider } from "./collider.ts";
import { probe, Probe } from "./probe.ts";

/** Offsets into {@link pair}. A set of ends is A's two and then B's two, three numbers each. */
export const Pair = {
  /** The ends when the step begins, their motion over it, and where they are at `TIME`. */
  START: 0,
  MOTION: 12,
  NOW: 24,
  /** A share of the step. */
  TIME: 36,
  /** The distance at which the two touch, and the thinner radius. */
  TOUCH: 37,
  THINNER: 38,
  /** Spots farther than this are of no interest. */
  RANGE: 39,
  SIZE: 40,
} as const;

/** Offsets into each block of {@link spots}. */
export const Spot = {
  /** How far along A and B it lies, from 0 to 1. */
  ALONG: 0,
  ALONG_PARTNER: 1,
  /** From the partner towards A. */
  NORMAL: 2,
  DISTANCE: 5,
  ROUNDING: 6,
  /** d'(s) for each metre. */
  SLOPE: 7,
  /** The length of rod that the spot stands for, if it is one end of a flat stretch. */
  SPAN: 8,
  SIZE: 9,
} as const;

export const pair = new Float64Array(Pair.SIZE);
/** The first two blocks hold the result, and the rest are scratch. */
export const spots = new Float64Array(5 * Spot.SIZE);

const { MOTION, NOW, RANGE, START, THINNER, TIME } = Pair;
const { ALONG, ALONG_PARTNER, DISTANCE, NORMAL, ROUNDING, SIZE, SLOPE, SPAN } = Spot;
const { NORMAL: FACING, POINT } = Probe;
const [FIRST, SECOND, HEAD, TAIL, SPARE] = [0, SIZE, 2 * SIZE, 3 * SIZE, 4 * SIZE];
const FLAT_SLOPE = 0.01;
/** A face that falls away more steeply than this is not looked along. */
const STEEPEST_FACE = 0.25;
/** Two capsules lie side by side when the sine of their angle is under the root of this. */
const PARALLEL = 0.04;

/** A's unit tangent, its length, and the slope that {@link findSlope} looks for. */
const axis = new Float64Array(5);
const [LENGTH, WANTED] = [3, 4];

/** Finds the spots at `TIME`, and gives how many there are: one or two. */
export function findSpots(collider: Collider | undefined): number {
  const time = pair[TIME];
  for (let k = 0, end = collider ? 6 : 12; k < end; k++) pair[NOW + k] = pair[START + k] + time * pair[MOTION + k];
  if (!collider && !nearestOfCapsules()) return 1;
  for (let k = 0; k < 3; k++) axis[k] = pair[NOW + 3 + k] - pair[NOW + k];
  axis[LENGTH] = Math.sqrt(dotAt(axis, 0, axis, 0));
  for (let k = 0; k < 3; k++) axis[k] /= axis[LENGTH] + 1e-300;
  collider?.restart();

  spots[HEAD + ALONG] = 0;
  measureAt(HEAD, collider);
  if (axis[LENGTH] === 0) return only(HEAD);
  spots[TAIL + ALONG] = 1;
  measureAt(TAIL, collider);
  if (findLowest(collider) === 2) return 2;
  const mayLieFlat = spots[ROUNDING] === 0 || Math.abs(axis[2]) > 1 - PARALLEL;
  return mayLieFlat && spots[DISTANCE] < pair[RANGE] ? addFarEnd(collider) : 1;
}

/** The ends of the stretch where the slope is within ε, or its middle if it is short. */
function findLowest(collider: Collider | undefined): number {
  const flat = dotAt(spots, HEAD + NORMAL, spots, TAIL + NORMAL) > 1 - FLAT_SLOPE * FLAT_SLOPE;
  if (!flat && spots[HEAD + SLOPE] >= FLAT_SLOPE) return only(HEAD);
  if (!flat && spots[TAIL + SLOPE] <= -FLAT_SLOPE) return only(TAIL);
  if (flat || spots[HEAD + SLOPE] >= -FLAT_SLOPE) copyAt(spots, FIRST, spots, HEAD, SIZE);
  else {
    axis[WANTED] = -FLAT_SLOPE;
    findSlope(FIRST, collider);
  }
  if (flat || spots[TAIL + SLOPE] <= FLAT_SLOPE) copyAt(spots, SECOND, spots, TAIL, SIZE);
  else {
    axis[WANTED] = FLAT_SLOPE;
    findSlope(SECOND, collider);
  }

  const span = (spots[SECOND + ALONG] - spots[FIRST + ALONG]) * axis[LENGTH];
  spots[FIRST + SPAN] = spots[SECOND + SPAN] = span / 2;
  if (span > 0.5 * Math.min(pair[THINNER], axis[LENGTH])) return 2;
  if (dotAt(spots, FIRST + NORMAL, spots, SECOND + NORMAL) < 0.5) return only(FIRST);
  for (let k = 0; k < SIZE; k++) spots[FIRST + k] = (spots[FIRST + k] + spots[SECOND + k]) / 2;
  normalizeAt(spots, FIRST + NORMAL, 3);
  return only(FIRST);
}

/** Looks a little to each side of the one spot, and follows the gentler side to where its slope changes. */
function addFarEnd(collider: Collider | undefined): number {
  const stride = Math.min(pair[THINNER] / axis[LENGTH], 0.5);
  let gentlest = STEEPEST_FACE;
  let side = 0;
  for (let way = -1; way <= 1; way += 2) {
    const along = (spots[SPARE + ALONG] = spots[ALONG] + way * stride);
    if (along < 0 || along > 1) continue;
    measureAt(SPARE, collider);
    if (way * spots[SPARE + SLOPE] >= gentlest) continue;
    gentlest = way * spots[SPARE + SLOPE];
    side = way;
  }
  if (side === 0) return 1;
  const far = side < 0 ? FIRST : SECOND;
  const end = side < 0 ? HEAD : TAIL;
  copyAt(spots, SECOND, spots, FIRST, SIZE);
  axis[WANTED] = side * (Math.max(gentlest, 0) + FLAT_SLOPE);
  if (side * (spots[end + SLOPE] - axis[WANTED]) <= 0) copyAt(spots, far, spots, end, SIZE);
  else findSlope(far, collider);
  spots[FIRST + SPAN] = spots[SECOND + SPAN] = ((spots[SECOND + ALONG] - spots[FIRST + ALONG]) * axis[LENGTH]) / 2;
  return 2;
}

function only(spot: number): number {
  copyAt(spots, FIRST, spots, spot, SIZE);
  spots[FIRST + SPAN] = 0;
  return 1;
}

/** Writes the two capsules' nearest points as the first spot, and says whether they lie side by side within range. */
// prettier-ignore
function nearestOfCapsules(): boolean {
  const ax = pair[NOW + 3] - pair[NOW], ay = pair[NOW + 4] - pair[NOW + 1], az = pair[NOW + 5] - pair[NOW + 2];
  const bx = pair[NOW + 9] - pair[NOW + 6], by = pair[NOW + 10] - pair[NOW + 7], bz = pair[NOW + 11] - pair[NOW + 8];
  const wx = pair[NOW] - pair[NOW + 6], wy = pair[NOW + 1] - pair[NOW + 7], wz = pair[NOW + 2] - pair[NOW + 8];
  const aa = ax * ax + ay * ay + az * az, ab = ax * bx + ay * by + az * bz, bb = bx * bx + by * by + bz * bz;
  const aw = ax * wx + ay * wy + az * wz, bw = bx * wx + by * wy + bz * wz;
  const skew = aa * bb - ab * ab;
  let s = skew > 1e-12 * aa * bb ? (ab * bw - bb * aw) / skew : 0;
  s = s < 0 ? 0 : s > 1 ? 1 : s;
  let t = bb > 0 ? (ab * s + bw) / bb : -1;
  if (t < 0 || t > 1) {
    t = t < 0 ? 0 : 1;
    s = aa > 0 ? (ab * t - aw) / aa : 0;
    s = s < 0 ? 0 : s > 1 ? 1 : s;
  }
  const x = wx + s * ax - t * bx, y = wy + s * ay - t * by, z = wz + s * az - t * bz;
  const distance = Math.sqrt(x * x + y * y + z * z), inverse = 1 / distance;
  spots[ALONG] = s;
  spots[ALONG_PARTNER] = t;
  spots[NORMAL] = x * inverse;
  spots[NORMAL + 1] = y * inverse;
  spots[NORMAL + 2] = z * inverse;
  spots[DISTANCE] = distance;
  spots[ROUNDING] = spots[SPAN] = 0;
  if (distance < 1e-9 * pair[THINNER]) pickNormal(FIRST);
  const alongA = x * ax + y * ay + z * az;
  return distance < pair[RANGE] && skew < PARALLEL * aa * bb && alongA * alongA <= PARALLEL * aa * distance * distance;
}

/** Two axes that meet have no normal. This takes one across both, or failing that across A. */
function pickNormal(spot: number): void {
  for (let attempt = 0; attempt < 4; attempt++) {
    for (let k = 0; k < 3; k++) {
      const i = (k + 1) % 3;
      const j = (k + 2) % 3;
      const otherI = attempt === 0 ? pair[NOW + 9 + i] - pair[NOW + 6 + i] : Number(i === attempt - 1);
      const otherJ = attempt === 0 ? pair[NOW + 9 + j] - pair[NOW + 6 + j] : Number(j === attempt - 1);
      spots[spot + NORMAL + k] =
        (pair[NOW + 3 + i] - pair[NOW + i]) * otherJ - (pair[NOW + 3 + j] - pair[NOW + j]) * otherI;
    }
    if (dotAt(spots, spot + NORMAL, spots, spot + NORMAL) > 1e-24) return normalizeAt(spots, spot + NORMAL, 3);
  }
  spots[spot + NORMAL + 2] = 1;
}

/** Fills a spot from its `ALONG`. */
// prettier-ignore
function measureAt(spot: number, collider: Collider | undefined): void {
  const along = spots[spot + ALONG];
  probe[POINT] = pair[NOW] + along * (pair[NOW + 3] - pair[NOW]);
  probe[POINT + 1] = pair[NOW + 1] + along * (pair[NOW + 4] - pair[NOW + 1]);
  probe[POINT + 2] = pair[NOW + 2] + along * (pair[NOW + 5] - pair[NOW + 2]);
  if (collider) {
    collider.measure();
    spots[spot + NORMAL] = probe[FACING]; spots[spot + NORMAL + 1] = probe[FACING + 1]; spots[spot + NORMAL + 2] = probe[FACING + 2];
    spots[spot + DISTANCE] = probe[Probe.DISTANCE];
    spots[spot + ROUNDING] = probe[Probe.ROUNDING];
    spots[spot + ALONG_PARTNER] = 0;
  } else measurePartner(spot);
  spots[spot + SLOPE] = dotAt(spots, spot + NORMAL, axis, 0);
}

function measurePartner(spot: number): void {
  let projection = 0;
  let squared = 0;
  for (let k = 0; k < 3; k++) {
    const edge = pair[NOW + 9 + k] - pair[NOW + 6 + k];
    projection += edge * (probe[POINT + k] - pair[NOW + 6 + k]);
    squared += edge * edge;
  }
  const along = (spots[spot + ALONG_PARTNER] = Math.max(0, Math.min(projection / squared, 1)));
  for (let k = 0; k < 3; k++) {
    spots[spot + NORMAL + k] = probe[POINT + k] - (1 - along) * pair[NOW + 6 + k] - along * pair[NOW + 9 + k];
  }
  spots[spot + DISTANCE] = Math.sqrt(dotAt(spots, spot + NORMAL, spots, spot + NORMAL));
  spots[spot + ROUNDING] = 0;
  if (spots[spot + DISTANCE] < 1e-9 * pair[THINNER]) pickNormal(spot);
  else normalizeAt(spots, spot + NORMAL, 3);
}

/**
 * Finds where the slope is `WANTED`. Secants alternate with halving, since beside an edge the slope is flat on
 * one side and steep on the other. The normal is then made square to A, as it is for any contact between the nodes.
 */
// prettier-ignore
function findSlope(spot: number, collider: Collider | undefined): void {
  const wanted = axis[WANTED];
  const headError = spots[HEAD + SLOPE] - wanted, tailError = spots[TAIL + SLOPE] - wanted;
  let low = 0, high = 1, last = 1, lastError = tailError, next = headError / (headError - tailError);
  for (let round = 0; round < 24; round++) {
    spots[SPARE + ALONG] = next;
    measureAt(SPARE, collider);
    const error = spots[SPARE + SLOPE] - wanted;
    if (Math.abs(error) < 0.01 * FLAT_SLOPE || high - low < 1e-5) break;
    if (error < 0) low = next;
    else high = next;
    const secant = next - (error * (next - last)) / (error - lastError);
    last = next;
    lastError = error;
    next = round % 3 !== 2 && secant > low && secant < high ? secant : (low + high) / 2;
  }
  copyAt(spots, spot, spots, SPARE, SIZE);
  const slope = spots[spot + SLOPE];
  if (Math.abs(slope) > 0.5) return;
  const cosine = Math.sqrt(1 - slope * slope);
  for (let k = 0; k < 3; k++) spots[spot + NORMAL + k] = (spots[spot + NORMAL + k] - slope * axis[k]) / cosine;
  spots[spot + DISTANCE] = (spots[spot + DISTANCE] + spots[spot + ROUNDING]) * cosine - spots[spot + ROUNDING];
}
