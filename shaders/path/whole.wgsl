// Whole paths, for a design small enough for one workgroup to scan. Workgroups take replicates
// from a queue, which evens out their loads. A result does not depend on who computes it.

const PRODUCTS_ARE_DEAR = true;

// How many replicates have been taken: one counter for each dispatch.
@group(0) @binding(8) var<storage, read_write> taken: array<atomic<u32>>;

var<workgroup> nextReplicate: u32;

fn productOf(position: u32) -> f32 {
  return columnProduct(position);
}

@compute @workgroup_size(THREADS)
fn main(invocation: Invocation, @builtin(workgroup_id) group: vec3u) {
  begin(invocation);
  loop {
    if thread == 0u { nextReplicate = job.firstReplicate + atomicAdd(&taken[job.firstStep], 1u); }
    let replicate = workgroupUniformLoad(&nextReplicate);
    if replicate >= job.endReplicate { return; }
    enter(replicate, group.x);
    if job.plain == 0u {
      for (var position = thread; position < view.width; position += THREADS) { describeColumn(position); }
    }

    var path = startPath(replicate);
    while path.status == RUNNING {
      review(&path);
      if path.status != RUNNING { break; }
      let fresh = listFresh(path.size);
      if fresh > 0u { gatherColumns(fresh); }
      advance(&path, fresh);
    }
    recordHeader(path);
    synchronise();
  }
}
