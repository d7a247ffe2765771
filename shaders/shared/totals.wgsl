// Reductions over a workgroup of THREADS threads. One call serves four sums and a maximum, since
// its cost is its barriers. The order of addition is fixed, so results repeat bit for bit.

struct Totals {
  sums: vec4f,
  largest: f32,
}

// Filled by `gatherPartials`, which has a form with subgroups and one without.
var<workgroup> partials: array<Totals, PARTIALS>;

// The result is uniform, so it may steer barriers. `largest` must not be negative.
fn reduce(sums: vec4f, largest: f32) -> Totals {
  gatherPartials(sums, largest);
  let parts = workgroupUniformLoad(&partials);
  var totals = parts[0];
  for (var part = 1u; part < PARTIALS; part++) {
    totals = Totals(totals.sums + parts[part].sums, max(totals.largest, parts[part].largest));
  }
  return totals;
}

fn reduceSum(value: f32) -> f32 {
  return reduce(vec4f(value, 0.0, 0.0, 0.0), 0.0).sums.x;
}

fn reduceLargest(value: f32) -> f32 {
  return reduce(vec4f(), value).largest;
}
