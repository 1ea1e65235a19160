// The rod's elasticity: a discrete Kirchhoff rod in the manner of Bergou, Wardetzky, Robinson, Audoly and Grinspun,
// "Discrete Elastic Rods" (2008). It is a polyline whose segments each carry a material frame, and it does not shear.
// Unlike theirs it stretches, its frames are quaternions that are carried from step to step, and its springs are
// linear in the angles themselves.
//
// Stretch, for a segment of length L, rest length l and unit tangent t:
//
//   energy   k (L - l)² / 2
//   tension  T = k (L - l) + c dL/dt
//   Hessian  k + c/h' along t, and the geometric stiffness T/L across it
//
// Bend and twist, at the joint between segments a and b. The relative rotation conj(q_a) q_b = (x, y, z, w) splits into
// a bend φ = 2 atan2(|(x, y)|, |(z, w)|) about an axis n across the rod, and a twist m = 2 atan2(z, w) about u, the unit
// vector along t_a + t_b. One rotation vector for both would pass every closed form, but Newton's method then diverges
// at the sharp joints of a tight knot.
//
//   energy   k_b φ²/2 + k_t m²/2
//   moment   k_b φ n + k_t m u / cos(φ/2) + dampers on the relative angular velocity
//   Hessian  (k_b + c_b/h') (I - u u') + (k_t / cos²(φ/2) + c_t/h') u u'
//
// The joints' Hessian is Gauss-Newton's, so it is always positive. A segment turns by t x de / L + t dθ when its edge
// vector changes by de and its spin by dθ, and that Jacobian takes moments to forces on the nodes.
import { CARRIED_COMPRESSION, GYROSCOPIC_LIMIT, MIN_HALF_COSINE } from "../settings";
import { List, NodeVector, NodeVectorLanes, Quat, QuatLanes, Vec3 } from "./math.as";
import {
  any,
  both,
  choose,
  firstOf,
  firstOnly,
  halvesOf,
  Lanes,
  lanes,
  lanesStart,
  larger,
  root,
  rounded,
  secondOf,
  smaller,
} from "./simd.as";
import { JointLanes, MaterialLanes, NodeLanes, Rod, SegmentLanes, StrainLanes, World } from "./world.as";

/** Up to these squared arguments the series for the sine and cosine, and for the arc tangent, are exact to 1e-12. */
const SINE_SERIES_LIMIT = 0.01;
const ATAN_SERIES_LIMIT = 0.04;
/** A quaternion repeats after this angle. */
const TWO_TURNS = 4 * Math.PI;

/**
 * Places the nodes at the present displacement, and gives each segment its tangent, length and frame. The frame is the
 * one that the step began with, spun about its own z, and then carried to the new tangent by the smallest rotation.
 */
export function placeSegments(world: World): void {
  const start = halvesOf(world.state.position);
  const displacement = halvesOf(world.context.displacement);
  const end = halvesOf(world.context.position);
  for (let xy = 0, count = 2 * world.nodeCount; xy < count; xy += 2) {
    end[xy] = start[xy] + displacement[xy];
    end[xy + 1] = firstOnly(start[xy + 1] + displacement[xy + 1]);
  }
  for (let index = 0; index < world.rodCount; index++) placeRod(world, world.rods[index]);
}

