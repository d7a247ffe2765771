// Minimises over the working set, through its Gram matrix. Coordinate-descent sweeps decide which
// variables enter. Conjugate gradients on the signed support then converge far faster than more
// sweeps would. Thread t keeps slots t, t + THREADS, … in registers throughout.

struct Coordinate {
  beta: f32,
  gradient: f32,
  // l1·a and l2·c
  threshold: f32,
  ridge: f32,
  // The slope that is small enough; 0 for a free slot.
  allowance: f32,
  direction: f32,
  // The Gram matrix times `direction`.
  image: f32,
}

var<private> own: array<Coordinate, SLOTS_PER_THREAD>;
// Alternate steps of a sweep use alternate entries, which saves a barrier.
var<workgroup> sweepChange: array<f32, 2>;

fn slope(k: u32) -> f32 {
  return slopeOf(own[k].beta, own[k].gradient, own[k].threshold, own[k].ridge);
}

fn multiplyDirection(size: u32) {
  for (var k = 0u; k < SLOTS_PER_THREAD; k++) { broadcast[thread + k * THREADS] = own[k].direction; }
  workgroupBarrier();
  for (var k = 0u; k < SLOTS_PER_THREAD; k++) {
    let slot = thread + k * THREADS;
    if slot < size { own[k].image = gramProduct(slot, size); }
  }
}

// Coefficients are piecewise linear in the level, so the last two fits give a close start.
fn extrapolate(path: Path) {
  var ahead = 0.0;
  if path.earlierLevel > path.lastLevel {
    ahead = min((path.lastLevel - path.level) / (path.earlierLevel - path.lastLevel), 1.0);
  }
  for (var k = 0u; k < SLOTS_PER_THREAD; k++) {
    let slot = thread + k * THREADS;
    if slot >= path.size { continue; }
    let beta = own[k].beta;
    let change = ahead * (beta - slots[slotAt(slot)].earlierBeta);
    own[k].direction = select(change, -beta, (beta + change) * beta <= 0.0);
    slots[slotAt(slot)].earlierBeta = beta;
  }
  multiplyDirection(path.size);
  for (var k = 0u; k < SLOTS_PER_THREAD; k++) {
    own[k].beta += own[k].direction;
    own[k].gradient -= own[k].image;
  }
}

// Minimises exactly along each of the `count` listed slots in turn.
fn sweep(size: u32, count: u32) {
  for (var turn = 0u; turn < count; turn++) {
    let slot = listed[turn];
    for (var k = 0u; k < SLOTS_PER_THREAD; k++) {
      if thread + k * THREADS != slot { continue; }
      var squares = 1.0;
      if LOGISTIC { squares = gramEntry(slot, slot); }
      let free = squares * own[k].beta + own[k].gradient;
      let beta = sign(free) * max(abs(free) - own[k].threshold, 0.0) / (squares + own[k].ridge);
      sweepChange[turn % 2u] = beta - own[k].beta;
      own[k].beta = beta;
    }
    workgroupBarrier();
    let change = sweepChange[turn % 2u];
    for (var k = 0u; k < SLOTS_PER_THREAD; k++) {
      let other = thread + k * THREADS;
      if other < size { own[k].gradient -= change * gramEntry(other, slot); }
    }
  }
}

