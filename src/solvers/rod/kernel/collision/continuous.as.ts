// Continuous collision detection: follows a pair along the straight path of a step, to choose its manifold and to prove
// that it does not cross. The time of impact comes from conservative advancement, as in Mirtich, "Impulse-based
// Dynamic Simulation of Rigid Body Systems" (1996), with a separating axis for the bound on the approach.
//
// A pair whose axes stay well apart gets its manifold where the step ends, so that a sliding rope feels no drag.
// One that would come closer, or pass by, gets that of its first touch, which knows the side that it came from.
import {
  CROSSED_DISTANCE,
  IMPACT_SLACK,
  MAX_ADVANCES,
  SAFE_FRACTION,
  SAME_SIDE_COSINE,
  SPECULATIVE_DISTANCE,
} from "../../settings";
import { addContacts } from "../contact-rows.as";
import { Local, Vec3 } from "../math.as";
import { World } from "../world.as";
import { Axis, collide, Manifold, Pair } from "./manifold.as";

/** A pair's distance at some time, and lower bounds on it at the step's start and end. */
@unmanaged
class Separation {
  now: f64;
  atStart: f64;
  atEnd: f64;
}

/**
 * Finds the manifold at `time`, and takes its nearest point's normal as a separating axis. The separation along that
 * axis is concave in time, so between now and either end of the step it is no less than the straight line between them.
 */
function separate(pair: Pair, time: f64, manifold: Manifold, separation: Separation): void {
  collide(pair, time, manifold);
  const point =
    manifold.count === 2 && manifold.second.distance < manifold.first.distance ? manifold.second : manifold.first;
  separation.now = separation.atStart = separation.atEnd = point.distance;
  addApproach(pair.a, point.along, point.normal, 1, time, separation);
  if (!pair.shape) addApproach(pair.b, point.alongPartner, point.normal, -1, time, separation);
}

/** Adds how far the lower end of an axis lies along `sign` times the normal, from its point at `along` now. */
function addApproach(axis: Axis, along: f64, normal: Vec3, sign: f64, time: f64, separation: Separation): void {
  const rise = sign * normal.dot(axis.edge);
  const headRate = sign * normal.dot(axis.headMotion);
  const tailRate = sign * normal.dot(axis.tailMotion);
  const head = -along * rise;
  const tail = head + rise;
  separation.atStart += min(head - time * headRate, tail - time * tailRate);
  separation.atEnd += min(head + (1 - time) * headRate, tail + (1 - time) * tailRate);
}

/** The fraction of the step at which the distance falls to `level`, with the manifold then. -1 if it never does. */
export function timeOfImpact(pair: Pair, level: f64, manifold: Manifold): f64 {
  const separation = Local.of<Separation>();
  let time: f64 = 0;
  for (let round = 0; round < MAX_ADVANCES; round++) {
    separate(pair, time, manifold, separation);
    if (separation.now < IMPACT_SLACK * level) return time;
    if (separation.atEnd >= level) return -1;
    time += ((1 - time) * (separation.now - level)) / (separation.now - separation.atEnd);
  }
  collide(pair, time, manifold);
  return time;
}

/**
 * Counts a pair that has come unsafely near as crossing, if it does. One that starts closer than is safe crosses if it
 * halves its distance. One that starts intersecting is skipped, and the check on penetration reports it.
 */
export function noteCrossing(world: World, pair: Pair): bool {
  const manifold = Local.of<Manifold>();
  const separation = Local.of<Separation>();
  separate(pair, 0, manifold, separation);
  const level = min(SAFE_FRACTION * pair.radiusSum, separation.now / 2);
  if (!(level > CROSSED_DISTANCE * pair.minRadius && timeOfImpact(pair, level, manifold) >= 0)) return false;
  world.contacts.crossings++;
  world.contacts.lastCrossing = pair.key;
  return true;
}

/** Sweeps a pair, counts it if it nearly or really crosses, and gives it the contacts that it needs. */
export function narrowPhase(world: World, pair: Pair): void {
  const atEnd = Local.of<Manifold>();
  const atImpact = Local.of<Manifold>();
  const separation = Local.of<Separation>();
  const safe = SAFE_FRACTION * pair.radiusSum;
  pair.range = pair.radiusSum + SPECULATIVE_DISTANCE * world.minRadius;
  separate(pair, 1, atEnd, separation);
  const inRange = separation.now < pair.range;
  if (separation.now >= safe && separation.atStart >= safe) {
    if (inRange) addContacts(world, pair, atEnd.points, atEnd.count);
    return;
  }

  const nearMiss = timeOfImpact(pair, safe, atImpact) >= 0;
  if (nearMiss) {
    world.contacts.nearMisses++;
    noteCrossing(world, pair);
  } else if (!inRange) return;

  const time = timeOfImpact(pair, pair.radiusSum, atImpact);
  if (!nearMiss && atEnd.first.normal.dot(atImpact.first.normal) > SAME_SIDE_COSINE)
    return addContacts(world, pair, atEnd.points, atEnd.count);
  if (time < 0) return;
  // A contact's gap is that at the step's end.
  for (let i = 0; i < atImpact.count; i++) {
    const point = atImpact[i];
    const partner = pair.shape ? Vec3.zero() : pair.b.headMotion.lerp(pair.b.tailMotion, point.alongPartner);
    const motion = pair.a.headMotion.lerp(pair.a.tailMotion, point.along) - partner;
    for (let k = 0; k < 3; k++) point.distance += (1 - time) * point.normal[k] * motion[k];
  }
  addContacts(world, pair, atImpact.points, atImpact.count);
}
