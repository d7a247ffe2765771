// The centre, norm and spread of every bound column in every view. One thread takes one column.

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  enter(id.y, id.y);
  if isBound(id.x) { describeColumn(id.x); }
}
