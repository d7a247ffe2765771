// Keeps the working set's columns, Gram matrix, residual and gradients in step with its slots.

// The share of the tolerance that a solve aims for, and the most sweeps it takes.
const AIM = 0.4;
const MOST_SWEEPS = 30u;
const MOST_REWEIGHTINGS = 16u;

// One value for each slot, for all threads to read.
var<workgroup> broadcast: array<f32, THREADS * SLOTS_PER_THREAD>;

// Lists the fresh slots, and counts them.
fn listFresh(size: u32) -> u32 {
  var fresh = 0.0;
  for (var slot = thread; slot < size; slot += THREADS) {
    if slots[slotAt(slot)].fresh == 1u {
      mark(slot);
      fresh += 1.0;
    }
  }
  let count = u32(reduceSum(fresh));
  if count > 0u { listMarked(); }
  return count;
}

// A group lasso may have more fresh slots than the list holds, but they are neighbours.
fn freshSlot(k: u32) -> u32 {
  if view.groupCount > 0u { return listed[0] + k; }
  return listed[k];
}

fn viewQuad(position: u32, quad: u32) -> vec4f {
  return (x[columnStart(position) + quad] - centreOf(position)) * inverseNormOf(position);
}

// Copies in the columns of the `fresh` listed slots, where they are bound.
fn gatherColumns(fresh: u32) {
  for (var item = thread; item < fresh * job.quads; item += THREADS) {
    gatherQuad(freshSlot(item / job.quads), item % job.quads);
  }
  synchronise();
}

fn gradientOf(slot: u32) -> f32 {
  var sum = vec4f();
  for (var quad = 0u; quad < job.quads; quad++) {
    sum = fma(vectors[slotColumnAt(slot, quad)], vectors[multiplierAt(quad)], sum);
  }
  return sumOf(sum);
}

// The products of `slot` with the four slots from 4·otherQuad. Slots past the end repeat the last
// one, which keeps their entries finite.
fn gramQuadOf(slot: u32, otherQuad: u32, size: u32) -> vec4f {
  let others = min(4u * otherQuad + vec4u(0u, 1u, 2u, 3u), vec4u(size - 1u));
  let centre = gramCentreOf(slot);
  var sums = vec4f();
  for (var quad = 0u; quad < job.quads; quad++) {
    sums += ((vectors[slotColumnAt(slot, quad)] - centre) * vectors[curvatureAt(quad)]) * mat4x4f(
      vectors[slotColumnAt(others.x, quad)],
      vectors[slotColumnAt(others.y, quad)],
      vectors[slotColumnAt(others.z, quad)],
      vectors[slotColumnAt(others.w, quad)],
    );
  }
  return sums;
}

// Gives the `fresh` listed slots their Gram rows and gradients. Each quad has one writer.
fn extendGram(size: u32, fresh: u32) {
  let slotQuads = (size + 3u) / 4u;
  for (var item = thread; item < fresh * slotQuads; item += THREADS) {
    let slot = freshSlot(item / slotQuads);
    vectors[gramQuadAt(slot, item % slotQuads)] = gramQuadOf(slot, item % slotQuads, size);
  }
  synchronise();

  for (var slot = thread; slot < size; slot += THREADS) {
    if slots[slotAt(slot)].fresh == 1u {
      slots[slotAt(slot)].gradient = gradientOf(slot);
      slots[slotAt(slot)].fresh = 0u;
      continue;
    }
    for (var k = 0u; k < fresh; k++) {
      let other = freshSlot(k);
      let product = gramEntry(other, slot);
      let at = gramQuadAt(slot, other / 4u);
      // The highest slot also overwrites whatever lies beyond it in its quad.
      let lanes = vec4u(0u, 1u, 2u, 3u) + (other & ~3u);
      vectors[at] = select(vectors[at], vec4f(product), (lanes == vec4u(other)) | (lanes >= vec4u(size)));
    }
  }
  synchronise();
}

