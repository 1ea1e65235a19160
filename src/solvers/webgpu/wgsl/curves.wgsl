// Samples what commands prescribe: the paths of kinematic bodies and the references of joints.
// Time is counted in whole physics steps and a fraction, so it is as exact after an hour as at the start.

// Knots this close to the present, in physics steps, have been passed.
const KNOT_TOLERANCE = 1e-4;

fn stepsSince(start: f32) -> f32 { return f32((period - i32(start)) * sizes.substeps + substep); }

struct OnPiece { at: i32, steps: f32 }

// The piece that the step's end lies on. `curve` is a `CURVE` field, and `stride` the slots of one piece.
fn findPiece(curve: vec4f, stride: i32) -> OnPiece {
  let now = stepsSince(curve.x);
  var found = OnPiece(i32(curve.y), 0);
  var low = -1;
  var high = i32(curve.z);
  while (high - low > 1) {
    let middle = (low + high) >> 1;
    let at = i32(curve.y) + stride * middle;
    let steps = (now - curves[at + PIECE_P0].w) + (share - curves[at + PIECE_P1].w);
    if (steps >= -KNOT_TOLERANCE) {
      low = middle;
      found = OnPiece(at, steps);
    } else {
      high = middle;
    }
  }
  return found;
}

// The cubic without its constant, whose coefficients start at `at`: its value, and its rate per second.
fn cubic(at: i32, s: f32) -> mat2x3f {
  let a = curves[at].xyz;
  let b = curves[at + 1].xyz;
  let c = curves[at + 2].xyz;
  return mat2x3f(s * (a + s * (b + s * c)), (a + s * (2 * b + 3 * s * c)) / sizes.step);
}

struct Moving { pos: vec3f, quat: vec4f, vel: vec3f, spin: vec3f }

// The pivot follows one cubic and the rotation vector r another. The body turns about the pivot at
//
//   w = r' + (1 - cos|r|) r x r' / |r|² + (|r| - sin|r|) r x (r x r') / |r|³
fn sampleMotion(at: i32) -> Moving {
  let curve = input(at + MOTION_CURVE);
  if (curve.z == 0) { return Moving(input(at + MOTION_POS).xyz, input(at + MOTION_QUAT), ZERO, ZERO); }
  let piece = findPiece(curve, PIECE_SIZE);
  let pivot = cubic(piece.at + PIECE_P1, piece.steps);
  let r = cubic(piece.at + PIECE_R1, piece.steps);
  let turn = exponential(r[0]);
  let angle = max(length(r[0]), TINY);
  let swing = cross(r[0] / angle, r[1]);
  let sine = 2 * length(turn.xyz) * turn.w * sign(dot(turn.xyz, r[0]));
  let spin = r[1] + (2 * squared(turn.xyz) * swing + (angle - sine) * cross(r[0] / angle, swing)) / angle;
  let built = vec3f(curves[piece.at + PIECE_R1].w, curves[piece.at + PIECE_R2].w, curves[piece.at + PIECE_R3].w);
  let arm = rotate(turn, built);
  let pos = curves[piece.at + PIECE_P0].xyz + pivot[0] + arm;
  return Moving(pos, multiply(turn, curves[piece.at + PIECE_QUAT]), pivot[1] + cross(spin, arm), spin);
}

// A joint's reference position and velocity. A ramp moves once a period.
fn sampleAim(at: i32) -> vec2f {
  let curve = input(at + AIM_CURVE);
  let values = input(at + AIM_VALUES);
  switch (i32(curve.w)) {
    case AIM_KIND_VELOCITY: { return vec2f(values.x + values.y * (stepsSince(curve.x) + share) * sizes.step, values.y); }
    case AIM_KIND_RAMP: { return vec2f(mix(values.x, values.y, min((f32(period + 1) - curve.x) / values.z, 1)), 0); }
    case AIM_KIND_TRACK: {
      let piece = findPiece(curve, PIECE_QUAT);
      let change = cubic(piece.at + PIECE_P1, piece.steps);
      return vec2f(curves[piece.at + PIECE_P0].x + change[0].x, change[1].x);
    }
    default: { return vec2f(values.x, 0); }
  }
}
