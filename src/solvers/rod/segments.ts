/** The segments: their frames, their stretch, and the nodes' inertia. */
import * as Layout from "./linear/layout.ts";
import { Property } from "./properties.ts";
import { Strain } from "./state.ts";
import type { RodWorld } from "./world.ts";

// Local constants are folded into the machine code, and imported ones are not.
const { AXIAL, INVERSE_LENGTH, JOINT_MOMENT, LATERAL, LENGTH, SEGMENT_SIZE, TANGENT } = Layout;
const { BEND_X, MASS, SIZE: PROPERTY_SIZE, SPIN_INERTIA, STRETCH, STRETCH_DAMPING } = Property;
const { LAST_LENGTH, LENGTH: START_LENGTH } = Strain;
/** The gyroscopic force is not in the matrix, so it is kept under this share of the node's inertia. */
const GYROSCOPIC_LIMIT = 0.05;

/**
 * Places the nodes at `move`, and gives each segment its tangent, length and frame. The frame is the one that the
 * step began with, spun about its own z by the spin, and then carried to the new tangent by the smallest rotation.
 */
// prettier-ignore
export function placeSegments({ structure, state, work, system }: RodWorld): void {
  const { position, frames: startFrames } = state;
  const { move, points, frames } = work;
  const { segments } = system;
  const { rodStart } = structure;
  for (let rod = 0; rod + 1 < rodStart.length; rod++) {
    const first = rodStart[rod], last = rodStart[rod + 1] - 1;
    let x = (points[4 * first] = position[4 * first] + move[4 * first]);
    let y = (points[4 * first + 1] = position[4 * first + 1] + move[4 * first + 1]);
    let z = (points[4 * first + 2] = position[4 * first + 2] + move[4 * first + 2]);
    for (let node = first; node < last; node++) {
      const at = 4 * node, record = SEGMENT_SIZE * node;
      const nextX = (points[at + 4] = position[at + 4] + move[at + 4]);
      const nextY = (points[at + 5] = position[at + 5] + move[at + 5]);
      const nextZ = (points[at + 6] = position[at + 6] + move[at + 6]);
      const edgeX = nextX - x, edgeY = nextY - y, edgeZ = nextZ - z;
      x = nextX; y = nextY; z = nextZ;
      const length = Math.sqrt(edgeX * edgeX + edgeY * edgeY + edgeZ * edgeZ), inverse = 1 / length;
      const tx = edgeX * inverse, ty = edgeY * inverse, tz = edgeZ * inverse;
      segments[record + TANGENT] = tx;
      segments[record + TANGENT + 1] = ty;
      segments[record + TANGENT + 2] = tz;
      segments[record + INVERSE_LENGTH] = inverse;
      segments[record + LENGTH] = length;

      const qx = startFrames[at], qy = startFrames[at + 1], qz = startFrames[at + 2], qw = startFrames[at + 3];
      const half = 0.5 * move[at + 3], squared = half * half;
      let sine = half * (1 - squared * (1 / 6 - squared * (1 / 120 - squared * (1 / 5040))));
      let cosine = 1 - squared * (1 / 2 - squared * (1 / 24 - squared * (1 / 720)));
      if (squared > 0.01) {
        sine = Math.sin(half);
        cosine = Math.cos(half);
      }
      const sx = qx * cosine + qy * sine, sy = qy * cosine - qx * sine;
      const sz = qz * cosine + qw * sine, sw = qw * cosine - qz * sine;
      const oldX = 2 * (qx * qz + qw * qy), oldY = 2 * (qy * qz - qw * qx), oldZ = 1 - 2 * (qx * qx + qy * qy);
      const rx = oldY * tz - oldZ * ty, ry = oldZ * tx - oldX * tz, rz = oldX * ty - oldY * tx;
      const rw = 1 + oldX * tx + oldY * ty + oldZ * tz;
      const fx = rw * sx + rx * sw + ry * sz - rz * sy, fy = rw * sy - rx * sz + ry * sw + rz * sx;
      const fz = rw * sz + rx * sy - ry * sx + rz * sw, fw = rw * sw - rx * sx - ry * sy - rz * sz;
      const unit = 1 / Math.sqrt(fx * fx + fy * fy + fz * fz + fw * fw);
      frames[at] = fx * unit;
      frames[at + 1] = fy * unit;
      frames[at + 2] = fz * unit;
      frames[at + 3] = fw * unit;
    }
  }
}

/**
 * Starts the right side and the diagonal from inertia, stretch and the joints' moments.
 *
 *   inertia     -m (move - coast) / h'²                     h' = 2h/3
 *   tension     T = k (L - l) + c dL/dt                     L length, l rest length, t unit tangent
 *   edge force  T t + M x t / L, and M . t on the spin      M the start joint's moment minus the end joint's,
 *                                                           plus the gyroscopic I ω dt/dt of a spinning segment
 *   stiffness   k + c/h' along t, and T'/L across it
 *
 * T' is the tension that the last solve predicted. The iterate's own is far off for a stiff segment that has turned.
 * Compression counts only as far as bending can carry it; left out, a column flutters before it buckles.
 */