function placeRod(world: World, rod: Rod): void {
  const context = world.context;
  for (let next = rod.first, last = rod.last; next < last; next += 2) {
    const node = lanesStart(next, last);
    const head = NodeVectorLanes.at(context.position, node);
    const tail = NodeVectorLanes.at(context.position, node + 1);
    const segment = SegmentLanes.at(context.segments, node);
    const edgeX = tail.xyz.x - head.xyz.x;
    const edgeY = tail.xyz.y - head.xyz.y;
    const edgeZ = tail.xyz.z - head.xyz.z;
    const length = root(edgeX * edgeX + edgeY * edgeY + edgeZ * edgeZ);
    const inverse = 1 / length;
    const tx = edgeX * inverse;
    const ty = edgeY * inverse;
    const tz = edgeZ * inverse;
    segment.tangent.set(tx, ty, tz);
    segment.inverseLength = inverse;
    segment.length = length;

    const moved = NodeVectorLanes.at(context.displacement, node);
    const half = 0.5 * moved.spin;
    const squared = half * half;
    let sine = half * (1 - squared * (1.0 / 6 - squared * (1.0 / 120 - squared * (1.0 / 5040))));
    let cosine = 1 - squared * (0.5 - squared * (1.0 / 24 - squared * (1.0 / 720)));
    if (any(squared > SINE_SERIES_LIMIT)) {
      sine = lanes(Math.sin(firstOf(half)), Math.sin(secondOf(half)));
      cosine = lanes(Math.cos(firstOf(half)), Math.cos(secondOf(half)));
    }
    // s is the start frame q after the spin, r the rotation from q's z axis to the tangent, and f = r s.
    const q = QuatLanes.at(world.state.frames, node);
    const qx = q.x;
    const qy = q.y;
    const qz = q.z;
    const qw = q.w;
    const sx = qx * cosine + qy * sine;
    const sy = qy * cosine - qx * sine;
    const sz = qz * cosine + qw * sine;
    const sw = qw * cosine - qz * sine;
    const oldX = 2 * (qx * qz + qw * qy);
    const oldY = 2 * (qy * qz - qw * qx);
    const oldZ = 1 - 2 * (qx * qx + qy * qy);
    const rx = oldY * tz - oldZ * ty;
    const ry = oldZ * tx - oldX * tz;
    const rz = oldX * ty - oldY * tx;
    const rw = 1 + oldX * tx + oldY * ty + oldZ * tz;
    const fx = rw * sx + rx * sw + ry * sz - rz * sy;
    const fy = rw * sy - rx * sz + ry * sw + rz * sx;
    const fz = rw * sz + rx * sy - ry * sx + rz * sw;
    const fw = rw * sw - rx * sx - ry * sy - rz * sz;
    const unit = 1 / root(fx * fx + fy * fy + fz * fz + fw * fw);
    QuatLanes.at(context.frames, node).set(fx * unit, fy * unit, fz * unit, fw * unit);
  }
}

/** atan(x) / x from x², for x² up to ATAN_SERIES_LIMIT. */
function atanSeries(x2: Lanes): Lanes {
  const x4 = x2 * x2;
  const even = 1 + x4 * (1.0 / 5 + x4 * (1.0 / 9 + x4 * (1.0 / 13 + x4 * (1.0 / 17))));
  return even - x2 * (1.0 / 3 + x4 * (1.0 / 7 + x4 * (1.0 / 11 + x4 * (1.0 / 15))));
}

/** The same for x² up to 1, by halving the angle twice: tan(a/2) = tan a / (1 + sqrt(1 + tan² a)). */
function atanOverX(x2: Lanes): Lanes {
  if (!any(x2 > ATAN_SERIES_LIMIT)) return atanSeries(x2);
  const once = 1 / (1 + root(1 + x2));
  const twice = once / (1 + root(1 + x2 * once * once));
  return 4 * twice * atanSeries(x2 * twice * twice);
}

