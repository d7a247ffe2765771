// A view's column is z = (x − centre) / norm, which has norm 1 under the view's weights.
// Its spread is its norm on the scale that is penalised.

// Stands for the inverse norm of a column that varies too little, beside its mean, for f32.
const UNRESOLVED = -1.0;

fn columnAt(position: u32) -> u32 {
  if view.columns == NONE { return position; }
  return inputs[view.columns + position];
}

fn isBound(position: u32) -> bool {
  if position >= view.width { return false; }
  let column = columnAt(position);
  return column >= job.firstColumn && column < job.endColumn;
}

fn columnStart(position: u32) -> u32 {
  return (columnAt(position) - job.firstColumn) * job.quads;
}

fn centreOf(position: u32) -> f32 {
  if job.plain == 1u { return 0.0; }
  return scalars[tableAt(CENTRES, position)];
}

// 0 for a column that is constant in this view.
fn inverseNormOf(position: u32) -> f32 {
  if job.plain == 1u { return 1.0; }
  return scalars[tableAt(INVERSE_NORMS, position)];
}

fn spreadOf(position: u32) -> f32 {
  if job.plain == 1u { return 1.0; }
  return scalars[tableAt(SPREADS, position)];
}

fn penaltyFactorOf(position: u32) -> f32 {
  if view.penaltyFactors == NONE { return 1.0; }
  return inputValue(view.penaltyFactors + position);
}

// The design's own column times the place's multiplier.
fn columnProduct(position: u32) -> f32 {
  let start = columnStart(position);
  var sum = vec4f();
  for (var quad = 0u; quad < job.quads; quad++) {
    sum = fma(x[start + quad], vectors[multiplierAt(quad)], sum);
  }
  return sumOf(sum);
}

// Fills in a column's centre, norm and spread.
fn describeColumn(position: u32) {
  let start = columnStart(position);
  var sum = vec4f();
  var least = vec4f(1e30);
  var most = vec4f(-1e30);
  for (var quad = 0u; quad < job.quads; quad++) {
    let weights = inputQuad(view.weights, quad);
    let values = x[start + quad];
    sum = fma(weights, values, sum);
    least = select(least, min(least, values), weights > vec4f());
    most = select(most, max(most, values), weights > vec4f());
  }
  let mean = sumOf(sum);
  var squares = vec4f();
  for (var quad = 0u; quad < job.quads; quad++) {
    let centred = x[start + quad] - mean;
    squares = fma(inputQuad(view.weights, quad) * centred, centred, squares);
  }
  let deviation = max(sqrt(sumOf(squares)), 1e-20);

  var centre = mean;
  if job.centres != NONE { centre = inputValue(job.centres + columnAt(position)); }
  let norm = max(length(vec2f(deviation, mean - centre)), deviation);
  var spread = norm / deviation;
  if job.scales != NONE { spread = norm * inputValue(job.scales + columnAt(position)); }
  var inverseNorm = select(1.0 / norm, UNRESOLVED, deviation < 1e-3 * max(abs(mean), abs(centre)));
  if min(min(least.x, least.y), min(least.z, least.w)) == max(max(most.x, most.y), max(most.z, most.w)) {
    inverseNorm = 0.0;
    spread = 1.0;
  }
  scalars[tableAt(CENTRES, position)] = centre;
  scalars[tableAt(INVERSE_NORMS, position)] = inverseNorm;
  scalars[tableAt(SPREADS, position)] = spread;
}
