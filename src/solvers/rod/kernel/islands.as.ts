// Islands: groups of rods that cannot touch each other within a window, which is a control period or a part of a long one.
// Each has its own steps, its own Newton iterations and its own sleep, so one rod's trouble costs the others nothing.
//
// Rods whose reaches overlap, or that a junction ties, form an island. Each island is stepped as a small world of its own (island-copy.as.ts). If a
// rod is thrown beyond its reach and so comes near another island, the window is done again, with the reaches that it
// needed. Rigid bodies share one clock in MuJoCo, so a scene that has them is one island.
import { REACH_FACTOR, SPECULATIVE_DISTANCE } from "../settings";
import { boxAbout, enclose, overlap } from "./collision/broad-phase.as";
import { respaceHistory } from "./integrator.as";
import { beginCopies, enterIsland, keepCopies, leaveIsland } from "./island-copy.as";
import { Local, Vec3 } from "./math.as";
import { noteLoads, stepIsland } from "./pace.as";
import { copyPathPoses, readPaths } from "./paths.as";
import { anyParting, findPlaces } from "./places.as";
import { Box, Member, Rod, SolverStats, World } from "./world.as";

/** Advances by so many nominal steps, at most `WINDOW_STEPS`. The paths' poses must have been sampled. */
export function stepWindow(world: World, steps: i32, startsPeriod: bool): void {
  readPaths(world, steps);
  if (startsPeriod && anyParting(world)) findPlaces(world);
  for (let index = 0; index < world.rodCount; index++) {
    if (startsPeriod) world.state.paces[index].asleep = false;
    noteLoads(world, world.rods[index]);
    foreseeReach(world, world.rods[index], f64(steps) * world.nominalStep, world.members[index]);
  }
  while (!world.hasBorder && formIslands(world) > 1) if (stepApart(world, steps)) return;
  stepTogether(world, steps);
}

function foreseeReach(world: World, rod: Rod, seconds: f64, member: Member): void {
  const around = Local.of<Box>();
  boxAbout(member.swept, Vec3.zero(), -Infinity);
  member.reach = member.swept;
  const fall = world.gravity.norm() * seconds;
  for (let node = rod.first; node <= rod.last; node++) {
    const radius = max(world.nodes[node].radius, world.nodes[max(node - 1, rod.first)].radius);
    const travel = REACH_FACTOR * seconds * (world.state.velocity[node].xyz.norm() + fall / 2);
    boxAbout(around, world.state.position[node].xyz, (1 + SPECULATIVE_DISTANCE) * radius + travel);
    enclose(member.reach, around);
  }
}

function rootOf(world: World, rod: i32): i32 {
  while (world.members[rod].root !== rod) rod = world.members[rod].root = world.members[world.members[rod].root].root;
  return rod;
}

/** Puts two rods in one island. False if they were already. */
function unite(world: World, rod: i32, other: i32): bool {
  const a = rootOf(world, rod);
  const b = rootOf(world, other);
  world.members[max(a, b)].root = min(a, b);
  return a !== b;
}

/** Joins the rods whose reaches overlap or that are tied, lists each island's in their own order, and gives how many islands there are. */
function formIslands(world: World): i32 {
  const members = world.members;
  let count = world.rodCount;
  for (let rod = 0; rod < world.rodCount; rod++) {
    members[rod].root = rod;
    members[rod].next = -1;
    for (let earlier = 0; earlier < rod; earlier++) {
      if (overlap(members[rod].reach, members[earlier].reach) && unite(world, rod, earlier)) count--;
    }
  }
  for (let index = 0; world.hasJunctions && index < world.attachmentCount; index++) {
    const junction = world.state.attachments[index];
    if (!junction.tiesRods) continue;
    if (unite(world, world.nodes[junction.onRod.node].rod, world.nodes[junction.onHolder.node].rod)) count--;
  }
  for (let rod = world.rodCount - 1; rod >= 0; rod--) {
    const root = (members[rod].root = rootOf(world, rod));
    if (root === rod) continue;
    members[rod].next = members[root].next;
    members[root].next = rod;
  }
  return count;
}

/** Steps the rods that the world now has as one island. They take up the shortest steps that any of them had. */
function stepTogether(world: World, steps: i32): void {
  const paces = world.state.paces;
  const reach = Local.of<Box>();
  let halvings = paces[0].halvings;
  reach.copy(world.members[world.rods[0].id].reach);
  for (let index = 1; index < world.rodCount; index++) {
    enclose(reach, world.members[world.rods[index].id].reach);
    halvings = max(halvings, paces[index].halvings);
    paces[0].nextHalvings = max(paces[0].nextHalvings, paces[index].nextHalvings);
    paces[0].patience = max(paces[0].patience, paces[index].patience);
    paces[0].asleep = paces[0].asleep && paces[index].asleep;
  }
  for (let index = 0; index < world.rodCount; index++) respaceHistory(world, index, halvings);
  stepIsland(world, steps, reach);
}

/** Steps a copy of each island. False, with the state as it was and the reaches grown, if two of them came near. */
function stepApart(world: World, steps: i32): bool {
  const stats = Local.of<SolverStats>();
  const work = world.state.work;
  const rodCount = world.rodCount;
  stats.copy(world.stats);
  beginCopies(world);
  for (let root = 0; root < rodCount; root++) {
    if (world.members[root].root !== root) continue;
    enterIsland(world, root);
    copyPathPoses(world, 0, world.state.poses);
    stepTogether(world, steps);
    leaveIsland(world);
  }
  if (!strayed(world)) {
    keepCopies(world);
    copyPathPoses(world, steps, world.state.poses);
    return true;
  }
  copyPathPoses(world, 0, world.state.poses);
  stats.iterations = world.stats.iterations;
  world.stats = stats;
  world.state.work = work;
  return false;
}

/** Grows each reach to hold where its rod went. True if it then overlaps another island's. */
function strayed(world: World): bool {
  const members = world.members;
  const before = Local.of<Box>();
  let met = false;
  for (let rod = 0; rod < world.rodCount; rod++) {
    const member = members[rod];
    before.copy(member.reach);
    enclose(member.reach, member.swept);
    if (memory.compare(changetype<usize>(before), changetype<usize>(member.reach), offsetof<Box>()) === 0) continue;
    for (let other = 0; other < world.rodCount; other++) {
      if (members[other].root !== member.root && overlap(member.reach, members[other].reach)) met = true;
    }
  }
  return met;
}
