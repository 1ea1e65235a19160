// Physics steps. Each is implicit (BDF2), and solved by Newton's method with all rods and bodies in one factorisation.
//
//   velocity  v = (travel - last travel / 3) / h'                   h' = 2h/3
//   balance   m (travel - coast) / h'² = forces at the step's end   coast = last travel / 3 + h' (4 v_n - v_n-1) / 3 + h'² g
//
// A compiler inlines every call, so each stage is called from one place.

// Sets the step's length, and writes `COAST` and the first guess. If the length has changed, the history is respaced:
// a shorter step reads the parabola through it, and a longer one only carries the last velocity on.
fn predict(level: i32) {
  let ratio = exp2Whole(i32(state[slot(HEAD_CLOCK)].z) - level);
  state[slot(HEAD_CLOCK)].z = f32(level);
  h = sizes.step * exp2Whole(-level);
  rate = 1 / (BDF_EFFECTIVE_STEP * h);
  // Only a soft rod in free flight gains from guessing its acceleration too.
  let flying = f32(rememberedCount() == 0) * h / 2;
  for (var index = 0; index < sizes.blocks; index++) {
    let velocity = state[block(index, BLOCK_VELOCITY)];
    var change = velocity - state[block(index, BLOCK_LAST_VELOCITY)];
    var last = state[block(index, BLOCK_LAST_TRAVEL)];
    if (ratio != 1) {
      last = select((1 - ratio) * h * velocity + ratio * ratio * last, ratio * last, ratio > 1);
      change *= min(ratio, 1);
      state[block(index, BLOCK_LAST_TRAVEL)] = last;
      state[block(index, BLOCK_LAST_VELOCITY)] = velocity - change;
      state[block(index, BLOCK_STRAIN)].y *= ratio;
    }
    let isNode = index < sizes.nodes;
    let stiff = isNode && state[material(min(index, sizes.nodes - 1), MATERIAL_STRETCH)].w != 0;
    let fall = vec4f(select(ZERO, sizes.gravity, isNode), 0) / rate;
    work[row(index, ROW_COAST)] = last * BDF_MEMORY + (velocity + change * BDF_MEMORY + fall) / rate;
    work[row(index, ROW_TRAVEL)] = select(select(h * velocity + flying * change, last, stiff), vec4f(0), resting);
    work[row(index, ROW_STRAIN)] = vec4f(0, 0, 0, state[block(index, BLOCK_STRAIN)].w);
    work[row(index, ROW_PULL)] = vec4f(0);
  }
}

fn exp2Whole(power: i32) -> f32 { return ldexp(1.0f, power); }

// Applies the solution, scaled down if it is long. Gives its largest turn of a segment, and whether stiff rods are quiet.
fn correct(iteration: i32) -> vec2f {
  var most = 0.0;
  var quiet = true;
  for (var rod = 0; rod < sizes.rods; rod++) {
    let span = vec2i(rodInfo(rod, ROD_SPAN).xy);
    var own = 0.0;
    var motion = 0.0;
    for (var node = span.x; node < span.y; node++) {
      let change = work[row(node + 1, ROW_VECTOR)] - work[row(node, ROW_VECTOR)];
      let restLength = nodeShape(node).y;
      let turn = length(vec4f(change.xyz / restLength, select(0.0, change.w / 4, node + 1 < span.y)));
      own = select(UNBOUNDED, max(own, turn), isFinite(turn));
      motion = max(motion, length(edgeChange(node, node + 1, ROW_TRAVEL) + change.xyz) / restLength);
      let pull = work[row(node, ROW_PULL)];
      work[row(node, ROW_STRAIN)].w = pull.x + pull.y * dot(change.xyz, work[row(node, ROW_TANGENT)].xyz);
    }
    let stiff = state[material(span.x, MATERIAL_STRETCH)].w != 0 && iteration < FLUTTER_ITERATIONS;
    quiet = quiet && !(stiff && own > FLUTTER_FRACTION * motion + FLOAT32_NEGLIGIBLE_TURN);
    most = max(most, own);
  }
  let scale = MAX_TURN / max(most, MAX_TURN);
  for (var index = 0; index < sizes.blocks; index++) {
    let change = scale * work[row(index, ROW_VECTOR)];
    if (!isFinite(dot(change, change))) { most = UNBOUNDED; }
    work[row(index, ROW_VECTOR)] = change;
    work[row(index, ROW_TRAVEL)] += change;
  }
  return vec2f(most, f32(quiet));
}

