// The elastic net's side of a path: each slot is one variable.

fn mayEnter(position: u32) -> bool {
  return inverseNormOf(position) != 0.0;
}

fn gradientSize(path: Path, position: u32) -> f32 {
  return abs(columnGradient(path, position));
}

fn gatherQuad(slot: u32, quad: u32) {
  let position = slots[slotAt(slot)].position;
  if isBound(position) { vectors[slotColumnAt(slot, quad)] = viewQuad(position, quad); }
}

// The objective's downhill slope along a variable. At zero it is the excess over the threshold.
fn slopeOf(beta: f32, gradient: f32, threshold: f32, ridge: f32) -> f32 {
  if beta == 0.0 { return sign(gradient) * max(abs(gradient) - threshold, 0.0); }
  return gradient - ridge * beta - threshold * sign(beta);
}

// The share of the lasso's slope that a tapered penalty has at a coefficient of this size.
fn taperAt(size: f32, l1: f32) -> f32 {
  return saturate((view.taperEnd - size / l1) / (view.taperEnd - view.taperStart));
}

// Also gives a tapered penalty's slots the weights that their new coefficients call for.
fn largestViolation(path: Path) -> f32 {
  let penalty = penaltyOf(path);
  var worst = 0.0;
  for (var slot = thread; slot < path.size; slot += THREADS) {
    var member = slots[slotAt(slot)];
    if member.position == NONE { continue; }
    if view.taperEnd > 0.0 && penalty.l1 > 0.0 && penaltyFactorOf(member.position) > 0.0 {
      let factor = penaltyFactorOf(member.position);
      member.l1Weight = factor / member.spread * taperAt(abs(member.beta) / member.spread, penalty.l1 * factor);
      slots[slotAt(slot)].l1Weight = member.l1Weight;
    }
    let ridge = penalty.l2 * member.l1Weight / member.spread;
    let slope = slopeOf(member.beta, member.gradient, penalty.l1 * member.l1Weight, ridge);
    worst = max(worst, abs(slope) / violationUnit(path, member.spread));
  }
  return reduceLargest(worst);
}

// Frees the slots of weak variables at zero, then fills slots with the strongest of the `above`
// variables whose pull is above `threshold`. Returns how many it admitted.
fn admit(path: ptr<function, Path>, threshold: f32, above: u32) -> u32 {
  if above == 0u { return 0u; }
  var free = 0.0;
  for (var slot = thread; slot < job.capacity; slot += THREADS) {
    if slot < (*path).size && slots[slotAt(slot)].position != NONE {
      let member = slots[slotAt(slot)];
      if member.beta != 0.0 || abs(member.gradient) >= 0.97 * threshold * member.l1Weight { continue; }
      scalars[tableAt(MERITS, member.position)] = abs(member.gradient) / member.l1Weight;
      slots[slotAt(slot)].position = NONE;
    }
    mark(slot);
    free += 1.0;
  }
  storageBarrier();
  let admitted = min(min(above, quotaFor((*path).size)), u32(reduceSum(free)));
  if admitted == 0u { return 0u; }
  listMarked();
  let pick = pickLargest(bitcast<i32>(threshold), above, admitted);
  var highest = 0u;
  if pick.rank < admitted {
    var isTrue = 0u;
    for (var k = 0u; k < view.truthCount; k++) { isTrue |= u32(inputs[view.truth + k] == pick.position); }
    let spread = spreadOf(pick.position);
    let l1Weight = penaltyFactorOf(pick.position) / spread;
    slots[slotAt(listed[pick.rank])] = Slot(pick.position, 0.0, 0.0, 0.0, l1Weight, spread, 1u, isTrue, 0u, 0u);
    scalars[tableAt(MERITS, pick.position)] = CLOSED;
    highest = listed[pick.rank] + 1u;
  }
  storageBarrier();
  (*path).size = max((*path).size, u32(reduceLargest(f32(highest))));
  return admitted;
}
