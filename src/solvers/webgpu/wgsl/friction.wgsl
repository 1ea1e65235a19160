// The contact law, linearised for Newton's method.
//
//   normal    N = k δ up to a knee δ₀, and k (δ + 2 (δ - δ₀)² / δ₀) beyond it          δ the overlap
//   friction  f = y min(1, μ N / |y|)        y = f_old + k_f slip
//
// Friction is a stored force, so a stuck contact cannot creep. Both parts are linearised about the forces of the last
// solve rather than those of the present positions: with the exact derivative of sliding friction, Newton's method cycles.

// N / (k δ) at this load.
fn secantRatio(load: f32, stiffness: f32, knee: f32) -> f32 {
  let linear = max(load / stiffness, knee);
  return linear / (knee + 2 * (linear - knee) / (1 + sqrt(8 * linear / knee - 7)));
}

// `law` is the link's `LAW` field.
fn normalForce(gap: f32, law: vec4f) -> f32 {
  let beyond = max(-gap - law.w, 0);
  return law.x * (max(-gap, 0) + 2 * beyond * beyond / law.w);
}

// A segment that tilts on a peg rolls its contact along, which a frozen contact does not know. Without that stiffness,
// N (R + r) / l², a rope on a peg rocks further with every step.
fn resistRocking(segment: f32, along: f32, moment: f32) {
  if (along > 0 && along < 1 && segment >= 0) {
    let restLength = nodeShape(i32(segment)).y;
    work[row(i32(segment), ROW_PULL)].z += moment / (restLength * restLength);
  }
}

fn lineariseContacts() {
  for (var index = firstContact; index < linkCount; index++) {
    if (!isActive(index)) { continue; }
    let law = work[link(index, LINK_LAW)];
    let loads = work[link(index, LINK_LOAD)];
    let value = work[link(index, LINK_VALUE)];
    let friction = work[link(index, LINK_FRICTION)];
    let depth = loads.x / (law.x * secantRatio(loads.x, law.x, law.w));
    let stiffness = law.x * (1 + 4 * max(depth - law.w, 0) / law.w);
    let force = loads.x - stiffness * (value.x + depth);

    let trial = friction.xy + law.y * value.yz;
    let size = length(trial);
    let limit = law.z * loads.y;
    let sliding = size > limit;
    let carried = select(f32(limit > 0), limit / size, sliding);
    let secant = law.y * carried;
    let turned = outer(vec3f(0, friction.zw), vec3f(0, select(vec2f(0), secant / size * trial, sliding)));
    setLaw(index, vec3f(force, -carried * trial), diagonal(vec3f(stiffness, secant, secant)) - 0.5 * (turned + transpose(turned)));
    let who = work[link(index, LINK_WHO)];
    resistRocking(who.x, who.z, loads.x * loads.w);
    resistRocking(who.y, who.w, loads.x * loads.w);
  }
}

// Takes in a solve, and says whether the forces that it assumed are close enough to the law's.
fn updateContacts(iteration: i32) -> bool {
  let follow = select(select(0.0, 0.5, iteration < FREEZE_LIMIT_FROM), 1.0, iteration < AVERAGE_LIMIT_FROM);
  var error = 0.0;
  // The world's frame has no mass to scale, and keeps the lightest part's mass there instead.
  var allowed = WEIGHT_TOLERANCE * state[placement(0)].w;
  for (var index = firstContact; index < linkCount; index++) {
    let motion = motionOf(index);
    let law = work[link(index, LINK_LAW)];
    let loads = work[link(index, LINK_LOAD)];
    let anchor = work[link(index, LINK_FRICTION)].xy;
    let value = work[link(index, LINK_VALUE)] + vec4f(motion, 0);
    let lawful = normalForce(value.x, law);
    let solved = select(ZERO, work[link(index, LINK_FORCE)].xyz - stiffnessOf(index) * motion, isActive(index));
    let load = max(solved.x, 0);
    let limit = select(0.0, law.z * select(loads.y, load, follow > 0), isActive(index));
    let trial = anchor + law.y * value.yz;
    error += abs(lawful - solved.x) + length(solved.yz + trial * min(1, limit / max(length(trial), TINY)));
    allowed += FORCE_TOLERANCE * load * select(1.0, law.z, law.z > 0 && law.z < 1);
    work[link(index, LINK_TERMS)].z = f32(lawful > 0);
    work[link(index, LINK_VALUE)] = value;
    work[link(index, LINK_FRICTION)] = vec4f(anchor, -solved.yz / max(max(length(solved.yz), law.z * loads.y), TINY));
    work[link(index, LINK_LOAD)] = vec4f(load, mix(loads.y, load, follow), loads.zw);
  }
  return error <= sizes.tolerance * allowed;
}
