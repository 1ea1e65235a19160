// Makes one island look like a whole world to the rest of the kernel. Its rods are copied, with all that belongs to them,
// and numbered from 0, and the world's lists are pointed at the copies. The true state stays as it was until every island
// has been stepped, so a window can be done again.
import { FIBRE_COUNT } from "../settings";
import { List, Local } from "./math.as";
import { Attachment, CachedContact, ContactKey, SolverStats, State, World } from "./world.as";

/** The world as it was before any island was entered, and how much of each list of copies the islands so far have filled. */
@unmanaged
class Visit {
  whole: World;
  /** The counts at the present island's start. */
  stats: SolverStats;
  rods: i32;
  nodes: i32;
  attachments: i32;
  plasticJoints: i32;
  contacts: i32;
  contactEnergy: f64;
}

function visit(): Visit {
  return Local.of<Visit>();
}

/** The same list, from `index` on. */
function tail<T>(list: List<T>, index: i32): List<T> {
  return changetype<List<T>>(changetype<usize>(list) + (isReference<T>() ? offsetof<T>() : sizeof<T>()) * <usize>index);
}

function copyNodes(to: State, at: i32, from: State, start: i32, count: i32): void {
  tail(to.position, at).copyFrom(tail(from.position, start), count);
  tail(to.velocity, at).copyFrom(tail(from.velocity, start), count);
  tail(to.lastVelocity, at).copyFrom(tail(from.lastVelocity, start), count);
  tail(to.lastDisplacement, at).copyFrom(tail(from.lastDisplacement, start), count);
  tail(to.frames, at).copyFrom(tail(from.frames, start), count);
  tail(to.strains, at).copyFrom(tail(from.strains, start), count);
}

/** Renumbers what it has on the rod that it holds. Its holder may be another rod, even one of another island. */
function shiftAttachment(attachment: Attachment, shift: i32): void {
  attachment.onRod.node += shift;
  attachment.embeddedFrom += shift;
  attachment.embeddedTo += shift;
}

/** A node's number in its island, from its true one. */
function inIsland(whole: World, node: i32): i32 {
  const rod = whole.nodes[node].rod;
  return node - whole.rods[rod].first + whole.members[rod].first;
}

/** Gives a key of the present island the true numbers. */
function restoreKey(island: World, key: ContactKey): void {
  key.capsule += shiftToWhole(island, key.capsule);
  if (key.partner >= 0) key.partner += shiftToWhole(island, key.partner);
}

function shiftToWhole(island: World, node: i32): i32 {
  const rod = island.rods[island.nodes[node].rod];
  return visit().whole.rods[rod.id].first - rod.first;
}

function linkContact(state: State, cached: CachedContact): void {
  cached.next = state.cacheHeads[cached.key.capsule];
  state.cacheHeads[cached.key.capsule] = state.cacheCount++;
}

export function beginCopies(world: World): void {
  visit().clear();
  visit().whole = world;
  world.copies.state.attachedPoints.copyFrom(world.state.attachedPoints, world.pointCount);
}

/** Points the world at fresh copies of the island whose first rod is `root`. */
export function enterIsland(world: World, root: i32): void {
  const used = visit();
  const copies = world.copies;
  const state = world.state;
  used.stats = world.stats;
  world.rods = tail(copies.rods, used.rods);
  world.nodes = tail(copies.nodes, used.nodes);
  world.materials = copies.materials;
  world.loads = copies.loads;
  state.position = tail(copies.state.position, used.nodes);
  state.velocity = tail(copies.state.velocity, used.nodes);
  state.lastVelocity = tail(copies.state.lastVelocity, used.nodes);
  state.lastDisplacement = tail(copies.state.lastDisplacement, used.nodes);
  state.frames = tail(copies.state.frames, used.nodes);
  state.strains = tail(copies.state.strains, used.nodes);
  state.paces = tail(copies.state.paces, used.rods);
  state.attachments = tail(copies.state.attachments, used.attachments);
  state.attachedPoints = copies.state.attachedPoints;
  state.plasticJoints = tail(copies.state.plasticJoints, used.plasticJoints);
  state.fibres = tail(copies.state.fibres, FIBRE_COUNT * used.plasticJoints);
  state.cacheHeads = copies.state.cacheHeads;
  state.cache = tail(copies.state.cache, used.contacts);
  world.contacts.capacity = used.whole.contacts.capacity - used.contacts;
  world.rodCount = world.nodeCount = world.attachmentCount = world.plasticJointCount = world.loadCount = 0;
  state.cacheCount = 0;
  world.totalMass = state.contactEnergy = 0;
  world.minRadius = Infinity;
  for (let rod = root; rod >= 0; rod = world.members[rod].next) copyRod(world, used.whole, rod);
  copyParts(world, used.whole, root);
  clearContext(world);
}

function copyRod(island: World, whole: World, id: i32): void {
  const source = whole.rods[id];
  const first = (whole.members[id].first = island.nodeCount);
  const count = source.last - source.first + 1;
  const shift = first - source.first;
  const index = island.rodCount++;
  island.nodeCount += count;
  island.rods[index] = source;
  island.rods[index].first += shift;
  island.rods[index].last += shift;
  island.state.paces[index] = whole.state.paces[id];
  copyNodes(island.state, first, whole.state, source.first, count);
  tail(island.materials, first).copyFrom(tail(whole.materials, source.first), count);
  tail(island.nodes, first).copyFrom(tail(whole.nodes, source.first), count);
  for (let i = first; i < first + count; i++) {
    const node = island.nodes[i];
    node.rod = index;
    node.endNode += shift;
    node.firstPartner += shift;
    node.lastPartner += shift;
    island.state.cacheHeads[i] = -1;
    island.totalMass += island.materials[i].mass;
    if (node.radius > 0) island.minRadius = min(island.minRadius, node.radius);
  }
}

