// One partial result for each subgroup. Where subgroups are wider than the narrowest that the
// device has, the spare partials keep their initial zeros.

const PARTIALS = max(THREADS / NARROWEST_SUBGROUP, 1u);

struct Invocation {
  @builtin(local_invocation_index) thread: u32,
  @builtin(subgroup_id) subgroup: u32,
}

var<private> subgroup: u32;

fn begin(invocation: Invocation) {
  thread = invocation.thread;
  subgroup = invocation.subgroup;
}

fn gatherPartials(sums: vec4f, largest: f32) {
  let partial = Totals(subgroupAdd(sums), subgroupMax(largest));
  if subgroupElect() { partials[subgroup] = partial; }
}
