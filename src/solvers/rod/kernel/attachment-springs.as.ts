// The stiff springs of which attachments and junctions are made.
import { ATTACHMENT_STIFFNESS_RATIO, MIN_ATTACHMENT_STIFFNESS, MIN_LAG } from "../settings";
import { Vec3 } from "./math.as";
import { Attachment, AttachmentEnd, AttachmentSpring, World } from "./world.as";

/** The stiffness in N/m of a spring that holds a node still for all practical purposes. */
export function holdingStiffness(world: World, node: i32): f64 {
  const segment = world.nodes[node].endNode - 1;
  const joint = max(segment, world.rods[world.nodes[node].rod].first + 1);
  const length = world.nodes[segment].restLength;
  const step = world.integrator.effectiveStep;
  const materials = world.materials;
  const own =
    materials[segment].stretch + materials[joint].bendY / (length * length) + materials[node].mass / (step * step);
  return max(MIN_ATTACHMENT_STIFFNESS, ATTACHMENT_STIFFNESS_RATIO * own);
}

export function addSpring(world: World, point: i32): AttachmentSpring {
  world.system.addConstraint().active = true;
  const spring = world.context.springs[world.context.springCount++];
  spring.clear();
  spring.point = point;
  spring.maxForce = Infinity;
  return spring;
}

/** Adds `sign` times a point of a rod, `shift` nodes on from an attachment's end, to the spring's gap and to its Jacobian. */
export function addRodEnd(world: World, spring: AttachmentSpring, end: AttachmentEnd, shift: i32, sign: f64): void {
  for (let side = 0; side < 2; side++) {
    const weight = sign * (side === 0 ? 1 - end.fraction : end.fraction);
    if (weight === 0) continue;
    const node = end.node + shift + side;
    const block = world.system.addZeroBlock(node);
    block.x.xyz.x = block.y.xyz.y = block.z.xyz.z = weight;
    spring.gap = spring.gap.plusTimes(world.context.position[node].xyz, weight);
  }
}

/** Adds the spring on point `i` of an attachment, as far as its rod decides it. */
export function addPointSpring(world: World, attachment: Attachment, i: i32, place: Vec3): AttachmentSpring {
  const node = attachment.onRod.node + i;
  const point = world.state.attachedPoints[attachment.firstPoint + i];
  const spring = addSpring(world, attachment.firstPoint + i);
  spring.gap = place * -1;
  if (!attachment.isJunction) addRodEnd(world, spring, attachment.onRod, i, 1);
  spring.stiffness = holdingStiffness(world, node);
  spring.maxForce = attachment.maxForce / attachment.pointCount;
  spring.minLag = MIN_LAG * world.nodes[world.nodes[node].endNode - 1].radius;
  spring.saturated = point.saturated && spring.maxForce < Infinity;
  if (spring.saturated) spring.pull = point.force.unit();
  return spring;
}