/** Writes h' times each segment's angular velocity, for the dampers. */
function measureTurns(world: World, rod: Rod): void {
  const alpha = both(world.integrator.memory);
  for (let next = rod.first, last = rod.last; next < last; next += 2) {
    const node = lanesStart(next, last);
    const segment = SegmentLanes.at(world.context.segments, node);
    const head = NodeVectorLanes.at(world.context.displacement, node);
    const tail = NodeVectorLanes.at(world.context.displacement, node + 1);
    const lastHead = NodeVectorLanes.at(world.state.lastDisplacement, node);
    const lastTail = NodeVectorLanes.at(world.state.lastDisplacement, node + 1);
    const inverse = segment.inverseLength;
    const spin = head.spin - lastHead.spin * alpha;
    const x = (tail.xyz.x - lastTail.xyz.x * alpha - (head.xyz.x - lastHead.xyz.x * alpha)) * inverse;
    const y = (tail.xyz.y - lastTail.xyz.y * alpha - (head.xyz.y - lastHead.xyz.y * alpha)) * inverse;
    const z = (tail.xyz.z - lastTail.xyz.z * alpha - (head.xyz.z - lastHead.xyz.z * alpha)) * inverse;
    const tx = segment.tangent.x;
    const ty = segment.tangent.y;
    const tz = segment.tangent.z;
    segment.turn.set(ty * z - tz * y + spin * tx, tz * x - tx * z + spin * ty, tx * y - ty * x + spin * tz);
    segment.spin = spin;
  }
}

/** Writes every joint's moment, Hessian, bend and twist. */
export function evaluateJoints(world: World): void {
  const context = world.context;
  context.springEnergy = 0;
  for (let index = 0; index < world.rodCount; index++) {
    const rod = world.rods[index];
    measureTurns(world, rod);
    if (rod.closed) {
      // A ring's last node holds the joint that closes it, so it gets a copy of the first segment.
      context.segments[rod.last].tangent = context.segments[rod.first].tangent;
      context.segments[rod.last].turn = context.segments[rod.first].turn;
      context.frames[rod.last] = context.frames[rod.first];
    }
    const end = rod.closed ? rod.last + 1 : rod.last;
    const anyAtLimit = evaluateRoundJoints(world, rod, end);
    if (!anyAtLimit && !rod.anisotropic) continue;
    for (let node = rod.first + 1; node < end; node++) {
      if (rod.anisotropic) addAnisotropicSprings(world, node);
      const limit = world.materials[node].limitAngle;
      if (context.joints[node].bendSquared > limit * limit) addBendLimit(world, node);
    }
  }
}