// Recomputes the residual from the coefficients, so that no rounding builds up along the path.
fn updateResidual(path: ptr<function, Path>) {
  for (var slot = thread; slot < (*path).size; slot += THREADS) { broadcast[slot] = slots[slotAt(slot)].beta; }
  workgroupBarrier();
  // Any ratio gives a valid bound. Along a path the residual shrinks about as the level does.
  var shrink = 1.0;
  if (*path).level < (*path).lastLevel { shrink = max((*path).level / (*path).lastLevel, WIDEST_STEP); }
  for (var quad = thread; quad < job.quads; quad += THREADS) {
    var fitted = vec4f();
    for (var slot = 0u; slot < (*path).size; slot++) { fitted += broadcast[slot] * vectors[slotColumnAt(slot, quad)]; }
    vectors[fittedAt(quad)] = fitted;
  }
  fitIntercept(path);
  var own = vec4f();
  for (var quad = thread; quad < job.quads; quad += THREADS) {
    let response = inputQuad(view.response, quad);
    let predictor = vectors[fittedAt(quad)] + (*path).intercept;
    let residual = residualOf(response, predictor);
    let weights = inputQuad(view.weights, quad);
    let weighted = weights * residual;
    let moved = residual - shrink * vectors[residualAt(quad)];
    own += vec4f(dot(weights, lossOf(response, predictor)), sumOf(weighted), dot(weights * moved, moved), 0.0);
    vectors[residualAt(quad)] = residual;
    vectors[multiplierAt(quad)] = weighted;
  }
  storageBarrier();
  let sums = reduce(own, 0.0).sums;
  (*path).loss = sums.x / replicates[(*path).replicate].nullLoss;
  (*path).residualSum = sums.y;
  (*path).shrink = shrink;
  (*path).drift = sqrt(sums.z);
}

// The Gram matrix's row for `slot`, times the vector in `broadcast`.
fn gramProduct(slot: u32, size: u32) -> f32 {
  var sum = vec4f();
  for (var other = 0u; other < size; other += 4u) {
    let values = vec4f(broadcast[other], broadcast[other + 1u], broadcast[other + 2u], broadcast[other + 3u]);
    sum = fma(vectors[gramQuadAt(slot, other / 4u)], values, sum);
  }
  return sumOf(sum);
}

fn gramEntry(slot: u32, other: u32) -> f32 {
  return vectors[gramQuadAt(slot, other / 4u)][other % 4u];
}

// The iterations that a solve may take. What a large working set leaves undone goes to the next
// round, which keeps a dispatch short.
fn iterationBudget(size: u32) -> u32 {
  return clamp((1u << 29u) / (size * size + 1u), 32u, 4000u);
}

// The solve of a round, once the `fresh` listed slots have their columns. A logistic loss or a tapered
// penalty makes it a series of weighted lassos, each about the last one's solution.
fn advance(path: ptr<function, Path>, fresh: u32) {
  if fresh > 0u { extendGram((*path).size, fresh); }
  let reweighted = LOGISTIC || replicates[(*path).replicate].taperEnd > 0.0;
  let most = select(1u, min(MOST_REWEIGHTINGS, iterationBudget((*path).size) / 32u), reweighted);
  var shrink = 1.0;
  var drift = 0.0;
  for (var turn = 0u; turn < most; turn++) {
    renewCurvature(path);
    minimise(*path);
    updateResidual(path);
    shrink *= (*path).shrink;
    drift = (*path).shrink * drift + (*path).drift;
    for (var slot = thread; slot < (*path).size; slot += THREADS) { slots[slotAt(slot)].gradient = gradientOf(slot); }
    (*path).violation = largestViolation(*path);
    if (*path).level != (*path).lastLevel {
      (*path).earlierLevel = (*path).lastLevel;
      (*path).lastLevel = (*path).level;
    }
    if (*path).violation <= ACCEPTED * job.tolerance { break; }
  }
  (*path).shrink = shrink;
  (*path).drift = drift;
}