// Runs until the support's squared slopes sum to `enough`, or to less than those of the variables
// waiting to enter. It restarts when a variable reaches zero and leaves. The next sum of squares is
// predicted from conjugacy, so an iteration needs one reduction, not two. Returns the iterations taken.
fn conjugateGradients(size: u32, enough: f32, most: u32) -> u32 {
  var carry = 0.0;
  for (var iteration = 1u; iteration < most; iteration++) {
    for (var k = 0u; k < SLOTS_PER_THREAD; k++) {
      own[k].direction = select(slope(k) + carry * own[k].direction, 0.0, own[k].beta == 0.0);
    }
    multiplyDirection(size);
    var sums = vec4f();
    var approach = 0.0;
    for (var k = 0u; k < SLOTS_PER_THREAD; k++) {
      if own[k].beta == 0.0 {
        if own[k].allowance > 0.0 && abs(slope(k)) > own[k].allowance { sums.z += slope(k) * slope(k); }
        continue;
      }
      let curved = own[k].image + own[k].ridge * own[k].direction;
      sums += vec4f(slope(k) * slope(k), own[k].direction * curved, 0.0, curved * curved);
      if own[k].threshold > 0.0 { approach = max(approach, -own[k].direction / own[k].beta); }
    }
    let totals = reduce(sums, approach);
    let squares = totals.sums.x;
    let curvature = totals.sums.y;
    let waiting = totals.sums.z;
    // `largest` is the inverse of the step at which the first variable reaches zero.
    let blocked = totals.largest > 0.0 && squares * totals.largest >= curvature;
    if squares <= enough || (!blocked && curvature <= 0.0) { return iteration; }
    var step: f32;
    if blocked { step = 1.0 / totals.largest; } else { step = squares / curvature; }

    for (var k = 0u; k < SLOTS_PER_THREAD; k++) {
      let beta = own[k].beta + step * own[k].direction;
      let leaves = own[k].threshold > 0.0 && beta * sign(own[k].beta) <= 1e-6 * abs(own[k].beta);
      own[k].beta = select(beta, 0.0, leaves);
      own[k].gradient -= step * own[k].image;
    }
    let predicted = step * step * totals.sums.w - squares;
    if predicted <= max(enough, waiting) && !blocked { return iteration; }
    carry = select(predicted / squares, 0.0, blocked);
  }
  return most;
}

fn minimise(path: Path) {
  let penalty = penaltyOf(path);
  for (var k = 0u; k < SLOTS_PER_THREAD; k++) {
    own[k] = Coordinate();
    let slot = thread + k * THREADS;
    if slot >= path.size || slots[slotAt(slot)].position == NONE { continue; }
    let member = slots[slotAt(slot)];
    own[k].beta = member.beta;
    own[k].gradient = member.gradient;
    own[k].threshold = penalty.l1 * member.l1Weight;
    own[k].ridge = penalty.l2 * member.l1Weight / member.spread;
    own[k].allowance = AIM * job.tolerance * violationUnit(path, member.spread);
  }
  if path.level != path.lastLevel { extrapolate(path); }

  var budget = iterationBudget(path.size);
  var strictness = 1.0;
  for (var sweeps = 0u; sweeps < MOST_SWEEPS && budget > 0u; sweeps++) {
    var sums = vec4f();
    var worst = 0.0;
    for (var k = 0u; k < SLOTS_PER_THREAD; k++) {
      if own[k].allowance == 0.0 { continue; }
      let excess = abs(slope(k)) / own[k].allowance;
      let entering = own[k].beta == 0.0 && excess > 1.0;
      if entering { mark(thread + k * THREADS); }
      sums += vec4f(f32(entering), 1.0, 1.0 / (own[k].allowance * own[k].allowance), 0.0);
      worst = max(worst, excess);
    }
    let totals = reduce(sums, worst);
    if totals.largest <= 1.0 { break; }
    if totals.sums.x > 0.0 {
      listMarked();
      sweep(path.size, min(u32(totals.sums.x), THREADS));
    } else if sweeps > 0u {
      strictness /= 4.0;
    }
    // The largest of many slopes is about three times their root mean square.
    let typical = totals.sums.y / totals.sums.z;
    budget -= conjugateGradients(path.size, strictness * typical * max(1.0, totals.sums.y / 12.0), budget);
  }

  for (var k = 0u; k < SLOTS_PER_THREAD; k++) {
    let slot = thread + k * THREADS;
    if slot < path.size { slots[slotAt(slot)].beta = own[k].beta; }
  }
  workgroupBarrier();
}
