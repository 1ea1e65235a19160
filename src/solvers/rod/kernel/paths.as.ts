// The paths on which commands move kinematic bodies through one window. TypeScript samples them at every nominal step,
// so that a longer step can be known to miss nothing between its ends, and a rod at rest to be left alone.
import { NEGLIGIBLE_WAVER, PATH_SWING, SUB_TICKS } from "../settings";
import { leastDistance } from "./collision/shapes.as";
import { moveBodies, predictBodies } from "./host.as";
import { List, Pose, Vec3 } from "./math.as";
import { Box, Path, World } from "./world.as";

/** Judges the paths of a window of so many nominal steps. */
export function readPaths(world: World, steps: i32): void {
  for (let index = 0; index < world.pathCount; index++) {
    const path = world.paths[index];
    path.poses[0] = world.state.poses[path.poseIndex];
    path.firstMove = steps;
    path.halvings = -world.maxDoublings;
    path.travel = path.turn = 0;
    for (let step = steps - 1; step >= 0; step--) {
      const moved = difference(path.poses, step, 1, 0, 3);
      const turned = 2 * difference(path.poses, step, 1, 3, 7);
      if (moved + turned > 0) path.firstMove = step;
      path.travel += moved;
      path.turn += turned;
    }
    if (path.firstMove === steps || world.maxDoublings === 0) continue;
    limitStep(path, steps, 0, 3);
    limitStep(path, steps, 3, 7);
  }
}

/** The size of the first or the third difference from the pose `at` on, over the numbers `from` to `to` of a pose. */
function difference(poses: List<Pose>, at: i32, order: i32, from: i32, to: i32): f64 {
  const numbers = changetype<List<f64>>(poses[at]);
  const next = i32(offsetof<Pose>() / sizeof<f64>());
  let squared: f64 = 0;
  for (let k = from; k < to; k++) {
    const part =
      order === 1
        ? numbers[k + next] - numbers[k]
        : numbers[k + 3 * next] - numbers[k] - 3 * (numbers[k + 2 * next] - numbers[k + next]);
    squared += part * part;
  }
  return sqrt(squared);
}

/** On a path that swings at ω, the third difference is (ω h)² times the first. Each doubling of h makes that four times more. */
function limitStep(path: Path, steps: i32, from: i32, to: i32): void {
  let first: f64 = 0;
  let third: f64 = 0;
  for (let step = 0; step < steps; step++) {
    first = max(first, difference(path.poses, step, 1, from, to));
    if (step + 3 <= steps) third = max(third, difference(path.poses, step, 3, from, to));
  }
  while (path.halvings < 0 && (third - NEGLIGIBLE_WAVER) * f64(1 << (-2 * path.halvings)) > PATH_SWING * first)
    path.halvings++;
}

/** Gives `limits` the earliest move and the most halvings of any path that can reach the rods, which stay in `box`. */
export function findLimits(world: World, box: Box, steps: i32, limits: Path): void {
  limits.firstMove = steps;
  limits.halvings = -world.maxDoublings;
  if (world.pathCount === 0) return;
  for (let index = 0; index < world.attachmentCount; index++) {
    const attachment = world.state.attachments[index];
    if (attachment.active && attachment.onHolder.poseIndex >= 0) addLimit(world, attachment.onHolder.poseIndex, limits);
  }
  const low = Vec3.of(box.minX, box.minY, box.minZ);
  const half = (Vec3.of(box.negatedMaxX, box.negatedMaxY, box.negatedMaxZ) + low) * -0.5;
  for (let index = 0; index < world.shapeCount; index++) {
    const shape = world.shapes[index];
    if (world.bodies[shape.poseIndex].path < 0) continue;
    const path = world.paths[world.bodies[shape.poseIndex].path];
    const distance = leastDistance(shape, path.poses[0].toLocal(low + half));
    // A rigid body may be pushed, or carried, anywhere.
    if (world.hasBorder || distance < half.norm() + path.travel + shape.reach * path.turn)
      addLimit(world, shape.poseIndex, limits);
  }
}

function addLimit(world: World, poseIndex: i32, limits: Path): void {
  if (world.bodies[poseIndex].path < 0) return;
  const path = world.paths[world.bodies[poseIndex].path];
  limits.firstMove = min(limits.firstMove, path.firstMove);
  limits.halvings = max(limits.halvings, path.halvings);
}

/** Writes the kinematic bodies' poses after so many nominal steps of the window. */
export function copyPathPoses(world: World, steps: i32, poses: List<Pose>): void {
  for (let index = 0; index < world.pathCount; index++)
    poses[world.paths[index].poseIndex] = world.paths[index].poses[steps];
}

/** Puts every body at its pose for the end of the step that starts `tick` sub-ticks into the window. */
export function placeBodies(world: World, tick: i32): void {
  const halvings = world.integrator.halvings;
  world.context.poses.copyFrom(world.state.poses, world.bodyCount);
  if (world.hasBorder) predictBodies(tick);
  if (halvings <= 0) copyPathPoses(world, tick / SUB_TICKS + (1 << -halvings), world.context.poses);
  else if (world.pathCount > 0) moveBodies(tick);
}
