// Takes one island through a window, in steps whose lengths are the nominal one times a power of two. A step starts only
// at a multiple of its length, so the steps end with the window, and how a run is cut into calls changes nothing.
//
// - A step that fails is redone in halves, and the next tries twice the length again.
// - Under error control, a step whose local error (local-error.as.ts) is small is followed by one twice as long. A long
//   step whose error is too large is redone shorter, but the error never takes a step below the nominal length.
// - An island at rest sleeps for what is left of the period, unless a body that can reach it moves.
import { DOUBLING_ERROR, MAX_HALVINGS, PATIENCE, REJECTED_ERROR, SLEEP_RATE, SUB_TICKS } from "../settings";
import { addSweptBoxes } from "./collision/broad-phase.as";
import { noteCulprits } from "./culprits.as";
import { rejectBodies } from "./host.as";
import { localError } from "./local-error.as";
import { Local, Vec3 } from "./math.as";
import { copyPathPoses, findLimits } from "./paths.as";
import { attempt, commit, Outcome } from "./step.as";
import { Box, Pace, Path, Rod, World } from "./world.as";

/** Time within a window is counted in sub-ticks, the length of the shortest half. */
function ticksOf(halvings: i32): i32 {
  return halvings < 0 ? SUB_TICKS << -halvings : SUB_TICKS >> halvings;
}

/**
 * The integrator takes some steps to absorb a sudden force, and keeps its impulse only if they are of one length. So a
 * rod whose wrenches have changed goes back to the nominal step for a while.
 */
export function noteLoads(world: World, rod: Rod): void {
  const pace = world.state.paces[rod.id];
  let mark: f64 = 0;
  for (let index = 0; index < world.loadCount; index++) {
    const load = world.loads[index];
    if (load.segment < rod.first || load.segment > rod.last) continue;
    const mixed = load.onHead.plusTimes(load.onTail, Math.SQRT2).plusTimes(load.torque, Math.PI);
    mark += f64(1 + load.segment) * mixed.dot(Vec3.of(1, Math.E, Math.LN2));
  }
  if (mark !== pace.loadMark) pace.expectJolt();
  pace.loadMark = mark;
}

/** Advances by so many nominal steps. The island is expected to stay in `reach`. */
export function stepIsland(world: World, steps: i32, reach: Box): void {
  const stats = world.stats;
  const pace = world.state.paces[0];
  const limits = Local.of<Path>();
  findLimits(world, reach, steps, limits);
  for (let tick = 0; tick < steps * SUB_TICKS && stats.nonFinite + stats.overflows === 0;) {
    if (pace.asleep && tick < limits.firstMove * SUB_TICKS) {
      tick = limits.firstMove * SUB_TICKS;
      copyPathPoses(world, limits.firstMove, world.state.poses);
      continue;
    }
    let halvings = max(pace.nextHalvings, limits.halvings);
    while (tick % ticksOf(halvings) !== 0) halvings++;
    tick += ticksOf(takeStep(world, tick, halvings, pace));
    pace.asleep = isAtRest(world);
  }
  for (let index = 1; index < world.rodCount; index++) {
    const other = world.state.paces[index];
    other.nextHalvings = pace.nextHalvings;
    other.patience = pace.patience;
    other.asleep = pace.asleep;
  }
}

/** Takes a step of at most this length, and chooses the next one's. Gives how many times it was halved in the end. */
function takeStep(world: World, tick: i32, halvings: i32, pace: Pace): i32 {
  const stats = world.stats;
  while (true) {
    const outcome = attempt(world, tick, halvings);
    const converged = outcome === Outcome.CONVERGED;
    const error = converged && halvings <= 0 && world.maxDoublings > 0 ? localError(world) : 0;
    // The shortest step is kept even if it failed, and the health checks flag it.
    const isFinal = outcome === Outcome.OVERFLOWED ? halvings >= 0 : halvings === MAX_HALVINGS;
    if (isFinal || (converged && (halvings >= 0 || error < REJECTED_ERROR))) {
      keep(world, outcome);
      pace.nextHalvings = nextHalvings(halvings, error, pace);
      return halvings;
    }
    if (world.hasBorder) rejectBodies();
    if (halvings >= 0) stats.halvings++;
    else pace.patience = PATIENCE;
    halvings++;
    // Halving a step takes about three quarters off its error.
    for (let left = error / 4; left > 1 && halvings < 0; left /= 4) halvings++;
  }
}

function nextHalvings(halvings: i32, error: f64, pace: Pace): i32 {
  if (halvings > 0) return halvings - 1;
  if (pace.patience > 0) pace.patience--;
  if (error > 1) return min(halvings + 1, 0);
  return error < DOUBLING_ERROR && pace.patience === 0 ? halvings - 1 : halvings;
}

function keep(world: World, outcome: Outcome): void {
  const stats = world.stats;
  if (outcome !== Outcome.CONVERGED) noteCulprits(world);
  if (outcome === Outcome.UNCONVERGED) stats.unconverged++;
  if (outcome === Outcome.CROSSED) stats.tunnels++;
  if (outcome === Outcome.UNSOLVABLE) stats.nonFinite++;
  else if (outcome === Outcome.OVERFLOWED) stats.overflows++;
  else {
    if (world.collides) addSweptBoxes(world);
    commit(world);
  }
}

/** Whether every node was at rest at both ends of the last step. */
function isAtRest(world: World): bool {
  const state = world.state;
  if (world.hasBorder || world.integrator.halvings > 0) return false;
  for (let node = world.nodeCount - 1; node >= 0; node--) {
    for (let k = 0; k < 4; k++) {
      const limit = k === 3 ? SLEEP_RATE : SLEEP_RATE * world.minRadius;
      if (!(abs(state.velocity[node][k]) < limit && abs(state.lastVelocity[node][k]) < limit)) return false;
    }
  }
  return true;
}