/** The joints of a round, straight rod; an anisotropic one gets only its dampers here. True if any is at its bend limit. */
function evaluateRoundJoints(world: World, rod: Rod, end: i32): bool {
  const context = world.context;
  const rate = both(1 / world.integrator.effectiveStep);
  const sprung = both(rod.anisotropic ? 0 : 1);
  let anyAtLimit = false;
  for (let next = rod.first + 1; next < end; next += 2) {
    const node = lanesStart(next, end);
    const joint = JointLanes.at(context.joints, node);
    const material = MaterialLanes.at(world.materials, node);
    const p = QuatLanes.at(context.frames, node - 1);
    const q = QuatLanes.at(context.frames, node);
    const z = p.w * q.z - p.x * q.y + p.y * q.x - p.z * q.w;
    const w = p.w * q.w + p.x * q.x + p.y * q.y + p.z * q.z;
    const halfCosine = root(z * z + w * w);
    const inverseCosine = 1 / larger(both(MIN_HALF_COSINE), halfCosine);

    // tan(m/4) = z / (cos(φ/2) + w). With w < 0, the negated quaternion gives the angle a whole turn away.
    const flipped = w < 0;
    const twistTangent = z / (w + choose(flipped, -halfCosine, halfCosine + 1e-300));
    const wrapped = 4 * twistTangent * atanOverX(twistTangent * twistTangent);
    let twist = wrapped + choose(flipped, both(TWO_TURNS / 2), both(0)) - material.seamTwist;
    // Of the angles that the quaternion stands for, take the one nearest to the last step's.
    const strain = StrainLanes.at(world.state.strains, node);
    const wraps = (strain.twist - twist) * (1 / TWO_TURNS);
    if (any(wraps * wraps > 0.25)) twist = twist + TWO_TURNS * rounded(wraps);

    // With tan(φ/4) = sin(φ/2) / (1 + cos(φ/2)), `bendRatio` is φ / sin(φ/2).
    const a = SegmentLanes.at(context.segments, node - 1);
    const b = SegmentLanes.at(context.segments, node);
    const ax = a.tangent.x;
    const ay = a.tangent.y;
    const az = a.tangent.z;
    const bx = b.tangent.x;
    const by = b.tangent.y;
    const bz = b.tangent.z;
    const halfSine2 = 0.25 * ((bx - ax) * (bx - ax) + (by - ay) * (by - ay) + (bz - az) * (bz - az));
    const quarter = 1 / (1 + halfCosine);
    const bendRatio = 4 * quarter * atanOverX(halfSine2 * quarter * quarter);
    const bendSquared = bendRatio * bendRatio * halfSine2;
    if (any(bendSquared > material.limitAngle * material.limitAngle)) anyAtLimit = true;

    const bendSpring = sprung * material.bendX;
    const twistSpring = sprung * material.twist;
    const bendDamper = material.bendDamping * rate;
    const twistDamper = material.twistDamping * rate;
    const half = 0.5 * inverseCosine;
    const ux = (ax + bx) * half;
    const uy = (ay + by) * half;
    const uz = (az + bz) * half;
    const turnX = b.turn.x - a.turn.x;
    const turnY = b.turn.y - a.turn.y;
    const turnZ = b.turn.z - a.turn.z;
    const bending = bendSpring * bendRatio * half;
    const twisting =
      twistSpring * twist * inverseCosine + (twistDamper - bendDamper) * (ux * turnX + uy * turnY + uz * turnZ);
    joint.moment.set(
      bending * (ay * bz - az * by) + twisting * ux + bendDamper * turnX,
      bending * (az * bx - ax * bz) + twisting * uy + bendDamper * turnY,
      bending * (ax * by - ay * bx) + twisting * uz + bendDamper * turnZ,
    );
    const across = bendSpring + bendDamper;
    const excess = twistSpring * inverseCosine * inverseCosine + twistDamper - across;
    joint.stiffness.set(
      across + excess * ux * ux,
      excess * uy * ux,
      across + excess * uy * uy,
      excess * uz * ux,
      excess * uz * uy,
      across + excess * uz * uz,
    );
    joint.twist = twist;
    joint.bendSquared = bendSquared;
    joint.bendRatio = bendRatio;
    joint.inverseCosine = inverseCosine;
  }
  return anyAtLimit;
}

/** Neighbouring segments do not collide. This spring stands in for their contact. */
function addBendLimit(world: World, node: i32): void {
  const context = world.context;
  const joint = context.joints[node];
  const axis = context.segments[node - 1].tangent.cross(context.segments[node].tangent).unit();
  const excess = sqrt(joint.bendSquared) - world.materials[node].limitAngle;
  const spring = world.materials[node].limitStiffness;
  context.springEnergy += (spring * excess * excess) / 2;
  joint.moment = joint.moment.plusTimes(axis, spring * excess);
  joint.stiffness.addOuter(axis * spring, axis);
}

/**
 * Bend and twist with a rest value, a plastic part and a stiffness for each material axis. The bend is
 * κ = φ (x, y) / |(x, y)| in the frame half way between the segments. A relative turn changes it in full along κ,
 * and by g = (φ/2) / sin(φ/2) across.
 *
 *   bending moment = g M + (1 - g) (M . n) n        M_i = k_i (κ_i - rest_i - plastic_i)
 */
