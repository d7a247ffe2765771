// Ridge at the smallest nonzero eigenvalue d of the Gram matrix K: the multiplier becomes
// √w·(K + d·I)⁻¹·√w·y, whose products with the columns are the coefficients. One workgroup takes one replicate.
//
// Householder reflections make K tridiagonal, from the last row up, a range of rows in each
// dispatch. Row i keeps the vector v of its reflection I − v·vᵀ. Sturm counts then locate d.

// An eigenvalue below this share of the largest cannot be told from zero in f32.
const LEAST_EIGENVALUE = 1e-5;

// The spare rows. coupling[i] joins rows i − 1 and i.
fn couplingAt(row: u32) -> u32 { return gramAt(4u * job.quads, row); }
fn workAt(row: u32) -> u32 { return gramAt(4u * job.quads + 1u, row); }
fn pivotAt(row: u32) -> u32 { return gramAt(4u * job.quads + 2u, row); }

fn reduceRow(row: u32) {
  var squares = 0.0;
  var lastEntry = 0.0;
  for (var j = thread; j < row; j += THREADS) {
    let entry = scalars[gramAt(row, j)];
    squares += entry * entry;
    if j + 1u == row { lastEntry = entry; }
  }
  let totals = reduce(vec4f(squares, lastEntry, 0.0, 0.0), 0.0).sums;
  let coupling = select(1.0, -1.0, totals.y > 0.0) * sqrt(totals.x);
  // A row that is already clear gets v = 0.
  let scale = select(0.0, inverseSqrt(max(coupling * (coupling - totals.y), 1e-30)), totals.x > 1e-30);
  if thread == 0u { scalars[couplingAt(row)] = coupling; }
  for (var j = thread; j < row; j += THREADS) {
    scalars[gramAt(row, j)] = (scalars[gramAt(row, j)] - select(0.0, coupling, j + 1u == row)) * scale;
  }
  synchronise();

  // The leading block gains v·wᵀ + w·vᵀ, with w = (vᵀKv / 2)·v − K·v.
  var along = 0.0;
  for (var j = thread; j < row; j += THREADS) {
    var product = 0.0;
    for (var i = 0u; i < row; i++) { product += scalars[gramAt(i, j)] * scalars[gramAt(row, i)]; }
    scalars[workAt(j)] = product;
    along += product * scalars[gramAt(row, j)];
  }
  let half = reduceSum(along) / 2.0;
  for (var j = thread; j < row; j += THREADS) {
    scalars[workAt(j)] = half * scalars[gramAt(row, j)] - scalars[workAt(j)];
  }
  synchronise();
  for (var j = thread; j < row; j += THREADS) {
    let own = vec2f(scalars[workAt(j)], scalars[gramAt(row, j)]);
    for (var i = 0u; i < row; i++) {
      scalars[gramAt(i, j)] += dot(own, vec2f(scalars[gramAt(row, i)], scalars[workAt(i)]));
    }
  }
  synchronise();
}

fn countEigenvaluesBelow(bound: f32) -> u32 {
  var count = 0u;
  var pivot = 1.0;
  for (var i = 0u; i < job.rows; i++) {
    let coupling = scalars[couplingAt(i)];
    pivot = scalars[gramAt(i, i)] - bound - coupling * (coupling / pivot);
    if abs(pivot) < 1e-12 * bound { pivot = -1e-12 * bound; }
    count += u32(pivot < 0.0);
  }
  return count;
}

// Every thread tests one point of a geometric grid, three times over. Returns 0 if f32 cannot decide.
fn smallestEigenvalue() -> f32 {
  var bound = 1e-10;
  for (var i = thread; i < job.rows; i += THREADS) {
    bound = max(bound, scalars[gramAt(i, i)] + 2.0 * abs(scalars[couplingAt(i)]));
  }
  var low = LEAST_EIGENVALUE * reduceLargest(bound);
  var span = 2.0 / LEAST_EIGENVALUE;
  for (var round = 0u; round < 3u; round++) {
    span = pow(span, 1.0 / f32(THREADS));
    let under = reduceSum(f32(countEigenvaluesBelow(low * pow(span, f32(thread))) <= view.nullity));
    if round == 0u && (under == 0.0 || under == f32(THREADS)) { return 0.0; }
    low *= pow(span, under - 1.0);
  }
  return low;
}

// Each thread touches only its own entries of the work row, so a reflection needs just the reduction.
fn reflect(row: u32) {
  var along = 0.0;
  for (var j = thread; j < row; j += THREADS) { along += scalars[gramAt(row, j)] * scalars[workAt(j)]; }
  let total = reduceSum(along);
  for (var j = thread; j < row; j += THREADS) { scalars[workAt(j)] -= total * scalars[gramAt(row, j)]; }
}

fn solveTridiagonal(shift: f32) {
  var pivot = 1.0;
  var value = 0.0;
  for (var i = 0u; i < job.rows; i++) {
    let multiplier = scalars[couplingAt(i)] / pivot;
    pivot = scalars[gramAt(i, i)] + shift - multiplier * scalars[couplingAt(i)];
    value = scalars[workAt(i)] - multiplier * value;
    scalars[pivotAt(i)] = pivot;
    scalars[workAt(i)] = value;
  }
  var carried = 0.0;
  for (var i = job.rows; i > 0u; i--) {
    value = (scalars[workAt(i - 1u)] - carried) / scalars[pivotAt(i - 1u)];
    scalars[workAt(i - 1u)] = value;
    carried = scalars[couplingAt(i - 1u)] * value;
  }
}

@compute @workgroup_size(THREADS)
fn main(invocation: Invocation, @builtin(workgroup_id) group: vec3u) {
  begin(invocation);
  enter(group.x, group.x);
  for (var step = job.firstStep; step < job.endStep; step++) { reduceRow(job.rows - 1u - step); }
  if job.endStep < job.rows { return; }

  let shift = smallestEigenvalue();
  if shift == 0.0 && thread == 0u { output[outputStart] = NEEDS_F64; }
  for (var i = thread; i < 4u * job.quads; i += THREADS) {
    scalars[workAt(i)] = sqrt(inputValue(view.weights + i)) * inputValue(view.response + i);
  }
  for (var row = job.rows - 1u; row > 0u; row--) { reflect(row); }
  synchronise();
  if thread == 0u && shift > 0.0 { solveTridiagonal(shift); }
  synchronise();
  for (var row = 1u; row < job.rows; row++) { reflect(row); }
  synchronise();
  for (var quad = thread; quad < job.quads; quad += THREADS) {
    let at = workAt(4u * quad);
    let dual = vec4f(scalars[at], scalars[at + 1u], scalars[at + 2u], scalars[at + 3u]);
    vectors[multiplierAt(quad)] = dual * sqrt(inputQuad(view.weights, quad));
  }
}
