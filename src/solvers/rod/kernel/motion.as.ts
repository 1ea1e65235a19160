// The nodes' motion through a step: its first guess, its corrections, and the history that it leaves. See step.ts.
import { COLUMN, DOUBLE, HALF } from "../linear/blocks.as";
import { AXIAL, LENGTH, TANGENT } from "../linear/layout";
import {
  coast, figures, frames, lastMove, lastVelocity, move, points, position, restLength, segments, startFrames, strains,
  stretchTension, tension, twist, vector, velocity,
} from "./arrays.as";
import { CORRECTION, EFFECTIVE_STEP, GRAVITY, MOTION, SCALE, STEP } from "./figure";
import {
  both, field, figure, firstOf, lanes, larger, pairAt, pairStart, part, RECORD, secondOf, setFigure, where,
} from "./lanes.as";
import { LENGTH as START_LENGTH, TENSION, TWIST } from "./strain";

/** Writes one rod's `coast` and first guess. Only a soft rod in free flight gains from guessing its acceleration too. */
export function predict(first: i32, last: i32, stiff: bool, touching: bool): void {
  const step = figure(STEP), effectiveStep = both(figure(EFFECTIVE_STEP)), fall = effectiveStep * effectiveStep;
  const ofMove = both(stiff ? 1 : 0), ofVelocity = both(stiff ? 0 : step), ofChange = both(stiff || touching ? 0 : step / 2);
  const velocities = velocity, lastVelocities = lastVelocity, lastMoves = lastMove, coasts = coast, moves = move;
  const gravity = figures + DOUBLE * GRAVITY;
  for (let at = COLUMN * first; at < COLUMN * (last + 1); at += HALF) {
    const now = pairAt(velocities + at), change = now - pairAt(lastVelocities + at), before = pairAt(lastMoves + at);
    const fallen = fall * pairAt(gravity + (at & HALF));
    v128.store(coasts + at, before * (1.0 / 3) + effectiveStep * (now + change * (1.0 / 3)) + fallen);
    v128.store(moves + at, ofMove * before + ofVelocity * now + ofChange * change);
  }
  const tensions = tension, lastTensions = strains + DOUBLE * TENSION;
  for (let node = first; node <= last; node++) store<f64>(tensions + DOUBLE * node, load<f64>(lastTensions + COLUMN * node));
}

/** Predicts one rod's tensions from the solution, and measures CORRECTION and, with `stiff`, MOTION. */
export function measureCorrection(first: i32, last: i32, stiff: bool): void {
  let largest = both(0), motion = both(0), sum = both(0);
  for (let next = first; next < last; next += 2) {
    const node = pairStart(next, last), single = DOUBLE * node;
    const head = vector + COLUMN * node, tail = head + COLUMN, record = segments + RECORD * node;
    const x = part(tail, 0) - part(head, 0), y = part(tail, 1) - part(head, 1), z = part(tail, 2) - part(head, 2);
    const endsInJoint = <f64>node + lanes(1, 2) < <f64>last;
    const twisted = where(endsInJoint, 0.25 * (part(tail, 3) - part(head, 3)));
    const rest = pairAt(restLength + single), inverseSquared = 1 / (rest * rest);
    const turn = (x * x + y * y + z * z) * inverseSquared + twisted * twisted;
    largest = larger(largest, turn);
    sum = sum + turn;
    const stretch = x * field(record, TANGENT) + y * field(record, TANGENT + 1) + z * field(record, TANGENT + 2);
    v128.store(tension + single, pairAt(stretchTension + single) + field(record, AXIAL) * stretch);
    if (!stiff) continue;
    const moved = move + COLUMN * node;
    const edgeX = part(moved + COLUMN, 0) - part(moved, 0) + x, edgeY = part(moved + COLUMN, 1) - part(moved, 1) + y;
    const edgeZ = part(moved + COLUMN, 2) - part(moved, 2) + z;
    motion = larger(motion, (edgeX * edgeX + edgeY * edgeY + edgeZ * edgeZ) * inverseSquared);
  }
  setFigure(CORRECTION, isNaN(firstOf(sum) + secondOf(sum)) ? NaN : max(firstOf(largest), secondOf(largest)));
  setFigure(MOTION, max(firstOf(motion), secondOf(motion)));
}

/** Adds SCALE times the solution to `move`. */
export function applyCorrection(nodes: i32): void {
  const scale = both(figure(SCALE)), moves = move, solution = vector;
  for (let at: usize = 0; at < COLUMN * nodes; at += HALF) {
    v128.store(moves + at, pairAt(moves + at) + scale * pairAt(solution + at));
  }
}

/** Makes the step's end the nodes' state. */
export function commitNodes(nodes: i32): void {
  const rate = both(1 / figure(EFFECTIVE_STEP));
  const velocities = velocity, lastVelocities = lastVelocity, lastMoves = lastMove, moves = move;
  const starts = position, ends = points, oldFrames = startFrames, newFrames = frames;
  for (let at: usize = 0; at < COLUMN * nodes; at += HALF) {
    const moved = pairAt(moves + at);
    v128.store(lastVelocities + at, pairAt(velocities + at));
    v128.store(velocities + at, (moved - pairAt(lastMoves + at) * (1.0 / 3)) * rate);
    v128.store(lastMoves + at, moved);
    v128.store(starts + at, pairAt(ends + at));
    v128.store(oldFrames + at, pairAt(newFrames + at));
  }
  const lengths = segments + DOUBLE * LENGTH, twists = twist, tensions = tension;
  for (let node = 0, strain = strains; node < nodes; node++, strain += COLUMN) {
    const startLength = strain + DOUBLE * START_LENGTH;
    v128.store(startLength, lanes(load<f64>(lengths + RECORD * node), load<f64>(startLength)));
    v128.store(strain + DOUBLE * TWIST, lanes(load<f64>(twists + DOUBLE * node), load<f64>(tensions + DOUBLE * node)));
  }
}
