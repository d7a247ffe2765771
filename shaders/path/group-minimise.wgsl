// Minimises a group lasso over the working set, through its Gram matrix. Block coordinate descent
// decides which groups are in, and Newton steps converge on those. In a block with direction u the
// penalty's Hessian is ρ·(I − u·uᵀ), with ρ = threshold / norm. Thread t keeps slots t, t + THREADS, …

alias PerSlot = array<f32, SLOTS_PER_THREAD>;

struct Coordinate {
  beta: f32,
  gradient: f32,
  // l1 times the group's weight.
  threshold: f32,
  blockStart: u32,
  // 0 for an unused slot.
  blockSize: u32,
  // Set by `assess`: the block's norm, this slot's entry of u, ρ, the objective's downhill slope
  // along this slot, and the block's violation.
  norm: f32,
  unit: f32,
  stiffness: f32,
  slope: f32,
  violation: f32,
}

var<private> own: array<Coordinate, SLOTS_PER_THREAD>;

fn share(values: PerSlot) {
  workgroupBarrier();
  for (var k = 0u; k < SLOTS_PER_THREAD; k++) { broadcast[thread + k * THREADS] = values[k]; }
  workgroupBarrier();
}

// Gives every slot the sum of `values` over its block.
fn blockSums(values: PerSlot) -> PerSlot {
  share(values);
  var sums = PerSlot();
  for (var k = 0u; k < SLOTS_PER_THREAD; k++) {
    for (var j = 0u; j < own[k].blockSize; j++) { sums[k] += broadcast[own[k].blockStart + j]; }
  }
  return sums;
}

// Gives every slot its entry of u·uᵀ·values.
fn radialPart(values: PerSlot) -> PerSlot {
  var parts = values;
  for (var k = 0u; k < SLOTS_PER_THREAD; k++) { parts[k] *= own[k].unit; }
  parts = blockSums(parts);
  for (var k = 0u; k < SLOTS_PER_THREAD; k++) { parts[k] *= own[k].unit; }
  return parts;
}

fn loadCoordinates(path: Path) {
  let l1 = penaltyOf(path).l1;
  for (var k = 0u; k < SLOTS_PER_THREAD; k++) {
    own[k] = Coordinate();
    if thread + k * THREADS >= path.size { continue; }
    let entry = slots[slotAt(thread + k * THREADS)];
    own[k].beta = entry.beta;
    own[k].gradient = entry.gradient;
    own[k].threshold = l1 * entry.l1Weight;
    own[k].blockStart = entry.blockStart;
    own[k].blockSize = entry.blockSize;
  }
}

// Returns this thread's largest violation.
fn assess() -> f32 {
  var squares = PerSlot();
  for (var k = 0u; k < SLOTS_PER_THREAD; k++) { squares[k] = own[k].beta * own[k].beta; }
  squares = blockSums(squares);
  for (var k = 0u; k < SLOTS_PER_THREAD; k++) {
    own[k].norm = sqrt(squares[k]);
    let inverse = select(0.0, 1.0 / max(own[k].norm, 1e-20), own[k].norm > 0.0);
    own[k].unit = own[k].beta * inverse;
    own[k].stiffness = own[k].threshold * inverse;
    own[k].slope = own[k].gradient - own[k].threshold * own[k].unit;
    squares[k] = own[k].slope * own[k].slope;
  }
  squares = blockSums(squares);
  var worst = 0.0;
  for (var k = 0u; k < SLOTS_PER_THREAD; k++) {
    own[k].violation = sqrt(squares[k]) - select(own[k].threshold, 0.0, own[k].norm > 0.0);
    worst = max(worst, own[k].violation);
  }
  return worst;
}

fn largestViolation(path: Path) -> f32 {
  loadCoordinates(path);
  return reduceLargest(assess()) / violationUnit(path, 1.0);
}

// Minimises exactly along each of the `count` blocks whose first slots are listed.
fn sweep(size: u32, count: u32) {
  for (var turn = 0u; turn < count; turn++) {
    let start = listed[turn];
    var values = PerSlot();
    for (var k = 0u; k < SLOTS_PER_THREAD; k++) { values[k] = pow2(own[k].beta + own[k].gradient); }
    values = blockSums(values);
    for (var k = 0u; k < SLOTS_PER_THREAD; k++) {
      let shrink = max(1.0 - own[k].threshold * inverseSqrt(max(values[k], 1e-36)), 0.0);
      let beta = select(own[k].beta, shrink * (own[k].beta + own[k].gradient), own[k].blockStart == start);
      values[k] = beta - own[k].beta;
      own[k].beta = beta;
    }
    share(values);
    let end = start + slots[slotAt(start)].blockSize;
    for (var k = 0u; k < SLOTS_PER_THREAD; k++) {
      if own[k].blockSize == 0u { continue; }
      for (var j = start; j < end; j++) { own[k].gradient -= broadcast[j] * gramEntry(thread + k * THREADS, j); }
    }
  }
}