function addAnisotropicSprings(world: World, node: i32): void {
  const context = world.context;
  const material = world.materials[node];
  const joint = context.joints[node];
  const plastic = context.plastic[node];
  const relative = context.frames[node - 1].conjugate() * context.frames[node];
  const x = relative.x;
  const y = relative.y;
  plastic.strain = Vec3.of(
    joint.bendRatio * x - material.restBendX,
    joint.bendRatio * y - material.restBendY,
    joint.twist,
  );
  const elastic = plastic.strain - plastic.plastic;
  const moment = Vec3.of(material.bendX * elastic.x, material.bendY * elastic.y, material.twist * elastic.z);
  context.springEnergy += moment.dot(elastic) / 2;

  // The middle frame: the earlier segment's, after half of the twist and then half of the bend.
  const quarterTwist = (joint.twist + material.seamTwist) / 4;
  const halfTwist = Quat.of(0, 0, Math.sin(quarterTwist), Math.cos(quarterTwist));
  const middle = (context.frames[node - 1] * halfTwist * Quat.of(x, y, 0, 1 + 1 / joint.inverseCosine)).unit();
  const axisX = middle.rotate(Vec3.axis(0));
  const axisY = middle.rotate(Vec3.axis(1));
  const axisZ = middle.rotate(Vec3.of(0, 0, joint.inverseCosine));
  const gain = joint.bendRatio / 2;
  const alongBend = ((1 - gain) * (moment.x * x + moment.y * y)) / (x * x + y * y + 1e-300);
  joint.moment +=
    axisX * (gain * moment.x + alongBend * x) + axisY * (gain * moment.y + alongBend * y) + axisZ * moment.z;

  // The Hessian is R' (I - S) R. The rows of R are the axes times the roots of their springs, and yielding takes S away.
  const a = axisX * sqrt(material.bendX);
  const b = axisY * sqrt(material.bendY);
  const c = axisZ * sqrt(material.twist);
  const lost = plastic.softening;
  joint.stiffness.addOuter(a * (1 - lost.xx) - b * lost.yx - c * lost.zx, a);
  joint.stiffness.addOuter(b * (1 - lost.yy) - a * lost.yx - c * lost.zy, b);
  joint.stiffness.addOuter(c * (1 - lost.zz) - a * lost.zx - b * lost.zy, c);
}

/** The joint that closes a ring lies outside the band, so it is a constraint: on the first and the last segment's nodes. */
export function addSeamConstraints(world: World): void {
  for (let index = 0; index < world.rodCount; index++) {
    const rod = world.rods[index];
    if (!rod.closed) continue;
    world.system.addConstraint().active = true;
    for (let i = 0; i < 4; i++) world.system.addZeroBlock((i < 2 ? rod.first : rod.last - 1) + (i & 1));
  }
}

/** Moves a ring's closing joint into its constraint, whose rows are the first segment's turn less the last one's. */
function closeRing(world: World, rod: Rod, index: i32): void {
  const joints = world.context.joints;
  const constraint = world.system.constraints[index];
  constraint.stiffness = joints[rod.last].stiffness;
  constraint.force = Vec3.zero();
  joints[rod.last].stiffness.setDiagonal(0);
  joints[rod.first].moment = joints[rod.last].moment;
  for (let side = 0; side < 2; side++) {
    const segment = world.context.segments[side === 0 ? rod.first : rod.last - 1];
    const tangent = segment.tangent * (side === 0 ? 1 : -1);
    const head = world.system.blocks[constraint.firstBlock + 2 * side];
    const tail = world.system.blocks[constraint.firstBlock + 2 * side + 1];
    for (let row = 0; row < 3; row++) {
      tail[row].xyz = Vec3.axis(row).cross(tangent) * segment.inverseLength;
      head[row].xyz = tail[row].xyz * -1;
      head[row].spin = tangent[row];
    }
  }
}

/** Starts the right side from stretch and the joints' moments. Call it after {@link evaluateJoints}. */
export function setElasticForces(world: World): void {
  const rhs = halvesOf(world.system.rhs);
  for (let index = 0, seam = world.context.springCount; index < world.rodCount; index++) {
    const rod = world.rods[index];
    if (rod.closed) closeRing(world, rod, seam++);
    setEdgeForces(world, rod);
    // A node feels its own segment's force, and minus that of the segment before.
    let beforeXy = both(0);
    let beforeZ = both(0);
    rhs[2 * rod.last] = rhs[2 * rod.last + 1] = both(0);
    for (let xy = 2 * rod.first, last = 2 * rod.last; xy <= last; xy += 2) {
      const ownXy = rhs[xy];
      const ownZSpin = rhs[xy + 1];
      rhs[xy] = ownXy - beforeXy;
      rhs[xy + 1] = ownZSpin - beforeZ;
      beforeXy = ownXy;
      beforeZ = firstOnly(ownZSpin);
    }
  }
}

