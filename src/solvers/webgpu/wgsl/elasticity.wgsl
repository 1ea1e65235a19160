// Starts the matrix and the right side from the rods' inertia, stretch, bend, twist and drag.
//
//   inertia     -m (travel - coast) / h'²
//   tension     T = k (L - l) + c dL/dt          along the tangent t
//   stiffness   k + c/h' along t, and T'/L across it, with T' the tension that the last solve predicted
//   turn        dω = t x de / L + t dθ           of a segment whose edge changes by de and which spins by dθ
//   drag        -c |v| v                         v the velocity of a segment's node across the rod, or of a tip ball
//
// One pass down each rod keeps three rows in registers, and stores each block once.

// Whether compression may lower the stiffness. It is dropped for a step whose matrix is not positive.
var<private> softens: bool;

fn widen(m: mat3x3f) -> mat4x4f { return mat4x4f(vec4f(m[0], 0), vec4f(m[1], 0), vec4f(m[2], 0), vec4f(0)); }
fn diagonal4(v: vec4f) -> mat4x4f { return mat4x4f(v.x, 0, 0, 0, 0, v.y, 0, 0, 0, 0, v.z, 0, 0, 0, 0, v.w); }
fn edgeChange(node: i32, tail: i32, field: i32) -> vec3f { return work[row(tail, field)].xyz - work[row(node, field)].xyz; }

// A segment's force on its first node, which its second gets reversed, and that force's stiffness.
// `drag` has a column for each node, and `dragStiffness` acts on both. `turning` is h' times the angular velocity.
struct Edge { force: vec3f, stiffness: mat3x3f, drag: mat2x3f, dragStiffness: mat3x3f, turning: vec3f }

fn stretchSegment(node: i32, head: vec4f, tangent: vec4f, inertia: vec4f) -> Edge {
  let tail = node + 1;
  let t = tangent.xyz;
  let stretch = state[material(node, MATERIAL_STRETCH)];
  let strain = work[row(node, ROW_STRAIN)];
  let rocking = work[row(node, ROW_PULL)].z;
  let damper = stretch.y * rate;
  let pull = stretch.x * (strain.x + strain.y) + damper * (strain.y - state[block(node, BLOCK_STRAIN)].y * BDF_MEMORY);
  work[row(node, ROW_PULL)] = vec4f(pull, stretch.x + damper, 0, 0);
  let bending = max(state[material(node, MATERIAL_BEND)].x, state[material(tail, MATERIAL_BEND)].x);
  let lateral = max(strain.w, select(0.0, -CARRIED_COMPRESSION * bending * tangent.w, softens)) * tangent.w;

  let end = velocityOf(tail).xyz;
  let swing = end - head.xyz;
  let most = GYROSCOPIC_LIMIT * inertia.x * rate;
  let gyroscopic = clamp(head.w * inertia.y * tangent.w * tangent.w, -most, most) * cross(swing, t);
  // The tip ball resists turning like a mass on the edge vector, and a contact resists rocking from the first guess.
  let ball = inertia.z * rate * rate;
  let change = edgeChange(node, tail, ROW_TRAVEL);
  let held = ball * (change - edgeChange(node, tail, ROW_COAST)) + rocking * (change - edgeChange(node, tail, ROW_GUESS));
  let along = outer(t, t);
  let across = UNIT - along;
  let wind = across * mat2x3f(head.xyz, end);
  let resistance = inertia.w * vec2f(length(wind[0]), length(wind[1])) / 2;
  return Edge(
    pull * t + across * held + gyroscopic, (stretch.x + damper) * along + (lateral + ball + rocking) * across,
    mat2x3f(-resistance.x * wind[0], -resistance.y * wind[1]), (resistance.x + resistance.y) * rate * across,
    (cross(t, swing) * tangent.w + head.w * t) / rate);
}

fn assembleRods() {
  // What has been summed of the rows before, at and after `node`, and what the segment before it left.
  var diagonalBefore = mat4x4f();
  var diagonalHere = mat4x4f();
  var belowHere = mat4x4f();
  var forceBefore = vec4f(0);
  var forceHere = vec4f(0);
  var last = vec4f(UP, 0);
  var lastTurning = ZERO;
  for (var node = 0; node < sizes.nodes; node++) {
    let tangent = work[row(node, ROW_TANGENT)];
    let inertia = state[material(node, MATERIAL_INERTIA)];
    let weights = inertia.xxxy * (rate * rate);
    diagonalHere += diagonal4(weights);
    forceHere -= weights * (work[row(node, ROW_TRAVEL)] - work[row(node, ROW_COAST)]);
    var edge = Edge();
    let velocity = velocityOf(node);
    if (tangent.w > 0) {
      edge = stretchSegment(node, velocity, tangent, inertia);
    } else {
      let resistance = inertia.w * length(velocity.xyz);
      diagonalHere += widen(2 * resistance * rate * UNIT);
      forceHere -= vec4f(resistance * velocity.xyz, 0);
    }
    let own = widen(edge.stiffness + edge.dragStiffness);
    diagonalHere += own;
    forceHere += vec4f(edge.force + edge.drag[0], 0);
    var diagonalAfter = own;
    var belowAfter = widen(-1 * edge.stiffness);
    var farAfter = mat4x4f();
    var forceAfter = vec4f(edge.drag[1] - edge.force, 0);

    if (tangent.w > 0 && last.w > 0) {
      let bent = bendJoint(node, last.xyz, tangent.xyz, edge.turning - lastTurning);
      work[row(node, ROW_STRAIN)].z = bent.twist;
      // The joint's relative turn for each of its three blocks.
      let a = skew(last.xyz * last.w);
      let b = skew(tangent.xyz * tangent.w);
      let before = mat4x3f(a[0], a[1], a[2], -last.xyz);
      let here = mat4x3f(-a[0] - b[0], -a[1] - b[1], -a[2] - b[2], tangent.xyz);
      let after = mat4x3f(b[0], b[1], b[2], ZERO);
      let fromBefore = bent.stiffness * before;
      let fromHere = bent.stiffness * here;
      diagonalBefore += transpose(before) * fromBefore;
      belowHere += transpose(here) * fromBefore;
      diagonalHere += transpose(here) * fromHere;
      farAfter = transpose(after) * fromBefore;
      belowAfter += transpose(after) * fromHere;
      diagonalAfter += transpose(after) * (bent.stiffness * after);
      forceBefore -= bent.moment * before;
      forceHere -= bent.moment * here;
      forceAfter -= bent.moment * after;
    }
    if (node > 0) {
      storeBlock(entry(node - 1, node - 1), diagonalBefore);
      storeBlock(entry(node, node - 1), belowHere);
      work[row(node - 1, ROW_VECTOR)] = forceBefore;
      if (node + 1 < sizes.nodes) { storeBlock(entry(node + 1, node - 1), farAfter); }
    }
    diagonalBefore = diagonalHere;
    diagonalHere = diagonalAfter;
    belowHere = belowAfter;
    forceBefore = forceHere;
    forceHere = forceAfter;
    last = tangent;
    lastTurning = edge.turning;
  }
  if (sizes.nodes > 0) {
    storeBlock(entry(sizes.nodes - 1, sizes.nodes - 1), diagonalBefore);
    work[row(sizes.nodes - 1, ROW_VECTOR)] = forceBefore;
  }
}