// prettier-ignore
export function addSegmentForces({ structure, properties, state, work, system }: RodWorld): void {
  const { rodStart, restLength } = structure;
  const { values } = properties;
  const { strains, lastMove } = state;
  const { move, coast, tension, stretchTension } = work;
  const { segments, diagonal, vector } = system;
  const rate = 1 / work.effectiveStep, rateSquared = rate * rate;
  const carried = work.softens ? -0.25 : 0;
  for (let rod = 0; rod + 1 < rodStart.length; rod++) {
    const last = rodStart[rod + 1] - 1;
    let beforeX = 0, beforeY = 0, beforeZ = 0;
    for (let node = rodStart[rod]; node <= last; node++) {
      const at = 4 * node, record = SEGMENT_SIZE * node, own = PROPERTY_SIZE * node;
      let forceX = 0, forceY = 0, forceZ = 0, torque = 0;
      if (node < last) {
        const tx = segments[record + TANGENT], ty = segments[record + TANGENT + 1], tz = segments[record + TANGENT + 2];
        const inverse = segments[record + INVERSE_LENGTH], length = segments[record + LENGTH];
        const spring = values[own + STRETCH], damper = values[own + STRETCH_DAMPING] * rate;
        const startLength = strains[at + START_LENGTH];
        const lengthening = length - startLength - (startLength - strains[at + LAST_LENGTH]) * (1 / 3);
        const pull = (stretchTension[node] = spring * (length - restLength[node]) + damper * lengthening);
        const floor = carried * inverse * values[own + (node + 1 < last ? PROPERTY_SIZE : 0) + BEND_X];
        segments[record + AXIAL] = spring + damper;
        segments[record + LATERAL] = (tension[node] > floor ? tension[node] : floor) * inverse;
        const moment = record + JOINT_MOMENT;
        const mx = segments[moment] - segments[moment + SEGMENT_SIZE];
        const my = segments[moment + 1] - segments[moment + SEGMENT_SIZE + 1];
        const mz = segments[moment + 2] - segments[moment + SEGMENT_SIZE + 2];
        forceX = pull * tx + (my * tz - mz * ty) * inverse;
        forceY = pull * ty + (mz * tx - mx * tz) * inverse;
        forceZ = pull * tz + (mx * ty - my * tx) * inverse;
        torque = mx * tx + my * ty + mz * tz;

        const spin = (move[at + 3] - lastMove[at + 3] * (1 / 3)) * values[own + SPIN_INERTIA] * inverse * inverse;
        const most = GYROSCOPIC_LIMIT * values[own + MASS];
        const gyroscopic = (spin > most ? most : spin < -most ? -most : spin) * rateSquared;
        const swingX = move[at + 4] - move[at] - (lastMove[at + 4] - lastMove[at]) * (1 / 3);
        const swingY = move[at + 5] - move[at + 1] - (lastMove[at + 5] - lastMove[at + 1]) * (1 / 3);
        const swingZ = move[at + 6] - move[at + 2] - (lastMove[at + 6] - lastMove[at + 2]) * (1 / 3);
        forceX += gyroscopic * (swingY * tz - swingZ * ty);
        forceY += gyroscopic * (swingZ * tx - swingX * tz);
        forceZ += gyroscopic * (swingX * ty - swingY * tx);
      }
      const inertia = values[own + MASS] * rateSquared, spinInertia = values[own + SPIN_INERTIA] * rateSquared;
      diagonal[at] = diagonal[at + 1] = diagonal[at + 2] = inertia;
      diagonal[at + 3] = spinInertia;
      vector[at] = forceX - beforeX - inertia * (move[at] - coast[at]);
      vector[at + 1] = forceY - beforeY - inertia * (move[at + 1] - coast[at + 1]);
      vector[at + 2] = forceZ - beforeZ - inertia * (move[at + 2] - coast[at + 2]);
      vector[at + 3] = -torque - spinInertia * (move[at + 3] - coast[at + 3]);
      beforeX = forceX; beforeY = forceY; beforeZ = forceZ;
    }
  }
}

/** The stiffness in N/m for the next {@link addEdgeSpring}. As an argument it would be boxed. */
export const edgeSpring = new Float64Array(1);

/** Adds a spring across a segment that pulls its edge vector towards the one that the displacement `goal` gives. */
export function addEdgeSpring({ work, system }: RodWorld, segment: number, goal: Float64Array): void {
  const { move } = work;
  const { segments, vector } = system;
  const at = 4 * segment;
  const tangent = SEGMENT_SIZE * segment + TANGENT;
  let along = 0;
  for (let k = 0; k < 3; k++) {
    along += segments[tangent + k] * (move[at + 4 + k] - move[at + k] - goal[at + 4 + k] + goal[at + k]);
  }
  for (let k = 0; k < 3; k++) {
    const offset = move[at + 4 + k] - move[at + k] - goal[at + 4 + k] + goal[at + k];
    const force = edgeSpring[0] * (offset - along * segments[tangent + k]);
    vector[at + k] += force;
    vector[at + 4 + k] -= force;
  }
  segments[SEGMENT_SIZE * segment + LATERAL] += edgeSpring[0];
}
