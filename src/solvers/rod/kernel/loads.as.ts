// Loads from outside the rod: gravity, wrenches, the air, the tip ball's resistance to turning, and the kinks that start a buckle.
import { AIR_DENSITY, IMPERFECTION, SPHERE_DRAG } from "../settings";
import { addEdgeSpring } from "./elasticity.as";
import { Local, NodeVector, Vec3 } from "./math.as";
import { addFluid } from "./fluid.as";
import { halvesOf, lanes } from "./simd.as";
import { Rod, SegmentLoad, World } from "./world.as";

export function addLoads(world: World): void {
  addGravity(world);
  for (let index = 0; index < world.loadCount; index++) {
    const load = world.loads[index];
    const nodal = Local.of<NodalLoad>();
    spreadLoad(world, load, nodal);
    const head = world.system.rhs[load.segment];
    head.xyz += nodal.head.xyz;
    head.spin += nodal.head.spin;
    world.system.rhs[load.segment + 1].xyz += nodal.tail.xyz;
  }
  for (let index = 0; index < world.rodCount; index++) {
    const rod = world.rods[index];
    addTipInertia(world, rod);
    if (world.contacts.count > 0) addImperfection(world, rod);
    if (world.fluidDensity > 0) addFluid(world, rod);
    else if (rod.airDrag > 0) addDrag(world, rod);
  }
}

function addGravity(world: World): void {
  const rhs = halvesOf(world.system.rhs);
  const materials = world.materials;
  const level = lanes(world.gravity.x, world.gravity.y);
  const upright = lanes(world.gravity.z, 0);
  for (let node = 0, count = world.nodeCount; node < count; node++) {
    rhs[2 * node] = rhs[2 * node] + level * materials[node].mass;
    rhs[2 * node + 1] = rhs[2 * node + 1] + upright * materials[node].mass;
  }
}

/** A segment's load as its two nodes feel it. */
@unmanaged
class NodalLoad {
  head: NodeVector;
  tail: NodeVector;
}

/** A torque τ is the forces ∓ τ x t / L on the two nodes, and τ . t on the spin. */
function spreadLoad(world: World, load: SegmentLoad, nodal: NodalLoad): void {
  const segment = world.context.segments[load.segment];
  const couple = load.torque.cross(segment.tangent) * segment.inverseLength;
  nodal.head.xyz = load.onHead - couple;
  nodal.head.spin = load.torque.dot(segment.tangent);
  nodal.tail.xyz = load.onTail + couple;
}

/** Books the work that the wrenches did over an accepted step. */
export function bookLoads(world: World): void {
  for (let index = 0; index < world.loadCount; index++) {
    const load = world.loads[index];
    const nodal = Local.of<NodalLoad>();
    spreadLoad(world, load, nodal);
    const head = world.context.displacement[load.segment];
    const tail = world.context.displacement[load.segment + 1];
    world.state.work += nodal.head.xyz.dot(head.xyz) + nodal.head.spin * head.spin + nodal.tail.xyz.dot(tail.xyz);
  }
}

/**
 * No real rod is straight. A perfect one that friction holds on a floor would carry any push along its axis, and never
 * buckle. So where a push exceeds what a single joint bears, k_b / l, the excess acts on a slight kink in that joint.
 * A rod that touches nothing is left alone: a whip would magnify the kinks.
 */
function addImperfection(world: World, rod: Rod): void {
  const rhs = world.system.rhs;
  for (let node = rod.first + 1; node < rod.last; node++) {
    const push = -max(world.state.strains[node - 1].tension, world.state.strains[node].tension);
    if (push <= 0) continue;
    const excess = push - world.materials[node].bendX / world.nodes[node].restLength;
    if (excess <= 0) continue;
    // The golden angle turns each kink away from the last, and from every plane of symmetry.
    const angle = 2.399963 * f64(node - rod.first);
    const force =
      world.state.frames[node].rotate(Vec3.of(Math.cos(angle), Math.sin(angle), 0)) * (IMPERFECTION * excess);
    rhs[node].xyz += force;
    rhs[node - 1].xyz -= force / 2;
    rhs[node + 1].xyz -= force / 2;
  }
}

/** A ball of inertia I turns with the last segment, which is a mass I / l² on that segment's edge vector. */
function addTipInertia(world: World, rod: Rod): void {
  const inertia = world.materials[rod.last].tipInertia;
  if (inertia === 0) return;
  const lever = world.nodes[rod.last - 1].restLength * world.integrator.effectiveStep;
  addEdgeSpring(world, rod.last - 1, inertia / (lever * lever), world.context.inertialDisplacement);
}

/**
 * Quadratic drag in still air. Half of each segment acts at each of its nodes, on the velocity v across it:
 *
 *   f = -ρ C r (l/2) |v| v
 *
 * Friction along a rod is about a hundredth of that, and is left out. A tip ball has a sphere's coefficient.
 */
function addDrag(world: World, rod: Rod): void {
  const rate = 1 / world.integrator.effectiveStep;
  for (let capsule = rod.first; capsule <= rod.last; capsule++) {
    const own = world.nodes[capsule];
    const area =
      own.radius * (capsule === rod.last ? SPHERE_DRAG * Math.PI * own.radius : rod.airDrag * own.restLength);
    for (let node = capsule; node <= own.endNode; node++) {
      const change = world.context.displacement[node].xyz.plusTimes(
        world.state.lastDisplacement[node].xyz,
        -world.integrator.memory,
      );
      const velocity = (change * rate).across(world.context.segments[capsule].tangent);
      const damper = 0.5 * AIR_DENSITY * area * velocity.norm();
      const stiffness = 2 * damper * rate;
      world.system.rhs[node].xyz -= velocity * damper;
      world.system.diagonal[node].xyz += Vec3.of(stiffness, stiffness, stiffness);
    }
  }
}