// Tries one step, which changes nothing of the state but the history's spacing. Gives the health flag of what went
// wrong, or 0. While `resting` it only finds the contacts.
fn attempt(level: i32) -> i32 {
  predict(level);
  createJoints();
  linkCount = 0;
  termCount = 0;
  overflowed = false;
  softens = true;
  var searches = true;
  var settled = resting;
  var iteration = 0;
  var begun = false;
  loop {
    if (searches) { moveFrames(); }
    if (!begun) { createHolds(); }
    placeSegments();
    if (!begun) {
      for (var index = 0; index < sizes.nodes; index++) { work[row(index, ROW_GUESS)] = work[row(index, ROW_TRAVEL)]; }
      firstWrench = linkCount;
      createWrenches();
      firstInertia = linkCount;
      createInertia();
      beginContacts();
      begun = true;
    }
    if (searches) {
      let known = linkCount;
      findContacts();
      if (completeContacts(known) && !resting) { settled = false; }
    }
    if (overflowed || settled || iteration == MAX_ITERATIONS) { break; }

    lineariseHolds();
    lineariseContacts();
    overflowed = !shapeSkyline();
    if (overflowed) { break; }
    assembleRods();
    assembleJoints();
    assembleLinks();
    solve();
    searches = false;
    // A matrix that is not positive is built again without compression. If that fails too, only the shortest step
    // goes on with the raised pivots.
    if (floored && softens) {
      softens = false;
      continue;
    }
    if (floored && level < MAX_HALVINGS) { return FLAG_UNCONVERGED; }
    iteration++;
    let correction = correct(iteration);
    if (correction.x >= UNBOUNDED) { return FLAG_NONFINITE_Q; }
    updateLinearLinks();
    let agreed = vec3(updateHolds(), updateJoints(), updateContacts(iteration));
    let small = correction.x < sizes.tolerance * TURN_TOLERANCE * select(f32(LATE_TOLERANCE_FACTOR), 1.0, iteration < LATE_TOLERANCE_FROM);
    settled = all(agreed) && small && correction.y != 0 && !floored;
    searches = hasStrayed() || ((settled || iteration == MAX_ITERATIONS) && narrowEscapes > 0);
  }
  if (overflowed) { return FLAG_CONTACT_OVERFLOW; }
  if (crossings > 0) { return FLAG_TUNNEL; }
  return select(FLAG_UNCONVERGED, 0, settled);
}

fn commitBlocks() {
  for (var index = 0; index < sizes.blocks; index++) {
    let travel = work[row(index, ROW_TRAVEL)];
    state[block(index, BLOCK_LAST_VELOCITY)] = state[block(index, BLOCK_VELOCITY)];
    state[block(index, BLOCK_VELOCITY)] = velocityOf(index);
    accumulate(block(index, BLOCK_COARSE), block(index, BLOCK_FINE), travel);
    if (index < sizes.nodes) {
      let strain = work[row(index, ROW_STRAIN)];
      accumulate(block(index, BLOCK_FRAME_COARSE), block(index, BLOCK_FRAME_FINE), work[row(index, ROW_TURN)]);
      state[block(index, BLOCK_STRAIN)] = vec4f(strain.x + strain.y, strain.yzw);
    }
    state[block(index, BLOCK_LAST_TRAVEL)] = travel;
  }
}

fn commit() {
  commitFrames();
  if (!resting) {
    commitBlocks();
    commitJoints();
    commitHolds();
    bookWrenches();
    absorbImpacts();
  }
  rememberContacts();
}

// Advances by up to `sizes.stepsAtOnce` physics steps, but not past the period's end. Any part of a step that fails,
// or would let two things cross, is redone in halves. With `sizes.stock` it instead finds the contacts of the worlds
// that commands have changed.
@compute @workgroup_size(LANES)
fn step(@builtin(global_invocation_id) id: vec3u) {
  if (!enter(i32(id.x)) || !takesPart()) { return; }
  let clock = vec4i(state[slot(HEAD_CLOCK)]);
  resting = sizes.stock != 0;
  period = clock.x;
  substep = clock.y;
  let last = min(substep + sizes.stepsAtOnce, sizes.substeps);
  var flags = i32(state[slot(HEAD_TROUBLE)].x);
  var level = max(clock.z - i32(!resting), 0);
  var tick = 0;
  while (substep < last && (flags & (FLAG_NONFINITE_Q | FLAG_CONTACT_OVERFLOW)) == 0) {
    let ticks = SUB_TICKS >> u32(level);
    share = select(f32(tick + ticks) / SUB_TICKS, 0.0, resting);
    let outcome = attempt(level);
    if (outcome != 0 && outcome != FLAG_CONTACT_OVERFLOW && level < MAX_HALVINGS && !resting) {
      level++;
      continue;
    }
    if (outcome != FLAG_NONFINITE_Q && outcome != FLAG_CONTACT_OVERFLOW) { commit(); }
    flags |= outcome | select(0, FLAG_CONTACT_OVERFLOW, overflowed);
    if (resting) { break; }
    tick = (tick + ticks) % SUB_TICKS;
    substep += i32(tick == 0);
    if (level > 0 && tick % (2 * ticks) == 0) { level--; }
  }
  state[slot(HEAD_CLOCK)].y = f32(substep);
  state[slot(HEAD_TROUBLE)].x = f32(flags);
  state[slot(HEAD_TALLY)].y += select(workDone, 0.0, resting);
}
