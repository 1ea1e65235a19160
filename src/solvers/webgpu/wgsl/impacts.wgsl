// Makes impacts inelastic. BDF2 extrapolates from two steps, so whatever has just been stopped would be thrown back by
// its own history. A rod's contact that has just closed loses the normal part of that history, by equal and opposite
// impulses. A free body that lands goes on from the mean velocity of its last step.

// Between two things that close on it a segment cannot rebound, and taking on the speed of either would kick it.
fn isPinched(owner: i32, normal: vec3f) -> bool {
  var pinched = false;
  for (var other = newestContact(owner); other >= 0; other = contactBefore(other)) {
    pinched = pinched || (dot(normal, work[link(other, LINK_NORMAL)].xyz) < OPPOSED_COSINE && work[link(other, LINK_LOAD)].x > 0);
  }
  return pinched;
}

fn absorb(index: i32, who: vec4f, normal: vec3f) {
  let againstRod = who.y >= 0;
  let partner = i32(select(who.x, who.y, againstRod));
  let nodes = vec4i(i32(who.x), tailOf(i32(who.x)), partner, tailOf(partner));
  let weights = vec4f(1 - who.z, who.z, f32(againstRod) * vec2f(who.w - 1, -who.w));
  let responses = weights / vec4f(massOf(nodes.x), massOf(nodes.y), massOf(nodes.z), massOf(nodes.w));
  // How far a partner that is no rod moved: the owner's travel, less what the gap opened.
  let opened = trueGap(index) + work[link(index, LINK_RECALL)].w;
  let partnerMoved = select(dot(normal, mix(travelOf(nodes.x), travelOf(nodes.y), who.z)) - opened, 0.0, againstRod);
  for (var history = BLOCK_VELOCITY; history <= BLOCK_LAST_TRAVEL; history++) {
    let wanted = partnerMoved / select(h, 1.0, history == BLOCK_LAST_TRAVEL);
    var relative = -wanted;
    for (var i = 0; i < 4; i++) { relative += weights[i] * dot(normal, state[block(nodes[i], history)].xyz); }
    let impulse = -relative / dot(weights, responses);
    for (var i = 0; i < 4; i++) { state[block(nodes[i], history)] += vec4f(impulse * responses[i] * normal, 0); }
    if (history == BLOCK_VELOCITY) { bookWork(impulse * wanted); }
  }
}

fn land(index: i32) {
  let terms = vec2i(work[link(index, LINK_TERMS)].xy);
  for (var t = terms.x; t < terms.x + terms.y; t++) {
    let velocity = work[row(blockOf(t), ROW_TRAVEL)] / h;
    state[block(blockOf(t), BLOCK_VELOCITY)] = velocity;
    state[block(blockOf(t), BLOCK_LAST_VELOCITY)] = velocity;
  }
}

// Lists the impacts first, because few contacts are.
fn absorbImpacts() {
  var count = 0;
  for (var index = firstContact; index < linkCount; index++) {
    if (work[link(index, LINK_DRIVEN)].w != 0 && work[link(index, LINK_LOAD)].x > 0 && count < sizes.mostMemories) {
      work[memoryLink(count)].x = f32(index);
      count++;
    }
  }
  for (var listed = 0; listed < count; listed++) {
    let index = i32(work[memoryLink(listed)].x);
    let who = work[link(index, LINK_WHO)];
    let normal = work[link(index, LINK_NORMAL)].xyz;
    if (i32(who.x) >= sizes.nodes) { land(index); } else if (!isPinched(i32(who.x), normal)) { absorb(index, who, normal); }
  }
}
