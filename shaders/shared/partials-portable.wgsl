// Partial results through workgroup memory, for devices without subgroups.

const PARTIALS = 8u;

struct Invocation {
  @builtin(local_invocation_index) thread: u32,
}

var<workgroup> threadSums: array<vec4f, THREADS>;
var<workgroup> threadLargest: array<f32, THREADS>;

fn begin(invocation: Invocation) {
  thread = invocation.thread;
}

fn gatherPartials(sums: vec4f, largest: f32) {
  threadSums[thread] = sums;
  threadLargest[thread] = largest;
  workgroupBarrier();
  if thread < PARTIALS {
    var partial = Totals(sums, largest);
    for (var other = thread + PARTIALS; other < THREADS; other += PARTIALS) {
      partial = Totals(partial.sums + threadSums[other], max(partial.largest, threadLargest[other]));
    }
    partials[thread] = partial;
  }
}
