// Paths on a large design, one stage of a round in each dispatch. Between rounds, a product kernel
// fills in the PRODUCTS of all replicates at once.

const PRODUCTS_ARE_DEAR = false;

@group(0) @binding(8) var<storage, read_write> paths: array<Path>;

var<workgroup> resumed: Path;

fn productOf(position: u32) -> f32 {
  return scalars[tableAt(PRODUCTS, position)];
}

fn resume(replicate: u32) -> Path {
  enter(replicate, replicate);
  if thread == 0u { resumed = paths[replicate]; }
  return workgroupUniformLoad(&resumed);
}

fn suspend(path: Path) {
  if thread == 0u { paths[path.replicate] = path; }
  recordHeader(path);
}

@compute @workgroup_size(THREADS)
fn startStage(invocation: Invocation, @builtin(workgroup_id) group: vec3u) {
  begin(invocation);
  enter(group.x, group.x);
  suspend(startPath(group.x));
}

@compute @workgroup_size(THREADS)
fn reviewStage(invocation: Invocation, @builtin(workgroup_id) group: vec3u) {
  begin(invocation);
  var path = resume(group.x);
  if path.status != RUNNING { return; }
  review(&path);
  suspend(path);
}

// Runs once for each of the buffers that hold the design.
@compute @workgroup_size(THREADS)
fn gatherStage(invocation: Invocation, @builtin(workgroup_id) group: vec3u) {
  begin(invocation);
  let path = resume(group.x);
  if path.status == RUNNING { gatherColumns(listFresh(path.size)); }
}

@compute @workgroup_size(THREADS)
fn solveStage(invocation: Invocation, @builtin(workgroup_id) group: vec3u) {
  begin(invocation);
  var path = resume(group.x);
  if path.status != RUNNING { return; }
  advance(&path, listFresh(path.size));
  suspend(path);
}