fn pow2(value: f32) -> f32 {
  return value * value;
}

// One Newton step on the nonzero blocks, by conjugate gradients preconditioned with each block's own
// Hessian. Returns the iterations taken.
fn newtonStep(size: u32, most: u32) -> u32 {
  var remainder = PerSlot();
  var direction = PerSlot();
  var step = PerSlot();
  var stepImage = PerSlot();
  for (var k = 0u; k < SLOTS_PER_THREAD; k++) { remainder[k] = select(0.0, own[k].slope, own[k].norm > 0.0); }
  var squares = 0.0;
  var enough = 0.0;
  var iteration = 1u;
  for (; iteration < most; iteration++) {
    var scaled = radialPart(remainder);
    var sum = 0.0;
    for (var k = 0u; k < SLOTS_PER_THREAD; k++) {
      scaled[k] += (remainder[k] - scaled[k]) / (1.0 + own[k].stiffness);
      sum += scaled[k] * remainder[k];
    }
    let next = reduceSum(sum);
    if next <= enough { break; }
    var carry = 0.0;
    if iteration == 1u { enough = 1e-3 * next; } else { carry = next / squares; }
    squares = next;
    for (var k = 0u; k < SLOTS_PER_THREAD; k++) { direction[k] = scaled[k] + carry * direction[k]; }

    var curved = radialPart(direction);
    var image = PerSlot();
    share(direction);
    sum = 0.0;
    for (var k = 0u; k < SLOTS_PER_THREAD; k++) {
      if own[k].blockSize > 0u { image[k] = gramProduct(thread + k * THREADS, size); }
      curved[k] = select(0.0, image[k] + own[k].stiffness * (direction[k] - curved[k]), own[k].norm > 0.0);
      sum += direction[k] * curved[k];
    }
    let curvature = reduceSum(sum);
    if curvature <= 1e-7 * squares { break; }
    for (var k = 0u; k < SLOTS_PER_THREAD; k++) {
      step[k] += squares / curvature * direction[k];
      stepImage[k] += squares / curvature * image[k];
      remainder[k] -= squares / curvature * curved[k];
    }
  }

  // The quadratic model fails once a penalised block moves by its own length.
  var moves = PerSlot();
  for (var k = 0u; k < SLOTS_PER_THREAD; k++) { moves[k] = pow2(step[k]); }
  moves = blockSums(moves);
  var excess = 1.0;
  for (var k = 0u; k < SLOTS_PER_THREAD; k++) {
    if own[k].stiffness > 0.0 { excess = max(excess, sqrt(moves[k]) / own[k].norm); }
  }
  let length = 1.0 / reduceLargest(excess);
  for (var k = 0u; k < SLOTS_PER_THREAD; k++) {
    own[k].beta += length * step[k];
    own[k].gradient -= length * stepImage[k];
  }
  return iteration;
}

fn minimise(path: Path) {
  loadCoordinates(path);
  let allowance = AIM * job.tolerance * violationUnit(path, 1.0);
  var budget = iterationBudget(path.size);
  for (var sweeps = 0u; sweeps < MOST_SWEEPS && budget > 0u; sweeps++) {
    let worst = assess();
    // A block that is at zero, or small beside its violation, needs an exact step.
    var marked = 0.0;
    for (var k = 0u; k < SLOTS_PER_THREAD; k++) {
      let slot = thread + k * THREADS;
      if slot == own[k].blockStart && own[k].violation > max(allowance, 0.1 * own[k].norm) {
        mark(slot);
        marked += 1.0;
      }
    }
    let totals = reduce(vec4f(marked), worst);
    if totals.largest <= allowance { break; }
    if totals.sums.x > 0.0 {
      listMarked();
      sweep(path.size, min(u32(totals.sums.x), THREADS));
      _ = assess();
    }
    budget -= newtonStep(path.size, budget);
  }
  for (var k = 0u; k < SLOTS_PER_THREAD; k++) {
    if own[k].blockSize > 0u { slots[slotAt(thread + k * THREADS)].beta = own[k].beta; }
  }
  workgroupBarrier();
}
