// The logistic loss, log(1 + exp(η)) − y·η. Each solve minimises a quadratic that has the exact
// gradient, and the curvature p·(1 − p) of a recent fit. The intercept is kept at its optimum, so the
// Gram matrix is that of the columns centred under the curvature.

const LOGISTIC = true;
// Keeps the Gram matrix's conditioning within reach of f32.
const LEAST_CURVATURE = 1e-4;
// Beyond this, exp would overflow.
const LARGEST_PREDICTOR = 60.0;

// The log-odds against the observed class.
fn oddsAgainst(response: vec4f, predictor: vec4f) -> vec4f {
  return clamp((1.0 - 2.0 * response) * predictor, vec4f(-LARGEST_PREDICTOR), vec4f(LARGEST_PREDICTOR));
}

// y − p, written so that a small one keeps its digits.
fn residualOf(response: vec4f, predictor: vec4f) -> vec4f {
  return (2.0 * response - 1.0) / (1.0 + exp(-oddsAgainst(response, predictor)));
}

fn lossOf(response: vec4f, predictor: vec4f) -> vec4f {
  let against = oddsAgainst(response, predictor);
  return max(against, vec4f()) + log(1.0 + exp(-abs(against)));
}

fn heldOutLossOf(response: vec4f, predictor: vec4f) -> vec4f {
  return 2.0 * clamp(lossOf(response, predictor), vec4f(LEAST_PROBABILITY), vec4f(-log(LEAST_PROBABILITY)));
}

fn curvatureOf(residual: vec4f) -> vec4f {
  return abs(residual) * (1.0 - abs(residual));
}

fn gramCentreOf(slot: u32) -> f32 {
  if job.centres != NONE { return 0.0; }
  var sum = vec4f();
  var total = vec4f();
  for (var quad = 0u; quad < job.quads; quad++) {
    sum = fma(vectors[slotColumnAt(slot, quad)], vectors[curvatureAt(quad)], sum);
    total += vectors[curvatureAt(quad)];
  }
  return sumOf(sum) / sumOf(total);
}

// By Newton's method, with short steps while it is far off.
fn fitIntercept(path: ptr<function, Path>) {
  if job.centres != NONE { return; }
  for (var turn = 0u; turn < 30u; turn++) {
    var own = vec4f();
    for (var quad = thread; quad < job.quads; quad += THREADS) {
      let residual = residualOf(inputQuad(view.response, quad), vectors[fittedAt(quad)] + (*path).intercept);
      let weights = inputQuad(view.weights, quad);
      own += vec4f(dot(weights, residual), dot(weights, curvatureOf(residual)), 0.0, 0.0);
    }
    let sums = reduce(own, 0.0).sums;
    let step = clamp(sums.x / max(sums.y, 1e-20), -1.0, 1.0);
    (*path).intercept += step;
    // The error left is about the square of the step.
    if abs(step) < 5e-4 { return; }
  }
}

// Builds the Gram matrix afresh once the solves since the last time have cost about as much.
fn renewCurvature(path: ptr<function, Path>) {
  let size = (*path).size;
  if (*path).staleness > 0u {
    (*path).staleness = ((*path).staleness + 1u) % (3u + size / 32u);
    return;
  }
  (*path).staleness = 1u;
  for (var quad = thread; quad < job.quads; quad += THREADS) {
    let curvature = max(curvatureOf(vectors[residualAt(quad)]), vec4f(LEAST_CURVATURE));
    vectors[curvatureAt(quad)] = inputQuad(view.weights, quad) * curvature;
  }
  synchronise();
  for (var item = thread; item < size * ((size + 3u) / 4u); item += THREADS) {
    vectors[gramQuadAt(item % size, item / size)] = gramQuadOf(item % size, item / size, size);
  }
  synchronise();
}