/**
 * Writes each segment's force on its first node, T t + M x t / L, and its torque -M . t on the spin. M is the start
 * joint's moment minus the end joint's, plus the gyroscopic moment I ω dt/dt of a spinning segment.
 *
 * The geometric stiffness takes the tension that the last solve predicted: the iterate's own is far off for a stiff
 * segment that has turned. Compression counts as far as bending can carry it. Left out, a column flutters before it buckles.
 */
function setEdgeForces(world: World, rod: Rod): void {
  const context = world.context;
  const rate = both(1 / world.integrator.effectiveStep);
  const alpha = both(world.integrator.memory);
  const carried = both(context.useGeometricStiffness ? -CARRIED_COMPRESSION : 0);
  for (let next = rod.first, last = rod.last; next < last; next += 2) {
    const node = lanesStart(next, last);
    const segment = SegmentLanes.at(context.segments, node);
    const material = MaterialLanes.at(world.materials, node);
    const strain = StrainLanes.at(world.state.strains, node);
    const rest = NodeLanes.at(world.nodes, node);
    const inverse = segment.inverseLength;
    const length = segment.length;
    const damper = material.stretchDamping * rate;
    const lengthening = length - strain.length - (strain.length - strain.lastLength) * alpha;
    const tension = material.stretch * (length - rest.restLength) + damper * lengthening;
    segment.tension = tension;
    segment.axial = material.stretch + damper;
    segment.lateral = larger(carried * inverse * material.bucklingStiffness, segment.predictedTension) * inverse;

    const start = JointLanes.at(context.joints, node);
    const end = JointLanes.at(context.joints, node + 1);
    const mx = start.moment.x - end.moment.x;
    const my = start.moment.y - end.moment.y;
    const mz = start.moment.z - end.moment.z;
    const tx = segment.tangent.x;
    const ty = segment.tangent.y;
    const tz = segment.tangent.z;
    const most = GYROSCOPIC_LIMIT * material.mass;
    const whirl = larger(smaller(segment.spin * material.spinInertia * inverse * inverse, most), -most);
    // The turn without its spin is t x (the edge's motion) / L.
    const gyroscopic = whirl * (rate * rate) * length;
    const along = tension + gyroscopic * segment.spin;
    NodeVectorLanes.at(world.system.rhs, node).set(
      along * tx + (my * tz - mz * ty) * inverse - gyroscopic * segment.turn.x,
      along * ty + (mz * tx - mx * tz) * inverse - gyroscopic * segment.turn.y,
      along * tz + (mx * ty - my * tx) * inverse - gyroscopic * segment.turn.z,
      -(mx * tx + my * ty + mz * tz),
    );
  }
}

/** Adds a spring across a segment, in N/m, that pulls its edge vector towards the one that the displacement `goal` gives. */
export function addEdgeSpring(world: World, node: i32, stiffness: f64, goal: List<NodeVector>): void {
  const displacement = world.context.displacement;
  const segment = world.context.segments[node];
  const offset = displacement[node + 1].xyz - displacement[node].xyz - goal[node + 1].xyz + goal[node].xyz;
  const force = offset.across(segment.tangent) * stiffness;
  world.system.rhs[node].xyz += force;
  world.system.rhs[node + 1].xyz -= force;
  segment.lateral += stiffness;
}

/** The energy in the joints, as last evaluated. */
export function jointEnergy(world: World): f64 {
  let doubled: f64 = 0;
  for (let node = 0; node < world.nodeCount; node++) {
    if (world.rods[world.nodes[node].rod].anisotropic) continue;
    const joint = world.context.joints[node];
    doubled += world.materials[node].bendX * joint.bendSquared;
    doubled += world.materials[node].twist * joint.twist * joint.twist;
  }
  return world.context.springEnergy + doubled / 2;
}
