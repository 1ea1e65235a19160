// A fluid that fills the scene: buoyancy, and the drag of a wind or a current.
//
// Half of each segment acts at each of its nodes. With v the node's velocity through the fluid, split into its parts
// across and along the segment, the drag is
//
//   f = -ρ C r (l/2) (|v⊥| v⊥ + AXIAL_DRAG |v∥| v∥)
//
// A tip ball has a sphere's coefficient. The fluid adds no mass.
import { AXIAL_DRAG, SPHERE_DRAG } from "../settings";
import { Local, Vec3 } from "./math.as";
import { Rod, World } from "./world.as";

/** The mass of the fluid that a capsule displaces, for each of its nodes. */
function displacedMass(world: World, rod: Rod, capsule: i32): f64 {
  const own = world.nodes[capsule];
  const length = capsule === rod.last ? (4 * own.radius) / 3 : own.restLength / 2;
  return world.fluidDensity * Math.PI * own.radius * own.radius * length;
}

/** Writes a capsule's drag on one of its nodes, and gives a bound on how fast that grows with speed, in N s/m. */
function findDrag(world: World, rod: Rod, capsule: i32, node: i32, force: Vec3): f64 {
  const own = world.nodes[capsule];
  const ball = capsule === rod.last;
  const area = own.radius * (ball ? SPHERE_DRAG * Math.PI * own.radius : rod.airDrag * own.restLength);
  const factor = rod.airDrag > 0 ? 0.5 * world.fluidDensity * area : 0;
  const change = world.context.displacement[node].xyz.plusTimes(
    world.state.lastDisplacement[node].xyz,
    -world.integrator.memory,
  );
  const velocity = change / world.integrator.effectiveStep - world.fluidVelocity;
  const across = velocity.across(world.context.segments[capsule].tangent);
  const along = velocity - across;
  force.copy((across * across.norm()).plusTimes(along, AXIAL_DRAG * along.norm()) * -factor);
  return 2 * factor * max(across.norm(), AXIAL_DRAG * along.norm());
}

export function addFluid(world: World, rod: Rod): void {
  const drag = Local.of<Vec3>();
  for (let capsule = rod.first; capsule <= rod.last; capsule++) {
    for (let node = capsule; node <= world.nodes[capsule].endNode; node++) {
      const stiffness = findDrag(world, rod, capsule, node, drag) / world.integrator.effectiveStep;
      world.system.rhs[node].xyz += drag.plusTimes(world.gravity, -displacedMass(world, rod, capsule));
      world.system.diagonal[node].xyz += Vec3.of(stiffness, stiffness, stiffness);
    }
  }
}

/** Books the work of buoyancy over an accepted step, and that of the flow. Call it before the motion is committed. */
export function bookFluid(world: World): void {
  const drag = Local.of<Vec3>();
  for (let index = 0; index < world.rodCount; index++) {
    const rod = world.rods[index];
    for (let capsule = rod.first; capsule <= rod.last; capsule++) {
      for (let node = capsule; node <= world.nodes[capsule].endNode; node++) {
        findDrag(world, rod, capsule, node, drag);
        const rise = -world.gravity.dot(world.context.displacement[node].xyz);
        world.state.work += displacedMass(world, rod, capsule) * rise;
        world.state.work += drag.dot(world.fluidVelocity) * world.integrator.step;
      }
    }
  }
}