function isIn(whole: World, node: i32, root: i32): bool {
  return whole.members[whole.nodes[node].rod].root === root;
}

/** Copies the island's attachments, loads, plastic joints and contacts, each in their own order. */
function copyParts(island: World, whole: World, root: i32): void {
  const state = island.state;
  for (let index = 0; index < whole.attachmentCount; index++) {
    const node = whole.state.attachments[index].onRod.node;
    if (!isIn(whole, node, root)) continue;
    const copy = state.attachments[island.attachmentCount++];
    copy.copy(whole.state.attachments[index]);
    shiftAttachment(copy, inIsland(whole, node) - node);
    if (copy.tiesRods) copy.onHolder.node = inIsland(whole, copy.onHolder.node);
  }
  for (let index = 0; index < whole.loadCount; index++) {
    const segment = whole.loads[index].segment;
    if (!isIn(whole, segment, root)) continue;
    island.loads[island.loadCount] = whole.loads[index];
    island.loads[island.loadCount++].segment = inIsland(whole, segment);
  }
  for (let index = 0; index < whole.plasticJointCount; index++) {
    const node = whole.state.plasticJoints[index].node;
    if (!isIn(whole, node, root)) continue;
    copyPlasticJoint(state, island.plasticJointCount, whole.state, index);
    state.plasticJoints[island.plasticJointCount++].node = inIsland(whole, node);
  }
  for (let index = 0; index < whole.state.cacheCount; index++) {
    const key = whole.state.cache[index].key;
    if (!isIn(whole, key.capsule, root) || state.cacheCount === island.contacts.capacity) continue;
    const cached = state.cache[state.cacheCount];
    cached.copy(whole.state.cache[index]);
    cached.key.set(
      inIsland(whole, key.capsule),
      key.partner < 0 ? key.partner : inIsland(whole, key.partner),
      key.feature,
    );
    linkContact(state, cached);
  }
}

function copyPlasticJoint(to: State, at: i32, from: State, index: i32): void {
  to.plasticJoints[at] = from.plasticJoints[index];
  tail(to.fibres, FIBRE_COUNT * at).copyFrom(tail(from.fibres, FIBRE_COUNT * index), FIBRE_COUNT);
}

/** A step leaves parts of its context unwritten, such as the joints at a rod's ends, and counts on their being zero. */
function clearContext(world: World): void {
  const context = world.context;
  context.joints.clear(world.nodeCount);
  context.segments.clear(world.nodeCount);
  context.frames.clear(world.nodeCount);
  if (visit().whole.plasticJointCount > 0) context.plastic.clear(world.nodeCount);
}

/** Gives what the island found its true numbers, and points the world at its true lists again. */
export function leaveIsland(world: World): void {
  const used = visit();
  const stats = world.stats;
  const before = used.stats;
  for (let index = 0; index < world.state.cacheCount; index++) restoreKey(world, world.state.cache[index].key);
  for (let index = 0; index < world.attachmentCount; index++) {
    const attachment = world.state.attachments[index];
    shiftAttachment(attachment, shiftToWhole(world, attachment.onRod.node));
    if (attachment.tiesRods) attachment.onHolder.node += shiftToWhole(world, attachment.onHolder.node);
  }
  for (let index = 0; index < world.plasticJointCount; index++) {
    const joint = world.state.plasticJoints[index];
    joint.node += shiftToWhole(world, joint.node);
  }
  if (stats.peakDepthFraction > before.peakDepthFraction) restoreKey(world, stats.deepestPair);
  if (stats.tunnels > before.tunnels) restoreKey(world, stats.crossedPair);
  if (stats.tunnels + stats.unconverged + stats.nonFinite > before.tunnels + before.unconverged + before.nonFinite)
    stats.troubledRod = world.rods[stats.troubledRod].id;
  used.rods += world.rodCount;
  used.nodes += world.nodeCount;
  used.attachments += world.attachmentCount;
  used.plasticJoints += world.plasticJointCount;
  used.contacts += world.state.cacheCount;
  used.contactEnergy += world.state.contactEnergy;

  // Of all that is not a list, only these outlive the island.
  used.whole.stats = stats;
  used.whole.state.work = world.state.work;
  used.whole.contacts.count = world.contacts.count;
  world.copy(used.whole);
  if (used.rods === world.rodCount) clearContext(world);
}

/** Makes the copies the true state. */
export function keepCopies(world: World): void {
  const copies = world.copies;
  const state = world.state;
  for (let index = 0, node = 0; index < world.rodCount; index++) {
    const rod = world.rods[copies.rods[index].id];
    const count = rod.last - rod.first + 1;
    copyNodes(state, rod.first, copies.state, node, count);
    state.paces[rod.id] = copies.state.paces[index];
    for (let i = rod.first; i <= rod.last; i++) state.cacheHeads[i] = -1;
    node += count;
  }
  state.attachedPoints.copyFrom(copies.state.attachedPoints, world.pointCount);
  for (let index = 0; index < world.attachmentCount; index++) {
    state.attachments[copies.state.attachments[index].id] = copies.state.attachments[index];
  }
  // The order of plastic joints means nothing.
  for (let index = 0; index < world.plasticJointCount; index++) copyPlasticJoint(state, index, copies.state, index);
  state.contactEnergy = visit().contactEnergy;
  state.cache.copyFrom(copies.state.cache, visit().contacts);
  state.cacheCount = 0;
  for (let index = 0; index < visit().contacts; index++) linkContact(state, state.cache[index]);
}
